"""What divgroup 0.2.0 wrote still means the same. format2/make.py made the files."""

import json
import pickle
import runpy
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import divgroup

FOLDER = Path(__file__).with_name("format2")
MADE = runpy.run_path(str(FOLDER / "make.py"))
SETS, WORDS, LINES, ROWS = MADE["SETS"], MADE["WORDS"], MADE["LINES"], MADE["ROWS"]
PROGRAM = Path(divgroup.__file__).with_name("divgroup")


@pytest.mark.parametrize(
    ("name", "group_of", "words"),
    [
        *((f"{name}.groups", SETS, words) for name, words in WORDS.items()),
        ("sets.npy", SETS, None),
        ("single.npy", [1, 0, 2, 1], None),
    ],
)
def test_groupings(name: str, group_of: Any, words: list[str] | None) -> None:
    grouping = divgroup.Grouping.load(FOLDER / name)
    assert grouping.group_of.tolist() == group_of
    assert grouping.words == (words and tuple(words))
    command = [PROGRAM, "encode", "--grouping", FOLDER / name, "-", "--quiet"]
    encoded = subprocess.check_output(command, input=words[3] if words else "3", text=True)
    assert encoded == ",".join(map(str, np.ravel(group_of[3]))) + "\n"


@pytest.fixture(params=[2, 5])
def pickled(request: pytest.FixtureRequest) -> Any:
    return pickle.loads((FOLDER / f"protocol{request.param}.pickle").read_bytes())


def test_pickled_vocabularies(pickled: Any) -> None:
    counts = [("the", 5), ("hill", 3), ("rain", 3), ("on", 2), ("fell", 1)]
    plain, paired, ids = (pickled[f"vocabulary{kind}"] for kind in ("", "-neighbours", "-ids"))
    assert list(plain.items()) == list(paired.items()) == counts
    assert list(ids.items()) == [("0", 1), ("1", 1), ("2", 0), ("3", 3)]
    assert not plain.has_neighbours
    for old, new in [
        (paired, divgroup.count(lines=LINES, neighbours=True)),
        (ids, divgroup.count(ids=[[3, 1, 3], [0, 3]], neighbours=True)),
    ]:
        assert old.has_neighbours
        assert old.__getstate__() == new.__getstate__()


def test_pickled_groupings(pickled: Any) -> None:
    assert pickled["grouping"] == divgroup.Grouping(SETS, WORDS["plain"])
    made = pickled["grouping-made"]
    assert (made.words, made.groups, made.per_word) == (None, 4, 2)
    assert made.sizes.tolist() == [2, 2, 2, 2]
    assert (made.entropy_bits, made.bound_bits) == (2, 2)


def test_pickled_vectors(pickled: Any) -> None:
    assert pickled["vectors"].words == tuple(MADE["NAMES"])
    assert pickled["vectors-bare"].words is None
    for vectors in (pickled["vectors"], pickled["vectors-bare"]):
        assert divgroup.farthest_first(vectors, first=0).tolist() == [0, 1, 4, 3, 2]
        core = divgroup.coreset(vectors, metric="euclidean", first=0)
        assert core.picks.tolist() == [0, 4, 1, 2, 3]
        np.testing.assert_allclose(core.distances[1:], np.sqrt([1538, 97, 25, 1]), rtol=1e-5)


def test_a_pickled_coreset(pickled: Any) -> None:
    picks, distances, nearest = pickled["coreset"]
    assert isinstance(pickled["coreset"], divgroup.Coreset)
    assert (picks.tolist(), nearest.tolist()) == ([0, 4, 1], [0, 1, 0, 0, 4])
    np.testing.assert_allclose(distances, np.sqrt([np.inf, 1538, 97]), rtol=1e-5)


@pytest.mark.parametrize("name", ["bare", "dips", "dpp", "ssr"])
def test_pickled_selectors(pickled: Any, name: str) -> None:
    if name == "bare":
        fresh = divgroup.Selector("dips")
    elif name == "dips":
        fresh = MADE["make_selector"](name)
    else:  # these were stored with a lambda_, which only dips takes
        vectors = divgroup.Vectors(MADE["ROWS"], MADE["NAMES"])
        fresh = divgroup.Selector(name, vectors=vectors, sigma=0.5)
    task = ("rain on a hill", MADE["CANDIDATES"], 2)
    assert pickled[f"selector-{name}"].select(*task) == fresh.select(*task)


@pytest.mark.parametrize(
    ("name", "ids", "expected"),
    [
        ("ids", [2, 9, -100], [0, 3, 4, 4, -100, -100]),
        ("sum", [0, 1, 2, 3], [31, 2, 53, 74]),
        ("side-by-side", [0, 3], [20, 10, 40, 30]),
        ("unknown", [1, 4], [2, 50, 0, 100]),
    ],
)
def test_the_layers_load_their_state(name: str, ids: list[int], expected: list[float]) -> None:
    torch = pytest.importorskip("torch")
    # Another map of the same shape, so that the saved one must replace it.
    layer = MADE["make_layers"](divgroup.Grouping(SETS[::-1]))[name]
    layer.load_state_dict(torch.load(FOLDER / "layers.pt")[name])
    whole = torch.load(FOLDER / "whole-layers.pt", weights_only=False)[name]
    for loaded in (layer, whole, whole.to("cpu")):
        assert loaded(torch.tensor(ids)).flatten().tolist() == expected


@pytest.mark.parametrize("name", ["tied", "untied", "scaled", "scaled-shared"])
def test_saved_models_give_their_logits_and_save_again(name: str, tmp_path: Path) -> None:
    torch = pytest.importorskip("torch")
    if torch.__version__ < "2.4":
        pytest.skip("needs transformers")
    pytest.importorskip("transformers", minversion="5", reason="needs transformers")
    from divgroup.huggingface import from_pretrained

    expected = torch.tensor(json.loads((FOLDER / name / "logits.json").read_text()))
    first = from_pretrained(FOLDER / name)
    first.save_pretrained(tmp_path)
    for model in (first, from_pretrained(tmp_path)):
        torch.testing.assert_close(MADE["logits_of"](model), expected)
        is_tied = model.get_output_embeddings().weight is model.get_input_embeddings().weight
        assert is_tied == (name != "untied")
