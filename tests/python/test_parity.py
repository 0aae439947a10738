"""What the command line does, from Python and in its terms."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import divgroup


def test_devices_are_listed_and_checked(cli):
    found = divgroup.devices()
    assert found.instruction_set in found.instruction_sets
    assert bool(found.gpus) != bool(found.why_no_gpu)
    assert f"{found.threads} threads, {found.instruction_set}".encode() in cli("devices")
    results = divgroup.check_devices()
    assert (results[0].device, results[0].baseline) == ("cpu", "reference")
    assert all(result.same for result in results)


def test_marians_vocabulary_is_the_command_lines(cli, vocabulary, corpus, tmp_path):
    grouping = divgroup.group(vocabulary, groups=5)
    grouping.save(tmp_path / "groups")
    grouping.save_marian_vocabulary(tmp_path / "own.fsv", prefix="c")
    flags = ["--format", "marian", "--prefix", "c", "--marian-vocab", tmp_path / "cli.fsv"]
    cli("encode", "--grouping", tmp_path / "groups", corpus, *flags)
    assert (tmp_path / "own.fsv").read_bytes() == (tmp_path / "cli.fsv").read_bytes()


def test_evaluate_takes_lines(vocabulary, corpus, tmp_path):
    path = tmp_path / "groups"
    divgroup.group(vocabulary.prune(max_words=99), groups=9).save(path)
    expected = divgroup.evaluate(path, corpus=corpus)
    with corpus.open("rb") as lines:
        assert divgroup.evaluate(path, lines=lines) == expected
    assert divgroup.evaluate(path, corpus=corpus.read_bytes().splitlines()) == expected
    with pytest.raises(ValueError, match="paths or lines"):
        divgroup.evaluate(path, corpus=["train.en", "valid"])


def test_a_grouping_has_what_was_measured(vocabulary, table):
    start = divgroup.group(vocabulary, groups=9, method="random")
    grouping = divgroup.group(vocabulary, vectors=table, method="diverse", init=start)
    assert grouping.scans > 0
    measured = divgroup.evaluate(grouping, vectors=table)["mean_intra_distance"]
    assert pickle.loads(pickle.dumps(grouping)).mean_intra_distance == measured


@pytest.mark.parametrize(
    ("load", "text"),
    [
        ("Vocabulary", "7\ta\t30\n9\tb\t2\n"),
        ("Vocabulary", "5 10\n3 20\n"),
        ("Grouping", "0\ta\t9\n0\tb\t7\n"),
    ],
)
def test_the_call_that_a_message_suggests_reads_the_file(load, text, tmp_path):
    path = tmp_path / "table"
    path.write_text(text)
    with pytest.raises(ValueError, match=f"`{load}.load") as caught:
        getattr(divgroup, load).load(path)
    assert " --" not in str(caught.value)
    for call in re.findall(r"`([^`]+)`", str(caught.value)):
        assert len(eval(call, {**vars(divgroup), "path": path})) == 2


def test_shards_add_up_with_columns(tmp_path):
    paths = [tmp_path / name for name in "abc"]
    for path, text in zip(paths, ["7\tx\t3\n9\ty\t2\n", "", "4\ty\t5\n"], strict=True):
        path.write_text(text)
    assert divgroup.Vocabulary.load(paths, columns=(2, 3)) == {"x": 3, "y": 7}


def test_errors_name_keywords():
    with pytest.raises(ValueError, match="give that number with groups="):
        divgroup.group({"да": 2, "нет": 5})
    with pytest.raises(ValueError, match="lambda_ must be"):
        divgroup.Selector(lambda_=2)


def test_an_encoded_file_does_not_replace_its_corpus(tmp_path):
    path = tmp_path / "corpus"
    path.write_text("a\n")
    with pytest.raises(ValueError, match="same file"):
        divgroup.Grouping([0], ["a"]).encode_file(path, path)
    assert path.read_text() == "a\n"


@pytest.mark.parametrize("words", [None, ["a", "b", b"\xff", "d"]])
def test_vectors_pickle_exactly(words):
    matrix = np.random.default_rng(0).normal(size=(4, 5)) * [[1], [0], [1e-9], [1e9]]
    vectors = divgroup.Vectors(matrix, words)
    copy = pickle.loads(pickle.dumps(vectors))
    assert copy.words == vectors.words
    for metric in ["cosine", "euclidean"]:
        np.testing.assert_equal(*(divgroup.coreset(one, metric=metric) for one in (copy, vectors)))
    damaged = {**vectors.__getstate__(), "directions": bytes([1] * 80)}
    with pytest.raises(ValueError, match="damaged"):
        copy.__setstate__(damaged)


@pytest.mark.parametrize("vectors", [None, {"a": [1, 0], "b": [1, 1], "c": [0, 1]}, np.eye(3)])
def test_a_selector_pickles_with_its_options_and_vectors(vectors):
    similar = {} if vectors is None else {"similarity": "raw-gaussian", "sigma": 2}
    selector = divgroup.Selector(vectors=vectors, lambda_=0.9, **similar)
    ids = isinstance(vectors, np.ndarray)
    task = ([0, 1], [[0], [1, 2], [2]], 2) if ids else ("a b", ["a", "b c", "c"], 2)
    assert pickle.loads(pickle.dumps(selector)).select(*task) == selector.select(*task)


def test_the_package_has_its_generated_stub():
    stub = Path(divgroup.__file__).with_name("_core.pyi").read_text()
    assert all(name in stub for name in vars(divgroup._core) if not name.startswith("_"))
