"""A Hugging Face model that holds a GroupEmbedding comes back whole, and never as a plain one."""

import subprocess
import sys

import pytest

import divgroup

torch = pytest.importorskip("torch", reason="needs torch, transformers")
if torch.__version__ < "2.4":
    pytest.skip("needs transformers", allow_module_level=True)
transformers = pytest.importorskip("transformers", minversion="5", reason="needs transformers")

from divgroup.huggingface import from_pretrained  # noqa: E402
from divgroup.torch import GroupEmbedding  # noqa: E402

SIZE = 12
GROUPING = divgroup.Grouping([[token % 3, 3 + token % 2] for token in range(SIZE)])
IDS = torch.tensor([[3, 1, 7, 4], [11, 5, 5, 2]])

# A config takes those of these that it knows.
TINY = {
    **dict.fromkeys(["vocab_size", "vocab_size_per_layer_input"], SIZE),
    **dict.fromkeys(["hidden_size", "d_model", "head_dim", "global_head_dim", "d_kv"], 8),
    **dict.fromkeys(["intermediate_size", "ffn_dim", "encoder_ffn_dim", "decoder_ffn_dim"], 8),
    **dict.fromkeys(["d_ff", "hidden_size_per_layer_input", "kv_lora_rank", "q_lora_rank"], 8),
    **dict.fromkeys(["num_hidden_layers", "encoder_layers", "decoder_layers", "num_layers"], 2),
    **dict.fromkeys(["num_attention_heads", "num_key_value_heads", "num_heads"], 1),
    **dict.fromkeys(["encoder_attention_heads", "decoder_attention_heads"], 1),
    **{"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1},
    **{"max_position_embeddings": 16, "num_kv_shared_layers": 0, "scale_embedding": True},
}
# A class or two of each family whose table scales or normalises its rows.
SCALED = """BartForCausalLM BartForConditionalGeneration BigBirdPegasusForConditionalGeneration
    BioGptForCausalLM BlenderbotForConditionalGeneration Gemma2ForCausalLM Gemma3ForCausalLM
    Gemma3nForCausalLM Gemma4ForCausalLM Gemma4UnifiedForCausalLM GemmaForCausalLM
    M2M100ForConditionalGeneration MBartForConditionalGeneration MiniCPM3ForCausalLM
    NllbMoeForConditionalGeneration PLBartForConditionalGeneration PegasusXForConditionalGeneration
    SeamlessM4TForTextToText SeamlessM4Tv2ForTextToText TrOCRForCausalLM VaultGemmaForCausalLM
    XGLMForCausalLM Gemma3ForConditionalGeneration Gemma4ForConditionalGeneration
    T5Gemma2ForConditionalGeneration EmbeddingGemma2Model Inkling2TextModel
    Inkling2LoopTextModel MuseGlimmerTextModel PPFormulaNetTextModel""".split()  # noqa: SIM905


def shrunk(config):
    fields = config.to_dict()
    named = {config.attribute_map.get(key, key): value for key, value in TINY.items()}
    parts = {key: getattr(config, key) for key in config.sub_configs}
    known = {key: value for key, value in named.items() if key in fields}
    return known | {key: shrunk(part) for key, part in parts.items() if part is not None}


def tiny(name, **settings):
    kind = getattr(transformers, name, None) or pytest.skip(f"this transformers has no {name}")
    torch.manual_seed(0)
    return kind(kind.config_class(**shrunk(kind.config_class()) | settings)).eval()


def output(model):
    more = {"decoder_input_ids": IDS} if model.config.is_encoder_decoder else {}
    return model(input_ids=IDS, use_cache=False, **more)[0]


def grouped(model):
    untouched = output(model)
    layer = GroupEmbedding.from_pretrained(GROUPING, model.get_input_embeddings())
    model.set_input_embeddings(layer)
    assert torch.equal(output(model), untouched)
    torch.nn.init.normal_(layer.group_embedding.weight)
    return model


def sharing(model):
    names = {}
    for name, parameter in model.named_parameters(remove_duplicate=False):
        names.setdefault(parameter, []).append(name)
    return sorted(names.values())


def assert_round_trip(model, folder, **options):
    model.save_pretrained(folder, **options)
    loaded, report = from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())
    assert type(loaded) is type(model)
    assert sharing(loaded) == sharing(model)
    torch.testing.assert_close(output(loaded), output(model))
    with pytest.raises(RuntimeError, match="mismatch"):
        type(model).from_pretrained(folder)
    return loaded


@pytest.mark.parametrize("name", SCALED)
def test_a_scaled_table_keeps_its_scale(name, tmp_path):
    model = tiny(name)
    table = model.get_input_embeddings()
    assert not torch.allclose(table(IDS), table.weight[IDS])
    loaded = assert_round_trip(grouped(model), tmp_path)
    assert type(loaded.get_input_embeddings().word_embedding) is type(table)


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize(
    "name", ["BertForMaskedLM", "T5ForConditionalGeneration", "MBartForConditionalGeneration"]
)
def test_a_loaded_model_saves_again_in_shards(name, tied, tmp_path):
    model = tiny(name, tie_word_embeddings=tied)
    model.set_input_embeddings(model.get_input_embeddings())
    loaded = assert_round_trip(grouped(model), tmp_path / "once")
    assert_round_trip(loaded, tmp_path / "twice", max_shard_size="2KB")


