"""What the library writes from Python, and what it leaves when it is stopped."""

import gzip
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import divgroup


def test_a_file_is_what_its_name_says(tmp_path: Path) -> None:
    grouping = divgroup.Grouping([0, 1], ["a", "b"])
    grouping.save(tmp_path / "groups.tsv.gz")
    assert gzip.decompress((tmp_path / "groups.tsv.gz").read_bytes()) == b"a\t0\nb\t1\n"
    with pytest.raises(ValueError, match=r"promises \.csv"):
        grouping.save(tmp_path / "groups.csv")
    with pytest.raises(ValueError, match=r"promises \.npy"):
        divgroup.Vocabulary(["a"], [1]).save(tmp_path / "counts.npy")
    with pytest.raises(ValueError, match=r"promises \.npy"):
        grouping.encode_file(tmp_path / "unread.txt", tmp_path / "ids.npy")
    assert [path.name for path in tmp_path.iterdir()] == ["groups.tsv.gz"]


def test_sigterm_leaves_no_file(tmp_path: Path) -> None:
    code = "import divgroup; divgroup.Grouping([0], ['a']).encode_file('-', 'out')"
    code = f"import os, divgroup; os.chdir({str(tmp_path)!r}); {code}"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as process:
        assert process.stdin is not None
        process.stdin.write(b"a a\n" * 100_000)  # more than a pipe holds, so it has begun to read
        process.stdin.flush()
        process.terminate()
        assert process.wait(timeout=60) == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_a_memory_error_gives_the_size() -> None:
    code = """
import resource, numpy, divgroup
kernel = numpy.zeros((8192, 8192))
used = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (99 << 20),) * 2)
divgroup.greedy_map(kernel, 1)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert b"MemoryError: out of memory: could not get 536870912 bytes" in result.stderr
