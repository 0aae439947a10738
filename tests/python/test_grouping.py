from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import divgroup

Bytes = Callable[..., bytes]
BY_ID = divgroup.Grouping([2, 0, 1, 0])


@pytest.mark.parametrize("unknown", ["reserve", "hash"])
def test_encoding_is_the_command_lines(
    unknown: str, corpus: Path, cli: Bytes, tmp_path: Path
) -> None:
    grouping = divgroup.group(divgroup.count(corpus, min_count=2), groups=13)
    grouping.save(tmp_path / "groups.tsv")
    command = ["encode", "--grouping", tmp_path / "groups.tsv", corpus, "--unknown", unknown]
    expected = [[int(id_) for id_ in line.split()] for line in cli(*command).splitlines()]
    lines = corpus.read_bytes().splitlines()
    assert [grouping.encode(line, unknown=unknown) for line in lines] == expected
    assert grouping.encode([line.split() for line in lines], unknown=unknown) == expected
    assert grouping.encode(b" ".join(lines * 4), unknown=unknown) == [
        i for ids in expected * 4 for i in ids
    ]

    grouping.encode_file(corpus, tmp_path / "out", format="marian", unknown=unknown, prefix="c")
    assert (tmp_path / "out").read_bytes() == cli(*command, "--format", "marian", "--prefix", "c")


def test_ids_keep_their_shape_and_container() -> None:
    assert BY_ID.encode(0) == 2
    assert BY_ID.encode([]) == []
    assert BY_ID.encode([[0, 1, 2], [3], []]) == [[2, 0, 1], [0], []]
    encoded = BY_ID.encode(np.array([[0, 1], [2, 3]], np.uint16).T)
    assert (encoded.tolist(), encoded.dtype.name) == ([[2, 1], [0, 0]], "int64")
    assert BY_ID.encode(np.array(["0", "2"])).tolist() == [2, 1]


def test_tensors_of_ids_give_tensors(torch: Any) -> None:
    encoded = BY_ID.encode(torch.tensor([[0, 2]], dtype=torch.int32))
    assert (encoded.tolist(), encoded.dtype) == ([[2, 1]], torch.int64)
    assert BY_ID.encode(torch.tensor(2)).item() == 1
    assert BY_ID.encode(list(torch.tensor([0, 2]))) == [2, 1]


def test_unknown_ids_are_treated_as_unknown_words() -> None:
    assert BY_ID.encode([0, 4]) == [2, 3]
    assert BY_ID.encode([0, 9], unknown="hash") == BY_ID.encode("0 9", unknown="hash")
    assert divgroup.Grouping([0, 1], ["a", "2"]).encode([2]) == [2]
    with pytest.raises(ValueError, match="not in the grouping"):
        BY_ID.encode([4], unknown="error")
    with pytest.raises(ValueError, match="entry 1 is -100"):
        BY_ID.encode([0, -100])


def test_what_only_looks_like_a_list_of_words() -> None:
    grouping = divgroup.Grouping([0, 1, 1], ["a", "b", "new york"])
    with pytest.raises(ValueError, match=r"'b a' may be.*split=True.*split=False"):
        grouping.encode(["a", "b a"])
    assert grouping.encode(["a", "b a"], split=True) == [[0], [1, 0]]
    assert grouping.encode(["a", "b a"], split=False) == [0, 2]
    assert grouping.encode(["a", "new york"]) == [0, 1]
    with pytest.raises(TypeError, match="input_ids"):
        BY_ID.encode({"input_ids": [0, 1]})


def test_what_cannot_be_the_groupings_own_is_refused() -> None:
    of_words = divgroup.Grouping([0, 1], ["a", "b"])
    assert of_words.encode([1, 0, 2]) == [1, 0, 2]
    with pytest.raises(ValueError, match="tokenizer's ids"):
        of_words.encode(np.array([[1, 2023]]))
    assert of_words.encode([1, 2023], unknown="reserve") == [1, 2]
    with pytest.raises(ValueError, match="is of token ids"):
        BY_ID.encode("0 cat")
    assert BY_ID.encode("0 cat", unknown="reserve") == [2, 3]
    assert "cat" not in BY_ID


def test_sockeye_gets_a_file_for_each_factor(tmp_path: Path) -> None:
    (tmp_path / "text").write_text("a b\n\nb\n")
    grouping = divgroup.Grouping([[0, 1], [2, 0]], ["a", "b"])
    grouping.encode_file(tmp_path / "text", tmp_path / "ids", format="sockeye")
    written = {path.name: path.read_text() for path in tmp_path.glob("ids*")}
    assert written == {"ids.1": "0 2\n\n2\n", "ids.2": "1 0\n\n0\n"}


def test_ids_are_refused_where_the_words_are_other_numbers() -> None:
    grouping = divgroup.group(divgroup.count(["7 7 1"]), groups=2)
    assert sorted(grouping.encode("7 1")) == [0, 1]
    with pytest.raises(ValueError, match="words are numbers"):
        grouping.encode([1])


@pytest.mark.parametrize("groups", [1, 7, 40])
def test_a_grouping_of_ids_loads_as_one(groups: int, tmp_path: Path) -> None:
    grouping = divgroup.group(np.arange(40), groups=groups)
    grouping.save(tmp_path / "ids.tsv")
    loaded = divgroup.Grouping.load(tmp_path / "ids.tsv")
    assert (loaded, loaded.words, loaded.groups) == (grouping, None, groups)
    assert loaded.encode(list(range(40))) == grouping.group_of.tolist()


def test_a_grouping_of_words_loads(vocabulary: divgroup.Vocabulary, tmp_path: Path) -> None:
    grouping = divgroup.group(vocabulary, groups=5)
    grouping.save(tmp_path / "words.tsv")
    loaded = divgroup.Grouping.load(tmp_path / "words.tsv")
    assert (loaded, loaded.words, loaded.entropy_bits) == (grouping, vocabulary.words, None)
    assert loaded != divgroup.Grouping(grouping.group_of)
    assert not grouping.group_of.flags.writeable
    assert not loaded.group_of.flags.writeable


@pytest.mark.parametrize("group_of", [[], [0, 10**8], [0, 2**32], [-2]])
def test_ids_that_cannot_be_groups_are_refused(group_of: list[int]) -> None:
    with pytest.raises(ValueError, match="group"):
        divgroup.Grouping(group_of)


def test_file_errors_are_pythons_own(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match=r"absent\\xff"):
        divgroup.Grouping.load(tmp_path / "absent\udcff")
    with pytest.raises(IsADirectoryError):
        divgroup.Grouping.load(tmp_path)
    with pytest.raises(FileNotFoundError, match="make its folder"):
        BY_ID.save(tmp_path / "absent" / "ids.tsv")


def test_warnings_point_at_the_caller(tmp_path: Path) -> None:
    grouping = divgroup.Grouping(list(range(4000)), [f"w{word}" for word in range(4000)])
    with pytest.warns(UserWarning, match="stall") as caught:
        grouping.save_marian_vocabulary(tmp_path / "many.fsv")
    assert caught[0].filename == __file__
