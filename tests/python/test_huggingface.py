"""The adapter and its example, on real models."""

import os
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs torch, transformers")
transformers = pytest.importorskip("transformers", minversion="5", reason="needs transformers")
if torch.__version__ < "2":
    pytest.skip("needs transformers: the adapter takes PyTorch 2", allow_module_level=True)

MODEL = "google/flan-t5-small"
SENTENCE = "How can I learn to cook?"
ARTICLE = (
    "The committee will publish its report on the state of the city's bridges next spring. "
    "Engineers have inspected 41 of them since March, and closed two to lorries. The mayor said "
    "that repairs would cost about £30 million, and that tolls had not been ruled out."
)


def load(name: str) -> Any:
    from divgroup.huggingface import Seq2Seq

    try:
        network = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
        return Seq2Seq(network, transformers.AutoTokenizer.from_pretrained(name))
    except OSError as error:
        pytest.skip(f"needs transformers: {name} cannot be downloaded: {error}")


@pytest.fixture(scope="module")
def model() -> Any:
    return load(MODEL)


def assert_greedy_as_generate(model: Any, text: str, **options: Any) -> None:
    inputs = model.tokenizer(text, return_tensors="pt")
    ids = model.model.generate(**inputs, num_beams=1, do_sample=False, **options)[0]
    assert list(model.search(text, 1)[0].tokens) == ids[1:].tolist()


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


def test_t5_gives_the_tokens_of_generate() -> None:
    t5 = load("google-t5/t5-small")
    for text in [
        f"translate English to German: {SENTENCE}",
        "translate English to French: The {red} house",  # it has no token for a brace
        "The <extra_id_0> walks in <extra_id_1> park",
        f"summarize: {ARTICLE}",
    ]:
        assert_greedy_as_generate(t5, text, max_new_tokens=100)


@pytest.mark.skipif(
    not os.environ.get("DIVGROUP_LARGE_MODELS"),
    reason="it downloads 1.6 GB; set DIVGROUP_LARGE_MODELS=1 to run it",
)
def test_bart_gives_the_tokens_of_generate() -> None:
    bart = load("facebook/bart-large-cnn")
    for text in [ARTICLE, SENTENCE, "Rain stopped play at Lord's on Tuesday, with India on 212."]:
        assert_greedy_as_generate(bart, text)


@pytest.mark.usefixtures("model")
def test_the_example_prints_two_different_sets_of_whole_texts(
    monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setattr(sys, "argv", ["paraphrase.py", SENTENCE, "-k", "4"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/paraphrase.py"), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    assert [line.startswith("  ") for line in lines] == [False, True, True, True, True] * 2
    assert set(lines[1:5]) != set(lines[6:])
    assert all(line.endswith(".") for line in lines[1:5])
