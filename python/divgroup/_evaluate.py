"""Measures a grouping, with the figures and names of `divgroup eval --json`."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._grouping import Grouping, resolve_grouping
from ._options import FilePath, Progress, execution
from ._vectors import VectorsLike, resolve_vectors
from ._vocabulary import Counts, resolve_counts


def evaluate(
    grouping: Grouping | FilePath,
    counts: Counts | None = None,
    *,
    vectors: VectorsLike | None = None,
    corpus: FilePath | Iterable[FilePath] | None = None,
    scan: bool = False,
    device: object = "auto",
    threads: int | None = None,
    gpu_memory: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Return the figures that `divgroup eval --json` prints, under the same keys.

    They include `words`, `groups`, `entropy_bits` and `entropy_bound_bits`.

    Args:
        grouping: A grouping, or the path of one.
        counts: As for `group`; an array is in the order of `group_of`. Without counts or a
            corpus, each word counts 1.
        vectors: As for `group`. Adds `mean_intra_distance`.
        corpus: A path or several. Adds their counts, and how many n-grams survive encoding.
        scan: Also find the best operation that is left.
        device, threads, gpu_memory, progress: As for `group`.
    """
    how = execution(device, threads, gpu_memory, progress)
    grouping = resolve_grouping(grouping)
    native = grouping._native
    parts = [] if counts is None else [_vocabulary_of(counts, grouping)]
    distinct: dict[str, tuple[int, int]] = {}
    if corpus is not None:
        paths = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
        counted, distinct = _core.evaluate_corpus(native, paths, how)
        if not counted.total:
            raise ValueError("the corpus has 0 words and 0 tokens; there is nothing to measure")
        parts.append(counted)
    has_counts = bool(parts)
    if not parts:
        parts = [_core.Vocabulary(native.words, np.ones(len(grouping), np.uint64))]
    vocabulary = parts[0] if len(parts) == 1 else _core.merge(parts, how)
    joined = _core.join_counts(native, vocabulary)

    figures = _balance(joined, native, vocabulary.total)
    if vectors is not None:
        rows = resolve_vectors(vectors, how)._joined(grouping._words, len(grouping))
        figures["words_with_vectors"] = len(rows) - rows.missing
        figures["words_without_vectors"] = rows.missing
        figures["mean_intra_distance"] = _core.mean_intra_distance(rows, native)
    if has_counts:
        figures["unknown_words"] = len(joined.words) - len(grouping)
        figures["unknown_tokens"] = joined.unknown_tokens
        figures["unknown_rate"] = figures["unknown_tokens"] / max(1, figures["tokens"])
    for kind, (as_words, as_groups) in distinct.items():
        figures[kind] = {"distinct": as_words, "distinct_encoded": as_groups}
    if scan:
        figures["scan"] = _scan(joined, grouping, how)
    return figures


def _vocabulary_of(counts: Counts, grouping: Grouping) -> _core.Vocabulary:
    words, numbers = resolve_counts(counts, len(grouping))
    if words is None:
        words = _core.Words.numerals(len(numbers)) if grouping._words is None else grouping._words
    return _core.Vocabulary(words, numbers)


def _balance(
    joined: _core.CountedGrouping, grouping: _core.Grouping, tokens: int
) -> dict[str, Any]:
    bits, bound_bits, loads, sizes = _core.evaluate_balance(joined, grouping)
    return {
        "words": len(grouping.words),
        "groups": grouping.groups,
        "tokens": tokens,
        "entropy_bits": bits,
        "entropy_bound_bits": bound_bits,
        "entropy_gap_bits": max(0.0, bound_bits - bits),
        "group_size": _spread(sizes),
        "group_load": _spread(loads),
    }


def _spread(values: NDArray[Any]) -> dict[str, int]:
    ordered = np.sort(values)
    median = ordered[(len(ordered) - 1) // 2]
    return {"min": int(ordered[0]), "median": int(median), "max": int(ordered[-1])}


def _scan(
    joined: _core.CountedGrouping, grouping: Grouping, how: _core.Execution
) -> dict[str, Any]:
    move, add = _core.scan(joined, grouping.groups, how)
    best = {"best_move_or_exchange": _describe(move, joined.words)}
    if len(joined.words) > len(grouping):
        best["best_add_or_swap"] = _describe(add, joined.words)
    return best


def _describe(operation: _core.Operation | None, words: _core.Words) -> dict[str, Any] | None:
    if operation is None:
        return None
    names = words.to_list()
    described = {
        "operation": operation.kind.name,
        "word": names[operation.word],
        "group": operation.group,
        "gain_bits": operation.gain_bits,
    }
    if operation.other_word != _core.NONE:
        described["other_word"] = names[operation.other_word]
    return described
