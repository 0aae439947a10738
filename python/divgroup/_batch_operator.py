"""`farthest_first_batch` on tensors. Importing this registers divgroup::farthest_first_batch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from . import _core
from ._arrays import to_numpy
from ._batch_forms import Layout, check_form, wrong_device
from ._options import execution, warn, whole
from ._untraced import untraced

# Exported programs hold calls of this form, so it may only gain arguments that have defaults.
_SCHEMA = (
    "(Tensor batch, SymInt limit, Tensor? mask, SymInt? first, Tensor? firsts, bool isolated, "
    "str metric, Tensor? scores, float? diversity, int? threads) -> Tensor"
)

_FLOAT_NAMES = {getattr(torch, name): name for name in _core.number_types()}


def pick_in_tensors(
    batch: Tensor,
    limit: int,
    mask: Any,
    first: int | None,
    firsts: Any,
    isolated: bool,
    metric: str,
    scores: Any,
    diversity: float | None,
    threads: int | None,
) -> Tensor:
    """Call the operator. torch.compile traces this."""
    mask, firsts, scores = _as_tensor(mask), _as_tensor(firsts), _as_tensor(scores, torch.float64)
    if firsts is not None and firsts.ndim == 0:
        firsts = firsts.expand(batch.shape[:1])
    limit, first = _unboxed(limit), _unboxed(first)
    threads = None if threads is None else whole("threads", threads, bits=32)
    return _operator(
        batch.detach(), limit, mask, first, firsts, isolated, metric, scores, diversity, threads
    )


def _unboxed(number: Any) -> Any:
    return int(number) if isinstance(number, np.integer) else number


def _as_tensor(values: Any, type_of_list: torch.dtype | None = None) -> Tensor | None:
    if values is None:
        return None
    if isinstance(values, Tensor):
        return values.detach()
    if isinstance(values, (list, tuple)):
        return torch.tensor(values, dtype=type_of_list)
    array = to_numpy(values)
    return torch.from_numpy(array.astype(array.dtype.name))  # a copy, whatever its strides


def _check(
    batch: Tensor, mask: Tensor | None, firsts: Tensor | None, scores: Tensor | None
) -> None:
    """The extension gets bare addresses, so the operator itself checks what they point to."""
    for name, tensor in (("batch", batch), ("mask", mask), ("first", firsts), ("scores", scores)):
        if tensor is None:
            continue
        if tensor.layout != torch.strided:
            raise TypeError(f"{name} must be a dense tensor; pass {name}.to_dense()")
        check_form(name, tensor, _kind_of(tensor.dtype))
        if tensor.device != batch.device:
            raise wrong_device(name, tensor.device, batch.device)


def _kind_of(dtype: torch.dtype) -> str:
    if dtype.is_floating_point:
        return "f"
    return "c" if dtype.is_complex else "b" if dtype == torch.bool else "i"


def _floats(tensor: Tensor) -> Tensor:
    if tensor.dtype in _FLOAT_NAMES:
        return tensor.resolve_neg()
    return tensor.float() if tensor.is_floating_point() else tensor.double()


def _layout(tensor: Tensor) -> Layout:
    return tensor.data_ptr(), _FLOAT_NAMES.get(tensor.dtype, ""), tensor.shape, tensor.stride()


def _has_kernels(tensor: Tensor) -> bool:
    """ROCm's tensors say that they are CUDA's."""
    return bool(tensor.is_cuda) and torch.version.hip is None


def _pick(
    batch: Tensor,
    limit: int,
    mask: Tensor | None,
    first: int | None,
    firsts: Tensor | None,
    isolated: bool,
    metric: str,
    scores: Tensor | None,
    diversity: float | None,
    threads: int | None,
) -> Tensor:
    _check(batch, mask, firsts, scores)
    shape = (batch.shape[0], whole("limit", limit))

    def pick_on(device: torch.device | str, run: Any) -> Tensor:
        rows = _floats(batch.to(device))
        kept = None if mask is None else mask.to(device)
        starts = None if firsts is None else firsts.to(device, torch.int64).contiguous()
        merits = None if scores is None else _floats(scores.to(device))
        call = _core.BatchCall(
            _layout(rows),
            limit,
            None if kept is None else _layout(kept),
            first,
            None if starts is None else _layout(starts),
            isolated,
            metric,
            None if merits is None else _layout(merits),
            diversity,
        )
        picks = torch.empty(shape, dtype=torch.int64, device=device)
        run(call, picks)
        return picks

    def run_on_host(call: _core.BatchCall, picks: Tensor) -> None:
        count = torch.get_num_threads() if threads is None else threads
        call.run(picks.data_ptr(), execution(threads=count))

    if _has_kernels(batch):
        try:
            with torch.cuda.device(batch.device):
                return pick_on(batch.device, _queue)
        except _core.DeviceError as error:
            warn(f"copying the batch to the host: {error}")
    return pick_on("cpu", run_on_host).to(batch.device)


def _queue(call: _core.BatchCall, picks: Tensor) -> None:
    """The work space is freed at once: PyTorch lends it again only on the same stream."""
    work = torch.empty(call.work_bytes(), dtype=torch.uint8, device=picks.device)
    stream = torch.cuda.current_stream(picks.device).cuda_stream
    call.queue(picks.data_ptr(), stream, work.data_ptr(), work.numel())


def _fake(
    batch: Tensor,
    limit: int,
    mask: Tensor | None,
    first: int | None,
    firsts: Tensor | None,
    isolated: bool,
    metric: str,
    scores: Tensor | None,
    diversity: float | None,
    threads: int | None,
) -> Tensor:
    _check(batch, mask, firsts, scores)
    return batch.new_empty((batch.shape[0], limit), dtype=torch.int64)


if hasattr(torch.library, "custom_op"):  # from PyTorch 2.4 on
    _operator = torch.library.custom_op(
        "divgroup::farthest_first_batch", _pick, mutates_args=(), schema=_SCHEMA
    )
    _operator.register_fake(_fake)
else:
    _operator = untraced(_pick)
