"""Files of scores, and shares of the rows."""

import gzip
import re
from pathlib import Path

import numpy as np
import pytest

BY_SCORE = "order --diversity 0 --scores in"
NAMED = f"{BY_SCORE} --vectors vectors.txt --metric euclidean"
BARE = f"{BY_SCORE} --vectors rows.npy"
BEST_FIRST = ["c", "a", "d", "zero", "b"]
WORDS = ["a", "b", "zero", "c", "d"]
SCORES = [2.5, -1, 0, 10, 0.25]


def table(row, header=""):
    """In another order than the vectors', and with a word more."""
    pairs = [("extra", 99), *reversed(list(zip(WORDS, SCORES, strict=True)))]
    return header + "".join(row.format(*pair, at=at) + "\n" for at, pair in enumerate(pairs))


@pytest.fixture(autouse=True)
def rows(run):
    np.save("rows.npy", np.eye(5))


@pytest.mark.parametrize(
    "text",
    [
        "2.5\n-1\n0\n10\n0.25\n",
        "3\n0\n1\n4\n2",
        "\ufeffquality\r\n2.5\r\n-1\r\n0\r\n1e1\r\n+.25\r\n",
        ",score\n0,2.5\n1,-1\n2,0\n3,10\n4,0.25\n",
        ",0\n0,2.5\n1,-1\n2,0\n3,10\n4,0.25\n",
        "a 3\nb 0\nzero 1\nc 4\nd 2\n",
        "a 2,5\nb -1,0\nzero 0,0\nc 10,0\nd 0,25\n",
        table("{}\t{}"),
        table("{1} {0}"),
        table("{},{}", "0,1\n"),
        table('"{}","{}"', '"document","quality"\n'),
        table("{};{}", "word;score\n").replace(".", ","),
        table("{at},{},7,{}", ",id,length,score\n"),
        table("{},{},seen", "word,score,remarks\n"),
        table("{}\t{}") + "a\t2.5\n",
    ],
)
def test_each_form_gives_the_same_order(run, text):
    Path("in").write_bytes(text.encode())
    assert run(NAMED).out.split() == BEST_FIRST


@pytest.mark.parametrize("dtype", ["<f2", ">f4", "<f8", "i1", ">i8"])
@pytest.mark.parametrize("shape", [(5,), (5, 1)])
def test_an_array_goes_by_row(run, dtype, shape):
    np.save("in.npy", np.array([3, -2, -1, 10, 1], dtype).reshape(shape))
    Path("in").write_bytes(gzip.compress(Path("in.npy").read_bytes()))
    assert run(NAMED).out.split() == BEST_FIRST


@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize("ids", [(0, 1, 2, 3, 4), (4, 2, 0, 3, 1)])
def test_whole_numbers_in_front_are_ids(run, separator, ids):
    Path("in").write_text("".join(f"{row}{separator}{[1, 7, 0, 9, 3][row]}\n" for row in ids))
    assert run(BARE).out.split() == ["3", "1", "4", "0", "2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no scores"),
        ("1\n2\n3\n", "has 3 numbers, but there are 5 rows"),
        ("0\n.1\n.2\n.3\n.4\n.5\n", "without pandas' header"),
        ("1\n2\nnan\n4\n5\n", "line 3"),
        ("1\n2\n3\n1e999\n5\n", "line 4: the score .1e999. is NaN, infinity or too large"),
        (table("{},{}").replace("10", "high"), "line 3: the score .high. is not a number"),
        (table("{},{}").replace("10", ""), "line 3"),
        (table("{},{}").replace("zero", "one"), "no score for 1 of the 5 rows, such as .zero."),
        ('{"id": "a", "score": 1}\n', "it is JSON"),
    ],
)
def test_bad_scores_are_refused(run, text, message):
    Path("in").write_text(text)
    assert re.search(message, run(NAMED, status=1).err)


@pytest.mark.parametrize(
    ("array", "message"), [([1, 2, np.inf, 4, 5], "row 2"), (np.eye(5), "save a vector")]
)
def test_bad_arrays_are_refused(run, array, message):
    np.save("in.npy", array)
    Path("in.npy").rename("in")
    assert message in run(NAMED, status=1).err


def test_words_need_named_rows(run):
    Path("in").write_text(table("{}\t{}"))
    Path("words").write_text("\n".join(WORDS))
    assert "--words FILE" in run(BARE, status=1).err
    assert run(f"{BARE} --words words").out.split() == BEST_FIRST


@pytest.mark.parametrize(
    "text",
    [
        table("{},{},0.5", "id,fluency,toxicity\n"),
        table("{},some text,{}", "name,text,score\n"),
        "".join(f"{score},0.5\n" for score in SCORES),
        "".join(f"same\t{score}\n" for score in SCORES),
    ],
)
def test_the_columns_that_a_refusal_names_work(run, text):
    Path("in").write_text(text)
    flag = re.search("`(--scores-columns .*?)`", run(NAMED, status=1).err)[1]
    assert run(f"{NAMED} {flag}").out.split() == BEST_FIRST


def test_shared_columns_choose_the_score_and_are_not_passed_over(run):
    Path("in").write_text(table("{},{},{at}", "id,fluency,score\n"))
    assert run(f"{NAMED} --columns id,fluency").out.split() == BEST_FIRST
    assert "does not name" in run(f"{NAMED} --columns id,fluent", status=1).err


def test_diversity_needs_scores_and_has_bounds(run):
    assert "give both" in run("order --vectors absent --diversity 0.5", status=2).err
    for value in ("1.5", "-0.1", "nan"):
        line = f"order --vectors absent --scores absent --diversity {value}"
        assert "--diversity" in run(line, status=2).err


def test_near_duplicates_go_to_the_best_of_them(run):
    Path("near.txt").write_text("a 1 0\nb 1 0.01\nc 0 1\nd 1 0\ne 0.01 1\n")
    result = run(
        "order --vectors near.txt --scores - --diversity 0 --radius 0.05 --assign kept --distances",
        stdin=b"1\n3\n2\n1\n2\n",
    )
    assert result.out == "b\tinf\nc\t0.9900005\n"
    assert Path("kept").read_text() == "a\tb\nb\tb\nc\tc\nd\tb\ne\tc\n"


def test_a_limit_may_be_a_share(run):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(100, 3)))
    for share, picks in {"7%": 7, "0.1%": 1, "7.01%": 8, "0%": 0, "100%": 100}.items():
        assert len(run(f"order --vectors rows.npy --limit {share}").out.split()) == picks
    for bad in ("0.05", "%", "-5%", "101%"):
        assert "share" in run(f"order --vectors rows.npy --limit={bad}", status=2).err
