"""One call for every method."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._grouping import Grouping, resolve_grouping
from ._options import DEFAULT_DEVICE, FilePath, Progress, Stream, execution, whole
from ._vectors import Vectors, VectorsLike, resolve_vectors
from ._vocabulary import Counts, Vocabulary, resolve_counts
from ._words import Word, index_of, words_or_numerals

_DEFAULTS = _core.GroupOptions()


def group(
    counts: Counts | None = None,
    *,
    vectors: VectorsLike | None = None,
    method: str = _DEFAULTS.method,
    metric: str = _DEFAULTS.metric,
    groups: int | None = None,
    seed: int = _DEFAULTS.seed,
    pin: Iterable[Word | int] | Word | int = (),
    init: Grouping | FilePath | None = None,
    tolerance: float = _DEFAULTS.tolerance,
    effort: int | None = _DEFAULTS.effort,
    entropy_slack: float = _DEFAULTS.entropy_slack,
    device: object = DEFAULT_DEVICE,
    threads: int | None = None,
    gpu_memory: int | None = None,
    stream: Stream = None,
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
        method: A name that `divgroup group --method` takes, such as "entropy" or "diverse".
        metric: How "distance" measures: "cosine" or "euclidean".
        groups: How many, those of pinned tokens included. The default is that of `init`, or else
            one for each Metaphone code of the words.
        seed: For the methods that draw at random.
        pin: Words or ids that get a group of their own: the first gets 0, the next 1, and so on.
        init: A grouping, or its path, to start the entropy search from.
        tolerance: The entropy search stops at gains of this many bits.
        effort: The passes of "diverse".
        entropy_slack: The bits of entropy that "diverse" may give up for more diversity.
        device: "auto", "cpu", "cuda", "cuda:N" or "reference". All give the same result.
        threads: The default is every core.
        gpu_memory: The most bytes to take on the GPU.
        stream: The CUDA stream to work on, of PyTorch or CuPy or as an address.
        progress: Called now and then with (stage, done, total). It may raise to stop the call.

    Raises:
        ValueError: The input or an option cannot be used.
        OSError: A file cannot be read.
        RuntimeError: The GPU is missing or failed.
    """
    how = execution(device, threads, gpu_memory, progress, stream)
    options = _core.GroupOptions()
    options.method = str(method)
    options.metric = str(metric)
    options.seed = whole("seed", seed)
    options.tolerance = tolerance
    if effort is not None:
        options.effort = min(whole("effort", effort), 2**32 - 1)
    options.entropy_slack = entropy_slack
    start = None if init is None else resolve_grouping(init)
    if groups is not None:
        options.groups = whole("groups", groups)

    table = None if vectors is None else resolve_vectors(vectors, how)
    words, numbers = _vocabulary_of(counts, table, how)
    pins = [pin] if isinstance(pin, Word) or not isinstance(pin, Iterable) else pin
    options.pin([index_of("pin", token, words) for token in pins])
    if start is not None:
        _core.start_from(start._native, words_or_numerals(words, len(numbers)), options, how)
    rows = None if table is None else table._joined(words, len(numbers))
    return Grouping._made(_core.group(numbers, rows, words, options, how), words)


def _vocabulary_of(
    counts: Counts | None, table: Vectors | None, how: _core.Execution
) -> tuple[_core.Words | None, NDArray[np.uint64]]:
    if table is None:
        if counts is None:
            raise TypeError("group needs counts or vectors")
        return resolve_counts(counts, how)
    if counts is None:
        return table._words, np.ones(len(table), np.uint64)
    by_row = table._words is None
    words, numbers = resolve_counts(counts, how, len(table) if by_row else 0)
    if by_row and words is not None and not isinstance(counts, Vocabulary):
        raise ValueError(
            "a mapping does not say which row belongs to which word; "
            "pass vectors=divgroup.Vectors(matrix, words)"
        )
    return words, numbers
