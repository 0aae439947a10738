"""A small Transformer that normalises before each block."""

import math
from argparse import ArgumentParser

import torch
from torch import Tensor, nn

from .command import option
from .dropout import Dropout
from .training import FUSED

DROPOUT = 0.1
HEADS = 4


def add_size_flags(parser: ArgumentParser) -> None:
    option(parser, "--width", 128, "of the model")
    option(parser, "--layers", 2, "in each of its stacks")


def adam(model: nn.Module) -> torch.optim.Optimizer:
    return torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), **FUSED)


def embedding(rows: int, width: int) -> nn.Embedding:
    """A table whose rows have a length near 1, so that it can serve as the output layer too."""
    table = nn.Embedding(rows, width)
    nn.init.normal_(table.weight, std=width**-0.5)
    return table


def _positions(length: int, width: int, device: torch.device) -> Tensor:
    rates = 10000 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)


class Stack(nn.Module):
    """Layers of self-attention, and of attention to a memory if `attends_to_memory`."""

    def __init__(self, width: int, layers: int, attends_to_memory: bool = False) -> None:
        super().__init__()
        if width % HEADS:
            raise ValueError(f"--width must be a multiple of {HEADS}, the number of heads")
        kind = nn.TransformerDecoderLayer if attends_to_memory else nn.TransformerEncoderLayer
        self.layers = nn.ModuleList(
            kind(width, HEADS, 2 * width, 0.0, batch_first=True, norm_first=True)
            for _ in range(layers)
        )
        self.dropout = Dropout(DROPOUT)
        for layer in self.layers:  # Only each block's output is dropped.
            layer.dropout1 = layer.dropout2 = layer.dropout3 = self.dropout
        self.norm = nn.LayerNorm(width)

    def forward(self, embedded: Tensor, **arguments: Tensor) -> Tensor:
        """`arguments`, the masks and the memory, go to each layer."""
        _, length, width = embedded.shape
        states = embedded * math.sqrt(width) + _positions(length, width, embedded.device)
        states = self.dropout(states)
        for layer in self.layers:
            states = layer(states, **arguments)
        return self.norm(states)


def future(ids: Tensor) -> Tensor:
    """The mask that hides every later position."""
    length = ids.shape[1]
    return torch.ones(length, length, dtype=torch.bool, device=ids.device).triu(1)
