"""Beam search whose beam a selector keeps diverse, and two measures of the sets that it gives.

`divgroup.huggingface` runs it on a Hugging Face model.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import to_numpy
from ._options import whole
from ._select import Selector

__all__ = ["Hypothesis", "Scorer", "beam_search", "bleu", "distinct"]

Scorer: TypeAlias = Callable[[NDArray[np.int64]], ArrayLike]
"""Takes prefixes, one a row, and returns for each the log probability of every next token.

The first call has one prefix of no tokens. Minus infinity forbids a token.
"""

_POOL = 3  # a selector chooses k among this many times k


@dataclass(frozen=True)
class Hypothesis:
    """A sequence of token ids. It ends with an end token unless the length limit cut it off."""

    tokens: tuple[int, ...]
    log_probability: float


def beam_search(
    scorer: Scorer,
    k: int,
    *,
    end: int | Iterable[int],
    max_length: int,
    selector: Selector | None = None,
    source: Sequence[int] = (),
    plain_steps: int | None = None,
    finish_after: int | None = None,
) -> list[Hypothesis]:
    """Return up to k different sequences, likeliest first.

    Each step ranks the beam's extensions, and its finished sequences, by log probability. The
    selector chooses k of the first 3k; without one, the first k stay.

    Args:
        scorer: The model.
        k: The width of the beam.
        end: The token that finishes a sequence, or several that each do.
        max_length: The most tokens in a sequence, with its end token.
        selector: Its vectors, if it has any, need a row for each token id.
        source: The token ids that the selector keeps the sequences faithful to.
        plain_steps: Steps before the selector starts. The default is half the source's length.
        finish_after: Steps after which each sequence goes on alone, by its likeliest tokens. A
            selector may otherwise prefer sequences that go on, until `max_length` cuts them off.

    Example:
        >>> def scorer(prefixes):
        ...     return np.log([[0.6, 0.3, 0.1]] * len(prefixes))
        >>> [found.tokens for found in beam_search(scorer, 2, end=0, max_length=3)]
        [(0,), (1, 0)]
    """
    if whole("k", k) == 0:
        raise ValueError("k must be at least 1")
    if selector is not None and len(source) == 0:
        raise ValueError("a selector needs the source's token ids; give source=")
    ends = {(whole("end", token),) for token in _one_or_several(end)}
    plain_steps = len(source) // 2 if plain_steps is None else whole("plain_steps", plain_steps)
    max_length = whole("max_length", max_length)
    finish_after = max_length if finish_after is None else whole("finish_after", finish_after)

    beam = [Hypothesis((), 0.0)]
    for step in range(max_length):
        finished = [one for one in beam if one.tokens[-1:] in ends]
        growing = [one for one in beam if one.tokens[-1:] not in ends]
        if not growing:
            break
        totals = _extension_totals(scorer, growing)
        if step < finish_after:
            pool = finished + _likeliest(growing, totals, _POOL * k)
        else:
            alone = (_likeliest([one], totals[at : at + 1], 1) for at, one in enumerate(growing))
            pool = [*finished, *chain.from_iterable(alone)]
        pool = sorted(pool, key=lambda one: -one.log_probability)[: _POOL * k]
        if selector is None or not pool or not plain_steps <= step < finish_after:
            beam = pool[:k]
        else:
            picks = selector.select(source, [one.tokens for one in pool], k).selected
            beam = [pool[pick] for pick in sorted(picks)]
    return beam


def _one_or_several(tokens: Any) -> list[Any]:
    try:
        return list(tokens)
    except TypeError:
        return [tokens]


def _extension_totals(scorer: Scorer, beam: list[Hypothesis]) -> NDArray[np.float64]:
    """The log probability of each hypothesis with each next token."""
    scores = to_numpy(scorer(np.array([one.tokens for one in beam], dtype=np.int64)))
    if scores.ndim != 2 or len(scores) != len(beam) or scores.size == 0:
        raise ValueError(
            f"the scorer returned the shape {scores.shape} for {len(beam)} prefixes; "
            "return a row of log probabilities for each"
        )
    if not scores.max() < np.inf:
        raise ValueError("the scorer returned NaN or plus infinity; return log probabilities")
    return np.asarray(scores + np.array([[one.log_probability] for one in beam]))


def _likeliest(beam: list[Hypothesis], table: NDArray[np.float64], count: int) -> list[Hypothesis]:
    """Among equal extensions, the earlier hypothesis and then the lower token come first."""
    totals = table.ravel()
    least = np.partition(totals, -count)[-count] if totals.size > count else -np.inf
    kept = np.flatnonzero(totals >= least if least > -np.inf else totals > least)
    kept = kept[np.argsort(-totals[kept], kind="stable")[:count]]
    parents, tokens = np.divmod(kept, table.shape[1])
    return [
        Hypothesis((*beam[parent].tokens, token), total)
        for parent, token, total in zip(
            parents.tolist(), tokens.tolist(), totals[kept].tolist(), strict=True
        )
    ]


def distinct(texts: Iterable[str], n: int = 2) -> float:
    """Return the percentage of a set's n-grams that differ, or 0 if it has none.

    White space separates words, and n-grams stay within a text.

    Example:
        >>> distinct(["a b c", "a b d"], 2)
        75.0
    """
    if isinstance(texts, str):
        raise TypeError("texts must be a list, not one string")
    if whole("n", n) == 0:
        raise ValueError("n must be at least 1")
    sentences = [text.split() for text in texts]
    ngrams = [tuple(words[at : at + n]) for words in sentences for at in range(len(words) - n + 1)]
    return 100 * len(set(ngrams)) / len(ngrams) if ngrams else 0.0


def bleu(
    sets: Sequence[Sequence[str]], references: Sequence[Sequence[str]], *, order: int = 4
) -> float:
    """Return sacrebleu's corpus BLEU, from 0 to 100, over all texts of all sets.

    Each text of `sets[i]` is scored against all of `references[i]`, on n-grams up to `order`.

    Example:
        >>> round(bleu([["a b c", "a b d"]], [["a b c"]], order=2), 1)
        79.1
    """
    from sacrebleu.metrics import BLEU  # optional: pip install 'divgroup[bleu]'

    if any(isinstance(texts, str) for texts in (*sets, *references)):
        raise TypeError("each set, and each set's references, must be a list, not one string")
    if len(sets) != len(references) or not all(references) or not any(sets):
        raise ValueError("BLEU needs some texts, and at least one reference for each set")
    if whole("order", order) == 0:
        raise ValueError("order must be at least 1")
    pairs = [(text, own) for texts, own in zip(sets, references, strict=True) for text in texts]
    streams = [
        [own[at] if at < len(own) else None for _, own in pairs]
        for at in range(max(map(len, references)))
    ]
    metric = BLEU(max_ngram_order=order, force=True)  # or it logs a warning for tokenised text
    return float(metric.corpus_score([text for text, _ in pairs], streams).score)
