"""Counting a tokenizer's ids in JSON lines, source by source."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._options import FilePath, Progress, configured, execution, whole
from ._tokenizers import encoder_of
from ._untraced import untraced
from ._vocabulary import Vocabulary

Files: TypeAlias = FilePath | Iterable[FilePath]

_DEFAULTS = _core.RecordOptions()

# Each has a count for every id, so a field such as a URL would fill the memory.
_MOST_SOURCES_BY_FIELD = 1000


@untraced
def count_tokens(
    files: Files | Mapping[str, Files],
    tokenizer: Any,
    *,
    field: str = _DEFAULTS.field,
    source_field: str | None = None,
    vocab_size: int | None = None,
    add_special_tokens: bool = False,
    max_length: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Vocabulary]:
    """Count a Hugging Face tokenizer's ids in each source, for `group` and `evaluate`.

    Texts reach the tokenizer as they are, line breaks included. Whatever truncation and padding it
    was set up with are not used.

    Args:
        files: JSON lines, plain or compressed. Each file is a source, named by its path. A mapping
            gives each source a name, and one file or several.
        tokenizer: One of `tokenizers` or `transformers`; the path of a tokenizer.json, or of its
            folder; or a model's name on the Hub. The last two need the extra `tokenizers`.
        field: The text of each record. "a.b" is b inside a.
        source_field: The string or integer that names each record's source, in place of its file.
            Names are taken as written, so "Web" is not "web", and are sorted.
        vocab_size: The rows of each result: the model's `config.vocab_size`, which is often padded
            past the tokenizer's ids. By default they end with those.
        add_special_tokens: Also count what the tokenizer puts around each text.
        max_length: Cut each text to this many tokens.
        progress: Called after each batch with (stage, bytes done, all bytes).

    Raises:
        ValueError: A record cannot be used, or has an id past `vocab_size`. It names the line.
        OSError: A file cannot be read.

    Example:
        >>> import pathlib, tempfile, tokenizers
        >>> tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0, "b": 1}, []))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "web.jsonl")
        ...     _ = path.write_text('{"text": "abb"}')
        ...     counts = divgroup.count_tokens({"web": path}, tokenizer, vocab_size=4)
        >>> counts["web"].counts.tolist()
        [1, 2, 0, 0]
    """
    for keyword, name in (("field", field), ("source_field", source_field)):
        if not (isinstance(name, str) and name) and (keyword == "field" or name is not None):
            raise ValueError(f"{keyword} must be the name of a field of each record, not {name!r}")
    if source_field is not None and isinstance(files, Mapping):
        raise TypeError("source_field names the sources, so files must be a list, not a mapping")
    if max_length is not None and not whole("max_length", max_length):
        raise ValueError("max_length must be 1 or more, or None for whole texts")
    execution(progress=progress)  # checks it
    quiet = execution()
    named = _named_paths(files)
    options = configured(_core.RecordOptions(), field=field, source_field=source_field)
    encoder = encoder_of(tokenizer, bool(add_special_tokens), max_length)
    size = encoder.size if vocab_size is None else whole("vocab_size", vocab_size)
    Vocabulary().by_id(size=size)  # refuses a size past the limit before the work

    counters = {} if source_field else {name: _core.TokenIdCounter(False) for name, _ in named}
    for name, path, records in _batches(named, options, progress):
        by_source: dict[str, list[list[int]]] = defaultdict(list)
        for record, ids in zip(records, encoder.encode([one.text for one in records]), strict=True):
            source = record.source if source_field else name
            if source not in counters:
                if len(counters) == _MOST_SOURCES_BY_FIELD:
                    raise ValueError(
                        f"{path}, line {record.line}: {source_field!r} names more than "
                        f"{_MOST_SOURCES_BY_FIELD:,} sources; give a source_field with fewer values"
                    )
                counters[source] = _core.TokenIdCounter(False)
            if size < encoder.size and max(ids, default=-1) >= size:
                raise ValueError(
                    f"{path}, line {record.line}: vocab_size is {size}, which has no row for the "
                    f"token id {max(ids)}; give the model's vocabulary size"
                )
            by_source[source].append(ids)
        for source, texts in by_source.items():
            joined = np.fromiter(itertools.chain.from_iterable(texts), np.uint32)
            counters[source].add(joined, np.array([joined.size], np.uint64), 0, quiet)

    names = sorted(counters) if source_field else list(counters)
    return {name: Vocabulary._wrap(counters[name].vocabulary()).by_id(size=size) for name in names}


def _named_paths(files: Any) -> list[tuple[str, str]]:
    if not isinstance(files, Mapping):
        return [(path, path) for path in _paths(files, "files")]
    if not files:
        raise ValueError("files has no source")
    return [(str(name), path) for name in files for path in _paths(files[name], f"files[{name!r}]")]


def _paths(files: Any, name: str) -> list[str]:
    paths = []
    for path in [files] if isinstance(files, str | bytes | os.PathLike) else files:
        if not isinstance(path, str | bytes | os.PathLike):
            raise TypeError(
                f"{name} must be paths of JSON lines, but has a {type(path).__name__}; for texts "
                "in memory, give their ids to `divgroup.count(ids=...)`"
            )
        paths.append(os.fsdecode(path))
        if paths[-1] != "-":
            os.stat(path)  # a missing file should not wait for the others to be counted
    if not paths:
        raise ValueError(f"{name} has no path")
    return paths


def _batches(
    named: list[tuple[str, str]], options: _core.RecordOptions, progress: Progress | None
) -> Iterator[tuple[str, str, list[_core.Record]]]:
    """Yield some records at a time, after their file's name and path."""
    paths = [path for _, path in named]
    are_files = "-" not in paths and all(map(os.path.isfile, paths))
    total = sum(map(os.path.getsize, paths)) if are_files else 0
    done = 0
    for name, path in named:
        reader = _core.RecordReader(path, options, execution())
        while records := reader.next():
            yield name, path, records
            if progress is not None:
                progress("tokenising", done + reader.bytes_read, total)
        done += reader.bytes_read
