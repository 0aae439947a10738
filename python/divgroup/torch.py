"""PyTorch layers that feed a model groups beside, or in place of, its tokens.

The equations are those of "Grouping Words with Semantic Diversity". Each layer takes token ids,
which index `Grouping.group_of`, and keeps that map as a buffer: it follows `.to()` and is saved in
`state_dict()`.

Importing this lets `torch.load(weights_only=True)` read a `Grouping` or a `Vocabulary`, and
`torch.export.load` a program that calls `farthest_first_batch`.
"""

import copy
import hashlib
import json
import sys
from collections.abc import Callable, MutableMapping
from typing import Any, ClassVar, Literal

import numpy as np

from ._grouping import Grouping
from ._vocabulary import Vocabulary

try:
    import torch
    from torch import Tensor, nn
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    message = "divgroup.torch needs PyTorch; install it with: pip install torch"
    raise ModuleNotFoundError(message, name="torch") from None

from . import _batch_operator, _layer_notes  # noqa: F401

__all__ = ["GroupEmbedding", "GroupIds", "GroupInterpolation"]


Mode = Literal["concat", "sum", "group"]


class GroupIds(nn.Module):
    """Replaces token ids, in any shape, by the ids of their groups.

    With K groups a word, the output has a last axis of K.

    Args:
        grouping: The group of each token id.
        unknown: Give an id past the last the group C, as `encode` does. Otherwise it is an error.
        ignore_index: An id that stays as it is, such as -100 in a loss's targets.
        device: Where the map lives.

    Example:
        >>> GroupIds(divgroup.Grouping([0, 1, 1]))(torch.tensor([2, 0])).tolist()
        [1, 0]
    """

    group_of: Tensor

    def __init__(
        self,
        grouping: Grouping,
        *,
        unknown: bool = False,
        ignore_index: int | None = None,
        device: Any = None,
    ) -> None:
        super().__init__()
        self.unknown_id = grouping.groups if unknown else None
        self.ignore_index = ignore_index
        self._take(grouping, device)

    def _take(self, grouping: Grouping, device: Any) -> None:
        self._off_meta = grouping.encode(np.arange(len(grouping)))  # the meta device holds no data
        self._words_digest = _digest(grouping, len(grouping))
        self.register_buffer("group_of", torch.tensor(self._off_meta, device=device))

    def __setstate__(self, state: dict[str, Any]) -> None:
        later = dict.fromkeys(["unknown_id", "ignore_index", "_off_meta", "_words_digest"])
        super().__setstate__(later | state)

    def _apply(self, fn: Callable[[Tensor], Tensor], *args: Any, **kwargs: Any) -> Any:
        """Carry the map through `to("meta")` and `to_empty()`, which keep no values."""
        before = self.group_of
        super()._apply(fn, *args, **kwargs)
        if self.group_of.is_meta and not before.is_meta:
            self._off_meta = before.cpu().numpy()
        elif self.group_of is not before and not self.group_of.is_meta:
            values = torch.from_numpy(self._off_meta) if before.is_meta else before
            self.group_of = values.to(self.group_of.device)
        return self

    def reset_parameters(self) -> None:
        """Write the grouping's map again, for a loader that has left the buffer empty."""
        if self._off_meta is not None:
            self.group_of = torch.tensor(self._off_meta, device=self.group_of.device)

    def _load_from_state_dict(self, *args: Any, **kwargs: Any) -> None:
        super()._load_from_state_dict(*args, **kwargs)
        self._keep_loaded_map()

    def _keep_loaded_map(self) -> None:
        if self.group_of.is_meta:
            return
        loaded = self.group_of.cpu().numpy().copy()
        if not np.array_equal(loaded, self._off_meta):  # it is another grouping's
            self._off_meta, self._words_digest = loaded, None
            self.unknown_id = None if self.unknown_id is None else int(loaded.max()) + 1

    def __setattr__(self, name: str, value: Any) -> None:
        # transformers marks each tensor that it loads, leaves the rest empty, and marks the module.
        if name == "_is_hf_initialized":
            if hasattr(self.group_of, name):
                self._keep_loaded_map()
            else:
                self.reset_parameters()
        super().__setattr__(name, value)

    def grow(self, grouping: Grouping) -> None:
        """Take a grouping that `divgroup.group(init=..., freeze=True)` grew from this one."""
        old = self._off_meta if self.group_of.is_meta else self.group_of.cpu().numpy()
        digests = {self._words_digest, _digest(grouping, len(old))} - {None}
        if len(digests) > 1 or not np.array_equal(grouping.group_of[: len(old)], old):
            raise ValueError(
                f"the grouping must begin with the layer's {len(old)} words or ids, in their order "
                "and in their groups; "
                "make it with divgroup.group(counts, init=old_grouping, freeze=True)"
            )
        self.unknown_id = None if self.unknown_id is None else grouping.groups
        self._take(grouping, self.group_of.device)

    def _look_up(self, ids: Tensor) -> Tensor:
        # Plain indexing would count a negative id from the end.
        rows = self.group_of.index_select(0, ids.reshape(-1))
        return rows.reshape(ids.shape + self.group_of.shape[1:])

    def _fill(self, groups: Tensor, where: Tensor, value: int) -> Tensor:
        return groups.masked_fill(where.unsqueeze(-1) if self.group_of.dim() > 1 else where, value)

    def _look_up_any(self, ids: Tensor) -> Tensor:
        unknown_id, size = self.unknown_id, self.group_of.shape[0]
        if unknown_id is None:
            return self._look_up(ids)
        return self._fill(self._look_up(ids.clamp(max=size - 1)), ids >= size, unknown_id)

    def forward(self, ids: Tensor) -> Tensor:
        ignored = self.ignore_index
        if ignored is None:
            return self._look_up_any(ids)
        is_ignored = ids == ignored
        return self._fill(self._look_up_any(ids.masked_fill(is_ignored, 0)), is_ignored, ignored)


