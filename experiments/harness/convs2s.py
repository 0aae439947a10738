"""ConvS2S (Gehring and others, 2017), in the shape of fairseq's `fconv_iwslt_de_en`.

It has no normalising layer. Its starting weights and its factors of √½ keep the variance level.
"""

import math

import torch
from torch import Tensor, nn

from .dropout import Dropout
from .text import PAD
from .training import FUSED
from .translator import Memory, Translator

DROPOUT = 0.2
KERNEL = 3  # pieces that a convolution reads
MOMENTUM = 0.99
ROOT_HALF = math.sqrt(0.5)


def nesterov(model: nn.Module) -> torch.optim.Optimizer:
    """At a constant rate, which `fit` sets, this takes the steps of fairseq's `nag`."""
    return torch.optim.SGD(model.parameters(), lr=0, momentum=MOMENTUM, nesterov=True, **FUSED)


class _Linear(nn.Module):
    """Learns each row's length apart from its direction, and starts by scaling the variance."""

    def __init__(self, inputs: int, outputs: int, variance: float = 1) -> None:
        super().__init__()
        rows = torch.randn(outputs, inputs) * math.sqrt(variance / inputs)
        self.direction = nn.Parameter(rows)
        self.length = nn.Parameter(rows.norm(dim=1, keepdim=True))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, states: Tensor) -> Tensor:
        weight = self.direction * (self.length / self.direction.norm(dim=1, keepdim=True))
        return nn.functional.linear(states, weight, self.bias)


class _GatedConvolution(nn.Module):
    """Reads `ahead` later pieces, and earlier ones for the rest of the kernel."""

    def __init__(self, width: int, ahead: int) -> None:
        super().__init__()
        self.ahead = ahead
        self.dropout = Dropout(DROPOUT)
        self.linear = _Linear(KERNEL * width, 2 * width, 4 * (1 - DROPOUT))

    def forward(self, states: Tensor) -> Tensor:
        margins = (0, 0, KERNEL - 1 - self.ahead, self.ahead)
        padded, length = nn.functional.pad(self.dropout(states), margins), states.shape[1]
        windows = torch.cat([padded[:, shift : shift + length] for shift in range(KERNEL)], -1)
        return nn.functional.glu(self.linear(windows))


class _Embedding(nn.Module):
    """Of a piece and its position. Positions from the last of `positions` on share a row."""

    def __init__(self, pieces: int, positions: int, width: int) -> None:
        super().__init__()
        self.pieces, self.positions = nn.Embedding(pieces, width), nn.Embedding(positions, width)
        for table in (self.pieces, self.positions):
            nn.init.normal_(table.weight, std=0.1)
        self.dropout = Dropout(DROPOUT)

    def forward(self, ids: Tensor, start: int = 0) -> Tensor:
        at = torch.arange(start, start + ids.shape[1], device=ids.device)
        at = at.clamp(max=self.positions.num_embeddings - 1)
        return self.dropout(self.pieces(ids) + self.positions(at))


class _DecoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolution = _GatedConvolution(width, ahead=0)
        self.query, self.answer = _Linear(width, width), _Linear(width, width)

    def forward(self, states: Tensor, embedded: Tensor, memory: Memory) -> Tensor:
        gated = self.convolution(states)
        queries = (self.query(gated) + embedded) * ROOT_HALF
        weights = torch.baddbmm(memory["barred"], queries, memory["keys"].mT).softmax(-1)
        attended = (self.answer(weights @ memory["values"]) + gated) * ROOT_HALF
        return (attended + states) * ROOT_HALF


class ConvS2S(Translator):
    """The decoder has `layers` layers, each with its own attention, and the encoder one more."""

    longest_gradient = 0.1
    loss_per_token = True

    def __init__(
        self, source_pieces: int, target_pieces: int, width: int, layers: int, positions: int
    ) -> None:
        super().__init__()
        self.source = _Embedding(source_pieces, positions, width)
        self.into_encoder = _Linear(width, width, 1 - DROPOUT)
        self.encoder = nn.ModuleList(
            _GatedConvolution(width, ahead=KERNEL // 2) for _ in range(layers + 1)
        )
        self.from_encoder = _Linear(width, width)
        self.target = _Embedding(target_pieces, positions, width)
        self.into_decoder = _Linear(width, width, 1 - DROPOUT)
        self.decoder = nn.ModuleList(_DecoderLayer(width) for _ in range(layers))
        self.from_decoder = _Linear(width, width)
        self.dropout = Dropout(DROPOUT)
        self.output = _Linear(width, target_pieces, 1 - DROPOUT)

    def encode(self, source: Tensor) -> Memory:
        embedded = self.source(source)
        states = self.into_encoder(embedded)
        real = (source != PAD)[..., None].to(states.dtype)
        for convolution in self.encoder:
            states = (convolution(states * real) + states) * ROOT_HALF
        keys = self.from_encoder(states)
        if keys.requires_grad:  # Every attention sends a gradient, through keys and values.
            keys.register_hook(lambda gradient: gradient / (2 * len(self.decoder)))
        # A mean of n values has 1/n of their variance, which √n restores.
        values = (keys + embedded.to(keys.dtype)) * (real.sum(1, keepdim=True) / 2).sqrt()
        return {"keys": keys, "values": values, "barred": real.log().mT}

    def decode(self, before: Tensor, memory: Memory, start: int = 0) -> Tensor:
        embedded = self.target(before, start).to(memory["keys"].dtype)
        states = self.into_decoder(embedded)
        for layer in self.decoder:
            states = layer(states, embedded, memory)
        return states

    def last_state(self, before: Tensor, memory: Memory) -> Tensor:
        """Reads only the pieces that the convolutions can reach."""
        start = max(0, before.shape[1] - 1 - (KERNEL - 1) * len(self.decoder))
        return self.decode(before[:, start:], memory, start)[:, -1]

    def scores(self, states: Tensor) -> Tensor:
        return self.output(self.dropout(self.from_decoder(states)))
