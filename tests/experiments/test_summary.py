import json
import re
import sys
from pathlib import Path

import pytest

import summary


def result(method, seed, accuracy, wide=False):
    return {
        **{"task": "pos", "method": method, "seed": seed, "flags": {"wide": wide, "epochs": 3}},
        **{"groups": None if method == "none" else 1200, "parameters": 2_500_000},
        **{"accuracy": accuracy},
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
        "| `entropy` | 2.00 ± 1.00 |",
        "| `none` | 10.00 |",
        "| `none --wide` | 20.00 |",
        "",
        "Seeds in a figure: 1 or 3.",
    ]


def test_other_values_of_a_flag_and_flags_that_earlier_results_lack_make_rows():
    results = [result("none", 1, 0.9) for _ in range(4)]
    results[1]["flags"]["table"] = "hash"
    results[2]["flags"]["epochs"] = 5
    results[3]["flags"]["wide"] = True
    names = ["none", "none --table hash", "none --epochs 5", "none --wide"]
    assert list(summary.setups(results)) == names
    assert len(summary.setups(results[::-1])) == 4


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
    assert capsys.readouterr().out.splitlines()[:-2] == [
        "| table | next-word perplexity; 20 rows | next-word perplexity; 5 rows |",
        "|---|---|---|",
        "| `full` | 5.00 | 5.00 |",
        "| `hash` | 8.00 ± 1.41 | 11.00 |",
        "| `pair` | - | 10.00 |",
        "| `bpe` | 6.00 | 12.00 |",
    ]


@pytest.fixture
def saved(monkeypatch):
    figure = pytest.importorskip("matplotlib.figure", reason="needs matplotlib")
    saved = []
    monkeypatch.setattr(figure.Figure, "savefig", lambda self, path: saved.append(self))
    return saved


def test_curves_are_means_over_the_epochs_that_every_seed_reached(saved, tmp_path, monkeypatch):
    curves = {1: [[10, 1], [20, 5]], 2: [[10, 3], [20, 7], [30, 9]]}
    runs = [
        result("none", seed, 0) | {"task": "mt", "bleu": 1, "steps": 20, "curve": curve}
        for seed, curve in curves.items()
    ]
    (tmp_path / "results").write_text("\n".join(map(json.dumps, runs)))
    monkeypatch.setattr(sys, "argv", ["summary", str(tmp_path / "results"), "--curves", "a.svg"])
    summary.main()
    points = [axes.lines[0].get_xydata().tolist() for axes in saved[0].axes]
    assert points == [[[1, 2], [2, 6]], [[10, 2], [20, 6]]]


def test_the_plot_shows_the_means_against_rows(saved, tabled, monkeypatch):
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
    *tables, seeds = capsys.readouterr().out.strip().split("\n\n")
    page = (root / "docs/experiments.md").read_text("utf-8")
    assert [page.count(f"\n\n{table}\n\n") for table in tables] == [1] * 3
    assert seeds == "Seeds in a figure: 3."


def test_it_reads_what_the_scripts_print(request):
    pytest.importorskip("torch", reason="needs torch")
    run = request.getfixturevalue("run")
    commands = [["pos"], ["lm"], ["lm", "--masked"], ["mt"], ["mt", "--model", "convs2s"]]
    models = summary.by_model(run(*command, "--epochs", 1) for command in commands)
    (row,) = summary.side_by_side("method", models).splitlines()[2:]
    assert re.fullmatch(r"\| `none` \|( [0-9.]+ \|){5}", row)
