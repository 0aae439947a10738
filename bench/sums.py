"""Times `sum(shards)` of vocabularies that have 1,000 words each, mostly different ones."""

import time

import numpy as np

import divgroup
from measure import print_header, print_row


def seconds_to_add(shards: int, neighbours: bool) -> float:
    words = np.random.default_rng(0).integers(10**8, size=(shards, 1000))
    lines = [" ".join(map(str, row)) for row in words.tolist()]
    parts = [divgroup.count(lines=[line], neighbours=neighbours) for line in lines]
    start = time.perf_counter()
    len(sum(parts, divgroup.Vocabulary()))  # the length makes it finish
    return time.perf_counter() - start


def main() -> None:
    print_header("shards", "time (s)", "with neighbours (s)")
    for shards in (200, 2000):
        print_row(f"{shards:,}", *(f"{seconds_to_add(shards, one):.2f}" for one in (False, True)))


if __name__ == "__main__":
    main()
