"""Carries the library's messages to the workers that hold a Dask array."""

import contextlib
import math
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import to_matrix
from ._dask_worker import HeldChunks, answer, room_in_memory

# A longer message for all workers is sent once, and they pass it on among themselves.
_SHARED_BYTES = 1 << 16


class DaskRows:
    """A Dask array, and how a call runs on its cluster."""

    def __init__(
        self, array: Any, client: Any, device: object, threads: int | None, gpu_memory: int | None
    ) -> None:
        if array.ndim != 2:
            raise ValueError(
                f"vectors must be a matrix with a row for each word, not {array.shape}"
            )
        if math.isnan(array.shape[1]):
            raise ValueError("vectors has an unknown width; call its compute_chunk_sizes() first")
        if client.asynchronous:
            raise TypeError("a Dask array needs a Client that is not asynchronous")
        self._array = array.rechunk({1: -1}).copy()  # assigning to the original changes only that
        self._client = client
        self._how = (str(device), threads, gpu_memory)
        self._model, self._type = to_matrix(np.empty((0, array.shape[1]), array.dtype))

    @contextlib.contextmanager
    def held(self) -> Iterator[_core.ClusterMatrix]:
        """Have the workers hold the rows. Dask computes them again if a worker is lost."""
        client = self._client
        if client.status != "running":
            raise RuntimeError(
                "the Client of this Dask array is closed; read nearest, sizes or mean_distance "
                "while it is open"
            )
        client.wait_for_workers(1)
        self._check_memory()
        with contextlib.ExitStack() as stack:
            chunks = _kept(stack, client.compute(list(self._array.to_delayed().ravel())))
            with contextlib.ExitStack() as brief:
                sizes = client.gather(_kept(brief, client.map(len, chunks, pure=False)))
            holders = client.who_has(chunks)
            homes = _share_out(
                sizes, [holders.get(one.key, ()) for one in chunks], client.nthreads()
            )
            addresses = sorted(set(homes))
            starts = np.cumsum([0, *sizes]).tolist()
            workers = []
            for address in addresses:
                own = [at for at, home in enumerate(homes) if home == address]
                arguments = [[starts[at] for at in own], *(chunks[at] for at in own)]
                place = {"workers": [address], "allow_other_workers": True, "pure": False}
                workers += _kept(stack, [client.submit(HeldChunks, *arguments, **place)])
            layout = [
                (size, addresses.index(home)) for size, home in zip(sizes, homes, strict=True)
            ]

            def exchange(to_all: bytes, to_each: dict[int, bytes], answers: list[bytes]) -> None:
                found = self._ask(to_all, [(addresses[n], workers[n], to_each[n]) for n in to_each])
                for number, (address, answered) in zip(to_each, found, strict=True):
                    addresses[number] = address
                    answers.append(answered)

            yield _core.ClusterMatrix(layout, self._model.shape[1], self._type, exchange)

    def _ask(
        self, to_all: bytes, requests: list[tuple[str, Any, bytes]]
    ) -> list[tuple[str, bytes]]:
        """The tasks go as one graph, as Dask holds back a message that closely follows another."""
        import dask

        is_shared = len(requests) > 1 and len(to_all) > _SHARED_BYTES
        shared = dask.delayed(bytes, pure=False)(to_all) if is_shared else to_all
        tasks = []
        for address, worker, to_this in requests:
            with dask.annotate(workers=[address], allow_other_workers=True):
                tasks.append(dask.delayed(answer, pure=False)(worker, shared, to_this, *self._how))
        with contextlib.ExitStack() as stack:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
                futures = _kept(stack, self._client.compute(tasks, optimize_graph=False))
            return list(self._client.gather(futures))

    def _check_memory(self) -> None:
        rows, columns = self._array.shape
        if math.isnan(rows):
            return
        needed = self._array.nbytes + _core.ClusterWorker.least_bytes(rows, columns)
        rooms = self._client.run(room_in_memory, on_error="ignore").values()
        if rooms and needed > sum(rooms):
            raise MemoryError(
                f"{rows:,} rows of {columns:,} values need at least {needed / 1e9:.3g} GB on the "
                f"workers, which hold {sum(rooms) / 1e9:.3g} GB before Dask moves data to disk; "
                "add workers, raise their memory_limit, or store the rows as float16"
            )


def dask_rows(
    vectors: Any, device: object, threads: int | None, gpu_memory: int | None
) -> DaskRows | None:
    """Without a Client, or for the reference, a Dask array is computed here like any other."""
    is_dask = isinstance(vectors, getattr(sys.modules.get("dask.array"), "Array", ()))
    if not is_dask or "distributed" not in sys.modules or device == "reference":
        return None
    try:
        client = sys.modules["distributed"].default_client()
    except ValueError:
        return None
    return DaskRows(vectors, client, device, threads, gpu_memory)


def _kept(stack: contextlib.ExitStack, futures: list[Any]) -> list[Any]:
    """A traceback would keep them alive. To cancel them would take the caller's own keys too."""
    for future in futures:
        stack.callback(future.release)
    return futures


def _share_out(
    sizes: Sequence[int], holders: Sequence[Sequence[str]], threads: dict[str, int]
) -> list[str]:
    """Give each chunk a worker. A round waits for the slowest, so the shares are evened out."""
    fair = sum(sizes) / sum(threads.values())
    loads = dict.fromkeys(threads, 0)
    homes: dict[int, str] = {}
    for may_move in (False, True):
        for at in sorted(set(range(len(sizes))) - set(homes), key=lambda at: -sizes[at]):
            staying = [one for one in holders[at] if one in loads]
            staying = [one for one in staying if loads[one] + sizes[at] / 2 <= fair * threads[one]]
            if choices := staying or (list(loads) if may_move else []):
                homes[at] = min(choices, key=lambda one: (loads[one] + sizes[at]) / threads[one])
                loads[homes[at]] += sizes[at]
    return [homes[at] for at in range(len(sizes))]
