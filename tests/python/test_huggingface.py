"""The adapter and its example, on a real model."""

import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

pytest.importorskip("torch", minversion="2", reason="the adapter needs PyTorch 2")
transformers = pytest.importorskip("transformers", minversion="5", reason="it needs transformers 5")

MODEL = "google/flan-t5-small"
SENTENCE = "How can I learn to cook?"


@pytest.fixture(scope="module")
def model() -> Any:
    from divgroup.huggingface import Seq2Seq

    try:
        network = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODEL)
        return Seq2Seq(network, transformers.AutoTokenizer.from_pretrained(MODEL))
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")


def test_the_cache_saves_work_and_changes_no_score(model: Any) -> None:
    calls = [[[]], [[571], [363]], [[363, 19], [571, 54], [363, 33]], [[363, 33, 8]], [[5, 6]]]
    widths = []
    scorer = model.scorer(SENTENCE)
    with model.model.register_forward_hook(lambda _, __, out: widths.append(out.logits.shape[1])):
        cached = [scorer(np.array(prefixes, np.int64)) for prefixes in calls]
    assert widths == [1, 1, 1, 1, 3]
    for prefixes, scores in zip(calls, cached, strict=True):
        fresh = model.scorer(SENTENCE)(np.array(prefixes, np.int64))
        np.testing.assert_allclose(scores, fresh, atol=1e-3)


def test_a_beam_of_one_is_the_models_own_greedy_search(model: Any) -> None:
    inputs = model.tokenizer(f"Translate to German: {SENTENCE}", return_tensors="pt")
    ids = model.model.generate(**inputs, max_new_tokens=12)[0]
    texts = model.paraphrase(SENTENCE, 1, prompt="Translate to German: {}", max_length=12)
    assert texts == [model.tokenizer.decode(ids, skip_special_tokens=True)]


@pytest.mark.usefixtures("model")
def test_the_example_prints_two_different_sets(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setattr(sys, "argv", ["paraphrase.py", SENTENCE, "-k", "4"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/paraphrase.py"), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert [line.startswith("  ") for line in lines] == [False, True, True, True, True] * 2
    assert set(lines[1:5]) != set(lines[6:])