def _digest(grouping: Grouping, size: int) -> str | None:
    """Stands for the first words and their order. Token ids have none."""
    words = grouping.words
    return None if words is None else hashlib.sha256(json.dumps(words[:size]).encode()).hexdigest()


class GroupEmbedding(nn.Module):
    """Embeds each token together with its groups, where an `nn.Embedding` stood.

    Args:
        grouping: The groups of each token id.
        word_dim: The width of a token's own embedding.
        group_dim: The width of a group's embedding. The default is `word_dim`.
        mode: "concat" gives [word; group], the paper's equation 2. "sum" adds the two. "group"
            gives the group's alone, and keeps no table of words.
        combine: With K groups a word, "sum" adds their rows, and "concat" sets them side by side.
        padding_idx: A token that embeds as zeros and sends no gradient, even if it shares a group.
        unknown: Give the unknown group C a row. An id past the last takes it, with a word of zeros.
        sparse, device, dtype: As for `nn.Embedding`.

    Attributes:
        word_embedding: An `nn.Embedding`, which may be replaced by a trained one; or None.
        weight: The parameter of `word_embedding`.
        group_embedding: An `nn.Embedding` with a row for each group.
        num_embeddings: The number of token ids.
        embedding_dim: The width of the output.

    Example:
        >>> embed = GroupEmbedding(divgroup.Grouping([0, 1, 1]), word_dim=6, group_dim=2)
        >>> embed(torch.tensor([[2, 0, 1]])).shape
        torch.Size([1, 3, 8])
    """

    __jit_unused_properties__: ClassVar[list[str]] = ["sparse"]

    def __init__(
        self,
        grouping: Grouping,
        word_dim: int,
        group_dim: int | None = None,
        *,
        mode: Mode = "concat",
        combine: Literal["sum", "concat"] = "sum",
        padding_idx: int | None = None,
        unknown: bool = False,
        sparse: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        group_dim = word_dim if group_dim is None else group_dim
        groups_width = group_dim * (grouping.per_word if combine == "concat" else 1)
        size = len(grouping)
        if mode not in ("concat", "sum", "group"):
            raise ValueError(f"mode={mode!r} is none of concat, sum, group")
        if combine not in ("sum", "concat"):
            raise ValueError(f"combine={combine!r} is none of sum, concat")
        if mode == "sum" and groups_width != word_dim:
            raise ValueError(f"a sum needs equal widths, not {word_dim} and {groups_width}")
        if padding_idx is not None and not -size <= padding_idx < size:
            raise ValueError(f"padding_idx={padding_idx} is not among the {size} ids")
        self.mode = mode
        self.combine = combine
        self.padding_idx = None if padding_idx is None else padding_idx % size
        self.num_embeddings = size
        self.embedding_dim = groups_width + (word_dim if mode == "concat" else 0)
        self.group_ids = GroupIds(grouping, unknown=unknown, device=device)
        like = {"sparse": sparse, "device": device, "dtype": dtype}
        self.word_embedding = (
            None if mode == "group" else nn.Embedding(size, word_dim, self.padding_idx, **like)
        )
        self.group_embedding = nn.Embedding(grouping.groups + bool(unknown), group_dim, **like)

    @classmethod
    def from_pretrained(
        cls,
        grouping: Grouping,
        table: Tensor | nn.Embedding,
        group_dim: int | None = None,
        *,
        mode: Mode = "sum",
        **options: Any,
    ) -> "GroupEmbedding":
        """Start from a trained table, with a row for each token id. Every row goes on training.

        An `nn.Embedding` becomes `word_embedding`, so a layer that is tied to it stays tied. Under
        "sum" the groups start at zero, so the output is the table's. Under "group" each starts as
        the mean of its words, or zero if it has none, and under "concat" at random, on the table's
        scale. `options` are the layer's other keywords.
        """
        if not isinstance(table, nn.Embedding):
            rows = torch.as_tensor(table).detach().clone()
            table = nn.Embedding.from_pretrained(rows, freeze=False)
        size, width = table.weight.shape
        if size != len(grouping):
            raise ValueError(f"the table has {size} rows, but the grouping {len(grouping)} ids")
        given = {"padding_idx": table.padding_idx, "sparse": table.sparse} | options
        device = given.pop("device", None) or table.weight.device
        dtype = given.pop("dtype", None) or table.weight.dtype
        layer = cls(grouping, width, group_dim, mode=mode, device="meta", dtype=dtype, **given)
        layer.word_embedding = None
        layer.to_empty(device=device)
        table.to(device, dtype)
        table.padding_idx, table.sparse = layer.padding_idx, layer.sparse
        layer._start_groups_from(table, grouping)
        layer.word_embedding = None if mode == "group" else table
        return layer

    def _start_groups_from(self, table: nn.Embedding, grouping: Grouping) -> None:
        groups = self.group_embedding.weight.detach().zero_()
        if self.mode == "sum":
            return
        words = table(torch.arange(len(grouping), device=groups.device)).detach()  # with its scale
        if self.mode == "concat":
            groups.normal_(std=_spread(words))
        else:
            if groups.shape[1] != words.shape[1]:
                raise ValueError(f"means of the table's rows need group_dim={words.shape[1]}")
            sums = torch.zeros_like(groups[: grouping.groups], dtype=torch.float32)
            for place in self.group_ids.group_of.reshape(len(words), -1).T:
                sums.index_add_(0, place, words.float())
            sizes = torch.tensor(grouping.sizes, device=sums.device).clamp(min=1).unsqueeze(1)
            summed = grouping.per_word if self.combine == "sum" else 1
            groups[: grouping.groups] = sums / (sizes * summed)

    def __setstate__(self, state: dict[str, Any]) -> None:
        size = len(state["_modules"]["group_ids"].group_of)
        super().__setstate__({"combine": "sum", "num_embeddings": size} | state)

    def _save_to_state_dict(self, state: Any, prefix: str, keep_vars: bool) -> None:
        super()._save_to_state_dict(state, prefix, keep_vars)
        # A model on the meta device is being loaded, and its keys are taken for those to find.
        may_be_saved = "transformers.modeling_utils" in sys.modules
        if prefix and may_be_saved and not self.group_ids.group_of.is_meta:
            _layer_notes.add_note(self, state, prefix)

    def _load_from_state_dict(self, state: Any, prefix: str, *args: Any, **kwargs: Any) -> None:
        if prefix + _layer_notes.NOTE in state:
            added = {prefix + key for key in _layer_notes.KEYS}
            state = {key: value for key, value in state.items() if key not in added}
        super()._load_from_state_dict(state, prefix, *args, **kwargs)

    @property
    def sparse(self) -> bool:
        """Whether gradients are sparse."""
        return bool(self.group_embedding.sparse)

    def _words(self) -> nn.Embedding:
        if self.word_embedding is None:
            raise AttributeError(
                'a GroupEmbedding with mode="group" has no table of words, so it has no weight to '
                'tie an output layer to; use mode="sum", or group_embedding.weight for groups'
            )
        return self.word_embedding

    def __getattr__(self, name: str) -> Any:
        return self._words().weight if name == "weight" else super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "weight":
            super().__setattr__(name, value)
        elif value.shape == self.weight.shape:
            self._words().weight = value
        else:
            raise ValueError(
                f"cannot tie a weight of shape {tuple(value.shape)} to the table of words, "
                f"which is {tuple(self.weight.shape)}"
            )

    def tie(self, output: nn.Linear) -> None:
        """Make an output layer score the token ids with `weight`. Call it again after `grow`."""
        size, width = self.weight.shape
        if output.in_features != width:
            raise ValueError(
                f"cannot tie a layer that takes {output.in_features} values to words of {width}; "
                f'use mode="sum", or project to {width} first'
            )
        output.weight, output.out_features = self.weight, size
        if output.bias is not None and len(output.bias) != size:
            longer = nn.functional.pad(output.bias.detach(), (0, size - len(output.bias)))
            output.bias = nn.Parameter(longer, output.bias.requires_grad)

    def grow(self, grouping: Grouping) -> "GroupEmbedding":
        """Take, in place, a grouping that `divgroup.group(init=..., freeze=True)` grew.

        Old ids and the unknown one embed as before. New rows are random, on their table's scale.
        The parameters are new objects, so make the optimizer afterwards.
        """
        self.group_ids.grow(grouping)
        self.num_embeddings = len(grouping)
        last = int(self.group_ids.unknown_id is not None)
        _add_rows(self.group_embedding, grouping.groups + last, before_last=last)
        if self.word_embedding is not None:
            _add_rows(self.word_embedding, len(grouping), before_last=0)
        return self

    def forward(self, ids: Tensor) -> Tensor:
        groups = self.group_embedding(self.group_ids(ids))
        if self.group_ids.group_of.dim() > 1:
            groups = groups.sum(-2) if self.combine == "sum" else groups.flatten(-2)
        padding_idx = self.padding_idx
        is_kept = None if padding_idx is None else (ids != padding_idx).unsqueeze(-1)
        if is_kept is not None and self.mode != "sum":
            groups = groups * is_kept
        if self.word_embedding is None:
            return groups
        if self.group_ids.unknown_id is None:
            words = self.word_embedding(ids)
        else:
            is_known = ids < self.num_embeddings
            words = self.word_embedding(ids * is_known) * is_known.unsqueeze(-1)
        if self.mode != "sum":
            return torch.cat([words, groups], dim=-1)
        return words + groups if is_kept is None else words.addcmul(groups, is_kept.to(words.dtype))

    def extra_repr(self) -> str:
        return f"mode={self.mode!r}"


def _spread(rows: Tensor) -> float:
    return float(rows.float().std(unbiased=False))


def _add_rows(table: nn.Embedding, size: int, before_last: int) -> None:
    old = table.weight.detach()
    if size == len(old):
        return
    new = old.new_empty(size - len(old), old.shape[1])
    if not old.is_meta:
        new.normal_(std=_spread(old))
    at = len(old) - before_last
    table.weight = nn.Parameter(torch.cat([old[:at], new, old[at:]]), table.weight.requires_grad)
    table.num_embeddings = size


class GroupInterpolation(nn.Module):
    """Returns (1 - alpha) * word_encoder(ids) + alpha * group_encoder(groups): equation 3.

    Further arguments, such as a mask, go to both encoders. Outputs may be nested in tuples, lists
    and dicts, as an LSTM's states of every layer are. Each floating-point tensor in them is
    interpolated, and anything else is the word encoder's.

    Args:
        grouping: The group of each token id.
        word_encoder: Takes token ids.
        group_encoder: Takes group ids, which are below `grouping.groups`.
        alpha: The group encoder's weight, from 0 to 1. The paper uses 0.5.

    Example:
        >>> words, groups = torch.nn.Embedding(3, 4), torch.nn.Embedding(2, 4)
        >>> mixed = GroupInterpolation(divgroup.Grouping([0, 1, 1]), words, groups)
        >>> torch.allclose(mixed(torch.tensor(2)), (words.weight[2] + groups.weight[1]) / 2)
        True
    """

    def __init__(
        self,
        grouping: Grouping,
        word_encoder: nn.Module,
        group_encoder: nn.Module,
        alpha: float = 0.5,
    ) -> None:
        super().__init__()
        if grouping.per_word > 1:
            raise ValueError(
                f"GroupInterpolation needs one group a word, and this grouping has "
                f"{grouping.per_word}; group with per_word=1, or embed the output of GroupIds"
            )
        if not 0 <= alpha <= 1:
            raise ValueError(f"alpha must be from 0 to 1, not {alpha}")
        self.alpha = alpha
        self.group_ids = GroupIds(grouping)
        self.word_encoder = word_encoder
        self.group_encoder = group_encoder

    def forward(self, ids: Tensor, *args: Any, **kwargs: Any) -> Any:
        words = self.word_encoder(ids, *args, **kwargs)
        groups = self.group_encoder(self.group_ids(ids), *args, **kwargs)
        return _interpolate(words, groups, self.alpha)

    def extra_repr(self) -> str:
        return f"alpha={self.alpha}"


def _interpolate(words: Any, groups: Any, alpha: float) -> Any:
    if isinstance(words, Tensor) and words.is_floating_point():
        if words.shape != groups.shape:
            raise ValueError(f"the encoders' outputs differ: {words.shape} and {groups.shape}")
        return (1 - alpha) * words + alpha * groups
    if isinstance(words, MutableMapping):
        mixed = copy.copy(words)
        for key in words:
            mixed[key] = _interpolate(words[key], groups[key], alpha)
        return mixed
    if isinstance(words, tuple | list):
        parts = [_interpolate(*pair, alpha) for pair in zip(words, groups, strict=True)]
        return getattr(words, "_make", type(words))(parts)  # a named tuple has _make
    return words


# PyTorch 1.13 lacks it.
if hasattr(torch.serialization, "add_safe_globals"):
    torch.serialization.add_safe_globals([Grouping, Vocabulary])
