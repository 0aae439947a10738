"""Adds the times of PyTorch's two forms to the table of `divgroup_gpu_bench --batches`.

Usage: python3 torch_batches.py TABLE, with bench/batch_peers.py beside it. The forms run in the
batch's own type, so their picks need not be exact.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch.utils.benchmark import Timer

from batch_peers import torch_gram, torch_loop


def milliseconds(work: Callable[[], object]) -> str:
    """The timer warms up, and waits for the GPU."""
    return f"{1e3 * Timer('work()', globals={'work': work}).timeit(20).mean:.3f}"


def main(table: Path) -> None:
    header, rule, *lines = table.read_text().splitlines()
    out = [f"{header} PyTorch's Gram matrix, ms | PyTorch's pass a pick, ms |", f"{rule}---|---|"]
    for line in lines:
        *sizes, dtype = line.replace("|", " ").split()[:5]
        *shape, limit = map(int, sizes)
        batch = torch.rand(shape, dtype=getattr(torch, dtype), device="cuda") - 0.5
        gram, loop = (milliseconds(partial(f, batch, limit)) for f in (torch_gram, torch_loop))
        out.append(f"{line} {gram} | {loop} |")
    table.write_text("\n".join([*out, "", f"PyTorch {torch.__version__}", ""]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
