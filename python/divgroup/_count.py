"""Counting the words of files or lines, or token ids."""

from . import _core
from ._corpus import DEFAULT_CORPUS_FORMAT, Corpus, Lines, corpus_options, paths_and_lines
from ._options import Progress, configured, execution
from ._token_ids import Sequences, count_ids
from ._untraced import untraced
from ._vocabulary import Vocabulary


@untraced
def count(
    corpus: Corpus | None = None,
    *,
    lines: Lines | None = None,
    ids: Sequences | None = None,
    corpus_format: str = DEFAULT_CORPUS_FORMAT,
    field: str | None = None,
    neighbours: bool = False,
    min_count: int = 0,
    max_words: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Vocabulary:
    """Count the words between ASCII white space, and order them by falling count, then by bytes.

    Args:
        corpus: The path of a plain or compressed file, several paths, or an iterable of lines.
            Strings are paths if all are files, and lines if none is and one holds white space.
        lines: In place of `corpus`: lines that are never taken for paths.
        ids: In place of `corpus`: sequences of token ids, as lists, arrays or tensors, or the rows
            of one. The vocabulary then has a row for each id up to the largest, in that order.
        corpus_format: "text" counts even what looks like JSON, a table or CoNLL columns.
        field: Read JSON lines, and count this string of each record. "a.b" is b inside a.
        neighbours: Also count which words stand side by side in a line or a sequence, for
            `group(method="context")`.
        min_count: Drop words rarer than this.
        max_words: Keep only this many of the most frequent words.
        threads: The default is every core.
        progress: Called now and then with (stage, done, total).

    Example:
        >>> dict(divgroup.count(lines=["to be or", "not to be"]))
        {'be': 2, 'to': 2, 'not': 1, 'or': 1}
    """
    if sum(given is not None for given in (corpus, lines, ids)) != 1:
        raise TypeError("count needs either a corpus or lines, or else ids")
    how = execution(threads=threads, progress=progress)
    if ids is not None:
        if field is not None or corpus_format != DEFAULT_CORPUS_FORMAT:
            raise TypeError("field and corpus_format go with a corpus or lines, not with ids")
        counted = Vocabulary._wrap(count_ids(ids, bool(neighbours), how))
        prunes = min_count or max_words is not None
        return counted.prune(min_count=min_count, max_words=max_words) if prunes else counted
    paths, text = paths_and_lines(corpus, lines)
    inputs = _core.Inputs(lines=text)
    inputs.corpora, inputs.corpus_options = paths, corpus_options(corpus_format, field)
    configured(inputs.prune, min_count=min_count, max_words=max_words)
    return Vocabulary._wrap(_core.count(inputs, bool(neighbours), how))
