"""`divgroup select`: its lines, its flags, and what it refuses."""

import gzip
import json
import random
from pathlib import Path

import pytest

LINE = b'{"source": "a b c", "candidates": ["a b c", "a b d", "c e", "a b"]}'


def parsed(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_the_worked_example(run):
    result = run("select --method dips -k 2", stdin=LINE)
    assert parsed(result) == [{"selected": [0, 1], "score": pytest.approx(1.460286)}]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + LINE + b"\r\n\r\n \r\n" + LINE,
        LINE + b"\r" + LINE + b"\r",
        LINE + b"\n\xef\xbb\xbf" + LINE + b"\n\n",
        gzip.compress(LINE + b"\n" + LINE, mtime=0),
        (b'{"id": [{"x": "\\"' + b"[" * 99 + b'"}], ' + LINE[1:] + b"\n") * 2,
    ],
    ids=["windows", "cr", "joined", "gzip", "other keys"],
)
def test_files_as_people_save_them(run, saved):
    Path("in.jsonl").write_bytes(saved)
    assert run("select -k 2 in.jsonl").out == 2 * run("select -k 2", stdin=LINE).out


@pytest.mark.parametrize("method", ["dips", "dpp", "dpp --sample --seed 5", "ssr"])
def test_each_line_stands_alone_and_keeps_its_place(run, method):
    draw = random.Random(0)
    lines = []
    for _ in range(60):  # with the padding, more than one block
        texts = [" ".join(draw.choices("abcdef", k=draw.randint(1, 6))) for _ in range(9)]
        lines.append(json.dumps({"source": texts[0], "candidates": texts[1:]}) + " " * 80_000)
    command = f"select -k 3 --vectors vectors.txt --method {method} --threads"
    forward = parsed(run(command, "1", stdin="\n".join(lines).encode()))
    backward = parsed(run(command, "3", stdin="\n".join(reversed(lines)).encode()))
    assert len(forward) == 60
    assert forward == backward[::-1]


def test_every_flag_changes_the_result(run):
    flags = ["", "--lambda 0.1", "--l1 2", "--l2 2", "--d1 2", "--d2 2", "--alpha 3", "--beta 0.1"]
    flags += ["--facility-location", "--similarity cosine", "--sigma 2"]
    results = {run(f"select -k 2 --vectors vectors.txt {flag}", stdin=LINE).out for flag in flags}
    assert len(results) == len(flags)
    sample = "select -k 2 --method dpp --sample --seed"
    assert len({run(sample, str(seed), stdin=LINE).out for seed in range(6)}) > 1


BAD_LINES = {
    "the JSON ends too early": LINE[:-1],
    "not JSON in UTF-8 at byte 2, \"'source": LINE.replace(b'"', b"'"),
    "not JSON in UTF-8": LINE.replace(b"c e", b"c \xe9"),
    "\\x00": LINE + b"\0" + LINE,
    "the line is of type array": b"[]",
    'no "source"': b'{"candidates": []}',
    'no "candidates"': b'{"source": "a"}',
    "the source is of type null": b'{"source": null, "candidates": []}',
    '"candidates" is of type string': b'{"source": "a", "candidates": "a"}',
    "candidates[1] is of type number": b'{"source": "a", "candidates": ["a", 1]}',
    "candidates[2] has no tokens": LINE.replace(b"c e", b" "),
    "too large": b'{"id": 1e999}',
    "nested past the limit": b"[" * 4_000_000,
    "longer than the limit": b"x" * 5_000_000,
    "limit of 1000 tokens": LINE.replace(b"c e", b"e " * 1001),
    "limit of 2000 for dips": LINE.replace(b'"c e", ', b'"e", ' * 2000),
}


@pytest.mark.parametrize("cause", BAD_LINES)
def test_a_bad_line_is_named_and_the_old_output_stays(run, cause):
    Path("in.jsonl").write_bytes(b"\n".join([LINE, b"", BAD_LINES[cause], b"worse"]))
    Path("old").write_text("old")
    error = run("select -k 2 in.jsonl -o old", status=1).err
    assert "in.jsonl, line 3: " in error
    assert cause in error
    assert Path("old").read_text() == "old"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "-k is required"),
        ("-k 0", "k must be at least 1"),
        ("-k 1 --lambda 2", "lambda must be from 0 to 1"),
        ("-k 1 --sample", "dpp"),
        ("-k 1 --vectors -", "only one input"),
    ],
)
def test_bad_usage(run, flags, cause):
    assert cause in run(f"select {flags}", status=2).err
