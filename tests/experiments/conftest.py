"""A tiny made-up language, and a way to run the scripts on it."""

import importlib
import json
import random
import sys
from pathlib import Path

import pytest

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
sys.path.insert(0, str(EXPERIMENTS))

WORDS = {
    "DET": ["the", "a"],
    "ADJ": ["red", "old", "wet", "1/2"],
    "NOUN": ["cat", "dog", "café", "boat", "saw"],
    "VERB": ["hit", "fed", "met", "saw"],
}


def sentence(draw):
    """Only its place tells whether "saw" is a noun or a verb. A few nouns occur once."""
    tags = []
    for end in (["VERB"], []):
        tags += ["DET", *["ADJ"] * draw.randrange(2), "NOUN", *end]
    words = [draw.choice(WORDS[tag]) for tag in tags]
    if draw.random() < 0.2:
        words[-1] = "".join(draw.choices("bdfgklmnprst", k=5))
    return list(zip(words, tags, strict=True))


def translation(tagged):
    words = [word.upper() if word in WORDS[tag] else "THING" for word, tag in tagged]
    return " ".join(words)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("language")
    draw = random.Random(0)
    for name, size in {"train": 300, "valid": 30, "test": 30}.items():
        sentences = [sentence(draw) for _ in range(size)]
        forms = {
            "tagged": [" ".join(map("/".join, one)) for one in sentences],
            "source": [" ".join(word for word, _ in one) for one in sentences],
            "target": list(map(translation, sentences)),
        }
        forms["pairs"] = list(map("\t".join, zip(forms["source"], forms["target"], strict=True)))
        for form, lines in forms.items():
            (folder / f"{name}.{form}").write_text("\n".join(lines) + "\n", "utf-8")
    return folder


@pytest.fixture(scope="session")
def flags(data):
    """For each script, its data and a size that trains in a second."""
    small = ["--width", 32, "--layers", 1, "--batch", 16, "--rate", 0.01]
    splits = ("train", "valid", "test")
    pairs = [[f"--{name}", data / f"{name}.source", data / f"{name}.target"] for name in splits]
    return {
        "pos": ["--data", data / "train.tagged", "--batch", 16],
        "lm": ["--data", data / "train.source", *small],
        "mt": [*pairs[0], *pairs[1], *pairs[2], *small],
        "seq2seq": [
            *(part for name in splits for part in (f"--{name}", data / f"{name}.pairs")),
            *["--width", 32, "--hidden", 32, "--rate", 0.01, "--sentences", 3],
        ],
    }


@pytest.fixture
def run(flags, tmp_path, monkeypatch, capsys):
    """Run a script in this process, and return its JSON. Later flags override earlier ones."""
    import torch

    def run(task, *more):
        arguments = [task, *flags[task], "--device", "cpu", "--epochs", 2, *more]
        monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
        importlib.import_module(task).main()
        return json.loads(capsys.readouterr().out.splitlines()[-1])

    monkeypatch.chdir(tmp_path)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield run
    torch.set_num_threads(threads)
    torch.set_flush_denormal(False)
