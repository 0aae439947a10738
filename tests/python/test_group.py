import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import divgroup

Bytes = Callable[..., bytes]


@pytest.mark.parametrize("groups", [None, 17])
@pytest.mark.parametrize(
    "method", ["entropy", "distance", "diverse", "random", "poisson", "gaussian"]
)
def test_every_method_gives_the_command_lines_bytes(
    method: str,
    groups: int | None,
    corpus: Path,
    vectors_file: Path,
    cli: Bytes,
    saved: Bytes,
    tmp_path: Path,
) -> None:
    grouping = divgroup.group(
        divgroup.count(corpus),
        vectors=vectors_file,
        method=method,
        groups=groups,
        seed=5,
        pin=["<pad>", b"</s>"],
    )
    flags = ["--vectors", vectors_file, "--method", method, "--seed", 5, "--report", tmp_path / "r"]
    flags += ["--pin", "<pad>", "--pin", "</s>", *(["--groups", groups] if groups else [])]
    assert saved(grouping) == cli("group", corpus, *flags)
    report = json.loads((tmp_path / "r").read_text())
    assert grouping.groups == report["groups"]
    assert grouping.entropy_bits == report["entropy_bits"]
    assert grouping.bound_bits == report["entropy_bound_bits"]


def test_diverse_takes_its_effort_and_slack(
    corpus: Path, vectors_file: Path, cli: Bytes, saved: Bytes
) -> None:
    options: dict[str, Any] = {"vectors": vectors_file, "method": "diverse", "groups": 17}
    plain = divgroup.group(divgroup.count(corpus), **options)
    tuned = divgroup.group(divgroup.count(corpus), effort=2, entropy_slack=0.1, **options)
    flags = ["--vectors", vectors_file, "--method", "diverse", "--groups", 17]
    assert saved(tuned) == cli("group", corpus, *flags, "--effort", 2, "--entropy-slack", 0.1)
    assert plain.entropy_bits is not None
    assert tuned.entropy_bits is not None
    assert plain.entropy_bits - 0.1 <= tuned.entropy_bits < plain.entropy_bits


def test_a_counter_is_ordered_as_its_corpus(corpus: Path, cli: Bytes, saved: Bytes) -> None:
    tokens = corpus.read_bytes().split()
    expected = cli("group", corpus, "--groups", 17)
    for some in (tokens, [token.decode(errors="surrogateescape") for token in reversed(tokens)]):
        assert saved(divgroup.group(counts=Counter(some), groups=17)) == expected


def test_a_mapping_is_ordered_by_falling_count_then_bytes() -> None:
    assert divgroup.group({"b": 1, "z": 0, "c": 5, "a": 1}, groups=2).words == ("c", "a", "b", "z")


def test_a_mapping_with_integer_keys_is_indexed_by_id() -> None:
    assert divgroup.group(Counter([4, 1, 1]), groups=2) == divgroup.group([0, 2, 0, 0, 1], groups=2)
    assert len(divgroup.group(Counter([1, 2]), vectors=np.eye(5), groups=2)) == 5


@pytest.mark.parametrize(
    "dtype", ["i1", "u1", "i2", ">i4", "u4", "i8", ">i8", "u8", "f2", "f4", "f8"]
)
def test_counts_of_any_type_and_stride(dtype: str) -> None:
    counts = np.random.default_rng(0).integers(0, 100, 60)
    strided = np.repeat(counts[::-1], 2).astype(dtype)[::-2]
    strided.flags.writeable = False
    assert divgroup.group(strided, groups=7) == divgroup.group(counts, groups=7)


def test_int64_counts_are_not_copied() -> None:
    counts = np.arange(10)
    assert np.shares_memory(counts, divgroup._arrays.whole_list("counts", counts))


@pytest.mark.parametrize("bad", [-1, -1.0, 0.5, np.nan, np.inf, 1e30, 2**53, 2**70])
def test_counts_that_are_not_counts(bad: float) -> None:
    for counts in ([3, bad], {"a": 3, "b": bad}):
        with pytest.raises(ValueError, match="counts"):
            divgroup.group(counts, groups=1)


def test_pins_by_id_and_by_word(vocabulary: divgroup.Vocabulary) -> None:
    ids = [vocabulary.words.index(word) for word in ("</s>", "<pad>")]
    group_of = divgroup.group(vocabulary.counts, groups=9, pin=np.array(ids)).group_of
    assert [np.flatnonzero(group_of == group).tolist() for group in (0, 1)] == [ids[:1], ids[1:]]
    by_word = divgroup.group(vocabulary, groups=9, pin=["</s>", "<pad>"])
    assert np.array_equal(by_word.group_of, group_of)
    assert divgroup.group(vocabulary, groups=9, pin="<pad>").encode("<pad>") == [0]


def test_init_is_the_command_lines(corpus: Path, cli: Bytes, saved: Bytes, tmp_path: Path) -> None:
    start = tmp_path / "start.tsv"
    cli("group", corpus, "--method", "random", "--groups", 11, "-o", start)
    grouping = divgroup.group(divgroup.count(corpus, min_count=2), init=start)
    assert saved(grouping) == cli("group", corpus, "--min-count", 2, "--init", start)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"groups": 4}, ValueError, "3 words"),
        ({"groups": 0}, ValueError, "groups"),
        ({"groups": -1}, ValueError, "groups must be from 0"),
        ({"groups": 1.5}, TypeError, "groups must be an integer"),
        ({"groups": None}, ValueError, "give the number of groups"),
        ({"method": "best"}, ValueError, "none of entropy, distance"),
        ({"method": "distance"}, ValueError, "needs word vectors"),
        ({"device": "tpu"}, ValueError, "none of auto, cpu"),
        ({"device": "cuda:999"}, RuntimeError, "GPU|driver|CUDA"),
        ({"pin": ["a"]}, ValueError, "give its id"),
        ({"pin": [3]}, ValueError, "cannot pin"),
        ({"counts": {"a": 1}, "pin": "b"}, ValueError, "not among"),
        ({"counts": None}, TypeError, "counts or vectors"),
        ({"counts": "corpus.txt"}, TypeError, r"divgroup\.count"),
        ({"counts": ["a", "b"]}, TypeError, r"divgroup\.count"),
        ({"counts": np.array(["a", "b"])}, TypeError, "whole numbers"),
        ({"counts": [[[1, 2]]]}, ValueError, "one dimension"),
        ({"counts": {10**12: 1}}, ValueError, "limit"),
        ({"vectors": np.eye(2)}, ValueError, "3 tokens but 2 vectors"),
        ({"vectors": {"a": [1.0]}}, ValueError, "none of the 3"),
        ({"counts": {"a": 1, "b": 2}, "vectors": np.eye(2)}, ValueError, "which row"),
    ],
)
def test_errors_name_the_cause(
    options: dict[str, Any], error: type[Exception], message: str
) -> None:
    arguments: dict[str, Any] = {"counts": [3, 2, 1], "groups": 2, **options}
    with pytest.raises(error, match=message):
        divgroup.group(**arguments)
