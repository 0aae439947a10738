"""Choosing a size, looking inside a grouping, and growing it."""

import json
import pickle

import numpy as np
import pytest

import divgroup


def test_sweep_and_keep_entropy_are_the_command_lines(vocabulary, corpus, cli, saved, tmp_path):
    swept = divgroup.sweep(vocabulary, html=tmp_path / "page.html")
    assert swept == json.loads(cli("sweep", corpus, "--json"))
    assert "<svg" in (tmp_path / "page.html").read_text()
    assert divgroup.sweep(vocabulary.counts, range(20, 51, 30))["rows"] == swept["rows"][3:5]
    grouping = divgroup.group(vocabulary, keep_entropy=0.8)
    assert saved(grouping) == cli("group", corpus, "--keep-entropy", 0.8)
    assert divgroup.sweep(vocabulary, keep_entropy=0.8)["rows"][0]["groups"] == grouping.groups
    assert "divgroup.sweep" in divgroup.group({"the": 3, "cat": 1}).summary
    for share in (-0.1, 1.1, float("nan")):
        with pytest.raises(ValueError, match="from 0 to 1"):
            divgroup.group(vocabulary, keep_entropy=share)


def test_looking_inside():
    grouping = divgroup.Grouping([1, 0, 1], ["cat", "the", "caf\udce9"])
    assert (grouping["cat"], grouping[b"caf\xe9"], grouping[np.int64(1)]) == (1, 1, 0)
    assert [key in grouping for key in ("the", "dog", "the cat", 3, -1, None)] == [True] + [
        False
    ] * 5
    assert grouping.members(1) == ["cat", "caf\udce9"]
    assert grouping.sizes.tolist() == [1, 2]
    assert list(grouping) == ["cat", "the", "caf\udce9"]
    with pytest.raises(KeyError, match="dog"):
        grouping["dog"]
    with pytest.raises(ValueError, match="no group 2"):
        grouping.members(2)
    sets = divgroup.Grouping([[1, 0], [2, 1]])
    assert (sets[1], sets.members(1), sets.sizes.tolist()) == ((2, 1), [0, 1], [1, 2, 1])
    assert repr(sets) == "<divgroup.Grouping of 2 ids in 3 groups, 2 each>"


@pytest.mark.parametrize("method", ["entropy", "context", "diverse"])
def test_freezing_is_the_command_lines(corpus, vectors_file, cli, saved, tmp_path, method):
    lines = corpus.read_bytes().splitlines(keepends=True)
    divgroup.group(divgroup.count(lines[:100]), groups=25).save(tmp_path / "old.tsv")
    (tmp_path / "new.txt").write_bytes(b"".join(lines[400:]))
    counts = divgroup.count(lines[400:], neighbours=True)
    vectors = vectors_file if method == "diverse" else None
    grown = divgroup.group(
        counts, method=method, vectors=vectors, groups=28, init=tmp_path / "old.tsv", freeze=True
    )
    flags = ["--method", method, "--groups=28", "--vectors", vectors_file, "--freeze"]
    assert saved(grown) == cli(
        "group", tmp_path / "new.txt", "--init", tmp_path / "old.tsv", *flags
    )
    copied = pickle.loads(pickle.dumps(grown))
    assert (copied.moved_words, copied.dropped_words) == (0, 0)
    assert copied.fresh_entropy_bits > copied.entropy_bits


@pytest.mark.parametrize("size", [60, 100, 150])
def test_token_ids_grow_from_a_matrix_of_any_length(size):
    random = np.random.default_rng(0)
    old = divgroup.group(random.integers(9, size=(100, 2)), groups=12, per_word=3)
    grown = divgroup.group(random.integers(9, size=(size, 2)), init=old, freeze=True)
    assert grown.words is None
    assert grown.group_of.shape == (max(size, 100), 3)
    assert (grown.group_of[:100] == old.group_of).all()
    assert grown.fresh_conditional_entropy_bits >= grown.conditional_entropy_bits


def test_vectors_by_row_follow_their_words(vocabulary):
    rows = np.random.default_rng(0).normal(size=(len(vocabulary), 5))
    old = divgroup.Grouping(np.arange(100) % 30, vocabulary.words[:-101:-1])
    by_row, by_word = (
        divgroup.group(vocabulary, method="diverse", vectors=vectors, init=old, freeze=True)
        for vectors in (rows, divgroup.Vectors(rows, vocabulary.words))
    )
    assert by_row == by_word


def test_a_start_that_is_not_frozen_says_what_changed():
    old = divgroup.Grouping([0, 0, 1], ["a", "b", "gone"])
    new = divgroup.group({"a": 1, "b": 1}, init=old)
    assert "1 moved (50.00% of the tokens), 1 dropped; freeze=True" in new.summary
    assert (new.moved_words, new.moved_share, new.dropped_words) == (1, 0.5, 1)
    with pytest.raises(ValueError, match="give it as init"):
        divgroup.group({"a": 1}, freeze=True)
    with pytest.raises(ValueError, match="by token id"):
        divgroup.group([1, 2, 3], init=old, freeze=True)


def test_ids_stay_as_they_are_and_noise_takes_the_next(tmp_path):
    grouping = divgroup.Grouping([1, -1, 4, 1, -1], list("abcde"))
    assert grouping.group_of.tolist() == [1, 5, 4, 1, 5]
    assert (grouping.sizes.tolist(), grouping.members(0)) == ([0, 2, 0, 0, 1, 2], [])
    assert grouping.encode("c new") == [4, 6]
    copied = pickle.loads(pickle.dumps(grouping))
    assert (copied, copied.groups) == (grouping, 6)
    grown = divgroup.group({"a": 3, "new": 1}, init=grouping, freeze=True)
    assert grown.group_of.tolist() == [1, 5, 4, 1, 5, 0]
    grown.save(tmp_path / "grown.tsv")
    assert (tmp_path / "grown.tsv").read_text().endswith("c\t4\nd\t1\ne\t5\nnew\t0\n")
    measured = divgroup.evaluate(grouping, corpus=["a b c d"], held_out=["a b"])
    assert (measured["empty_groups"], measured["recovery_error"]) == (3, 0)


def test_options_that_would_do_nothing_are_refused():
    for options in ({"entropy_slack": 0.1}, {"effort": 9}, {"method": "random", "tolerance": 1}):
        with pytest.raises(ValueError, match="does not work with the"):
            divgroup.group([3, 2, 1], groups=2, **options)
    assert "draws nothing" in divgroup.group([3, 2, 1], groups=2, seed=1).summary
    for options, message in (
        ({"method": "dpp", "lambda_": 0.9}, 'goes with `method="dips"`'),
        ({"method": "ssr", "facility_location": True}, 'goes with `method="dips"`'),
        ({"similarity": "cosine"}, "compares words' vectors"),
        ({"similarity": "cosine", "sigma": 2, "vectors": {"a": [1.0]}}, "cosine has none"),
    ):
        with pytest.raises(ValueError, match=message):
            divgroup.select("a", ["a", "b"], 1, **options)


def test_a_stored_selector_with_unused_settings_still_opens():
    selector = divgroup.Selector("dpp")
    expected = selector.select("a", ["b", "a"], 1)
    state = selector.__getstate__()
    selector.__setstate__({**state, "settings": {**state["settings"], "l1": 2, "sigma": 3}})
    assert selector.select("a", ["b", "a"], 1) == expected
