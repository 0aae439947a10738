"""Finds the vectors in a table, and the columns that may name its rows."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import are_distinct, two_readings
from ._arrow import arrow_column, arrow_table, dataset_of, element_type
from ._tables import Column, best_labels, columns_beside_lists, columns_of

_DECIMALS = re.compile(r"\s*(\[\s*[-+]?\.?\d.*|[-+]?\d*[.,]\d+([eE][-+]?\d+)?\s*)", re.S)
_CLASSES = re.compile(r"y|(.*[_ .])?(label|class|category|cluster|group|tag|target)(e?s)?", re.I)


class Split(NamedTuple):
    """The parts of a table."""

    matrix: Any
    """For `to_matrix`, or an `Arrow` column of lists."""
    labels: list[Column]
    """The candidates for its words."""
    columns: list[Column]


def split_table(table: Any, scores: str | None = None) -> Split:
    """What is no table stays as it is. The column of `scores` is neither ids nor a dimension."""
    if (lists := arrow_column(table)) and element_type(lists.data.type) is not None:
        dataset = None if scores is None else dataset_of(table)
        return Split(lists, [], [] if dataset is None else columns_beside_lists(dataset))
    columns = _columns_in(table)
    if columns is None:
        return Split(table, [], [])
    others = [column for column in columns if scores is None or column.name != scores]
    return Split(*_split_columns(others, table), columns)


def _columns_in(table: Any) -> list[Column] | None:
    arrow = arrow_table(table)
    if arrow is None:
        return columns_of(table.to_frame("vectors") if hasattr(table, "to_frame") else table)
    if any(element_type(kind) is not None for kind in arrow.data.schema.types):
        return columns_beside_lists(arrow)
    return columns_of(arrow.gathered())


def _split_columns(columns: list[Column], table: Any) -> tuple[Any, list[Column]]:
    labels = [column for column in best_labels(columns) if _names_rows(column)]
    lists = [column for column in columns if column.is_lists]
    if len(lists) > 1:
        calls = {f"for {column.name!r}": column.code("vectors") for column in lists}
        raise two_readings("vectors has several columns of lists", calls)
    if lists:
        return lists[0].arrow or lists[0].values, labels
    for column in columns:
        _refuse_numbers_as_text(column)
    numbers = [column for column in columns if not column.is_label]
    if not numbers:
        raise TypeError("vectors must hold real numbers, but this table has only text and ids")
    _refuse_classes(numbers, labels, table)
    if len(numbers) > 1 and not labels and _first_is_label(numbers):
        labels = [column for column in numbers[:1] if _names_rows(column)]
        numbers = numbers[1:]
    return np.stack([_as_numbers(column) for column in numbers]).T, labels


def _refuse_classes(numbers: list[Column], labels: list[Column], table: Any) -> None:
    """Whole numbers called `label`, beside decimals, are more often a class than a dimension."""
    whole = [one for one in numbers if one.values.dtype.kind in "biu"]
    names = [one.name for one in whole if _CLASSES.fullmatch(str(one.name))]
    if not names or len(whole) == len(numbers):
        return
    drop = "remove_columns(" if hasattr(table, "remove_columns") else "drop("
    matrix = _stacking(numbers)
    if len(labels) == 1:
        matrix = f"divgroup.Vectors({matrix}, {labels[0].code('vectors')})"
    raise two_readings(
        f"the column {names[0]!r} of vectors may hold classes or a dimension",
        {
            "for classes": f"vectors.{drop}{'columns=' * hasattr(table, 'iloc')}{names})",
            "for a dimension": matrix,
        },
    )


def _stacking(numbers: list[Column]) -> str:
    return f"numpy.column_stack([vectors[name] for name in {[one.name for one in numbers]}])"


def _names_rows(column: Column) -> bool:
    """0, 1, 2 says nothing new, and an index that repeats is left over from a concatenation."""
    return not column.counts_from(0) and (not column.is_row_numbers or are_distinct(column.values))


def _first_is_label(numbers: list[Column]) -> bool:
    """Settle a first column of different whole numbers, whose name does not tell."""
    first = numbers[0]
    if not first.is_whole or len(first.values) < 3 or not are_distinct(first.values):
        return False
    counts = first.counts_from(0) or first.counts_from(1)
    stands_out = not any(column.is_whole for column in numbers[1:])
    if counts == stands_out:
        return counts
    matrix = _stacking(numbers)
    raise two_readings(
        f"the column {first.name!r} of vectors may hold ids or a dimension",
        {
            "for ids": f"divgroup.Vectors({matrix}[:, 1:], {first.code('vectors')})",
            "for a dimension": matrix,
        },
    )


def _refuse_numbers_as_text(column: Column) -> None:
    """One bad cell makes text of a column, which would then be taken for names."""
    if not column.is_text or column.is_index:
        return
    some = column.values[:100]
    if 2 * sum(_DECIMALS.fullmatch(str(value)) is not None for value in some) > len(some):
        raise TypeError(
            f"the column {column.name!r} of vectors holds numbers as text, such as {some[0]!r}; "
            "convert it to numbers, or drop it"
        )


def _as_numbers(column: Column) -> NDArray[Any]:
    try:
        if column.values.dtype.kind in "biuf":
            return column.values
        if column.values.dtype == object:
            return column.values.astype(np.float64)
    except (TypeError, ValueError):
        pass
    raise TypeError(
        f"the column {column.name!r} of vectors has values that are not numbers; mend or drop it"
    )
