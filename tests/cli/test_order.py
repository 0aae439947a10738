"""`order` as a coreset tool, and matrices without words."""

from pathlib import Path

import numpy as np
import pytest

ORDER = "order --vectors vectors.txt"
EUCLIDEAN = f"{ORDER} --metric euclidean"


@pytest.fixture
def matrix(run):
    """Clusters, copies and zero rows, saved as rows.npy."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(30, 20))[random.integers(30, size=1500)]
    rows += 0.05 * random.normal(size=rows.shape)
    rows[::7] = rows[1]
    rows[::100] = 0
    np.save("rows.npy", rows.astype(np.float32))


def test_distances_have_nine_digits(run):
    cosine = "a\tinf\nc\t2\nb\t1\nd\t0.292893219\nzero\tnan\n"
    assert run(f"{ORDER} --first a --distances").out == cosine
    euclidean = "a\tinf\nc\t2\nb\t1.41421356\nzero\t1\nd\t1\n"
    assert run(f"{EUCLIDEAN} --first a --distances").out == euclidean


def test_a_zero_vector_is_a_point_only_under_euclidean(run):
    result = run(f"{EUCLIDEAN} --first zero --limit 2 --assign nearest")
    assert result.out == "zero\nd\n"
    assert "without vectors" not in result.err
    assert Path("nearest").read_text() == "a\tzero\nb\tzero\nzero\tzero\nc\tzero\nd\td\n"
    result = run(f"{ORDER} --first c --radius 1 --assign nearest")
    assert result.out == "c\na\n"
    assert "left out" in result.err
    assert Path("nearest").read_text() == "a\ta\nb\tc\nc\tc\nd\ta\n"


@pytest.mark.parametrize("text", [b"a\nc\n", b"\xef\xbb\xbfa\r\n\r\n c \r\na", b"a\rc\r"])
def test_a_start_counts_as_picks_but_is_not_written(run, text):
    assert run(f"{ORDER} --start - --limit 1 --assign nearest", stdin=text).out == "b\n"
    assert Path("nearest").read_text() == "a\ta\nb\tb\nc\tc\nd\ta\n"
    assert run(f"{ORDER} --start - --radius 1", stdin=text).out == ""


@pytest.mark.usefixtures("matrix")
@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_a_start_gives_the_rest_of_the_order(run, metric):
    line = f"order --vectors rows.npy --metric {metric}"
    whole = run(line).out
    assert sorted(map(int, whole.split())) == list(range(1500))
    run(f"{line} --limit 100 -o start")
    assert Path("start").read_text() + run(f"{line} --start start").out == whole


@pytest.mark.usefixtures("matrix")
@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("flags", ["", "--limit 60", "--start start --radius 0.3"])
def test_the_cpu_writes_the_references_bytes(run, metric, flags):
    Path("start").write_text("5\n0\n1499\n")
    line = f"order --vectors rows.npy --metric {metric} --distances {flags}"
    expected = run(f"{line} --device reference --assign expected").out
    for threads in (1, 3):
        assert run(f"{line} --device cpu --threads {threads}").out == expected
        assert run(f"{line} --device cpu --threads {threads} --assign nearest").out == expected
        assert Path("nearest").read_bytes() == Path("expected").read_bytes()


@pytest.mark.usefixtures("matrix")
def test_numbered_rows_join_token_ids_but_not_text(run):
    Path("ids.txt").write_text("3 1 4 1 5 9 2 6\n")
    run("group ids.txt --vectors rows.npy --method distance --groups 2 -o ids.tsv")
    run("eval --grouping ids.tsv --vectors rows.npy")
    Path("text.txt").write_text("the 7 cats\n")
    run("group text.txt --groups 2 -o text.tsv")
    for line in ("group text.txt --groups 2", "eval --grouping text.tsv", "select -k 1"):
        assert "--words FILE" in run(f"{line} --vectors rows.npy", status=1).err


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        (f"{ORDER} --start unknown", 1, 'unknown, line 3: "e" is not among the 5 words'),
        (f"{ORDER} --start empty", 1, "empty: it holds no words"),
        (f"{ORDER} --start absent", 1, "absent: cannot read it"),
        (f"{ORDER} --start counts.tsv", 1, "cut -f1"),
        (f"{ORDER} --start zero", 1, "every vector of --start is zero"),
        (f"{ORDER} --start zero --first a", 2, "excludes"),
        (f"{ORDER} --radius -1", 2, "'-1' is not a number of 0 or more"),
        (f"{ORDER} --radius nan", 2, "'nan' is not a number of 0 or more"),
        (f"{ORDER} --metric manhattan", 2, "none of cosine, euclidean"),
        ("order --vectors - --start -", 2, "only one input"),
        ("order --vectors infinite.npy --metric euclidean", 1, "row 1 (counting from 0)"),
    ],
)
def test_an_error_leaves_both_older_files(run, line, status, cause):
    files = {"unknown": "a\n\ne\n", "empty": "\n", "zero": "zero\n", "old": "1", "older": "2"}
    for name, text in files.items():
        Path(name).write_text(text)
    np.save("infinite.npy", [[1, 2], [3, np.inf]])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in run(f"{line} -o old --assign older", status=status).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_full_disk_under_the_assignment_leaves_the_older_order(run):
    Path("old").write_text("precious")
    assert "No space left" in run(f"{ORDER} -o old --assign /dev/full", status=1).err
    assert Path("old").read_text() == "precious"
