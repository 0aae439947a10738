"""The library as C++ projects get it. These tests reuse build/ and compile none of it again."""

import json
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"


def run(*command: object) -> str:
    return subprocess.check_output([str(part) for part in command], text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_a_consumer_of_the_moved_package_agrees_with_the_program(
    prefix: Path, tmp_path: Path
) -> None:
    run(
        "cmake",
        "-S",
        ROOT / "examples/cpp",
        "-B",
        tmp_path,
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )
    run("cmake", "--build", tmp_path)
    corpus, grouping, text = tmp_path / "corpus.txt", tmp_path / "groups.tsv", "a b a c a b d e"
    corpus.write_text(text)
    run(prefix / "bin/divgroup", "group", corpus, "--groups", 3, "-o", grouping)
    expected = run(prefix / "bin/divgroup", "encode", "--grouping", grouping, corpus)
    assert run(tmp_path / "group_corpus", corpus, 3, text).split() == expected.split()
    for program in (tmp_path / "group_corpus", prefix / "bin/divgroup"):
        assert re.search(f"libdivgroup.* => {re.escape(str(prefix))}", run("ldd", program))


def test_the_plug_in_lies_beside_the_library(prefix: Path) -> None:
    if "DIVGROUP_NO_CUDA" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("needs emulation: this build has no CUDA plug-in")
    assert next(prefix.rglob("libdivgroup.so")).with_name("libdivgroup_cuda.so").exists()


def test_the_package_needs_nothing_else(prefix: Path) -> None:
    headers = "".join(path.read_text() for path in prefix.rglob("*.hpp"))
    for header in re.findall(r"#include (\S+)", headers):
        assert re.fullmatch(r'<[a-z_]+>|"divgroup/\w+\.hpp"', header)
    configuration = "".join(path.read_text() for path in prefix.rglob("*.cmake"))
    assert "divgroup::divgroup" in configuration
    assert not re.search(f"fmt|CUDA|LINK_LIBRARIES|{re.escape(str(ROOT))}", configuration)


def test_only_the_public_api_is_exported() -> None:
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.hpp"))
    declared = r"^(?! )[^\n#]*DIVGROUP_API [^(;{]*?(\w+)(?:\(| \{| : )"  # not nested in a class
    public = set(re.findall(declared, headers, flags=re.MULTILINE))
    symbols = run("nm", "-DC", "--defined-only", "--format=just-symbols", BUILD / "libdivgroup.so")
    prefix = r"(?:(?:vtable|typeinfo|typeinfo name) for |std::span<.*?ul> )?"
    owner = rf"^{prefix}divgroup::(?:commands::)?(\w+).*"
    assert set(re.sub(owner, r"\1", symbols, flags=re.MULTILINE).splitlines()) == public


def test_a_parent_project_gets_no_flags_tests_or_settings(tmp_path: Path) -> None:
    options = ["-GNinja", "-DDIVGROUP_CUDA=OFF", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    run("cmake", "-S", ROOT / "tests/package/parent", "-B", tmp_path, *options)
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    [own] = [entry for entry in commands if not entry["file"].startswith(str(ROOT / "src"))]
    flags = {word for word in own["command"].split() if word.startswith("-")}
    assert flags - {"-std=gnu++20"} == {f"-I{ROOT}/include", "-o", "-c"}
    assert "Total Tests: 0" in run("ctest", "--test-dir", tmp_path, "-N")
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (tmp_path / "CMakeCache.txt").read_text()
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_a_missing_library_is_named_with_its_package(tmp_path: Path) -> None:
    command = ["cmake", "-S", str(ROOT), "-GNinja", "-DCMAKE_DISABLE_FIND_PACKAGE_LibArchive=ON"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0
    assert "apt-get install libarchive-dev" in " ".join(result.stderr.split())
