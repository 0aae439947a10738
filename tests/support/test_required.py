"""DIVGROUP_REQUIRE, in pytest and in the C++ tests' program."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / "build/divgroup_tests"

SKIPS = """
import sys, pytest
sys.modules["torch"] = None

@pytest.fixture
def model(): pytest.skip("needs torch, transformers: no model")
def test_in_a_fixture(model): pass
def test_by_default_reason(): pytest.importorskip("torch")
def test_in_the_body(): pytest.skip("needs gpu")
@pytest.mark.skipif(True, reason="needs emulation: no plug-in")
def test_by_a_mark(): pass
def test_of_another_kind(): pytest.skip("this machine has a gpu")
"""
WHOLE_MODULE = "import pytest; pytest.importorskip('absent_module', reason='needs transformers')"


def run(required: str, *command: str | Path) -> tuple[int, str]:
    environment = os.environ | {"DIVGROUP_REQUIRE": required, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("required", "status", "summary"),
    [
        ("", 0, "6 skipped"),
        ("gpu", 1, "1 failed, 5 skipped"),
        ("emulation", 1, "5 skipped, 1 error"),
        ("transformers", 1, "4 skipped, 2 errors"),
        ("emulation,torch, transformers,gpu,", 1, "2 failed, 1 skipped, 3 errors"),
        ("torch,cuda", 4, "unknown name 'cuda'"),
    ],
)
def test_pytest_fails_the_skips_that_are_named(
    required: str, status: int, summary: str, tmp_path: Path
) -> None:
    shutil.copy(ROOT / "tests/conftest.py", tmp_path)
    (tmp_path / "test_skips.py").write_text(SKIPS)
    (tmp_path / "test_module.py").write_text(WHOLE_MODULE)
    command = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
    actual, output = run(required, *command, tmp_path)
    assert actual == status
    assert summary in output


@pytest.mark.skipif(not PROGRAM.exists(), reason="the C++ tests are not built")
def test_the_cpp_tests_refuse_an_unknown_name() -> None:
    status, output = run("gpu,cuda", PROGRAM, "--gtest_filter=Required.*")
    assert status == 1
    assert "unknown name 'cuda'" in output


@pytest.mark.skipif(not PROGRAM.exists(), reason="the C++ tests are not built")
@pytest.mark.parametrize(
    ("required", "tests"),
    [
        ("gpu", "RealGpu.*FullBatches/fused"),
        ("gpu", "*AShortlistHas*/gpu"),
        ("emulation", "*AShortlistHas*/cuda_on_cpu"),
    ],
)
def test_a_cpp_test_that_skips_fails_when_required(required: str, tests: str) -> None:
    status, output = run("", PROGRAM, f"--gtest_filter={tests}")
    assert status == 0
    assert "[ RUN " in output
    assert run(required, PROGRAM, f"--gtest_filter={tests}")[0] == ("[  SKIPPED ]" in output)
