"""Measures the private memory and the time of jobs on a large float16 .npy file.

Private memory is the peak of RssAnon. It leaves out the pages of a mapped file, which the system
takes back when it needs them. The file is made if it is not there.
"""

import argparse
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

from measure import PROGRAM, Command, Cost, median, print_header, print_row, shape_of

JOBS = {
    "order": "order --limit {}",
    "medoids": "medoids -k {}",
    "diverse": "group --method diverse --groups {}",
}
CLUSTERS = 2000
BLOCK = 20_000
DRAWN_ROWS = 400_000


def make_embeddings(path: Path, rows: int, dimensions: int) -> None:
    """Clusters of unequal size around a common mean, with a decaying spectrum along random axes.

    Drawing is slow, so each row after the first DRAWN_ROWS joins halves of two of those.
    """
    random = np.random.default_rng(0)
    axes = np.linalg.qr(random.standard_normal((dimensions, dimensions)))[0]
    mixing = (axes / np.sqrt(np.arange(5, dimensions + 5))[:, None]).astype(np.float32)
    centres = random.standard_normal((CLUSTERS, dimensions)) + random.standard_normal(dimensions)
    shares = 1 / np.arange(20, CLUSTERS + 20)
    npy: Any = np.lib.format  # older NumPy has no types for it
    matrix = npy.open_memmap(path, "w+", np.float16, (rows, dimensions))
    for start in range(0, rows, BLOCK):
        size = min(BLOCK, rows - start)
        if start >= DRAWN_ROWS:
            for half in (slice(dimensions // 2), slice(dimensions // 2, None)):
                others = random.integers(DRAWN_ROWS, size=size)
                matrix[start : start + size, half] = matrix[others, half]
            continue
        block = 0.8 * random.standard_normal((size, dimensions), np.float32)
        block += centres[random.choice(CLUSTERS, size, p=shares / shares.sum())]
        block = block @ mixing
        matrix[start : start + size] = block / np.linalg.norm(block, axis=1, keepdims=True)
    matrix.flush()


def run_watched(command: Command) -> Cost:
    peak = 0
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if "RssAnon:" in status:
                peak = max(peak, int(status.split("RssAnon:")[1].split()[0]))
            time.sleep(0.005)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - start, peak * 1024 / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix", type=Path)
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--dimensions", type=int, default=768)
    parser.add_argument("--jobs", nargs="*", choices=JOBS, default=["order", "medoids"])
    parser.add_argument("--picks", type=int, default=4000, help="or groups")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--beside", type=Path, help="an older program, for the order alone")
    args = parser.parse_args()
    if not args.matrix.exists():
        make_embeddings(args.matrix, args.rows, args.dimensions)
    rows, dimensions = shape_of(args.matrix)

    jobs = [JOBS[job].format(args.picks) for job in args.jobs]
    commands: dict[str, Command] = {f"`{job}`": [args.program, *job.split()] for job in jobs}
    if args.beside:
        commands["the older order"] = [args.beside, *JOBS["order"].format(args.picks).split()]
    flags: Command = ["--vectors", args.matrix, "--device", "cpu", "--quiet"]
    rounds = [[run_watched([*one, *flags]) for one in commands.values()] for _ in range(args.runs)]
    print_header("job", "time (s)", "private memory (MB)", "bytes a value")
    for name, costs in zip(commands, zip(*rounds, strict=True), strict=True):
        peak = max(cost.megabytes for cost in costs)
        each = peak * 1e6 / (rows * dimensions)
        print_row(name, f"{median(costs).seconds:.2f}", f"{peak:.0f}", f"{each:.2f}")


if __name__ == "__main__":
    main()
