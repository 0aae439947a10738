"""Word vectors."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _pickling
from ._arrays import to_matrix, to_numpy, two_readings
from ._arrow import Arrow, shards_of
from ._ids import Ids, ids_of, label_ids, named_words
from ._options import Columns, FilePath, Progress, columns_text, configured, execution
from ._parquet import ParquetTable, read_column_a_dimension
from ._parquet_files import is_parquet
from ._shards import Shard, read_in_place
from ._table_vectors import split_table
from ._tables import Column
from ._untraced import untraced
from ._vocabulary import is_mapping
from ._words import Word

_DEFAULTS = configured(_core.VectorsFileOptions(), in_place=True)


class Vectors:
    """A matrix with a row for each word, to use in several calls.

    `Vectors(matrix)` makes a normalised copy, of four bytes a value, of a matrix, a table or other
    `Vectors`. Calls read an array where it lies, and `Vectors.load` does so with a file.

    With `words` naming the rows, it is joined to counts and groupings by word, and a word that
    repeats has its first row. A table's column of text or ids serves as `words`. A zero row counts
    as a missing vector, except under the Euclidean metric; NaN or infinity is a ValueError.

    Example:
        >>> vectors = divgroup.Vectors([[1, 0], [1, 1], [-1, 0]], ["east", "northeast", "west"])
        >>> vectors.ids[divgroup.farthest_first(vectors, first="east")].tolist()
        ['east', 'west', 'northeast']
    """

    __module__ = "divgroup"

    _labels_may_be_stale = False  # a table's numbers name the rows, and nobody said that they do
    _id_numbers: NDArray[Any] | None = None
    _borrowed: Sequence[Shard] = ()  # the caller's memory, which only one call may rely on
    _score_columns: Mapping[Any, Callable[[], Any]] = {}  # those of the table that held the rows

    @untraced
    def __init__(
        self,
        matrix: ArrayLike | Vectors,
        words: Iterable[Word | int] | None = None,
        *,
        threads: int | None = None,
    ) -> None:
        how = execution(threads=threads)
        ids = None if words is None else ids_of(words)
        if isinstance(matrix, Vectors):
            native = matrix._native.held(how)
            if ids is None and matrix._words is not None:
                ids = Ids(matrix._words, matrix._id_numbers)
        else:
            rows, labels, _ = split_table(matrix)
            ids = ids or label_ids(labels)
            if isinstance(rows, Arrow):
                shards, chosen = shards_of(rows)
                native = read_in_place(shards, how, chosen).held(how)
            else:
                native = _core.Vectors.of(*to_matrix(rows), how)
        self._set(native, *ids or (None, None))

    def _set(
        self, native: _core.Vectors, words: _core.Words | None, numbers: NDArray[Any] | None = None
    ) -> Vectors:
        if words is not None and len(words) != len(native):
            raise ValueError(f"{len(words)} words but {len(native)} vectors")
        self._native = native
        self._words = words
        self._id_numbers = numbers
        return self

    @classmethod
    @untraced
    def load(
        cls,
        path: FilePath | Iterable[FilePath],
        *,
        words: FilePath | None = None,
        format: str = _DEFAULTS.format,
        columns: Columns | None = None,
        matrix: str | None = None,
        scratch: FilePath | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Vectors:
        """Read a file of vectors, a list of shards, or a folder of Parquet files.

        A .npy file is read where it lies. If it is overwritten, later calls raise OSError; to keep
        its rows, take `Vectors(Vectors.load(path))`.

        Args:
            path: Shards lie end to end. Parquet needs pyarrow.
            words: A file that names the rows of a bare matrix. Without it, they have their numbers
                for words: "0", "1" and so on.
            format, matrix: As for `--vectors-format` and `--matrix`.
            columns: As for `--columns`: that of the ids, or "" for none, and that of the vectors.
            scratch: A folder in which Parquet's vectors are kept, in a temporary file, in place of
                memory.
            threads, progress: As for `group`.
        """
        paths = paths_of(path)
        how = execution(threads=threads, progress=progress)
        loaded = cls.__new__(cls)
        if format == _DEFAULTS.format and any(map(is_parquet, paths)):
            if words is not None or matrix is not None:
                raise ValueError("words and matrix are not for Parquet; choose with columns")
            return loaded._read_parquet(ParquetTable(paths, columns), how, scratch=scratch)
        if scratch is not None:
            raise ValueError("scratch is only for Parquet; leave it out")
        options = configured(
            _core.VectorsFileOptions(), format=format, columns=columns_text(columns), matrix=matrix
        )
        options.words, options.in_place = os.fspath(words or ""), True
        names, native = _core.read_vectors(paths, options, how)
        return loaded._set(native, names)

    def _read_parquet(
        self,
        table: ParquetTable,
        how: _core.Execution,
        needs_words: bool = True,
        scores: str | None = None,
        scratch: FilePath | None = None,
    ) -> Vectors:
        column = table.vectors_column()
        if column is not None:
            ids = table.ids(column, needs_words)
            shards = table.shards(column, scratch, how)
        elif scratch is None:
            ids, shards = read_column_a_dimension(table, needs_words, scores)
        else:
            raise ValueError("scratch needs the vectors in one column of lists; leave it out")
        names = [name for name in table.names if column is not None or name == scores]
        self._score_columns = {name: partial(table.scores, name) for name in names}
        native = read_in_place(shards, how)
        return self._set(native, *ids or Ids(_core.Words.numerals(len(native))))

    @cached_property
    def words(self) -> tuple[str, ...] | None:
        """The word of each row, if they have names."""
        return None if self._words is None else tuple(self._words.to_list())

    @cached_property
    def ids(self) -> NDArray[Any]:
        """The words as an array, for `ids[picks]`, but integers if they were given as such.

        Rows without names have their numbers.
        """
        ids: NDArray[Any]
        if self._id_numbers is not None:
            ids = self._id_numbers.view()
        elif self._words is None or self._words.is_numerals:
            ids = np.arange(len(self))
        else:
            ids = np.array(self.words, dtype=object)
        ids.flags.writeable = False
        return ids

    @property
    def dimensions(self) -> int:
        """The length of a row."""
        return self._native.dimensions

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        return f"<divgroup.Vectors of {len(self):,} rows and {self.dimensions:,} dimensions>"

    def _to_join(
        self, words: _core.Words | None, size: int
    ) -> tuple[_core.Vectors, _core.Words | None]:
        """Return the rows and their names, for a join to these words, or else to `size` ids."""
        if self._labels_may_be_stale and words is not None and not words.are_token_ids:
            return self._native, None
        if self._labels_may_be_stale and (words is None or words.is_numerals) and size == len(self):
            raise two_readings(
                "the rows of vectors have numbers other than 0, 1, 2, which may be token ids",
                {
                    "for token ids": "divgroup.Vectors(vectors)",
                    "to go by position": "divgroup.Vectors(vectors, range(len(vectors)))",
                },
            )
        return self._native, self._words

    def _held(self, how: _core.Execution) -> _core.Vectors:
        """Return the rows, independent of any array or file."""
        return self._native.held(how) if self._native.is_in_place else self._native

    def __getstate__(self) -> dict[str, Any]:
        native = self._held(execution())
        state = {
            "format": _pickling.FORMAT,
            "words": None if self._words is None else _pickling.pack_words(self._words),
            "numbered": self._words is not None and self._words.is_numerals,
            "dimensions": self.dimensions,
            "directions": native.directions.astype("<i4", copy=False).tobytes(),
            "lengths": native.lengths.astype("<f8", copy=False).tobytes(),
            "detail": native.pack_detail(),
        }
        if self._id_numbers is not None:
            state["ids"] = (self._id_numbers.tobytes(), self._id_numbers.dtype.str)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickling.check_format(state)
        native = _core.Vectors.restore(
            state["dimensions"],
            np.frombuffer(state["directions"], "<i4"),
            np.frombuffer(state["lengths"], "<f8"),
            *_pickling.unpack_detail(state.get("detail")),
        )
        words = None if state["words"] is None else _pickling.unpack_words(state["words"])
        numbers = np.frombuffer(*state["ids"]) if "ids" in state else None
        self._set(
            native, _core.Words.numerals(len(native)) if state["numbered"] else words, numbers
        )


VectorsLike: TypeAlias = Vectors | FilePath | Sequence[FilePath] | Mapping[Any, Any] | ArrayLike


def paths_of(given: Any) -> list[str]:
    """Take one path or several."""
    is_one = isinstance(given, str | bytes | os.PathLike)
    paths = [os.fsdecode(path) for path in ([given] if is_one else given)]
    if not paths:
        raise ValueError("the list of paths is empty; give at least one")
    return paths


def _is_paths(given: Any) -> bool:
    first = given[0] if isinstance(given, list | tuple) and given else given
    return isinstance(first, str | os.PathLike)


def resolve_vectors(
    vectors: Any, how: _core.Execution, needs_words: bool = True, scores: object = None
) -> Vectors:
    """Take vectors in any of the forms that calls accept, for one call with these `scores`."""
    if isinstance(vectors, Vectors):
        return vectors
    resolved = Vectors.__new__(Vectors)
    matrix, ids, rows = vectors, None, None
    if type(vectors) is not np.ndarray:
        column = scores if isinstance(scores, str) else None
        if _is_paths(vectors):
            paths = paths_of(vectors)
            if not any(map(is_parquet, paths)):
                names, native = _core.read_vectors(paths, _DEFAULTS, how)
                return resolved._set(native, names)
            table = ParquetTable(paths)
            by_word = is_mapping(scores) or (_is_paths(scores) and scores not in table.names)
            return resolved._read_parquet(table, how, needs_words or by_word, column)
        if is_mapping(vectors) and not hasattr(vectors, "shape"):  # a DataFrame's items are columns
            ids = Ids(named_words(vectors.keys()))
            matrix = np.stack([to_numpy(row) for row in vectors.values()])
        else:
            matrix, labels, columns = split_table(vectors, column)
            ids = label_ids(labels) if needs_words or len(labels) == 1 else None
            resolved._labels_may_be_stale = ids is not None and labels[0].is_whole
            resolved._score_columns = {one.name: partial(_scores_in, one) for one in columns}
    if isinstance(matrix, Arrow):
        shards, rows = shards_of(matrix)
    else:
        shards = [Shard(*to_matrix(matrix))]
    native = read_in_place(shards, how, rows)
    if native.is_in_place:
        resolved._borrowed = shards
    return resolved._set(native, None if ids is None else ids.words)


def _scores_in(column: Column) -> NDArray[Any]:
    if column.is_text or column.is_lists:
        raise TypeError(f"the column {column.name!r} of vectors holds no scores")
    return column.values
