"""Rows that stand for the rest."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._dask import DaskRows, dask_rows
from ._gpu_arrays import Exported, read_on_gpu
from ._options import (
    DEFAULT_DEVICE,
    FilePath,
    Progress,
    Stream,
    amount,
    configured,
    execution,
    path_of,
    whole,
)
from ._pickling import FORMAT, check_format, pack_numbers, unpack_numbers
from ._scores import ScoresLike, resolve_scores
from ._shards import Fingerprint
from ._untraced import untraced
from ._vectors import VectorsLike, resolve_vectors

_DEFAULTS = _core.MedoidsOptions()

_Cover: TypeAlias = tuple[NDArray[Any], NDArray[Any], float]


class Medoids:
    """What `medoids` found.

    `nearest`, `sizes` and `mean_distance` are exact. That takes up to rows x k products, so they
    are worked out on first use, or for a pickle. Until then the result holds the vectors, and an
    array that has changed meanwhile is a ValueError.

    Example:
        >>> divgroup.medoids([[1, 0], [1, 1], [0, 1], [0, 0]], 1).nearest.tolist()
        [1, 1, 1, -1]
    """

    __module__ = "divgroup"

    def __init__(
        self, picks: NDArray[Any], summary: str, cover: _Cover | Callable[[], _Cover]
    ) -> None:
        self._picks = _signed(picks)
        self._summary = summary
        self._cover = cover if callable(cover) else _converted(cover)

    @property
    def picks(self) -> NDArray[np.int64]:
        """The rows, in order of gain."""
        return self._picks

    @property
    def nearest(self) -> NDArray[np.int64]:
        """For each row, the row of its nearest pick, or -1 if it has no vector."""
        return self._measured()[0]

    @property
    def sizes(self) -> NDArray[np.int64]:
        """For each pick, how many rows it is nearest to, itself among them."""
        return self._measured()[1]

    @property
    def mean_distance(self) -> float:
        """From a row to its nearest pick."""
        return self._measured()[2]

    @property
    def summary(self) -> str:
        """The command's summary, with the mean distance beside that of random picks."""
        return self._summary

    @untraced
    def _measured(self) -> _Cover:
        cover = self._cover
        if callable(cover):
            cover = self._cover = _converted(cover())
        return cover

    def __repr__(self) -> str:
        return f"<divgroup.Medoids: {len(self.picks):,} picks>"

    def __getstate__(self) -> dict[str, Any]:
        arrays = {name: pack_numbers(getattr(self, name)) for name in ("picks", "nearest", "sizes")}
        figures = {"mean_distance": self.mean_distance, "summary": self._summary}
        return {"format": FORMAT, **arrays, **figures}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state)
        picks, nearest, sizes = (
            unpack_numbers(state[key]) for key in ("picks", "nearest", "sizes")
        )
        Medoids.__init__(self, picks, state["summary"], (nearest, sizes, state["mean_distance"]))


def _signed(rows: NDArray[Any]) -> NDArray[np.int64]:
    return rows.astype(np.int32).astype(np.int64)  # NONE reads as -1; rows are below 2**31


def _converted(cover: _Cover) -> _Cover:
    return _signed(cover[0]), _signed(cover[1]), cover[2]


@untraced
def medoids(
    vectors: VectorsLike,
    k: int | float,
    *,
    metric: str = _DEFAULTS.metric,
    scores: ScoresLike | None = None,
    effort: int = _DEFAULTS.effort,
    seed: int = _DEFAULTS.seed,
    html: FilePath | None = None,
    device: object = DEFAULT_DEVICE,
    threads: int | None = None,
    gpu_memory: int | None = None,
    stream: Stream = None,
    progress: Progress | None = None,
) -> Medoids:
    """Pick k rows that make the mean distance from a row to its nearest pick small.

    Under "cosine" a zero row has no vector, and is neither picked nor counted.

    Args:
        vectors: As for `farthest_first`. A matrix on a GPU is read there. It might change later,
            so its `nearest`, `sizes` and `mean_distance` are worked out at once.
        k: How many rows to pick. A float below 1 is a share of the rows, rounded up.
        metric: "cosine", which is 1 - cos, or "euclidean".
        scores: How good each row is, in the forms that `farthest_first` takes. A score multiplies
            the row's gain as a pick, and must not be negative.
        effort: From 1 up. More takes longer, and gives a slightly smaller distance.
        seed: Chooses the picks that the search starts from.
        html: Also write a page there, as `farthest_first` does.
        device, threads, gpu_memory, stream, progress: As for `group`.

    Example:
        >>> found = divgroup.medoids([[0], [1], [2], [10], [11], [12], [13], [14]], 2,
        ...                          metric="euclidean")
        >>> found.picks.tolist(), found.sizes.tolist(), found.mean_distance
        ([5, 1], [5, 3], 1.0)
    """
    how = execution(device, threads, gpu_memory, progress, stream)
    options = configured(
        _core.MedoidsOptions(), metric=metric, effort=whole("effort", effort, bits=32), seed=seed
    )
    options.k = amount("k", k)
    options.check()
    request = (options, html, path_of(vectors), path_of(scores), how)

    def pick_on_gpu(matrix: Exported) -> Medoids:
        options.assign = True
        inputs = _core.Inputs(scores=resolve_scores(scores, None, how))
        picks, summary, cover = _core.medoids(inputs, *request, matrix)
        assert cover is not None
        return Medoids(picks, summary, cover)

    def pick_on_cluster(rows: DaskRows) -> Medoids:
        scored = resolve_scores(scores, None, how)
        with rows.held() as cluster:
            picks, summary, _ = _core.medoids(
                _core.Inputs(scores=scored, cluster=cluster), *request
            )

        def measure() -> _Cover:
            with rows.held() as cluster:
                return _core.cover_of(cluster, picks, options, execution(device, threads))

        return Medoids(picks, summary, measure)

    if on_workers := dask_rows(vectors, device, threads, gpu_memory):
        return pick_on_cluster(on_workers)
    if html is None and (found := read_on_gpu(vectors, device, how.stream, pick_on_gpu)):
        return found
    options.assign = False
    table = resolve_vectors(vectors, how, needs_words=False, scores=scores)
    scored = resolve_scores(scores, table, how)
    rows = table._native
    inputs = _core.Inputs(vectors=rows, row_words=table._words, scores=scored)
    picks, summary, _ = _core.medoids(inputs, *request)
    fingerprint = Fingerprint(table._borrowed)

    def measure() -> _Cover:
        if not fingerprint.matches():
            raise ValueError(
                "the array has changed since medoids read it; read nearest, sizes or mean_distance "
                "before you change it, or give medoids a copy, divgroup.Vectors(array)"
            )
        # The caller's stream and progress bar may be gone by now.
        return _core.cover_of(rows, picks, options, execution(device, threads, gpu_memory))

    return Medoids(picks, summary, measure)
