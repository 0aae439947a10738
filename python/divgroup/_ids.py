"""What names the rows of vectors: words, whole numbers or a table's column."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import to_numpy, two_readings
from ._arrow import arrow_column, column_of_numbers, is_text, words_of
from ._tables import Column
from ._words import Word

_WHOLE = (int, np.integer)


class Ids(NamedTuple):
    """The words that name some rows, and the numbers that they spell if they were given so."""

    words: _core.Words
    numbers: NDArray[Any] | None = None


def named_words(words: Iterable[Any]) -> _core.Words:
    """Copy words. The word of a whole number is its numeral."""
    if isinstance(words, Word):
        raise TypeError("words must be a list of words, not one string")
    listed: Any = to_numpy(words).tolist() if hasattr(words, "__array__") else words
    return _core.Words.of(str(word) if isinstance(word, _WHOLE) else word for word in listed)


def ids_of(words: Iterable[Any]) -> Ids:
    if (arrow := arrow_column(words)) and is_text(arrow.data.type):
        return Ids(words_of([arrow.gathered()]))
    if isinstance(words, Word):
        return Ids(named_words(words))
    listed = to_numpy(words).tolist() if hasattr(words, "__array__") else list(words)
    if not listed or not all(isinstance(word, _WHOLE) for word in listed):
        return Ids(named_words(listed))
    low, high = int(min(listed)), int(max(listed))
    for kind in (np.int64, np.uint64):
        if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max:
            return Ids(named_words(listed), np.array(listed, kind))
    return Ids(named_words(listed))


def label_ids(labels: list[Column]) -> Ids | None:
    if len(labels) > 1:
        raise two_readings(
            "several columns of vectors could name its rows",
            {
                f"for {one.name!r}": f"divgroup.Vectors(vectors, {one.code('vectors')})"
                for one in labels
            },
        )
    if not labels:
        return None
    values = labels[0].values
    if labels[0].arrow is not None and labels[0].is_text:
        return Ids(words_of([labels[0].arrow.gathered()]))
    if labels[0].arrow is not None:
        return Ids(words_of([column_of_numbers(values)]), values)
    return ids_of(
        values if labels[0].is_whole else (v if isinstance(v, Word) else "" for v in values)
    )
