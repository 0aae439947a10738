"""Checks the options that several calls share."""

import numbers
import operator
import os
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from . import _core

FilePath: TypeAlias = str | os.PathLike[str]

Progress: TypeAlias = Callable[[str, int, int], object]
"""Takes the stage, the work done, and all the work of the stage or 0 if that is not known."""

Stream: TypeAlias = object
"""A CUDA stream of PyTorch, CuPy or cuda.core, or the address of a cudaStream_t."""

Columns: TypeAlias = str | Sequence[str | int]
"""The word's column and the value's, each by name or by number from 1: "2,3" or (2, 3)."""

_Options = TypeVar("_Options")

_UNSET_FLOATS = ("diversity", "keep_entropy", "radius")

DEFAULT_DEVICE = _core.BaseExecution().device

# The number of CUDA's legacy default stream, in DLPack and as a cudaStream_t.
LEGACY_DEFAULT_STREAM = 1


def columns_text(columns: Columns | None) -> str:
    """Spell columns as the library takes them."""
    if columns is None or isinstance(columns, str):
        return columns or ""
    return ",".join(f'"{name}"' if "," in str(name) else str(name) for name in columns)


def whole(name: str, value: Any, bits: int = 64) -> int:
    """Check that an option fits an unsigned integer."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} must be from 0 to {2**bits - 1}, not {number}")
    return number


def real(name: str, value: Any) -> float:
    """Check that an option is a number."""
    if not isinstance(value, (int, float)) and not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def amount(name: str, value: Any) -> _core.Amount:
    """Take a number of rows, or a float below 1 for a share of them."""
    if isinstance(value, (int, numbers.Integral)) or not isinstance(value, numbers.Real):
        return _core.Amount.count(whole(name, value))
    if not 0 <= float(value) < 1:
        raise ValueError(f"{name} must be an integer, or a share from 0 to below 1, not {value!r}")
    # A float32 that prints as 0.07 is more than 0.07 once it is widened.
    return _core.Amount.share(float(str(value) if isinstance(value, np.floating) else value))


def configured(options: _Options, **given: Any) -> _Options:
    """Set the library's options, each converted to its default's type. None leaves the default."""
    for name, value in given.items():
        if value is None:
            continue
        kind: Any = float if name in _UNSET_FLOATS else type(getattr(options, name))
        if kind is _core.Amount:
            setattr(options, name, amount(name, value))
        elif kind is float:
            setattr(options, name, real(name, value))
        else:
            setattr(options, name, kind(value) if kind in (bool, str) else whole(name, value))
    return options


def warn(message: str) -> None:
    """Warn at the line that called into the package."""
    level = 1
    while sys._getframe(level - 1).f_back and _is_ours(level):
        level += 1
    warnings.warn(message, stacklevel=level)


def _is_ours(depth: int) -> bool:
    """torch._dynamo's frame is the one that `untraced` puts between two of ours."""
    return sys._getframe(depth).f_globals.get("__package__") in (__package__, "torch._dynamo")


def _address_of(stream: Any) -> int:
    if stream is None:
        return 0
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    return whole("stream", address) or LEGACY_DEFAULT_STREAM


def path_of(given: object) -> str:
    """Return the file that an argument names, or "" if it is data."""
    return os.fspath(given) if isinstance(given, str | os.PathLike) else ""


def execution(
    device: object = DEFAULT_DEVICE,
    threads: int | None = None,
    gpu_memory: int | None = None,
    progress: Progress | None = None,
    stream: Stream = None,
) -> _core.Execution:
    """Say how one call runs. A torch.device is known by its name."""
    kind, _, gpu = str(device).partition(":")
    if gpu and not gpu.isdecimal():
        raise ValueError(f"device={device!r} needs a GPU's number after the colon, as in 'cuda:1'")
    if progress is not None and not callable(progress):
        raise TypeError("progress must be a function of (stage, done, total)")
    return _core.Execution(
        kind,
        whole("threads", threads or 0, bits=32),
        whole("the GPU's number", int(gpu or 0), bits=31),
        whole("gpu_memory", gpu_memory or 0),
        _address_of(stream),
        progress,
        warn,
        poll_signals=threading.current_thread() is threading.main_thread(),  # only it gets Ctrl-C
    )
