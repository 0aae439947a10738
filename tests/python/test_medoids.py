"""`medoids`, held to float64 NumPy and to the command."""

import pickle

import numpy as np
import pytest

import divgroup

METRICS = ["cosine", "euclidean"]


def clustered(rows=1500, dimensions=24, seed=0):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(40, dimensions))
    return centres[random.integers(40, size=rows)] + 0.6 * random.normal(size=(rows, dimensions))


def distances(rows, picks, metric):
    if metric == "euclidean":
        return np.stack([np.linalg.norm(rows - rows[pick], axis=1) for pick in picks], axis=1)
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return 1 - units @ units[picks].T


def plain_greedy(apart, count):
    picks, least = [], np.full(len(apart), 2 * apart.max())
    for _ in range(count):
        picks.append(int(np.minimum(apart, least[:, None]).sum(axis=0).argmin()))
        least = np.minimum(least, apart[:, picks[-1]])
    return picks, least.mean()


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [1, 5, 70])
def test_the_cover_is_exact_and_as_good_as_greedy_on_all_pairs(metric, k):
    rows = clustered(800)
    found = divgroup.medoids(rows, k, metric=metric)
    apart = distances(rows, range(len(rows)), metric)
    nearest = apart[:, found.picks].argmin(axis=1)
    assert found.nearest.tolist() == found.picks[nearest].tolist()
    assert found.sizes.tolist() == np.bincount(nearest, minlength=k).tolist()
    assert found.mean_distance == pytest.approx(apart[:, found.picks].min(axis=1).mean(), rel=1e-6)
    assert found.mean_distance <= 1.02 * plain_greedy(apart, k)[1]


def test_picks_come_in_order_of_gain():
    rows = np.repeat([[0.0], [10], [100], [1000]], [50, 30, 10, 4], axis=0)
    found = divgroup.medoids(rows, 4, metric="euclidean")
    assert rows[found.picks].ravel().tolist() == [0, 1000, 100, 10]
    assert (found.sizes.tolist(), found.mean_distance) == ([50, 4, 10, 30], 0)


def test_noise_is_not_picked():
    rows = clustered(3000)
    rows[::100] = np.random.default_rng(1).normal(size=(30, 24))
    assert (divgroup.medoids(rows, 40).picks % 100 != 0).all()


@pytest.mark.parametrize("origin", [0, 1e12])
def test_points_on_a_line_are_spaced_evenly_wherever_it_lies(origin):
    rows = origin + np.arange(4200.0)[:, None]
    found = divgroup.medoids(rows, 200, metric="euclidean")
    assert 110 / 21 - 1e-9 <= found.mean_distance < 1.08 * 110 / 21


def test_clusters_finer_than_codes_are_covered_within():
    rows = 1e-3 * clustered(1000)
    apart = rows + np.repeat([0, 10], 500)[:, None]
    alone = [divgroup.medoids(half, 40, metric="euclidean") for half in (rows[:500], rows[500:])]
    together = divgroup.medoids(apart, 80, metric="euclidean")
    assert together.mean_distance < 1.03 * np.mean([one.mean_distance for one in alone])


@pytest.mark.parametrize("k", [2, 20])
def test_a_row_that_blurs_the_others_is_named(k):
    rows = clustered(300)
    rows[7] = 1e13
    with pytest.raises(ValueError, match=r"row 7 .* lies so far"):
        divgroup.medoids(rows, k, metric="euclidean")
    assert len(divgroup.medoids(np.delete(rows, 7, axis=0), k, metric="euclidean").picks) == k


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [1, 3, 700, 899, 900])
def test_equal_rows_give_different_picks(metric, k):
    rows = np.repeat([[1, 0], [0, 1], [-1, 0]], [896, 3, 1], axis=0)
    found = divgroup.medoids(rows, k, metric=metric)
    assert len(set(found.picks)) == k
    assert found.sizes.min() >= 1
    assert found.picks[0] < 896
    assert (found.mean_distance == 0) == (k >= 3)


def test_zero_rows_are_left_out_under_cosine():
    rows = [[0, 0], [1, 0], [0, 0], [0, 1]]
    found = divgroup.medoids(rows, 2)
    assert found.nearest.tolist() == [-1, 1, -1, 3]
    assert "without vectors       2" in found.summary
    with pytest.raises(ValueError, match=r"only 2 of the 4 rows .*euclidean"):
        divgroup.medoids(rows, 3)
    assert len(divgroup.medoids(rows, 3, metric="euclidean").picks) == 3


