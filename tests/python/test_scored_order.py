"""Orders with scores, against plain NumPy in float64."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import divgroup

Array = NDArray[Any]

ROWS = np.eye(4)
NAMED = divgroup.Vectors(ROWS, ["a", "b", "c", "d"])


def plain_order(
    rows: Array, scores: Array, metric: str, diversity: float, start: list[int], radius: float
) -> tuple[list[int], list[float], Array]:
    if metric == "cosine":  # so that equal rows are at exactly 0
        rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    squared = ((rows[:, None] - rows) ** 2).sum(axis=2)
    between = squared / 2 if metric == "cosine" else np.sqrt(squared)
    picks, distances = (list(start), []) if start else ([int(scores.argmax())], [np.inf])
    while True:
        apart = between[picks].min(axis=0)
        priority = np.where(apart > radius, (1 - diversity) * scores + diversity * apart, -np.inf)
        priority[picks] = -np.inf
        if priority.max() == -np.inf:
            nearest = np.array(picks)[between[picks].argmin(axis=0)]
            nearest[picks] = picks
            return picks[len(start) :], distances, nearest
        picks.append(int(priority.argmax()))
        distances.append(apart[picks[-1]])


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("diversity", [0, 0.2, 0.5, 0.95])
def test_it_is_the_plain_algorithm(metric: str, diversity: float) -> None:
    for seed in range(12):
        random = np.random.default_rng(seed)
        rows = random.standard_normal((90, 6))[random.integers(90, size=200)]
        scores = random.integers(-2, 2, 200) / 3 if seed % 2 else random.standard_normal(200)
        start = random.choice(200, 5, replace=False).tolist() if seed % 3 == 0 else []
        radius = [None, None, 0, 0.3 if metric == "cosine" else 1.7][seed % 4]
        picks, distances, nearest = plain_order(
            rows, scores, metric, diversity, start, -1 if radius is None else radius
        )
        options: dict[str, Any] = {"scores": scores, "diversity": diversity, "radius": radius}
        options |= {"metric": metric, "start": start or None}
        for device in ("cpu", "reference"):
            found = divgroup.coreset(rows, device=device, **options)
            assert found.picks.tolist() == picks
            np.testing.assert_allclose(found.distances, distances, atol=1e-6)
            np.testing.assert_array_equal(found.nearest, nearest)
        assert divgroup.farthest_first(rows, limit=15, **options).tolist() == picks[:15]


def test_diversity_one_is_the_order_without_scores_from_the_best() -> None:
    random = np.random.default_rng(0)
    rows = random.integers(1, 4, (300, 4))
    scores = random.random(300)
    np.testing.assert_array_equal(
        divgroup.farthest_first(rows, scores=scores, diversity=1),
        divgroup.farthest_first(rows, first=int(scores.argmax())),
    )


def test_the_default_is_maximal_marginal_relevance_at_a_half() -> None:
    rows = np.random.default_rng(1).standard_normal((500, 20))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    relevance = rows @ rows[:3].mean(axis=0)
    picks = [relevance.argmax()]
    while len(picks) < 40:
        marginal = 0.5 * relevance - 0.5 * (rows @ rows[picks].T).max(axis=1)
        marginal[picks] = -np.inf
        picks.append(marginal.argmax())
    assert divgroup.farthest_first(rows, scores=relevance, limit=40).tolist() == picks


def test_first_wins_over_the_best_score_and_a_zero_row_comes_last() -> None:
    rows, scores = [[0, 0], [1, 0], [0, 1], [1, 1]], [9, 1, 3, 2]
    assert divgroup.farthest_first(rows, scores=scores, diversity=0).tolist() == [2, 3, 1, 0]
    assert divgroup.farthest_first(rows, scores=scores, first=1).tolist() == [1, 2, 3, 0]


def test_a_short_order_may_pick_copies_but_not_rows_that_a_far_one_blurs() -> None:
    rows = np.random.default_rng(2).standard_normal((100, 3))
    rows[1] = rows[0]
    options: dict[str, Any] = {"metric": "euclidean", "scores": -np.arange(100), "limit": 10}
    assert divgroup.farthest_first(rows, diversity=0, **options).tolist() == list(range(10))
    rows[50] = 1e12
    with pytest.raises(ValueError, match="row 50"):
        divgroup.farthest_first(rows, **options)


def by_score(vectors: Any, scores: Any) -> list[int]:
    return list(divgroup.farthest_first(vectors, scores=scores, diversity=0))


def test_scores_come_as_arrays_mappings_and_files(tmp_path: Path) -> None:
    (tmp_path / "scores.tsv").write_text("d\t3\nc\t-1\nb\t4\na\t0\n")
    for scores in (
        [0, 4, -1, 3],
        np.array([[0], [4], [-1], [3]], ">f2"),
        {"d": 3, "c": -1, "b": 4, "a": 0, "other": 9},
        tmp_path / "scores.tsv",
        str(tmp_path / "scores.tsv"),
    ):
        assert by_score(NAMED, scores) == [1, 3, 0, 2]
    assert by_score(ROWS, {3: 3, 2: -1, 1: 4, 0: 0}) == [1, 3, 0, 2]


def test_a_tensor_of_scores() -> None:
    torch = pytest.importorskip("torch", reason="needs torch")
    scores = torch.tensor([0, 4, -1, 3], dtype=torch.bfloat16, requires_grad=True)
    assert by_score(ROWS, scores) == [1, 3, 0, 2]


def test_a_series_goes_by_its_labels_unless_they_only_count() -> None:
    pandas = pytest.importorskip("pandas")
    assert by_score(NAMED, pandas.Series([0, 4, -1, 3])) == [1, 3, 0, 2]
    assert by_score(NAMED, pandas.Series([3, -1, 4, 0], list("dcba"))) == [1, 3, 0, 2]
    shuffled = pandas.Series([0, 4, -1, 3]).sort_values()
    with pytest.raises(ValueError, match=r"to_numpy\(\)"):
        by_score(ROWS, shuffled)
    assert by_score(ROWS, shuffled.to_numpy()) == [3, 2, 1, 0]
    assert by_score(ROWS, dict(shuffled.items())) == [1, 3, 0, 2]


def test_load_scores_chooses_columns(tmp_path: Path) -> None:
    path = tmp_path / "scores.csv"
    path.write_text("id,x,y\na,0.5,2\nb,1.5,3\n")
    with pytest.raises(ValueError, match=r'load_scores\(path, columns="1,2"\)'):
        by_score(NAMED, path)
    assert divgroup.load_scores(path, columns="1,2") == {"a": 0.5, "b": 1.5}
    np.testing.assert_array_equal(divgroup.load_scores(path, columns=",y"), [2, 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": []}, "0 numbers, but there are 4 rows"),
        ({"scores": [1, 2, np.nan, 4]}, "nan for row 2"),
        ({"scores": [1, 2, None, 4]}, "entry 2 is None"),
        ({"scores": list("1234")}, "real numbers"),
        ({"scores": np.eye(4)}, "one number for each row"),
        ({"scores": {"a": 1, "b": 2, "d": 3}}, "no score for 1 of the 4 rows"),
        ({"diversity": 0.5}, "give both"),
        ({"scores": [1, 2, 3, 4], "diversity": -0.1}, "from 0"),
        ({"scores": [1, 2, 3, 4], "diversity": np.nan}, "from 0"),
        ({"limit": 1.0}, "share"),
        ({"limit": -0.5}, "share"),
    ],
)
def test_bad_arguments_are_refused(options: dict[str, Any], message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        divgroup.farthest_first(NAMED, **options)


@pytest.mark.parametrize(("share", "picks"), [(0.07, 7), (np.float32(0.07), 7), (0.001, 1)])
def test_a_float_limit_is_a_share(share: float, picks: int) -> None:
    assert len(divgroup.farthest_first(np.eye(100), limit=share)) == picks


def test_the_command_line_agrees(tmp_path: Path, cli: Callable[..., bytes]) -> None:
    random = np.random.default_rng(3)
    rows, scores = tmp_path / "rows.npy", tmp_path / "scores.npy"
    np.save(rows, random.standard_normal((200, 5)))
    np.save(scores, random.random(200))
    printed = cli("order", "--vectors", rows, "--scores", scores, "--limit", "12.5%")
    picks = divgroup.farthest_first(rows, scores=scores, limit=0.125)
    assert list(map(int, printed.split())) == picks.tolist()
