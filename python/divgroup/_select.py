"""Picks a few candidates that are faithful to a source and differ from each other."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _pickling
from ._arrays import to_numpy
from ._options import Progress, configured, execution, whole
from ._untraced import untraced
from ._vectors import Vectors, VectorsLike, resolve_vectors
from ._words import Word

Tokens: TypeAlias = Word | Sequence[Word] | ArrayLike
"""A text whose words white space separates, a list of words, or token ids."""

_DEFAULTS = _core.SelectOptions()
_DIPS = _DEFAULTS.dips
_SETTINGS = ("method", "similarity", "sigma", "sample", "seed")
_DIPS_SETTINGS = ("lambda_", "l1", "l2", "d1", "d2", "alpha", "beta", "facility_location")


@dataclass(frozen=True)
class Selection:
    """What a selector picked."""

    __module__ = "divgroup"

    selected: list[int]
    """Indices into the candidates, where equal ones go by the first. They are in the order picked,
    but rise for ssr and when all are returned."""
    score: float
    """dips: the objective. dpp: the log determinant. ssr: the cost, of which less is better."""
    smallest_eigenvalue: float | None
    """dpp: of the kernel, before it was made positive definite."""
    relaxed_cost: float | None
    """ssr: the cost of the linear programme."""
    converged: bool
    """ssr: whether the linear programme was solved within the limit on iterations."""
    tokens_without_vectors: int
    """How many of the different tokens have no vector."""


class Selector:
    """A method with its options and its own indexed copy of the vectors. Threads may share one.

    Args:
        method: "dips", "dpp" or "ssr".
        vectors: `Vectors`, a path or a mapping for words; a matrix with a row for each token id.
            Without them, tokens are alike only if they are equal.
        similarity: "gaussian" of the unit vectors, "cosine", or "raw-gaussian".
        sigma: The Gaussian's width.
        lambda_: dips: from 0, diversity alone, to 1, fidelity alone.
        l1, l2, d1, d2: dips: the weights of shared n-grams, similar tokens, distinct n-grams and
            closeness by edit distance.
        alpha, beta: dips: an n-gram counts alpha**n in L1 and beta**n in D1.
        facility_location: dips: in D2, count only each candidate's closest pick.
        sample: dpp: draw a sample, which the seed and a call's tokens fix, not the greedy mode.
        threads: The most for reading the vectors, and for a selection with very many tokens.

    Example:
        >>> selector = divgroup.Selector("dpp", vectors={"big": [1, 0], "large": [1, 0.1]})
        >>> selector.select("big house", ["big house", "large house", "big barn"], 2).selected
        [0, 2]
    """

    __module__ = "divgroup"

    @untraced
    def __init__(
        self,
        method: str = _DEFAULTS.method,
        *,
        vectors: VectorsLike | None = None,
        similarity: str = _DEFAULTS.similarity,
        sigma: float = _DEFAULTS.sigma,
        lambda_: float = _DIPS.lambda_,
        l1: float = _DIPS.l1,
        l2: float = _DIPS.l2,
        d1: float = _DIPS.d1,
        d2: float = _DIPS.d2,
        alpha: float = _DIPS.alpha,
        beta: float = _DIPS.beta,
        facility_location: bool = _DIPS.facility_location,
        sample: bool = _DEFAULTS.sample,
        seed: int = _DEFAULTS.seed,
        threads: int | None = None,
    ) -> None:
        self._threads = threads
        self._options = _core.SelectOptions()  # each call has its own k
        configured(self._options, method=method, similarity=similarity, sigma=sigma, k=1)
        configured(self._options, sample=sample, seed=seed)
        configured(self._options.dips, lambda_=lambda_, l1=l1, l2=l2, d1=d1, d2=d2)
        configured(self._options.dips, alpha=alpha, beta=beta, facility_location=facility_location)
        self._options.check()
        if vectors is None:
            self._native = _core.Selector()
            return
        how = execution(threads=threads)
        table = resolve_vectors(vectors, how)
        if table._words is None:
            self._native = _core.Selector(table._held(how))
        else:
            self._native = _core.Selector.named(table._words, table._held(how))

    def __getstate__(self) -> dict[str, Any]:
        rows, words = self._native.vectors, self._native.words
        vectors = Vectors.__new__(Vectors)._set(rows, words if len(words) else None)
        return {
            "format": _pickling.FORMAT,
            "settings": {name: getattr(self._options, name) for name in _SETTINGS}
            | {name: getattr(self._options.dips, name) for name in _DIPS_SETTINGS},
            "vectors": vectors if rows.dimensions else None,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickling.check_format(state)
        # A stored selector may hold settings that it never used, which a call may not give.
        settings = state["settings"]
        used = {"method", "sample", "seed"}
        if settings["method"] == "dips":
            used |= set(_DIPS_SETTINGS)
        if state["vectors"] is not None:
            used |= (
                {"similarity"} if settings["similarity"] == "cosine" else {"similarity", "sigma"}
            )
        Selector.__init__(
            self,
            vectors=state["vectors"],
            **{name: settings[name] for name in used & set(settings)},
        )

    @untraced
    def select(
        self,
        source: Tokens,
        candidates: Iterable[Tokens],
        k: int,
        *,
        progress: Progress | None = None,
    ) -> Selection:
        """Pick k different candidates, or all if there are no more.

        The source and the candidates are all texts, all lists of words, or all token ids.
        """
        if isinstance(candidates, Word):
            raise TypeError("candidates must be a list, not one string")
        given: list[Any] = [source, *candidates]
        run: Callable[..., tuple[Any, ...]]
        texts = sum(isinstance(tokens, Word) for tokens in given)
        if texts == len(given):
            run = self._native.select_texts
        elif texts:
            raise TypeError("the source and the candidates must be all texts or all token lists")
        else:
            given = [one.tolist() if hasattr(one, "tolist") else list(one) for one in given]
            if isinstance(next(chain(*given), ""), Word):
                run = self._native.select_words
            else:
                run, given = self._native.select_ids, [_ids(tokens) for tokens in given]
        how = execution(threads=self._threads, progress=progress)
        return Selection(*run(given[0], given[1:], self._options, whole("k", k), how))


def _ids(tokens: list[Any]) -> list[int]:
    try:
        return array("I", tokens).tolist()
    except OverflowError:
        raise ValueError(f"a token id must be from 0 to {2**32 - 1}; drop any padding") from None


def select(
    source: Tokens,
    candidates: Iterable[Tokens],
    k: int,
    *,
    method: str = _DEFAULTS.method,
    progress: Progress | None = None,
    **options: Any,
) -> Selection:
    """Pick k faithful yet diverse candidates: `Selector(method, **options).select(...)`.

    With vectors, make one `Selector` for all calls, since making it copies them.

    Example:
        >>> divgroup.select("a b c", ["a b c", "a b d", "c e", "a b"], 2).selected
        [0, 1]
    """
    return Selector(method, **options).select(source, candidates, k, progress=progress)


def _epsilon(kernel: Any, array: NDArray[Any]) -> float:
    """That of the kernel's own type, which NumPy may lack."""
    if "bfloat16" in str(getattr(kernel, "dtype", "")):
        return 2.0**-7
    return float(np.finfo(array.dtype if array.dtype.kind == "f" else np.float64).eps)


@untraced
def greedy_map(
    kernel: ArrayLike, k: int, *, check: bool = True, progress: Progress | None = None
) -> list[int]:
    """Return the greedy mode of a DPP with your own symmetric, positive semidefinite kernel.

    That is k rows in the order picked, or fewer if the kernel's rank is lower, as far as its type
    can tell. Any other kernel is a `ValueError`. That check takes time in proportion to the cube of
    the size; `check=False` skips it, for a kernel that is right by construction.

    Example:
        >>> divgroup.greedy_map([[3, 2, 0], [2, 2, 0], [0, 0, 1]], 2)
        [0, 2]
    """
    given = to_numpy(kernel)
    if given.dtype.kind == "c":
        raise TypeError("the kernel must hold real numbers, not complex ones")
    matrix = np.ascontiguousarray(given, dtype=np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"the kernel must be a square matrix, not of shape {matrix.shape}")
    return _core.greedy_map(
        matrix, whole("k", k), _epsilon(kernel, given), check, execution(progress=progress)
    )
