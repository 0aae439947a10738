"""Counts sequences of token ids, in whatever containers they come."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import to_numpy, token_ids

Sequences: TypeAlias = Iterable[ArrayLike] | ArrayLike

_SEQUENCES_AT_ONCE = 1024


def count_ids(sequences: Any, neighbours: bool, how: _core.Execution) -> _core.Vocabulary:
    """Count a matrix's rows, or an iterable's items, as lines. Bare ids make one line."""
    if isinstance(sequences, str | bytes) or hasattr(sequences, "items"):
        raise TypeError(
            f"token ids must come as sequences, not as a {type(sequences).__name__}; "
            "of a tokenizer's output, pass its input_ids"
        )
    counter = _core.TokenIdCounter(neighbours)
    done = 0
    for ids, lengths in _batches(sequences):
        done += ids.size
        counter.add(token_ids(ids), np.array(lengths, np.uint64), done, how)
    return counter.vocabulary()


def is_sequence(item: object) -> bool:
    """Tell a sequence from a number, which may be an array or a tensor too."""
    return isinstance(item, Iterable) and getattr(item, "ndim", 1) > 0


def _batches(sequences: Any) -> Iterator[tuple[NDArray[Any], list[int]]]:
    """Yield some sequences laid end to end, and their lengths."""
    if hasattr(sequences, "ndim") and (array := to_numpy(sequences)).dtype != object:
        if array.ndim > 2:
            raise ValueError(f"token ids must have a row for each sequence, not {array.shape}")
        rows = np.atleast_2d(array)
        for first in range(0, len(rows), _SEQUENCES_AT_ONCE):
            some = rows[first : first + _SEQUENCES_AT_ONCE]
            yield some.ravel(), [some.shape[1]] * len(some)
        return
    rest = iter(sequences)
    while batch := list(itertools.islice(rest, _SEQUENCES_AT_ONCE)):
        if not is_sequence(batch[0]):
            batch = [[*batch, *rest]]
        if all(isinstance(one, list | tuple) for one in batch):
            yield np.array(list(itertools.chain(*batch))), [len(one) for one in batch]
        else:
            arrays = [to_numpy(one) for one in batch]
            yield np.hstack(arrays), [one.size for one in arrays]
