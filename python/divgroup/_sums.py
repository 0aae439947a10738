"""Adds vocabularies one at a time, as `sum` does, in time that grows only with their size."""

from __future__ import annotations

from typing import Any

from . import _core
from ._options import execution


def _size_of(vocabulary: _core.Vocabulary) -> int:
    return len(vocabulary.words) + vocabulary.pairs + 1


class Sum:
    """A vocabulary, and parts that are yet to be merged into it. It never changes.

    Parts wait until they are larger than the vocabulary. So a merge costs at most twice what was
    added since the last, and a sum holds at most twice the size of its result.
    """

    __slots__ = ("_waiting", "_waiting_size", "first", "is_by_id", "total")

    def __init__(self, first: _core.Vocabulary) -> None:
        self.first = first
        self.total: int = first.total
        self.is_by_id: bool = first.words.is_numerals
        self._waiting: tuple[_core.Vocabulary, Any] | None = None  # a part, and those before it
        self._waiting_size = 0

    def __add__(self, other: Sum) -> Sum:
        if self.is_by_id != other.is_by_id:
            ids, words = (self, other) if self.is_by_id else (other, self)
            return ids._with(_core.by_token_id(words.settled().first, 0))
        larger, smaller = (self, other) if self._size >= other._size else (other, self)
        return larger._with(smaller.settled().first)

    @property
    def _size(self) -> int:
        return _size_of(self.first) + self._waiting_size

    def _with(self, part: _core.Vocabulary) -> Sum:
        more = Sum(self.first)
        more.total = self.total + part.total
        more._waiting = (part, self._waiting)
        more._waiting_size = self._waiting_size + _size_of(part)
        is_too_much = more.total > _core.MOST_TOKENS  # which the merge refuses
        return more.settled() if is_too_much or more._waiting_size > _size_of(self.first) else more

    def settled(self) -> Sum:
        """Return the same sum, with all of it in `first`."""
        if self._waiting is None:
            return self
        parts, waiting = [self.first], self._waiting
        while waiting is not None:
            part, waiting = waiting
            parts.append(part)
        merged = _core.merge(parts, execution())
        return Sum(_core.by_token_id(merged, 0) if self.is_by_id else merged)
