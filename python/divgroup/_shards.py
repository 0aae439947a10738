"""Matrices that lie end to end in Python's memory, and are read there."""

import mmap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core


class Shard(NamedTuple):
    """What `to_matrix` returns, with what errors call the matrix and its first row."""

    matrix: NDArray[Any]
    number_type: str
    name: bytes = b""
    first_row: int = 0


def read_in_place(
    shards: list[Shard], how: _core.Execution, rows: NDArray[Any] | None = None
) -> _core.Vectors:
    """Return the vectors of all rows, or of these. They keep the shards alive."""
    if rows is None:
        return _core.Vectors.in_place(shards, how)
    starts = np.cumsum([0] + [len(shard.matrix) for shard in shards])
    shard_of = np.searchsorted(starts, rows, side="right") - 1
    goes_on = (np.diff(rows) == 1) & (np.diff(shard_of) == 0)
    first = np.flatnonzero(np.r_[True, ~goes_on])
    shard = shard_of[first]
    runs = np.column_stack([shard, rows[first] - starts[shard], np.diff(first, append=len(rows))])
    return _core.Vectors.in_place(shards, runs.astype(np.uint64).ravel(), how)


class Fingerprint:
    """Tells later whether a caller's matrices are still as they were."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        # Views of our own, whose shapes nobody else can set.
        self._shards = [shard._replace(matrix=shard.matrix.view()) for shard in shards]
        self._file_sizes = self._measure_files()
        self._hashes = self._hash()

    def matches(self) -> bool:
        """The files come first: to read past the end of a mapped one would kill the process."""
        return self._measure_files() == self._file_sizes and self._hash() == self._hashes

    def _measure_files(self) -> list[int | None]:
        return [_size_of_mapped_file(shard.matrix) for shard in self._shards]

    def _hash(self) -> list[int]:
        return [_core.hash_of_rows(shard.matrix, shard.number_type) for shard in self._shards]


def _size_of_mapped_file(owner: Any) -> int | None:
    """Return that of a numpy.memmap's file, or -1 if its map is closed."""
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if not isinstance(owner, mmap.mmap):
        return None
    try:
        return -1 if owner.closed else owner.size()
    except (OSError, ValueError):
        return None  # the map has no file
