"""html= of farthest_first, coreset and medoids."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import divgroup

CALLS = [
    (partial(divgroup.farthest_first, limit=9), ["order", "--limit", "9"]),
    (partial(divgroup.coreset, limit=9), ["order", "--limit", "9"]),
    (partial(divgroup.medoids, k=9), ["medoids", "-k", "9"]),
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    np.save("rows.npy", random.normal(size=(2100, 4)))
    np.savetxt("scores", random.random(2100))


@pytest.mark.parametrize(("call", "line"), CALLS)
def test_the_page_is_the_command_lines(cli, call, line):
    cli(*line, "--vectors", "rows.npy", "--scores", "scores", "--seed", "4", "--html", "cli.html")
    expected = Path("cli.html").read_text()
    assert "2,000 of the 2,100 rows" in expected
    call("rows.npy", scores="scores", seed=4, html="file.html")
    assert Path("file.html").read_text() == expected
    call(np.load("rows.npy"), scores="scores", seed=4, threads=1, html=Path("array.html"))
    assert Path("array.html").read_text() == expected.replace("rows.npy", "")


@pytest.mark.parametrize("call", [call for call, _ in CALLS])
def test_the_page_does_not_replace_an_input(call):
    Path("vectors").write_text("".join(f"w{row} {row}.5 1\n" for row in range(2100)))
    for name in ("vectors", "scores"):
        before = Path(name).read_bytes()
        with pytest.raises(ValueError, match="same file"):
            call("vectors", scores="scores", html=name)
        assert Path(name).read_bytes() == before


def test_the_page_does_not_replace_the_start():
    Path("start").write_text("7\n")
    with pytest.raises(ValueError, match="same file"):
        divgroup.farthest_first("rows.npy", start=Path("start"), html="start")
