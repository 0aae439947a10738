"""Pick 1% of an embedding matrix's rows so that no row is far from one, and then 1% more.

python coreset.py MATRIX.npy
"""

import sys

import numpy as np
from numpy.typing import ArrayLike

import divgroup


def pick_twice(matrix: ArrayLike) -> tuple[divgroup.Coreset, divgroup.Coreset]:
    vectors = divgroup.Vectors(matrix)  # one copy for both calls
    budget = max(1, len(vectors) // 100)

    core = divgroup.coreset(vectors, metric="euclidean", limit=budget)
    assert core.nearest is not None
    weights = np.bincount(core.nearest)[core.picks]
    print(f"{len(core.picks)} picks, each for {weights.min()} to {weights.max()} rows")

    more = divgroup.coreset(vectors, metric="euclidean", limit=budget, start=core.picks)
    print(f"Every row is within {more.distances[0]:.4g} of one of them")
    print(f"{len(more.picks)} more picks bring that to {more.distances[-1]:.4g} or less")
    return core, more


if __name__ == "__main__":
    pick_twice(np.load(sys.argv[1], mmap_mode="r"))
