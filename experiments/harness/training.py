"""Training with early stopping, which goes on from its checkpoint."""

import copy
import math
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from .batches import Example, batches, tensors, token_batches
from .checkpoint import Checkpoint
from .text import PAD

WARM_UP_STEPS = 200  # or half an epoch, if that is less
SECONDS_BETWEEN_SAVES = 60
HOPELESS_LOSS = 100  # nats a token
FUSED = {"fused": True} if torch.__version__ >= "2.4" else {}  # Adam in one pass over the weights


class Model(nn.Module):
    equal_lengths = False  # whether a batch must be free of padding
    longest_gradient: float | None = None
    loss_per_token = False  # whether a step follows the mean over tokens, or over --batch sentences

    def losses(self, *batch: Tensor) -> Tensor:
        """The cross-entropy of each real token."""
        raise NotImplementedError


def next_token_losses(scores: Tensor, ids: Tensor) -> Tensor:
    """`scores` are for each token of `ids` but the first."""
    targets = ids[:, 1:].flatten()
    losses = nn.functional.cross_entropy(scores.flatten(0, 1), targets, reduction="none")
    return losses[targets != PAD]


@dataclass
class Progress:
    epochs: int = 0  # that are whole
    steps: int = 0
    best_epoch: int = 0
    valid_loss: float = math.inf  # at the best epoch
    curve: list[list[float]] = field(default_factory=list)  # each epoch's steps and measure


@torch.no_grad()
def mean_loss(model: Model, examples: Sequence[Example], args: Namespace) -> float:
    model.eval()
    losses = [
        model.losses(*tensors(examples, batch, args.device))
        for batch in batches(examples, args.batch, equal_lengths=model.equal_lengths)
    ]
    return float(torch.cat(losses).double().mean())


def fit(
    model: Model,
    optimizer: torch.optim.Optimizer,
    train: Sequence[Example],
    valid: Sequence[Example],
    args: Namespace,
    measure: Callable[[Any], float] | None = None,
) -> dict[str, Any]:
    """Leaves the weights with the lowest validation loss in `model`, and describes the run.

    The rate is constant after the warm-up, and what is validated is a running mean of the weights.
    That stands in for a falling rate, and lets a run go on for more epochs than it began with.
    `measure` is taken of that mean after each epoch, and gives the run a curve.
    """
    mean, best = (copy.deepcopy(model).to(args.device) for _ in range(2))  # packs cuDNN weights
    parts = {"model": model, "mean": mean, "best": best, "optimizer": optimizer}
    sizes = [weight.numel() for weight in model.parameters()]
    checkpoint = Checkpoint(args, (train, valid, sizes), parts)
    done = Progress(**checkpoint.load())
    if done.steps:
        print(f"Going on after step {done.steps}", file=sys.stderr)

    torch.set_flush_denormal(True)  # rare words' moments decay to such numbers, which are slow
    saved = time.monotonic()
    while done.epochs < min(args.epochs, done.best_epoch + args.patience):
        seed = f"{args.seed} {done.epochs}"
        if most := getattr(args, "max_tokens", None):
            epoch = token_batches(train, most, seed=seed)
        else:
            epoch = batches(train, args.batch, seed=seed, equal_lengths=model.equal_lengths)
        warm_up = min(WARM_UP_STEPS, len(epoch) / 2)
        for batch in epoch[done.steps - done.epochs * len(epoch) :]:
            done.steps += 1
            optimizer.param_groups[0]["lr"] = args.rate * min(1, done.steps / warm_up)
            optimizer.zero_grad(set_to_none=True)
            with (
                torch.autocast(args.device.type, torch.bfloat16) if args.bfloat16 else nullcontext()
            ):
                losses = model.losses(*tensors(train, batch, args.device))
            (losses.sum() / (len(losses) if model.loss_per_token else args.batch)).backward()
            if model.longest_gradient:
                nn.utils.clip_grad_norm_(model.parameters(), model.longest_gradient)
            optimizer.step()
            _follow(mean, model, done.steps)
            if time.monotonic() - saved >= SECONDS_BETWEEN_SAVES:
                checkpoint.save(asdict(done))
                saved = time.monotonic()

        loss = mean_loss(mean, valid, args)
        if not loss < HOPELESS_LOSS:
            raise ValueError("training diverged; lower --rate")
        if measure:
            done.curve.append([done.steps, measure(mean)])
        done.epochs += 1
        if loss < done.valid_loss:
            done.best_epoch, done.valid_loss = done.epochs, loss
            best.load_state_dict(mean.state_dict())
        checkpoint.save(asdict(done))
        saved = time.monotonic()
        print(f"Epoch {done.epochs}: validation loss {loss:.4f}", file=sys.stderr)

    model.load_state_dict(best.state_dict())
    model.eval()
    run = {"parameters": sum(sizes), **asdict(done)}
    if not measure:
        del run["curve"]
    return run


@torch.no_grad()
def _follow(mean: Model, model: Model, step: int) -> None:
    """Keeps `mean` a mean of the weights over about the last tenth of the steps."""
    for old, new in zip(mean.parameters(), model.parameters(), strict=True):
        old.lerp_(new, 10 / (step + 9))
