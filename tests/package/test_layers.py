"""tools/check_layers.py passes the project, and catches each kind of violation."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def check(root):
    command = [sys.executable, ROOT / "tools/check_layers.py", root]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stderr.strip()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_project_keeps_to_its_layers():
    assert check(ROOT) == (0, "")


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/grouping/diverse/a.cpp", "backend/cpu/simd/lanes.hpp"),
        ("src/sampling/a.cpp", "io/stream/input_file.hpp"),
        ("src/paraphrase/a.cpp", "divgroup/files.hpp"),
        ("src/data/a.hpp", "backend/points.hpp"),
        ("src/unlisted/a.cpp", "data/tally.hpp"),
        ("kernels/sampling/a.cu", "sampling/farthest_first/rounds.hpp"),
    ],
)
def test_an_include_against_the_direction_is_named(tmp_path, source, header):
    write(tmp_path / source, f'#include "{header}"\n')
    assert check(tmp_path) == (1, f"{source} may not include {header}")


def test_a_circle_of_folders_is_named(tmp_path):
    write(tmp_path / "src/io/a/x.cpp", '#include "io/b/y.hpp"\n')
    write(tmp_path / "src/io/b/y.cpp", '#include "io/a/x.hpp"\n')
    assert check(tmp_path) == (1, "a circle: io/a -> io/b -> io/a")


def test_a_circle_of_modules_is_named_though_one_import_is_in_a_function(tmp_path):
    write(tmp_path / "python/divgroup/a.py", "from . import b\n")
    write(tmp_path / "python/divgroup/b.py", "def late():\n    from .a import name\n")
    assert check(tmp_path) == (1, "a circle: a -> b -> a")
