"""Measures how long Ctrl-C would wait in each long Python call, and prints a Markdown table.

    python bench/stopping.py CORPUS VECTORS [--only TEXT]

A timer sends a signal every 10 ms, and Python runs its handler only when the call checks for
signals. VECTORS names its rows with the words of CORPUS.
"""

import argparse
import itertools
import signal
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import divgroup
from measure import print_header, print_row

Call = Callable[..., object]
TICK_SECONDS = 0.01


def longest_gap(times: list[float]) -> float:
    return max(later - earlier for earlier, later in itertools.pairwise(times))


def watch(name: str, call: Call) -> None:
    checks, moves = [time.perf_counter()], [time.perf_counter()]
    shown: tuple[object, ...] = ()

    def progress(*state: object) -> None:
        nonlocal shown
        if state != shown:
            moves.append(time.perf_counter())
        shown = state

    signal.signal(signal.SIGALRM, lambda *_: checks.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
    call(progress=progress)
    signal.setitimer(signal.ITIMER_REAL, 0)
    end = time.perf_counter()
    seconds = end - checks[0], longest_gap([*checks, end]), longest_gap([*moves, end])
    print_row(name, *(f"{figure:.2f}" for figure in seconds))


def selection(method: str, candidates: int, sample: bool = False) -> Call:
    """At the limits: 99 tokens a candidate, and 10,000 different ones."""
    random = np.random.default_rng(0)
    source, *others = random.integers(10_000, size=(candidates + 1, 99))
    vectors = random.normal(size=(10_000, 300))
    return partial(
        divgroup.select, source, others, 20, method=method, vectors=vectors, sample=sample
    )


def calls(corpus: Path, vectors_path: Path) -> dict[str, Call]:
    counts = divgroup.count(corpus, neighbours=True)
    vectors = divgroup.Vectors.load(vectors_path)
    group = partial(divgroup.group, counts, groups=len(counts) // 20)
    grouping = group()
    evaluate = partial(divgroup.evaluate, grouping)
    flat = 10_000 + np.arange(1_000_000)
    return {
        "count": partial(divgroup.count, corpus),
        "count, with neighbours": partial(divgroup.count, corpus, neighbours=True),
        "Vectors.load": partial(divgroup.Vectors.load, vectors_path),
        "entropy, Metaphone's C": partial(divgroup.group, counts),
        "entropy, a million flat counts": partial(divgroup.group, flat, groups=400_000),
        "8 of 256 groups": partial(group, groups=256, per_word=8),
        "context": partial(group, method="context"),
        "diverse": partial(group, method="diverse", vectors=vectors),
        "diverse, C = 2": partial(group, method="diverse", vectors=vectors, groups=2),
        "sweep": partial(divgroup.sweep, counts),
        "farthest_first": partial(divgroup.farthest_first, vectors),
        "coreset": partial(divgroup.coreset, vectors, limit=10_000, assign=True),
        "encode_file": partial(grouping.encode_file, corpus, "/dev/null"),
        "evaluate": partial(evaluate, corpus=corpus, vectors=vectors, scan=True),
        "evaluate, with recovery": partial(evaluate, corpus=corpus, held_out=corpus),
        "select, dips": selection("dips", 1_000),
        "select, dpp": selection("dpp", 1_000),
        "select, a dpp sample": selection("dpp", 1_000, sample=True),
        "select, ssr": selection("ssr", 500),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--only", default="", help="the calls whose names hold this")
    args = parser.parse_args()
    print_header("call", "time (s)", "longest wait for Ctrl-C (s)", "longest still progress (s)")
    for name, call in calls(args.corpus, args.vectors).items():
        if args.only in name:
            watch(name, call)


if __name__ == "__main__":
    main()
