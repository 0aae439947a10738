"""Sources, neighbours and several groups a word."""

import itertools
import json
import pickle
from collections import Counter

import numpy as np
import pytest
import scipy.sparse

import divgroup


@pytest.fixture
def shards(corpus, tmp_path):
    lines = corpus.read_bytes().splitlines(keepends=True)
    paths = [tmp_path / f"shard{number}.txt" for number in range(3)]
    for number, path in enumerate(paths):
        path.write_bytes(b"".join(lines[200 * number : 200 * (number + 1)]))
    return paths


@pytest.fixture
def matrix():
    random = np.random.default_rng(0)
    return random.poisson(random.lognormal(sigma=2, size=(400, 3)))


@pytest.mark.parametrize("method", ["entropy", "context"])
@pytest.mark.parametrize("per_word", [1, 3])
@pytest.mark.parametrize("each", [False, True])
def test_the_bytes_are_the_command_lines(shards, cli, saved, method, per_word, each):
    sources = [divgroup.count(shard, neighbours=method == "context") for shard in shards]
    grouping = divgroup.group(
        sources, method=method, groups=20, per_word=per_word, balance_each=each, pin="<pad>"
    )
    flags = ["--method", method, "--per-word", per_word, *["--balance-each"] * each]
    assert saved(grouping) == cli("group", *shards, "--groups=20", "--pin=<pad>", *flags)


def test_every_form_of_a_table_gives_the_same_grouping(matrix):
    expected = divgroup.group(matrix, groups=16, per_word=4)
    assert expected.group_of.shape == (400, 4)
    assert expected.conditional_entropy_bits <= expected.conditional_bound_bits
    for counts in (
        np.asfortranarray(matrix.astype(np.float32)),
        scipy.sparse.csr_matrix(matrix),
        scipy.sparse.coo_array(matrix),
        list(matrix.T),
        [dict(enumerate(column)) for column in matrix.T],
    ):
        assert divgroup.group(counts, groups=16, per_word=4) == expected
    summed = divgroup.group(matrix.sum(axis=1), groups=16, per_word=4)
    assert divgroup.group(matrix, groups=16, per_word=4, balance_each=False) == summed
    report = divgroup.evaluate(expected, matrix)
    assert report["conditional_entropy_bits"] == pytest.approx(expected.conditional_entropy_bits)
    assert [source["tokens"] for source in report["sources"]] == matrix.sum(axis=0).tolist()


def test_shards_pickle_and_add_up_in_any_order(shards, corpus):
    whole = divgroup.count(corpus, neighbours=True)
    expected = divgroup.group(whole, method="context", groups=30)
    parts = [pickle.loads(pickle.dumps(divgroup.count(path, neighbours=True))) for path in shards]
    for order in itertools.permutations(parts):
        assert pickle.dumps(sum(order)) == pickle.dumps(whole)
        assert divgroup.group(sum(order), method="context", groups=30) == expected


def test_context_takes_sequences_of_ids(tmp_path, cli):
    ids = (80 ** np.random.default_rng(0).random((300, 9))).astype(int)
    (tmp_path / "ids.txt").write_text("".join(" ".join(map(str, row)) + "\n" for row in ids))
    cli("group", tmp_path / "ids.txt", "--method=context", "--groups=9", "-o", tmp_path / "t.npy")
    expected = divgroup.Grouping.load(tmp_path / "t.npy")
    assert len(expected) == ids.max() + 1
    halves = [divgroup.count(ids=half, neighbours=True) for half in np.split(ids, 2)]
    for sequences in (ids, ids.tolist(), iter(ids), sum(halves)):
        assert divgroup.group(sequences, method="context", groups=9) == expected


def test_several_groups_a_word_save_pickle_and_encode(tmp_path):
    grouping = divgroup.Grouping([[0, 1], [2, 0], [1, 2]], ["a", "b", "c"])
    grouping.save(tmp_path / "sets.tsv")
    assert (tmp_path / "sets.tsv").read_text() == "a\t0\t1\nb\t2\t0\nc\t1\t2\n"
    assert divgroup.Grouping.load(tmp_path / "sets.tsv") == grouping
    assert pickle.loads(pickle.dumps(grouping)) == grouping
    assert grouping.encode("b new") == [[2, 0], [3, 3]]
    assert grouping.encode(np.array([[1], [7]]), unknown="reserve").tolist() == [[[2, 0]], [[3, 3]]]


def test_recovery_is_the_command_lines(shards, cli, tmp_path):
    path = tmp_path / "groups.tsv"
    cli("group", *shards[:2], "--groups=30", "-o", path)
    printed = json.loads(
        cli("eval", "--grouping", path, *shards[:2], "--held-out", shards[2], "--json")
    )
    assert 0 < printed["recovery_error"] < 1
    assert divgroup.evaluate(path, corpus=shards[:2], held_out=shards[2]) == printed
    lines = shards[2].read_bytes().splitlines()
    assert divgroup.evaluate(path, corpus=shards[:2], held_out=lines) == printed


def test_mistakes_get_a_clear_error(matrix):
    with pytest.raises(ValueError, match="per_word"):
        divgroup.group(matrix, groups=2, per_word=3)
    with pytest.raises(ValueError, match="at index 1 is empty"):
        divgroup.group(matrix * [1, 0, 1], groups=2)
    with pytest.raises(ValueError, match="at index 1 is empty"):
        divgroup.group([Counter("abc"), Counter()], groups=2)
    with pytest.raises(ValueError, match="neighbours=True"):
        divgroup.group(Counter("abc"), method="context", groups=2)
    with pytest.raises(ValueError, match="twice"):
        divgroup.Grouping([[0, 1], [1, 1]])
