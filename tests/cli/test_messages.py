"""Messages give the real cause, and never command a terminal."""

import json
import lzma
import os
import re
import resource
import zlib
from pathlib import Path

import numpy as np
import pytest

CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\udc80-\udc9f]")


@pytest.mark.parametrize("code", ["\x1b[2J", "\x9b2J", "\udc9b2J", "\x07\x7f"])
def test_no_escape_code_is_printed(run, code):
    word = f"ś{code}"  # whose second byte is 0x9b too
    Path(word).write_bytes(os.fsencode(f"a\t0\nb\t1\n{word}\t0\n"))
    for result in [
        run("show a --grouping", word),
        run("eval --grouping groups.tsv --counts", word, "--counts", "counts.tsv"),
        run("count", f"absent{word}", status=1),
        run("count corpus.txt -o", f"{word}/out", status=1),
        run("count corpus.txt", f"--{word}", status=2),
    ]:
        assert "ś\\x" in result.out + result.err
        assert not CONTROL.search(result.out + result.err)
    shown = run("show a --json --grouping", word).out
    assert not CONTROL.search(shown)
    assert json.loads(shown)["groups"][0]["members"][1]["word"] == word.replace("\udc9b", "\ufffd")


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))


def test_a_good_file_whose_window_does_not_fit_is_not_called_damaged(run):
    wide = {"id": lzma.FILTER_LZMA2, "dict_size": 1 << 12}
    xz = bytearray(lzma.compress(b"a b a\n", filters=[wide]))
    xz[16] = 34  # a dictionary of 512 MiB, which the encoder would need ten times over
    xz[20:24] = zlib.crc32(xz[12:20]).to_bytes(4, "little")
    zstd = b"\x28\xb5\x2f\xfd\x00\x98" + b"\x31\0\0a b a\n"  # that window, and one raw block
    for packed in (xz, zstd):
        Path("wide").write_bytes(packed)
        error = run("count wide --threads 1", status=1, preexec_fn=cap_memory).err
        assert (
            "out of memory: could not get 536870912 bytes (512.0 MiB) more to unpack wide" in error
        )
        assert run("count wide").out == "a\t2\nb\t1\n"


def test_out_of_memory_gives_the_size(run):
    np.lib.format.open_memmap("large.npy", "w+", ">f2", (1 << 17, 1 << 10))  # sparse, and copied
    error = run("order --vectors large.npy --threads 1", status=1, preexec_fn=cap_memory).err
    assert re.search(
        r"out of memory: a copy of 131072 rows needs at least 512 MiB .* \d+ MiB", error
    )
