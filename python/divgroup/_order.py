"""Farthest-first orders and coresets."""

import numbers
import os
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import is_tensor, to_numpy, two_readings
from ._dask import DaskRows, dask_rows
from ._gpu_arrays import Exported, read_on_gpu
from ._options import (
    DEFAULT_DEVICE,
    FilePath,
    Progress,
    Stream,
    configured,
    execution,
    path_of,
)
from ._scores import ScoresLike, resolve_scores
from ._untraced import untraced
from ._vectors import VectorsLike, resolve_vectors
from ._words import Word, checked_token

Start: TypeAlias = Iterable[Word | int] | ArrayLike | Word | int | os.PathLike[str]

_Found: TypeAlias = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]

_DEFAULTS = _core.OrderOptions()


class Coreset(NamedTuple):
    """What `coreset` found."""

    picks: NDArray[np.int64]
    """The new picks, as `farthest_first` returns them."""
    distances: NDArray[np.float64]
    """From each pick to its nearest earlier one: inf for the very first, nan without a vector."""
    nearest: NDArray[np.int64] | None
    """For each row, the nearest row of the start and the picks, or -1. None without `assign`."""


Coreset.__module__ = "divgroup"


@untraced
def farthest_first(
    vectors: VectorsLike,
    *,
    first: int | Word | None = None,
    limit: int | float | None = None,
    seed: int = _DEFAULTS.seed,
    metric: str = _DEFAULTS.metric,
    start: Start | None = None,
    radius: float | None = None,
    scores: ScoresLike | None = None,
    diversity: float | None = None,
    html: FilePath | None = None,
    device: object = DEFAULT_DEVICE,
    threads: int | None = None,
    gpu_memory: int | None = None,
    stream: Stream = None,
    progress: Progress | None = None,
) -> NDArray[np.int64]:
    """Return row indices, each the row farthest from its nearest earlier pick.

    The lowest index wins a tie. Under "cosine" a zero row has no vector: it comes last, or is left
    out if there is a radius.

    Args:
        vectors: A matrix, a table, `Vectors`, a path, a list of paths, or a mapping from word to
            vector. An array is read where it lies, also on a GPU if it is of PyTorch, CuPy or JAX.
            A Dask array stays on the workers of the active `Client`.
        first: The row, or the word, to pick first. Without it or `start`, the best score comes
            first, or else the seed chooses.
        limit: Stop after this many new picks. A float below 1 is a share of the rows, rounded up.
        seed: Chooses the first row.
        metric: "cosine", which is 1 - cos, or "euclidean".
        start: What is picked already, in place of `first`: rows or words, one of them, or the
            `Path` of a file with one word a line. A `str` is a word. Only new picks are returned.
        radius: Pick no row that is within this distance of a pick or of the start.
        scores: How good each row is: an array by row, a Series or mapping by word, a path, or
            the name of a column in the vectors' table. The next pick then has the greatest
            (1 - diversity) * score + diversity * distance.
        diversity: From 0 to 1, and 0.5 if left out. With 0 and a `radius`, the picks are the best
            of each set of near-duplicates.
        html: Also write a page there that sets the picks beside random rows. A matrix on a GPU is
            then copied to the host.
        device, threads, gpu_memory, stream, progress: As for `group`.

    Example:
        >>> divgroup.farthest_first([[0], [1], [4], [10]], metric="euclidean", first=0).tolist()
        [0, 3, 2, 1]
        >>> rows = [[1, 0], [1, 0.01], [0, 1]]
        >>> divgroup.farthest_first(rows, scores=[5, 9, 2], diversity=0, radius=0.05).tolist()
        [1, 2]
    """
    how = execution(device, threads, gpu_memory, progress, stream)
    options = _order_options(limit, seed, metric, radius, diversity, assign=False)
    rows = dask_rows(vectors, device, threads, gpu_memory) or vectors
    return _pick(rows, first, start, scores, html, device, how, options)[0].astype(np.int64)


