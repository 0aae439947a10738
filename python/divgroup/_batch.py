"""Farthest-first in each of many matrices at once."""

import numbers
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import FLOAT_NAMES, is_tensor, to_numpy
from ._batch_forms import Layout, check_form, wrong_device
from ._options import execution, real, whole
from ._untraced import untraced

_DEFAULT_METRIC = _core.OrderOptions().metric


def farthest_first_batch(
    batch: ArrayLike,
    limit: int,
    *,
    mask: ArrayLike | None = None,
    first: int | str | ArrayLike | None = None,
    metric: str = _DEFAULT_METRIC,
    scores: ArrayLike | None = None,
    diversity: float | None = None,
    threads: int | None = None,
) -> Any:
    """Return the picks of `farthest_first` in each item of a batch, and then -1 if rows run out.

    The result is int64, of the shape (items, limit): a tensor on the same device for a tensor, and
    otherwise a NumPy array. On tensors this is a PyTorch operator, which compiles and exports. On a
    GPU it never waits, so an item that would be a ValueError, as for a NaN, is -1 throughout.

    Args:
        batch: An array or a tensor, of the shape (items, rows, columns). Floats are read in place.
        limit: The number of picks in each item.
        mask: Booleans of the shape (items, rows), true for the rows that take part. The other rows,
            and their scores, may hold anything.
        first: The position to pick first, an array with one for each item, or "isolated" for the
            row whose nearest other row is farthest, as in DivPrune. Without it the best score comes
            first, or else the first row that takes part and has a vector.
        metric: "cosine", which is 1 - cos, or "euclidean".
        scores: How good each row is, of the shape (items, rows).
        diversity: As for `farthest_first`.
        threads: For the CPU. The default is all cores, or `torch.get_num_threads()` for a tensor.

    Example:
        >>> batch = [[[0], [1], [4], [10]], [[7], [3], [9], [0]]]
        >>> mask = [[True, True, True, True], [False, True, True, False]]
        >>> divgroup.farthest_first_batch(batch, 3, mask=mask, metric="euclidean").tolist()
        [[0, 3, 2], [1, 2, -1]]
    """
    if not _is_whole(limit):
        raise TypeError(f"limit is the result's width, so it must be an integer, not {limit!r}")
    position, positions, isolated = _split_first(first)
    weight = None if diversity is None else real("diversity", diversity)
    given = (limit, mask, position, positions, isolated, str(metric), scores, weight, threads)
    if not is_tensor(batch):
        return _pick_in_arrays(batch, *given)
    from ._batch_operator import pick_in_tensors  # registers the operator, even under a tracer

    return pick_in_tensors(batch, *given)


def _is_whole(value: object) -> bool:
    """A size that PyTorch traces must stay a symbol, so this converts nothing."""
    symbol = getattr(sys.modules.get("torch"), "SymInt", int)
    return isinstance(value, (int, np.integer, symbol)) and not isinstance(value, bool)


def _split_first(first: Any) -> tuple[Any, Any, bool]:
    """Return it in one of three forms: a position, an array of them, or that it is isolated."""
    if first is None or _is_whole(first):
        return first, None, False
    if isinstance(first, str) and first == "isolated":
        return None, None, True
    if isinstance(first, (str, bytes, numbers.Number)):
        kind = ValueError if isinstance(first, str) else TypeError
        raise kind(f'first must be a position, one for each item, or "isolated", not {first!r}')
    return None, first, False


@untraced
def _pick_in_arrays(
    batch: Any,
    limit: int,
    mask: Any,
    first: int | None,
    firsts: Any,
    isolated: bool,
    metric: str,
    scores: Any,
    diversity: float | None,
    threads: int | None,
) -> NDArray[np.int64]:
    batch = _floats("batch", _stacked(batch) if isinstance(batch, list | tuple) else batch)
    if mask is not None:
        mask = _checked("mask", mask)
    if firsts is not None:
        firsts = np.full(len(batch), firsts) if getattr(firsts, "ndim", 1) == 0 else firsts
        firsts = np.require(_checked("first", firsts), np.int64, ["C", "A"])
    if scores is not None:
        scores = _floats("scores", scores)
    picks = np.empty((len(batch), whole("limit", limit)), np.int64)
    call = _core.BatchCall(
        _layout(batch),
        limit,
        None if mask is None else _layout(mask),
        first,
        None if firsts is None else _layout(firsts),
        isolated,
        metric,
        None if scores is None else _layout(scores),
        diversity,
    )
    call.run(picks.ctypes.data, execution(threads=threads))
    return picks


def _stacked(items: Sequence[Any]) -> NDArray[Any]:
    arrays = [to_numpy(item) for item in items]
    for at, item in enumerate(arrays):
        if item.shape != arrays[0].shape:
            raise ValueError(
                f"item {at} of batch has the shape {item.shape}, not {arrays[0].shape}; "
                "pad the items to one shape, and pass a mask"
            )
    return np.array(arrays)


def _checked(name: str, values: Any) -> NDArray[Any]:
    if is_tensor(values) and values.device.type != "cpu":
        raise wrong_device(name, values.device, "cpu")
    array = to_numpy(values)
    check_form(name, array, array.dtype.kind)
    return array


def _floats(name: str, values: Any) -> NDArray[Any]:
    """Return an array of a type that the extension reads, which is a copy only if it must be."""
    if type(values) is np.ndarray and values.dtype.kind == "V" and values.dtype.name == "bfloat16":
        check_form(name, values, "f")
        array = values
    elif (array := _checked(name, values)).dtype not in FLOAT_NAMES:
        native = array.dtype.newbyteorder("=")
        return array.astype(native if native in FLOAT_NAMES else np.float64)
    return array if array.flags.aligned else array.copy()


def _layout(array: NDArray[Any]) -> Layout:
    strides = [stride // array.itemsize for stride in array.strides]
    return array.ctypes.data, FLOAT_NAMES.get(array.dtype) or array.dtype.name, array.shape, strides
