"""Times a job on two Dask workers of one thread, beside one process with two, and counts its bytes.

Usage: python bench/cluster.py [--job order|medoids] [--rows N] [--dtype float16]
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import dask.array as da
import distributed
import numpy as np
from numpy.typing import NDArray

import divgroup
from divgroup import _dask


def chunk_of(rows: int, dtype: str, block_id: tuple[int, int]) -> NDArray[Any]:
    random = np.random.default_rng(block_id[0])
    return random.standard_normal((rows, 256), dtype=np.float32).astype(dtype)


def timed(call: Callable[[], NDArray[Any]]) -> tuple[float, list[int]]:
    start = time.perf_counter()
    picks = call()
    return time.perf_counter() - start, picks.tolist()


def count_messages() -> list[int]:
    """Return a list that grows by the bytes of each exchange, as the client sends and gets them."""
    sizes = []
    ask = _dask.DaskRows._ask

    def counting(self: Any, to_all: bytes, requests: Any) -> list[tuple[str, bytes]]:
        answers = ask(self, to_all, requests)
        copies = 1 if len(to_all) > _dask._SHARED_BYTES else len(requests)
        sizes.append(copies * len(to_all) + sum(len(one[-1]) for one in [*requests, *answers]))
        return answers

    _dask.DaskRows._ask = counting  # type: ignore[method-assign]
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", choices=["order", "medoids"], default="order")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()

    def pick(rows: Any, threads: int | None) -> NDArray[Any]:
        if given.job == "medoids":
            return divgroup.medoids(rows, 0.01, threads=threads).picks
        return divgroup.farthest_first(rows, limit=0.01, threads=threads)

    size = given.rows // 20
    chunks = ((size,) * 20, (256,))
    array = da.map_blocks(chunk_of, size, given.dtype, chunks=chunks, dtype=given.dtype)
    matrix = array.compute()
    messages = count_messages()
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        array = array.persist()
        distributed.wait(array)
        alone, spread = [], []
        for _ in range(given.repeats):
            messages.clear()
            alone.append(timed(lambda: pick(matrix, 2)))
            spread.append(timed(lambda: pick(array, None)))
            assert alone[-1][1] == spread[-1][1]
    one, two = (statistics.median(run[0] for run in runs) for runs in (alone, spread))
    print(f"one process {one:.2f} s, two workers {two:.2f} s: {two / one:.2f} times")
    print(
        f"{len(messages)} exchanges of {sum(messages) / 1e6:.1f} MB in all: "
        f"1/{matrix.nbytes / sum(messages):.1f} of the matrix"
    )


if __name__ == "__main__":
    main()
