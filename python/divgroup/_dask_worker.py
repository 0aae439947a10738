"""What runs on a Dask worker."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import to_matrix
from ._options import Progress, execution
from ._shards import Shard


class HeldChunks:
    """A worker's chunks, and what it knows of the job. A copy knows nothing, and is told again."""

    def __init__(self, first_rows: Sequence[int], *chunks: Any) -> None:
        self._arguments = (first_rows, *chunks)
        self._shards = []
        for first_row, chunk in zip(first_rows, chunks, strict=True):
            matrix, number_type = to_matrix(chunk)
            if matrix.strides[1] != matrix.itemsize:
                matrix = np.ascontiguousarray(matrix)
            self._shards.append(Shard(matrix, number_type, b"vectors", first_row))
        self.native = _core.ClusterWorker(self._shards)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return HeldChunks, self._arguments

    def __sizeof__(self) -> int:
        """Dask counts the chunks themselves under their own keys."""
        return sum(_core.ClusterWorker.least_bytes(*one.matrix.shape) for one in self._shards)


def answer(
    held: HeldChunks,
    to_all: bytes,
    to_this: bytes,
    device: str,
    threads: int | None,
    gpu_memory: int | None,
) -> tuple[str, bytes]:
    """Return this worker's address, and its answer."""
    import distributed

    worker = distributed.get_worker()
    how = execution(device, threads or worker.state.nthreads, gpu_memory, _while_wanted(worker))
    return worker.address, held.native.answer(to_all, to_this, how)


def _while_wanted(worker: Any) -> Progress:
    """Dask cannot stop a thread, so a long step looks whether its task has been cancelled."""
    key = worker.get_current_task()

    def check(stage: str, done: int, total: int) -> None:
        if getattr(worker.state.tasks.get(key), "state", None) == "cancelled":
            raise RuntimeError("the client has cancelled this step")

    return check


def room_in_memory(dask_worker: Any) -> float:
    """Return the bytes beyond which a worker moves all that it holds to disk."""
    memory = dask_worker.memory_manager
    return float((memory.memory_limit or np.inf) * (memory.memory_spill_fraction or 1))
