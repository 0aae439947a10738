"""Scores: how good each row is."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import to_numpy, two_readings
from ._arrow import arrow_column, is_number, numbers_of
from ._ids import named_words
from ._options import Columns, FilePath, columns_text, execution
from ._parquet import ParquetTable
from ._parquet_files import is_parquet
from ._vectors import Vectors, paths_of
from ._vocabulary import is_mapping

ScoresLike: TypeAlias = ArrayLike | Mapping[Any, float] | FilePath


def load_scores(
    path: FilePath | Iterable[FilePath], *, columns: Columns | None = None
) -> NDArray[np.float64] | dict[str, float]:
    r"""Read a file as `--scores` does: to an array by row, or to a dict if it has words.

    `scores=` takes a path too, so this is for choosing `columns`, as `--scores-columns` does.
    It also reads Parquet: a file, a folder or a list of files.

    Example:
        >>> import tempfile
        >>> with tempfile.NamedTemporaryFile("w") as file:
        ...     print("id,fluency,toxicity\na,0.9,0.1\nb,0.5,0.2", file=file, flush=True)
        ...     divgroup.load_scores(file.name, columns=("id", "fluency"))
        {'a': 0.9, 'b': 0.5}
    """
    scores = _read(paths_of(path), columns, execution())
    if len(scores.words) == 0:
        return scores.values.copy()
    return dict(zip(scores.words.to_list(), scores.values.tolist(), strict=True))


def _read(paths: list[str], columns: Columns | None, how: _core.Execution) -> _core.Scores:
    if len(paths) == 1 and not is_parquet(paths[0]):
        return _core.read_scores(paths[0], columns_text(columns), how)
    table = ParquetTable(paths, columns)
    column = table.scores_column()
    ids = table.ids(column, of_scores=True)
    return _core.Scores(table.scores(column), None if ids is None else ids.words)


def _is_column(name: str, vectors: Vectors) -> bool:
    """Tell a column of the vectors' own table from a path."""
    names = list(vectors._score_columns)
    if name in names and os.path.isfile(name):
        raise ValueError(
            f"scores={name!r} is both a column of vectors and a file; for the file pass "
            f"'./{name}', and for the column its values"
        )
    if names and name not in names and not os.path.exists(name):
        raise FileNotFoundError(f"scores={name!r} is neither a file nor a column among {names}")
    return name in names


def resolve_scores(
    scores: Any, vectors: Vectors | None, how: _core.Execution
) -> _core.Scores | None:
    """Take scores in any of the forms that calls accept, for these vectors or a bare matrix."""
    if scores is None:
        return None
    if isinstance(scores, str) and vectors is not None and _is_column(scores, vectors):
        return _core.Scores(_numbers(vectors._score_columns[scores]()))
    if isinstance(scores, str | os.PathLike):
        return _read(paths_of(scores), None, how)
    if not is_mapping(scores):
        return _core.Scores(_numbers(scores))
    if not hasattr(scores, "index"):
        return _core.Scores(_numbers(list(scores.values())), named_words(scores.keys()))
    values = _numbers(scores)
    row_words = None if vectors is None else vectors._words
    numbered = row_words is not None and row_words.are_token_ids and not row_words.is_numerals
    has_ids = numbered and scores.index.name is not None  # as after set_index("id").sort_index()
    if not has_ids and np.array_equal(scores.index, np.arange(len(values))):
        return _core.Scores(values)
    if row_words is None or row_words.is_numerals:
        raise two_readings(
            "scores has an index other than 0, 1, 2, but the rows of vectors have no names",
            {"to go by position": "scores.to_numpy()", "for row numbers": "dict(scores.items())"},
        )
    return _core.Scores(values, named_words(scores.index))


def _numbers(scores: Any) -> NDArray[np.float64]:
    if type(scores) is not np.ndarray and (arrow := arrow_column(scores)):
        scores = numbers_of(arrow.gathered()) if is_number(arrow.data.type) else scores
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
