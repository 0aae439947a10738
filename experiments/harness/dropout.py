"""Dropout that is cheap on a CPU, where PyTorch's own costs a tenth of a step."""

import math

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Takes four choices from each random number."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        bits = states.new_empty(math.ceil(states.numel() / 4), dtype=torch.int64)
        draws = bits.random_(-(2**63), None).view(torch.int16)[: states.numel()]
        kept = draws.view(states.shape) >= round(2**16 * (self.share - 0.5))
        return states * kept.to(states.dtype).div_(1 - self.share)
