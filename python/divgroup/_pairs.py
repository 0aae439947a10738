"""Counts that come beside their tokens: as pairs, as two arrays, or as a table's columns."""

from collections import Counter
from collections.abc import ItemsView, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import are_distinct, to_numpy, two_readings, whole_list
from ._tables import Column, best_labels, columns_of
from ._token_ids import is_sequence
from ._words import Word

_COUNT_NAMES = ("count", "counts")


def unpair(counts: Any, are_sources: bool = False) -> Any:
    """Return such counts as a mapping, a table of sources as a matrix, and others as they are.

    Ids beside their counts look like two sources. That is an error, unless `are_sources`.
    """
    if isinstance(counts, ItemsView):
        return dict(counts)
    if (columns := columns_of(counts)) is not None:
        return _of_table(columns, are_sources)
    if hasattr(counts, "iloc"):
        return _of_series(counts)
    if isinstance(counts, tuple) and getattr(counts, "_fields", ())[-1:] == ("counts",):
        return _added(counts[0], counts[-1])  # numpy.unique_counts
    if isinstance(counts, list | tuple):
        return _of_sequence(counts, are_sources)
    if getattr(counts, "ndim", 0) == 2 and not hasattr(counts, "tocsr") and not are_sources:
        _refuse_matrix_of_pairs(to_numpy(counts))
    return counts


def _added(tokens: Any, counts: Any) -> Counter[Any]:
    """A token that repeats adds up. Lists stay lists, as NumPy would cut a word's last NULs."""
    keys = tokens if isinstance(tokens, list | tuple) else to_numpy(tokens).tolist()
    total: Counter[Any] = Counter()
    for token, count in zip(keys, whole_list("counts", counts).tolist(), strict=True):
        total[token] += count
    return total


def _of_series(series: Any) -> Any:
    index = series.index
    if index.nlevels > 1:
        raise ValueError(
            "counts must have one token for each count, not an index of several levels"
        )
    if series.name in _COUNT_NAMES or not index.is_unique or hasattr(index, "levels"):
        return _added(index.get_level_values(0), series)
    return series


def _of_sequence(items: Sequence[Any], are_sources: bool) -> Any:
    if not items or not all(_is_row(item) for item in items):
        return items
    are_pairs = all(isinstance(item, list | tuple) and len(item) == 2 for item in items)
    if are_pairs and all(isinstance(a, Word) and not isinstance(b, Word) for a, b in items):
        return dict(_added(*zip(*items, strict=True)))
    if len(items) == 2 and len(items[0]) and isinstance(items[0][0], Word):
        return _added(*items)
    if are_sources:
        return items
    each = "[dict(enumerate(source)) for source in counts]"
    many_or_tuples = are_pairs and (len(items) > 2 or isinstance(items[0], tuple))
    if many_or_tuples and _may_be_pairs(*zip(*items, strict=True)):
        raise two_readings(
            "counts may be pairs of an id and its count, as from most_common(), or sources",
            {"for pairs": "dict(counts)", "for sources of two ids each": each},
        )
    if isinstance(items, tuple) and len(items) == 2 and _may_be_pairs(*items):
        raise two_readings(
            "counts may be ids and their counts, as from numpy.unique, or two sources",
            {"for ids and counts": "dict(zip(*counts))", "for sources": each},
        )
    return items


def _is_row(item: Any) -> bool:
    is_plain = not isinstance(item, Word) and not hasattr(item, "items")
    return is_plain and is_sequence(item) and hasattr(item, "__len__")


def _may_be_pairs(first: Any, second: Any) -> bool:
    ids, counts = to_numpy(first), to_numpy(second)
    if ids.ndim != 1 or ids.shape != counts.shape or {ids.dtype.kind, counts.dtype.kind} - {*"iuf"}:
        return False
    return bool((counts > 0).all()) and are_distinct(ids)


def _refuse_matrix_of_pairs(matrix: NDArray[Any]) -> None:
    """A matrix is sources, unless it is also in an order that tallies of ids have."""
    if 2 not in matrix.shape or max(matrix.shape) < 3:
        return
    by_column = matrix.shape[1] == 2
    ids, counts = matrix.T if by_column else matrix
    if not _may_be_pairs(ids, counts):
        return
    rises = ids[1:] > ids[:-1]
    by_count = rises.any() and (counts[1:] <= counts[:-1]).all()
    if rises.all() or by_count or _core.look_like_ids(whole_list("counts", ids)):
        pairs = "counts" if by_column else "counts.T"
        raise two_readings(
            "counts may be ids beside their counts, or have a column for each source",
            {
                "for ids and counts": f"dict({pairs}.tolist())",
                "for sources": "[dict(enumerate(source)) for source in counts.T.tolist()]",
            },
        )


def _of_table(columns: list[Column], are_sources: bool) -> Any:
    labels = best_labels(columns)
    numbers = [column for column in columns if not column.is_label]
    if not numbers:
        raise TypeError("counts is a table of text and ids, with no column of counts")
    if not labels and len(numbers) == 2:
        first, second = numbers
        if second.name in _COUNT_NAMES and first.name not in _COUNT_NAMES:
            labels, numbers = [first], [second]
        elif not are_sources and _may_be_pairs(first.values, second.values):
            raise two_readings(
                "the columns of counts may be ids and their counts, or two sources",
                {
                    "for ids and counts": _mapping_code(first, second),
                    "for sources": f"[{', '.join(_array_code(one) for one in numbers)}]",
                },
            )
    if not labels:
        matrix = np.stack([column.values for column in numbers]).T
        return matrix if len(numbers) > 1 else matrix[:, 0]
    if len(labels) == 1 and (len(numbers) == 1 or are_sources):
        sources = [_added(labels[0].values, column.values) for column in numbers]
        return sources if len(sources) > 1 else sources[0]
    calls = {
        f"for {number.name!r} by {label.name!r}": _mapping_code(label, number)
        for label in labels
        for number in numbers
    }
    if len(numbers) > 1:
        calls["for sources"] = f"[{', '.join(_mapping_code(labels[0], one) for one in numbers)}]"
    raise two_readings("counts has several columns that fit", calls)


def _array_code(column: Column) -> str:
    return f"numpy.asarray({column.code('counts')})"


def _mapping_code(tokens: Column, counts: Column) -> str:
    return f"dict(zip({_array_code(tokens)}, {_array_code(counts)}))"
