"""Measures a grouping, with the figures and names of `divgroup eval --json`."""

import os
from typing import Any

from . import _core
from ._arrays import two_readings
from ._corpus import DEFAULT_CORPUS_FORMAT, Corpus, Lines, corpus_options, paths_and_lines
from ._grouping import Grouping, resolve_grouping
from ._options import DEFAULT_DEVICE, FilePath, Progress, Stream, execution
from ._pairs import unpair
from ._sources import Sources, named_sources, split_sources
from ._untraced import untraced
from ._vectors import VectorsLike, resolve_vectors
from ._vocabulary import is_by_id, resolve_counts


@untraced
def evaluate(
    grouping: Grouping | FilePath,
    counts: Sources | None = None,
    *,
    vectors: VectorsLike | None = None,
    corpus: Corpus | None = None,
    lines: Lines | None = None,
    held_out: Corpus | None = None,
    corpus_format: str = DEFAULT_CORPUS_FORMAT,
    field: str | None = None,
    scan: bool = False,
    html: FilePath | None = None,
    device: object = DEFAULT_DEVICE,
    threads: int | None = None,
    gpu_memory: int | None = None,
    stream: Stream = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Return the figures that `divgroup eval --json` prints, under the same keys.

    They include `words`, `groups`, `entropy_bits` and `entropy_bound_bits`.

    Args:
        grouping: A grouping, or the path of one.
        counts: As for `group`; an array is in the order of `group_of`. Without counts or a
            corpus, each word counts 1. Several sources add `sources`, with the balance of each.
        vectors: As for `group`. Adds `mean_intra_distance`.
        corpus, lines: As for `count`. Add their counts, and how many n-grams survive encoding.
        held_out: Paths or lines to recover from their ids, by a bigram model of the corpus. Adds
            `recovery_error`.
        corpus_format, field: As for `count`, and for the held-out text too.
        scan: Also find the best operation that is left.
        html: Also write the page of `divgroup eval --html` there.
        device, threads, gpu_memory, stream, progress: As for `group`.

    Example:
        >>> grouping = divgroup.Grouping([0, 1, 1], ["the", "cat", "dog"])
        >>> figures = divgroup.evaluate(grouping, lines=["the cat", "the dog"])
        >>> figures["entropy_bits"], figures["bigrams"]
        (1.0, {'distinct': 2, 'distinct_encoded': 1})
    """
    how = execution(device, threads, gpu_memory, progress, stream)
    source = "" if isinstance(grouping, Grouping) else os.fspath(grouping)
    grouping = resolve_grouping(grouping, how)
    counts, given_names = named_sources(counts)
    counts = unpair(counts)
    several = None if counts is None else split_sources(counts)
    if isinstance(several, _core.CountTable):
        several = [several.column(column) for column in range(several.columns)]
    sources = [_vocabulary_of(one, grouping, how) for one in several or ()]
    vocabulary = None if counts is None or sources else _vocabulary_of(counts, grouping, how)
    rows = names = None
    if vectors is not None:
        rows, names = resolve_vectors(vectors, how)._to_join(grouping._words, len(grouping))
    paths, text = paths_and_lines(corpus, lines)
    inputs = _core.Inputs(vectors=rows, row_words=names, grouping=grouping._native, lines=text)
    inputs.corpora, inputs.corpus_options = paths, corpus_options(corpus_format, field)
    held = paths_and_lines(held_out, name="held_out")
    named = _core.Words.of(iter(given_names or [f"counts[{at}]" for at in range(len(sources))]))
    return _core.eval(inputs, vocabulary, sources, named, *held, bool(scan), html, source, how)


def _vocabulary_of(counts: Sources, grouping: Grouping, how: _core.Execution) -> _core.Vocabulary:
    own = grouping._words
    counts = unpair(counts)
    words, numbers = resolve_counts(counts, how, len(grouping) if own is None else 0)
    if words is None:
        words = _core.Words.numerals(len(numbers))
        if own is not None and own != words:
            words = _words_counted(own, words, is_by_id(counts))
    return _core.Vocabulary(words, numbers)


def _words_counted(own: _core.Words, ids: _core.Words, by_id: bool) -> _core.Words:
    """Say whether counts without words go by the grouping's own, or by token id."""
    if not own.are_token_ids:
        if by_id:
            raise ValueError(
                "the grouping has words, but these counts are by token id; count words"
            )
        return own
    if by_id or len(own) != len(ids):
        return ids
    raise two_readings(
        "the grouping's words are token ids in another order, and counts may follow either",
        {
            "by id": "dict(enumerate(counts))",
            "in the grouping's order": "divgroup.Vocabulary(grouping.words, counts)",
        },
    )
