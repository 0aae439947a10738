"""Write the files in this folder. Only divgroup 0.2.0 (commit 5850fc2) may run it.

Every later release must read them, so add to them, but never record one again with a later build.
The contents are here too, for the tests to compare with. The pickles and layers were written under
NumPy 1, because it cannot read the arrays that NumPy 2 pickles.
"""

import json
import pickle
from pathlib import Path
from typing import Any

import divgroup

FOLDER = Path(__file__).parent

SETS = [[1, 0], [2, 1], [0, 3], [3, 2]]
WORDS = {
    "plain": ["rain", "salt marsh", "caf\udce9", "hill"],
    "headings": ["word", "group", "count", "Total"],
    "quotes": ['"a"', '"', "one,2", "#"],
    "numbers": ["7", "0", "1.5", "-1"],
    "ids": None,
}
LINES = ["rain on the hill", "the rain fell", "the hill on the hill", "the rain"]
ROWS = [[3.0, 4.0], [-6.0, 8.0], [0.0, 0.0], [3.0, 5.0], [40.0, -9.0]]
NAMES = ["rain", "hill", "the", "snow", "fell"]
CANDIDATES = ["rain fell", "snow fell", "the hill", "rain on the hill", "snow"]
TOKENS = [[0, 1, 2, 3]]


def write_tables() -> None:
    for name, words in WORDS.items():
        divgroup.Grouping(SETS, words).save(FOLDER / f"{name}.groups")
    divgroup.Grouping(SETS).save(FOLDER / "sets.npy")
    divgroup.Grouping([1, 0, 2, 1]).save(FOLDER / "single.npy")


def make_selector(method: str) -> divgroup.Selector:
    return divgroup.Selector(method, vectors=divgroup.Vectors(ROWS, NAMES), sigma=0.5, lambda_=0.3)


def write_pickles() -> None:
    objects = {
        "vocabulary": divgroup.count(lines=LINES),
        "vocabulary-neighbours": divgroup.count(lines=LINES, neighbours=True),
        "vocabulary-ids": divgroup.count(ids=[[3, 1, 3], [0, 3]], neighbours=True),
        "grouping": divgroup.Grouping(SETS, WORDS["plain"]),
        "grouping-made": divgroup.group([1, 1, 1, 1], groups=4, per_word=2),
        "vectors": divgroup.Vectors(ROWS, NAMES),
        "vectors-bare": divgroup.Vectors(ROWS),
        "coreset": divgroup.coreset(ROWS, metric="euclidean", first=0, limit=3),
        "selector-bare": divgroup.Selector("dips"),
        **{f"selector-{method}": make_selector(method) for method in ("dips", "dpp", "ssr")},
    }
    for protocol in (2, 5):  # torch.save's, and the latest
        (FOLDER / f"protocol{protocol}.pickle").write_bytes(pickle.dumps(objects, protocol))


def make_layers(grouping: divgroup.Grouping) -> dict[str, Any]:
    from divgroup.torch import GroupEmbedding, GroupIds

    return {
        "ids": GroupIds(grouping, unknown=True, ignore_index=-100),
        "sum": GroupEmbedding(grouping, 1, mode="sum", padding_idx=1),
        "side-by-side": GroupEmbedding(grouping, 1, mode="group", combine="concat"),
        "unknown": GroupEmbedding(grouping, 1, unknown=True),
    }


def write_layers() -> None:
    """Row r of a table of words holds r + 1, and of a table of groups 10 * (r + 1)."""
    import torch

    layers = make_layers(divgroup.Grouping(SETS))
    for layer in layers.values():
        for name, table in layer.named_parameters():
            rows = torch.arange(1, len(table) + 1).unsqueeze(1)
            table.data[:] = rows * (1 if name.startswith("word") else 10)
    torch.save({name: layer.state_dict() for name, layer in layers.items()}, FOLDER / "layers.pt")
    torch.save(layers, FOLDER / "whole-layers.pt")


def logits_of(model: Any) -> Any:
    import torch

    ids = torch.tensor(TOKENS)
    more = {"decoder_input_ids": ids} if model.config.is_encoder_decoder else {}
    return model.eval()(input_ids=ids, **more).logits


def write_models() -> None:
    """Each folder also gets the logits that its model gave before it was saved."""
    import torch
    import transformers

    from divgroup.torch import GroupEmbedding

    tokens = {"vocab_size": 4, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    gpt2 = {"n_embd": 4, "n_layer": 1, "n_head": 1, "n_positions": 4, **tokens}
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1, "head_dim": 4}
    gemma = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, **heads, **tokens}
    mbart = {"d_model": 4, "max_position_embeddings": 4, "scale_embedding": True, **tokens}
    for side in ("encoder", "decoder"):
        mbart |= {f"{side}_layers": 1, f"{side}_attention_heads": 1, f"{side}_ffn_dim": 4}
    torch.manual_seed(0)
    for name, kind, settings in [
        ("tied", transformers.GPT2LMHeadModel, gpt2),
        ("untied", transformers.GPT2LMHeadModel, gpt2 | {"tie_word_embeddings": False}),
        ("scaled", transformers.Gemma2ForCausalLM, gemma),
        ("scaled-shared", transformers.MBartForConditionalGeneration, mbart),
    ]:
        model = kind(kind.config_class(**settings))
        grouping, table = divgroup.Grouping(SETS), model.get_input_embeddings()
        if name == "untied":
            layer = GroupEmbedding(grouping, 3, 1, unknown=True)
        else:
            layer = GroupEmbedding.from_pretrained(grouping, table)
        for parameter in layer.parameters():
            torch.nn.init.normal_(parameter)
        model.set_input_embeddings(layer)
        model.save_pretrained(FOLDER / name)
        (FOLDER / name / "logits.json").write_text(json.dumps(logits_of(model).tolist()) + "\n")


if __name__ == "__main__":
    if divgroup.__version__ != "0.2.0":
        raise SystemExit(f"these files must come from divgroup 0.2.0, not {divgroup.__version__}")
    write_tables()
    write_pickles()
    write_layers()
    write_models()
