import json
import sys
from pathlib import Path

import pytest

import summary


def result(method, seed, accuracy, wide=False):
    return {
        **{"task": "pos", "method": method, "seed": seed, "flags": {"wide": wide, "epochs": 3}},
        **{"groups": None if method == "none" else 1200, "parameters": 2_500_000},
        **{"accuracy": accuracy, "rare_accuracy": 0.5, "unseen_accuracy": None},
    }


def test_seeds_are_pooled_and_other_flags_are_not(tmp_path, monkeypatch, capsys):
    results = [
        result("entropy", 1, 0.5),  # which the next run with this seed replaces
        *(result("entropy", seed, 1 - seed / 100) for seed in (1, 2, 3)),
        result("none", 1, 0.9),
        result("none", 1, 0.8, wide=True),
    ]
    (tmp_path / "results").write_text("\n\n".join(map(json.dumps, results)))
    monkeypatch.setattr(sys, "argv", ["summary", str(tmp_path / "results")])
    summary.main()
    assert capsys.readouterr().out.splitlines()[2:] == [
        "| `entropy` | 3 | 1,200 | 2.50 M | 2.00 ± 1.00 | - | 50.00 ± 0.00 | - |",
        "| `none` | 1 | - | 2.50 M | 10.00 | - | 50.00 | - |",
        "| `none --wide` | 1 | - | 2.50 M | 20.00 | - | 50.00 | - |",
    ]


def test_a_flag_that_earlier_results_lack_makes_a_row():
    later = result("none", 1, 0.8)
    later["flags"]["table"] = "hash"
    rows = summary.table("pos", [result("none", 1, 0.9), later]).splitlines()[2:]
    assert [row.split("`")[1] for row in rows] == ["none", "none --table hash"]


@pytest.fixture
def tabled(tmp_path):
    def lm(name, rows, seed, perplexity):
        flags = {"table": name, "groups": rows}
        size = {"groups": rows, "parameters": rows * 10_000}
        return {**result("none", seed, 0), "task": "lm", "flags": flags, **size} | perplexity

    runs = [("full", 100, 1, 5), ("hash", 20, 1, 7), ("hash", 20, 2, 9), ("hash", 5, 1, 11)]
    runs += [("pair", 5, 1, 10), ("bpe", 5, 1, 12), ("bpe", 20, 1, 6)]
    lines = [json.dumps(lm(*run[:3], {"perplexity": run[3]})) for run in runs]
    (tmp_path / "results").write_text("\n".join(lines))
    return ["summary", str(tmp_path / "results")]


def test_small_tables_get_a_column_for_each_size(tabled, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", tabled)
    summary.main()
    assert capsys.readouterr().out.splitlines()[2:] == [
        "| `none` | 1 | 100 | 1.00 M | 5.00 |",
        "",
        "| table | seeds | perplexity; 20 rows | perplexity; 5 rows |",
        "| --- | --- | --- | --- |",
        "| parameters |  | 0.20 M | 0.05 M |",
        "| `hash` | 1 | 8.00 ± 1.41 | 11.00 |",
        "| `pair` | 1 | - | 10.00 |",
        "| `bpe` | 1 | 6.00 | 12.00 |",
    ]


def test_the_plot_shows_the_means_against_rows(tabled, monkeypatch):
    figure = pytest.importorskip("matplotlib.figure", reason="needs matplotlib")
    saved = []
    monkeypatch.setattr(figure.Figure, "savefig", lambda self, path: saved.append(self))
    monkeypatch.setattr(sys, "argv", [*tabled, "--plot", "plot.svg"])
    summary.main()
    full, hashed, _, bpe = saved[0].axes[0].lines
    assert list(full.get_ydata()) == [5, 5]
    assert hashed.get_xydata().tolist() == [[5, 11], [20, 8]]
    assert bpe.get_xydata().tolist() == [[5, 12], [20, 6]]
    assert [text.get_text() for text in saved[0].legends[0].texts] == [
        "full",
        "hash",
        "pair",
        "bpe",
    ]


def test_the_manual_has_every_table_of_the_kept_results(monkeypatch, capsys):
    root = Path(__file__).parents[2]
    monkeypatch.setattr(sys, "argv", ["summary", str(root / "experiments/results.jsonl")])
    summary.main()
    tables = capsys.readouterr().out.strip().split("\n\n")
    page = (root / "docs/experiments.md").read_text("utf-8")
    assert [page.count(f"\n\n{table}\n\n") for table in tables] == [1] * 5


def test_it_reads_what_the_scripts_print(request):
    pytest.importorskip("torch", reason="needs torch")
    run = request.getfixturevalue("run")
    for task in summary.COLUMNS:
        assert "\n| `none` | 1 | - |" in summary.table(task, [run(task, "--epochs", 1)])
