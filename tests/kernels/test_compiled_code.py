"""What the emulation cannot vouch for: nvcc's machine code, and its own fragment layouts."""

import shutil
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
        assert len(table.splitlines()) == 2 + 6 * len(built)
    if built != wanted:
        pytest.skip(f"needs emulation: the plug-in was built for only {built} of {wanted}")


def test_the_plug_in_loads_without_cublas():
    needed = subprocess.check_output(["readelf", "--dynamic", PLUG_IN], text=True)
    assert "(NEEDED)" in needed
    assert "libcublas" not in needed


@pytest.mark.parametrize(("between", "status"), [("", 0), ("NOP", 0), ("MOV", 1)])
def test_the_check_counts_the_instructions_of_each_loop(tmp_path, between, status):
    kernels = [f"fused_screen_kernelILj{chunks}E" for chunks in range(1, 6)]
    body = ["MOV", "LDGSTS", *filter(None, ["IMMA.16832", between, between] * 8), "MOV"]
    listing = [
        line
        for kernel in [*kernels, "fused_list_kernel", "gram_kernel"]
        for line in [f"Function : {kernel}", *(f" /*00f0*/ {one} ;" for one in body)]
    ]
    (tmp_path / "listing").write_text("\n".join(listing))
    # The script looks for the disassembler in the build folder beside its own.
    tool = tmp_path / "build/nvidia/nvidia/cu13/bin/cuobjdump"
    tool.parent.mkdir(parents=True)
    tool.write_text('#!/bin/sh\nshift 4; cat "$1"\n')
    tool.chmod(0o755)
    (tmp_path / "tools").mkdir()
    check = shutil.copy(CHECK, tmp_path / "tools")
    result = subprocess.run([check, tmp_path / "listing", "sm_90"], capture_output=True, text=True)
    assert result.returncode == status
    assert result.stderr.count("takes 22 instructions for 8 IMMA") == 6 * status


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
