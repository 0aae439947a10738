from pathlib import Path

import pytest
import sacrebleu

import divgroup

pytest.importorskip("torch", reason="needs torch")

import torch

import mt
from harness.text import END, PAD, read_sentences


@pytest.mark.parametrize("method", ["none", "random", "entropy"])
def test_it_learns_to_translate(method, run, data):
    result = run("mt", "--method", method, "--epochs", 12, "--output", "made")
    made, references = (
        path.read_text("utf-8").splitlines() for path in (Path("made"), data / "test.target")
    )
    assert result["bleu"] == sacrebleu.corpus_bleu(made, [references], tokenize="none").score
    assert result["copy_bleu"] < 5
    assert result["bleu"] > 50


def test_the_input_is_the_concat_format(data, tmp_path):
    grouping = divgroup.group(divgroup.count(data / "train.source"), groups=8)
    grouping.encode_file(data / "test.source", tmp_path / "out", format="concat", prefix=mt.PREFIX)
    made = [mt.concat(sentence, grouping) for sentence in read_sentences(data / "test.source")]
    assert made == read_sentences(tmp_path / "out")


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
