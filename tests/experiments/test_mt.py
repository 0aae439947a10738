from pathlib import Path

import pytest
import sacrebleu

import divgroup

pytest.importorskip("torch", reason="needs torch")

import torch

import mt
from harness.text import END, PAD, Lexicon, read_sentences


@pytest.mark.parametrize("method", ["none", "random", "context"])
def test_it_learns_to_translate(method, run, data):
    result = run("mt", "--method", method, "--epochs", 20, "--output", "made")
    made, references = (
        path.read_text("utf-8").splitlines() for path in (Path("made"), data / "test.target")
    )
    assert result["bleu"] == sacrebleu.corpus_bleu(made, [references], tokenize="none").score
    assert result["copy_bleu"] < 5
    assert result["bleu"] > 50


def test_every_method_has_the_same_pieces_and_then_its_own_ending(run, data, monkeypatch):
    seen = []
    monkeypatch.setattr(mt, "fit", lambda model, _, train, *rest: seen.append(train) or {})
    for method in ("none", "repeat", "entropy"):
        run("mt", "--method", method, "--groups", 8, "--pieces", 60)
    plain, repeated, grouped = seen
    assert repeated == [([*source[:-1] * 2, END], target) for source, target in plain]

    text = read_sentences(data / "train.source")
    grouping = divgroup.group(Lexicon(text).vocabulary, groups=8)
    grouping.encode_file(data / "train.source", "out", format="concat")
    first = 1 + max(max(source) for source, _ in plain)
    ids = [
        [first + int(id_) for id_ in one[len(one) // 2 :]] for one in read_sentences(Path("out"))
    ]
    assert grouped == [([*s[:-1], *own, END], t) for (s, t), own in zip(plain, ids, strict=True)]


def test_a_batch_gives_what_its_sentences_give_alone():
    torch.manual_seed(0)
    model = mt.Translator(9, 9, width=16, layers=2).eval()
    sources = [[3, END], [4, 5, 6, 7, END]]
    targets = [[END, 5, 6, 7, END], [END, 8, END]]
    batch = torch.tensor([sources[0] + [PAD] * 3, sources[1]])
    alone = [
        model.losses(*map(torch.tensor, [[s], [t]])) for s, t in zip(sources, targets, strict=True)
    ]
    together = model.losses(batch, torch.tensor([targets[0], targets[1] + [PAD] * 2]))
    assert torch.allclose(together, torch.cat(alone), atol=1e-5)
    assert model.translate(batch, 6) == [model.translate(torch.tensor([s]), 6)[0] for s in sources]


def test_lines_stay_aligned(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    source.write_text("a\n\n\nd\n\n\n")
    target.write_text("A\n\nC\nD")
    assert mt.read_pairs(source, target) == [(["a"], ["A"]), ([], ["C"]), (["d"], ["D"])]
    target.write_text("A\nC\nD\n\n")
    with pytest.raises(ValueError, match=r"source has 4 lines, but .*target has 3"):
        mt.read_pairs(source, target)
