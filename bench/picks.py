"""Compares ways to pick rows that stand for the rest, and prints a Markdown table for each file.

A file is a .npz of unit `rows` and their `labels`, as picks_data.py makes. Each seed holds out a
fifth of the rows, and picks among the others. Results are kept beside the file, so a run that was
cut short goes on where it stopped; delete them to measure again.
"""

import argparse
import functools
import json
import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from measure import Matrix, print_header, print_row

SEEDS = 5
NOISE_SHARE = 0.01


def random_rows(rows: Matrix, k: int, seed: int) -> Any:
    return np.random.default_rng([seed, k]).choice(len(rows), k, replace=False)


def farthest_first(rows: Matrix, k: int, seed: int) -> Any:
    import divgroup

    return divgroup.farthest_first(rows, limit=k, seed=seed, device="cpu")


def medoids(rows: Matrix, k: int, seed: int) -> Any:
    import divgroup

    return divgroup.medoids(rows, k, seed=seed, device="cpu").picks


def nearest_rows(rows: Matrix, centres: Matrix) -> Any:
    return (centres @ rows.T).argmax(axis=1)


def sklearn_k_means(rows: Matrix, k: int, seed: int) -> Any:
    from sklearn.cluster import KMeans

    return nearest_rows(rows, KMeans(k, random_state=seed).fit(rows).cluster_centers_)


def faiss_k_means(rows: Matrix, k: int, seed: int) -> Any:
    import faiss

    # The last argument only silences a warning about small clusters.
    means = faiss.Kmeans(rows.shape[1], k, spherical=True, seed=seed, min_points_per_centroid=1)
    means.train(rows)
    return nearest_rows(rows, means.centroids)


def faster_pam(rows: Matrix, k: int, seed: int) -> Any:
    import kmedoids

    distances = rows @ rows.T
    np.subtract(1, distances, out=distances)
    np.fill_diagonal(distances, 0)
    return kmedoids.fasterpam(distances, k, random_state=seed).medoids


@functools.cache
def apricot_selection() -> Any:
    """apricot compiles its loops anew for each fit. Here it does so once, which is not timed."""
    from apricot.functions import facilityLocation as module

    for name in ("calculate_gains", "calculate_gains_sieve"):
        setattr(module, name, functools.cache(getattr(module, name)))
    return module.FacilityLocationSelection


def facility_location(rows: Matrix, k: int, seed: int) -> Any:
    """apricot's own "cosine" squares the similarities, so it is given 1 + cos."""
    wide = rows.astype(np.float64)
    similarities = wide @ wide.T
    similarities += 1
    selection = apricot_selection()(k, "precomputed", optimizer="lazy", random_state=seed)
    return selection.fit(similarities).ranking


METHODS: dict[str, Callable[[Matrix, int, int], Any]] = {
    "random": random_rows,
    "farthest-first": farthest_first,
    "medoids": medoids,
    "scikit-learn": sklearn_k_means,
    "Faiss": faiss_k_means,
    "FasterPAM": faster_pam,
    "apricot": facility_location,
}


def megabytes(field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024 / 1e6


def split(size: int, seed: int) -> list[Any]:
    """The held-out rows, and those to pick from."""
    return np.split(np.random.default_rng(seed).permutation(size), [size // 5])


def run_method(path: Path, method: str, k: int) -> dict[str, Any]:
    """Needs a process of its own, in which the first call's rise in memory is the method's."""
    rows, pick = np.load(path)["rows"], METHODS[method]
    pick(rows[:50], 2, 0)  # loads the package
    picks, seconds, rises = [], [], []
    for seed in range(SEEDS):
        pool = rows[split(len(rows), seed)[1]]
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        before, start = megabytes("VmRSS"), time.perf_counter()
        picks.append(pick(pool, k, seed).tolist())
        seconds.append(time.perf_counter() - start)
        rises.append(megabytes("VmHWM") - before)

    generator = np.random.default_rng(0)
    planted = generator.choice(len(pool), round(NOISE_SHARE * len(pool)), replace=False)
    noise = generator.standard_normal((len(planted), pool.shape[1]))
    pool[planted] = noise / np.linalg.norm(noise, axis=1, keepdims=True)
    return {
        "picks": picks,
        "seconds": statistics.median(seconds),
        "megabytes": rises[0],
        "noise": np.isin(planted, pick(pool, k, 0)).mean(),
    }


def result_of(path: Path, method: str, k: int) -> dict[str, Any]:
    kept = path.with_suffix(f".{method}.{k}.json")
    if not kept.exists():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            kept.write_text(json.dumps(process.submit(run_method, path, method, k).result()))
    return dict(json.loads(kept.read_text()))


def judge(rows: Matrix, labels: Any, picks: list[int], seed: int) -> tuple[float, float, float]:
    """On held-out rows: the mean and worst distance to a pick, and a linear model's accuracy."""
    from sklearn.linear_model import LogisticRegression

    held, pool = split(len(rows), seed)
    picked = pool[picks]
    distances = 1 - (rows[held] @ rows[picked].T).max(axis=1)
    probe = LogisticRegression(C=100, max_iter=1000).fit(rows[picked], labels[picked])
    return distances.mean(), distances.max(), 100 * probe.score(rows[held], labels[held])


def compare(path: Path, methods: list[str], k: int) -> None:
    with np.load(path) as data:
        rows, labels = data["rows"], data["labels"]
    print(f"\n{path.stem}: {k} of {len(split(len(rows), 0)[1]):,} x {rows.shape[1]}\n")
    print_header("picks", "mean", "worst", "probe, %", "noise, %", "seconds", "MB")
    for method in methods:
        result = result_of(path, method, k)
        mean, worst, probe = np.transpose(
            [judge(rows, labels, picks, seed) for seed, picks in enumerate(result["picks"])]
        )
        print_row(
            method,
            f"{mean.mean():.3f}",
            f"{worst.mean():.3f}",
            f"{probe.mean():.1f} ± {probe.std(ddof=1):.1f}",
            f"{100 * result['noise']:.0f}",
            f"{result['seconds']:.3f}",
            f"{result['megabytes']:.0f}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("-k", type=int, default=400, help="the number of picks")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    args = parser.parse_args()
    for path in args.files:
        compare(path, args.methods, args.k)


if __name__ == "__main__":
    main()
