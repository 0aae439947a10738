"""sweep, show, --keep-entropy and --freeze."""

import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest


def rows_of(text):
    return {word: list(map(int, ids)) for word, *ids in map(str.split, text.splitlines())}


def report_of(run, line):
    text = run(f"{line} --report report.json").out
    return rows_of(text), json.loads(Path("report.json").read_text())


@pytest.fixture
def months(run):
    """Two corpora, each with words that the other lacks, and vectors for most."""
    random = np.random.default_rng(0)
    for name, shift in (("old.txt", 0), ("new.txt", 3)):
        ranks = (600 ** random.random((300, 10))).astype(int)
        lines = [" ".join(f"w{rank + shift * (rank > 9)}" for rank in line) for line in ranks]
        Path(name).write_text("\n".join(lines) + "\n<pad>" * (name == "old.txt"))
    rows = [f"w{rank} " + " ".join(map(str, random.normal(size=6))) for rank in range(590)]
    Path("months.vec").write_text("\n".join(rows))
    return [Counter(Path(name).read_text().split()) for name in ("old.txt", "new.txt")]


def test_each_row_of_a_sweep_is_what_group_gives(run, months):
    counts = months[0]
    total = counts.total()
    swept = json.loads(run("sweep - --json", stdin=Path("old.txt").read_bytes()).out)
    bits = -sum(count / total * math.log2(count / total) for count in counts.values())
    assert swept["word_entropy_bits"] == pytest.approx(bits)
    assert [row["groups"] for row in swept["rows"]] == [2, 5, 10, 20, 50, 100, 200, len(counts)]
    for row in swept["rows"]:
        groups, report = report_of(run, f"group old.txt --groups {row['groups']}")
        sizes = Counter(group for (group,) in groups.values())
        alone = sum(counts[word] for word, (group,) in groups.items() if sizes[group] == 1)
        assert row["entropy_bits"] == report["entropy_bits"]
        assert row["entropy_share"] == pytest.approx(report["entropy_bits"] / bits)
        assert (row["alone_share"], row["largest_group"]) == (alone / total, max(sizes.values()))


def test_a_sweep_prints_a_table_and_draws_a_page(run):
    Path("<b>.txt").write_text("a a b c")
    lines = run("sweep --groups 3,1 --groups 2 <b>.txt --html page.html").out.splitlines()
    assert [line.split() for line in lines[-2:]] == [
        ["2", "1.000000", "66.67%", "50.00%", "2"],
        ["3", "1.500000", "100.00%", "100.00%", "1"],
    ]
    page = Path("page.html").read_text()
    assert page.count("<polyline") == 2
    assert "66.67%" in page
    assert "<b>" not in page


@pytest.mark.parametrize("more", ["", "--pin <pad> --pin w3", "--per-word 2"])
@pytest.mark.parametrize("share", [0.5, 0.9, 1])
def test_keep_entropy_takes_the_fewest_groups(run, months, share, more):
    wanted = share * json.loads(run("sweep old.txt --json").out)["word_entropy_bits"]
    report = report_of(run, f"group old.txt --keep-entropy {share} {more}")[1]
    fewer = report_of(run, f"group old.txt --groups {report['groups'] - 1} {more}")[1]
    assert fewer["entropy_bound_bits"] < wanted <= report["entropy_bound_bits"] + 1e-12


def test_metaphones_default_points_to_sweep_when_it_groups_little(run):
    assert "divgroup sweep" in run("group corpus.txt").err
    assert "sweep" not in run("group corpus.txt --groups 5").err
    assert "sweep" not in run("group -", stdin=b"cat cot kit coat not night").err


def test_show_lists_groups_and_members(run):
    def lines(line):
        return [" ".join(line.split()) for line in run(line).out.splitlines()]

    assert lines("show --grouping groups.tsv c") == ["c group 0", "group 0 3 words: a c e"]
    Path("more.tsv").write_text("e\t1000\nother\t5\nc\t1\n")
    assert lines("show --grouping groups.tsv --group 0 --counts more.tsv --limit 2") == [
        "group 0 3 words, 1,001 tokens: e (1,000) c (1) (1 not shown)"
    ]
    Path("sets.tsv").write_text("-x\t1\t0\nb\t2\t0\n")
    assert json.loads(run("show --grouping sets.tsv --corpus corpus.txt --json -- -x").out) == {
        "words": [{"word": "-x", "count": 0, "groups": [1, 0]}],
        "groups": [
            {"group": 1, "size": 1, "tokens": 0, "members": [{"word": "-x", "count": 0}]},
            {
                "group": 0,
                "size": 2,
                "tokens": 3,
                "members": [{"word": "b", "count": 3}, {"word": "-x", "count": 0}],
            },
        ],
    }


