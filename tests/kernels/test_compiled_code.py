"""What the emulation cannot vouch for: nvcc's machine code, and its own fragment layouts."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PLUG_IN = ROOT / "build/libdivgroup_cuda.so"
CHECK = ROOT / "tools/check_compiled_kernels.sh"
NVIDIA = ROOT / "build/nvidia"

pytestmark = pytest.mark.skipif(
    not PLUG_IN.exists(), reason="needs emulation: build/ has no plug-in"
)


def test_the_screen_uses_tensor_cores_and_nothing_spills():
    cuobjdump = NVIDIA / "nvidia/cu13/bin/cuobjdump"
    listed = subprocess.check_output([cuobjdump, "-lelf", PLUG_IN], text=True)
    wanted = ["sm_75", "sm_80", "sm_90", "sm_120"]
    built = [name for name in wanted if f".{name}." in listed]
    if built:
        table = subprocess.check_output([CHECK, PLUG_IN, *built], text=True)
        assert len(table.splitlines()) == 2 + 5 * len(built)
    if built != wanted:
        pytest.skip(f"needs emulation: the plug-in was built for only {built} of {wanted}")


def test_the_check_fails_without_the_screen():
    result = subprocess.run(
        [CHECK, ROOT / "build/divgroup", "sm_90"], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "no tensor-core instruction" in result.stderr


def test_the_emulated_fragments_are_laid_out_as_cute_says(tmp_path):
    cache = (ROOT / "build/CMakeCache.txt").read_text()
    toolkit = Path(cache.partition("CUDAToolkit_BIN_DIR:PATH=")[2].splitlines()[0]).parent
    cute = NVIDIA / "cutlass_library/source/include"
    includes = [f"-I{path}" for path in (ROOT, cute, toolkit / "include", toolkit / "include/cccl")]
    source = ROOT / "tests/cuda_on_cpu/layout_check.cpp"
    subprocess.run(["g++", "-std=c++20", "-w", *includes, source, "-o", tmp_path / "a"], check=True)
    assert subprocess.check_output([tmp_path / "a"], text=True).splitlines() == ["896 0", "320 0"]