def test_scores_multiply_gains():
    rows = clustered()
    scores = np.random.default_rng(2).random(len(rows))
    plain, scored = divgroup.medoids(rows, 80), divgroup.medoids(rows, 80, scores=scores)
    assert scores[scored.picks].mean() > 0.75
    assert scored.mean_distance < 1.15 * plain.mean_distance
    for same in (0, 1, 2.0**1000):
        equal = divgroup.medoids(rows, 80, scores=np.full(len(rows), float(same)))
        assert equal.mean_distance == pytest.approx(plain.mean_distance, rel=1e-3)


@pytest.mark.parametrize("k", [10, 30, 50])
def test_a_score_of_zero_is_picked_last(k):
    scores = np.zeros(1500)
    scores[::50] = np.geomspace(1e-300, 1e300, 30)
    picks = divgroup.medoids(clustered(), k, scores=scores).picks
    assert (scores[picks] > 0).tolist() == [at < 30 for at in range(k)]


def test_scores_go_by_word():
    vectors = {"a": [1, 0], "b": [1, 0.1], "c": [1, 0.2]}
    assert divgroup.medoids(vectors, 1).picks.tolist() == [1]
    assert divgroup.medoids(vectors, 1, scores={"c": 9, "b": 1, "a": 1}).picks.tolist() == [2]
    with pytest.raises(ValueError, match='"b"'):
        divgroup.medoids(vectors, 1, scores={"c": 9, "a": 1})


@pytest.mark.parametrize(
    ("k", "options", "message"),
    [
        (0, {}, "k must be at least 1"),
        (4, {}, "k is 4, but there are only 3 rows"),
        (1.5, {}, "share"),
        (1, {"effort": 0}, "effort must be at least 1"),
        (1, {"scores": [1, 2]}, "3 rows"),
        (1, {"scores": []}, "3 rows"),
        (1, {"scores": [1, -2, 3]}, "row 1 .* negative"),
        (1, {"scores": [1, 2, np.nan]}, "row 2"),
        (1, {"scores": [np.inf, 2, 3]}, "row 0"),
    ],
)
def test_bad_options_are_refused(k, options, message):
    with pytest.raises(ValueError, match=message):
        divgroup.medoids(np.eye(3), k, **options)


def test_no_rows_are_refused():
    with pytest.raises(ValueError, match="no rows"):
        divgroup.medoids(np.zeros((0, 3)), 0.5)


def test_the_result_outlives_the_matrix_and_pickles_without_it():
    rows = clustered(dimensions=200)
    rows[3] = 0
    expected = divgroup.medoids(rows.copy(), 0.01)
    stages = set()
    found = divgroup.medoids(rows, 0.01, progress=lambda stage, *_: stages.add(stage))
    assert "picking" in stages
    assert "assigning" not in stages
    size = rows.nbytes
    del rows
    packed = pickle.dumps(found)
    assert len(packed) < size / 100
    back = pickle.loads(packed)
    assert len(back.picks) == 15
    for name in ("picks", "nearest", "sizes", "mean_distance"):
        assert np.array_equal(getattr(back, name), getattr(expected, name))
    assert back.summary == expected.summary
    assert back.nearest[3] == -1


def test_the_command_agrees(cli, tmp_path):
    rows, scores = clustered(), np.random.default_rng(3).random(1500)
    files = {name: tmp_path / f"{name}.npy" for name in ("vectors", "scores", "assign")}
    np.save(files["vectors"], rows)
    np.save(files["scores"], scores)
    flags = [part for name, path in files.items() for part in (f"--{name}", path)]
    flags += ["-k", "5%", "--effort", "2", "--seed", "7", "--metric", "euclidean"]
    picks = list(map(int, cli("medoids", *flags).split()))
    options = {"scores": scores, "effort": 2, "metric": "euclidean"}
    found = divgroup.medoids(rows, 75, seed=7, **options)
    assert picks == found.picks.tolist() != divgroup.medoids(rows, 75, **options).picks.tolist()
    assert np.load(files["assign"]).tolist() == found.nearest.tolist()
