"""The page that --html writes for order and medoids."""

import math
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

COMMANDS = ["order --limit", "medoids -k"]


class Page(HTMLParser):
    def __init__(self, path="page.html"):
        super().__init__()
        self.names, self.texts, self.dots = set(), [], {}
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self.texts).split())

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.names.update([tag, *given])
        if tag == "svg":
            self.size = [float(number) for number in given["viewbox"].split()[2:]]
        if tag == "g":
            self.group = self.dots.setdefault(given.get("class"), [])
        if tag == "circle":
            self.group.append(self.inside(given["cx"], given["cy"]))
        for point in given.get("points", "").split():
            self.inside(*point.split(","))

    def handle_data(self, data):
        self.texts.append(data)

    def inside(self, x, y):
        assert 0 <= float(x) <= self.size[0]
        assert 0 <= float(y) <= self.size[1]
        return float(x), float(y)

    def ends(self):
        """The mean and the worst distance of the picks."""
        return [float(end) for end in re.findall(r"ends at (\S+) for the picks", self.text)]


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("command", COMMANDS)
def test_the_page_shows_what_the_picks_reach(run, command, metric):
    rows = np.random.default_rng(0).normal(size=(200, 5))
    np.save("rows.npy", rows)
    line = f"{command} 20 --vectors rows.npy --metric {metric}"
    done = run(line, "--html", "page.html", "--assign", "nearest.tsv", "--threads", "3")
    assert done.out == run(line).out
    run(line, "--html", "plain.html", "--assign", "nearest.tsv", "--device", "reference")
    assert Path("page.html").read_bytes() == Path("plain.html").read_bytes()

    if metric == "cosine":
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    picks = [int(row) for row in done.out.split()]
    nearest = np.linalg.norm(rows[:, None] - rows[picks], axis=2).min(axis=1)
    if metric == "cosine":
        nearest = nearest**2 / 2
    page = Page()
    assert page.ends() == pytest.approx([nearest.mean(), nearest.max()], rel=5e-3)
    assert page.dots["picks"][::-1] == [page.dots["rows"][row] for row in picks]
    variances = np.linalg.eigvalsh(np.cov(rows.T))[::-1]
    shares = [float(share) for share in re.search(r"hold (\S+)% and (\S+)%", page.text).groups()]
    assert shares == pytest.approx(100 * variances[:2] / variances.sum(), abs=0.1)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("rows", "metric", "picks", "ends", "places"),
    [
        ([[3, 4]], "cosine", 1, [0, 0], 1),
        ([[3, 4]] * 5, "euclidean", 2, [0, 0], 1),
        ([[1, 3], [2, 6], [0.7, 2.1]], "cosine", 1, [0, 0], 1),
        ([[0, 0]] * 3, "euclidean", 1, [0, 0], 1),
        ([[0, 0], [1, 0], [0, 0], [0, 1]], "cosine", 1, [0.5, 1], 2),
        ([[-2], [5]], "cosine", 1, [1, 2], 2),
        ([[-2], [5]], "euclidean", 1, [3.5, 7], 2),
        ([[0], [1e300]], "euclidean", 1, [5e299, 1e300], 2),
        ([[0], [1e-200]], "euclidean", 1, [5e-201, 1e-200], 2),
    ],
)
def test_rows_that_span_no_plane_lie_on_a_level_line(
    run, command, rows, metric, picks, ends, places
):
    np.save("rows.npy", np.array(rows, float))
    run(f"{command} {picks} --vectors rows.npy --metric {metric} --html page.html")
    page = Page()
    assert page.ends() == pytest.approx(ends, abs=0)
    assert len(set(page.dots["rows"])) == places
    assert len({y for _, y in page.dots["rows"]}) == 1
    assert not re.search(r"\b(nan|inf)\b", page.text)


@pytest.mark.parametrize("flags", ["--vectors vectors.txt --limit 0", "--vectors zeros.npy"])
def test_without_a_pick_that_has_a_vector_the_page_says_so(run, flags):
    np.save("zeros.npy", np.zeros((3, 2)))
    run(f"order {flags} --html page.html")
    assert "nothing to draw" in Page().text


def test_the_start_counts_in_the_curves_and_is_not_drawn(run):
    Path("start").write_text("a\nzero\na\nb\n")
    assert run("order --vectors vectors.txt --start start --limit 1 --html page.html").out == "c\n"
    page = Page()
    left = 1 - math.sqrt(0.5)
    assert page.ends() == pytest.approx([left / 4, left], rel=5e-3)
    assert "Up to 2, the picks are those of the start" in page.text
    assert len(page.dots["picks"]) == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_names_stay_text(run, command):
    names = [b"</title><script>", b'"><img/src=x>', b"&amp;", b"caf\xe9", ("a" + "é" * 40).encode()]
    Path("names").write_bytes(b"\n".join(names))
    np.save("<b>.npy", np.eye(5))
    run(f"{command} 5 --vectors <b>.npy --words names --html page.html")
    page = Page()
    assert not page.names & {"script", "img", "b", "link", "src", "href"}
    shown = {"</title><script>", '"><img/src=x>', "&amp;", "caf\ufffd", "a" + "é" * 30 + "…"}
    assert shown | {"Picks <b>.npy"} <= set(page.texts)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "flags",
    [
        "vectors.txt",
        "out -o out",
        "out --assign out",
        "-",
        "out.pdf",
        "counts.tsv --scores counts.tsv",
    ],
)
def test_the_page_takes_the_place_of_no_other_file(run, command, flags):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run(f"{command} 2 --vectors vectors.txt --html {flags}", status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
