"""Saving and loading a Hugging Face model that holds a GroupEmbedding.

One of transformers' own classes builds an nn.Embedding from its config, and would fill that at
random when the checkpoint has our layer's keys instead. So its saved config says how to build the
layer, and stops any loader that does not know. transformers has no hook for either, so three of its
methods are wrapped, once a GroupEmbedding joins a module. Other models pass straight through.
"""

import functools
from typing import Any

import numpy as np

from ._grouping import Grouping
from ._options import FilePath
from .torch import GroupEmbedding, GroupIds

_KEY = "divgroup_layers"

# In place of the weights' file name, which transformers then refuses, and quotes.
_NOTICE = "this model holds a GroupEmbedding; load it with divgroup.huggingface.from_pretrained"


@functools.cache
def teach_transformers() -> None:
    from transformers import PreTrainedConfig, PreTrainedModel

    save, tie = PreTrainedModel.save_pretrained, PreTrainedModel.tie_weights
    to_dict = PreTrainedConfig.to_diff_dict

    @functools.wraps(to_dict)
    def to_diff_dict(config: Any) -> Any:
        """Saving drops the attribute from a config, so it is added to what is written."""
        notice = {"transformers_weights": _NOTICE} if hasattr(config, _KEY) else {}
        return to_dict(config) | notice

    @functools.wraps(save)
    def save_pretrained(model: Any, *args: Any, **kwargs: Any) -> Any:
        layers = _names_of_layers(model.base_model)
        if not layers or not type(model).__module__.startswith("transformers."):
            return save(model, *args, **kwargs)  # a user's own class builds its layers itself
        ignored = model._keys_to_ignore_on_save
        model._keys_to_ignore_on_save = [*(ignored or ()), *_repeated_keys(model)]
        setattr(model.config, _KEY, [_describe(layer, names) for layer, names in layers.items()])
        try:
            return save(model, *args, **kwargs)
        finally:
            model._keys_to_ignore_on_save = ignored
            _unmark(model.config)

    @functools.wraps(tie)
    def tie_weights(model: Any, *args: Any, **kwargs: Any) -> Any:
        for name, module in model.named_modules():
            missing = kwargs.get("missing_keys") or ()
            if isinstance(module, GroupIds) and f"{name}.group_of" in missing:
                module.reset_parameters()
        if _names_of_layers(model) and getattr(model.config, "tie_word_embeddings", False):
            layer, output = model.get_input_embeddings(), model.get_output_embeddings()
            if isinstance(layer, GroupEmbedding) and output is not None:
                _check_tie(layer, output)
        return tie(model, *args, **kwargs)

    PreTrainedModel.save_pretrained, PreTrainedModel.tie_weights = save_pretrained, tie_weights
    PreTrainedConfig.to_diff_dict = to_diff_dict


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

    for_hub = ("cache_dir", "local_files_only", "revision", "subfolder", "token")
    config = transformers.AutoConfig.from_pretrained(
        path, **{name: options[name] for name in for_hub if name in options}
    )
    layers = getattr(config, _KEY, [])
    _unmark(config)
    for name in [name for name in options if name != "dtype" and hasattr(config, name)]:
        setattr(config, name, options.pop(name))
    plain = model_class or getattr(transformers, config.architectures[0])
    if not issubclass(plain, transformers.PreTrainedModel):
        plain = plain._model_mapping[type(config)]

    def build(model: Any, *args: Any, **kwargs: Any) -> None:
        plain.__init__(model, *args, **kwargs)
        for settings in layers:
            model.base_model.set_submodule(settings["names"][0], _blank_layer(settings))

    builder: Any = type(
        plain.__name__, (plain,), {"__init__": build, "__module__": plain.__module__}
    )
    model = builder.from_pretrained(path, config=config, **options)
    model.__class__ = plain
    for settings in layers:
        layer = model.base_model.get_submodule(settings["names"][0])
        layer.group_ids._off_meta = None  # it was the stand-in's
        for name in settings["names"][1:]:
            model.base_model.set_submodule(name, layer)
    return model


def _check_tie(layer: GroupEmbedding, output: Any) -> None:
    if layer.word_embedding is None or layer.weight.shape[1] != output.weight.shape[1]:
        raise ValueError(
            f"cannot tie the output layer to a GroupEmbedding with mode={layer.mode!r}, which has "
            'no word table of its width; use mode="sum", or set config.tie_word_embeddings = False'
        )


def _names_of_layers(model: Any) -> dict[GroupEmbedding, list[str]]:
    """An encoder and a decoder may share one layer."""
    names: dict[GroupEmbedding, list[str]] = {}
    for name, module in model.named_modules(remove_duplicate=False):
        if isinstance(module, GroupEmbedding):
            names.setdefault(module, []).append(name)
    return names


def _repeated_keys(model: Any) -> list[str]:
    return [
        f"{name}.{key}"
        for layer, names in _names_of_layers(model).items()
        for name in names[1:]
        for key in layer.state_dict()
    ]


def _unmark(config: Any) -> None:
    if vars(config).pop(_KEY, None) is not None:
        vars(config).pop("transformers_weights", None)


def _describe(layer: GroupEmbedding, names: list[str]) -> dict[str, Any]:
    rows, group_dim = layer.group_embedding.weight.shape
    unknown = layer.group_ids.unknown_id is not None
    return {
        "names": names,
        "ids": layer.num_embeddings,
        "groups": rows - unknown,
        "per_word": layer.group_ids.group_of[0].numel(),
        "options": {
            "word_dim": group_dim if layer.word_embedding is None else layer.weight.shape[1],
            "group_dim": group_dim,
            "mode": layer.mode,
            "combine": layer.combine,
            "padding_idx": layer.padding_idx,
            "unknown": unknown,
            "sparse": layer.sparse,
        },
    }


def _blank_layer(settings: dict[str, Any]) -> GroupEmbedding:
    """Build a layer of the right shape. The checkpoint has its map."""
    places = np.arange(settings["ids"] * settings["per_word"]).reshape(settings["ids"], -1)
    return GroupEmbedding(Grouping(places % settings["groups"]), **settings["options"])
