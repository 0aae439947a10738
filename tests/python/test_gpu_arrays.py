"""Arrays on a GPU. Without one, a stand-in speaks the producer's side of DLPack."""

import ctypes
import threading

import numpy as np
import pytest

import divgroup

MATRIX = np.random.default_rng(0).normal(size=(300, 10)).astype(np.float32)


def has_driver():
    try:
        return bool(ctypes.CDLL("libcuda.so.1"))
    except OSError:
        return False


without_driver = pytest.mark.skipif(has_driver(), reason="a driver would see that it is a stand-in")


class PretendCupyArray:
    def __init__(self, host):
        self.host, self.shape, self.dtype = host, host.shape, host.dtype
        self.streams = []
        self.device = threading.Lock()  # CuPy's is a context that makes it current

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream=None):
        assert self.device.locked()
        self.streams.append(stream)
        return self.host.__dlpack__()

    def __array__(self, *_):
        raise TypeError("use .get()")

    def get(self):
        return self.host


@without_driver
def test_an_array_is_exported_for_the_legacy_default_stream():
    array = PretendCupyArray(MATRIX)
    with pytest.raises(RuntimeError, match="no NVIDIA driver"):
        divgroup.coreset(array, device="cuda")
    assert array.streams == [1]


def test_for_a_page_an_array_is_copied_to_the_host(tmp_path):
    array = PretendCupyArray(MATRIX)
    for call in (divgroup.farthest_first, lambda rows, **more: divgroup.medoids(rows, 2, **more)):
        call(array, html=tmp_path / "gpu.html")
        call(MATRIX, html=tmp_path / "host.html")
        assert (tmp_path / "gpu.html").read_bytes() == (tmp_path / "host.html").read_bytes()
    assert array.streams == []


class TorchStream:
    cuda_stream = 4096


class CupyStream:
    ptr = 4096


class CoreStream:
    def __cuda_stream__(self):
        return 0, 4096


@without_driver
@pytest.mark.parametrize(
    ("stream", "number"),
    [(TorchStream(), 4096), (CupyStream(), 4096), (CoreStream(), 4096), (4096, 4096), (0, 1)],
)
def test_an_array_is_exported_for_the_stream_that_is_given(stream, number):
    array = PretendCupyArray(MATRIX)
    with pytest.raises(RuntimeError, match="no NVIDIA driver"):
        divgroup.coreset(array, device="cuda", stream=stream)
    assert array.streams == [number]


@without_driver
def test_auto_copies_an_array_to_the_host_if_its_gpu_cannot_be_used():
    with pytest.warns(UserWarning, match="copying the matrix to the host: no NVIDIA driver"):
        picks = divgroup.farthest_first(PretendCupyArray(MATRIX[::2, ::3]), start=[4, 5])
    assert picks.tolist() == divgroup.farthest_first(MATRIX[::2, ::3], start=[4, 5]).tolist()


@without_driver
def test_group_offers_an_array_to_its_gpu_first():
    array, counts = PretendCupyArray(MATRIX), {7: 3, 1: 2, 250: 2, 4: 1}
    options = {"method": "distance", "groups": 2}
    with pytest.raises(RuntimeError, match="no NVIDIA driver"):
        divgroup.group(vectors=array, device="cuda", **options)
    assert array.streams == [1]
    expected = divgroup.group(counts, vectors=MATRIX, **options)
    with pytest.warns(UserWarning, match="copying the matrix to the host: no NVIDIA driver"):
        assert divgroup.group(counts, vectors=array, **options) == expected
    assert divgroup.group(counts, vectors=array, device="cpu", **options) == expected


@pytest.mark.parametrize(
    ("host", "device"), [(MATRIX, "cpu"), (MATRIX, "reference"), ((9 * MATRIX).astype(int), "auto")]
)
def test_other_devices_and_types_take_a_host_copy(host, device):
    array = PretendCupyArray(host)
    picks = divgroup.farthest_first(array, device=device)
    assert picks.tolist() == divgroup.farthest_first(host).tolist()
    assert array.streams == []


def test_a_sharded_array_takes_a_host_copy():
    class Sharded:
        def __dlpack_device__(self):
            raise BufferError("only supported for unsharded arrays")

        def __array__(self, *_, **__):
            return MATRIX

    assert divgroup.farthest_first(Sharded()).tolist() == divgroup.farthest_first(MATRIX).tolist()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_a_cuda_tensor_gives_the_picks_of_its_host_copy(dtype):
    torch = pytest.importorskip("torch", reason="needs torch, gpu")
    if not torch.cuda.is_available():
        pytest.skip("needs gpu: PyTorch has none here")
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.randn(90, 20_000, device="cuda").to(getattr(torch, dtype)).T[::2, 1::3]
        ours = divgroup.coreset(tensor.requires_grad_(), metric="euclidean", device="cuda")
        expected = divgroup.coreset(tensor.cpu(), metric="euclidean", device="cpu")
    for actual, wanted in zip(ours, expected, strict=True):
        assert actual.tolist() == wanted.tolist()


@without_driver
def test_medoids_takes_an_array_on_its_gpu_or_else_a_copy():
    array = PretendCupyArray(MATRIX)
    with pytest.raises(RuntimeError, match="no NVIDIA driver"):
        divgroup.medoids(array, 9, device="cuda")
    assert array.streams == [1]
    with pytest.warns(UserWarning, match="copying the matrix to the host"):
        found = divgroup.medoids(array, 9)
    assert found.nearest.tolist() == divgroup.medoids(array.host, 9).nearest.tolist()


def test_a_cuda_tensor_gives_the_medoids_of_its_host_copy():
    torch = pytest.importorskip("torch", reason="needs torch, gpu")
    if not torch.cuda.is_available():
        pytest.skip("needs gpu: PyTorch has none here")
    tensor = torch.randn(20_000, 90, device="cuda", dtype=torch.float16)
    ours, expected = divgroup.medoids(tensor, 0.05), divgroup.medoids(tensor.cpu(), 0.05)
    assert ours.picks.tolist() == expected.picks.tolist()
    assert ours.mean_distance == expected.mean_distance


@pytest.mark.parametrize("method", ["distance", "diverse", "entropy"])
def test_a_cuda_tensor_is_grouped_as_its_host_copy_is(method):
    torch = pytest.importorskip("torch", reason="needs torch, gpu")
    if not torch.cuda.is_available():
        pytest.skip("needs gpu: PyTorch has none here")
    tensor = torch.randn(20_000, 90, device="cuda", dtype=torch.float16)
    options = {"method": method, "groups": 500, "pin": 3}
    ours = divgroup.group(vectors=tensor, device="cuda", **options)
    expected = divgroup.group(vectors=tensor.cpu(), device="cpu", **options)
    assert (ours, ours.mean_intra_distance) == (expected, expected.mean_intra_distance)
