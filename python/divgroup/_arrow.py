"""Columns of Arrow and of Hugging Face datasets, read where they lie.

Whoever holds one has imported pyarrow, so the imports here cost nothing and cannot fail.
"""

import os
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import to_matrix
from ._shards import Shard

_SPARK_VECTOR = ["type", "size", "indices", "values"]


class Arrow(NamedTuple):
    """A table or a chunked array, and the rows of it that a dataset shows, if not all."""

    data: Any
    rows: NDArray[np.int64] | None = None

    def gathered(self) -> Any:
        """Return the rows that are shown, as a copy unless they are all."""
        return self.data if self.rows is None else self.data.take(self.rows)


def arrow_table(given: Any) -> Arrow | None:
    """Take a table, a record batch or a dataset."""
    if sys.modules.get("pyarrow") is None:
        return None
    import pyarrow as pa

    if isinstance(given, pa.Table | pa.RecordBatch):
        return Arrow(pa.table(given))
    # What a dataset's transform makes of its rows is not in its table.
    if not hasattr(type(given), "with_transform") or not hasattr(given, "_indices"):
        return None
    if given.format["type"] == "custom":
        return None
    if given._indices is None:
        return Arrow(given.data.table)
    rows = given._indices.column(0).to_numpy().astype(np.int64)
    return Arrow(given.data.table, rows) if len(rows) else Arrow(given.data.table.slice(0, 0))


def dataset_of(given: Any) -> Arrow | None:
    """Return the table behind a dataset's column."""
    return arrow_table(given.source) if hasattr(given, "column_name") else None


def arrow_column(given: Any) -> Arrow | None:
    """Take an array, a chunked one or a dataset's column."""
    if sys.modules.get("pyarrow") is None:
        return None
    import pyarrow as pa

    if isinstance(given, pa.Array | pa.ChunkedArray):
        return Arrow(pa.chunked_array([given]) if isinstance(given, pa.Array) else given)
    table = dataset_of(given)
    return None if table is None else Arrow(table.data[given.column_name], table.rows)


def plain_type(kind: Any) -> Any:
    """Return the type of the values behind an extension type or a dictionary."""
    import pyarrow as pa

    kind = getattr(kind, "storage_type", kind)
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def is_whole(kind: Any) -> bool:
    import pyarrow as pa

    return bool(pa.types.is_integer(plain_type(kind)))


def is_number(kind: Any) -> bool:
    import pyarrow as pa

    kind = plain_type(kind)
    return is_whole(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)


def is_text(kind: Any) -> bool:
    return str(plain_type(kind)).removeprefix("large_").removesuffix("_view") == "string"


def is_spark_vector(kind: Any) -> bool:
    import pyarrow as pa

    return pa.types.is_struct(kind) and [field.name for field in kind] == _SPARK_VECTOR


def element_type(kind: Any) -> Any:
    """Return the type of the numbers in a column of vectors, or None for any other column."""
    kind = plain_type(kind["values"].type if is_spark_vector(kind) else kind)
    is_list = "list" in str(kind).partition("<")[0]
    return kind.value_type if is_list and is_number(kind.value_type) else None


def _plain_chunks(column: Any) -> list[Any]:
    chunks = [getattr(chunk, "storage", chunk) for chunk in column.chunks]
    return [chunk.cast(plain_type(chunk.type)) for chunk in chunks if len(chunk)]


def row_name(source: str, row: int) -> str:
    """Name a row of a file, or of the argument if there is no file."""
    return f"{source}: row {row} (counting from 0)" if source else f"row {row} of vectors"


def shards_of(
    column: Arrow, source: str = "", first_row: int = 0
) -> tuple[list[Shard], NDArray[np.int64] | None]:
    """Return a column of lists as matrices, and which of their rows count if not all do."""
    import pyarrow.compute as pc

    rows = column.rows
    chunks = _plain_chunks(column.data)
    if not chunks:
        width = getattr(plain_type(column.data.type), "list_size", 1)
        return [Shard(np.empty((0, width)), "float64")], None

    def refuse(is_bad: NDArray[np.bool_], problem: str) -> None:
        bad = np.flatnonzero(is_bad if rows is None else is_bad[rows])
        if len(bad):
            raise ValueError(f"{row_name(source, first_row + int(bad[0]))} {problem}")

    if is_spark_vector(column.data.type):
        kinds = np.concatenate([_filled(chunk.flatten()[0], 1) for chunk in chunks])
        refuse(kinds == 0, "is a sparse vector; write the column with Spark's vector_to_array")
        chunks = [chunk.flatten()[3] for chunk in chunks]
    lengths = [_filled(pc.list_value_length(chunk), -1) for chunk in chunks]
    every = np.concatenate(lengths)
    refuse(every < 0, "is null, not a list of numbers; mend or drop it")
    shown = every if rows is None else every[rows]
    width, other = int(shown[0]), int(shown[(shown != shown[0]).argmax()])
    refuse(every != width, f"has {other} values, but row {first_row} has {width}; mend or drop it")
    if rows is not None:  # the rows that a dataset hides may hold anything
        rows = (np.cumsum(every == width) - 1)[rows]
        fits = [length == width for length in lengths]
        chunks = [c if fit.all() else c.filter(fit) for c, fit in zip(chunks, fits, strict=True)]
    flat = [chunk.flatten() for chunk in chunks]
    if any(values.null_count for values in flat):
        nulls = np.concatenate([v.is_null().to_numpy(zero_copy_only=False) for v in flat])
        refuse(nulls.reshape(-1, width).any(axis=1), "holds a null; mend or drop it")
    shards = []
    for chunk, values in zip(chunks, flat, strict=True):
        matrix = values.to_numpy(zero_copy_only=False).reshape(len(chunk), width)
        shards.append(Shard(*to_matrix(matrix), os.fsencode(source), first_row))
        first_row += len(chunk)
    return shards, rows


def _filled(numbers: Any, for_null: int) -> NDArray[Any]:
    filled: NDArray[Any] = (
        numbers.fill_null(for_null) if numbers.null_count else numbers
    ).to_numpy()
    return filled


def numbers_of(column: Any) -> NDArray[Any]:
    """Return a chunked array of numbers, with NaN for null."""
    parts = [chunk.to_numpy(zero_copy_only=False) for chunk in _plain_chunks(column)]
    return np.concatenate(parts) if parts else np.empty(0)


def column_of_numbers(numbers: NDArray[Any]) -> Any:
    import pyarrow as pa

    return pa.chunked_array([numbers])


def words_of(columns: list[Any]) -> _core.Words:
    """Join chunked arrays of text or whole numbers, without an object a row. Null is no word."""
    import pyarrow as pa

    pieces, lengths = [], [np.empty(0, np.int64)]
    for chunk in (chunk for column in columns for chunk in _plain_chunks(column)):
        spelt = chunk if "binary" in str(chunk.type) else chunk.cast(pa.large_string())
        spelt = spelt.cast(pa.large_binary())
        if spelt.null_count:
            spelt = spelt.fill_null(b"")
        _, offsets, text = spelt.buffers()
        ends = np.frombuffer(offsets, np.int64, len(spelt) + 1, 8 * spelt.offset)
        pieces.append(memoryview(text or b"")[ends[0] : ends[-1]])
        lengths.append(np.diff(ends))
    return _core.Words.unpack(b"".join(pieces), np.concatenate(lengths).cumsum(dtype=np.uint64))
