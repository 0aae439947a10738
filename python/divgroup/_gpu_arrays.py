"""Arrays that lie on a GPU, which PyTorch, CuPy and JAX hand over through DLPack."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from . import _core
from ._options import LEGACY_DEFAULT_STREAM, warn

Exported: TypeAlias = tuple[Any, str]
"""A DLPack capsule, and the type of its numbers."""

_Result = TypeVar("_Result")

_CUDA_MEMORY = (2, 13)  # DLPack's kDLCUDA and kDLCUDAManaged


def gpu_of(array: Any) -> int | None:
    """Return the number of the GPU that holds an array, if one does."""
    try:
        kind, number = array.__dlpack_device__()
    except (AttributeError, BufferError, TypeError, ValueError):
        return None  # it is no array, is sharded, or lies on a device that DLPack lacks
    return int(number) if kind in _CUDA_MEMORY else None


def read_on_gpu(
    array: Any, device: object, stream: int, call: Callable[[Exported], _Result]
) -> _Result | None:
    """Return what `call` makes of a matrix on a GPU, or None if it must be read on the host."""
    exported = _export_matrix(array, device, stream)
    try:
        return None if exported is None else call(exported)
    except _core.DeviceError as error:
        if str(device) != "auto":
            raise
        warn(f"copying the matrix to the host: {error}")
        return None


def _export_matrix(array: Any, device: object, stream: int) -> Exported | None:
    """Export a matrix of floats that `device` may read in place.

    The producer makes `stream`, or else the legacy default one, wait for its own work.
    """
    gpu = gpu_of(array)
    if gpu is None or str(device) not in ("auto", "cuda", f"cuda:{gpu}") or len(array.shape) != 2:
        return None
    number_type = str(array.dtype).removeprefix("torch.")
    if number_type not in _core.number_types():
        return None
    plain = array.detach() if getattr(array, "requires_grad", False) else array
    with _on_its_gpu(array):
        return plain.__dlpack__(stream=stream or LEGACY_DEFAULT_STREAM), number_type


def _on_its_gpu(array: Any) -> Any:
    """PyTorch and CuPy take the stream to be the current device's, so make that the array's."""
    if getattr(array, "is_cuda", False):
        return sys.modules["torch"].cuda.device(array.device)
    device = getattr(array, "device", None)
    return device if hasattr(device, "__enter__") else contextlib.nullcontext()
