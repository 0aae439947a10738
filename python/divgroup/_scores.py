"""Scores: how good each row is."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import to_numpy, two_readings
from ._options import Columns, FilePath, columns_text, execution
from ._vectors import named_words
from ._vocabulary import is_mapping

ScoresLike: TypeAlias = ArrayLike | Mapping[Any, float] | FilePath


def load_scores(
    path: FilePath, *, columns: Columns | None = None
) -> NDArray[np.float64] | dict[str, float]:
    r"""Read a file as `--scores` does: to an array by row, or to a dict if it has words.

    `scores=` takes a path too, so this is for choosing `columns`, as `--scores-columns` does.

    Example:
        >>> import tempfile
        >>> with tempfile.NamedTemporaryFile("w") as file:
        ...     print("id,fluency,toxicity\na,0.9,0.1\nb,0.5,0.2", file=file, flush=True)
        ...     divgroup.load_scores(file.name, columns=("id", "fluency"))
        {'a': 0.9, 'b': 0.5}
    """
    scores = _core.read_scores(os.fspath(path), columns_text(columns), execution())
    if len(scores.words) == 0:
        return scores.values.copy()
    return dict(zip(scores.words.to_list(), scores.values.tolist(), strict=True))


def resolve_scores(
    scores: Any, row_words: _core.Words | None, how: _core.Execution
) -> _core.Scores | None:
    """Take scores in any of the forms that calls accept, for rows that have these words."""
    if scores is None:
        return None
    if isinstance(scores, str | os.PathLike):
        return _core.read_scores(os.fspath(scores), "", how)
    if not is_mapping(scores):
        return _core.Scores(_numbers(scores))
    if not hasattr(scores, "index"):
        return _core.Scores(_numbers(list(scores.values())), named_words(scores.keys()))
    values = _numbers(scores)
    if np.array_equal(scores.index, np.arange(len(values))):
        return _core.Scores(values)
    if row_words is None or row_words.is_numerals:
        raise two_readings(
            "scores has an index other than 0, 1, 2, but the rows of vectors have no names",
            {"to go by position": "scores.to_numpy()", "for row numbers": "dict(scores.items())"},
        )
    return _core.Scores(values, named_words(scores.index))


def _numbers(scores: Any) -> NDArray[np.float64]:
    array = to_numpy(scores)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise ValueError(f"scores must be one number for each row, not of the shape {array.shape}")
    array = array.reshape(-1)
    if array.dtype == object:
        for at, score in enumerate(array):
            if not hasattr(score, "__float__"):
                raise TypeError(f"scores must be numbers, but entry {at} is {score!r}")
    elif array.dtype.kind not in "biuf":
        raise TypeError(f"scores must be real numbers, not {array.dtype}")
    return np.require(array, np.float64, ["C", "A"])
