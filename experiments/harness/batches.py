"""Batches of sentences of like length."""

import random
from argparse import Namespace
from collections.abc import Callable, Sequence
from itertools import groupby

import torch
from torch import Tensor

from .text import PAD

Example = tuple[list[int], ...]  # such as words and tags; the last is what the model predicts


def batches(
    examples: Sequence[Example], size: int, *, seed: str = "", equal_lengths: bool = False
) -> list[list[int]]:
    """The indices of each batch, in an order drawn from `seed`."""

    def lengths(index: int) -> list[int]:
        return [len(part) for part in reversed(examples[index])]

    draw = random.Random(seed)
    order = sorted(draw.sample(range(len(examples)), len(examples)), key=lengths)
    runs = [list(run) for _, run in groupby(order, lengths)] if equal_lengths else [order]
    made = [run[start : start + size] for run in runs for start in range(0, len(run), size)]
    draw.shuffle(made)
    return made


def token_batches(examples: Sequence[Example], most: int, *, seed: str = "") -> list[list[int]]:
    """As fairseq's `--max-tokens`: a batch's sentences times its longest part is at most `most`.

    A longer example is a batch of its own. Every seed gives the same number of batches.
    """

    def lengths(index: int) -> list[int]:
        own = list(map(len, examples[index]))
        return [max(own), *own]

    draw = random.Random(seed)
    made: list[list[int]] = []
    for index in sorted(draw.sample(range(len(examples)), len(examples)), key=lengths):
        if not made or (len(made[-1]) + 1) * lengths(index)[0] > most:
            made.append([])
        made[-1].append(index)
    draw.shuffle(made)
    return made


def tensors(examples: Sequence[Example], batch: list[int], device: torch.device) -> list[Tensor]:
    """A padded matrix for each part of the examples."""
    matrices = []
    for rows in zip(*(examples[index] for index in batch), strict=True):
        longest = max(map(len, rows))
        padded = [row + [PAD] * (longest - len(row)) for row in rows]
        matrices.append(torch.tensor(padded, device=device))
    return matrices


@torch.no_grad()
def predictions(
    predict: Callable[[Tensor], list[list[int]]],
    examples: Sequence[Example],
    args: Namespace,
    equal_lengths: bool = False,
) -> list[list[int]]:
    """What `predict` makes of each example's first part, in the examples' order."""
    inputs = [example[:1] for example in examples]
    made: dict[int, list[int]] = {}
    for batch in batches(inputs, args.batch, equal_lengths=equal_lengths):
        made.update(zip(batch, predict(*tensors(inputs, batch, args.device)), strict=True))
    return [made[index] for index in range(len(examples))]
