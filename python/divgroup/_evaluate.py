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
    joined = _Joined(native, parts[0] if len(parts) == 1 else _core.merge(parts, how))

    figures = _balance(joined)
    if vectors is not None:
        rows = resolve_vectors(vectors, how)._joined(grouping._words, len(grouping))
        figures["words_with_vectors"] = len(rows) - rows.missing
        figures["words_without_vectors"] = rows.missing
        figures["mean_intra_distance"] = _core.mean_intra_distance(rows, native)
    if has_counts:
        figures["unknown_words"] = len(joined.unknown_counts)
        figures["unknown_tokens"] = int(joined.unknown_counts.sum())
        figures["unknown_rate"] = figures["unknown_tokens"] / max(1, figures["tokens"])
    for kind, (as_words, as_groups) in distinct.items():
        figures[kind] = {"distinct": as_words, "distinct_encoded": as_groups}
    if scan:
        figures["scan"] = _scan(joined, how)
    return figures


def _vocabulary_of(counts: Counts, grouping: Grouping) -> _core.Vocabulary:
    words, numbers = resolve_counts(counts, len(grouping))
    if words is None:
        words = _core.Words.numerals(len(numbers)) if grouping._words is None else grouping._words
    return _core.Vocabulary(words, numbers)


class _Joined:
    """The counts of a grouping's words in its order, and those of the words that it lacks."""

    def __init__(self, grouping: _core.Grouping, vocabulary: _core.Vocabulary) -> None:
        self.grouping = grouping
        self.vocabulary = vocabulary
        found = grouping.words.find_all(vocabulary.words)
        is_known = found != _core.NONE
        self.counts = np.zeros(len(grouping.words), np.uint64)
        self.counts[found[is_known]] = vocabulary.counts[is_known]
        self.unknown = np.flatnonzero(~is_known)
        self.unknown_counts = vocabulary.counts[self.unknown]

    def word(self, index: int) -> str:
        """Name a word by its index among the grouping's words and then the unknown ones."""
        if index < len(self.counts):
            return self.grouping.words.to_list()[index]
        return self.vocabulary.words.to_list()[int(self.unknown[index - len(self.counts)])]


def _balance(joined: _Joined) -> dict[str, Any]:
    bits, bound_bits, loads, sizes = _core.evaluate_balance(joined.counts, joined.grouping)
    return {
        "words": len(joined.counts),
        "groups": joined.grouping.groups,
        "tokens": joined.vocabulary.total,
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


def _scan(joined: _Joined, how: _core.Execution) -> dict[str, Any]:
    no_groups = np.full(len(joined.unknown), _core.NONE, np.uint32)
    move, add = _core.scan(
        np.concatenate([joined.counts, joined.unknown_counts]),
        np.concatenate([joined.grouping.group_of, no_groups]),
        joined.grouping.groups,
        how,
    )
    best = {"best_move_or_exchange": _describe(move, joined)}
    if len(joined.unknown):
        best["best_add_or_swap"] = _describe(add, joined)
    return best


def _describe(operation: _core.Operation | None, joined: _Joined) -> dict[str, Any] | None:
    if operation is None:
        return None
    described = {
        "operation": operation.kind.name,
        "word": joined.word(operation.word),
        "group": operation.group,
        "gain_bits": operation.gain_bits,
    }
    if operation.other_word != _core.NONE:
        described["other_word"] = joined.word(operation.other_word)
    return described
