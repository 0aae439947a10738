"""Lists of words, which the extension holds as bytes."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from . import _core
from ._options import whole

Word: TypeAlias = str | bytes


def distinct_words(words: Iterable[Word]) -> _core.Words:
    """Copy words, none of which may repeat."""
    if isinstance(words, Word):
        raise TypeError("words must be a list of words, not one string")
    copied = _core.Words.of(iter(words))
    repeats = np.flatnonzero(copied.find_all(copied) != np.arange(len(copied)))
    if repeats.size:
        raise ValueError(f"the word {copied.to_list()[repeats[0]]!r} is there twice; keep one")
    return copied


def words_or_numerals(words: _core.Words | None, size: int) -> _core.Words:
    """Without words, the word of an id is its decimal numeral, as it is in a file."""
    return _core.Words.numerals(size) if words is None else words


def checked_token(name: str, token: Word | int) -> Word | int:
    """Take a word, or the number of its row."""
    return token if isinstance(token, Word) else whole(name, token, bits=32)
