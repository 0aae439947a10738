"""What the translators share: their loss, and greedy decoding."""

import torch
from torch import Tensor

from .text import END, RESERVED
from .training import Model, next_token_losses

Memory = dict[str, Tensor]  # what a decoder reads of the sources, a row for each


class Translator(Model):
    def encode(self, source: Tensor) -> Memory:
        raise NotImplementedError

    def decode(self, before: Tensor, memory: Memory) -> Tensor:
        """A state for each piece of `before`, which depends on no later piece."""
        raise NotImplementedError

    def last_state(self, before: Tensor, memory: Memory) -> Tensor:
        return self.decode(before, memory)[:, -1]

    def scores(self, states: Tensor) -> Tensor:
        """Those of the next piece."""
        raise NotImplementedError

    def losses(self, *batch: Tensor) -> Tensor:
        source, target = batch
        states = self.decode(target[:, :-1], self.encode(source))
        return next_token_losses(self.scores(states), target)

    def translate(self, source: Tensor, most_pieces: int) -> list[list[int]]:
        """Takes the likeliest piece at each step."""
        memory = self.encode(source)
        made = torch.full_like(source[:, :1], END)
        going = torch.ones_like(source[:, 0], dtype=torch.bool)
        while going.any() and made.shape[1] <= most_pieces:
            states = self.last_state(made[going], {name: m[going] for name, m in memory.items()})
            piece = torch.full_like(made[:, 0], END)
            piece[going] = self.scores(states)[:, END:].argmax(-1) + END
            made, going = torch.cat([made, piece[:, None]], dim=1), piece != END
        return [[piece for piece in row if piece >= RESERVED] for row in made.tolist()]
