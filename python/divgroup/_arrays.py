"""Turns arrays and tensors into what the extension takes, copying only where it must."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._gpu_arrays import gpu_of

# The types that NumPy has and the extension reads. `dtype.name` takes microseconds.
FLOAT_NAMES = {np.dtype(name): name for name in _core.number_types() if name != "bfloat16"}


def is_tensor(value: object) -> bool:
    """Whoever holds a tensor has imported torch, so we never need to."""
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def two_readings(problem: str, calls: dict[str, str]) -> ValueError:
    """Return the error for an unclear value, with what to pass for each reading of it."""
    choices = "".join(f"\n  {reading}: {code}" for reading, code in calls.items())
    return ValueError(f"{problem}. Pass one of these in its place:{choices}")


def are_distinct(values: NDArray[Any]) -> bool:
    return len(np.unique(values)) == len(values)


def _has_masked(values: object) -> bool:
    ma = sys.modules.get("numpy.ma")
    return ma is not None and isinstance(values, ma.MaskedArray) and bool(ma.is_masked(values))


def _refuse_masked(values: object) -> None:
    """NumPy would drop the mask, and show what lies under it."""
    if _has_masked(values):
        raise ValueError(
            "this array has masked values; leave them out, or say what they stand for, as "
            "array.filled(0) does"
        )


def to_numpy(values: Any) -> NDArray[Any]:
    """View anything like an array on the host. Floats that NumPy lacks widen to float32."""
    if type(values) is np.ndarray and values.dtype.kind != "V":
        return values
    if is_tensor(values):
        torch = sys.modules["torch"]
        values = values.detach().cpu()
        if values.is_floating_point() and values.dtype not in (torch.half, torch.double):
            values = values.float()
        values = values.numpy()
    elif gpu_of(values) is not None and hasattr(values, "get"):  # CuPy copies only when told to
        values = values.get()
    _refuse_masked(values)
    array = np.asarray(values)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def to_matrix(values: Any) -> tuple[NDArray[Any], str]:
    """Return a matrix in native byte order with strides in whole elements, and its type."""
    is_plain = type(values) is np.ndarray and values.ndim == 2 and values.flags.forc
    if is_plain and values.dtype in FLOAT_NAMES:
        return values, FLOAT_NAMES[values.dtype]
    if _has_masked(values) and values.ndim == 2:
        raise two_readings(
            "vectors has masked values",
            {
                "for zeros": "vectors.filled(0)",
                "to drop their rows, which renumbers the rest": "numpy.ma.compress_rows(vectors)",
            },
        )
    if isinstance(values, list | tuple):
        for row in values:
            _refuse_masked(row)
    is_bfloat16 = is_tensor(values) and values.dtype == sys.modules["torch"].bfloat16
    matrix = to_numpy(values.detach().view(sys.modules["torch"].int16) if is_bfloat16 else values)
    if matrix.dtype == object and matrix.ndim == 1 and len(matrix):
        matrix = _stacked(matrix)
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"vectors must hold real numbers, not {matrix.dtype}")
    if matrix.ndim != 2:
        raise ValueError(f"vectors must be a matrix with a row for each word, not {matrix.shape}")
    if is_bfloat16:
        return matrix, "bfloat16"
    if matrix.dtype.name not in _core.number_types():
        narrow = matrix.itemsize < 4  # small integers fit a float of twice their width
        matrix = matrix.astype(f"f{2 * matrix.itemsize}" if narrow else np.float64)
    if not matrix.dtype.isnative or any(stride % matrix.itemsize for stride in matrix.strides):
        matrix = matrix.astype(matrix.dtype.name)
    return matrix, matrix.dtype.name


def _stacked(rows: NDArray[Any]) -> NDArray[Any]:
    """Make a matrix of a column of lists."""
    arrays = [to_numpy(row) for row in rows]
    for at, row in enumerate(arrays):
        if row.ndim != 1:
            raise ValueError(f"row {at} of vectors is {rows[at]!r}, not a list of numbers")
        if len(row) != len(arrays[0]):
            raise ValueError(f"row {at} of vectors has {len(row)} values, not {len(arrays[0])}")
    return np.stack(arrays)


def read_only_copy(values: NDArray[Any], dtype: type) -> NDArray[Any]:
    """torch.compile fails on a read-only array whose memory is the extension's."""
    copy: NDArray[Any] = values.astype(dtype)
    copy.flags.writeable = False
    return copy


def whole_numbers(name: str, values: Any) -> NDArray[np.uint64]:
    """Check integers, or floats that are whole, of any shape. Plain int64 is not copied."""
    array = to_numpy(values)
    if array.dtype == object and all(isinstance(value, int) for value in array.flat):
        raise ValueError(f"{name} must be whole numbers from 0 to {_core.MOST_TOKENS}")
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be whole numbers, not {array.dtype}")
    if array.dtype.kind == "f":
        array = array.astype(np.float64)
        _refuse(name, array, ~(abs(array) <= _core.MOST_TOKENS) | (array != np.floor(array)))
    if array.size and array.min() < 0:
        _refuse(name, array, array < 0)
    if array.dtype == np.int64:
        array = array.view(np.uint64)
    return np.require(array, np.uint64, ["C", "A"])


def whole_list(name: str, values: Any) -> NDArray[np.uint64]:
    """Check one whole number for each word."""
    array = whole_numbers(name, values)
    if array.ndim != 1:
        raise ValueError(f"{name} must have one dimension, not the shape {array.shape}")
    return array


def token_ids(values: Any) -> NDArray[np.uint32]:
    """Check a list of token ids."""
    ids = whole_list("token ids", values)
    if (highest := int(ids.max(initial=0))) >= _core.MOST_WORDS:
        raise ValueError(f"the token id {highest} passes the limit of {_core.MOST_WORDS} words")
    return ids.astype(np.uint32)


def _refuse(name: str, array: NDArray[Any], is_bad: NDArray[np.bool_]) -> None:
    if is_bad.any():
        at = is_bad.argmax()
        raise ValueError(
            f"{name} must be whole numbers from 0 to {_core.MOST_TOKENS}, "
            f"but entry {at} is {array.flat[at]}"
        )
