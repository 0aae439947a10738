"""Runs other packages on the same data as build/divgroup, checks their output, and prints tables.

    pip install fpsample torch-quickfps skmatter prtpy anomalib torchvision

A peer that is not installed is reported as such. divgroup's times are of the whole process, and the
peers' only of the call, on data that is already in memory.

Before a peer is timed, its first 500 picks are checked in float64. anomalib works on a random
projection, so its picks are not the farthest.
"""

import argparse
import importlib
import importlib.metadata
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from measure import (
    PROGRAM,
    Command,
    Matrix,
    print_header,
    print_row,
    save_vectors,
    side_by_side,
    vectors_flags,
)

CHECKED_PICKS = 500
FLOAT32_ERROR = 1e-5

Result = TypeVar("Result")


def numpy_loop(unit: Matrix, picks: int) -> Any:
    order = [0]
    nearest = np.full(len(unit), -np.inf, dtype=unit.dtype)
    while len(order) < picks:
        np.maximum(nearest, unit @ unit[order[-1]], out=nearest)
        nearest[order[-1]] = np.inf
        order.append(int(nearest.argmin()))
    return order


def fpsample(unit: Matrix, picks: int) -> Any:
    return importlib.import_module("fpsample").fps_sampling(unit, picks, start_idx=0)


def quickfps(unit: Matrix, picks: int) -> Any:
    rows = importlib.import_module("torch").from_numpy(unit)
    return importlib.import_module("torch_quickfps").sample_idx(rows, picks, start_idx=0).numpy()


def scikit_matter(unit: Matrix, picks: int) -> Any:
    selector = importlib.import_module("skmatter.sample_selection").FPS
    return selector(n_to_select=picks, initialize=0).fit(unit).selected_idx_


ORDERING_PEERS = {
    "numpy": numpy_loop,
    "skmatter": scikit_matter,
    "torch-quickfps": quickfps,
    "fpsample": fpsample,
}


def timed(call: Callable[..., Result], *arguments: Any, **options: Any) -> tuple[Result, float]:
    start = time.perf_counter()
    result = call(*arguments, **options)
    return result, time.perf_counter() - start


def versioned(package: str) -> str:
    return f"{package} {importlib.metadata.version(package)}"


def worst_shortfall(unit: Matrix, order: Any) -> float:
    """How far the first picks are from being the farthest rows, in float64."""
    rows = unit.astype(np.float64)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    picks = np.asarray(order[:CHECKED_PICKS])
    nearest = np.maximum.accumulate(rows[picks[:-1]] @ rows.T)
    return float((nearest[np.arange(len(picks) - 1), picks[1:]] - nearest.min(axis=1)).max())


def compare_ordering(path: Path, folder: Path, patience: float) -> None:
    matrix = np.load(path).astype(np.float32)
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    save_vectors(unit, folder / "unit.npy")
    flags: Command = [*vectors_flags(folder / "unit.npy"), "--first", "0", "-o", folder / "order"]
    ours = side_by_side([[PROGRAM, "order", "-q", *flags]], 3)[0].seconds
    error = worst_shortfall(unit, np.loadtxt(folder / "order", dtype=int))

    print_header("full order", "time (s)", "times divgroup's", "largest error of a pick")
    print_row("divgroup", f"{ours:.2f}", "1", f"{error:.0e}")
    for package, peer in ORDERING_PEERS.items():
        try:
            peer(unit[:100], 2)  # imports are not timed
        except ImportError as missing:
            print_row(package, f"not installed: {missing}", "", "")
            continue
        order, seconds = timed(peer, unit, CHECKED_PICKS)
        error = worst_shortfall(unit, order)
        if error > FLOAT32_ERROR:
            print_row(versioned(package), "not ranked: its picks are wrong", "", f"{error:.0e}")
            continue
        picks = int(min(len(unit), max(CHECKED_PICKS, CHECKED_PICKS * patience / seconds)))
        seconds = timed(peer, unit, picks)[1] * len(unit) / picks
        note = f" (extrapolated from {picks:,} picks)" if picks < len(unit) else ""
        print_row(
            versioned(package), f"{seconds:.1f}{note}", f"{seconds / ours:.0f}", f"{error:.0e}"
        )


def numpy_coreset(matrix: Matrix, picks: int) -> Any:
    squares = np.einsum("ij,ij->i", matrix, matrix)
    order = [0]
    nearest = np.full(len(matrix), np.inf, dtype=matrix.dtype)
    while len(order) < picks:
        last = order[-1]
        np.minimum(nearest, squares + squares[last] - 2 * (matrix @ matrix[last]), out=nearest)
        nearest[last] = -np.inf
        order.append(int(nearest.argmax()))
    return order


def anomalib_coreset(matrix: Matrix, picks: int) -> Any:
    """It draws its own first row, and measures in a sparse random projection of 24.7 ln(rows)
    dimensions, so its picks are not the farthest rows."""
    greedy = importlib.import_module("anomalib.models.components.sampling").KCenterGreedy
    torch = importlib.import_module("torch")
    torch.manual_seed(0)
    np.random.seed(0)
    return greedy(torch.from_numpy(matrix), (picks + 0.5) / len(matrix)).select_coreset_idxs()


CORESET_PEERS = {
    "numpy": ("a matrix-vector product a pick", numpy_coreset),
    "anomalib": ("KCenterGreedy, on a random projection", anomalib_coreset),
}


