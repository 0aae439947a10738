import gzip
import json
import lzma
import math
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest

import divgroup

pytest.importorskip("torch", reason="needs torch")

import torch

from harness import checkpoint, training
from harness.batches import batches, token_batches
from harness.groups import group_words
from harness.text import UNKNOWN, Lexicon, read_sentences, split
from harness.transformer import Stack

EXPERIMENTS = Path(checkpoint.__file__).parents[1]
TASKS = ["pos", "lm", "mt"]
FIGURE = {"pos": "accuracy", "lm": "perplexity", "mt": "bleu"}


@pytest.mark.parametrize("task", TASKS)
def test_a_script_prints_one_line_of_json(task, flags, tmp_path):
    """This one takes the GPU, if there is one."""
    script = [sys.executable, EXPERIMENTS / f"{task}.py", *map(str, flags[task])]
    command = [*script, "--method", "entropy", "--epochs", "1", "--seed", "7"]
    result = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert (result["task"], result["method"], result["seed"]) == (task, "entropy", 7)
    assert result["device"] == ("cuda:0" if torch.cuda.is_available() else "cpu")
    assert result[FIGURE[task]] >= 0


@pytest.mark.parametrize(
    "command",
    [
        *([task, "--method", "diverse"] for task in TASKS),
        ["lm", "--table", "full"],
        ["lm", "--masked"],
        ["mt", "--model", "convs2s", "--max-tokens", "300", "--curve"],
        ["seq2seq"],
    ],
    ids=" ".join,
)
def test_a_stopped_run_ends_as_an_unbroken_one(command, run, monkeypatch):
    whole = run(*command, "--runs", "whole")
    stop = whole["steps"] * 3 // 4
    steps = []

    def follow(mean, model, step, follow=training._follow):
        steps.append(step)
        if len(steps) == stop:
            raise KeyboardInterrupt
        follow(mean, model, step)

    monkeypatch.setattr(training, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(training, "_follow", follow)
    with pytest.raises(SystemExit, match="130"):
        run(*command)
    assert run(*command) == whole
    assert run(*command) == whole
    assert steps == [*range(1, stop + 1), *range(stop, whole["steps"] + 1)]


def test_more_epochs_go_on_and_fewer_start_afresh(run, monkeypatch):
    fresh = {epochs: run("lm", "--epochs", epochs, "--runs", epochs) for epochs in (1, 3)}
    two = run("lm", "--epochs", 2)
    assert run("lm", "--epochs", 1) == fresh[1]
    steps, follow = [], training._follow
    monkeypatch.setattr(training, "_follow", lambda *step: steps.append(follow(*step)))
    assert run("lm", "--epochs", 3) == fresh[3]
    assert len(steps) == fresh[3]["steps"] - two["steps"]


def test_other_data_or_flags_are_another_run(run, data):
    changes = [[], ["--seed", 2], ["--rate", 0.02], ["--data", data / "valid.source"]]
    assert len({run("lm", *change)["valid_loss"] for change in changes}) == len(changes)


def test_early_stopping_keeps_the_best_epoch(run, monkeypatch):
    best = run("lm", "--epochs", 2, "--runs", "best")
    losses = iter([3.0, 2.0, 2.5, 2.1])
    monkeypatch.setattr(training, "mean_loss", lambda *_: next(losses))
    stopped = run("lm", "--epochs", 9)
    assert (stopped["epochs"], stopped["best_epoch"]) == (4, 2)
    assert stopped["perplexity"] == best["perplexity"]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("windows.txt", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("mac.txt", lambda text: text.replace("\n", "\r").encode()),
        ("spaced.txt", lambda text: text.replace(" ", " \t").rstrip("\n").encode()),
        ("stray.txt", lambda text: text.replace(" ", "\r").encode()),
        ("text.gz", lambda text: gzip.compress(text.encode())),
        ("text.xz", lambda text: lzma.compress(text.encode())),
    ],
)
def test_files_as_people_save_them(name, save, tmp_path):
    (tmp_path / name).write_bytes(save("a café\n\nno\xa0break \u2028\n"))
    assert read_sentences(tmp_path / name) == [["a", "café"], [], ["no\xa0break", "\u2028"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "café/N".encode("cp1252"), "is not UTF-8"),
        ("a.txt", "cat/N".encode("utf-16"), "is not UTF-8"),
        ("a.txt", "cat/N".encode("utf-16-le"), "is not UTF-8"),
        ("a.xz", lzma.compress(b"cat/N")[:-9], "cannot read"),
        ("a.gz", b"cat/N", "cannot read"),
        ("a.txt", b"\n \n", "holds no words"),
        ("a.txt", b"cat/N\n" * 4, "4 sentences are too few"),
        ("a.txt", b"cat/N\n\nthe cat/N\n", "a.txt:3: 'the' is not word/TAG"),
        ("a.txt", b"N/a\nN/b\nN/c\nN/d\nN/e\n", "no tag of the validation split"),
        ("a.txt", b"cat/\n", "a.txt:1: 'cat/' is not word/TAG"),
        ("a.txt", b"cat/N " * 1001, "a.txt:1: over 1000 tokens"),
    ],
)
def test_bad_files_are_named(name, content, message, run):
    Path(name).write_bytes(content)
    with pytest.raises(SystemExit, match=message):
        run("pos", "--data", name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pos", "--data", "missing"], "cannot read missing"),
        (["pos", "--device", "cuda:99"], "cannot use --device"),
        (["pos", "--wide", "--method", "random"], "goes with --method none"),
        (["pos", "--wide", "--table", "full"], "and no --table"),
        (["pos", "--table", "full", "--method", "random"], "goes with --method none"),
        (["lm", "--table", "hash"], "needs --groups"),
        (["lm", "--table", "hash", "--groups", 999], "no more of them than words"),
        (["lm", "--table", "quotient", "--groups", 4], "--groups 4 is too few"),
        (["lm", "--table", "bpe", "--groups", 4], "cannot learn --groups 4"),
        (["seq2seq", "--plot", "a.svg"], "goes with --ablation"),
        (["lm", "--width", 30], "a multiple of 4"),
        (["lm", "--valid", "valid"], "both --valid and --test"),
        (["lm", "--rate", 100], "diverged"),
        (["lm", "--rate", 1e30], "diverged"),
        (["mt", "--output", "no/folder"], "no/folder"),
        (["mt", "--pieces", 5], "--pieces 5"),
    ],
)
def test_bad_flags_are_named(arguments, message, run):
    with pytest.raises(SystemExit, match=message):
        run(*arguments)


