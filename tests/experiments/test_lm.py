import math
from argparse import Namespace

import pytest

import divgroup

pytest.importorskip("torch", reason="needs torch")

import torch

import lm
from harness import masking
from harness.text import END, PAD
from harness.training import mean_loss

GROUPING = divgroup.Grouping([0, 1, 2, 3, 4, 5, 3, 4, 5, 6])


@pytest.fixture(params=[5, len(GROUPING)], ids=["two choices", "one choice"])
def model(request, monkeypatch):
    monkeypatch.setattr(lm, "COMMON", request.param)
    torch.manual_seed(0)
    return lm.LanguageModel(len(GROUPING), GROUPING, width=16, layers=2).eval()


@pytest.mark.parametrize("mode", ["training", "scoring"])
def test_the_group_of_the_predicted_word_cannot_leak(model, mode):
    """Word 9 is alone in group 6. That group's embedding reaches only the words after it."""
    ids = torch.tensor([[END, 3, 4, 9, 5, END]])

    def losses():
        torch.manual_seed(0)  # for the same dropout
        with torch.set_grad_enabled(mode == "training"):
            return model.train(mode == "training").losses(ids)

    before = losses()
    model.embed.group_embedding.weight.data[6] = torch.linspace(-1, 1, 8)
    assert (losses() == before).tolist() == [True, True, True, False, False]


def test_the_chances_of_all_next_words_add_up_to_one(model):
    """A leak of any kind would let each candidate raise its own chance."""
    ids = torch.tensor([[END, 3, 4, word, 5] for word in range(len(GROUPING))])
    chances = model(ids)[:, 2].exp().diagonal()
    assert chances.sum().item() == pytest.approx(1, abs=1e-5)
    scored = model.losses(ids[1:]).view(-1, 4)[:, 2]  # word 0 is padding
    assert torch.allclose(scored, -chances[1:].log(), atol=1e-5)


def test_padding_is_not_scored(model):
    examples = [([END, 3, END],), ([END, 4, 5, 6, 7, END],)]
    alone = torch.cat([model.losses(torch.tensor(example)) for example in examples])
    assert len(alone) == 7
    together = mean_loss(model, examples, Namespace(batch=2, device="cpu"))
    assert together == pytest.approx(alone.mean().item(), rel=1e-5)


@pytest.mark.parametrize("method", ["none", "entropy", "diverse", "context"])
def test_it_learns_what_bigrams_cannot(method, run):
    result = run("lm", "--method", method, "--groups", 6, "--epochs", 8)
    assert 3 < result["perplexity"] < result["bigram_perplexity"]  # the language's own is 3.6


@pytest.mark.parametrize("training", [True, False])
def test_a_masked_word_and_its_group_cannot_leak(training, monkeypatch):
    """No group is read under a mask, and the chances of the words that may be there add up."""
    torch.manual_seed(0)
    monkeypatch.setattr(masking, "CHOSEN", 1)
    monkeypatch.setattr(masking, "MASKED", 1)
    model = lm.MaskedModel(len(GROUPING), GROUPING, width=16, layers=2).train(training)

    def loss(*batch):
        torch.manual_seed(0)  # for the same dropout
        return model.losses(*(torch.tensor([part]) for part in batch))

    words = [word for word in range(len(GROUPING)) if word not in (PAD, END)]
    losses = torch.cat([loss([END, word, END]) for word in words])
    assert (-losses).exp().sum() < 1
    model.embed.group_embedding.weight.data[3:] = torch.linspace(-1, 1, 8)
    assert torch.cat([loss([END, word, END]) for word in words]).equal(losses)

    shown = [END, 3, masking.MASK, 9, END]
    answers = [[PAD, PAD, word, PAD, PAD] for word in range(1, len(GROUPING))]
    model.words.weight.data[PAD] = model.words.weight.data[1]  # so it has the chance of word 1
    chances = [(-loss(shown, wanted)).exp().item() for wanted in answers]
    assert chances[0] + sum(chances) == pytest.approx(1, abs=1e-5)


def test_a_masked_model_reads_both_sides_and_no_padding():
    torch.manual_seed(0)
    model = lm.MaskedModel(len(GROUPING), GROUPING, width=16, layers=2).eval()

    def loss(before, after, padding=0):
        parts = [END, before, masking.MASK, after, END], [PAD, PAD, 5, PAD, PAD]
        return model.losses(*(torch.tensor([part + [PAD] * padding]) for part in parts)).item()

    assert len({loss(3, 4), loss(6, 4), loss(3, 6)}) == 3
    assert loss(3, 4, padding=3) == pytest.approx(loss(3, 4), abs=1e-5)


def test_words_are_hidden_in_xlms_shares():
    torch.manual_seed(0)
    ids = torch.tensor([[END, *range(3, 23), END, PAD]] * 2000)
    shown, wanted = masking.hide(ids, 1000)
    chosen = wanted != PAD
    assert chosen.sum() == chosen[:, 1:-2].sum() == 0.15 * 20 * 2000
    assert wanted[chosen].equal(ids[chosen])
    assert shown[~chosen].equal(ids[~chosen])
    shares = [(shown == one)[chosen].float().mean().item() for one in (masking.MASK, ids)]
    assert shares == pytest.approx([0.8, 0.1], abs=0.015)


def test_the_unigram_chances_add_up_to_one():
    train = [([END, 3, 4, 3, 4, 4, END],)]
    for shown in (masking.MASK, 4, 5):
        tests = [[([shown], [wanted])] for wanted in range(1, 6)]
        chances = [1 / masking.unigram_perplexity(train, test, 6) for test in tests]
        assert chances[0] + sum(chances) == pytest.approx(1)  # padding is as unseen as word 1
    assert masking.unigram_perplexity(train, [([1], [1])], 6) == 1  # <unk> is never drawn


def test_it_learns_what_unigrams_cannot_under_the_same_masks(run):
    first = run("lm", "--masked", "--method", "entropy", "--groups", 6, "--epochs", 12)
    assert 2 < first["perplexity"] < first["unigram_perplexity"] * 2 / 3
    other = run("lm", "--masked", "--seed", 2, "--batch", 50, "--epochs", 1)
    assert other["unigram_perplexity"] == first["unigram_perplexity"]


def test_three_files_or_one(run, data):
    apart = run("lm", "--valid", data / "valid.source", "--test", data / "test.source")
    assert (apart["steps"], run("lm")["steps"]) == (2 * math.ceil(300 / 16), 2 * 192 / 16)


def test_bigram_chances_add_up_to_one():
    train = [([END, 3, 4, 3, 4, 4, END],)]
    for first in range(6):
        chances = [1 / lm.bigram_perplexity(train, [([first, last],)], 6) for last in range(6)]
        assert sum(chances) == pytest.approx(1)
    assert 1 / lm.bigram_perplexity(train, [([3, 4],)], 6) == pytest.approx(
        (2 - 0.75 + 0.75 * 3 / 11) / 2
    )
