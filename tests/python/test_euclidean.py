"""Euclidean distances wherever the data lies, against plain NumPy in float64."""

import pickle
import re
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import divgroup

Array = NDArray[Any]


def normal(rows: int, dimensions: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).standard_normal((rows, dimensions))


def map_points() -> Array:
    return (3 * normal(60, 3) + [512_345, 5_432_100, 90]).round(3)


def core(vectors: Any, **options: Any) -> divgroup.Coreset:
    return divgroup.coreset(vectors, metric="euclidean", **options)


def plain_order(matrix: Array, radius: float = -1) -> tuple[list[int], list[float]]:
    picks, distances = [0], [np.inf]
    apart = np.full(len(matrix), np.inf)
    while True:
        apart = np.minimum(apart, np.linalg.norm(matrix - matrix[picks[-1]], axis=1))
        apart[picks[-1]] = -1
        if apart.max() <= radius:
            return picks, distances
        picks.append(int(apart.argmax()))
        distances.append(apart.max())


def assert_right(matrix: Array, radius: float | None = None) -> None:
    found = core(matrix, first=0, radius=radius)
    picks, distances = plain_order(matrix.astype(np.float64), -1 if radius is None else radius)
    assert found.picks.tolist() == picks
    promised = 7e-8 * np.sqrt(matrix.shape[1]) * max(distances[1:])
    np.testing.assert_allclose(found.distances, distances, rtol=0, atol=promised)


@pytest.mark.parametrize("seed", range(30))
def test_the_order_is_right_at_any_offset_and_scale(seed: int) -> None:
    random = np.random.default_rng(seed)
    dimensions = int(random.choice([2, 3, 9, 70]))
    offset = 10 ** (seed / 3) * random.standard_normal(dimensions)
    assert_right((normal(80, dimensions, seed) + offset) * 10 ** random.uniform(-30, 30))


@pytest.mark.parametrize("radius", [None, 1])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_constant_column_changes_nothing(dtype: str, radius: float | None) -> None:
    assert_right(np.c_[normal(100, 4), np.full(100, 1.7e9)].astype(dtype), radius)


def test_map_coordinates() -> None:
    assert_right(map_points())
    assert_right(map_points(), radius=1)


def test_groups_by_distance_after_a_join() -> None:
    words = [f"w{row}" for row in range(60)]
    table = divgroup.Vectors(map_points()[::-1], words[::-1])
    counts = {word: 100 - row for row, word in enumerate(words)}
    how = {"method": "distance", "metric": "euclidean", "groups": 20}
    at_zero = divgroup.Vectors(map_points() - map_points().mean(axis=0), words)
    assert divgroup.group(counts, vectors=table, **how) == divgroup.group(
        counts, vectors=at_zero, **how
    )


@pytest.mark.parametrize("row", [0, 17])
@pytest.mark.parametrize("radius", [None, 0, 0.5])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_far_row_is_named_and_the_remedies_work(
    dtype: str, radius: float | None, row: int
) -> None:
    matrix = normal(200, 3).astype(dtype)
    matrix[row] = 1e10
    with pytest.raises(ValueError, match=f"row {row} .* lies so far") as refusal:
        core(matrix, first=0, radius=radius)
    assert_right(np.delete(matrix, row, axis=0), radius)
    (wider,) = re.findall(r"to (\S+) or more", str(refusal.value))
    assert len(core(matrix, radius=float(wider)).picks) == 2
    assert row in core(matrix, limit=2).picks


def test_other_blurred_orders_are_refused() -> None:
    clusters = normal(100, 3) + np.repeat([[1e10], [-1e10]], 50, axis=0)
    unset_time = np.c_[normal(100, 3), np.r_[np.full(99, 1.7e9), 0]]
    for matrix in (clusters, unset_time, unset_time.astype(np.float32)):
        for options in ({}, {"start": range(90)}, {"start": range(10), "limit": 0}):
            with pytest.raises(ValueError, match="lies so far"):
                core(matrix, **options)
    with pytest.raises(ValueError, match="row 60 "):
        core(np.r_[map_points(), [[0, 0, 0]]])


def test_copies_and_whole_numbers_are_not_refused() -> None:
    copies = np.tile(normal(5, 8), (40, 1))
    assert_right(copies)
    assert len(core(copies, radius=0).picks) == len(core(copies, radius=1e-12).picks) == 5
    grid = np.random.default_rng(0).integers(-9, 9, (150, 2)).astype(np.float64)
    assert_right(grid + 2.0**45)
    grid[3] = 1e8
    assert_right(grid, radius=0.5)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_embeddings_may_differ_in_the_last_bit(dtype: str) -> None:
    rows = np.tile(normal(10, 96).astype(np.float32), (20, 1))
    rows = np.where(normal(200, 96, 1) > 2, np.nextafter(rows, np.float32(9)), rows)
    picks, distances, _ = core(rows.astype(dtype))
    assert sorted(picks[:10] % 10) == list(range(10))
    assert len(picks) == 200
    assert distances[10] < 1e-5


def test_pickles_keep_the_precision_and_older_ones_load() -> None:
    vectors = divgroup.Vectors(map_points())
    pickled = pickle.dumps(vectors)
    assert pickle.dumps(pickle.loads(pickled)) == pickled
    np.testing.assert_array_equal(core(pickle.loads(pickled)).distances, core(vectors).distances)

    ordinary = divgroup.Vectors(normal(100, 200))
    assert len(pickle.dumps(ordinary)) < 4.2 * 100 * 200
    state = ordinary.__getstate__()
    del state["detail"]
    older = divgroup.Vectors.__new__(divgroup.Vectors)
    older.__setstate__(state)
    np.testing.assert_array_equal(core(older).distances, core(ordinary).distances)
