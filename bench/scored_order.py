"""Times orders with scores from a float32 array, beside the alternatives, as Markdown tables.

  order       1,000 of 20,000 rows by maximal marginal relevance, beside a NumPy loop
  duplicates  the best of each set of near-duplicates among 100,000 rows, beside sgemm and --peer

Rows are drawn around 1,000 topics in 384 dimensions, unless --rows names a .npy matrix.
A peer's *missed* rows are those that only it keeps, and its *others* those that only it drops.
SemHash needs `pip install semhash`.

The order's diversity is 0.5, and its scores are even from 0 to 1, or similarities to a query.
The NumPy loop takes one matrix-vector product a pick. Duplicates lie within a radius of 0.05, and
SemHash gets the same rows, best first, from a stand-in encoder.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

import divgroup
from measure import Matrix, floor_seconds, print_header, print_row, sgemm_rate

Rows = npt.NDArray[np.int64]

RADIUS = 0.05
BEST_FIRST: dict[str, Any] = {"diversity": 0, "radius": RADIUS, "device": "cpu"}
BLOCK = 2048
RANDOM = np.random.default_rng(0)


def unit(rows: Any) -> Matrix:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def noise(rows: int, dimensions: int = 384) -> Matrix:
    return unit(RANDOM.standard_normal((rows, dimensions), np.float32))


def rows_from(path: Path | None, size: int) -> Matrix:
    if path:
        return unit(np.load(path)[:size])
    return unit(noise(1000)[RANDOM.integers(1000, size=size)] + noise(size))


def with_near_copies(rows: Matrix) -> Matrix:
    """Adds half as many again, each from 0.00001 to 0.04 from a row, evenly on a log scale."""
    originals = rows[RANDOM.integers(len(rows), size=len(rows) // 2)]
    steps = np.sqrt(2 * np.exp(RANDOM.uniform(np.log(1e-5), np.log(0.04), (len(originals), 1))))
    copies = unit(originals + steps.astype(np.float32) * noise(*originals.shape))
    return RANDOM.permutation(np.concatenate([rows, copies]))


def timed(call: Callable[[], Rows], runs: int) -> tuple[float, Rows]:
    time.sleep(0.3)  # OpenBLAS's threads spin for a while
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def numpy_order(rows: Matrix, scores: Any, limit: int) -> Rows:
    merits = scores.astype(np.float32)
    closest = np.full(len(rows), -1, np.float32)
    picks = [merits.argmax()]
    while len(picks) < limit:
        merits[picks[-1]] = -np.inf
        np.maximum(closest, rows @ rows[picks[-1]], out=closest)
        picks.append((merits - closest).argmax())
    return np.array(picks)


def numpy_survivors(rows: Matrix, scores: Any) -> Rows:
    """Best first, a block at a time, against the rows kept so far and then within the block."""
    order = np.argsort(-scores, kind="stable")
    kept: list[Rows] = []
    kept_rows: list[Matrix] = []
    for block in np.split(order, range(BLOCK, len(order), BLOCK)):
        own = rows[block]
        alive = np.ones(len(block), bool)
        for earlier in kept_rows:
            alive &= (earlier @ own.T).max(axis=0, initial=-1) < 1 - RADIUS
        for first, second in np.argwhere(np.triu(own @ own.T >= 1 - RADIUS, 1)):
            alive[second] &= not alive[first]
        kept.append(block[alive])
        kept_rows.append(own[alive])
    return np.concatenate(kept)


def semhash_survivors(rows: Matrix, scores: Any) -> Rows:
    """It keeps the first of each set, so it gets the rows best first."""
    from semhash import SemHash

    class Embedded:
        def encode(self, inputs: list[str], **_: Any) -> Matrix:
            return rows[list(map(int, inputs))]

    records = list(map(str, np.argsort(-scores, kind="stable")))
    result = SemHash.from_records(records, model=Embedded()).self_deduplicate(1 - RADIUS)
    return np.array(list(map(int, result.selected)))


def assigned_survivors(rows: Matrix, scores: Any) -> Rows:
    return divgroup.coreset(rows, scores=scores, **BEST_FIRST).picks


PEERS = {"numpy": numpy_survivors, "semhash": semhash_survivors, "assign": assigned_survivors}


def time_order(rows: Matrix) -> None:
    print_header("scores", "divgroup (ms)", "from Vectors (ms)", "NumPy (ms)", "ratio", "in common")
    vectors = divgroup.Vectors(rows)
    query = unit(rows[:3].sum(axis=0, keepdims=True))[0]
    kinds = {"even from 0 to 1": RANDOM.random(len(rows)), "similarity to a query": rows @ query}
    for name, scores in kinds.items():

        def order(given: Any, scores: Any = scores) -> Rows:
            return divgroup.farthest_first(given, scores=scores, limit=1000, device="cpu")

        ours, picks = timed(lambda: order(rows), 21)
        prepared, _ = timed(lambda: order(vectors), 21)
        theirs, expected = timed(partial(numpy_order, rows, scores, 1000), 3)
        times = (f"{1000 * seconds:.1f}" for seconds in (ours, prepared, theirs))
        print_row(name, *times, f"{theirs / ours:.0f}", str(np.isin(picks, expected).sum()))


def time_duplicates(rows: Matrix, peer: str) -> None:
    scores = RANDOM.random(len(rows))
    floor = floor_seconds(len(rows), rows.shape[1], sgemm_rate())
    results = {
        "divgroup": timed(lambda: divgroup.farthest_first(rows, scores=scores, **BEST_FIRST), 1),
        peer: timed(lambda: PEERS[peer](rows, scores), 1),
    }
    ours = results["divgroup"][1]
    print_header("tool", "time (s)", f"of sgemm's {floor:.1f} s", "dropped", "missed", "others")
    for tool, (seconds, kept) in results.items():
        counts = (
            len(rows) - len(kept),
            len(np.setdiff1d(kept, ours)),
            len(np.setdiff1d(ours, kept)),
        )
        print_row(tool, f"{seconds:.2f}", f"{seconds / floor:.2f}", *map("{:,}".format, counts))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["order", "duplicates"])
    parser.add_argument("--rows", type=Path, metavar="FILE")
    parser.add_argument("--peer", choices=PEERS, default="numpy")
    parser.add_argument("--size", type=int, default=100_000, help="the rows, with near-copies")
    args = parser.parse_args()
    if args.job == "order":
        time_order(rows_from(args.rows, 20_000))
    else:
        time_duplicates(
            with_near_copies(rows_from(args.rows, args.size - args.size // 3)), args.peer
        )


if __name__ == "__main__":
    main()
