"""Orders and coresets, against plain NumPy in float64."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import divgroup

Bytes = Callable[..., bytes]
Array = NDArray[Any]

METRICS = ["cosine", "euclidean"]
ZERO_ROWS = [4, 77, 299]
MATRIX = np.random.default_rng(0).standard_normal((300, 7)).astype(np.float32)
MATRIX[ZERO_ROWS] = 0
WORDS = [f"w{row}" for row in range(len(MATRIX))]
NAMED = divgroup.Vectors(MATRIX, WORDS)


def all_distances(matrix: Array, metric: str) -> Array:
    rows = matrix.astype(np.float64)
    if metric == "euclidean":
        return np.array([np.linalg.norm(rows - row, axis=1) for row in rows])
    with np.errstate(invalid="ignore"):
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(1 - rows @ rows.T)


def spread(matrix: Array) -> float:
    """R: the largest distance of a row from the mean."""
    rows = matrix.astype(np.float64)
    return float(np.linalg.norm(rows - rows.mean(axis=0), axis=1).max())


def generated(kind: str, dimensions: int) -> Array:
    random = np.random.default_rng(dimensions)
    rows = random.standard_normal((400, dimensions))
    if kind == "lengths":
        rows *= np.logspace(-3, 3, len(rows))[:, None] / np.linalg.norm(rows, axis=1, keepdims=True)
    elif kind == "zeros":
        rows[::9] = 0
    elif kind == "far clusters":
        rows = rows[random.integers(8, size=len(rows))] + 1e-5 * rows
    if kind.startswith("far"):
        away = random.standard_normal(dimensions)
        rows += 100 * spread(rows) * away / np.linalg.norm(away) - rows.mean(axis=0)
    return rows


def assert_same(one: divgroup.Coreset, other: divgroup.Coreset) -> None:
    for mine, theirs in zip(one, other, strict=True):
        np.testing.assert_array_equal(mine, theirs)


@pytest.mark.parametrize("dimensions", [3, 130])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("kind", ["far", "far clusters", "lengths", "zeros"])
def test_euclidean_keeps_its_tolerances(kind: str, dtype: str, dimensions: int) -> None:
    matrix = generated(kind, dimensions).astype(dtype)
    picks, distances, _ = divgroup.coreset(matrix, metric="euclidean")
    assert sorted(picks) == list(range(len(matrix)))
    to_picks = np.minimum.accumulate(all_distances(matrix, "euclidean")[picks[:-1]])
    true = to_picks[np.arange(len(picks) - 1), picks[1:]]
    assert (to_picks.max(axis=1) - true).max() <= 1e-6 * spread(matrix)
    assert abs(distances[1:] - true).max() <= 1e-5 * spread(matrix)
    assert distances[0] == np.inf
    assert (np.diff(distances) <= 0).all()


def test_whole_numbers_tie_exactly() -> None:
    matrix = np.random.default_rng(0).integers(-4, 5, (200, 3))
    between = all_distances(matrix, "euclidean")
    picks = [5]
    while len(picks) < len(matrix):
        to_picks = between[picks].min(axis=0)
        to_picks[picks] = -1
        picks.append(int(to_picks.argmax()))
    assert divgroup.farthest_first(matrix, metric="euclidean", first=5).tolist() == picks
    result = divgroup.coreset(matrix, metric="euclidean", first=5, limit=30)
    np.testing.assert_array_equal(result.nearest, result.picks[between[picks[:30]].argmin(axis=0)])


def test_cosine_distances_and_rows_without_vectors() -> None:
    picks, distances, nearest = divgroup.coreset(MATRIX)
    assert nearest is not None
    assert (picks.dtype, distances.dtype, nearest.dtype) == (np.int64, np.float64, np.int64)
    assert picks.tolist() == divgroup.farthest_first(MATRIX).tolist()
    assert picks[-3:].tolist() == ZERO_ROWS
    assert np.isnan(distances[-3:]).all()
    between = all_distances(MATRIX, "cosine")
    true = [between[picks[:i], picks[i]].min(initial=np.inf) for i in range(len(picks) - 3)]
    np.testing.assert_allclose(distances[:-3], true, rtol=0, atol=1e-8)
    assert nearest.tolist() == [-1 if row in ZERO_ROWS else row for row in range(len(MATRIX))]
    assert divgroup.coreset([[1, 2, 3], [3, 6, 9]]).distances.tolist() == [np.inf, 0]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("taken", [1, 40, 298, 300])
def test_a_start_gives_the_rest_of_the_order(metric: str, taken: int) -> None:
    picks, distances, nearest = divgroup.coreset(MATRIX, metric=metric)
    rest = divgroup.coreset(MATRIX, metric=metric, start=picks[:taken])
    assert_same(rest, divgroup.Coreset(picks[taken:], distances[taken:], nearest))
    some = divgroup.farthest_first(MATRIX, metric=metric, start=picks[:taken], limit=5)
    assert some.tolist() == picks[taken : taken + 5].tolist()


@pytest.mark.parametrize("metric", METRICS)
def test_a_radius_stops_at_the_first_cover(metric: str) -> None:
    picks, distances, _ = divgroup.coreset(MATRIX, metric=metric)
    options: dict[str, Any] = {"metric": metric, "radius": distances[50]}
    assert divgroup.farthest_first(MATRIX, **options).tolist() == picks[:50].tolist()
    assert len(divgroup.farthest_first(MATRIX, **options, limit=7)) == 7
    assert len(divgroup.farthest_first(MATRIX, **options, start=picks[:50])) == 0
    cover = np.nanmax(all_distances(MATRIX, metric)[picks[:50]].min(axis=0))
    assert cover == pytest.approx(distances[50], abs=1e-7)
    for radius, count in ((np.nextafter(distances[50], 0), 51), (np.inf, 1)):
        assert len(divgroup.farthest_first(MATRIX, metric=metric, radius=radius)) == count
    distinct = 297 if metric == "cosine" else 298
    assert len(divgroup.farthest_first(MATRIX, metric=metric, radius=0)) == distinct


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("limit", [0, 20])
def test_each_row_gets_its_nearest_pick(metric: str, limit: int) -> None:
    options: dict[str, Any] = {"metric": metric, "start": [9, 2, 30], "limit": limit}
    result = divgroup.coreset(MATRIX, **options)
    centres = np.array([9, 2, 30, *result.picks])
    expected = centres[all_distances(MATRIX, metric)[centres].argmin(axis=0)]
    if metric == "cosine":
        expected[ZERO_ROWS] = -1
    np.testing.assert_array_equal(result.nearest, expected)
    assert_same(divgroup.coreset(MATRIX, **options, assign=False), result._replace(nearest=None))


def test_a_pick_is_its_own_nearest_among_copies() -> None:
    result = divgroup.coreset(np.ones((4, 2)), metric="euclidean", first=2, limit=2)
    np.testing.assert_array_equal(result.nearest, [0, 2, 2, 2])


def test_a_start_takes_many_forms(tmp_path: Path) -> None:
    (tmp_path / "words").write_text("w9\nw2\n")
    (tmp_path / "rows").write_text("9\n2\n")
    expected = divgroup.farthest_first(MATRIX, start=[9, 2]).tolist()
    forms: list[Any] = [
        {2, 9},
        iter([9, 2, 9]),
        range(2, 10, 7),
        np.array([9, 0, 2], ">i2")[::2],
        np.array([9, 2], np.uint8),
        np.array([9, 2], object),
        ["w9", b"w2"],
        ["w9", np.int64(2)],
        np.array(["w9", "w2"]),
        tmp_path / "words",
    ]
    for start in forms:
        assert divgroup.farthest_first(NAMED, start=start).tolist() == expected
    assert divgroup.farthest_first(MATRIX, start=tmp_path / "rows").tolist() == expected
    expected = divgroup.farthest_first(MATRIX, first=0)[1:].tolist()
    for start in (0, "w0", b"w0", np.int32(0), np.array(0)):
        assert divgroup.farthest_first(NAMED, start=start).tolist() == expected


def test_a_start_may_be_a_tensor(torch: Any) -> None:
    expected = divgroup.farthest_first(MATRIX, start=[9, 2]).tolist()
    for start in (torch.tensor([9, 2]), list(torch.tensor([9, 2]))):
        assert divgroup.farthest_first(MATRIX, start=start).tolist() == expected
    with pytest.raises(TypeError, match="mask"):
        divgroup.farthest_first(MATRIX, start=torch.ones(300, dtype=torch.bool))


@pytest.mark.parametrize("call", [divgroup.farthest_first, divgroup.coreset])
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"start": ["w1", "absent"]}, ValueError, '"absent", which is not among the 300 words'),
        ({"start": "picks.txt"}, ValueError, "pass a pathlib.Path"),
        ({"start": Path("absent.txt")}, FileNotFoundError, "absent.txt"),
        ({"start": []}, ValueError, "start is empty"),
        ({"start": ZERO_ROWS}, ValueError, "every vector of start is zero"),
        ({"start": [1, -1]}, ValueError, "row -1"),
        ({"start": [300]}, ValueError, "row 300, but there are only 300"),
        ({"start": [2**32 + 1]}, ValueError, "past the last"),
        ({"start": [2**70]}, ValueError, "past the last"),
        ({"start": np.ones(300, bool)}, TypeError, "mask"),
        ({"start": [True, False]}, TypeError, "mask"),
        ({"start": [1.5]}, TypeError, "integer rows"),
        ({"start": [None]}, TypeError, "integer rows"),
        ({"start": MATRIX[:2]}, ValueError, "one dimension"),
        ({"start": [1], "first": 2}, ValueError, "not both"),
        ({"radius": -1}, ValueError, "radius is -1"),
        ({"radius": np.nan}, ValueError, "radius is nan"),
        ({"radius": "1"}, TypeError, "radius must be a number"),
        ({"metric": "l1"}, ValueError, "none of cosine, euclidean"),
        ({"vectors": MATRIX, "start": ["w1"]}, ValueError, "no words here"),
        ({"vectors": [[1], [np.inf]], "metric": "euclidean"}, ValueError, "row 1 .* infinity"),
    ],
)
def test_bad_arguments(
    call: Any, options: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        call(**{"vectors": NAMED, **options})


@pytest.mark.parametrize("assign", [True, False])
def test_a_coreset_pickles(assign: bool) -> None:
    result = divgroup.coreset(MATRIX, assign=assign)
    pickled = pickle.dumps(result)
    assert b"divgroup._" not in pickled
    assert type(pickle.loads(pickled)) is divgroup.Coreset
    assert_same(pickle.loads(pickled), result)


@pytest.fixture
def npy(tmp_path: Path) -> Path:
    np.save(tmp_path / "rows.npy", MATRIX)
    return tmp_path / "rows.npy"


@pytest.mark.parametrize("metric", METRICS)
def test_a_coreset_is_the_command_lines(metric: str, npy: Path, cli: Bytes) -> None:
    start, assignment = npy.with_name("start"), npy.with_name("assignment")
    start.write_text("9\n2\n")
    cases: list[dict[str, Any]] = [{"seed": 3}, {"start": start, "limit": 20}, {"radius": 0.7}]
    for options in cases:
        picks, distances, nearest = divgroup.coreset(npy, metric=metric, **options)
        assert nearest is not None
        flags = [f"--{name}={value}" for name, value in {"metric": metric, **options}.items()]
        printed = cli("order", "--vectors", npy, "--distances", "--assign", assignment, *flags)
        assert printed.decode().splitlines() == list(map("{}\t{:.9g}".format, picks, distances))
        lines = [f"{row}\t{pick}" for row, pick in enumerate(nearest) if pick >= 0]
        assert assignment.read_text().splitlines() == lines


@pytest.mark.parametrize("metric", METRICS)
def test_groups_are_runs_of_the_order(metric: str, npy: Path, cli: Bytes, saved: Bytes) -> None:
    expected = cli("group", "--vectors", npy, "--method=distance", "--groups=6", "--metric", metric)
    order = divgroup.farthest_first(MATRIX, metric=metric)
    for counts, vectors in ((None, MATRIX), (None, npy), (np.ones(300), npy)):
        grouping = divgroup.group(
            counts, vectors=vectors, method="distance", groups=6, metric=metric
        )
        assert grouping.group_of[order].tolist() == np.repeat(range(6), 50).tolist()
        assert grouping.encode([int(order[-1])]) == [5]
        assert saved(grouping) == expected


def test_only_the_distance_method_takes_a_metric() -> None:
    with pytest.raises(ValueError, match='goes with `method="distance"`'):
        divgroup.group(vectors=MATRIX, groups=6, metric="euclidean")


def test_numbered_rows_do_not_join_text(npy: Path) -> None:
    vectors = divgroup.Vectors.load(npy)
    assert vectors.words == tuple(map(str, range(300)))
    counts = {"the": 3, "cat": 2, "7": 1}
    with pytest.raises(ValueError, match="name its rows"):
        divgroup.group(counts, vectors=vectors, method="distance", groups=2)
    with pytest.raises(ValueError, match="name its rows"):
        divgroup.evaluate(divgroup.group(counts, groups=2), vectors=npy)
    with pytest.raises(ValueError, match="name the matrix's rows"):
        divgroup.Selector(vectors=npy)
