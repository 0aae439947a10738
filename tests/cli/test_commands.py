"""What each command writes."""

import gzip
import json
import math
import re
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

MILLION_WORDS = Path("/usr/share/dictd/freedict-deu-eng.dict.dz")


def table(text):
    return {word: int(value) for word, value in (line.split("\t") for line in text.splitlines())}


def test_count_reads_files_and_standard_input_and_prunes(run):
    result = run("count corpus.txt - --min-count 3", stdin=gzip.compress(b"e z e\n"))
    assert result.out == "e\t4\na\t3\nb\t3\n"
    assert "3 of 6" in result.err
    assert run("count corpus.txt --max-words 1 --quiet").err == ""


def test_group_balances_loads_and_reports_the_bound(run):
    result = run("group corpus.txt --groups 2 --report report.json")
    group_of = table(result.out)
    assert list(group_of) == ["a", "b", "c", "d", "e"]
    assert group_of["a"] == group_of["b"] != group_of["c"] == group_of["d"] == group_of["e"]
    report = json.loads(Path("report.json").read_text())
    assert report["entropy_bits"] == report["entropy_bound_bits"] == pytest.approx(1)
    assert "1.000000 bits" in result.err


def test_vocabulary_order_is_a_single_files_own_and_otherwise_by_count(run):
    def words(inputs):
        return list(table(run(f"group {inputs} --groups 2").out))

    assert words("--counts counts.tsv") == ["e", "a", "b", "c", "d"]
    assert words("--vectors vectors.txt") == ["a", "b", "zero", "c", "d"]
    assert words("--counts counts.tsv --counts counts.tsv") == ["a", "b", "c", "d", "e"]
    assert words("--counts counts.tsv corpus.txt") == ["a", "b", "c", "d", "e"]


@pytest.mark.parametrize(
    "method",
    ["entropy", "distance", "diverse", "random", "poisson", "gaussian"],
)
def test_every_method_gives_the_same_bytes_on_every_device(run, method):
    line = f"group corpus.txt --vectors vectors.txt --groups 3 --seed 5 --method {method} --pin d"
    outputs = {run(f"{line} --device {device}").out for device in ("auto", "cpu", "reference")}
    assert len(outputs) == 1
    assert [word for word, group in table(outputs.pop()).items() if group == 0] == ["d"]


def test_distance_puts_words_without_vectors_last_and_counts_them(run):
    result = run("group corpus.txt --vectors vectors.txt --method distance --groups 5")
    assert table(result.out)["e"] == 4
    assert re.search(r"words with vectors +4 of 5", result.err)


def test_diverse_pairs_opposite_words_at_the_same_entropy(run):
    Path("compass.txt").write_text("n 0 1\ns 0 -1\ne 1 0\nw -1 0\n")
    line = "group --vectors compass.txt --groups 2 --method diverse --report report.json"
    for effort, distance in ((0, 1), (9, 2)):
        run(f"{line} --effort {effort}")
        report = json.loads(Path("report.json").read_text())
        assert report["entropy_gap_bits"] == 0
        assert report["mean_intra_distance"] == pytest.approx(distance)


def test_init_places_new_words_and_counts_vanished_ones(run):
    Path("old.txt").write_text("a : 1\nb : 0\ngone : 2\n")
    result = run("group corpus.txt --init old.txt")
    assert set(table(result.out).values()) == {0, 1, 2}
    assert "1 dropped" in result.err


def test_order_lists_words_farthest_first(run):
    assert run("order --vectors vectors.txt --first a").out == "a\nc\nb\nd\nzero\n"
    assert run("order --vectors vectors.txt --first b --limit 2").out == "b\na\n"


def test_encode_reads_standard_input_and_counts_unknown_words(run):
    result = run("encode --grouping groups.tsv", stdin=b"a b\n\nnew e")
    assert result.out == "0 1\n\n2 0\n"
    assert re.search(r"unknown tokens +1 of 4 .* id 2", result.err)
    result = run("encode --grouping groups.tsv - --format marian --marian-vocab v.fsv", stdin=b"b")
    assert result.out == "b|g1\n"
    assert "b : _lemma _has_g\n" in Path("v.fsv").read_text()


def test_eval_measures_and_scans(run):
    line = "eval --grouping groups.tsv corpus.txt - --vectors vectors.txt --scan --json"
    figures = json.loads(run(line, stdin=b"\xff a\n").out)
    assert (figures["words"], figures["groups"], figures["unknown_tokens"]) == (5, 2, 1)
    assert figures["entropy_bits"] == pytest.approx(
        -sum(n * math.log2(n / 13) for n in (8, 5)) / 13
    )
    assert figures["mean_intra_distance"] == pytest.approx((2 + 1 - math.sqrt(0.5)) / 2)
    assert figures["bigrams"] == {"distinct": 9, "distinct_encoded": 5}
    assert figures["scan"]["best_move_or_exchange"]["gain_bits"] > 0
    assert figures["scan"]["best_add_or_swap"]["word"] == "\ufffd"
    assert "best move or exchange" in run("eval --grouping groups.tsv corpus.txt --scan").out


def test_the_html_page_is_valid_utf8_and_words_stay_text(run):
    words = [b"<script>alert(1)</script>", b'"><img/src=x>', b"&amp;", b"caf\xe9", b"\x1b[0m"]
    Path("<b>.tsv").write_bytes(b"".join(word + b"\t0\n" for word in words))
    run("eval --grouping <b>.tsv - --scan --html page.html", stdin=b" ".join([*words, b"<i>"]))

    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = texts.append
    parser.feed(Path("page.html").read_text(encoding="utf-8"))
    assert "svg" in tags
    assert not tags & {"script", "img", "b", "i", "link", "src", "href"}
    assert {"<script>alert(1)</script>", "&amp;", "caf\ufffd"} <= set(texts)


@pytest.mark.parametrize(
    "command", ["count", "group", "order", "medoids", "encode", "eval", "devices"]
)
def test_help_has_an_example(run, command):
    assert f"Example:\n  divgroup {command} " in run(f"{command} --help").out


def test_devices_lists_and_checks_what_users_can_choose(run):
    result = run("devices --check")
    assert re.search(r"^cpu +\d+ threads", result.out, re.MULTILINE)
    assert "| same |" in result.out
    assert "DIFFERENT" not in result.out


@pytest.mark.skipif(not MILLION_WORDS.exists(), reason="dict-freedict-deu-eng is not installed")
def test_a_million_real_words_are_counted_and_meet_the_bound(run):
    run(f"count {MILLION_WORDS} -o million.tsv")
    counted = Counter(gzip.decompress(MILLION_WORDS.read_bytes()).split())
    in_order = sorted(counted.items(), key=lambda item: (-item[1], item[0]))
    assert Path("million.tsv").read_bytes() == b"".join(b"%s\t%d\n" % item for item in in_order)
    for groups in (2, 3, 1000, 63992):
        run(f"group --counts million.tsv --groups {groups} -o /dev/null --report report.json")
        assert json.loads(Path("report.json").read_text())["entropy_gap_bits"] <= 1e-9
