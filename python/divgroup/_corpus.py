"""Tells the paths of a corpus from its lines."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from . import _core
from ._options import FilePath, configured

Corpus: TypeAlias = FilePath | Iterable[FilePath] | Iterable[bytes]
Lines: TypeAlias = Iterable[str] | Iterable[bytes]

DEFAULT_CORPUS_FORMAT = _core.CorpusOptions().corpus_format

_ITEMS_TO_JUDGE = 256


def corpus_options(corpus_format: str, field: str | None) -> _core.CorpusOptions:
    """Say how the text of a corpus is read."""
    if field is not None and not (isinstance(field, str) and field):
        raise ValueError(f"field must be the name of a string in each record, not {field!r}")
    return configured(_core.CorpusOptions(), corpus_format=corpus_format, field=field)


def paths_and_lines(
    corpus: Corpus | None, lines: Lines | None = None, name: str = "corpus"
) -> tuple[list[Any], Iterator[Any] | None]:
    """Return the files of a corpus, and any lines: its own, and then `lines`."""
    text = None if lines is None else _checked_lines(lines)
    own = [] if corpus is None else _paths_or_lines(corpus, name)
    return (own, text) if isinstance(own, list) else ([], itertools.chain(own, text or ()))


def _paths_or_lines(corpus: Corpus, name: str) -> list[Any] | Iterator[Any]:
    """Return a list of paths, or an iterator of lines. `name` is the argument's.

    Strings are paths if all are files, and lines if none is and one holds white space.
    """
    if isinstance(corpus, str | bytes | os.PathLike):
        return [os.fspath(corpus)]
    rest = _checked_lines(corpus, name)
    if isinstance(corpus, io.IOBase):
        return rest
    first = list(itertools.islice(rest, _ITEMS_TO_JUDGE))
    items = itertools.chain(first, rest)
    if any(isinstance(item, os.PathLike) for item in first):
        return [os.fspath(path) for path in items]
    if not all(isinstance(item, str | bytes) for item in first):
        return items  # whose reader names the wrong type
    files = [item for item in first if _is_file(item)]
    if len(files) == len(first):
        return list(items)
    if not files and any(item and item.split() != [item] for item in first):
        return items
    other = next(item for item in first if item not in files)
    doubt = f"{files[0]!r} is a file, but {other!r} is not" if files else f"{other!r} is no file"
    lines = f"lines={name}" if name == "corpus" else f'{name}=[line + "\\n" for line in {name}]'
    raise ValueError(
        f"{name} may be paths or lines: {doubt}. For files, mend the path or pass "
        f"`{name}=map(pathlib.Path, {name})`; for text, pass `{lines}`"
    )


def _checked_lines(lines: Iterable[Any], name: str = "lines") -> Iterator[Any]:
    """Refuse what would give something other than its lines to a loop."""
    if isinstance(lines, str | bytes):
        raise TypeError("lines must be an iterable of lines; put one string in a list")
    if isinstance(lines, Mapping):
        raise TypeError(
            f"a mapping has two sides; pass `{name}={name}.values()` or `{name}={name}.keys()`. "
            "If it holds counts, give it to divgroup.group as it is"
        )
    if hasattr(lines, "columns"):
        raise TypeError(f'a table has several columns; pass one, as in `{name}={name}["text"]`')
    return iter(lines)


def _is_file(item: str | bytes) -> bool:
    return os.path.exists(item) and not os.path.isdir(item)  # or a pipe
