"""Lists of words, which the extension holds as bytes."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._options import whole

Word: TypeAlias = str | bytes


def repeated_rows(words: _core.Words) -> NDArray[np.intp]:
    """Return the rows whose word an earlier row has."""
    return np.flatnonzero(words.find_all(words) != np.arange(len(words)))


def distinct_words(words: Iterable[Word]) -> _core.Words:
    """Copy words, none of which may repeat."""
    if isinstance(words, Word):
        raise TypeError("words must be a list of words, not one string")
    copied = _core.Words.of(iter(words))
    repeats = repeated_rows(copied)
    if repeats.size:
        raise ValueError(f"the word {copied.to_list()[repeats[0]]!r} is there twice; keep one")
    return copied


def words_or_numerals(words: _core.Words | None, size: int) -> _core.Words:
    """Without words, the word of an id is its decimal numeral, as it is in a file."""
    return _core.Words.numerals(size) if words is None else words


def index_of(name: str, token: Word | int, words: _core.Words | None) -> int:
    """Return the index of a token that is given by its word or by that index."""
    if not isinstance(token, Word):
        return whole(name, token, bits=32)
    if words is None:
        raise ValueError(f"{name}={token!r}: there are no words here, only ids; give its id")
    return words.index_of(token, name)
