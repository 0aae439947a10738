"""The columns of a table of pandas, Polars or Arrow, none of which we import."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import are_distinct, to_numpy
from ._arrow import Arrow, element_type, is_number, is_text, numbers_of
from ._words import Word

# What the libraries call a saved index, and what people call a column of ids.
_ROW_NUMBERS = re.compile(r"|unnamed: \d+|index|idx|level_0|__index_level_0__|row_nr", re.I)
_IDS = re.compile(r"(?i:(.*[_ ])?id)|.*[a-z]I[dD]")


def names_ids(name: str) -> bool:
    """Whether a column of this name holds ids."""
    return _IDS.fullmatch(name) is not None


def names_row_numbers(name: str) -> bool:
    """Whether libraries give this name to a column that numbers the rows."""
    return _ROW_NUMBERS.fullmatch(name) is not None


class Column(NamedTuple):
    """One column of a table, or its index."""

    name: Any
    values: NDArray[Any]
    is_index: bool = False
    arrow: Arrow | None = None
    """The column in Arrow's memory. Of text or lists, `values` then only shows the kind."""

    def code(self, table: str) -> str:
        """Return Python that gives the column, for a message."""
        return f"{table}.index" if self.is_index else f"{table}[{self.name!r}]"

    @property
    def _first(self) -> object:
        """The first value that is not null, which pandas spells as NaN or NA."""
        kinds = (str, bytes, int, list, tuple, np.ndarray)
        return next((value for value in self.values if isinstance(value, kinds)), None)

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind in "OSTU" and isinstance(self._first, Word)

    @property
    def is_lists(self) -> bool:
        if self.values.dtype != object:
            return self.values.ndim > 1
        return isinstance(self._first, list | tuple | np.ndarray)

    @property
    def is_whole(self) -> bool:
        return self.values.ndim == 1 and self.values.dtype.kind in "iu"

    @property
    def is_row_numbers(self) -> bool:
        """Whether a library added it to number the rows."""
        if not self.is_whole:
            return False
        return self.name is None or names_row_numbers(str(self.name))

    @property
    def is_label(self) -> bool:
        """Whether its type or its name says that it names the rows."""
        if self.is_text or self.is_row_numbers:
            return True
        if not self.is_whole:
            return False
        if self.name in ("token", "word"):  # a matrix of terms may have these among its columns
            return self.is_index or are_distinct(self.values)
        return self.is_index or names_ids(str(self.name))

    def counts_from(self, start: int) -> bool:
        """Whether it is start, start + 1 and so on."""
        size = len(self.values)
        return self.is_whole and np.array_equal(self.values, np.arange(start, start + size))


def columns_of(table: Any) -> list[Column] | None:
    """Return the columns, after any index of pandas, or None for what is not a table."""
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        index = table.index
        if index.nlevels > 1:
            return columns_of(table.reset_index())
        columns = [_column(name, _values_of(column)) for name, column in table.items()]
        labels = Column(index.name, _values_of(index), is_index=True)
        return [labels, *columns] if labels.is_label else columns
    if hasattr(table, "flatten") and hasattr(getattr(table, "type", None), "fields"):  # a struct
        fields = zip(table.type, table.flatten(), strict=True)
        return [Column(field.name, to_numpy(values)) for field, values in fields]
    names = getattr(table, "column_names", None) or getattr(table, "columns", None)
    return None if names is None else [_column(name, to_numpy(table[name])) for name in names]


def columns_beside_lists(table: Arrow) -> list[Column]:
    """Return the columns of numbers, text and lists, of which only the numbers are copied."""
    columns = []
    for name, data in zip(table.data.column_names, table.data.columns, strict=True):
        column = Arrow(data, table.rows)
        if element_type(data.type) is not None:
            columns.append(Column(name, np.empty((0, 0)), arrow=column))
        elif is_text(data.type):
            columns.append(Column(name, np.array([""]), arrow=column))
        elif is_number(data.type):
            columns.append(_column(name, numbers_of(column.gathered()))._replace(arrow=column))
    return columns


def _column(name: Any, values: NDArray[Any]) -> Column:
    """Ids turn into floats in a join or in a matrix, and are ids all the same."""
    if values.dtype.kind == "f" and (name == "Unnamed: 0" or names_ids(str(name))):
        if np.isnan(values).any():
            raise ValueError(f"the column {name!r} lacks some ids; fill them in, or drop it")
        if (values == np.floor(values)).all() and are_distinct(values):
            values = values.astype(np.int64)
    return Column(name, values)


def _values_of(column: Any) -> NDArray[Any]:
    """Return a column of pandas, whose nullable numbers may come as objects."""
    values = to_numpy(column)
    if values.dtype == object and column.dtype.kind in "iuf" and not column.isna().any():
        return values.astype(np.float64 if column.dtype.kind == "f" else np.int64)
    return values


def best_labels(columns: list[Column]) -> list[Column]:
    """Return the columns that may name the rows. Row numbers yield to any other."""
    labels = [column for column in columns if column.is_label]
    chosen = [column for column in labels if not column.is_row_numbers]
    text = [column for column in chosen if not column.counts_from(0)]
    return text or chosen[:1] or [one for one in labels if not one.counts_from(0)][-1:]
