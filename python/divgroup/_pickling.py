"""The form of pickles. Every later release must read every format that was ever written.

The state is a dict of built-in values, so a pickle needs no particular NumPy. Arrays are bytes, as
little-endian numbers: 64-bit integers, but for the directions and lengths of vectors.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

FORMAT = 1
# Only for what a reader of format 1 would get wrong: neighbours, and several groups a word.
LATEST_FORMAT = 2


def check_format(state: dict[str, Any]) -> None:
    if state["format"] > LATEST_FORMAT:
        raise ValueError(
            f"this pickle has format {state['format']}, and divgroup {_core.VERSION} reads up to "
            f"{LATEST_FORMAT}; upgrade divgroup"
        )


def pack_numbers(numbers: NDArray[Any]) -> bytes:
    return numbers.astype("<u8").tobytes()


def unpack_numbers(packed: bytes) -> NDArray[np.uint64]:
    return np.frombuffer(packed, "<u8").astype(np.uint64)


def pack_words(words: _core.Words) -> tuple[bytes, bytes]:
    """Return the words laid end to end, and where each ends."""
    joined, ends = words.pack()
    return joined, pack_numbers(ends)


def unpack_words(packed: tuple[bytes, bytes]) -> _core.Words:
    return _core.Words.unpack(packed[0], unpack_numbers(packed[1]))


def unpack_detail(packed: tuple[Any, ...] | None) -> tuple[Any, ...]:
    """Return the arguments that `Vectors.pack_detail` packed. Pickles before 0.3 have none."""
    if packed is None:
        return ()
    *arrays, whole, float32 = packed
    return *map(np.frombuffer, arrays, ("<f8", "<i4", "<f8", "<u8")), whole, float32
