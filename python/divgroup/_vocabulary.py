"""Words with their counts."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _pickling
from ._arrays import read_only_copy, token_ids, two_readings, whole_list
from ._options import Columns, FilePath, Progress, columns_text, configured, execution, whole
from ._pairs import unpair
from ._sums import Sum
from ._untraced import untraced
from ._words import Word, distinct_words

_DEFAULTS = _core.CountsFileOptions()


class Vocabulary(Mapping[str, int]):
    """Distinct words in a fixed order, as a read-only mapping from word to count.

    `Vocabulary(words, counts)` keeps the order given. Vocabularies add up, with `+` or `sum`, and a
    sum is ordered as `count` orders: by falling count, then by bytes. Neighbours, if they were
    counted, add up too; as in any mapping, only words and counts decide equality.

    A vocabulary of token ids, from `count(ids=...)` or `by_id`, has the words "0", "1" and so on.
    It keeps a row for each, in that order, when it is added to or pruned.

    Example:
        >>> dict(divgroup.Vocabulary(["a", "b"], [1, 2]) + divgroup.count(lines=["a a c"]))
        {'a': 3, 'b': 2, 'c': 1}
    """

    __module__ = "divgroup"  # the name in pickles

    @untraced
    def __init__(self, words: Iterable[Word] = (), counts: ArrayLike = ()) -> None:
        self._sum = Sum(_core.Vocabulary(distinct_words(words), whole_list("counts", counts)))

    @classmethod
    def _wrap(cls, held: _core.Vocabulary | Sum) -> Vocabulary:
        vocabulary = cls.__new__(cls)
        vocabulary._sum = held if isinstance(held, Sum) else Sum(held)
        return vocabulary

    @property
    def _native(self) -> _core.Vocabulary:
        self._sum = settled = self._sum.settled()
        return settled.first

    @classmethod
    def load(
        cls,
        path: FilePath | Iterable[FilePath],
        *,
        format: str = _DEFAULTS.format,
        columns: Columns | None = None,
        progress: Progress | None = None,
    ) -> Vocabulary:
        """Read a counts file, in its own order, or add several up, skipping empty ones.

        `format` and `columns` are as for `--counts-format` and `--columns`.
        """
        options = configured(
            _core.CountsFileOptions(), format=format, columns=columns_text(columns)
        )
        how = execution(progress=progress)
        if isinstance(path, str | bytes | os.PathLike):
            return cls._wrap(_core.read_counts(os.fspath(path), options, how))
        return cls._wrap(_core.add_counts_files([os.fspath(one) for one in path], options, how))

    def save(self, path: FilePath) -> None:
        """Write `word<TAB>count` lines, without neighbours. The file is whole or not there."""
        _core.write_counts(self._native, os.fspath(path), execution())

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The words, in order."""
        return tuple(self._native.words.to_list())

    @cached_property
    @untraced
    def counts(self) -> NDArray[np.int64]:
        """How often each word occurs, as a read-only array."""
        return read_only_copy(self._native.counts, np.int64)

    @property
    def total(self) -> int:
        """The sum of the counts."""
        return self._sum.total

    @property
    def has_neighbours(self) -> bool:
        """Whether it holds pairs of neighbours, which `group(method="context")` needs."""
        return self._native.pairs > 0

    def by_id(self, *, size: int = 0) -> Vocabulary:
        """Return a row for each token id up to the largest, and at least `size` rows.

        The words must be decimal ids. One that is missing counts 0, and neighbours are kept.
        """
        return self._wrap(_core.by_token_id(self._native, whole("size", size)))

    @property
    def _is_by_id(self) -> bool:
        return self._sum.is_by_id

    def prune(self, *, min_count: int = 0, max_words: int | None = None) -> Vocabulary:
        """Return the `max_words` most frequent words that reach `min_count`, in the same order."""
        options = configured(_core.PruneOptions(), min_count=min_count, max_words=max_words)
        pruned = self._wrap(_core.prune(self._native, options))
        return pruned.by_id(size=len(self)) if self._is_by_id else pruned

    @cached_property
    def _count_of(self) -> dict[str, int]:
        return dict(zip(self.words, self.counts.tolist(), strict=True))

    def __getitem__(self, word: Word) -> int:
        if isinstance(word, bytes):
            word = word.decode(errors="surrogateescape")
        return self._count_of[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self._native.words)

    def __add__(self, other: Mapping[Any, int]) -> Vocabulary:
        if not isinstance(other, Mapping):
            return NotImplemented
        if self._is_by_id and _has_id_keys(other):
            counts = _by_id(other, 0)
            added = Sum(_core.Vocabulary(_core.Words.numerals(len(counts)), counts))
        else:
            added = other._sum if isinstance(other, Vocabulary) else Sum(_in_own_order(other))
        return self._wrap(self._sum + added)

    def __radd__(self, other: Mapping[Any, int] | int) -> Vocabulary:
        if isinstance(other, int):  # sum() starts from 0
            return self + {} if other == 0 else NotImplemented
        return self.__add__(other)

    def __repr__(self) -> str:
        kind = "ids" if self._is_by_id else "words"
        more = ", with neighbours" if self.has_neighbours else ""
        return f"<divgroup.Vocabulary of {len(self):,} {kind} and {self.total:,} tokens{more}>"

    def __getstate__(self) -> dict[str, Any]:
        state = {
            "format": _pickling.FORMAT,
            "words": _pickling.pack_words(self._native.words),
            "counts": _pickling.pack_numbers(self.counts),
        }
        if self._is_by_id:
            state["by_id"] = True
        if self.has_neighbours:
            state["format"] = _pickling.LATEST_FORMAT
            state["neighbours"] = _pickling.pack_numbers(self._native.pack_neighbours())
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickling.check_format(state)
        counts = _pickling.unpack_numbers(state["counts"])
        if state.get("by_id"):
            words = _core.Words.numerals(len(counts))
        else:
            words = _pickling.unpack_words(state["words"])
        neighbours = _pickling.unpack_numbers(state.get("neighbours", b""))
        self._sum = Sum(_core.Vocabulary.unpack_neighbours(words, counts, neighbours))


