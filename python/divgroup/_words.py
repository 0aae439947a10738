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
    copied = _core.Words.of(words)
    repeats = np.flatnonzero(copied.find_all(copied) != np.arange(len(copied)))
    if repeats.size:
        raise ValueError(f"the word {copied.to_list()[repeats[0]]!r} is there twice; keep one")
    return copied


def index_of(name: str, token: Word | int, words: _core.Words | None) -> int:
    """Return the index of a token that is given by its word or by that index."""
    if not isinstance(token, Word):
        return whole(name, token, bits=32)
    if words is None:
        raise ValueError(f"{name}={token!r}: there are no words here, only ids; give its id")
    index = int(words.find_all(_core.Words.of([token]))[0])
    if index == _core.NONE:
        raise ValueError(f"{name}={token!r}: it is not among the {len(words)} words")
    return index
