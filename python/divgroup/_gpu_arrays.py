"""Arrays that lie on a GPU, which PyTorch, CuPy and JAX hand over through DLPack."""

import contextlib
import sys
from typing import Any

from . import _core
from ._options import LEGACY_DEFAULT_STREAM

_CUDA_MEMORY = (2, 13)  # DLPack's kDLCUDA and kDLCUDAManaged


def gpu_of(array: Any) -> int | None:
    """Return the number of the GPU that holds an array, if one does."""
    try:
        kind, number = array.__dlpack_device__()
    except (AttributeError, BufferError, TypeError, ValueError):
        return None  # it is no array, is sharded, or lies on a device that DLPack lacks
    return int(number) if kind in _CUDA_MEMORY else None


def export_matrix(array: Any, device: object, stream: int) -> tuple[Any, str] | None:
    """Return a capsule and its type, for a matrix of floats that `device` may read in place.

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
