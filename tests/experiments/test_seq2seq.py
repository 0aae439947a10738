import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from divgroup.decoding import beam_search

pytest.importorskip("torch", reason="needs torch")

import torch

import seq2seq
from harness import decoders, training
from harness.text import END, RESERVED


@pytest.fixture
def model():
    torch.manual_seed(0)
    return seq2seq.Paraphraser(9, width=8, hidden=6).eval()


def test_three_files_are_enough(tmp_path):
    (tmp_path / "data").write_text("how so\twhy\nwhat is it\twhat is that\n")
    files = [f"--{name}=data" for name in ("train", "valid", "test")]
    command = [sys.executable, seq2seq.__file__, *files, "--epochs=1"]
    result = json.loads(subprocess.check_output(command, cwd=tmp_path).splitlines()[-1])
    for measure in ("bleu", "distinct"):
        assert set(result[measure]) == {"beam", "dips", "dpp", "ssr"}
        assert all(0 <= figure <= 100 for figure in result[measure].values())
    table_1 = {"batch": 16, "rate": 0.0002, "width": 300, "hidden": 256}
    assert table_1.items() <= result["flags"].items()


def test_it_learns_and_selectors_vary_the_sets(run, data):
    size = ["--width", 64, "--hidden", 64, "--batch", 4, "--rate", 0.003]
    result = run("seq2seq", *size, "--epochs", 10, "--sentences", 10)
    right = dict(line.split("\t") for line in (data / "test.pairs").read_text("utf-8").splitlines())
    (path,) = Path("runs").glob("*.jsonl")
    sets = [json.loads(line) for line in path.read_text().splitlines()]
    firsts = [one["texts"][0] == right[one["sentence"]] for one in sets[::4]]
    assert sum(firsts) >= 8
    assert result["bleu"]["beam"] > 2 * result["copy_bleu"]
    assert result["distinct"]["dips"] > result["distinct"]["beam"]


def test_the_target_cannot_leak(model):
    target = torch.tensor([[END, 3, word, 5, END] for word in range(1, 9)])
    source = torch.tensor([[4, 5, END]] * 8)
    scores, _ = model.decode(target[:, :-1], *model.encode(source))
    assert torch.allclose(scores[:, :2], scores[:1, :2], atol=1e-6)
    wanted = -scores[0, 1].log_softmax(-1)[1:]
    assert torch.allclose(model.losses(source, target).view(8, 4)[:, 1], wanted, atol=1e-6)


def test_the_search_scores_as_training_does(model):
    scorer = model.scorer([4, 5, 6])
    for k in (3, 7):  # the second search meets the states that the first left
        for found in beam_search(scorer, k, end=END, max_length=5):
            source, target = torch.tensor([[4, 5, 6, END]]), torch.tensor([[END, *found.tokens]])
            loss = model.losses(source, target).sum().item()
            assert found.log_probability == pytest.approx(-loss, abs=1e-4)


def test_a_text_has_1_to_20_real_words(model):
    scorer = model.scorer([4])
    allowed = [np.isfinite(scorer(np.full((1, n), 5))[0].numpy()).tolist() for n in range(21)]
    assert allowed[0] == [id_ >= RESERVED for id_ in range(9)]
    assert allowed[1:20] == [[id_ >= END for id_ in range(9)]] * 19
    assert allowed[20] == [id_ == END for id_ in range(9)]


def test_gradients_are_clipped(run, monkeypatch):
    norms = []

    def measure(mean, model, step):
        norms.append(torch.cat([weight.grad.flatten() for weight in model.parameters()]).norm())

    monkeypatch.setattr(training, "_follow", measure)
    run("seq2seq", "--epochs", 1, "--sentences", 1)
    assert max(norms).item() == pytest.approx(1, abs=1e-4)


def test_more_sentences_and_settings_repeat_no_work(run, monkeypatch):
    run("seq2seq", "--sentences", 1)
    searches = []
    monkeypatch.setattr(training, "_follow", None)
    monkeypatch.setattr(
        seq2seq, "beam_search", lambda *a, **k: searches.append(1) or beam_search(*a, **k)
    )
    run("seq2seq", "--sentences", 2, "--ablation")
    assert len(searches) == 2 * len(decoders.SETTINGS) - 4


def test_another_model_decodes_afresh(run):
    assert run("seq2seq", "--epochs", 1)["bleu"] != run("seq2seq", "--epochs", 2)["bleu"]


def test_sources_that_training_saw_are_counted_or_left_out(run):
    Path("train").write_text("a b\tc d\nb a\td c\n")
    Path("test").write_text("a b\td c\nd c\tb a\na d\tc b\n")
    files = ["--train", "train", "--valid", "train", "--test"]
    for flags, wanted in ([], (3, 2)), (["--unseen"], (1, 0)):
        result = run("seq2seq", *files, "test", *flags)
        assert (result["sentences"], result["seen_sentences"]) == wanted
    assert len(list(Path("runs").glob("*/*.pt"))) == 1
    with pytest.raises(SystemExit, match="every source of --test is in --train"):
        run("seq2seq", *files, "train", "--unseen")


def test_pairs_as_people_save_them(tmp_path):
    (tmp_path / "a").write_text("a café \tb\r\n\t\r\n\r\nc\td e\t\r\n", "utf-8-sig")
    assert seq2seq.read_pairs(tmp_path / "a") == [(["a", "café"], ["b"]), (["c"], ["d", "e"])]


@pytest.mark.parametrize("quoting", [None, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_spreadsheets_quotes_are_not_words(quoting, tmp_path):
    rows = [['" a "', 'b "c" d'], ["e", '"f" or "g"']]
    with (tmp_path / "a").open("w", newline="") as file:
        if quoting is None:
            file.writelines("\t".join(row) + "\n" for row in rows)
        else:
            csv.writer(file, "excel-tab", quoting=quoting).writerows(rows)
    assert seq2seq.read_pairs(tmp_path / "a") == [(a.split(), b.split()) for a, b in rows]


@pytest.mark.parametrize("line", ["a b", "a\t", "\tb", "1\ta\tb"])
def test_a_line_that_is_no_pair_is_named(line, run):
    Path("bad").write_text(f"a\tb\n{line}\n")
    with pytest.raises(SystemExit, match="bad:2: a line is a source, one tab"):
        run("seq2seq", "--test", "bad")


def test_the_table_gives_standard_errors():
    sets = [["a b", "a b"]] * 5 + [["a b", "c d"]] * 5
    row = decoders.table({"DiPS": sets}, [["a b", "c d"]] * 10).splitlines()[-1]
    assert row == "| DiPS | 100.0 ± 0.0 | 75.0 ± 8.3 | 2.0 |"
