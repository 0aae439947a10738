"""One call for every method."""

from collections.abc import Iterable

import numpy as np

from . import _core
from ._grouping import Grouping, resolve_grouping
from ._options import DEFAULT_DEVICE, FilePath, Progress, Stream, execution, whole
from ._pairs import unpair
from ._sources import Sources, Tabulated, tabulate
from ._untraced import untraced
from ._vectors import Vectors, VectorsLike, resolve_vectors
from ._vocabulary import Vocabulary
from ._words import Word, index_of, words_or_numerals

_DEFAULTS = _core.GroupOptions()


@untraced
def group(
    counts: Sources | None = None,
    *,
    vectors: VectorsLike | None = None,
    method: str = _DEFAULTS.method,
    metric: str = _DEFAULTS.metric,
    groups: int | None = None,
    keep_entropy: float | None = None,
    per_word: int | None = None,
    balance_each: bool | None = None,
    seed: int = _DEFAULTS.seed,
    pin: Iterable[Word | int] | Word | int = (),
    init: Grouping | FilePath | None = None,
    freeze: bool = _DEFAULTS.freeze,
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

            Several sources are a list of such counts, or a dense or SciPy sparse matrix with a row
            for each token id and a column for each source.

            "context" takes a `Vocabulary` from `count(neighbours=True)`, a list of them, or
            sequences of token ids as `count(ids=...)` does.
        vectors: A matrix with a row for each token id, or for each word of a `Vocabulary`. Or,
            joined by word: a path, a mapping from word to vector, a table with a column of words,
            or `Vectors` with words.
        method: A name that `divgroup group --method` takes, such as "entropy" or "context".
        metric: How "distance" measures: "cosine" or "euclidean".
        groups: How many, those of pinned tokens included. The default is that of `init`, or else
            one for each Metaphone code of the words.
        keep_entropy: In place of `groups`: the fewest whose bound is this share, from 0 to 1, of
            the words' own entropy.
        per_word: How many different groups each word gets. The default is that of `init`, or 1.
        balance_each: Make the loads even within each source. That is the default for a list of
            sources or a matrix; False adds them up.
        seed: For the methods that draw at random.
        pin: Words or ids that get a group of their own: the first gets 0, the next 1, and so on.
        init: A grouping, or its path, to start the entropy search from. Its words may move.
        freeze: Keep every word of `init` in its row and its groups, and add the new words after
            them. A larger `groups` adds new groups.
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

    Example:
        >>> grouping = divgroup.group({"the": 4, "cat": 2, "dog": 1, "ran": 1}, groups=2)
        >>> grouping.members(0), grouping.members(1)
        (['the'], ['cat', 'dog', 'ran'])
        >>> grouping.entropy_bits, grouping.bound_bits
        (1.0, 1.0)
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
    options.freeze = bool(freeze)
    if keep_entropy is not None:
        options.keep_entropy = keep_entropy
    start = None if init is None else resolve_grouping(init)
    if groups is not None:
        options.groups = whole("groups", groups)
    if per_word is not None:
        options.per_word = whole("per_word", per_word)

    embedding = None if vectors is None else resolve_vectors(vectors, how)
    each = None if balance_each is None else bool(balance_each)
    tabulated = _tabulated(counts, embedding, each, options.needs_neighbours, how)
    pins = [pin] if isinstance(pin, Word) or not isinstance(pin, Iterable) else pin
    if freeze and start is not None:
        tabulated, embedding = _after(start, tabulated, embedding, how)
    words, numbers = tabulated.words, tabulated.counts
    options.balance_each = tabulated.balance_each
    options.pin(_pinned(pins, words))
    if start is not None:
        _core.start_from(start._native, words_or_numerals(words, len(numbers)), options, how)
    rows = None if embedding is None else embedding._joined(words, len(numbers), how)
    return Grouping._made(*_core.group(numbers, rows, words, tabulated.table, options, how), words)


def _pinned(pins: Iterable[Word | int], words: _core.Words | None) -> list[int]:
    """Among words that are token ids, an integer is such an id, whatever its rank."""
    tokens = list(pins)
    if tokens and words is not None and words.are_token_ids:
        tokens = [one if isinstance(one, Word) else str(whole("pin", one)) for one in tokens]
    return [index_of("pin", token, words) for token in tokens]


def _after(
    start: Grouping, counted: Tabulated, vectors: Vectors | None, how: _core.Execution
) -> tuple[Tabulated, Vectors | None]:
    """Put the start's words first. Vectors that went by row then go by word."""
    words = words_or_numerals(counted.words, len(counted.counts))
    vocabulary = _core.Vocabulary(words, counted.counts)
    grown, table = _core.put_first(start._native.words, vocabulary, counted.table, how)
    by_id = counted.words is None and start._words is None
    if counted.words is None and not by_id and not start._ids_are_ambiguous:
        raise ValueError("init has words, but these counts are by token id; count the words")
    if vectors is not None and vectors._words is None:
        names = words_or_numerals(counted.words, len(vectors)).name_rows(len(vectors))
        vectors = Vectors.__new__(Vectors)._set(vectors._native, names)
    elif vectors is not None:
        names = vectors._row_words(words)
        vectors = Vectors.__new__(Vectors)._set(vectors._native, names)
    return Tabulated(
        None if by_id else grown.words, grown.counts, table, counted.balance_each
    ), vectors


def _tabulated(
    counts: Sources | None,
    vectors: Vectors | None,
    balance_each: bool | None,
    neighbours: bool,
    how: _core.Execution,
) -> Tabulated:
    if not neighbours:
        counts = unpair(counts, are_sources=balance_each is not None)
    if vectors is None:
        if counts is None:
            raise TypeError("group needs counts or vectors")
        return tabulate(counts, balance_each, neighbours, how)
    if counts is None:
        words = None if vectors._words is None else vectors._words.distinct_names()
        ones = np.ones(len(vectors if words is None else words), np.uint64)
        return tabulate(ones, balance_each, neighbours, how)._replace(words=words)
    by_row = vectors._words is None
    tabulated = tabulate(counts, balance_each, neighbours, how, len(vectors) if by_row else 0)
    words = tabulated.words
    if (
        by_row
        and words is not None
        and not isinstance(counts, Vocabulary)
        and not words.are_token_ids
    ):
        raise ValueError(
            "a mapping does not say which row belongs to which word; "
            "pass vectors=divgroup.Vectors(matrix, words)"
        )
    return tabulated
