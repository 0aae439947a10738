"""Counting the words of files or lines."""

import codecs
import itertools
import os
import re
from collections.abc import Iterable
from typing import Any

from . import _core
from ._options import FilePath, Progress, execution
from ._vocabulary import Vocabulary

_CORPUS_NAME = re.compile(r"\S+\.(txt|gz|xz|bz2|zst)")


def count(
    corpus: FilePath | Iterable[FilePath] | Iterable[bytes] | None = None,
    *,
    lines: Iterable[str] | Iterable[bytes] | None = None,
    min_count: int = 0,
    max_words: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Vocabulary:
    """Count the words between ASCII white space, and order them by falling count, then by bytes.

    Args:
        corpus: The path of a plain or compressed file, several paths, or an iterable of lines. An
            iterable holds paths if its first item is a `Path`, names a file that exists, or is one
            word that ends in .txt, .gz, .xz, .bz2 or .zst.
        lines: In place of `corpus`: lines that are never taken for paths.
        min_count: Drop words rarer than this.
        max_words: Keep only this many of the most frequent words.
        threads: The default is every core.
        progress: Called now and then with (stage, done, total).
    """
    if (corpus is None) == (lines is None):
        raise TypeError("count needs either a corpus or lines")
    if isinstance(lines, str | bytes):
        raise TypeError("lines must be an iterable of lines; put one string in a list")
    source: Any = corpus if lines is None else lines
    is_one_path = isinstance(source, str | bytes | os.PathLike)
    items = iter([source] if is_one_path else source)
    first: Any = next(items, "")
    how = execution(threads=threads, progress=progress)
    if lines is None and (is_one_path or _is_path(first)):
        counted = _core.count_words([os.fspath(path) for path in (first, *items)], how)
    else:
        counted = _core.count_lines(itertools.chain([_without_mark(first)], items), how)
    vocabulary = Vocabulary._wrap(counted)
    if not min_count and max_words is None:
        return vocabulary
    return vocabulary.prune(min_count=min_count, max_words=max_words)


def _is_path(item: object) -> bool:
    if isinstance(item, str):
        is_file = os.path.exists(item) and not os.path.isdir(item)  # or a pipe
        return is_file or _CORPUS_NAME.fullmatch(item) is not None
    return isinstance(item, os.PathLike)


def _without_mark(line: Any) -> Any:
    """Drop a byte-order mark, as the reader of files does."""
    if isinstance(line, bytes):
        return line.removeprefix(codecs.BOM_UTF8)
    return line.removeprefix("\ufeff") if isinstance(line, str) else line
