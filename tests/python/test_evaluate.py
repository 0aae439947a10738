import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import divgroup


@pytest.mark.parametrize("method", ["random", "entropy"])
@pytest.mark.parametrize("inputs", ["", "counts", "corpus vectors", "counts corpus"])
def test_the_figures_are_the_command_lines(
    method: str,
    inputs: str,
    corpus: Path,
    vectors_file: Path,
    cli: Callable[..., bytes],
    tmp_path: Path,
) -> None:
    grouping, counts = tmp_path / "groups.tsv", tmp_path / "counts.tsv"
    cli("group", corpus, "--min-count", 2, "--method", method, "--groups", 30, "-o", grouping)
    cli("count", corpus, "--max-words", 100, "-o", counts)
    forms: dict[str, tuple[Any, list[object]]] = {
        "counts": (divgroup.Vocabulary.load(counts), ["--counts", counts]),
        "corpus": (corpus, [corpus]),
        "vectors": (vectors_file, ["--vectors", vectors_file]),
    }
    flags = [flag for name in inputs.split() for flag in forms[name][1]]
    expected = json.loads(cli("eval", "--grouping", grouping, "--json", "--scan", *flags))
    figures = divgroup.evaluate(
        grouping, scan=True, **{name: forms[name][0] for name in inputs.split()}
    )
    if inputs == "counts corpus":  # a Vocabulary does not know its file
        assert expected["sources"][-1]["name"] == str(counts)
        expected["sources"][-1]["name"] = figures["sources"][-1]["name"]
    assert json.dumps(figures) == json.dumps(expected)


def test_arrays_are_in_the_order_of_the_grouping() -> None:
    vectors = np.array([[1, 0], [0, 1], [1, 0], [-1, 0]])
    for words in (None, list("abcd")):
        grouping = divgroup.Grouping([0, 0, 1, 1], words)
        figures = divgroup.evaluate(grouping, [1, 3, 2, 2], vectors=vectors)
        assert figures["entropy_bits"] == pytest.approx(1)
        assert figures["mean_intra_distance"] == pytest.approx(1.5)


def test_ids_past_the_grouping_are_unknown() -> None:
    assert divgroup.evaluate(divgroup.Grouping([0, 1]), [1, 1, 6])["unknown_rate"] == 0.75
