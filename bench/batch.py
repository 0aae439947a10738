"""Times farthest_first_batch on the CPU, in turn with the alternatives, as Markdown tables.

The rows are normal random numbers. A peer's time is that of its fastest form, with any widening of
bfloat16. *Ratio* is the fastest peer's time over ours, and *same* the share of our picks that it
makes too; fpsample's trees start from another row. Memory is how far a call raises the peak, the
result included.
"""

import argparse
import ctypes
import re
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch

import batch_peers as peers
import divgroup
from measure import print_header, print_row

Call: TypeAlias = Callable[[], Any]
Forms: TypeAlias = dict[str, Call]
Peer: TypeAlias = Callable[[torch.Tensor, int], Forms]


@dataclass(frozen=True)
class Table:
    metric: str
    peers: dict[str, Peer]
    shapes: dict[str, tuple[int, int, int, int]]
    """Items, rows, columns and picks."""


TABLES = {
    "embeddings": Table(
        "cosine",
        {"PyTorch": peers.torch_forms, "NumPy": peers.numpy_forms},
        {
            "passages20": (1024, 20, 384, 4),
            "passages100": (1024, 100, 384, 10),
            "vit": (256, 197, 768, 49),
            "llava32": (32, 576, 4096, 64),
            "llava1": (1, 576, 4096, 64),
            "next": (4, 2880, 4096, 288),
        },
    ),
    "clouds": Table(
        "euclidean",
        {
            "fpsample": peers.fpsample_forms,
            "torch-fps": peers.torch_fps_forms,
            "torch-quickfps": peers.quickfps_forms,
        },
        {"clouds1k": (32, 1024, 3, 512), "clouds16k": (8, 16384, 3, 4096)},
    ),
}
TYPES = ("float32", "bfloat16")
BURST_SECONDS = 0.05
PAUSE_SECONDS = 0.15  # a library's threads spin for a while after its call


def burst(call: Call) -> float:
    """The median time of as many calls as fit in a burst."""
    seconds: list[float] = []
    end = time.perf_counter() + BURST_SECONDS
    while (start := time.perf_counter()) < end or not seconds:
        call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


@dataclass
class Entry:
    call: Call
    seconds: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # the peak starts again
        before = peak_megabytes()
        picks = self.call()
        self.megabytes = peak_megabytes() - before
        self.picks = np.atleast_2d(np.asarray(picks))

    @property
    def milliseconds(self) -> float:
        return 1000 * statistics.median(self.seconds)


def fastest_form(tool: str, forms: Forms) -> Call:
    name = min(forms, key=lambda name: burst(forms[name])) if len(forms) > 1 else next(iter(forms))
    print(f"{tool}: {name}", file=sys.stderr)
    return forms[name]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_columns(tools: list[str]) -> None:
    print()
    beside = [*(f"{tool} (ms)" for tool in tools), "ratio", "same", "peer (MB)"] if tools else []
    print_header("shape, picks", "type", "divgroup (ms)", "divgroup (MB)", *beside)


def compare(labels: tuple[str, str], calls: list[Call], rounds: int) -> None:
    """Prints a row. The first call is ours."""
    ours, *others = entries = [Entry(call) for call in calls]
    for _ in range(rounds):
        for entry in entries:
            time.sleep(PAUSE_SECONDS if others else 0)
            entry.seconds.append(burst(entry.call))
    cells = [figure(ours.milliseconds), f"{ours.megabytes:.1f}"]
    if others:
        best = min(others, key=lambda entry: entry.milliseconds)
        same = np.mean([np.isin(*pair) for pair in zip(ours.picks, best.picks, strict=True)])
        cells += [figure(entry.milliseconds) for entry in others]
        ratio = best.milliseconds / ours.milliseconds
        cells += [f"{ratio:.1f}", f"{same:.1%}", f"{best.megabytes:.1f}"]
    print_row(*labels, *cells)


def label(*shape: int, limit: int) -> str:
    return " \N{MULTIPLICATION SIGN} ".join(map("{:,}".format, shape)) + f", {limit:,}"


def time_table(table: Table, names: list[str], args: argparse.Namespace) -> None:
    tools = {} if args.no_peers else table.peers
    print_columns(list(tools))
    for name in names:
        *shape, limit = table.shapes[name]
        values = torch.randn(shape, generator=torch.Generator().manual_seed(0))
        for number_type in args.types:
            batch = values.to(getattr(torch, number_type))
            calls: list[Call] = [
                partial(divgroup.farthest_first_batch, batch, limit, metric=table.metric)
            ]
            calls += [fastest_form(tool, forms(batch, limit)) for tool, forms in tools.items()]
            compare((label(*shape, limit=limit), number_type), calls, args.rounds)


def time_single(args: argparse.Namespace) -> None:
    """One call of farthest_first on an array, with scores."""
    random = np.random.default_rng(0)
    rows, scores = random.standard_normal((100, 384), np.float32), random.random(100, np.float32)
    # pyversity takes a negative cosine as 0, which embeddings seldom have.
    rows += random.standard_normal(384, np.float32)
    calls: list[Call] = [partial(divgroup.farthest_first, rows, scores=scores, limit=10)]
    if not args.no_peers:
        calls.append(partial(peers.pyversity_mmr, rows, scores, 10))
    print_columns([] if args.no_peers else ["pyversity"])
    compare((label(*rows.shape, limit=10), "float32"), calls, args.rounds)


def main() -> None:
    known = [*TABLES, *(name for table in TABLES.values() for name in table.shapes), "single"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", help=f"all by default; of {', '.join(known)}")
    parser.add_argument("--types", nargs="+", choices=TYPES, default=TYPES)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, help="ours and PyTorch's")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(known):
        parser.error(f"there is no row {min(unknown)}")
    chosen = args.rows or known
    if args.threads:
        torch.set_num_threads(args.threads)
    divgroup.farthest_first_batch(torch.eye(2)[None], 1)  # loads what any call needs
    for title, table in TABLES.items():
        if names := [name for name in table.shapes if name in chosen or title in chosen]:
            time_table(table, names, args)
    if "single" in chosen:
        time_single(args)


if __name__ == "__main__":
    main()
