"""--balance-each, --method context and --per-word, and the files and commands that follow them."""

import json
import math
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

SETS = "a\t0\t1\nb\t2\t0\nc\t1\t2\n"


def rows_of(text):
    return {word: list(map(int, ids)) for word, *ids in map(str.split, text.splitlines())}


@pytest.fixture
def sources(run):
    random = np.random.default_rng(0)
    for name in ("one.txt", "two.txt"):
        words = random.permutation(300)[(300 ** random.random((400, 10))).astype(int) - 1]
        Path(name).write_text("".join(" ".join(map(str, line)) + "\n" for line in words))
    return "one.txt two.txt"


def test_each_source_is_balanced_and_eval_agrees(run, sources):
    flags = f"{sources} --groups 8 --per-word 2"
    run(f"group {flags} --balance-each -o each.tsv --report report.json")
    run(f"group {flags} -o sum.tsv")
    each, summed = (
        json.loads(run(f"eval --grouping {name} {sources} --json").out)
        for name in ("each.tsv", "sum.tsv")
    )
    reported = json.loads(Path("report.json").read_text())
    for key in ("conditional_entropy_bits", "conditional_bound_bits", "entropy_bits"):
        assert each[key] == pytest.approx(reported[key], abs=1e-12)
    groups = rows_of(Path("each.tsv").read_text())
    for ours, theirs in zip(each["sources"], summed["sources"], strict=True):
        loads = Counter(g for word in Path(ours["name"]).read_text().split() for g in groups[word])
        assert ours["busiest"] == pytest.approx(max(loads.values()) / 1000)
        assert ours["entropy_bits"] == pytest.approx(
            -sum(load / 8000 * math.log2(load / 8000) for load in loads.values())
        )
        assert ours["busiest_floor"] <= ours["busiest"] < 1.01 < theirs["busiest"]


def test_a_counts_file_is_a_source_as_its_corpus_is(run, sources):
    run("count two.txt -o two.tsv")
    flags = "--groups 8 --balance-each"
    assert run(f"group one.txt --counts two.tsv {flags}").out == run(f"group {sources} {flags}").out


@pytest.mark.parametrize("method", ["entropy", "context"])
@pytest.mark.parametrize("each", ["", "--balance-each"])
def test_the_flags_combine_with_pins_and_a_start(run, sources, method, each):
    line = f"group {sources} --method {method} {each} --pin 7"
    first = run(f"{line} --groups 12 --per-word 3").out
    assert first == run(f"{line} --groups 12 --per-word 3 --device reference").out
    Path("first.tsv").write_text(first)
    for text in (first, run(f"{line} --init first.tsv").out):
        rows = rows_of(text)
        assert rows.pop("7") == [0, 1, 2]
        assert all(len(set(row)) == 3 for row in rows.values())
        assert {group for row in rows.values() for group in row} == set(range(3, 12))


def test_an_array_has_a_row_for_every_id_and_reads_back(run):
    Path("ids.txt").write_text("5 5 5 0 2 2\n")
    for per_word, shape in ((1, (6,)), (2, (6, 2))):
        run(f"group ids.txt --groups 3 --per-word {per_word} -o table.npy")
        table = np.load("table.npy")
        assert (table.shape, table.dtype) == (shape, np.int32)
        expected = " ".join(",".join(map(str, np.ravel(table[id_]))) for id_ in (5, 3)) + "\n"
        for saved in (table, table.astype(">i8"), np.asfortranarray(table.astype(np.uint8))):
            np.save("saved.npy", saved)
            assert run("encode --grouping saved.npy", stdin=b"5 3\n").out == expected


def test_a_table_takes_a_models_length_and_shape(run, sources):
    line = f"group {sources} --balance-each --groups 8"
    run(f"{line} -o short.npy")
    run(f"{line} --vocab-size 512 --keepdims -o table.npy")
    table, short = np.load("table.npy"), np.load("short.npy")
    assert table.shape == (512, 1)
    assert np.array_equal(table[: len(short), 0], short)
    assert np.ptp(np.bincount(table[len(short) :, 0])) <= 1
    assert rows_of(run(f"{line} --vocab-size 512").out) == {
        str(id_): row for id_, row in enumerate(table.tolist())
    }
    run(f"{line} --init table.npy --freeze --vocab-size 640 -o grown.npy")
    assert np.load("grown.npy").shape == (640,)
    assert np.array_equal(np.load("grown.npy")[:512], table[:, 0])
    assert "id 511" in run(f"{line} --init table.npy --freeze --vocab-size 400", status=1).err


@pytest.mark.parametrize("name", ["table.npy", "table.tsv"])
@pytest.mark.parametrize("shown", [1, 2])
def test_the_page_has_every_load_beside_round_robins(run, sources, name, shown):
    run(f"group {sources} --balance-each --groups 7 --per-word 3 -o {name}")
    corpora = sources.split()[:shown]
    figures = json.loads(run(f"eval --grouping {name} --json --html page.html", *corpora).out)
    parts = Path("page.html").read_text().split("<h2>Group loads")[0].split("<h3>")[1:]
    for at, (corpus, part) in enumerate(zip(corpora, parts, strict=True)):
        ids = np.loadtxt(corpus, int).reshape(-1, 1)
        groups = run(f"encode --grouping {name} {corpus}").out.replace(",", " ").split()
        ours = np.bincount(np.array(groups, int))
        in_turn = np.bincount(((ids + np.arange(3)) % 7).ravel())
        cells = [int(n.replace(",", "")) for n in re.findall(r"<td class=number>(.*?)<", part)]
        assert cells == np.c_[range(7), ours, in_turn].ravel().tolist()
        bars = 232 - np.array(re.findall(r" 232V([\d.]+)h", part), float)
        loads = np.r_[ours, in_turn]
        assert bars / bars.max() == pytest.approx(loads / loads.max(), abs=1e-3)
        if shown > 1:
            busiest = figures["sources"][at]["round_robin_busiest"]
            assert busiest == pytest.approx(in_turn.max() / in_turn.mean())