@pytest.mark.parametrize("name", ["Gemma2ForCausalLM", "T5ForConditionalGeneration"])
@pytest.mark.parametrize("mode", ["sum", "concat", "group"])
def test_a_new_layer_in_every_mode(name, mode, tmp_path):
    model = tiny(name)
    width = 4 if mode == "concat" else 8
    model.set_input_embeddings(GroupEmbedding(GROUPING, width, mode=mode, unknown=True))
    assert_round_trip(model, tmp_path)


def test_groups_start_on_the_scale_of_the_tables_output():
    table = tiny("Gemma2ForCausalLM").get_input_embeddings()
    layer = GroupEmbedding.from_pretrained(divgroup.Grouping(range(SIZE)), table, mode="group")
    torch.testing.assert_close(layer(IDS)[0], table(IDS)[0])


def test_a_loaded_layer_knows_its_words_and_its_empty_groups(tmp_path):
    groups, words = [0, 11] * 6, list("abcdefghijkl")
    model = tiny("GPT2LMHeadModel")
    model.set_input_embeddings(GroupEmbedding(divgroup.Grouping(groups, words), 4, unknown=True))
    layer = assert_round_trip(model, tmp_path).get_input_embeddings()
    assert layer.group_ids(torch.tensor([1, SIZE])).tolist() == [11, 12]
    with pytest.raises(ValueError, match="in their order"):
        layer.grow(divgroup.Grouping(groups, words[::-1]))
    assert layer.grow(divgroup.Grouping([*groups, 3], [*words, "m"])).num_embeddings == 13


def test_a_head_may_be_taken_off_or_put_on(tmp_path):
    model = grouped(tiny("Gemma2ForCausalLM"))
    model.save_pretrained(tmp_path / "whole", variant="mine")
    base = from_pretrained(tmp_path / "whole", transformers.AutoModel, variant="mine")
    base.save_pretrained(tmp_path / "base")
    loaded = from_pretrained(tmp_path / "base", transformers.AutoModelForCausalLM)
    torch.testing.assert_close(output(loaded), output(model))


def test_a_state_dict_loads_with_or_without_the_note():
    model, other = (grouped(tiny("MBartForConditionalGeneration")) for _ in range(2))
    torch.nn.init.normal_(model.get_input_embeddings().group_embedding.weight, 1)
    other.load_state_dict(model.state_dict())
    assert torch.equal(output(other), output(model))
    other.load_state_dict(
        dict(model.named_parameters(remove_duplicate=False))
        | dict(model.named_buffers(remove_duplicate=False))
    )
    assert torch.equal(output(other), output(model))


def test_a_model_with_a_layer_exports():
    model = torch.nn.Sequential(GroupEmbedding(GROUPING, 4))
    assert torch.equal(torch.export.export(model, (IDS,)).module()(IDS), model(IDS))


NEW_PROCESS = """
import sys, torch, transformers
classes = transformers.PreTrainedModel, transformers.PreTrainedConfig, torch.nn.Module
kind = transformers.MBartForConditionalGeneration
torch.load("model.pt", weights_only=False).save_pretrained("saved")
from divgroup.huggingface import from_pretrained
torch.save(from_pretrained("saved"), "again.pt")
codes = [getattr(value, "__code__", "") for one in classes for value in vars(one).values()]
assert not [code for code in codes if sys.modules["divgroup"].__path__[0] in str(code)]
assert not torch.nn.modules.module._global_module_registration_hooks
try:
    kind.from_pretrained("saved")
except RuntimeError:
    print("refused")
"""


def test_a_new_process_saves_a_pickled_model_whole_and_patches_nothing(tmp_path, monkeypatch):
    model = grouped(tiny("MBartForConditionalGeneration"))
    torch.save(model, tmp_path / "model.pt")
    monkeypatch.chdir(tmp_path)
    run = subprocess.run([sys.executable, "-c", NEW_PROCESS], capture_output=True, text=True)
    assert run.stdout == "refused\n", run.stderr
    assert "load_with_divgroup_huggingface_from_pretrained" in run.stderr
    torch.testing.assert_close(output(torch.load("again.pt", weights_only=False)), output(model))


def test_a_class_that_builds_its_own_layer_needs_no_call_of_ours(tmp_path):
    class Grouped(transformers.GPT2LMHeadModel):
        def __init__(self, config):
            super().__init__(config)
            self.set_input_embeddings(GroupEmbedding(GROUPING, 8, mode="sum"))
            self.post_init()

    plain = tiny("GPT2LMHeadModel")
    model = Grouped(plain.config).eval()
    model.save_pretrained(tmp_path / "grouped")
    assert torch.equal(output(Grouped.from_pretrained(tmp_path / "grouped")), output(model))
    assert torch.equal(output(from_pretrained(tmp_path / "grouped", Grouped)), output(model))
    plain.save_pretrained(tmp_path / "plain")
    with torch.device("meta"):
        on_meta = Grouped(plain.config)
    for other in (Grouped.from_pretrained(tmp_path / "plain"), on_meta.to_empty(device="cpu")):
        group_of = other.get_input_embeddings().group_ids.group_of
        assert group_of.tolist() == GROUPING.group_of.tolist()
