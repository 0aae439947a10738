"""What divgroup 0.1.0 wrote still means the same. format1/make.py made the files."""

import json
import pickle
import runpy
import subprocess
from pathlib import Path
from typing import Any

import pytest

import divgroup

FOLDER = Path(__file__).with_name("format1")
MADE = runpy.run_path(str(FOLDER / "make.py"))
WORDS, counts_of, groups_of = MADE["WORDS"], MADE["counts_of"], MADE["groups_of"]
PROGRAM = Path(divgroup.__file__).with_name("divgroup")


def cli(*arguments: object, stdin: bytes = b"") -> bytes:
    return subprocess.check_output([PROGRAM, *map(str, arguments), "--quiet"], input=stdin)


def rows_of(table: bytes) -> list[tuple[bytes, int]]:
    lines = table.removeprefix(MADE["MARK"]).split(b"\n")[:-1]
    return [(word, int(value)) for word, value in (line.split(b"\t") for line in lines)]


def as_bytes(words: Any) -> list[bytes]:
    return [word.encode(errors="surrogateescape") for word in words]


@pytest.mark.parametrize("name", WORDS)
def test_python_reads_counts(name: str) -> None:
    vocabulary = divgroup.Vocabulary.load(FOLDER / f"{name}.counts")
    assert as_bytes(vocabulary.words) == WORDS[name]
    assert vocabulary.counts.tolist() == counts_of(WORDS[name])


@pytest.mark.parametrize("name", WORDS)
def test_python_reads_groupings(name: str) -> None:
    grouping = divgroup.Grouping.load(FOLDER / f"{name}.groups")
    assert as_bytes(grouping.words) == WORDS[name]
    assert grouping.encode(WORDS[name]) == groups_of(WORDS[name])


@pytest.mark.parametrize("name", WORDS)
def test_the_command_line_reads_counts(name: str, tmp_path: Path) -> None:
    words, report = WORDS[name], tmp_path / "report.json"
    table = cli("group", "--counts", FOLDER / f"{name}.counts", "--groups", 1, "--report", report)
    assert rows_of(table) == [(word, 0) for word in words]
    assert json.loads(report.read_text())["tokens"] == sum(counts_of(words))


@pytest.mark.parametrize("name", WORDS)
def test_the_command_line_reads_groupings(name: str) -> None:
    words, path = WORDS[name], FOLDER / f"{name}.groups"
    assert json.loads(cli("eval", "--grouping", path, "--json"))["words"] == len(words)
    group_of = dict(zip(words, groups_of(words), strict=True))
    # No word of a corpus holds a space or a byte-order mark.
    tokens = [word for word in words if b" " not in word and b"\xef\xbb\xbf" not in word]
    corpus = b"some plain text\n" * 10_000 + b" ".join(tokens)  # or it might pass for binary data
    last_line = cli("encode", "--grouping", path, "-", stdin=corpus).splitlines()[-1]
    assert list(map(int, last_line.split())) == [group_of[word] for word in tokens]


@pytest.mark.parametrize("name", ["mark", "utf16", "gzip", "bzip2", "pdf"])
def test_these_files_start_with_a_mark(name: str) -> None:
    start = MADE["MARK"] + MADE["FIRST_WORDS"][name]
    for kind in ("counts", "groups"):
        assert (FOLDER / f"first-{name}.{kind}").read_bytes().startswith(start)


def test_the_command_lines_own_files() -> None:
    counts = {"the": 5, "rain": 3, "hill": 2, "on": 2, "caf\udce9": 1, "fell": 1}
    assert list(divgroup.Vocabulary.load(FOLDER / "corpus.counts").items()) == list(counts.items())
    path, text = FOLDER / "corpus.groups", b"the rain hill on caf\xe9 fell snow"
    assert divgroup.Grouping.load(path).encode(text) == [0, 1, 2, 2, 1, 1, 3]
    assert cli("encode", "--grouping", path, "-", stdin=text) == b"0 1 2 2 1 1 3\n"


@pytest.mark.parametrize(("name", "groups"), [("ids", [0, 1, 2, 2, 2]), ("ids-alone", [1, 0, 2])])
def test_groupings_of_token_ids(name: str, groups: list[int]) -> None:
    path, ids = FOLDER / f"{name}.groups", list(range(len(groups)))
    grouping = divgroup.Grouping.load(path)
    assert grouping.words is None
    assert grouping.encode(ids) == groups
    encoded = cli("encode", "--grouping", path, "-", stdin=" ".join(map(str, ids)).encode())
    assert list(map(int, encoded.split())) == groups


def test_counts_of_token_ids() -> None:
    path = FOLDER / "ids.counts"
    assert divgroup.Vocabulary.load(path) == {"0": 0, "1": 4, "2": 1, "3": 2, "4": 1}
    table = cli("group", "--counts", path, "--groups", 1)
    assert [word for word, _ in rows_of(table)] == b"0 1 2 3 4".split()


@pytest.fixture(params=[2, 5])
def pickled(request: pytest.FixtureRequest) -> Any:
    return pickle.loads((FOLDER / f"protocol{request.param}.pickle").read_bytes())


def test_pickles_with_words(pickled: Any) -> None:
    words = WORDS["not-utf8"] + WORDS["control"]
    vocabulary, grouping = pickled["vocabulary"], pickled["grouping"]
    assert as_bytes(vocabulary.words) == as_bytes(grouping.words) == words
    assert vocabulary.counts.tolist() == counts_of(words)
    assert grouping.encode(words) == groups_of(words)
    assert (grouping.entropy_bits, grouping.bound_bits) == (None, None)
    assert len(pickled["vocabulary-empty"]) == 0


def test_pickles_with_ids(pickled: Any) -> None:
    assert pickled["vocabulary-ids"] == divgroup.Vocabulary.load(FOLDER / "ids.counts")
    grouping = pickled["grouping-ids"]
    assert (grouping.words, grouping.groups) == (None, 3)
    assert grouping.encode([0, 1, 2, 3, 4, 5]) == [0, 1, 2, 2, 2, 3]
    assert (grouping.entropy_bits, grouping.bound_bits) == (1, 1)


def test_pickled_selections(pickled: Any) -> None:
    dips, dpp, ssr = (pickled[f"selection-{method}"] for method in ("dips", "dpp", "ssr"))
    assert dips == divgroup.Selection([3, 0], 1.5858548243093575, None, None, True, 7)
    assert dpp == divgroup.Selection([3, 0], -1.5574233214284583, 0, None, True, 7)
    assert ssr == divgroup.Selection([2, 4], 1, None, 0.999999003467618, True, 7)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ids", [1, 0, 2, 1]),
        ("concat", [1, 20, 20, 2, 10, 10, 3, 30, 30, 4, 20, 20]),
        ("sum", [21, 12, 33, 24]),
        ("group", [20, 10, 30, 20]),
        ("interpolation", [10.5, 6, 16.5, 12]),
    ],
)
def test_the_layers_load_their_state(name: str, expected: list[float]) -> None:
    torch = pytest.importorskip("torch")
    # Another map of the same shape, so that the saved one must replace it.
    layer = MADE["make_layers"](divgroup.Grouping([0, 1, 1, 2]))[name]
    layer.load_state_dict(torch.load(FOLDER / "layers.pt")[name])
    whole = torch.load(FOLDER / "whole-layers.pt", weights_only=False)[name]
    for loaded in (layer, whole, whole.to("cpu")):
        assert loaded(torch.arange(4)).flatten().tolist() == expected
