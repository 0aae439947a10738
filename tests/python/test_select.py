"""The selectors against the plain formulas, brute force and an LP solver."""

import json
import math
import runpy
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import divgroup

plain = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("plain_selection.py"))))


Problem = tuple[list[int], list[list[int]], NDArray[np.float64] | None]


def problem(seed: int, size: int) -> Problem:
    """A source and different candidates. Odd seeds have vectors, and even ones many ties."""
    random = np.random.default_rng(seed)
    sequences: dict[tuple[int, ...], None] = {}
    while len(sequences) <= size:
        sequences[tuple(random.integers(12, size=random.integers(1, 9)).tolist())] = None
    source, *candidates = map(list, sequences)
    vectors = random.standard_normal((12, 11))
    vectors[3] = 0
    return source, candidates, vectors if seed % 2 else None


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"facility_location": True},
        {"lambda_": 0, "d2": 0},
        {"lambda_": 1, "similarity": "cosine"},
        {"lambda_": 0.8, "l1": 0.2, "l2": 3, "d1": 2, "d2": 0.5, "alpha": 1.5, "beta": 0.9},
        {"similarity": "raw-gaussian", "sigma": 4},
    ],
)
def test_lazy_greedy_is_plain_greedy_and_near_the_optimum(options: dict[str, Any]) -> None:
    for seed in range(12):
        source, candidates, vectors = problem(seed, 10)
        if vectors is None and "similarity" in options:
            continue
        result = divgroup.select(source, candidates, 4, vectors=vectors, **options)
        objective = plain.dips_objective(source, candidates, vectors, **options)
        assert result.selected == plain.greedy(objective, 10, 4)
        assert result.score == pytest.approx(objective(result.selected))
        assert result.score >= (1 - 1 / math.e) * max(map(objective, combinations(range(10), 4)))


def test_map_is_greedy_by_determinants() -> None:
    for seed in range(20):
        source, candidates, vectors = problem(seed, 12)
        kernel = plain.repaired_kernel(source, candidates, vectors)
        result = divgroup.select(source, candidates, 4, method="dpp", vectors=vectors)
        picks: list[int] = []
        for pick in result.selected:
            gains = [determinant(kernel, [*picks, x]) for x in range(12)]
            assert pick == np.flatnonzero(gains >= np.max(gains) * (1 - 1e-6))[0]
            picks.append(pick)
        assert len(picks) == 4
        assert result.score == pytest.approx(math.log(determinant(kernel, picks)))


def determinant(kernel: NDArray[np.float64], picks: Any) -> float:
    return float(np.linalg.det(kernel[np.ix_(picks, picks)]))


def test_samples_fit_the_exact_probabilities() -> None:
    stats = pytest.importorskip("scipy.stats", reason="SciPy is not installed")
    source, candidates, vectors = problem(1, 6)
    kernel = plain.repaired_kernel(source, candidates, vectors)
    sets = list(combinations(range(6), 3))
    weights = np.array([determinant(kernel, picks) for picks in sets])
    options: dict[str, Any] = {"method": "dpp", "vectors": vectors, "sample": True}
    results = [divgroup.select(source, candidates, 3, seed=n, **options) for n in range(10_000)]
    seen = Counter(tuple(sorted(result.selected)) for result in results)
    expected = len(results) * weights / weights.sum()
    assert stats.chisquare([seen[picks] for picks in sets], expected).pvalue > 0.001
    assert results[7] == divgroup.select(source, candidates, 3, seed=7, **options)
    assert results[7].score == pytest.approx(math.log(determinant(kernel, results[7].selected)))


def solve_lp(d: NDArray[np.float64], k: int) -> float:
    """The variables are Z, row by row, and then each row's maximum."""
    optimize = pytest.importorskip("scipy.optimize", reason="SciPy is not installed")
    n = len(d)
    under_maximum = np.hstack([np.eye(n * n), -np.repeat(np.eye(n), n, axis=0)])
    solution = optimize.linprog(
        np.r_[d.ravel(), np.zeros(n)],
        A_ub=np.vstack([under_maximum, np.r_[np.zeros(n * n), np.ones(n)]]),
        b_ub=np.r_[np.zeros(n * n), k],
        A_eq=np.hstack([np.tile(np.eye(n), n), np.zeros((n, n))]),
        b_eq=np.ones(n),
    )
    return float(solution.fun)


@pytest.mark.parametrize(("size", "k"), [(6, 1), (8, 7), (12, 3), (20, 5), (24, 8)])
def test_ssr_solves_the_linear_programme_and_leaves_no_swap(size: int, k: int) -> None:
    for seed in range(10):
        source, candidates, vectors = problem(seed, size)
        d = 1 - plain.similarities(candidates, vectors)
        result = divgroup.select(source, candidates, k, method="ssr", vectors=vectors)
        assert result.relaxed_cost == pytest.approx(solve_lp(d, k), abs=1e-4)
        assert len(set(result.selected)) == k
        assert result.score == pytest.approx(d[result.selected].min(0).sum())
        for kept in combinations(result.selected, k - 1):
            assert min(d[[*kept, x]].min(0).sum() for x in range(size)) > result.score - 1e-7


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_greedy_map_stops_at_the_rank_in_any_type(dtype: type) -> None:
    for seed, (size, rank) in enumerate([(6, 5), (50, 5), (300, 5), (300, 20)] * 3):
        features = np.random.default_rng(seed).standard_normal((size, rank)).astype(dtype)
        if dtype != np.float16 or size > 6:  # so few rows may be dependent within three digits
            assert len(divgroup.greedy_map(features @ features.T, size)) == rank
    assert divgroup.greedy_map(np.diag([1e-4, 1, 1e4]).astype(dtype), 3) == [2, 1, 0]


