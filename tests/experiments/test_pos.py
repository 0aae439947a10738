from pathlib import Path

import pytest

pytest.importorskip("torch", reason="needs torch")

import pos
from harness.groups import METHODS
from harness.text import UNKNOWN, split


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_from_context(method, run):
    result = run("pos", "--method", method, "--groups", 10, "--epochs", 4)
    assert result["commonest_tag_accuracy"] < 0.97 < result["accuracy"] <= 1
    assert result["unseen_accuracy"] > 0.9
    assert (result["groups"] is None) == (method == "none")


def test_only_real_tokens_are_scored(run, data):
    train, _, test = split(pos.read_tagged(data / "train.tagged"))
    seen = {word for words, _ in train for word in words}
    tokens = [word for words, _ in test for word in words]
    result = run("pos")
    assert result["tokens"] == len(tokens)
    assert result["unseen_tokens"] == sum(word not in seen for word in tokens) > 0


def test_scores():
    counts = [0, 0, 0, 6, 5, 1]
    test = [([3, 4, 5], [3, 3, 4]), ([UNKNOWN, 3], [4, UNKNOWN])]
    assert pos.score([[3, 3, 3], [4, 3]], test, counts) == {
        **{"accuracy": 0.6, "rare_accuracy": 0.5, "unseen_accuracy": 1.0},
        **{"tokens": 5, "rare_tokens": 2, "unseen_tokens": 1},
        **{"seen_accuracy": 0.5, "seen_tokens": 4},
    }
    assert pos.score([[3]], [([3], [3])], counts)["rare_accuracy"] is None


def test_the_commonest_tags():
    train = [([3, 3, 3, 4], [3, 4, 4, 5])]
    assert pos.commonest_tags(train, [([3, 4, UNKNOWN], [])]) == [[4, 5, 3]]


def test_the_wide_baseline_has_the_parameters_of_a_grouped_model(run):
    plain, wide, grouped = (
        run("pos", "--epochs", 1, *flags)["parameters"]
        for flags in ([], ["--wide"], ["--method", "entropy"])
    )
    assert wide == pytest.approx(grouped, rel=0.01)
    assert wide > 1.5 * plain


@pytest.mark.parametrize(
    "how",
    [["--method", "diverse"], ["--method", "context"], ["--table", "bpe", "--groups", 40]],
    ids=lambda how: how[1],
)
def test_the_test_split_does_not_shape_training(how, run, data):
    lines = (data / "train.tagged").read_text("utf-8").splitlines()
    for index in split(range(len(lines)))[2]:
        lines[index] = f"new{index}/NEW"
    Path("other").write_text("\n".join(lines), "utf-8")
    first = run("pos", *how)
    second = run("pos", *how, "--data", "other", "--runs", "afresh")
    assert first["valid_loss"] == second["valid_loss"]
    assert second["accuracy"] == 0


def test_a_token_splits_at_its_last_slash(tmp_path):
    (tmp_path / "data").write_text("1/2/CD //SYM\n\n")
    assert pos.read_tagged(tmp_path / "data") == [(["1/2", "/"], ["CD", "SYM"])]
