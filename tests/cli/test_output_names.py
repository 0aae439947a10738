"""An output is what its name says, or is refused."""

import bz2
import gzip
import lzma
from pathlib import Path

import numpy as np
import pytest

UNPACK = {
    "gz": gzip.decompress,
    "GZ": gzip.decompress,
    "xz": lzma.decompress,
    "bz2": bz2.decompress,
}
ORDER = "order --vectors vectors.txt --first c"


@pytest.mark.parametrize("ending", UNPACK)
@pytest.mark.parametrize(
    "line",
    [
        "count corpus.txt",
        "group corpus.txt --groups 2",
        "encode --grouping groups.tsv corpus.txt",
        "show a --grouping groups.tsv --json",
        "select -k 1 /dev/null",
        ORDER,
    ],
)
def test_a_compressed_name_gets_compressed_bytes(run, line, ending):
    run(f"{line} -o out.{ending}")
    assert UNPACK[ending](Path(f"out.{ending}").read_bytes()).decode() == run(line).out


@pytest.mark.parametrize(
    ("ending", "head"),
    [
        ("gz", b"\x1f\x8b\x08\0\0\0\0\0"),
        ("xz", b"\xfd7zXZ"),
        ("bz2", b"BZh"),
        ("zst", b"(\xb5/\xfd"),
    ],
)
def test_compressed_bytes_hold_no_time_or_name_and_read_back(run, ending, head):
    Path("long.txt").write_text("".join(f"w{n % 997} w{n % 13}\n" for n in range(60_000)))
    run("group long.txt --groups 400 -o g.tsv")
    line = "encode --grouping g.tsv long.txt"
    for threads in (1, 3):
        run(f"{line} --threads {threads} -o {threads}.{ending}")
    packed = Path(f"1.{ending}").read_bytes()
    assert packed.startswith(head)
    assert packed == Path(f"3.{ending}").read_bytes()
    assert run(f"count 1.{ending}").out == run("count -", stdin=run(line).stdout).out


def test_an_order_is_an_array_of_row_numbers_and_resumes(run):
    run(f"{ORDER} --limit 2 -o picks.npy --assign nearest.npy.gz")
    picks = np.load("picks.npy")
    assert (picks.dtype, picks.tolist()) == (np.int64, [3, 0])
    with gzip.open("nearest.npy.gz") as file:
        assert np.load(file).tolist() == [0, 3, -1, 3, 0]
    assert run("order --vectors vectors.txt --start picks.npy --limit 1").out == "b\n"
    for bad in ([5], [-1], [0.5], [[1]]):
        np.save("bad.npy", bad)
        assert "bad.npy" in run("order --vectors vectors.txt --start bad.npy", status=1).err


@pytest.mark.parametrize(
    ("line", "name", "remedy"),
    [
        ("count corpus.txt -o", "x.npy", ".tsv"),
        ("count corpus.txt -o", "x.CSV", ".tsv"),
        ("count corpus.txt -o", "x.tar.gz", ".tsv"),
        ("group corpus.txt --groups 2 -o", "x.json", ".tsv"),
        ("group corpus.txt --groups 2 -o", "x.parquet", ".tsv"),
        ("group corpus.txt --groups 2 --report", "x.html", ".json"),
        ("encode --grouping groups.tsv corpus.txt -o", "x.npy", ".txt"),
        (f"{ORDER} --distances -o", "x.npy", ".tsv"),
        (f"{ORDER} --assign", "x.npz", ".tsv"),
        ("show a --grouping groups.tsv -o", "x.json", ".txt"),
        ("eval --grouping groups.tsv --html", "x.pdf", ".html"),
        ("select -k 1 /dev/null -o", "x.json", ".jsonl"),
    ],
)
def test_another_format_is_refused_before_any_work(run, line, name, remedy):
    absent = line.replace("corpus.txt", "absent.txt")
    assert f"end the name in {remedy}," in run(f"{absent} {name}", status=2).err
    assert not Path(name).exists()
    run(f"{line} x{remedy}")


def test_a_language_is_no_format(run):
    run("encode --grouping groups.tsv corpus.txt -o train.pt")
    assert Path("train.pt").read_text() == run("encode --grouping groups.tsv corpus.txt").out
