"""Farthest-first orders and coresets."""

import numbers
import os
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import is_tensor, to_numpy, two_readings
from ._gpu_arrays import export_matrix
from ._options import DEFAULT_DEVICE, Progress, Stream, execution, warn, whole
from ._untraced import untraced
from ._vectors import VectorsLike, resolve_vectors
from ._words import Word, index_of, repeated_rows, words_or_numerals

Start: TypeAlias = Iterable[Word | int] | ArrayLike | Word | int | os.PathLike[str]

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
    limit: int | None = None,
    seed: int = _DEFAULTS.seed,
    metric: str = _DEFAULTS.metric,
    start: Start | None = None,
    radius: float | None = None,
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
        vectors: A matrix, a table, `Vectors`, a path, or a mapping from word to vector. A matrix
            of floats on a GPU, from PyTorch, CuPy or JAX, is ordered there.
        first: The row, or the word, to pick first. Without it or `start`, the seed chooses.
        limit: Stop after this many new picks.
        seed: Chooses the first row.
        metric: "cosine", which is 1 - cos, or "euclidean".
        start: What is picked already, in place of `first`: rows or words, one of them, or the
            `Path` of a file with one word a line. A `str` is a word. Only new picks are returned.
        radius: Stop once every row is within this distance of a pick or of the start.
        device, threads, gpu_memory, stream, progress: As for `group`.

    Example:
        >>> divgroup.farthest_first([[0], [1], [4], [10]], metric="euclidean", first=0).tolist()
        [0, 3, 2, 1]
    """
    how = execution(device, threads, gpu_memory, progress, stream)
    options = _options(limit, seed, metric, radius, assign=False)
    return _pick(vectors, first, start, options, device, how).picks


@untraced
def coreset(
    vectors: VectorsLike,
    *,
    first: int | Word | None = None,
    limit: int | None = None,
    seed: int = _DEFAULTS.seed,
    metric: str = _DEFAULTS.metric,
    start: Start | None = None,
    radius: float | None = None,
    assign: bool = _DEFAULTS.assign,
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
    return _pick(vectors, first, start, _options(limit, seed, metric, radius, assign), device, how)


def _options(
    limit: int | None, seed: int, metric: str, radius: float | None, assign: bool
) -> _core.OrderOptions:
    options = _core.OrderOptions()
    options.seed = whole("seed", seed)
    options.metric = str(metric)
    options.assign = bool(assign)
    if limit is not None:
        options.limit = whole("limit", limit)
    if radius is not None:
        if not hasattr(radius, "__float__"):
            raise TypeError(f"radius must be a number, not {radius!r}")
        options.radius = float(radius)
    return options


def _pick(
    vectors: Any,
    first: int | Word | None,
    start: Start | None,
    options: _core.OrderOptions,
    device: object,
    how: _core.Execution,
) -> Coreset:
    """Resolve the vectors and what names their rows, and call the extension."""

    def name_rows(words: _core.Words | None, size: int) -> None:
        if first is not None:
            options.first = index_of("first", first, words)
        if start is not None:
            options.set_start(_start_rows(start, words, size, how))

    if exported := export_matrix(vectors, device, how.stream):
        name_rows(None, vectors.shape[0])
        try:
            return _coreset_of(*_core.coreset_on_gpu(*exported, options, how), options)
        except _core.DeviceError as error:
            if str(device) != "auto":
                raise
            warn(f"copying the matrix to the host: {error}")
    table = resolve_vectors(vectors, how, needs_words=isinstance(first, Word))
    name_rows(table._words, len(table))
    return _coreset_of(*_core.coreset(table._native, options, how), options)


def _coreset_of(
    picks: NDArray[np.uint32],
    distances: NDArray[np.float64],
    nearest: NDArray[np.uint32],
    options: _core.OrderOptions,
) -> Coreset:
    signed = nearest.view(np.int32)  # NONE reads as -1, and every row is below 2**31
    return Coreset(
        picks.astype(np.int64),
        distances.copy(),
        signed.astype(np.int64) if options.assign else None,
    )


def _start_rows(
    start: Any, words: _core.Words | None, size: int, how: _core.Execution
) -> NDArray[np.uint32]:
    if isinstance(start, os.PathLike):
        return _core.read_order(os.fspath(start), words_or_numerals(words, size), how)
    if is_tensor(start) or hasattr(start, "__array__"):
        array = np.atleast_1d(to_numpy(start))
        if array.dtype.kind not in "OSTU":
            return _checked_rows(array)
        start = array.tolist()
    tokens = [start] if isinstance(start, Word) or not isinstance(start, Iterable) else list(start)
    if not any(issubclass(kind, Word) for kind in set(map(type, tokens))):
        return _checked_rows(to_numpy(tokens))
    is_word = np.array([isinstance(token, Word) for token in tokens])
    mixed = np.array(tokens, object)
    rows = np.empty(len(tokens), np.uint32)
    rows[is_word] = _rows_of_words(mixed[is_word].tolist(), words)
    rows[~is_word] = _checked_rows(to_numpy(mixed[~is_word].tolist()))
    return rows


def _rows_of_words(tokens: list[Word], words: _core.Words | None) -> NDArray[np.uint32]:
    if words is None:
        unknown, problem = tokens[0], "but there are no words here; give row numbers"
    else:
        rows = words.find_all(_core.Words.of(iter(tokens)))
        if (rows != _core.NONE).all():
            is_shared = np.isin(rows, words.find_all(words)[repeated_rows(words)])
            if is_shared.any():
                words.index_of(tokens[is_shared.argmax()], "start")  # refuses, naming the rows
            return rows
        unknown = tokens[(rows == _core.NONE).argmax()]
        problem = f"which is not among the {len(words)} words"
    hint = ". To read a file, pass a pathlib.Path" if len(tokens) == 1 else ""
    raise ValueError(f"start has the word {unknown!r}, {problem}{hint}")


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
