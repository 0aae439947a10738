"""Finds Parquet files, and reads their columns through pyarrow."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

_SIGNATURE = b"PAR1\x15"
_ENDINGS = (".parquet", ".parq", ".pq")
_BUFFER_BYTES = 1 << 20


def is_parquet(path: str) -> bool:
    """Whether a path is for this reader. A pipe is left unread."""
    if os.path.isdir(path):
        return True
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        head = file.read(len(_SIGNATURE))
    return head == _SIGNATURE or (path.endswith(_ENDINGS) and _SIGNATURE.startswith(head))


def _in_natural_order(name: str) -> tuple[list[Any], str]:
    """part-2 comes before part-10."""
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name


def _files_under(folder: str) -> Iterator[str]:
    names = sorted(os.listdir(folder), key=_in_natural_order)
    if "_delta_log" in names:
        raise ValueError(
            f"{folder}: it is a Delta table, whose files include deleted rows; pass the table "
            "that deltalake.DeltaTable(path).to_pyarrow_table() reads"
        )
    for name in names:
        path = os.path.join(folder, name)
        if name.startswith(".") or (name.startswith("_") and "=" not in name):
            continue
        if os.path.isdir(path):
            yield from _files_under(path)
        elif name.endswith(_ENDINGS) or is_parquet(path):
            yield path


def files_of(paths: list[str]) -> list[str]:
    """Put each folder's files in its place."""
    files = []
    for path in paths:
        found = list(_files_under(path)) if os.path.isdir(path) else [path]
        if not found:
            raise ValueError(
                f"{path}: this folder has no Parquet files; for shards of another format, pass a "
                "list of their paths"
            )
        files += found
    return files


class ParquetFile:
    """A file as it was when its footer was read. It is open only during a read."""

    def __init__(self, path: str) -> None:
        self.name = path
        self._path = os.path.abspath(path)
        self._stamp = self._stamp_now()
        self.metadata: Any = None
        with self._opened() as file:
            self.metadata, self.schema = file.metadata, file.schema_arrow
        self.rows: int = self.metadata.num_rows

    def type_of(self, column: str) -> Any:
        """Return the type of a column that must be there, once."""
        names = self.schema.names
        if names.count(column) != 1:
            problem = "several columns" if column in names else "no column"
            raise ValueError(f"{self.name}: it has {problem} {column!r}; its columns are {names}")
        return self.schema.field(column).type

    def values_in(self, group: int, column: str) -> int:
        """Return how many numbers a row group has in a column of lists."""
        chunks = self.metadata.row_group(group)
        leaves = (chunks.column(leaf) for leaf in range(chunks.num_columns))
        inside = (leaf for leaf in leaves if leaf.path_in_schema.startswith(column + "."))
        return max((int(leaf.num_values) for leaf in inside), default=0)

    def read(self, columns: list[str]) -> Any:
        """Return whole columns, as a table."""
        for column in columns:
            self.type_of(column)
        with self._opened() as file:
            return file.read(columns, use_threads=False)

    def batches(self, column: str, groups: list[int], rows: int) -> Iterator[Any]:
        """Yield so many rows at a time. A row group read whole takes several times its size."""
        with self._opened() as file:
            for batch in file.iter_batches(rows, groups, [column], use_threads=False):
                yield batch[column]

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            import pyarrow as pa
            import pyarrow.parquet as pq
        except ImportError as error:
            raise ImportError(
                f"{self.name}: reading Parquet needs pyarrow; pip install 'divgroup[parquet]'"
            ) from error
        with pa.OSFile(os.fsencode(self._path)) as source:
            try:
                yield pq.ParquetFile(
                    source,
                    metadata=self.metadata,
                    buffer_size=_BUFFER_BYTES,
                    pre_buffer=False,
                    page_checksum_verification=True,
                )
            except (pa.ArrowInvalid, OSError) as error:
                self._check_unchanged()
                if getattr(error, "errno", None):
                    raise
                raise ValueError(
                    f"{self.name}: it is cut short, damaged or not Parquet; get a whole copy "
                    f"({error})"
                ) from None
        self._check_unchanged()

    def _stamp_now(self) -> tuple[int, int, int]:
        status = os.stat(self._path)
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _check_unchanged(self) -> None:
        if self._stamp_now() != self._stamp:
            raise OSError(f"{self.name}: it has changed since it was opened; load it again")
