"""farthest_first_batch on tensors. All but the tracers' tests also run on PyTorch 1.13."""

import contextlib
import importlib
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from divgroup import _core, devices, farthest_first_batch

torch = pytest.importorskip("torch", reason="needs torch")
operator = importlib.import_module("divgroup._batch_operator")

traces = pytest.mark.skipif(
    not hasattr(torch.library, "custom_op"), reason="this PyTorch has no custom operators"
)

RANDOM = torch.Generator().manual_seed(0)
BATCH = torch.randn(3, 12, 5, generator=RANDOM)
SCORES = torch.rand(3, 12, generator=RANDOM)
MASK = SCORES > 0.3
FIRST = SCORES.argsort()[:, -2]
OPTIONS = [
    {},
    {"first": "isolated", "mask": MASK},
    {"first": 2, "metric": "euclidean", "threads": 1},
    {"first": FIRST, "mask": MASK, "scores": SCORES, "diversity": 0.7},
]


def converted(options, convert):
    return {key: convert(one) if torch.is_tensor(one) else one for key, one in options.items()}


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64", "int16"])
@pytest.mark.parametrize("options", OPTIONS)
def test_a_tensor_gets_the_picks_of_its_values(dtype, options):
    batch = (9 * BATCH).to(getattr(torch, dtype)).mT.contiguous().mT
    picks = farthest_first_batch(batch.requires_grad_(batch.is_floating_point()), 14, **options)
    assert picks.dtype == torch.int64
    arrays = converted(options, torch.Tensor.numpy)
    expected = farthest_first_batch(batch.detach().double().numpy(), 14, **arrays)
    assert picks.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "convert",
    [torch.Tensor.tolist, lambda tensor: np.flip(np.flip(tensor.numpy()).copy())],
    ids=["lists", "arrays"],
)
def test_tensors_mix_with_arrays_and_lists_on_the_host(convert):
    expected = farthest_first_batch(BATCH, 5, **OPTIONS[-1]).tolist()
    assert farthest_first_batch(BATCH, 5, **converted(OPTIONS[-1], convert)).tolist() == expected
    assert farthest_first_batch(convert(BATCH), 5, **OPTIONS[-1]).tolist() == expected


@pytest.mark.parametrize("first", [np.int32(4), torch.tensor(4), torch.tensor([4] * 3).byte()])
def test_first_is_one_position_or_one_for_each_item(first):
    assert farthest_first_batch(BATCH, np.int64(1), first=first).tolist() == [[4]] * 3


def test_an_empty_batch_has_no_picks():
    assert farthest_first_batch(BATCH[:0], 4, mask=MASK[:0]).shape == (0, 4)
    assert farthest_first_batch(BATCH[:, :0], 1, scores=SCORES[:, :0]).tolist() == [[-1]] * 3


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"batch": BATCH[0]}, ValueError, r"\(items, rows, columns\), not \(12, 5\)"),
        ({"batch": BATCH * 1j}, TypeError, "real numbers"),
        ({"batch": BATCH.to_sparse()}, TypeError, "to_dense"),
        ({"batch": BATCH / 0}, ValueError, "item 0"),
        ({"limit": -1}, ValueError, "limit must be from 0"),
        ({"mask": MASK.long()}, TypeError, "booleans.*not torch.int64"),
        ({"mask": MASK[:2]}, ValueError, "mask"),
        ({"mask": MASK.to("meta")}, ValueError, "mask is on meta, but batch is on cpu"),
        ({"scores": SCORES.to("meta")}, ValueError, "scores is on meta"),
        ({"batch": BATCH.numpy(), "scores": SCORES.to("meta")}, ValueError, "scores is on meta"),
        ({"scores": SCORES[..., None]}, ValueError, r"scores must have the shape \(items, rows\)"),
        ({"first": FIRST.float()}, TypeError, "integer positions"),
    ],
)
def test_what_is_wrong_is_named(given, error, message):
    with pytest.raises(error, match=message):
        farthest_first_batch(**{"batch": BATCH, "limit": 3} | given)


def test_the_threads_are_pytorchs_by_default(monkeypatch):
    counts, execution = [], operator.execution
    monkeypatch.setattr(torch, "get_num_threads", lambda: 5)
    monkeypatch.setattr(
        operator, "execution", lambda threads: counts.append(threads) or execution()
    )
    farthest_first_batch(BATCH, 2)
    farthest_first_batch(BATCH, 2, threads=3)
    assert counts == [5, 3]


@traces
def test_the_operator_passes_opcheck():
    batch, scores = BATCH.clone().requires_grad_(), SCORES.clone().requires_grad_()
    for arguments in [
        (batch, 4, MASK, None, FIRST, False, "cosine", scores, 0.7, None),
        (BATCH.bfloat16(), 20, None, 1, None, False, "euclidean", None, None, 1),
    ]:
        results = torch.library.opcheck(torch.ops.divgroup.farthest_first_batch.default, arguments)
        assert set(results.values()) == {"SUCCESS"}


