"""Loading a Hugging Face model that holds a GroupEmbedding."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from ._grouping import Grouping
from ._layer_notes import KEYS, NOTE, read_note
from ._options import FilePath
from .torch import GroupEmbedding

_FOR_HUB = ("cache_dir", "local_files_only", "revision", "subfolder", "token")


def from_pretrained(path: FilePath, model_class: Any = None, **options: Any) -> Any:
    """Load a model of transformers that `save_pretrained` wrote with a `GroupEmbedding` in it.

    Args:
        path: A folder, or a name on the hub.
        model_class: Such as `AutoModelForCausalLM`. The default is the class that was saved.
        options: For that class's own `from_pretrained`.

    Example:
        >>> import tempfile, transformers
        >>> config = transformers.GPT2Config(vocab_size=4, n_embd=8, n_layer=1, n_head=1)
        >>> model = transformers.GPT2Model(config)
        >>> layer = divgroup.torch.GroupEmbedding(divgroup.Grouping([0, 1, 1, 0]), 8, mode="sum")
        >>> model.set_input_embeddings(layer)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.save_pretrained(folder)
        ...     from_pretrained(folder).get_input_embeddings().group_ids.group_of.tolist()
        [0, 1, 1, 0]
    """
    import transformers

    for_hub = {name: options[name] for name in _FOR_HUB if name in options}
    config = transformers.AutoConfig.from_pretrained(path, **for_hub)
    if notes := vars(config).pop("divgroup_layers", None):  # where version 0.2 kept them
        vars(config).pop("transformers_weights", None)
    else:
        notes = _saved_notes(path, options.get("variant"), for_hub)
    for name in [name for name in options if name != "dtype" and hasattr(config, name)]:
        setattr(config, name, options.pop(name))
    plain = model_class or getattr(transformers, config.architectures[0])
    if not issubclass(plain, transformers.PreTrainedModel):
        plain = plain._model_mapping[type(config)]

    def build(model: Any, *args: Any, **kwargs: Any) -> None:
        plain.__init__(model, *args, **kwargs)
        for note in notes:
            _put_blank_layer(model, note)

    builder: Any = type(
        plain.__name__, (plain,), {"__init__": build, "__module__": plain.__module__}
    )
    model, report = builder.from_pretrained(
        path, config=config, **options | {"output_loading_info": True}
    )
    model.__class__ = plain
    for note in notes:
        first, *others = _names_in(model, note)
        if lost := sorted(key for key in report["missing_keys"] if key.startswith(f"{first}.")):
            raise ValueError(f"transformers found no {', '.join(lost)} in {path}")
        layer = model.get_submodule(first)
        layer.group_ids._words_digest = note.get("words_digest")
        if layer.mode == "group":
            layer.word_embedding = None
        for name in others:
            model.set_submodule(name, layer)
    return (model, report) if options.get("output_loading_info") else model


def _saved_notes(path: FilePath, variant: str | None, for_hub: dict[str, Any]) -> list[Any]:
    from safetensors import safe_open
    from transformers.utils import cached_file

    def find(name: str) -> Any:
        return cached_file(path, name, _raise_exceptions_for_missing_entries=False, **for_hub)

    dot = f".{variant}." if variant else "."
    files = [whole] if (whole := find(f"model{dot}safetensors")) else []
    if not files and (index := find(f"model.safetensors.index{dot}json")):
        shards = json.loads(Path(index).read_bytes())["weight_map"]
        files = sorted({find(shard) for key, shard in shards.items() if key.endswith(NOTE)})
    notes = []
    for file in files:
        with safe_open(file, "pt") as saved:
            keys = saved.keys()
            notes += [read_note(saved.get_tensor(key)) for key in keys if key.endswith(NOTE)]
    return notes


def _names_in(model: Any, note: dict[str, Any]) -> list[str]:
    """Either the saved model or this one may be a base model, without a head."""
    base = f"{model.base_model_prefix}."
    known = dict(model.named_modules(remove_duplicate=False))
    return [
        next((one for one in (name, base + name, name.removeprefix(base)) if one in known), name)
        for name in note["names"]
    ]


def _put_blank_layer(model: Any, note: dict[str, Any]) -> None:
    """Put a layer of the right shape round the model's own table. The checkpoint has its map."""
    first, *others = _names_in(model, note)
    tables = [model.get_submodule(name) for name in (first, *others)]
    table = next((one for one in tables if type(one) is not nn.Embedding), tables[0])
    if isinstance(table, GroupEmbedding):
        return  # the class builds its own
    places = np.arange(note["ids"] * note["per_word"]).reshape(note["ids"], -1)
    blank = Grouping((-1 - places) % note["groups"])  # from the highest down, as some may be empty
    layer = GroupEmbedding(blank, **note["options"])
    words = layer.word_embedding
    fits = words is not None and words.embedding_dim == table.embedding_dim
    kind = note.get("table", type(table).__name__ if fits else "Embedding")
    if words is None:
        layer.word_embedding = table  # only while loading, when T5 and others expect a weight
        others.append(f"{first}.word_embedding")
    elif kind == type(table).__name__:
        for name in ("weight", "num_embeddings", "embedding_dim", "padding_idx", "sparse"):
            setattr(table, name, getattr(words, name))
        layer.word_embedding = table
    elif kind != "Embedding":
        raise ValueError(
            f"the saved table of words is a {kind}, which {type(model).__name__} does not build; "
            "pass a model_class that makes the GroupEmbedding in its __init__"
        )
    model.set_submodule(first, layer)

    inside = re.compile(rf"^{re.escape(first)}\.")
    model.all_tied_weights_keys = {
        inside.sub(r"\g<0>word_embedding.", target): inside.sub(r"\g<0>word_embedding.", source)
        for target, source in model.all_tied_weights_keys.items()
        if fits or not (inside.match(source) or inside.match(target))
    }
    for setting, patterns in [
        ("_keys_to_ignore_on_load_missing", [rf"^{re.escape(name)}\." for name in others]),
        ("_keys_to_ignore_on_load_unexpected", [rf"{first}\.{key}$" for key in KEYS]),
    ]:
        setattr(model, setting, {*(getattr(model, setting) or ()), *patterns})
