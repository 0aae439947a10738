import gzip
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import divgroup

Bytes = Callable[..., bytes]


def test_counts_are_the_command_lines(corpus: Path, cli: Bytes, saved: Bytes) -> None:
    assert saved(divgroup.count(corpus)) == cli("count", corpus)
    pruned = divgroup.count(str(corpus), min_count=3, max_words=50)
    assert saved(pruned) == cli("count", corpus, "--min-count", 3, "--max-words", 50)


def test_lines_count_as_their_file(corpus: Path, vocabulary: divgroup.Vocabulary) -> None:
    lines = corpus.read_bytes().split(b"\n")
    with corpus.open(encoding="utf-8", errors="surrogateescape") as file:
        sources: list[Any] = [lines, iter(lines), file]
        for source in sources:
            assert list(divgroup.count(source).items()) == list(vocabulary.items())


def test_lines_past_one_piece_are_all_counted() -> None:
    counted = divgroup.count(f"word{line % 7} and more" for line in range(140_000))
    assert counted == {"and": 140_000, "more": 140_000} | {f"word{i}": 20_000 for i in range(7)}


def test_a_byte_order_mark_is_dropped_from_lines() -> None:
    assert divgroup.count(["\ufeffa a"]) == divgroup.count([b"\xef\xbb\xbfa a"]) == {"a": 2}


def test_paths_are_told_from_lines(tmp_path: Path) -> None:
    plain, packed = tmp_path / "part-0", tmp_path / "part-1.gz"
    plain.write_text("a b")
    packed.write_bytes(gzip.compress(b"a"))
    assert divgroup.count([str(plain), str(packed)]) == {"a": 2, "b": 1}
    assert divgroup.count(tmp_path.glob("part-*")) == {"a": 2, "b": 1}
    assert divgroup.count(lines=[str(plain)]) == {str(plain): 1}
    assert divgroup.count([]) == {}
    with pytest.raises(FileNotFoundError, match=r"mistyped\.txt"):
        divgroup.count(["mistyped.txt"])


def test_lines_must_be_text() -> None:
    with pytest.raises(TypeError, match="str or bytes, not list"):
        divgroup.count([["a", "b"]])  # type: ignore[arg-type]


def test_any_bytes_round_trip(corpus: Path, vocabulary: divgroup.Vocabulary) -> None:
    as_bytes = {word.encode(errors="surrogateescape"): count for word, count in vocabulary.items()}
    assert as_bytes == Counter(corpus.read_bytes().split())
    assert vocabulary[b"x\xff"] == vocabulary["x\udcff"] == 1


def test_shards_add_up_to_the_whole(corpus: Path, vocabulary: divgroup.Vocabulary) -> None:
    lines = corpus.read_bytes().split(b"\n")
    shards = [divgroup.count(lines[start::3]) for start in range(3)]
    for whole in (sum(shards), shards[2] + shards[0] + shards[1]):
        assert isinstance(whole, divgroup.Vocabulary)
        assert list(whole.items()) == list(vocabulary.items())


def test_a_vocabulary_keeps_its_order_until_it_is_added(tmp_path: Path) -> None:
    divgroup.Vocabulary(["b", b"a"], [1, 2]).save(tmp_path / "counts.tsv")
    loaded = divgroup.Vocabulary.load(tmp_path / "counts.tsv")
    assert (loaded.words, loaded.counts.tolist(), loaded.total) == (("b", "a"), [1, 2], 3)
    assert list((loaded + Counter("bcc")).items()) == [("a", 2), ("b", 2), ("c", 2)]


def test_repeated_words_are_refused() -> None:
    with pytest.raises(ValueError, match="'a' is there twice"):
        divgroup.Vocabulary(["a", b"a"], [1, 2])


def test_counts_are_read_only_and_outlive_their_vocabulary() -> None:
    counts = divgroup.count(["a a b"]).counts
    assert divgroup.count(["x x x y y y"]).total == 6
    assert counts.tolist() == [2, 1]
    assert not counts.flags.writeable
