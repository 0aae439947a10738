"""Checks the options that several calls share."""

import enum
import operator
import os
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from . import _core

FilePath: TypeAlias = str | os.PathLike[str]

Progress: TypeAlias = Callable[[str, int, int], object]
"""Takes the stage, the work done, and all the work of the stage or 0 if that is not known."""

_Choice = TypeVar("_Choice", bound=enum.Enum)


def choice(name: str, value: str, choices: type[_Choice]) -> _Choice:
    """Look up a choice, spelled as on the command line."""
    try:
        return choices[str(value).replace("-", "_")]
    except KeyError:
        names = ", ".join(member.replace("_", "-") for member in choices.__members__)
        raise ValueError(f"{name}={value!r} is none of {names}") from None


def whole(name: str, value: Any, bits: int = 64) -> int:
    """Check that an option fits an unsigned integer."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not 0 <= number < 2**bits:
        raise ValueError(f"{name} must be from 0 to {2**bits - 1}, not {number}")
    return number


def warn(message: str) -> None:
    """Warn at the line that called into the package."""
    level = 1
    while sys._getframe(level - 1).f_back and _is_ours(level):
        level += 1
    warnings.warn(message, stacklevel=level)


def _is_ours(depth: int) -> bool:
    return sys._getframe(depth).f_globals.get("__package__") == __package__


def execution(
    device: object = "auto",
    threads: int | None = None,
    gpu_memory: int | None = None,
    progress: Progress | None = None,
) -> _core.Execution:
    """Say how one call runs. A torch.device is known by its name."""
    kind, _, gpu = str(device).partition(":")
    if gpu and not gpu.isdecimal():
        raise ValueError(f"device={device!r} needs a GPU's number after the colon, as in 'cuda:1'")
    if progress is not None and not callable(progress):
        raise TypeError("progress must be a function of (stage, done, total)")
    return _core.Execution(
        choice("device", kind, _core.Device),
        whole("threads", threads or 0, bits=32),
        whole("the GPU's number", int(gpu or 0), bits=31),
        whole("gpu_memory", gpu_memory or 0),
        progress,
        warn,
        poll_signals=threading.current_thread() is threading.main_thread(),  # only it gets Ctrl-C
    )