def test_the_page_stays_short_for_many_sources_or_groups(run):
    shards = [f"{number}.txt" for number in range(70)]
    for number, shard in enumerate(shards):
        Path(shard).write_text("a b" + " a" * number)
    run("eval --grouping groups.tsv --html page.html", *shards)
    page = Path("page.html").read_text()
    assert re.findall("<h3>(.*)</h3>", page) == shards[:5:-1]
    assert "64 least even of the 70 sources" in page
    Path("wide.tsv").write_text("a\t0\nb\t1\n" + "".join(f"w{n}\t{n}\n" for n in range(1025)))
    run("eval --grouping wide.tsv --grouping-format tab --html page.html 0.txt 1.txt")
    assert "<h3>" not in Path("page.html").read_text()


@pytest.mark.parametrize(
    ("form", "line"),
    [
        ("groups", "0,1 2,0 3,3"),
        ("concat", "a b new 0 2 3 1 0 3"),
        ("marian", "a|ga0|gb1 b|ga2|gb0 new|ga3|gb3"),
        ("opennmt", "a|0|1 b|2|0 new|3|3".replace("|", "\uffe8")),
    ],
)
def test_encode_writes_every_group(run, form, line):
    Path("sets.tsv").write_bytes(b"\xef\xbb\xbf" + SETS.replace("\n", "\r\n\r\n").encode())
    assert run(f"encode --grouping sets.tsv --format {form}", stdin=b"a b new\n").out == line + "\n"


def test_marian_gets_a_factor_for_each_place_and_a_hash_different_groups(run):
    Path("sets.tsv").write_text(SETS)
    run("encode --grouping sets.tsv corpus.txt --format marian --marian-vocab v.fsv")
    assert {"ga3 : _ga", "gb0 : _gb"} <= set(Path("v.fsv").read_text().splitlines())
    text = " ".join(f"new{number}" for number in range(50)).encode()
    hashed = run("encode --grouping sets.tsv --unknown hash", stdin=text).out.split()
    assert {frozenset(ids.split(",")) for ids in hashed} == set(map(frozenset, ("01", "02", "12")))


def test_context_recovers_what_entropy_loses_and_the_page_shows_it(run):
    lines = "".join(f"{left} {left}{number}\n" for number in range(4) for left in "ab")
    Path("<i>.txt").write_text(lines.replace("a0", "0a").replace("b0", "0b") * 5)
    errors = {}
    for method in ("entropy", "context"):
        run(f"group <i>.txt --method {method} --groups 6 -o g.tsv")
        line = "eval --grouping g.tsv <i>.txt corpus.txt --held-out <i>.txt --json --html page.html"
        errors[method] = json.loads(run(line).out)["recovery_error"]
    assert errors["context"] == 0 < errors["entropy"]
    page = Path("page.html").read_text()
    assert all(text in page for text in ("recovery error", "&#60;i&#62;.txt", "corpus.txt"))
    assert "<i>" not in page


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("group corpus.txt --groups 2 --per-word 3", 1, "--per-word"),
        ("group corpus.txt --method random --per-word 2", 2, "--per-word does not work"),
        ("group corpus.txt empty.txt --groups 2 --balance-each", 1, "empty.txt is empty"),
        ("group corpus.txt --counts empty.txt --groups 2 --balance-each", 1, "empty.txt is empty"),
        ("group --counts counts.tsv --groups 2 --method context", 1, "give a corpus"),
        ("group corpus.txt --groups 2 -o words.npy", 1, "token id"),
        ("group corpus.txt --groups 2 --vocab-size 9", 1, "words that are ids"),
        ("group ids.txt --groups 2 --vocab-size 5", 1, "no row for the token id 5"),
        ("group ids.txt --groups 2 --vocab-size 99999999999", 1, "pass the limit"),
        ("group ids.txt --groups 2 --keepdims", 2, "--keepdims shapes an array"),
        ("group corpus.txt --init sets.tsv --per-word 1", 1, "has 2 groups a word"),
        ("encode --grouping ragged.tsv corpus.txt", 1, "has 2 cells, where the other rows have 3"),
        ("encode --grouping twice.tsv corpus.txt", 1, "has group 2 twice"),
        ("eval --grouping sets.tsv corpus.txt --held-out empty.txt", 1, "holds no words"),
    ],
)
def test_mistakes_get_a_clear_error(run, line, status, message):
    Path("empty.txt").touch()
    Path("ids.txt").write_text("5 0 2\n")
    Path("sets.tsv").write_text(SETS)
    Path("ragged.tsv").write_text(SETS + "d\t1\n")
    Path("twice.tsv").write_text(SETS + "d\t2\t2\n")
    assert message in run(line, status=status).err
