"""Measures `medoids`: its cover, its time beside k-means, and how time and memory grow.

It needs the Python package, scikit-learn and faiss-cpu. `glove` takes glove-50k.npy. `growth` takes
a .npy of real embeddings, and makes each of its rows from two of those.

Distances are means over three seeds, or of one seed at a higher effort. Times beside k-means are
medians of three calls, each in a new process.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import divgroup
from measure import PROGRAM, Command, Matrix, print_header, print_row, side_by_side

SIZES = [(20_000, 1_000), (50_000, 2_500), (50_000, 100)]
K_MEANS_STEPS = 10


def units(rows: Any) -> Matrix:
    matrix: Matrix = rows.astype(np.float32)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def time_medoids(rows: Matrix, k: int) -> float:
    return seconds(divgroup.medoids, rows, k)


def time_sklearn(rows: Matrix, k: int) -> float:
    from sklearn.cluster import KMeans

    means = KMeans(k, init="random", n_init=1, max_iter=K_MEANS_STEPS, tol=0, random_state=0)
    return seconds(means.fit, rows)


def time_faiss(rows: Matrix, k: int) -> float:
    import faiss

    means = faiss.Kmeans(rows.shape[1], k, niter=K_MEANS_STEPS, min_points_per_centroid=1)
    return seconds(means.train, rows)


def alone(timer: Callable[[Matrix, int], float], rows: Matrix, k: int) -> float:
    """In a process of its own, where no other library's threads spin."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(timer, (rows, k))


def glove(args: argparse.Namespace) -> None:
    every = units(np.load(args.vectors))
    print_header("rows, k", "mean distance", "worst seed", "time (s)", "effort 4", "noise picked")
    for size, k in SIZES:
        rows = every[:size]
        found = [divgroup.medoids(rows, k, seed=seed).mean_distance for seed in range(args.runs)]
        noisy = rows.copy()
        noisy[::100] = np.random.default_rng(0).normal(size=noisy[::100].shape)
        picks = [divgroup.medoids(noisy, k, seed=seed).picks for seed in range(args.runs)]
        print_row(
            f"{size:,}, {k:,}",
            f"{statistics.mean(found):.4f}",
            f"{max(found):.4f}",
            f"{time_medoids(rows, k):.2f}",
            f"{divgroup.medoids(rows, k, effort=4).mean_distance:.4f}",
            str(np.count_nonzero(np.array(picks) % 100 == 0)),
        )

    calls = {"medoids": time_medoids, "scikit-learn": time_sklearn, "Faiss": time_faiss}
    turns = [[alone(call, every, SIZES[1][1]) for call in calls.values()] for _ in range(args.runs)]
    print()
    print_header(*(f"{name} (s)" for name in calls))
    print_row(*(f"{median:.3f}" for median in np.median(turns, axis=0)))


def save_mixtures(real: Matrix, size: int, path: Path) -> None:
    """Each row is a real one, plus half of another."""
    random = np.random.default_rng(0)
    rows = np.empty((size, real.shape[1]), np.float32)
    for part in np.array_split(rows, 1 + size // 1000):
        first, second = real[random.integers(len(real), size=(2, len(part)))]
        part[:] = first + second / 2
    np.save(path, rows)


def growth(args: argparse.Namespace) -> None:
    real = units(np.load(args.vectors))
    print_header("rows", "work", "time (s)", "memory (MB)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.npy")
        for size in (args.rows // 10, args.rows):
            save_mixtures(real, size, path)
            jobs = ["medoids -k 5%", "order --limit 1% -q"]
            commands: list[Command] = [
                [args.program, *job.split(), "--vectors", path] for job in jobs
            ]
            for job, cost in zip(jobs, side_by_side(commands, args.runs), strict=True):
                print_row(f"{size:,}", job, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["glove", "growth"])
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000, help="the larger size of growth")
    parser.add_argument("--runs", type=int, default=3, help="seeds, and runs for a median time")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    args = parser.parse_args()
    (glove if args.work == "glove" else growth)(args)


if __name__ == "__main__":
    main()
