"""Word vectors."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _pickling
from ._arrays import to_matrix, to_numpy, two_readings
from ._options import Columns, FilePath, Progress, columns_text, configured, execution
from ._table_vectors import split_table
from ._tables import Column
from ._untraced import untraced
from ._vocabulary import is_mapping
from ._words import Word

_DEFAULTS = _core.VectorsFileOptions()
_WHOLE = (int, np.integer)


class Vectors:
    """A normalised copy of a matrix with a row for each word, to use in several calls.

    With `words` naming the rows, it is joined to counts and groupings by word, and a word that
    repeats has its first row. A table's column of text or ids serves as `words`. A zero row counts
    as a missing vector, except under the Euclidean metric; NaN or infinity is a ValueError.

    Example:
        >>> vectors = divgroup.Vectors([[1, 0], [1, 1], [-1, 0]], ["east", "northeast", "west"])
        >>> [vectors.words[row] for row in divgroup.farthest_first(vectors, first="east")]
        ['east', 'west', 'northeast']
    """

    __module__ = "divgroup"

    _labels_may_be_stale = False  # a table's numbers name the rows, and nobody said that they do

    @untraced
    def __init__(
        self, matrix: ArrayLike, words: Iterable[Word] | None = None, *, threads: int | None = None
    ) -> None:
        matrix, labels = split_table(matrix)
        names = _label_words(labels) if words is None else named_words(words)
        self._set(_core.Vectors.of(*to_matrix(matrix), execution(threads=threads)), names)

    def _set(self, native: _core.Vectors, words: _core.Words | None) -> Vectors:
        if words is not None and len(words) != len(native):
            raise ValueError(f"{len(words)} words but {len(native)} vectors")
        self._native = native
        self._words = words
        return self

    @classmethod
    def load(
        cls,
        path: FilePath,
        *,
        words: FilePath | None = None,
        format: str = _DEFAULTS.format,
        columns: Columns | None = None,
        matrix: str | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Vectors:
        """Read word2vec, GloVe or fastText vectors, or a bare matrix with a file of its `words`.

        Without `words`, a matrix's words are its row numbers, "0", "1" and so on.
        `format`, `columns` and `matrix` are as for `--vectors-format`, `--columns` and `--matrix`.
        """
        options = configured(
            _core.VectorsFileOptions(), format=format, columns=columns_text(columns), matrix=matrix
        )
        options.words = os.fspath(words or "")
        how = execution(threads=threads, progress=progress)
        names, native = _core.read_vectors(os.fspath(path), options, how)
        return cls.__new__(cls)._set(native, names)

    @cached_property
    def words(self) -> tuple[str, ...] | None:
        """The word of each row, if they have names."""
        return None if self._words is None else tuple(self._words.to_list())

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

    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": _pickling.FORMAT,
            "words": None if self._words is None else _pickling.pack_words(self._words),
            "numbered": self._words is not None and self._words.is_numerals,
            "dimensions": self.dimensions,
            "directions": self._native.directions.astype("<i4", copy=False).tobytes(),
            "lengths": self._native.lengths.astype("<f8", copy=False).tobytes(),
            "detail": self._native.pack_detail(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickling.check_format(state)
        native = _core.Vectors.restore(
            state["dimensions"],
            np.frombuffer(state["directions"], "<i4"),
            np.frombuffer(state["lengths"], "<f8"),
            *_pickling.unpack_detail(state.get("detail")),
        )
        words = None if state["words"] is None else _pickling.unpack_words(state["words"])
        self._set(native, _core.Words.numerals(len(native)) if state["numbered"] else words)


VectorsLike: TypeAlias = Vectors | FilePath | Mapping[Any, Any] | ArrayLike


def named_words(words: Iterable[Any]) -> _core.Words:
    """Copy words. The word of a whole number is its numeral."""
    if isinstance(words, Word):
        raise TypeError("words must be a list of words, not one string")
    listed: Any = to_numpy(words).tolist() if hasattr(words, "__array__") else words
    return _core.Words.of(str(word) if isinstance(word, _WHOLE) else word for word in listed)


def _label_words(labels: list[Column]) -> _core.Words | None:
    if len(labels) > 1:
        raise two_readings(
            "several columns of vectors could name its rows",
            {
                f"for {one.name!r}": f"divgroup.Vectors(vectors, {one.code('vectors')})"
                for one in labels
            },
        )
    if not labels:
        return None
    values = labels[0].values
    return named_words(
        values if labels[0].is_whole else (v if isinstance(v, Word) else "" for v in values)
    )


def resolve_vectors(vectors: Any, how: _core.Execution, needs_words: bool = True) -> Vectors:
    """Take vectors in any of the forms that calls accept."""
    if isinstance(vectors, Vectors):
        return vectors
    resolved = Vectors.__new__(Vectors)
    if isinstance(vectors, str | os.PathLike):
        names, native = _core.read_vectors(os.fspath(vectors), _DEFAULTS, how)
        return resolved._set(native, names)
    if is_mapping(vectors) and not hasattr(vectors, "shape"):  # a DataFrame's items are columns
        words: _core.Words | None = named_words(vectors.keys())
        matrix = np.stack([to_numpy(row) for row in vectors.values()])
    else:
        matrix, labels = split_table(vectors)
        words = _label_words(labels) if needs_words or len(labels) == 1 else None
        resolved._labels_may_be_stale = words is not None and labels[0].is_whole
    return resolved._set(_core.Vectors.of(*to_matrix(matrix), how), words)
