"""Times whole runs of `divgroup order` beside the sgemm floor, and prints a Markdown table.

A job is a file of vectors, then perhaps flags, as one argument: "glove-50k.npy --limit 5000".
With --beside, another build of divgroup alternates with this one, and must write the same bytes.
--clusters instead times made-up rows in tight clusters, beside spread-out ones.

The floor is the multiply-adds of each pick with the rows left, at sgemm's best rate between the
runs. OpenBLAS 0.3.31 needs OPENBLAS_CORETYPE=SkylakeX to use AVX-512 on Zen 5, and the floor is
1.8 times as high without it. An order that skips nothing cannot take under a quarter of the floor,
as 8-bit products are at best four times as fast. Bounding by the leading principal dimensions
would save under a tenth of the products' time on glove-50k and gpt2, so the order does not.

The manual's vectors are these. Beside a NAME.npy, NAME.words may list the rows' words.

  million.txt  freedict-deu-eng.dict.dz of Debian's dict-freedict-deu-eng, unpacked
  million      fasttext skipgram -minCount 1 -dim 100 -epoch 2, on million.txt
  subword      the same with -epoch 3 -bucket 500000, on the first 10 MB of million.txt
  crowded      fasttext cbow -minCount 1 -maxn 0 -dim 100, on the Brown corpus
  glove-50k    the first 50,000 of the 100-wide GloVe vectors, as a float16 .npy
  gpt2         the token embeddings of openai-community/gpt2, as a float32 .npy
  xlm-r        those of FacebookAI/xlm-roberta-base
"""

import argparse
import filecmp
import itertools
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from measure import (
    PROGRAM,
    Command,
    floor_seconds,
    median,
    print_header,
    print_row,
    run_once,
    sgemm_rate,
    shape_of,
    side_by_side,
    vectors_flags,
)

LONG_FLOOR_SECONDS = 60
TURNS_PER_FLOOR = 5

CLUSTERED_SHAPE = 40_000, 100
CLUSTER_COUNTS = 2, 20, 2_000
CLUSTER_WIDTHS = {"cosine": (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7), "euclidean": (1e-2, 1e-3, 1e-5)}
"""A Euclidean order of narrower ones is refused."""


def time_job(job: str, beside: Path | None, folder: Path, runs: int) -> None:
    name, *flags = shlex.split(job)
    path = Path(name)
    rows, dimensions = shape_of(path)
    picks = int(flags[flags.index("--limit") + 1]) if "--limit" in flags else rows
    arguments: Command = ["order", "-q", *vectors_flags(path), *flags]
    commands = [[PROGRAM, *arguments, "-o", folder / "ours"]]
    if beside and knows(beside, flags):
        commands.append([beside, *arguments, "-o", folder / "theirs"])

    floors = [floor_seconds(rows, dimensions, sgemm_rate(), picks)]
    if floors[0] > LONG_FLOOR_SECONDS:
        turns = [[run_once(command) for command in commands]]
    else:  # the machine's speed drifts, so the floor is taken again and again
        turns = []
        for _ in range(runs):
            turns.append(side_by_side(commands, TURNS_PER_FLOOR if floors[0] < 1 else 1))
            floors.append(floor_seconds(rows, dimensions, sgemm_rate(), picks))
    ours, *theirs = (median(costs) for costs in zip(*turns, strict=True))
    if theirs and not filecmp.cmp(folder / "ours", folder / "theirs", shallow=False):
        raise SystemExit(f"{job}: the two programs disagree")
    floor = statistics.median(floors)
    print_row(
        " ".join([path.stem, *flags]),
        f"{rows:,} x {dimensions}",
        f"{ours.seconds:.3f}",
        f"{floor:.3f}",
        f"{ours.seconds / floor:.3f}",
        f"{ours.megabytes * 1e6 / (4 * rows * dimensions):.2f}",
        f"{theirs[0].seconds:.3f}" if theirs else "",
        f"{ours.seconds / theirs[0].seconds:.3f}" if theirs else "",
    )


def time_clusters(beside: Path | None, folder: Path, runs: int) -> None:
    """A row is its cluster's centre plus noise times the width. Both are standard normal."""
    random = np.random.default_rng(0)
    noise = random.normal(size=CLUSTERED_SHAPE)
    np.save(folder / "spread.npy", noise.astype(np.float32))

    def order(program: Path, name: str, metric: str, output: str) -> Command:
        flags: Command = ["--vectors", folder / name, "--metric", metric, "-o", folder / output]
        return [program, "order", "-q", *flags]

    print_header("metric", "clusters", "width", "time (s)", "times spread-out rows", "the other's")
    for metric, widths in CLUSTER_WIDTHS.items():
        for count, width in itertools.product(CLUSTER_COUNTS, widths):
            centres = random.normal(size=(count, CLUSTERED_SHAPE[1]))
            rows = centres[random.integers(count, size=len(noise))] + width * noise
            np.save(folder / "tight.npy", rows.astype(np.float32))
            commands = [order(PROGRAM, f"{name}.npy", metric, name) for name in ("tight", "spread")]
            tight, spread = (cost.seconds for cost in side_by_side(commands, runs))
            other = ""
            if beside:
                seconds = run_once(order(beside, "tight.npy", metric, "theirs")).seconds
                other = f"{seconds / spread:.1f}"
                if not filecmp.cmp(folder / "tight", folder / "theirs", shallow=False):
                    raise SystemExit("the two programs disagree")
            times = f"{tight:.3f}", f"{tight / spread:.2f}"
            print_row(metric, f"{count:,}", f"{width:.0e}", *times, other)


def knows(program: Path, flags: list[str]) -> bool:
    usage = subprocess.run([program, "order", "--help"], check=True, capture_output=True, text=True)
    return all(flag in usage.stdout for flag in flags if flag.startswith("--"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB")
    parser.add_argument("--clusters", action="store_true")
    parser.add_argument("--beside", type=Path, metavar="PROGRAM")
    parser.add_argument("--runs", type=int, default=5, help="of which the median counts")
    args = parser.parse_args()
    if args.clusters == bool(args.jobs):
        parser.error("give either jobs or --clusters")
    if args.clusters:
        with tempfile.TemporaryDirectory() as folder:
            time_clusters(args.beside, Path(folder), args.runs)
        return
    print_header(
        "work",
        "size",
        "time (s)",
        "floor (s)",
        "ratio",
        "memory / float32 size",
        "the other's time (s)",
        "ratio to it",
    )
    with tempfile.TemporaryDirectory() as folder:
        for job in args.jobs:
            time_job(job, args.beside, Path(folder), args.runs)


if __name__ == "__main__":
    main()
