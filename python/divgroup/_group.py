"""One call for every method."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._grouping import Grouping, resolve_grouping
from ._options import FilePath, Progress, choice, execution, warn, whole
from ._vectors import Vectors, VectorsLike, resolve_vectors
from ._vocabulary import Counts, Vocabulary, resolve_counts
from ._words import Word, index_of


def group(
    counts: Counts | None = None,
    *,
    vectors: VectorsLike | None = None,
    method: str = "entropy",
    metric: str = "cosine",
    groups: int | None = None,
    seed: int = 0,
    pin: Iterable[Word | int] | Word | int = (),
    init: Grouping | FilePath | None = None,
    tolerance: float = 1e-9,
    effort: int | None = None,
    entropy_slack: float = 0.0,
    device: object = "auto",
    threads: int | None = None,
    gpu_memory: int | None = None,
    progress: Progress | None = None,
) -> Grouping:
    """Split a vocabulary into groups, with the same result as `divgroup group`.

    Args:
        counts: An array or tensor indexed by token id; a `Vocabulary`, whose order is kept; or a
            mapping such as a `Counter`. A mapping's words are ordered as `count` orders them, by
            falling count and then by bytes; if its keys are integers, they are token ids. Without
            counts, each row of `vectors` counts 1.
        vectors: A matrix with a row for each entry of the array or `Vocabulary`. Or, joined by
            word: a path, a mapping from word to vector, or `Vectors` with words.
        method: "entropy", "diverse", "distance", "random", "poisson" or "gaussian".
        metric: How "distance" measures: "cosine" or "euclidean".
        groups: How many, those of pinned tokens included. The default is that of `init`, or else
            one for each Metaphone code of the words.
        seed: For the methods that draw at random.
        pin: Words or ids that get a group of their own: the first gets 0, the next 1, and so on.
        init: A grouping, or its path, to start the entropy search from.
        tolerance: The entropy search stops at gains of this many bits.
        effort: The passes of "diverse". The default is 5.
        entropy_slack: The bits of entropy that "diverse" may give up for more diversity.
        device: "auto", "cpu", "cuda", "cuda:N" or "reference". All give the same result.
        threads: The default is every core.
        gpu_memory: The most bytes to take on the GPU.
        progress: Called now and then with (stage, done, total). It may raise to stop the call.

    Raises:
        ValueError: The input or an option cannot be used.
        OSError: A file cannot be read.
        RuntimeError: The GPU is missing or failed.
    """
    how = execution(device, threads, gpu_memory, progress)
    options = _core.GroupOptions()
    options.method = choice("method", method, _core.Method)
    options.metric = choice("metric", metric, _core.Metric)
    options.seed = whole("seed", seed)
    options.tolerance = tolerance
    if effort is not None:
        options.effort = min(whole("effort", effort), 2**32 - 1)
    options.entropy_slack = entropy_slack
    start = None if init is None else resolve_grouping(init)
    if groups is not None:
        options.groups = whole("groups", groups)
    elif start is not None:
        options.groups = start.groups

    table = None if vectors is None else resolve_vectors(vectors, how)
    words, numbers = _vocabulary_of(counts, table)
    pins = [pin] if isinstance(pin, Word) or not isinstance(pin, Iterable) else pin
    group_of, made, entropy_bits, bound_bits = _core.group(
        numbers,
        None if table is None else table._joined(words, len(numbers)),
        words,
        options,
        np.array([index_of("pin", token, words) for token in pins], np.uint32),
        _initial(start, words, len(numbers), groups),
        how,
    )
    grouping = Grouping.__new__(Grouping)._set(group_of, made, words)
    grouping.entropy_bits = entropy_bits
    grouping.bound_bits = bound_bits
    return grouping


def _vocabulary_of(
    counts: Counts | None, table: Vectors | None
) -> tuple[_core.Words | None, NDArray[np.uint64]]:
    if table is None:
        if counts is None:
            raise TypeError("group needs counts or vectors")
        return resolve_counts(counts)
    if counts is None:
        return table._words, np.ones(len(table), np.uint64)
    by_row = table._words is None
    words, numbers = resolve_counts(counts, len(table) if by_row else 0)
    if by_row and words is not None and not isinstance(counts, Vocabulary):
        raise ValueError(
            "a mapping does not say which row belongs to which word; "
            "pass vectors=divgroup.Vectors(matrix, words)"
        )
    return words, numbers


def _initial(
    start: Grouping | None, words: _core.Words | None, size: int, groups: int | None
) -> NDArray[np.uint32]:
    if start is None:
        return np.empty(0, np.uint32)
    if groups is not None and groups < start.groups:
        raise ValueError(f"init has {start.groups} groups, more than groups={groups}; raise that")
    initial = start._native.groups_for(_core.Words.numerals(size) if words is None else words)
    if left_out := len(start) - np.count_nonzero(initial != _core.NONE):
        warn(f"init: {left_out} of its words are not in the vocabulary, and are left out")
    return initial
