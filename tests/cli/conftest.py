"""Runs the built program as a user would."""

import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ.get("DIVGROUP_PROGRAM", Path(__file__).parents[2] / "build/divgroup"))


@pytest.fixture
def program():
    return PROGRAM


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line in a folder with a few small inputs, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text("a a a b b b\n\nc c d d e e\n")
    Path("counts.tsv").write_text("e\t2\na\t3\nb\t3\nc\t2\nd\t2\n")
    Path("groups.tsv").write_text("a\t0\nb\t1\nc\t0\nd\t1\ne\t0\n")
    Path("vectors.txt").write_text("a 1 0\nb 0 1\nzero 0 0\nc -1 0\nd 1 1\n")

    def run_program(line, *more, status=0, stdin=b"", **options):
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            [PROGRAM, *line.split(), *more],
            input=stdin,
            stderr=subprocess.PIPE,
            check=False,
            timeout=120,
            **options,
        )
        result.out = (result.stdout or b"").decode(errors="surrogateescape")
        result.err = result.stderr.decode(errors="surrogateescape")
        assert result.returncode == status, result.err
        return result

    return run_program
