"""Beam search on a small made-up model, and the measures of its sets."""

import math
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import divgroup
from divgroup.decoding import beam_search, bleu, distinct

END = 0
SOURCE = [1, 2, 3, 4, END]


def score(prefixes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Each prefix has its own distribution over seven tokens, of which the last is forbidden."""
    assert END not in prefixes
    rows = [np.random.default_rng([9, *row]).dirichlet(np.ones(6)) for row in prefixes.tolist()]
    return np.pad(np.log(rows), [(0, 0), (0, 1)], constant_values=-np.inf)


def log_probability(tokens: tuple[int, ...]) -> float:
    steps = [score(np.array([tokens[:at]], np.int64))[0, token] for at, token in enumerate(tokens)]
    return float(sum(steps))


def test_a_wide_beam_ranks_every_sequence() -> None:
    ended = [(*start, END) for n in range(3) for start in product(range(1, 6), repeat=n)]
    every = sorted([*ended, *product(range(1, 6), repeat=3)], key=log_probability, reverse=True)
    beam = beam_search(score, 500, end=END, max_length=3)
    assert [one.tokens for one in beam] == every
    assert [one.log_probability for one in beam] == pytest.approx(list(map(log_probability, every)))


@pytest.mark.parametrize("method", [None, "dips", "dpp", "ssr"])
def test_each_step_keeps_k_of_the_3k_likeliest(method: str | None) -> None:
    selector = None if method is None else divgroup.Selector(method)
    beam: list[tuple[int, ...]] = [()]
    for step in range(7):
        pool = [one for one in beam if END in one]
        pool += [(*one, token) for one in beam if END not in one for token in range(6)]
        pool = sorted(pool, key=log_probability, reverse=True)[:12]
        picks = selector.select(SOURCE, pool, 4).selected if selector and step >= 2 else range(4)
        beam = [pool[pick] for pick in sorted(picks)]
    found = beam_search(score, 4, end=END, max_length=7, selector=selector, source=SOURCE)
    assert [one.tokens for one in found] == beam
    assert (found == beam_search(score, 4, end=END, max_length=7)) == (method is None)


@pytest.mark.parametrize("end", [[END, 1], np.array([1, END])])
def test_any_of_several_ends_finishes_a_sequence(end: Any) -> None:
    ended = [(*start, last) for start in [(), (2,), (3,), (4,), (5,)] for last in (END, 1)]
    beam = beam_search(score, 500, end=end, max_length=2)
    assert {one.tokens for one in beam} == {*ended, *product(range(2, 6), repeat=2)}


def test_after_finish_after_each_sequence_goes_on_greedily() -> None:
    search = partial(beam_search, score, 4, end=END, selector=divgroup.Selector(), source=SOURCE)
    expected = [one.tokens for one in search(max_length=3)]
    assert not all(END in one for one in expected)
    for _ in range(60):
        expected = [
            one if END in one else (*one, int(score(np.array([one])).argmax())) for one in expected
        ]
    found = [one.tokens for one in search(max_length=63, finish_after=3)]
    assert found == sorted(expected, key=log_probability, reverse=True)
    assert all(END in one for one in found)


def test_a_scorer_that_allows_nothing_gives_nothing() -> None:
    options: dict[str, Any] = {"selector": divgroup.Selector(), "source": [1]}
    assert beam_search(lambda _: [[-math.inf]], 2, end=END, max_length=3, **options) == []


def test_ties_go_to_the_lower_tokens() -> None:
    beam = beam_search(lambda prefixes: np.zeros((len(prefixes), 50)), 2, end=49, max_length=2)
    assert [one.tokens for one in beam] == [(0, 0), (0, 1)]


@pytest.mark.parametrize(
    ("scores", "options", "cause"),
    [
        ([0, 0], {}, "shape"),
        ([[0, math.nan]], {}, "NaN"),
        ([[0, 0]], {"selector": divgroup.Selector()}, "source="),
    ],
)
def test_a_search_refuses(scores: Any, options: dict[str, Any], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        beam_search(lambda _: scores, 2, end=END, max_length=3, **options)


def test_distinct_counts_ngrams_within_texts() -> None:
    assert distinct(["a b c", "a b d"]) == 75
    assert distinct(["a b", "a a"], n=1) == 50
    assert distinct(["a", "b"]) == 0


def test_bleu_scores_each_text_against_its_own_references() -> None:
    pytest.importorskip("sacrebleu", reason="sacrebleu is not installed")
    sets = [["a b c", "a b x"], ["d e f"]]
    references = [["a b c"], ["d e y", "z e f"]]
    assert bleu(sets, references, order=2) == pytest.approx(100 * math.sqrt(8 / 9 * 5 / 6))
    with pytest.raises(TypeError, match="not one string"):
        bleu(sets, ["a b c", "d e f"])
