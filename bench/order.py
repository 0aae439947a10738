"""Times whole runs of `divgroup order` beside the sgemm floor, and prints a Markdown table.

A job is a file of vectors, then perhaps flags, as one argument: "glove-50k.npy --limit 5000".
With --beside, another build of divgroup alternates with this one, and must write the same bytes.
"""

import argparse
import filecmp
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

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


def knows(program: Path, flags: list[str]) -> bool:
    usage = subprocess.run([program, "order", "--help"], check=True, capture_output=True, text=True)
    return all(flag in usage.stdout for flag in flags if flag.startswith("--"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", metavar="JOB")
    parser.add_argument("--beside", type=Path, metavar="PROGRAM")
    parser.add_argument("--runs", type=int, default=5, help="of which the median counts")
    args = parser.parse_args()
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
