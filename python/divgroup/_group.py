"""One call for every method."""

from collections.abc import Iterable
from functools import partial

from . import _core
from ._gpu_arrays import gpu_of, read_on_gpu
from ._grouping import Grouping, resolve_grouping
from ._options import DEFAULT_DEVICE, FilePath, Progress, Stream, configured, execution, whole
from ._pairs import unpair
from ._sources import Sources, named_sources, tabulate
from ._untraced import untraced
from ._vectors import VectorsLike, resolve_vectors
from ._vocabulary import Vocabulary
from ._words import Word, checked_token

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
    vocab_size: int | None = None,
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

            Several sources are a list of such counts, vocabularies by name as from `count_tokens`,
            or a dense or SciPy sparse matrix with a row for each token id and a column for each
            source.

            "context" takes a `Vocabulary` from `count(neighbours=True)`, a list of them, or
            sequences of token ids as `count(ids=...)` does.
        vectors: A matrix with a row for each token id, or for each word of a `Vocabulary`. Or,
            joined by word: a path, a mapping from word to vector, a table with a column of words,
            or `Vectors` with words. A matrix on a GPU is read there.
        method: A name that `divgroup group --method` takes, such as "entropy" or "context".
        metric: How "distance" measures: "cosine" or "euclidean".
        groups: How many, those of pinned tokens included. The default is that of `init`, or else
            one for each Metaphone code of the words.
        keep_entropy: In place of `groups`: the fewest whose bound is this share, from 0 to 1, of
            the words' own entropy.
        per_word: How many different groups each word gets. The default is that of `init`, or 1.
        balance_each: Make the loads even within each source. That is the default for a list of
            sources or a matrix; False adds them up.
        vocab_size: Give a row to every token id below this, such as a model's padded vocabulary
            size. An id past it is an error.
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
    options = configured(
        _core.GroupOptions(),
        method=method,
        metric=metric,
        groups=groups,
        keep_entropy=keep_entropy,
        per_word=per_word,
        balance_each=balance_each,
        seed=seed,
        freeze=freeze,
        tolerance=tolerance,
        effort=None if effort is None else min(whole("effort", effort), 2**32 - 1),
        entropy_slack=entropy_slack,
    )
    if counts is None and vectors is None:
        raise TypeError("group needs counts or vectors")
    start = None if init is None else resolve_grouping(init, how)._native
    shape: tuple[int, ...] = getattr(vectors, "shape", ())
    on_gpu = len(shape) == 2 and gpu_of(vectors) is not None
    embedding = None if vectors is None or on_gpu else resolve_vectors(vectors, how)
    rows, names = (None, None) if embedding is None else (embedding._native, embedding._words)
    words = numbers = table = None
    if counts is not None:
        counts = named_sources(counts)[0]
        if not options.needs_neighbours:
            counts = unpair(counts, are_sources=balance_each is not None)
        each = None if balance_each is None else options.balance_each
        ids = shape[0] if on_gpu else len(rows) if rows is not None and names is None else 0
        words, numbers, table, options.balance_each = tabulate(
            counts, each, options.needs_neighbours, how, ids
        )
        if ids and words and not isinstance(counts, Vocabulary) and not words.are_token_ids:
            raise ValueError(
                "a mapping does not say which row belongs to which word; "
                "pass vectors=divgroup.Vectors(matrix, words)"
            )
        if embedding is not None:
            rows, names = embedding._to_join(words, len(numbers))
    given = [pin] if isinstance(pin, Word) or not isinstance(pin, Iterable) else pin
    pins = [checked_token("pin", one) for one in given]
    inputs = _core.Inputs(numbers, words, table, rows, names, start)
    size = None if vocab_size is None else whole("vocab_size", vocab_size)
    call = partial(_core.group, inputs, options, pins, size, how)
    found = read_on_gpu(vectors, device, how.stream, call) if on_gpu else call()
    if found is None:
        embedding = resolve_vectors(vectors, how)
        inputs = _core.Inputs(numbers, words, table, embedding._native, None, start)
        found = _core.group(inputs, options, pins, size, how)
    group_of, own_words, summary, measures = found
    grouping = Grouping.__new__(Grouping)
    vars(grouping).update(measures, summary=how.notes + summary)
    return grouping._set(group_of, grouping.per_word, grouping.groups, own_words or words)
