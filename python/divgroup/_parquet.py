"""Parquet files as one table: which columns hold its ids, vectors and scores."""

import csv
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import to_matrix
from ._arrow import element_type, is_number, is_text, is_whole, numbers_of, row_name, words_of
from ._ids import Ids, label_ids
from ._options import Columns, FilePath
from ._parquet_files import ParquetFile, files_of
from ._parquet_rows import read_shards
from ._shards import Shard
from ._table_vectors import split_table
from ._tables import names_ids, names_row_numbers


class ParquetTable:
    """The rows of files, end to end. Files without rows are left out, whatever their columns."""

    def __init__(self, paths: list[str], columns: Columns | None = None) -> None:
        self.files = [file for file in map(ParquetFile, files_of(paths)) if file.rows]
        if not self.files:
            raise ValueError(f"{paths[0]}: it has no rows")
        self._first = self.files[0]
        self.names: list[str] = self._first.schema.names
        listed = next(csv.reader([columns]), []) if isinstance(columns, str) else columns
        self._chosen = [self._name_of(column) for column in listed or ()]
        if len(self._chosen) > 2:
            raise ValueError(f"columns must be the ids' and the values', not {columns!r}")
        self._chosen_values = [name for name in self._chosen[1:] if name]

    def _name_of(self, column: str | int | None) -> str:
        name = "" if column is None else str(column)
        if name not in self.names and name.isdecimal() and 0 < int(name) <= len(self.names):
            return self.names[int(name) - 1]
        if name:
            self._first.type_of(name)
        return name

    def _columns_where(self, test: Callable[[Any], object]) -> list[str]:
        return [field.name for field in self._first.schema if test(field.type)]

    def _several(self, what: str, choices: list[tuple[str, str]], call: str) -> ValueError:
        calls = "".join(f"\n  divgroup.{call}(path, columns={choice!r})" for choice in choices)
        return ValueError(f"{self._first.name}: several columns could hold {what}. Choose:{calls}")

    def _ids_columns(self, by_text: bool) -> list[str]:
        """Return the candidates. With `by_text`, any text serves if no name says ids."""
        if self._chosen:
            return [name for name in self._chosen[:1] if name]
        text = self._columns_where(is_text)
        index = (self._first.schema.pandas_metadata or {}).get("index_columns", [])
        named = [
            name
            for name in self._columns_where(lambda kind: element_type(kind) is None)
            if names_ids(name)
            or name in ("token", "word")
            or (name in index and (name in text or not names_row_numbers(name)))
        ]
        return [name for name in named if name.lower() == "id"] or named or (text * by_text)

    def ids(self, values: str, needed: bool = True, of_scores: bool = False) -> Ids | None:
        """Return the ids beside a column. Unless `needed`, there are none if it is unclear."""
        call = "load_scores" if of_scores else "Vectors.load"
        names = self._ids_columns(by_text=needed)
        if len(names) > 1 and needed:
            raise self._several("the ids", [(name, values) for name in (*names, "")], call)
        if len(names) != 1:
            return None
        name = names[0]
        columns = [self._whole_if_floats(file, name) for file in self.files]
        words = words_of(columns)
        if of_scores or self._ids_columns(by_text=False):  # mere text may name several vectors
            remedy = f"mend it, or go by row with divgroup.{call}(path, columns={('', values)!r})"
            self._check_ids(name, columns, words, remedy)
        if not all(is_whole(column.type) for column in columns):
            return Ids(words)
        parts = [numbers_of(column) for column in columns]
        kind = np.uint64 if any(part.max() >= 1 << 63 for part in parts) else np.int64
        return Ids(words, np.concatenate([part.astype(kind) for part in parts]))

    @staticmethod
    def _whole_if_floats(file: ParquetFile, name: str) -> Any:
        """Ids turn into floats in a join, and are ids all the same."""
        column = file.read([name])[name]
        if element_type(column.type) is not None or column.type.num_fields:
            raise ValueError(f"{file.name}: the column {name!r} holds {column.type}, not ids")
        if not is_number(column.type) or is_whole(column.type):
            return column
        try:
            return column.cast("int64")
        except ValueError as error:
            raise ValueError(f"{file.name}: the ids in {name!r} are not whole: {error}") from None

    def _check_ids(self, name: str, columns: list[Any], words: _core.Words, remedy: str) -> None:
        for file, column in zip(self.files, columns, strict=True):
            if column.null_count:
                row = int(numbers_of(column.is_null()).argmax())
                raise ValueError(f"{row_name(file.name, row)} has no {name!r}; {remedy}")
        first_rows = words.find_all(words)
        repeats = np.flatnonzero(first_rows != np.arange(len(words), dtype=np.uint32))
        if len(repeats):
            at, row = self._place_of(int(repeats[0]))
            first_at, first_row = self._place_of(int(first_rows[repeats[0]]))
            raise ValueError(
                f"{row_name(self.files[at].name, row)} has the {name!r} "
                f"{columns[at][row].as_py()!r}, as has row {first_row} of "
                f"{self.files[first_at].name}; {remedy}"
            )

    def _place_of(self, row: int) -> tuple[int, int]:
        """Return the number of a row's file, and its own in that file."""
        starts = np.cumsum([0] + [file.rows for file in self.files])
        at = int(np.searchsorted(starts, row, side="right")) - 1
        return at, row - int(starts[at])

    def _only(self, what: str, names: list[str], call: str) -> str:
        if len(names) > 1:
            ids = [*self._ids_columns(by_text=True), ""][0]
            raise self._several(what, [(ids, name) for name in names], call)
        return names[0]

    def vectors_column(self) -> str | None:
        """Return the column of lists. Without one, each dimension may have a column."""
        lists = self._columns_where(lambda kind: element_type(kind) is not None)
        names = self._chosen_values or lists
        if names and names == self._chosen:
            raise ValueError(f"columns names the ids first; for none, give {('', names[0])!r}")
        return self._only("the vectors", names, "Vectors.load") if names else None

    def shards(self, name: str, scratch: FilePath | None, how: _core.Execution) -> list[Shard]:
        for file in self.files:
            if element_type(kind := file.type_of(name)) is None:
                raise ValueError(
                    f"{file.name}: the column {name!r} holds {kind}, not lists of numbers"
                )
        return read_shards(self.files, name, scratch, how)

    def whole(self) -> Any:
        """Return every column but that of any chosen ids, as one table of Arrow."""
        import pyarrow as pa

        names = [name for name in self.names if name not in self._chosen]
        for file in self.files:
            if extra := [name for name in file.schema.names if name not in self.names]:
                raise ValueError(
                    f"{file.name}: it has a column {extra[0]!r}, but {self._first.name} has none; "
                    "give shards of one table"
                )
        tables = [file.read(names) for file in self.files]
        return pa.concat_tables(tables, promote_options="permissive")

    def scores_column(self) -> str:
        ids = self._ids_columns(by_text=False)
        names = self._chosen_values or [
            name
            for name in self._columns_where(is_number)
            if name not in ids and not names_row_numbers(name)
        ]
        if not names:
            raise ValueError(f"{self._first.name}: it has no column of scores among {self.names}")
        return self._only("the scores", names, "load_scores")

    def scores(self, name: str) -> NDArray[np.float64]:
        parts = []
        for file in self.files:
            if not is_number(kind := file.type_of(name)) and "decimal" not in str(kind):
                raise ValueError(f"{file.name}: the column {name!r} holds {kind}, not scores")
            parts.append(numbers_of(file.read([name])[name].cast("float64", safe=False)))
            if not (is_finite := np.isfinite(parts[-1])).all():
                raise ValueError(
                    f"{row_name(file.name, int(is_finite.argmin()))} has null, NaN or infinity as "
                    f"its {name!r}; give a finite number"
                )
        return np.concatenate(parts)


def read_column_a_dimension(
    table: ParquetTable, needs_words: bool, scores: str | None
) -> tuple[Ids | None, list[Shard]]:
    """Read Parquet files without a column of lists, by the rules for a table in memory."""
    whole = table.whole()
    try:
        rows, labels, _ = split_table(whole, scores)
        ids = table.ids("", needs_words)
    except (TypeError, ValueError) as error:
        where = "\nHere, vectors is pyarrow.parquet.read_table(path)." * ("Pass one" in str(error))
        raise ValueError(f"{table.files[0].name}: {error}{where}") from None
    matrices = np.split(rows, np.cumsum([file.rows for file in table.files])[:-1])
    shards = [
        Shard(*to_matrix(matrix), os.fsencode(file.name))
        for matrix, file in zip(matrices, table.files, strict=True)
    ]
    return ids or (label_ids(labels) if len(labels) == 1 else None), shards
