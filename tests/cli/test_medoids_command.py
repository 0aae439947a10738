"""`medoids` on files of words. tests/python/test_medoids.py has the picks' quality."""

import re
from pathlib import Path

import numpy as np
import pytest

MEDOIDS = "medoids --vectors vectors.txt"


def test_picks_and_the_assignment_are_words(run):
    result = run(f"{MEDOIDS} -k 2 --assign nearest")
    assert result.out == "d\nc\n"
    assert Path("nearest").read_text() == "a\td\nb\td\nc\tc\nd\td\n"
    assert re.search(r"over all rows +0\.146447\n", result.err)


def test_scores_go_by_word(run):
    Path("scores.tsv").write_text("d\t0\nc\t0\nb\t0\na\t0.5\nzero\t1\n")
    assert run(f"{MEDOIDS} -k 1 --scores scores.tsv").out == "a\n"


def test_the_summary_sets_the_picks_beside_random_ones(run):
    np.save("rows.npy", np.random.default_rng(0).normal(size=(5000, 5)))
    summary = run("medoids --vectors rows.npy -k 2% --assign nearest.npy").err
    pattern = r"about (\S+), against (\S+) for random picks \(on 2,048 rows\)\nover all rows +(\S+)"
    ours, random, exact = map(float, re.search(pattern, summary).groups())
    assert ours == pytest.approx(exact, rel=0.05)
    assert ours < 0.85 * random


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("", 2, "-k is required"),
        ("-k 0", 2, "-k must be at least 1"),
        ("-k 101%", 2, "share"),
        ("-k 1 --effort 0", 2, "--effort must be at least 1"),
        ("-k 6 --metric euclidean", 1, "-k is 6, but there are only 5 rows"),
        ("-k 100%", 1, "pick fewer, or use `--metric euclidean`"),
        ("-k 1 --scores negative.txt", 1, "none may be negative"),
    ],
)
def test_bad_flags_are_refused(run, flags, status, message):
    Path("negative.txt").write_text("1\n2\n3\n-4\n5\n")
    assert message in run(f"{MEDOIDS} {flags} -o picks", status=status).err
    assert not Path("picks").exists()


def test_a_zero_row_is_a_point_under_euclidean(run):
    assert len(set(run(f"{MEDOIDS} -k 100% --metric euclidean").out.split())) == 5
