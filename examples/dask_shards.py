"""Count a sharded corpus with its neighbours on Dask, then encode it.

    python dask_shards.py GROUPS OUTPUT_FOLDER SHARD...

The result is that of one process. With a `dask.distributed.Client` open and paths that every
worker sees, it runs on a cluster.
"""

import sys
from pathlib import Path

import dask
import dask.bag

import divgroup


def group_and_encode(shards: list[Path], groups: int, folder: Path) -> None:
    counted = dask.bag.from_sequence(shards).map(divgroup.count, neighbours=True, threads=1)
    grouping = divgroup.group(counted.sum().compute(), method="context", groups=groups)
    grouping.save(folder / "groups.tsv")

    shared = dask.delayed(grouping)  # one copy in the graph, for all tasks
    tasks = [
        shared.encode_file(shard, folder / f"{number}.txt", threads=1)
        for number, shard in enumerate(shards)
    ]
    dask.compute(*tasks, scheduler=dask.config.get("scheduler", "processes"))


if __name__ == "__main__":
    group_and_encode([Path(name) for name in sys.argv[3:]], int(sys.argv[1]), Path(sys.argv[2]))
