from pathlib import Path

import pytest
import sacrebleu

import divgroup

pytest.importorskip("torch", reason="needs torch")

import torch

import mt
from harness.convs2s import ConvS2S
from harness.text import END, PAD, Lexicon, read_sentences

CONVS2S = ["--model", "convs2s", "--rate", 0.25]


@pytest.fixture(params=["transformer", "convs2s"])
def model(request):
    torch.manual_seed(0)
    if request.param == "convs2s":
        return ConvS2S(9, 9, width=16, layers=2, positions=8).eval()
    return mt.Transformer(9, 9, width=16, layers=2).eval()


@pytest.mark.parametrize(
    ("method", "more"), [("none", []), ("random", []), ("context", []), ("entropy", CONVS2S)]
)
def test_it_learns_to_translate(method, more, run, data):
    result = run("mt", *more, "--method", method, "--epochs", 20, "--output", "made")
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


def test_a_batch_gives_what_its_sentences_give_alone(model):
    sources = [[3, END], [4, 5, 6, 7, END]]
    targets = [[END, 5, 6, 7, END], [END, 8, END]]
    batch = torch.tensor([sources[0] + [PAD] * 3, sources[1]])
    alone = [
        model.losses(*map(torch.tensor, [[s], [t]])) for s, t in zip(sources, targets, strict=True)
    ]
    together = model.losses(batch, torch.tensor([targets[0], targets[1] + [PAD] * 2]))
    assert torch.allclose(together, torch.cat(alone), atol=1e-5)
    assert model.translate(batch, 6) == [model.translate(torch.tensor([s]), 6)[0] for s in sources]


@pytest.mark.parametrize("training", [True, False])
def test_the_chances_of_all_next_pieces_add_up_to_one(model, training):
    """A leak of any kind would let each candidate raise its own chance."""

    def loss(piece):
        torch.manual_seed(0)  # for the same dropout
        target = torch.tensor([[END, 3, piece, piece, END]])
        return model.train(training).losses(torch.tensor([[4, 5, END]]), target)[1]

    chances = [(-loss(piece)).exp().item() for piece in range(1, 9)]
    torch.manual_seed(0)
    memory = model.encode(torch.tensor([[4, 5, END]]))
    wanted = model.scores(model.decode(torch.tensor([[END, 3, 3, 3]]), memory))[0, 1].softmax(0)
    assert chances == pytest.approx(wanted[1:].tolist(), abs=1e-6)  # piece 0 is padding


def test_decoding_step_by_step_gives_the_states_of_training(model):
    """The target is longer than ConvS2S's reach, and than its table of positions."""
    memory, target = model.encode(torch.tensor([[4, 5, END]])), torch.randint(END, 9, (1, 11))
    steps = [model.last_state(target[:, :length], memory) for length in range(1, 12)]
    assert torch.allclose(torch.stack(steps, 1), model.decode(target, memory), atol=1e-5)


def test_a_gated_convolution_is_pytorchs():
    torch.manual_seed(0)
    layer, states = ConvS2S(9, 9, 4, 1, 8).encoder[0].eval(), torch.randn(2, 5, 4)
    kernels = layer.linear.direction.view(8, 3, 4).mT  # whose lengths start as their own
    value, gate = torch.conv1d(states.mT, kernels, padding=1).mT.chunk(2, -1)
    assert torch.allclose(layer(states), value * gate.sigmoid(), atol=1e-5)


def test_convs2s_starts_from_the_authors_settings(monkeypatch):
    seen = []
    monkeypatch.setattr(mt, "experiment", lambda args: seen.append(args) or {})
    files = [part for name in ("--train", "--valid", "--test") for part in (name, "a", "b")]
    for more in ([], CONVS2S[:2], [*CONVS2S[:2], "--batch", "8", "--rate", "0.5"]):
        monkeypatch.setattr("sys.argv", ["mt", *files, *more])
        mt.main()
    settings = [(args.rate, args.patience, args.max_tokens) for args in seen]
    assert settings == [(0.002, 2, None), (0.25, 5, 6000), (0.5, 5, None)]


def test_a_longer_source_gets_more_updates_only_under_a_token_limit(run):
    def steps(*more):
        return run("mt", *CONVS2S, "--epochs", 1, *more)["steps"]

    assert steps("--method", "repeat") == steps()
    limit = ["--max-tokens", 200]
    assert 1.5 < steps("--method", "repeat", *limit) / steps(*limit) < 2


def test_the_curve_is_of_validation_and_leaves_training_alone(run, data):
    flags = [*CONVS2S, "--epochs", 3, "--test", data / "valid.source", data / "valid.target"]
    plain, curved = run("mt", *flags), run("mt", *flags, "--curve")
    assert curved["valid_loss"] == plain["valid_loss"]
    assert [steps for steps, _ in curved["curve"]] == [19, 38, 57]
    assert curved["curve"][plain["best_epoch"] - 1][1] == round(plain["bleu"], 2)


def test_lines_stay_aligned(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    source.write_text("a\n\n\nd\n\n\n")
    target.write_text("A\n\nC\nD")
    assert mt.read_pairs(source, target) == [(["a"], ["A"]), ([], ["C"]), (["d"], ["D"])]
    target.write_text("A\nC\nD\n\n")
    with pytest.raises(ValueError, match=r"source has 4 lines, but .*target has 3"):
        mt.read_pairs(source, target)
