"""Decodes a column of vectors from Parquet files, into memory or a scratch file."""

import mmap
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from os import sched_getaffinity
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrow import Arrow, element_type, shards_of
from ._options import FilePath
from ._parquet_files import ParquetFile
from ._shards import Shard

_BATCH_VALUES = 1 << 21  # a thread needs about ten bytes for each, while it decodes them
_POLL_SECONDS = 0.05


class _Piece(NamedTuple):
    """Row groups that one thread decodes."""

    file: ParquetFile
    groups: list[int]
    first_row: int
    rows: int
    values: int


def _pieces_of(file: ParquetFile, column: str) -> Iterator[_Piece]:
    groups, first_row, rows, values = [], 0, 0, 0
    for group in range(file.metadata.num_row_groups):
        groups.append(group)
        rows += file.metadata.row_group(group).num_rows
        values += file.values_in(group, column)
        if rows and (values >= _BATCH_VALUES or first_row + rows == file.rows):
            yield _Piece(file, groups, first_row, rows, values)
            groups, first_row, rows, values = [], first_row + rows, 0, 0


def _bytes_of(piece: _Piece, column: str) -> int:
    """Integers are held as floats of twice their width, and at most 64 bits."""
    element = element_type(piece.file.type_of(column))
    is_float = str(element) in ("halffloat", "float", "double")
    return piece.values * int(
        element.bit_width // 8 if is_float else min(element.bit_width // 4, 8)
    )


def _decode(
    pieces: list[_Piece], column: str, keep: Callable[[Shard], Any], how: _core.Execution
) -> list[Any]:
    """Return `keep(shard)` for each shard, in the order of the rows."""
    import pyarrow as pa

    stopping = threading.Event()
    done = [0] * len(pieces)

    def decode(at: int) -> list[Any]:
        file, groups, first_row, rows, values = pieces[at]
        kept: list[Any] = []
        for batch in file.batches(column, groups, _BATCH_VALUES * rows // max(values, rows) + 1):
            if stopping.is_set():
                break
            shards, _ = shards_of(Arrow(pa.chunked_array([batch])), file.name, first_row + done[at])
            kept += map(keep, shards)
            done[at] += len(batch)
        return kept

    total = sum(piece.rows for piece in pieces)
    pool = ThreadPoolExecutor(how.threads or len(sched_getaffinity(0)))
    try:
        kept = []
        for task in [pool.submit(decode, at) for at in range(len(pieces))]:
            _core.report_reading(sum(done), total, how)
            while wait([task], _POLL_SECONDS).not_done:
                _core.report_reading(sum(done), total, how)
            kept += task.result()
        return kept
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)
        pa.default_memory_pool().release_unused()


def read_shards(
    files: list[ParquetFile], column: str, scratch: FilePath | None, how: _core.Execution
) -> list[Shard]:
    """Return the rows of all files, in memory or in a mapped file under `scratch`."""
    pieces = [piece for file in files for piece in _pieces_of(file, column)]
    if scratch is not None:
        return _read_to_scratch(pieces, column, scratch, how)
    _core.check_memory(
        sum(_bytes_of(piece, column) for piece in pieces),
        f"the column {column!r}",
        "keep it on disk, with divgroup.Vectors.load(path, scratch=folder)",
    )
    # Arrow's own buffers have grown by doubling, and would take half as much again.
    return _decode(pieces, column, lambda shard: shard._replace(matrix=shard.matrix.copy()), how)


def _read_to_scratch(
    pieces: list[_Piece], column: str, folder: FilePath, how: _core.Execution
) -> list[Shard]:
    """The file has no name, so nobody can change it, and it goes with the last view of it."""
    writing = threading.Lock()
    with tempfile.TemporaryFile(dir=folder) as file:

        def write(shard: Shard) -> tuple[Shard, tuple[int, ...], int]:
            with writing:
                offset = file.tell()
                file.write(shard.matrix.data)
                file.write(bytes(64 - file.tell() % 64))  # the next shard is aligned
            return shard._replace(matrix=np.empty(0)), shard.matrix.shape, offset

        written = _decode(pieces, column, write, how)
        file.flush()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return [
        shard._replace(matrix=np.ndarray(shape, shard.number_type, mapped, offset))
        for shard, shape, offset in written
    ]