@traces
@pytest.mark.parametrize("options", [*OPTIONS, {"first": [0, 1, 2]}])
def test_every_option_compiles_into_one_graph(options):
    torch.compiler.reset()
    compiled = torch.compile(farthest_first_batch, fullgraph=True, dynamic=True, backend="eager")
    assert compiled(BATCH, 5, **options).equal(farthest_first_batch(BATCH, 5, **options))


PRUNER = """
import sys, torch, divgroup

class Pruner(torch.nn.Module):
    def forward(self, tokens):
        picks = divgroup.farthest_first_batch(tokens, tokens.shape[1] // 4, first="isolated")
        return tokens.gather(1, picks[..., None].expand(-1, -1, tokens.shape[2]))

def check(pruner):
    for shape in [(2, 16, 5), (3, 29, 5)]:
        tokens = torch.randn(shape, requires_grad=True)
        kept = pruner(tokens)
        assert kept.equal(Pruner()(tokens))
        kept.sum().backward()
        assert tokens.grad.sum() == shape[0] * (shape[1] // 4) * 5

assert not hasattr(torch.ops.divgroup, "farthest_first_batch")
"""


def run_fresh(code, *arguments):
    subprocess.run([sys.executable, "-c", PRUNER + code, *arguments], check=True)


@traces
def test_the_first_use_may_be_compiled_once_for_all_shapes():
    run_fresh("""
torch._dynamo.config.error_on_recompile = True
check(torch.compile(Pruner(), fullgraph=True, dynamic=True, backend="aot_eager"))
""")


@traces
def test_the_first_use_may_be_exported_for_another_process(tmp_path):
    export = """
sizes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
program = torch.export.export(Pruner(), (torch.randn(4, 40, 5),), dynamic_shapes=[sizes])
torch.export.save(program, sys.argv[1])
"""
    load = """
import divgroup.torch
check(torch.export.load(sys.argv[1]).module())
"""
    run_fresh(export, tmp_path / "pruner.pt2")
    run_fresh(load, tmp_path / "pruner.pt2")


@pytest.fixture
def pretend_gpu(monkeypatch):
    """Host tensors take the way of CUDA's. It gives the list of what then happens."""
    events = []

    @contextlib.contextmanager
    def guard(device):
        events.append(("enter", device))
        try:
            yield
        finally:
            events.append(("leave", device))

    monkeypatch.setattr(operator, "_has_kernels", lambda _: True)
    monkeypatch.setattr(torch.cuda, "device", guard)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda _: SimpleNamespace(cuda_stream=4096))
    return events


def test_a_gpu_call_is_queued_on_the_current_stream_in_pytorchs_memory(pretend_gpu, monkeypatch):
    made, empty = [], torch.empty

    class Call:
        def __init__(self, batch, *_):
            assert batch == (BATCH.data_ptr(), "float32", (3, 5, 12), (60, 1, 5))

        def work_bytes(self):
            return 1000

        def queue(self, *arguments):
            pretend_gpu.append(arguments)

    monkeypatch.setattr(_core, "BatchCall", Call)
    monkeypatch.setattr(torch, "empty", lambda *a, **k: made.append(empty(*a, **k)) or made[-1])
    picks = farthest_first_batch(BATCH.mT, 4)
    queued = (picks.data_ptr(), 4096, made[-1].data_ptr(), 1000)
    assert pretend_gpu == [("enter", BATCH.device), queued, ("leave", BATCH.device)]
    assert [(one.dtype, one.shape) for one in made[-2:]] == [
        (torch.int64, (3, 4)),
        (torch.uint8, (1000,)),
    ]


@pytest.mark.skipif(bool(devices().gpus), reason="a GPU would see that it is a stand-in")
@pytest.mark.usefixtures("pretend_gpu")
def test_a_gpu_that_cannot_be_used_gives_way_to_the_host():
    with pytest.warns(UserWarning, match="copying the batch to the host"):
        picks = farthest_first_batch(BATCH, 4, mask=MASK)
    assert picks.tolist() == farthest_first_batch(BATCH.numpy(), 4, mask=MASK).tolist()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs gpu: PyTorch has none here")
@pytest.mark.filterwarnings("error:copying the batch")
@pytest.mark.parametrize("shape", [(3, 12, 5), (3, 12, 4096)])
@pytest.mark.parametrize("options", OPTIONS)
def test_a_cuda_graph_replays_the_call_on_new_values(shape, options):
    batch, on_gpu = torch.randn(shape, device="cuda"), converted(options, torch.Tensor.cuda)
    farthest_first_batch(batch, 14, **on_gpu)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        picks = farthest_first_batch(batch, 14, **on_gpu)
    expected = farthest_first_batch(batch.normal_().cpu(), 14, **options)
    batch[1], expected[1] = torch.nan, -1
    graph.replay()
    assert picks.device == batch.device
    assert picks.tolist() == expected.tolist()
