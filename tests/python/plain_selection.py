"""The formulas of docs/selection.md, written out directly, for the tests and the benchmark."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tokens = Sequence[int]
Matrix = NDArray[np.float64]


def make_phi(
    vectors: NDArray[Any] | None, similarity: str = "gaussian", sigma: float = 1
) -> Callable[[Tokens, Tokens], float]:
    @cache
    def psi(a: int, b: int) -> float:
        if vectors is None or not (vectors[a].any() and vectors[b].any()):
            return float(a == b)
        x, y = vectors[a].astype(float), vectors[b].astype(float)
        if similarity != "raw-gaussian":
            x, y = x / np.linalg.norm(x), y / np.linalg.norm(y)
        if similarity == "cosine":
            return max(float(x @ y), 0)
        return math.exp(-((x - y) @ (x - y)) / sigma**2)

    return lambda x, y: sum(max(psi(a, b) for b in y) for a in x) / len(x)


def levenshtein(x: Tokens, y: Tokens) -> int:
    row = list(range(len(y) + 1))
    for i, a in enumerate(x, 1):
        above, row = row, [i]
        for j, b in enumerate(y):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def ngrams(x: Tokens) -> set[tuple[int, ...]]:
    return {tuple(x[at : at + n]) for n in (1, 2, 3) for at in range(len(x) - n + 1)}


def dips_objective(
    source: Tokens,
    candidates: Sequence[Tokens],
    vectors: NDArray[Any] | None = None,
    *,
    lambda_: float = 0.5,
    l1: float = 1,
    l2: float = 1,
    d1: float = 1,
    d2: float = 1,
    alpha: float = 2,
    beta: float = 0.5,
    facility_location: bool = False,
    **similarity: Any,
) -> Callable[[Sequence[int]], float]:
    """F. What depends on one candidate, or on a pair, is computed once."""
    phi = make_phi(vectors, **similarity)
    held, in_source = [ngrams(x) for x in candidates], ngrams(source)
    overlap = [sum(alpha ** len(gram) for gram in grams & in_source) for grams in held]
    q = [phi(x, source) for x in candidates]
    r = [[1 - levenshtein(v, x) / (len(v) + len(x)) for x in candidates] for v in candidates]
    combine: Any = max if facility_location else sum

    def components(picks: Sequence[int]) -> list[float]:
        return [
            math.sqrt(sum(overlap[x] for x in picks)),
            math.sqrt(sum(q[x] for x in picks)),
            sum(beta ** len(gram) for gram in set().union(*(held[x] for x in picks))),
            sum(combine(row[x] for x in picks) for row in r),
        ]

    weights = [lambda_ * l1, lambda_ * l2, (1 - lambda_) * d1, (1 - lambda_) * d2]
    of_all = components(range(len(candidates)))
    m = [weight / value if value else 0 for weight, value in zip(weights, of_all, strict=True)]
    return lambda picks: sum(a * b for a, b in zip(m, components(picks), strict=True))


def greedy(value: Callable[[Sequence[int]], float], size: int, k: int) -> list[int]:
    picks: list[int] = []
    for _ in range(k):
        values = [-math.inf if x in picks else value([*picks, x]) for x in range(size)]
        best = max(values)
        picks.append(next(x for x in range(size) if values[x] >= best - 1e-12))
    return picks


def dips(
    source: Tokens,
    candidates: Sequence[Tokens],
    k: int,
    vectors: NDArray[Any] | None = None,
    **options: Any,
) -> tuple[list[int], float]:
    objective = dips_objective(source, candidates, vectors, **options)
    picks = greedy(objective, len(candidates), k)
    return picks, objective(picks)


def similarities(candidates: Sequence[Tokens], vectors: NDArray[Any] | None) -> Matrix:
    phi = make_phi(vectors)
    return np.array([[phi(x, y) for y in candidates] for x in candidates])


def repaired_kernel(
    source: Tokens, candidates: Sequence[Tokens], vectors: NDArray[Any] | None
) -> Matrix:
    q = np.array([make_phi(vectors)(x, source) for x in candidates])
    phi = similarities(candidates, vectors)
    values, basis = np.linalg.eigh(np.outer(q, q) * (phi + phi.T) / 2)
    return np.asarray(basis * np.maximum(values / values.max(), 1e-9) @ basis.T)


def greedy_map(kernel: Matrix, k: int) -> list[int]:
    """The recurrence of Chen et al. (2018)."""
    factor = np.empty((k, len(kernel)))
    gains = kernel.diagonal().copy()
    picks = []
    for done in range(k):
        picks.append(pick := int(gains.argmax()))
        factor[done] = (kernel[pick] - factor[:done, pick] @ factor[:done]) / math.sqrt(gains[pick])
        gains -= factor[done] ** 2
        gains[pick] = -math.inf
    return picks
