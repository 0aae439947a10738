"""The adapter against `generate`, on tiny models with random weights."""

from typing import Any

import numpy as np
import pytest

import divgroup
from divgroup.decoding import beam_search

torch = pytest.importorskip("torch", reason="needs torch, transformers")
transformers = pytest.importorskip("transformers", minversion="5", reason="needs transformers")
if torch.__version__ < "2":
    pytest.skip("needs transformers: the adapter takes PyTorch 2", allow_module_level=True)

pytestmark = pytest.mark.filterwarnings("error")

TEXTS = ["w4 w5 w6", "w9 w20 w9 w31 w7 w12 w30", "w17", "w22 w8 w15 w35 w26"]
LOGITS = 40
BART_LARGE_CNN = {
    "forced_bos_token_id": 0,
    "forced_eos_token_id": 2,
    "max_length": 15,
    "min_length": 7,
    "no_repeat_ngram_size": 3,
}


def tiny(architecture: str = "bart", **settings: Any) -> Any:
    """As in bart-large-cnn, the tokenizer's <mask> lies past the logits."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    from divgroup.huggingface import Seq2Seq

    special = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>"}
    words = [*special.values(), *(f"w{at}" for at in range(4, LOGITS)), "<mask>"]
    splitter = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "<unk>"))
    splitter.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=splitter,
        mask_token="<mask>",
        **{f"{name}_token": word for name, word in special.items()},
    )
    ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    if architecture == "bart":
        sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
        both = {f"{side}coder_{name}": n for side in ("en", "de") for name, n in sizes.items()}
        shape = {"init_std": 0.5, "max_position_embeddings": 100, **both}
    else:
        shape = {"d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "initializer_factor": 3.0}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=LOGITS, d_model=16, **shape, **ids
    )
    torch.manual_seed(0)
    network = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    network.generation_config = transformers.GenerationConfig(**ids)
    for name, value in settings.items():
        setattr(network.generation_config, name, value)
    return Seq2Seq(network, tokenizer)


def generated(model: Any, text: str, **options: Any) -> tuple[int, ...]:
    ids = model.tokenizer(text, return_tensors="pt").input_ids
    return tuple(model.model.generate(ids, num_beams=1, do_sample=False, **options)[0, 1:].tolist())


def settings_that_bite(usual: list[tuple[int, ...]]) -> dict[str, dict[str, Any]]:
    """Each is aimed at the tokens that the model gives without it."""
    first, second, third = usual[0][:3]
    ends = {"eos_token_id": [third, usual[1][1]]}
    return {
        "several ends": ends,
        "an end that only the config names": {"eos_token_id": third},
        "BOS starts": {"decoder_start_token_id": None, "bos_token_id": 9},
        "bad words": {"bad_words_ids": [[first, second], [usual[1][0]], [2]]},
        "bias": {"sequence_bias": [[[first, 11], 90.0], [[12], 2.0]]},
        "forced first": {"forced_bos_token_id": 7},
        "forced last": {"forced_eos_token_id": 2},
        "forced last that is no end": {"forced_eos_token_id": [3, 8]},
        "min_length": {**ends, "min_length": 5},
        "min_new_tokens": {**ends, "min_new_tokens": 5},
        "n-grams": {"no_repeat_ngram_size": 1},
        "the input's n-grams": {"encoder_no_repeat_ngram_size": 1, "sequence_bias": [[[5], 90.0]]},
        "repetition": {"repetition_penalty": 5.0, "renormalize_logits": True},
        "the input's repetition": {"encoder_repetition_penalty": 9.0},
        "decay": {"exponential_decay_length_penalty": (2, 3.0)},
        "suppressed": {"suppress_tokens": [first, third], "remove_invalid_values": True},
        "suppressed first": {"begin_suppress_tokens": [first]},
        "suppressed after a forced first": {
            "forced_bos_token_id": first,
            "begin_suppress_tokens": [second],
        },
        "special tokens": {"sequence_bias": [[[3], 90.0]]},
        "an end at once": {"sequence_bias": [[[2], 90.0]]},
    }


@pytest.mark.parametrize("architecture", ["bart", "t5"])
@pytest.mark.parametrize("name", settings_that_bite([(0, 0, 0)] * 2))
def test_a_beam_of_one_gives_the_tokens_of_generate(architecture: str, name: str) -> None:
    plain = tiny(architecture)
    usual = [plain.search(text, 1, max_length=10)[0].tokens for text in TEXTS]
    model = tiny(architecture, **settings_that_bite(usual)[name])
    expected = [generated(model, text, max_new_tokens=10) for text in TEXTS]
    assert expected != usual
    assert [model.search(text, 1, max_length=10)[0].tokens for text in TEXTS] == expected


@pytest.mark.parametrize("limit", [{}, {"max_length": None, "max_new_tokens": 9}])
def test_the_configs_limit_is_the_default(limit: dict[str, Any]) -> None:
    model = tiny(**BART_LARGE_CNN | limit)
    for text in TEXTS:
        assert model.search(text, 1)[0].tokens == generated(model, text)


@pytest.mark.parametrize("method", [None, "dips", "dpp", "ssr"])
def test_a_wide_beam_keeps_the_rules_and_hides_no_token(method: str | None) -> None:
    model = tiny(**BART_LARGE_CNN, bad_words_ids=[[9]], remove_invalid_values=True)
    selector = method and divgroup.Selector(method, vectors=model.vectors)
    beam = model.search(TEXTS[1], 6, selector=selector)
    assert len({one.tokens for one in beam}) == 6
    for first, *words, last in (one.tokens for one in beam):
        assert (first, last) == (0, 2)
        assert 5 <= len(words) <= 12
        assert set(words).isdisjoint([0, 1, 2, 3, 9])
        trigrams = list(zip(words, words[1:], words[2:], strict=False))
        assert len(set(trigrams)) == len(trigrams)


def test_each_prefix_is_scored_as_if_alone() -> None:
    model = tiny(encoder_repetition_penalty=2, repetition_penalty=2, encoder_no_repeat_ngram_size=2)
    prefixes = np.array([[4, 5], [7, 7], [9, 4]])
    alone = [model.scorer(TEXTS[0])(row[None])[0] for row in prefixes]
    np.testing.assert_allclose(model.scorer(TEXTS[0])(prefixes), alone, atol=1e-4)


def test_a_scorer_and_the_ends_serve_beam_search() -> None:
    model = tiny(eos_token_id=[2, 5], forced_eos_token_id=5, max_new_tokens=8)
    beam = beam_search(model.scorer(TEXTS[0], special=True), 1, end=model.end, max_length=50)
    assert beam[0].tokens == generated(model, TEXTS[0])
    assert tiny(eos_token_id=None).end == (2,)


def test_a_forced_end_may_come_first() -> None:
    assert tiny(forced_eos_token_id=2).paraphrase(TEXTS[0], 3, max_length=1) == [""]


@pytest.mark.parametrize("name", ["cache", "past_key_values"])
def test_the_cache_goes_by_the_name_that_the_model_takes(name: str) -> None:
    model = tiny(**BART_LARGE_CNN)
    expected = model.search(TEXTS[0], 3)
    forward, widths = model.model.forward, []

    class Output(dict[str, Any]):
        logits: Any

    def step(cache: Any, arguments: dict[str, Any]) -> Output:
        widths.append(arguments["decoder_input_ids"].shape[1])
        output = forward(**arguments, **cache)
        own = {key: output[key] for key in output if key in ("cache", "past_key_values")}
        renamed = Output({name: Carried(own)})
        renamed.logits = output.logits
        return renamed

    class Carried(dict[str, Any]):
        def reorder_cache(self, parents: Any) -> None:
            next(iter(self.values())).reorder_cache(parents)

    model.model.forward = {
        "cache": lambda cache=(), **rest: step(dict(cache), rest),
        "past_key_values": lambda past_key_values=(), **rest: step(dict(past_key_values), rest),
    }[name]
    assert model.search(TEXTS[0], 3) == expected
    assert set(widths[1:]) == {1}


def test_settings_of_another_search_change_nothing_and_other_rules_are_refused() -> None:
    of_generate = {"do_sample": True, "length_penalty": 2.0, "num_beams": 4, "top_k": 5}
    model = tiny(**BART_LARGE_CNN, **of_generate, guidance_scale=2.0, unheard_of=3, use_cache=True)
    with pytest.raises(ValueError, match=r"cannot apply guidance_scale=2\.0, unheard_of=3;"):
        model.paraphrase(TEXTS[0], 2)
    model.model.generation_config.guidance_scale = model.model.generation_config.unheard_of = None
    assert model.paraphrase(TEXTS[0], 2) == tiny(**BART_LARGE_CNN).paraphrase(TEXTS[0], 2)


def test_a_text_that_the_default_limit_cuts_is_not_returned() -> None:
    model = tiny(suppress_tokens=[2])
    with pytest.raises(ValueError, match="after 72 tokens; give max_length="):
        model.paraphrase(TEXTS[0], 1)
    with pytest.raises(ValueError, match="after 100 tokens"):  # the model has no more positions
        model.paraphrase("w4 " * 50, 1)
    assert len(model.search(TEXTS[0], 1, max_length=80)[0].tokens) == 80

    def ends_at_once_or_never(prefixes: Any) -> Any:
        scores = np.full((len(prefixes), LOGITS), -np.inf, np.float32)
        scores[:, [4] if prefixes.size else [2, 4]] = -1
        return scores

    assert len(model.search(TEXTS[0], 2, scorer=ends_at_once_or_never, max_length=72)) == 2
    assert [one.tokens for one in model.search(TEXTS[0], 2, scorer=ends_at_once_or_never)] == [(2,)]


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("w4", {"decoder_start_token_id": None, "bos_token_id": None}, "decoder_start_token_id"),
        ("w4 <mask>", {}, "only the tokenizer knows"),
        ("w4 " * 101, {}, "101 tokens; it is too long"),
    ],
    ids=["no start", "a token past the embeddings", "too long"],
)
def test_the_adapter_refuses(text: str, settings: dict[str, Any], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        tiny(**settings).paraphrase(text, 2)
