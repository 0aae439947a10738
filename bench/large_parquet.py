"""Measures `farthest_first(limit=0.01)` on Parquet shards, beside the .npy that they are cut from.

Each run is a Python process that has imported pyarrow. Private memory is as in large.py.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from large import make_embeddings, run_watched
from measure import median, print_header, print_row

PRELUDE = "import sys, divgroup, pyarrow.parquet\n_, matrix, folder = sys.argv\n"
ORDER = "divgroup.farthest_first({}, limit=0.01, device='cpu')"
RUNS = {
    "imports alone": "",
    "pyarrow's `read_table` alone": "pyarrow.parquet.read_table(folder)",
    "`.npy`": ORDER.format("matrix"),
    "Parquet": ORDER.format("folder"),
    "Parquet, with `scratch`": ORDER.format("divgroup.Vectors.load(folder, scratch=folder)"),
}


def write_shards(matrix: Path, folder: Path, shard_rows: int) -> None:
    """With pyarrow's defaults, so each shard is one row group."""
    folder.mkdir()
    rows = np.load(matrix, mmap_mode="r")
    for part, start in enumerate(range(0, len(rows), shard_rows)):
        shard = rows[start : start + shard_rows]
        lists = pa.FixedSizeListArray.from_arrays(shard.ravel(), shard.shape[1])
        ids = [f"doc{row}" for row in range(start, start + len(shard))]
        pq.write_table(pa.table({"id": ids, "embedding": lists}), folder / f"part-{part}.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix", type=Path, help="a .npy file, made if it is not there")
    parser.add_argument("folder", type=Path, help="for the shards, likewise")
    parser.add_argument("--shard-rows", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if not args.matrix.exists():
        make_embeddings(args.matrix, 400_000, 768)
    if not args.folder.exists():
        write_shards(args.matrix, args.folder, args.shard_rows)
    values = np.load(args.matrix, mmap_mode="r").size

    print_header("input", "time (s)", "private memory (MB)", "bytes a value")
    for name, code in RUNS.items():
        command = [sys.executable, "-c", PRELUDE + code, args.matrix, args.folder]
        costs = [run_watched(command) for _ in range(args.runs)]
        peak = max(cost.megabytes for cost in costs)
        print_row(name, f"{median(costs).seconds:.1f}", f"{peak:.0f}", f"{peak * 1e6 / values:.2f}")


if __name__ == "__main__":
    main()