@pytest.mark.parametrize("groups", [40, 48])
@pytest.mark.parametrize(
    "method",
    [
        "",
        "--per-word 2",
        "--method context",
        "--method context --per-word 3",
        "--method diverse --vectors months.vec",
        "--balance-each corpus.txt --min-count 2",
    ],
)
def test_freezing_moves_no_old_word(run, months, method, groups):
    run(f"group old.txt {method.split(' --min')[0]} --groups 40 --pin <pad> -o old.tsv")
    old = Path("old.tsv").read_text()
    line = f"group new.txt {method} --init old.tsv --freeze --groups {groups}"
    grown, report = report_of(run, line)
    assert run(f"{line} --device reference").out.startswith(old)
    assert rows_of(run(f"{line} --device reference").out) == grown

    least = 2 if "--min-count" in method else 1
    new = [word for word in months[1] if word not in months[0] and months[1][word] >= least]
    assert set(list(grown)[len(rows_of(old)) :]) == set(new)
    sizes = Counter(group for row in rows_of(old).values() for group in row)
    assert all(sizes[group] != 1 for word in new for group in grown[word])
    assert {group for row in grown.values() for group in row} == set(range(groups))
    assert (report["new_words"], report["moved_words"], report["dropped_words"]) == (len(new), 0, 0)
    assert report["tokens"] >= sum(months[1][word] for word in grown)
    assert report["entropy_bits"] < report["fresh_entropy_bits"] <= report["entropy_bound_bits"]


def test_new_words_level_the_loads_and_diverse_parts_them(run, months):
    Path("more.tsv").write_text("a\t3\nb\t1\nx\t2\ny\t1\nz\t1\n")
    report = report_of(run, "group --counts more.tsv --init groups.tsv --freeze")[1]
    assert report["entropy_bits"] == 1
    run("group old.txt --groups 60 -o old.tsv")
    line = "group new.txt --init old.tsv --freeze --vectors months.vec --method"
    plain, diverse = (report_of(run, f"{line} {name}")[1] for name in ("entropy", "diverse"))
    assert diverse["entropy_bits"] == plain["entropy_bits"]
    assert diverse["mean_intra_distance"] > plain["mean_intra_distance"] + 0.02


def test_pins_under_freeze(run):
    Path("old.tsv").write_text("a\t0\nb\t1\nc\t2\n")
    line = "group corpus.txt --init old.tsv --freeze"
    grown = rows_of(run(f"{line} --pin b --pin e --groups 5").out)
    assert grown == {"a": [0], "b": [1], "c": [2], "d": [4], "e": [3]}
    assert "raise --groups to 5" in run(f"{line} --pin e", status=1).err


def test_a_new_word_never_joins_a_word_that_is_alone(run):
    Path("old.tsv").write_text("<pad>\t0\na\t1\nb\t2\n")
    line = "group corpus.txt --init old.tsv --freeze"
    assert "raise --groups to 4" in run(line, status=1).err
    assert "set --groups to 4" in run(f"{line} --keep-entropy 0.1", status=1).err
    grown = rows_of(run(f"{line} --groups 4").out)
    assert grown == {"<pad>": [0], "a": [1], "b": [2], "c": [3], "d": [3], "e": [3]}


def test_an_array_of_ids_grows(run):
    np.save("old.npy", np.array([1, 0, 1, 0]))
    run("group - --init old.npy --freeze -o old.npy", stdin=b"6 6 0 4")
    assert np.load("old.npy")[[0, 1, 2, 3, 4, 6]].tolist() == [1, 0, 1, 0, 1, 0]


def test_without_freeze_it_says_what_moved(run, months):
    run("group old.txt --groups 40 -o old.tsv")
    old = rows_of(Path("old.tsv").read_text())
    new, report = report_of(run, "group new.txt --init old.tsv")
    moved = [word for word in old if word in new and old[word] != new[word]]
    dropped = len(old.keys() - new.keys())
    assert (report["moved_words"], report["dropped_words"]) == (len(moved), dropped)
    assert report["moved_share"] == sum(months[1][word] for word in moved) / 3000 > 0
    summary = run("group new.txt --init old.tsv").err
    assert all(text in summary for text in (f"{len(moved)} moved", f"{dropped} dropped; --freeze"))


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("group corpus.txt --keep-entropy 1.5", 2, "from 0 to 1"),
        ("group corpus.txt --keep-entropy=-0.1", 2, "--keep-entropy"),
        ("group corpus.txt --keep-entropy 0.5 --groups 2", 2, "not both"),
        ("sweep missing.txt --keep-entropy 90", 2, "from 0 to 1"),
        ("sweep corpus.txt --groups 2,6", 1, "5 words into 6 groups"),
        ("group corpus.txt --freeze", 2, "give it as --init"),
        ("group corpus.txt --init groups.tsv --freeze --groups 1", 1, "has 2 groups"),
        ("group corpus.txt --init groups.tsv --freeze --groups 3", 1, "0 new words cannot fill 1"),
        ("group corpus.txt --init groups.tsv --freeze --groups 99999999999", 1, "cannot fill"),
        ("group corpus.txt --init groups.tsv --freeze --pin a", 1, "shares group 0"),
        ("group --vectors vectors.txt --init groups.tsv --freeze --pin zero", 1, "raise --groups"),
        ("group corpus.txt --counts-format auto", 2, "requires --counts"),
        ("group corpus.txt --vectors-columns 1,2", 2, "requires --vectors"),
        ("group corpus.txt --method random --tolerance 1", 2, "--tolerance does not work"),
        ("select -k 1 --method dpp --lambda 1", 2, "goes with `--method dips`"),
        ("show --grouping groups.tsv a zebra", 1, '"zebra" is not in the grouping'),
        ("show --grouping groups.tsv --group 2", 1, "no group 2"),
        ("show --grouping groups.tsv", 2, "needs a word"),
    ],
)
def test_mistakes_get_a_clear_error(run, line, status, message):
    assert message in run(line, status=status).err
