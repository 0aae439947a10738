"""What a GroupEmbedding adds to a state_dict, so that a folder of transformers can be loaded again.

A layer cannot reach its model's config, so the checkpoint itself has to say how to build the layer.
It also has a `weight` of the wrong shape where transformers' own classes look for their table. They
would fill a missing one at random, but this one they refuse.
"""

import json
import re
from typing import Any

import torch

# transformers prints this key when it refuses.
NOTE = "load_with_divgroup_huggingface_from_pretrained"
KEYS = (NOTE, "weight")


def read_note(note: torch.Tensor) -> Any:
    return json.loads(bytes(note.byte().tolist()))


def add_note(layer: Any, state: dict[str, Any], prefix: str) -> None:
    """An encoder and a decoder may share a layer. It gets one note, under its first name."""
    address, first, names = layer.group_ids.group_of.data_ptr(), prefix, []
    for other in (key.removesuffix(NOTE) for key in state if key.endswith(NOTE)):
        if state[other + "group_ids.group_of"].data_ptr() == address:
            first, names = other, read_note(state[other + NOTE])["names"]
    names.append(prefix[:-1])
    note = json.dumps(_describe(layer) | {"names": names}).encode()
    state[first + NOTE] = torch.tensor(list(note), dtype=torch.uint8)
    state[first + "weight"] = torch.zeros(1)
    # save_pretrained leaves out the repeated tensors that match a module's patterns. It puts the
    # module's first name before each, so each begins with a branch that never matches.
    layer._tied_weights_keys = {rf"(?!)|^{re.escape(name)}\.": first for name in names[1:]}


def _describe(layer: Any) -> dict[str, Any]:
    rows, group_dim = layer.group_embedding.weight.shape
    unknown = layer.group_ids.unknown_id is not None
    words = layer.word_embedding
    return {
        "ids": layer.num_embeddings,
        "groups": rows - unknown,
        "per_word": layer.group_ids.group_of[0].numel(),
        "words_digest": layer.group_ids._words_digest,
        "table": None if words is None else type(words).__name__,
        "options": {
            "word_dim": group_dim if words is None else words.embedding_dim,
            "group_dim": group_dim,
            "mode": layer.mode,
            "combine": layer.combine,
            "padding_idx": layer.padding_idx,
            "unknown": unknown,
            "sparse": layer.sparse,
        },
    }