@untraced
def coreset(
    vectors: VectorsLike,
    *,
    first: int | Word | None = None,
    limit: int | float | None = None,
    seed: int = _DEFAULTS.seed,
    metric: str = _DEFAULTS.metric,
    start: Start | None = None,
    radius: float | None = None,
    scores: ScoresLike | None = None,
    diversity: float | None = None,
    assign: bool = _DEFAULTS.assign,
    html: FilePath | None = None,
    device: object = DEFAULT_DEVICE,
    threads: int | None = None,
    gpu_memory: int | None = None,
    stream: Stream = None,
    progress: Progress | None = None,
) -> Coreset:
    """Return the picks of `farthest_first`, their distances, and each row's nearest pick.

    A pick is its own nearest, and the earliest wins a tie. With `assign=False` there is no
    `nearest`, and a short order is quicker. The other arguments are those of `farthest_first`.

    Example:
        >>> core = divgroup.coreset([[0], [1], [9], [10]], metric="euclidean", first=0, limit=2)
        >>> core.picks.tolist(), core.distances.tolist(), core.nearest.tolist()
        ([0, 3], [inf, 10.0], [0, 0, 3, 3])
    """
    how = execution(device, threads, gpu_memory, progress, stream)
    options = _order_options(limit, seed, metric, radius, diversity, bool(assign))
    rows = dask_rows(vectors, device, threads, gpu_memory) or vectors
    picks, distances, nearest = _pick(rows, first, start, scores, html, device, how, options)
    signed = nearest.view(np.int32).astype(np.int64)  # NONE reads as -1; rows are below 2**31
    return Coreset(picks.astype(np.int64), distances.copy(), signed if assign else None)


def _order_options(
    limit: Any, seed: Any, metric: Any, radius: Any, diversity: Any, assign: bool
) -> _core.OrderOptions:
    options = _core.OrderOptions()
    options.assign = assign
    return configured(
        options, limit=limit, seed=seed, metric=metric, radius=radius, diversity=diversity
    )


def _pick(
    vectors: Any,
    first: Any,
    start: Any,
    scores: Any,
    html: FilePath | None,
    device: object,
    how: _core.Execution,
    options: _core.OrderOptions,
) -> _Found:
    first = None if first is None else checked_token("first", first)
    starts = _forms_of(start)
    request = (options, first, *starts, html, path_of(vectors), path_of(scores), how)

    def pick_on_gpu(matrix: Exported) -> _Found:
        return _core.order(_core.Inputs(scores=resolve_scores(scores, None, how)), *request, matrix)

    if isinstance(vectors, DaskRows):
        scored = resolve_scores(scores, None, how)
        with vectors.held() as cluster:
            return _core.order(_core.Inputs(scores=scored, cluster=cluster), *request)
    if html is None and (found := read_on_gpu(vectors, device, how.stream, pick_on_gpu)):
        return found
    table = resolve_vectors(vectors, how, isinstance(first, Word) or any(starts[1:]), scores)
    scored = resolve_scores(scores, table, how)
    inputs = _core.Inputs(vectors=table._native, row_words=table._words, scores=scored)
    return _core.order(inputs, *request)


def _forms_of(start: Any) -> tuple[NDArray[np.uint32] | None, list[Any], str]:
    """Return the start in one of three forms: as rows, as words among rows, or as a file."""
    if start is None or isinstance(start, os.PathLike):
        return None, [], os.fspath(start or "")
    if is_tensor(start) or hasattr(start, "__array__"):
        array = np.atleast_1d(to_numpy(start))
        if array.dtype.kind not in "OSTU":
            return _checked_rows(array), [], ""
        start = array.tolist()
    tokens = [start] if isinstance(start, Word) or not isinstance(start, Iterable) else list(start)
    if not any(issubclass(kind, Word) for kind in set(map(type, tokens))):
        return _checked_rows(to_numpy(tokens)), [], ""
    rows = iter(_checked_rows(to_numpy([one for one in tokens if not isinstance(one, Word)])))
    return None, [one if isinstance(one, Word) else int(next(rows)) for one in tokens], ""


def _checked_rows(rows: NDArray[Any]) -> NDArray[np.uint32]:
    if rows.dtype == bool:
        raise TypeError("start must list rows, not mask them; pass numpy.flatnonzero(mask)")
    if rows.ndim != 1:
        raise ValueError(f"start must have one dimension, not the shape {rows.shape}")
    if rows.dtype.kind not in "iu" and not all(isinstance(row, numbers.Integral) for row in rows):
        raise TypeError(f"start must hold words or integer rows, not {rows.dtype}")
    if rows.size and rows.min() < 0:
        raise ValueError(f"start has row {rows.min()}, but rows count from 0 and are not negative")
    if rows.size and int(rows.max()) >= _core.NONE:
        raise ValueError(f"start has row {rows.max()}, which is past the last")
    if rows.size > 2 and rows.max() <= 1:
        raise two_readings(
            "start holds only 0 and 1, so it may be a mask",
            {"for a mask": "numpy.flatnonzero(start)", "for rows": "numpy.unique(start)"},
        )
    return rows.astype(np.uint32)
