"""Matrices that are read where they lie, in shards, or with too little memory."""

import re
import resource
from pathlib import Path

import numpy as np
import pytest

ROWS = np.random.default_rng(3).integers(-99, 100, (200, 6)) / 8


@pytest.fixture
def shards(run):
    np.save("whole.npy", ROWS)
    parts = np.split(ROWS, [0, 1, 90])
    for at, (part, kind) in enumerate(zip(parts, ["f4", "f8", "f2", "f4"], strict=True)):
        np.save(f"{at}.npy", part.astype(kind))
    return [f"{at}.npy" for at in range(len(parts))]


@pytest.mark.parametrize(
    "command",
    [
        "order --distances --metric euclidean",
        "medoids -k 9",
        "group --method distance --groups 9",
        "group --method diverse --groups 9",
    ],
)
def test_shards_give_the_bytes_of_one_copied_matrix(run, shards, command):
    np.save("copied.npy", np.asfortranarray(ROWS))
    Path("names").write_text("".join(f"w{row}\n" for row in range(len(ROWS))))
    command += " --words names"
    expected = run(command, "--vectors", "copied.npy").out
    assert run(command, "--vectors", "whole.npy").out == expected
    assert run(command, *(f"--vectors={name}" for name in shards)).out == expected


def test_order_and_medoids_take_a_shell_pattern(run, shards):
    for command in ["order --vectors", "medoids -k 3 --vectors"]:
        assert run(command, *shards).out == run(command, "whole.npy").out


def test_no_output_replaces_a_shard(run, shards):
    before = Path(shards[2]).read_bytes()
    assert "same file" in run("order -o", shards[2], "--vectors", *shards, status=2).err
    assert Path(shards[2]).read_bytes() == before


def limit_data(mebibytes):
    return lambda: resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20,) * 2)


@pytest.mark.parametrize(
    ("command", "order", "job"),
    [
        ("order --limit 2", "<", "ordering"),
        ("medoids -k 40", "<", "picking medoids among"),
        ("group --method distance --groups 9", "<", "ordering"),
        ("group --method diverse --groups 4000", "<", "grouping"),
        ("order --limit 2", ">", "a copy of"),
    ],
)
def test_a_job_that_cannot_fit_says_what_it_needs(run, command, order, job):
    rows = np.random.default_rng(0).integers(0x3000, 0x4000, (20_000, 2048), np.uint16)
    np.save("large.npy", rows.view("f2").astype(order + "f2"))
    command += " --vectors large.npy --threads 1 --device cpu"
    error = run(command, status=1, preexec_fn=limit_data(30)).err
    sizes = rf"{job} 20000 rows needs at least (\d+) MiB .* leaves .* (\d+) MiB"
    need, room = map(int, re.search(sizes, error).groups())
    assert room < 30 < need
    if order == ">":
        assert "read in place" in error
        np.save("large.npy", rows.view("f2"))
        run(command, preexec_fn=limit_data(need * 3 // 4))