Counts: TypeAlias = Mapping[Any, Any] | ArrayLike


def is_mapping(value: object) -> bool:
    """A pandas Series counts as one, so that its labels are not lost."""
    return hasattr(value, "items")


def resolve_counts(
    counts: Any, how: _core.Execution, ids: int = 0
) -> tuple[_core.Words | None, NDArray[np.uint64]]:
    """Return the words, if there are any, and the counts.

    A mapping from ids leaves out those that never occur, so it is padded to `ids` entries.
    """
    if isinstance(counts, Word | os.PathLike):
        raise TypeError(
            "counts cannot be a path; use divgroup.count(path) for a corpus, or "
            "divgroup.Vocabulary.load(path) for a counts file"
        )
    counts = unpair(counts)
    if not is_mapping(counts):
        return None, whole_list("counts", counts)
    if isinstance(counts, Vocabulary):
        if counts._is_by_id:
            return None, np.pad(counts._native.counts, (0, max(ids - len(counts), 0)))
        return counts._native.words, counts._native.counts
    if _has_id_keys(counts):
        return None, _by_id(counts, ids)
    ordered = _core.merge([_in_own_order(counts)], how)
    if not isinstance(counts, Counter) and _core.look_like_ids(ordered.counts):
        raise two_readings(
            "these counts are consecutive, like the ids of a tokenizer's get_vocab(), which say "
            "nothing of how often a token occurs",
            {
                "for ids, counting each token once": "dict.fromkeys(dict(counts), 1)",
                "for counts": "collections.Counter(dict(counts))",
            },
        )
    return ordered.words, ordered.counts


def is_by_id(counts: Any) -> bool:
    """Whether counts say which token id each belongs to, as an array does not."""
    if isinstance(counts, Vocabulary):
        return counts._is_by_id
    return is_mapping(counts) and _has_id_keys(counts)


def _has_id_keys(mapping: Mapping[Any, Any]) -> bool:
    if isinstance(mapping, Vocabulary):
        return False  # without listing its words
    return not isinstance(next(iter(mapping.keys()), ""), Word)


def _values_of(mapping: Mapping[Any, Any]) -> NDArray[np.uint64]:
    return whole_list("counts", [count for _, count in mapping.items()])


def _in_own_order(counts: Mapping[Any, Any]) -> _core.Vocabulary:
    if isinstance(counts, Vocabulary):
        return counts._native
    return _core.Vocabulary(_core.Words.of(iter(counts.keys())), _values_of(counts))


def _by_id(counts: Mapping[Any, Any], least: int) -> NDArray[np.uint64]:
    ids = token_ids(list(counts.keys()))
    dense = np.zeros(max(least, int(ids.max()) + 1), np.uint64)
    np.add.at(dense, ids, _values_of(counts))
    return dense