def test_groups_as_a_share_of_the_words(run, data):
    words = len({word for line in read_sentences(data / "train.source") for word in line})
    result = run("mt", "--method", "entropy", "--groups", "V/5", "--epochs", 1)
    assert result["groups"] == math.ceil(words / 5)


@pytest.mark.parametrize(
    "command",
    [
        ["lm", "--method", "context", "--groups", 6],
        ["lm", "--table", "pair", "--groups", 6],
        ["lm", "--masked", "--method", "distance", "--groups", 6],
        ["mt", "--method", "context", "--groups", "V/5"],
        ["mt", "--model", "convs2s", "--method", "distance", "--groups", "V/5"],
        ["seq2seq"],
    ],
    ids=lambda command: " ".join(map(str, command)),
)
def test_the_test_text_shapes_neither_groups_nor_training(command, run, data):
    Path("other").write_text("new dog\tthe the\n" * 999)
    test = {"lm": ["--valid", data / "valid.source", "--test"], "mt": ["--test", "other"]}
    flags = [*command, "--epochs", 1, *test.get(command[0], ["--test"])]
    first = run(*flags, "other", "--runs", "first")
    Path("other").write_text("a cat\tsaw saw\n" * 999)
    assert run(*flags, "other")["valid_loss"] == first["valid_loss"]


def test_context_groups_the_known_words_by_their_real_neighbours():
    train = [line.split() for line in ["a x b once c", "a y b", "c x a", "c y", "b b a"]]
    lexicon = Lexicon(train, min_count=2)
    made = group_words("context", lexicon, train, Namespace(groups=3, seed=1))
    known = [[0, 3, 1], [2], [0, 4, 1], [2, 3, 0], [2, 4], [1, 1, 0]]
    assert list(made.words) == ["a", "b", "c", "x", "y"]
    wanted = divgroup.group(known, method="context", groups=3)
    assert made.group_of.tolist() == wanted.group_of.tolist()


def test_dropout_drops_a_tenth_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = Stack(4, 1).dropout, torch.ones(100, 100, 4)
    dropped = dropout(ones)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / 0.9])
    assert dropped.mean((0, 1)).tolist() == pytest.approx([1] * 4, abs=0.015)
    assert dropout.eval()(ones).equal(ones)


def test_the_split():
    parts = split(range(100))
    assert list(map(len, parts)) == [64, 16, 20]
    assert sorted(parts[0] + parts[1] + parts[2]) == list(range(100))
    assert parts[0] != sorted(parts[0])


def test_words_that_look_reserved_are_words():
    lexicon = Lexicon([["<pad>", "</s>", "</s>"]])
    assert lexicon.ids(["</s>", "<pad>", "new"]) == [3, 4, UNKNOWN]


@pytest.mark.parametrize("equal_lengths", [False, True])
def test_an_epoch_has_each_example_once(equal_lengths):
    examples = [([0] * (1 + index % 7),) for index in range(100)]
    made = batches(examples, 8, seed="1", equal_lengths=equal_lengths)
    assert sorted(index for batch in made for index in batch) == list(range(100))
    assert max(map(len, made)) == 8
    assert all(len({index % 7 for index in batch}) == 1 for batch in made) == equal_lengths
    assert made != batches(examples, 8, seed="2", equal_lengths=equal_lengths)


def test_a_token_limit_counts_the_longer_side_with_its_padding():
    examples = [([0] * (1 + index % 7), [0] * (1 + index % 5)) for index in range(99)]
    examples.append(([0] * 30, [0]))
    made, other = (token_batches(examples, 24, seed=seed) for seed in "12")
    assert sorted(index for batch in made for index in batch) == list(range(100))
    sizes = [len(batch) * max(len(part) for at in batch for part in examples[at]) for batch in made]
    assert sorted(sizes)[-2:] == [24, 30]
    assert [99] in made
    assert (len(made), made != other) == (len(other), True)
    assert len(token_batches([([0], [0] * 4)] * 12, 24)) == 2


@pytest.mark.parametrize("task", ["lm", "mt"])
def test_mixed_precision_learns_as_much(task, run):
    full, mixed = run(task)["valid_loss"], run(task, "--bfloat16")["valid_loss"]
    assert mixed != full
    assert mixed == pytest.approx(full, rel=0.1)
