"""Plots the time of a full order against the number of vectors, for each instruction set."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from measure import (
    PROGRAM,
    Command,
    floor_seconds,
    print_header,
    print_row,
    save_vectors,
    sgemm_rate,
    side_by_side,
    vectors_flags,
)

LONGEST_FLOOR_SECONDS = 1.0  # for all but the fastest instruction set


def instruction_sets() -> list[str]:
    devices = subprocess.run([PROGRAM, "devices"], capture_output=True, text=True, check=True)
    return str(re.findall(r"can run: (.*)\)", devices.stdout)[0]).split(", ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="a .npy matrix, whose first rows are ordered")
    parser.add_argument("plot", type=Path, help="an SVG file")
    parser.add_argument("--most", type=int, default=200_000, help="the most rows")
    args = parser.parse_args()

    matrix = np.load(args.vectors, mmap_mode="r")
    sizes = sorted(min(args.most, len(matrix)) >> halvings for halvings in range(6))
    rate = sgemm_rate()
    floors = [floor_seconds(rows, matrix.shape[1], rate) for rows in sizes]
    times: dict[str, list[float]] = {name: [] for name in instruction_sets()}
    print_header("rows", "floor (s)", *times)
    with tempfile.TemporaryDirectory() as folder:
        part = Path(folder) / "part.npy"
        order: Command = [PROGRAM, "order", "-q", *vectors_flags(part), "-o", "/dev/null"]
        for rows, floor in zip(sizes, floors, strict=True):
            save_vectors(matrix[:rows], part)
            names = list(times)[: 1 if floor > LONGEST_FLOOR_SECONDS else None]
            costs = side_by_side([["env", f"DIVGROUP_ISA={name}", *order] for name in names], 3)
            for name, cost in zip(names, costs, strict=True):
                times[name].append(cost.seconds)
            print_row(f"{rows:,}", f"{floor:.3f}", *(f"{cost.seconds:.3f}" for cost in costs))

    figure, axis = plt.subplots(figsize=(6.4, 4), layout="constrained")
    axis.loglog(sizes, floors, "--", color="grey", label="sgemm floor")
    for name, seconds in times.items():
        axis.loglog(sizes[: len(seconds)], seconds, "o-", label=name)
    axis.set_xticks(sizes, [f"{rows:,}" for rows in sizes])
    axis.set_xticks([], minor=True)
    axis.set(xlabel=f"vectors of {matrix.shape[1]} dimensions", ylabel="seconds, whole process")
    axis.legend()
    plt.rcParams["svg.fonttype"] = "none"
    figure.savefig(args.plot, metadata={"Date": None})


if __name__ == "__main__":
    main()
