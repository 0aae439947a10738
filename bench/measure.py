"""What the benchmark scripts share: timing whole processes, and the sgemm floor."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
from threadpoolctl import threadpool_info

PROGRAM = Path(__file__).resolve().parents[1] / "build/divgroup"

Command = Sequence[str | Path]
Matrix = npt.NDArray[np.float32]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run_once(command: Command) -> Cost:
    """GNU time measures the memory, because a child of this process would inherit its peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        timed: Command = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command]
        subprocess.run(timed, check=True, stdout=subprocess.DEVNULL)
        return Cost(time.perf_counter() - start, int(peak.read()) * 1024 / 1e6)


def median(costs: Sequence[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def side_by_side(commands: Sequence[Command], runs: int) -> list[Cost]:
    """Runs the commands in turn, several times, and gives each one's median run."""
    rounds = [[run_once(command) for command in commands] for _ in range(runs)]
    return [median(costs) for costs in zip(*rounds, strict=True)]


def python(code: str, *arguments: str | Path) -> Command:
    return [sys.executable, "-c", code, *arguments]


def sgemm_rate() -> float:
    """The multiply-adds a second of OpenBLAS on large matrices and all cores, at its best."""
    side = 4096
    a, b, product = np.random.default_rng(0).random((3, side, side), dtype=np.float32)
    best = float("inf")
    for _ in range(4):
        start = time.perf_counter()
        np.matmul(a, b, out=product)
        best = min(best, time.perf_counter() - start)
    blas = threadpool_info()[0]
    print(
        f"sgemm: {side**3 / best / 1e9:.0f} G multiply-adds/s ({blas['internal_api']} "
        f"{blas['version']}, {blas['architecture']} kernels, {blas['num_threads']} threads)",
        file=sys.stderr,
    )
    time.sleep(0.5)  # its threads spin for a while
    return side**3 / best


def floor_seconds(rows: int, dimensions: int, rate: float, picks: int | None = None) -> float:
    """The multiply-adds of each pick with the rows left, at that rate."""
    picks = rows if picks is None else min(picks, rows)
    return picks * (rows - picks / 2) * dimensions / rate


def vectors_flags(path: Path) -> list[str | Path]:
    """The rows of NAME.npy are named in NAME.words, if there is one."""
    words = path.with_suffix(".words")
    named: list[str | Path] = ["--words", words] if path.suffix == ".npy" and words.exists() else []
    return ["--vectors", path, *named]


def shape_of(path: Path) -> tuple[int, int]:
    """Of a .npy file, or of text vectors under a header."""
    if path.suffix == ".npy":
        rows, dimensions = np.load(path, mmap_mode="r").shape
    else:
        with path.open("rb") as file:
            rows, dimensions = map(int, file.readline().split())
    return rows, dimensions


def save_vectors(matrix: Matrix, path: Path) -> None:
    """Writes NAME.npy and NAME.words, with each row named by its number."""
    np.save(path, matrix)
    path.with_suffix(".words").write_text("".join(f"{row}\n" for row in range(len(matrix))))


def print_header(*columns: str) -> None:
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
