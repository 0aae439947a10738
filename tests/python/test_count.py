import gzip
import pathlib
import re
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
    assert divgroup.count(["a b", "\ufeffa"]) == {"a": 2, "b": 1}


def test_paths_are_told_from_lines(tmp_path: Path) -> None:
    plain, packed = tmp_path / "part-0", tmp_path / "part-1.gz"
    plain.write_text("a b")
    packed.write_bytes(gzip.compress(b"a"))
    assert divgroup.count([str(plain), str(packed)]) == {"a": 2, "b": 1}
    assert divgroup.count(tmp_path.glob("part-*")) == {"a": 2, "b": 1}
    assert divgroup.count(lines=[str(plain)]) == {str(plain): 1}
    assert divgroup.count([]) == {}
    with pytest.raises(FileNotFoundError, match=r"mistyped\.txt"):
        divgroup.count([Path("mistyped.txt")])


@pytest.mark.parametrize("items", [["train.en"], ["a", "b"], ["here", "a b"], ["a b", "here"]])
def test_two_readings_show_a_call_for_each(
    items: list[str], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    Path("here").write_text("x y")
    with pytest.raises(ValueError, match="paths or lines") as caught:
        divgroup.count(items)
    as_paths, as_lines = re.findall("`([^`]+)`", str(caught.value))
    scope = {"count": divgroup.count, "pathlib": pathlib, "corpus": items}
    assert eval(f"count({as_lines})", scope) == Counter(" ".join(items).split())
    with pytest.raises(FileNotFoundError):
        eval(f"count({as_paths})", scope)


def test_held_out_text_has_its_own_call_for_lines() -> None:
    grouping = divgroup.Grouping([0, 1], ["a", "b"])
    with pytest.raises(ValueError, match="held_out may be") as caught:
        divgroup.evaluate(grouping, lines=["a b"], held_out=["a", "b"])
    call = f"evaluate(grouping, lines=['a b'], {re.findall('`([^`]+)`', str(caught.value))[1]})"
    scope = {"evaluate": divgroup.evaluate, "grouping": grouping, "held_out": ["a", "b"]}
    assert eval(call, scope)["held_out_tokens"] == 2


def test_a_mapping_is_no_corpus() -> None:
    documents = {"first": "a b", "second": "a"}
    with pytest.raises(TypeError, match=r"corpus\.values\(\)"):
        divgroup.count(documents)
    with pytest.raises(TypeError, match=r"lines\.values\(\)"):
        divgroup.count(lines=documents)
    assert divgroup.count(documents.values()) == {"a": 2, "b": 1}


def test_json_lines_need_their_field_in_files_and_in_lines(tmp_path: Path) -> None:
    path = tmp_path / "records"
    path.write_text('{"id": 1, "body": "a b"}\n{"id": 2, "body": "a"}\n')
    grouping = divgroup.Grouping([0, 1], ["a", "b"])
    sources: list[Any] = [path, path.read_text().splitlines(keepends=True)]
    for source in sources:
        with pytest.raises(ValueError, match='`field="body"`'):
            divgroup.count(source)
        with pytest.raises(ValueError, match='`field="body"`'):
            divgroup.evaluate(grouping, lines=["a b"], held_out=source)
        assert divgroup.count(source, field="body", neighbours=True) == {"a": 2, "b": 1}
        assert divgroup.count(source, corpus_format="text")['{"id":'] == 2
        figures = divgroup.evaluate(grouping, corpus=source, held_out=["b a"], field="body")
        assert (figures["tokens"], figures["held_out_tokens"]) == (3, 2)
    with pytest.raises(ValueError, match="line 3: the record has no string"):
        divgroup.count([*sources[1], "{}"], field="body")
    grouping.encode_file(path, tmp_path / "ids", field="body")
    assert (tmp_path / "ids").read_text() == "0 1\n0\n"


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
