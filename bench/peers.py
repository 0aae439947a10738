"""Runs other packages on the same data as build/divgroup, checks their output, and prints tables.

    pip install fpsample torch-quickfps skmatter prtpy

A peer that is not installed is reported as such. divgroup's times are of the whole process, and the
peers' only of the call, on data that is already in memory.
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
    parser.add_argument("--counts", type=Path, help="word<TAB>count, each word once")
    parser.add_argument("--groups", type=int, default=2500)
    parser.add_argument(
        "--patience", type=float, default=30, help="seconds, past which a peer is extrapolated"
    )
    args = parser.parse_args()
    if not (args.vectors or args.counts):
        parser.error("give --vectors or --counts")
    with tempfile.TemporaryDirectory() as folder:
        if args.vectors:
            compare_ordering(args.vectors, Path(folder), args.patience)
            print()
        if args.counts:
            compare_partitioning(args.counts, args.groups, Path(folder))


if __name__ == "__main__":
    main()
