"""Counting the words of files or lines."""

from . import _core
from ._corpus import Corpus, Lines, checked_lines, paths_or_lines
from ._options import Progress, execution
from ._vocabulary import Vocabulary


def count(
    corpus: Corpus | None = None,
    *,
    lines: Lines | None = None,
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
    if corpus is not None and lines is None:
        source = paths_or_lines(corpus)
    elif lines is not None and corpus is None:
        source = checked_lines(lines)
    else:
        raise TypeError("count needs either a corpus or lines")
    how = execution(threads=threads, progress=progress)
    if isinstance(source, list):
        counted = _core.count_words(source, how)
    else:
        counted = _core.count_lines(source, how)
    vocabulary = Vocabulary._wrap(counted)
    if not min_count and max_words is None:
        return vocabulary
    return vocabulary.prune(min_count=min_count, max_words=max_words)