def euclidean_shortfall(matrix: Matrix, order: Any) -> str:
    """How much nearer than the farthest row the first picks are, in float64: worst and mean."""
    picks = np.asarray(order[:CHECKED_PICKS])
    mean = matrix.mean(axis=0, dtype=np.float64)
    centres = matrix[picks[:-1]] - mean

    def to_earlier_picks(rows: Matrix) -> Any:
        moved = rows - mean
        squares = (centres**2).sum(axis=1)[:, None] + (moved**2).sum(axis=1) - 2 * centres @ moved.T
        return np.sqrt(np.minimum.accumulate(squares).clip(0))

    blocks = np.array_split(matrix, len(matrix) // 10_000 + 1)
    farthest = np.max([to_earlier_picks(block).max(axis=1) for block in blocks], axis=0)
    short = (farthest - to_earlier_picks(matrix[picks[1:]]).diagonal()).clip(0)
    shares = np.divide(short, farthest, out=np.zeros_like(short), where=farthest > 0)
    return f"{shares.max():.1e} ({shares.mean():.1e})"


def compare_coreset(path: Path, folder: Path, patience: float) -> None:
    matrix = np.ascontiguousarray(np.load(path), dtype=np.float32)
    wanted = max(2, len(matrix) // 100)
    flags: Command = ["--metric", "euclidean", "--first", "0", "--limit", str(wanted)]
    command: Command = [PROGRAM, "order", "-q", "--vectors", path, *flags, "-o", folder / "order"]
    ours = side_by_side([command], 3)[0].seconds
    error = euclidean_shortfall(matrix, np.loadtxt(folder / "order", dtype=int))

    checked = min(wanted, CHECKED_PICKS)
    print_header(
        f"Euclidean coreset, {wanted:,} of {len(matrix):,} rows",
        "time (s)",
        "times divgroup's",
        f"share by which the first {checked} picks miss the farthest distance: worst (mean)",
    )
    print_row("divgroup", f"{ours:.2f}", "1", error)
    for package, (what, peer) in CORESET_PEERS.items():
        try:
            peer(matrix[:100], 2)  # imports are not timed
        except ImportError as missing:
            print_row(package, f"not installed: {missing}", "", "")
            continue
        set_up = timed(peer, matrix, 1)[1]  # paid once, so it is not extrapolated
        order, seconds = timed(peer, matrix, checked)
        picks = int(min(wanted, max(checked, checked * patience / seconds)))
        if picks > checked:
            seconds = timed(peer, matrix, picks)[1]
        seconds += max(0, seconds - set_up) * (wanted - picks) / (picks - 1)
        note = f" (extrapolated from {picks:,} picks)" if picks < wanted else ""
        name = f"{versioned(package)}, {what}"
        error = euclidean_shortfall(matrix, order)
        print_row(name, f"{seconds:.2f}{note}", f"{seconds / ours:.1f}", error)


def entropy_bits(loads: Any) -> float:
    shares = np.asarray(loads, dtype=np.float64) / np.sum(loads)
    return float(-(shares * np.log2(shares, where=shares > 0, out=np.zeros_like(shares))).sum())


def last_column(path: Path) -> list[int]:
    return [int(line.split()[-1]) for line in path.read_bytes().splitlines()]


def compare_partitioning(path: Path, groups: int, folder: Path) -> None:
    counts = last_column(path)
    flags: Command = ["--counts", path, "--groups", str(groups), "-o", folder / "groups"]
    ours = side_by_side([[PROGRAM, "group", "-q", *flags]], 3)[0].seconds
    bits = entropy_bits(np.bincount(last_column(folder / "groups"), weights=counts))

    print_header(f"{len(counts):,} counts, C = {groups:,}", "time (s)", "times divgroup's", "bits")
    print_row("divgroup", f"{ours:.3f}", "1", f"{bits:.9f}")
    try:
        prtpy = importlib.import_module("prtpy")
    except ImportError as missing:
        print_row("prtpy", f"not installed: {missing}", "", "")
        return
    parts, seconds = timed(prtpy.partition, prtpy.partitioning.greedy, groups, counts)
    if sorted(count for part in parts for count in part) != sorted(counts):
        raise SystemExit("prtpy's result is not a partition of the counts")
    bits = entropy_bits([sum(part) for part in parts])
    name = f"{versioned('prtpy')}, greedy"
    print_row(name, f"{seconds:.1f}", f"{seconds / ours:.0f}", f"{bits:.9f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path, help="a .npy matrix without zero rows")
    parser.add_argument("--coreset", type=Path, help="a .npy matrix, to pick 1%% of its rows")
    parser.add_argument("--counts", type=Path, help="word<TAB>count, each word once")
    parser.add_argument("--groups", type=int, default=2500)
    parser.add_argument(
        "--patience", type=float, default=30, help="seconds, past which a peer is extrapolated"
    )
    args = parser.parse_args()
    if not (args.vectors or args.coreset or args.counts):
        parser.error("give --vectors, --coreset or --counts")
    with tempfile.TemporaryDirectory() as folder:
        if args.vectors:
            compare_ordering(args.vectors, Path(folder), args.patience)
            print()
        if args.coreset:
            compare_coreset(args.coreset, Path(folder), args.patience)
            print()
        if args.counts:
            compare_partitioning(args.counts, args.groups, Path(folder))


if __name__ == "__main__":
    main()