def test_greedy_map_refuses_what_is_no_kernel() -> None:
    indefinite = np.eye(300)
    indefinite[-3:, -3:] = 1.6 * np.eye(3) - 0.6  # far from the picks, and each pair is valid
    for kernel in (indefinite, indefinite.astype(np.float32), -np.eye(2), [[0, 1], [1, 0]]):
        with pytest.raises(ValueError, match="not positive semidefinite"):
            divgroup.greedy_map(kernel, 2)
    assert divgroup.greedy_map(indefinite, 2, check=False) == [0, 1]
    values, vectors = np.linalg.eigh(indefinite)
    assert len(divgroup.greedy_map(vectors * values.clip(0) @ vectors.T, 300)) == 299

    lopsided = np.array([[2, 1], [0, 3]])
    with pytest.raises(ValueError, match=r"not symmetric: it has 0 at \[1, 0\] and 1 at"):
        divgroup.greedy_map(lopsided, 2)
    assert divgroup.greedy_map((lopsided + lopsided.T) / 2, 2) == [1, 0]


def test_greedy_map_takes_a_kernel() -> None:
    features = np.random.default_rng(0).standard_normal((200, 30))
    kernel = features @ features.T
    assert divgroup.greedy_map(kernel, 20) == plain.greedy_map(kernel, 20)
    assert divgroup.greedy_map(kernel * 1e-30, 20) == plain.greedy_map(kernel, 20)
    assert len(divgroup.greedy_map(kernel, 1000)) == 30
    with pytest.raises(ValueError, match="square"):
        divgroup.greedy_map(features, 2)
    with pytest.raises(ValueError, match="NaN"):
        divgroup.greedy_map([[1, math.nan], [math.nan, 1]], 2)


@pytest.mark.parametrize("method", ["dips", "dpp", "ssr"])
def test_texts_words_ids_and_the_command_agree(
    method: str, cli: Callable[..., bytes], tmp_path: Path
) -> None:
    source, candidates, vectors = problem(1, 15)
    assert vectors is not None
    vectors = vectors.round(2)
    expected = divgroup.select(source, candidates, 4, method=method, vectors=vectors)
    np.save(tmp_path / "v.npy", vectors)
    (tmp_path / "v.words").write_text("".join(f"é{row}\n" for row in range(12)), "utf-8")
    table = divgroup.Vectors.load(tmp_path / "v.npy", words=tmp_path / "v.words")
    selector = divgroup.Selector(method, vectors=table)

    words = [[f"é{token}" for token in tokens] for tokens in (source, *candidates)]
    texts = [" ".join(tokens) for tokens in words]
    assert selector.select(np.array(source), map(np.array, candidates), 4) == expected
    assert selector.select(words[0], words[1:], 4) == expected
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: selector.select(texts[0], texts[1:], 4), range(9)))
    assert results == [expected] * 9

    (tmp_path / "in.jsonl").write_text(json.dumps({"source": texts[0], "candidates": texts[1:]}))
    flags = ["--vectors", tmp_path / "v.npy", "--words", tmp_path / "v.words"]
    line = json.loads(cli("select", "--method", method, "-k", 4, *flags, tmp_path / "in.jsonl"))
    assert line == {"selected": expected.selected, "score": expected.score}


@pytest.mark.parametrize(
    ("source", "candidates", "options", "error", "cause"),
    [
        ("a", "a b", {}, TypeError, "not one string"),
        ("a", [["a"]], {}, TypeError, "all texts or all token lists"),
        (["a"], [[1]], {}, TypeError, "str or bytes"),
        ([1], [[1.5]], {}, TypeError, "integer"),
        ([1], [[-100]], {}, ValueError, "drop any padding"),
        ([1], [[2]], {"vectors": np.eye(2)}, ValueError, "id 2 is past the 2 vectors"),
        ("a", ["a"], {"vectors": np.eye(2)}, ValueError, "no words"),
        ([], [[1]], {}, ValueError, "the source has no tokens"),
        ("a", ["a"], {"method": "best"}, ValueError, "none of dips, dpp, ssr"),
        ("a", ["a"], {"lambda_": math.nan}, ValueError, "lambda_ must be"),
    ],
)
def test_bad_arguments_are_refused(
    source: Any, candidates: Any, options: dict[str, Any], error: type[Exception], cause: str
) -> None:
    with pytest.raises(error, match=cause):
        divgroup.select(source, candidates, 1, **options)
