"""What there is to compute on, as `divgroup devices` lists and checks it."""

from dataclasses import dataclass

from . import _core
from ._options import Progress, Stream, execution


@dataclass(frozen=True)
class Gpu:
    """An NVIDIA GPU. `major` and `minor` are its compute capability."""

    __module__ = "divgroup"

    name: str
    major: int
    minor: int
    memory_bytes: int


@dataclass(frozen=True)
class Devices:
    """The CPU and the GPUs."""

    __module__ = "divgroup"

    threads: int
    """How many a call uses by default."""
    instruction_set: str
    """The CPU's inner loop in use."""
    instruction_sets: list[str]
    """All that DIVGROUP_ISA may name here."""
    gpus: list[Gpu]
    """In the order of "cuda:0", "cuda:1" and so on."""
    why_no_gpu: str
    """Empty if there is one."""


@dataclass(frozen=True)
class CheckResult:
    """One generated problem, solved on a device and on its baseline."""

    __module__ = "divgroup"

    device: str
    baseline: str
    problem: str
    same: bool
    """Whether both gave the same bytes."""
    seconds: float
    baseline_seconds: float
    baseline_finished: bool = True
    """If not, it was stopped after that long, and `same` is about the first picks."""
    whole_job: bool = False
    """A library call from host memory, in place of a single step."""


def devices() -> Devices:
    """List the CPU's instruction sets, and the GPUs or why there is none.

    Example:
        >>> divgroup.devices().threads >= 1
        True
    """
    threads, in_use, available, gpus, why_no_gpu = _core.list_devices()
    return Devices(threads, in_use, available, [Gpu(*gpu) for gpu in gpus], why_no_gpu)


def check_devices(
    *,
    gpu: int = 0,
    threads: int | None = None,
    gpu_memory: int | None = None,
    stream: Stream = None,
    progress: Progress | None = None,
) -> list[CheckResult]:
    """Check and time the CPU against the reference and, if there is one, a GPU against the CPU.

    That takes some seconds. With a GPU, the last results are whole jobs at a million words, which
    take a minute or two. All is well if every result is `same`.

    Example:
        >>> all(result.same for result in divgroup.check_devices())
        True
    """
    how = execution(f"cuda:{gpu}", threads, gpu_memory, progress, stream)
    return [CheckResult(*row) for row in _core.check_devices(how)]
