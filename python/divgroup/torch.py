"""PyTorch layers that feed a model groups beside, or in place of, its tokens.

The equations are those of "Grouping Words with Semantic Diversity". Each layer takes token ids,
which index `Grouping.group_of`, and keeps that map as a buffer: it follows `.to()` and is saved in
`state_dict()`.
"""

import copy
from collections.abc import MutableMapping
from typing import Any, Literal

import numpy as np

from ._grouping import Grouping

try:
    import torch
    from torch import Tensor, nn
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    message = "divgroup.torch needs PyTorch; install it with: pip install torch"
    raise ModuleNotFoundError(message, name="torch") from None

__all__ = ["GroupEmbedding", "GroupIds", "GroupInterpolation"]


class GroupIds(nn.Module):
    """Replaces token ids, in any shape, by the ids of their groups.

    With K groups a word, the output has a last axis of K.
    """

    group_of: Tensor

    def __init__(self, grouping: Grouping) -> None:
        super().__init__()
        self.register_buffer("group_of", torch.tensor(grouping.encode(np.arange(len(grouping)))))

    def forward(self, ids: Tensor) -> Tensor:
        # Plain indexing would count a negative id from the end.
        rows = self.group_of.index_select(0, ids.reshape(-1))
        return rows.reshape(ids.shape + self.group_of.shape[1:])


class GroupEmbedding(nn.Module):
    """Embeds each token together with its group.

    Args:
        grouping: The group of each token id.
        word_dim: The width of a token's own embedding.
        group_dim: The width of a group's embedding. The default is `word_dim`.
        mode: "concat" gives [word; group], the paper's equation 2. "sum" adds the two. "group"
            gives the group's alone, and keeps no table of words.
        padding_idx: A token that embeds as zeros and sends no gradient, even if it shares a group.

    Attributes:
        word_embedding: An `nn.Embedding`, which may be replaced by a trained one; or None.
        group_embedding: An `nn.Embedding` with a row for each group.
        embedding_dim: The width of the output.
    """

    def __init__(
        self,
        grouping: Grouping,
        word_dim: int,
        group_dim: int | None = None,
        *,
        mode: Literal["concat", "sum", "group"] = "concat",
        padding_idx: int | None = None,
    ) -> None:
        super().__init__()
        _check_one_group_a_word(self, grouping)
        group_dim = word_dim if group_dim is None else group_dim
        if mode not in ("concat", "sum", "group"):
            raise ValueError(f"mode={mode!r} is none of concat, sum, group")
        if mode == "sum" and group_dim != word_dim:
            raise ValueError(f"a sum needs equal widths, not {word_dim} and {group_dim}")
        if padding_idx is not None and not 0 <= padding_idx < len(grouping):
            raise ValueError(f"padding_idx={padding_idx} is not among the {len(grouping)} ids")
        self.mode = mode
        self.padding_idx = padding_idx
        self.embedding_dim = word_dim + group_dim if mode == "concat" else group_dim
        self.group_ids = GroupIds(grouping)
        self.word_embedding = (
            None if mode == "group" else nn.Embedding(len(grouping), word_dim, padding_idx)
        )
        self.group_embedding = nn.Embedding(grouping.groups, group_dim)

    def forward(self, ids: Tensor) -> Tensor:
        groups = self.group_embedding(self.group_ids(ids))
        if self.padding_idx is not None:
            groups = groups.masked_fill((ids == self.padding_idx).unsqueeze(-1), 0)
        if self.word_embedding is None:
            return groups
        words = self.word_embedding(ids)
        return words + groups if self.mode == "sum" else torch.cat([words, groups], dim=-1)

    def extra_repr(self) -> str:
        return f"mode={self.mode!r}"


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
    """

    def __init__(
        self,
        grouping: Grouping,
        word_encoder: nn.Module,
        group_encoder: nn.Module,
        alpha: float = 0.5,
    ) -> None:
        super().__init__()
        _check_one_group_a_word(self, grouping)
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


def _check_one_group_a_word(layer: nn.Module, grouping: Grouping) -> None:
    if grouping.per_word > 1:
        raise ValueError(
            f"{type(layer).__name__} needs one group a word, and this grouping has "
            f"{grouping.per_word}; group with per_word=1, or embed the output of GroupIds"
        )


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
