"""Tells apart the forms in which counts by source, or with neighbours, may come."""

import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import to_numpy, whole_list, whole_numbers
from ._token_ids import count_ids, is_sequence
from ._vocabulary import Counts, Vocabulary, is_mapping, resolve_counts
from ._words import Word, words_or_numerals

Sources: TypeAlias = Counts | Iterable[Counts]


class Tabulated(NamedTuple):
    """Counts as the library takes them."""

    words: _core.Words | None  # None for token ids
    counts: NDArray[np.uint64]
    table: _core.CountTable | None = None
    balance_each: bool = False


def named_sources(counts: Any) -> tuple[Any, list[str] | None]:
    """Make a list of a mapping from names to vocabularies, and return the names too."""
    if isinstance(counts, Mapping) and not isinstance(counts, Vocabulary):
        first = next(iter(counts.values()), None)
        if isinstance(first, Vocabulary):
            return list(counts.values()), [str(name) for name in counts]
    return counts, None


def split_sources(counts: Any) -> list[Any] | _core.CountTable | None:
    """Return the sources of a list, the table of a matrix, or None if there is only one source."""
    if _is_sparse(counts):
        return _sparse_table(counts)
    if is_mapping(counts) or isinstance(counts, Word | os.PathLike):
        return None
    if isinstance(counts, list | tuple):
        if not counts or not is_sequence(counts[0]):
            return None
        return list(counts)
    array = to_numpy(counts)
    return None if array.ndim < 2 else _dense_table(array)


def tabulate(
    counts: Any, balance_each: bool | None, neighbours: bool, how: _core.Execution, ids: int = 0
) -> Tabulated:
    """Take counts that `unpair` has seen. Mappings from token ids are padded to `ids` entries."""
    if neighbours:
        sources = _sources_with_neighbours(counts, how)
        if isinstance(sources, list):
            return _tabulate_list(sources, balance_each is not False, True, how, ids)
        return _tabulate_list([sources], bool(balance_each), True, how, ids)
    several = split_sources(counts)
    if several is None:
        words, numbers = resolve_counts(counts, how, ids)
        if not balance_each:
            return Tabulated(words, numbers)
        return Tabulated(words, numbers, _dense_table(numbers[:, None]), True)
    each = balance_each is not False
    if isinstance(several, list):
        return _tabulate_list(several, each, False, how, ids)
    return Tabulated(None, several.row_sums(), several if each else None, each)


def _tabulate_list(
    sources: list[Any], balance_each: bool, neighbours: bool, how: _core.Execution, ids: int
) -> Tabulated:
    natives = [_native_of(source, how, ids) for source in sources]
    by_id = any(native.words.is_numerals for native in natives)
    total, table = _core.tabulate(natives, neighbours, balance_each, by_id, how)
    return Tabulated(None if by_id else total.words, total.counts, table, balance_each)


def _native_of(source: Any, how: _core.Execution, ids: int) -> _core.Vocabulary:
    if isinstance(source, Vocabulary):
        native = source._native
        return _core.by_token_id(native, ids) if native.words.is_numerals and ids else native
    words, numbers = resolve_counts(source, how, ids)
    return _core.Vocabulary(words_or_numerals(words, len(numbers)), numbers)


def _sources_with_neighbours(counts: Any, how: _core.Execution) -> Any:
    """Return a list of sources or a lone one. The library refuses those without neighbours."""
    if _is_sparse(counts):
        return _sparse_table(counts).row_sums()
    if hasattr(counts, "input_ids"):
        raise TypeError("cannot group a tokenizer's output; pass its input_ids")
    if is_mapping(counts) or isinstance(counts, Word | os.PathLike) or not is_sequence(counts):
        return counts
    rest: Iterator[Any] = iter(counts)
    first = next(rest, None)
    items = counts if hasattr(counts, "ndim") else itertools.chain([first], rest)
    if is_mapping(first) or isinstance(first, Word | os.PathLike):
        return list(items)
    if not is_sequence(first):
        return np.array([] if first is None else list(items))
    return Vocabulary._wrap(count_ids(items, True, how))


def _is_sparse(counts: object) -> bool:
    """Whoever holds a sparse matrix has imported SciPy, so we never need to."""
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(counts))


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or not shape[1]:
        raise ValueError(
            "counts must have one dimension, or a row for each token and a column for each "
            f"source, not the shape {shape}"
        )


def _dense_table(matrix: NDArray[Any]) -> _core.CountTable:
    _check_shape(matrix.shape)
    return _core.CountTable.dense(whole_numbers("counts", matrix).ravel(), matrix.shape[1])


def _sparse_table(matrix: Any) -> _core.CountTable:
    _check_shape(matrix.shape)
    rows = matrix.tocsr()
    entries = rows.indptr[-1]
    return _core.CountTable.sparse(
        whole_list("counts", rows.data[:entries]),
        rows.indices[:entries].astype(np.uint32),
        rows.indptr[1:].astype(np.uint64),
        rows.shape[1],
    )
