"""Tells the paths of a corpus from its lines."""

import codecs
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from ._options import FilePath, warn

Corpus: TypeAlias = FilePath | Iterable[FilePath] | Iterable[bytes]
Lines: TypeAlias = Iterable[str] | Iterable[bytes]

_CORPUS_NAME = re.compile(r"\S+\.(txt|gz|xz|bz2|zst)")
_FILE_NAME = re.compile(r".*[^\s.]\.[A-Za-z][\w-]{0,9}|\S*\w/\S+")
_ITEMS_TO_JUDGE = 8


def paths_or_lines(corpus: Corpus, *, strict: bool = False) -> list[Any] | Iterator[Any]:
    """Return a list of paths, or an iterator of lines.

    If `strict`, what may be the names of missing files are paths, so that reading them fails.
    """
    if isinstance(corpus, str | bytes | os.PathLike):
        return [os.fspath(corpus)]
    rest: Iterator[Any] = iter(corpus)
    first = list(itertools.islice(rest, _ITEMS_TO_JUDGE))
    are_names = bool(first) and all(_is_file_name(item) for item in first)
    may_be_names = are_names or all(
        isinstance(item, str) and item.split() == [item] for item in first
    )
    if first and (_is_path(first[0]) or (strict and may_be_names)):
        return [os.fspath(path) for path in (*first, *rest)]
    if are_names:
        warn(
            f"there is no file {first[0]!r}, so these names were taken for lines of text; "
            "mend the paths, or pass lines as lines="
        )
    return checked_lines(itertools.chain(first, rest))


def checked_lines(lines: Lines) -> Iterator[Any]:
    """Return the lines without a byte-order mark, as the reader of files does."""
    if isinstance(lines, str | bytes):
        raise TypeError("lines must be an iterable of lines; put one string in a list")
    rest: Iterator[Any] = iter(lines)
    first = next(rest, "")
    if isinstance(first, str | bytes):
        mark: Any = "\ufeff" if isinstance(first, str) else codecs.BOM_UTF8
        first = first.removeprefix(mark)
    return itertools.chain([first], rest)


def _is_file_name(item: object) -> bool:
    """Whether the item is a name with a suffix or a folder, whether or not there is such a file."""
    return isinstance(item, os.PathLike) or (
        isinstance(item, str) and len(item) < 4096 and _FILE_NAME.fullmatch(item) is not None
    )


def _is_path(item: object) -> bool:
    if isinstance(item, str):
        is_file = os.path.exists(item) and not os.path.isdir(item)  # or a pipe
        return is_file or _CORPUS_NAME.fullmatch(item) is not None
    return isinstance(item, os.PathLike)
