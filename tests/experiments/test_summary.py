import json
import sys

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
        "| `entropy` | 3 | 1,200 | 2.50 M | 2.00 ± 1.00 | 50.00 ± 0.00 | - |",
        "| `none` | 1 | - | 2.50 M | 10.00 | 50.00 | - |",
        "| `none --wide` | 1 | - | 2.50 M | 20.00 | 50.00 | - |",
    ]


def test_a_flag_that_earlier_results_lack_makes_a_row():
    later = result("none", 1, 0.8)
    later["flags"]["table"] = "hash"
    rows = summary.table("pos", [result("none", 1, 0.9), later]).splitlines()[2:]
    assert [row.split("`")[1] for row in rows] == ["none", "none --table hash"]


def test_it_reads_what_the_scripts_print(request):
    pytest.importorskip("torch", reason="needs torch")
    run = request.getfixturevalue("run")
    for task in summary.COLUMNS:
        assert "\n| `none` | 1 | - |" in summary.table(task, [run(task, "--epochs", 1)])
