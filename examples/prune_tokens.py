"""Keep a quarter of a vision transformer's patch tokens from a middle layer on.

python prune_tokens.py IMAGE... [--layers 3 6 9]

For each way to choose them, it prints the mean cosine of the model's output, the class token, with
its output from all the tokens.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from transformers import Dinov2Model

import divgroup

MODEL = "facebook/dinov2-small"
SIDE = 224
MEAN, DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])  # ImageNet's
RANDOM_DRAWS = 5

Chooser = Callable[[Tensor], Tensor]
"""Takes the patches, as images x patches x width, and returns the positions to keep in each."""


def farthest(patches: Tensor) -> Tensor:
    return divgroup.farthest_first_batch(patches, patches.shape[1] // 4, first="isolated")


def at_random(patches: Tensor) -> Tensor:
    return torch.rand(patches.shape[:2]).argsort(1)[:, : patches.shape[1] // 4]


def evenly_spaced(patches: Tensor) -> Tensor:
    """Every other row and column of the square of patches."""
    grid = torch.arange(patches.shape[1]).view(round(patches.shape[1] ** 0.5), -1)
    return grid[::2, ::2].flatten().expand(len(patches), -1)


def pruned(tokens: Tensor, choose: Chooser) -> Tensor:
    """The class token, which is the first, always stays."""
    patches = tokens[:, 1:]
    kept = patches.take_along_dim(choose(patches)[..., None], dim=1)
    return torch.cat([tokens[:, :1], kept], dim=1)


def output_from(model: Any, layer: int, tokens: Tensor) -> Tensor:
    for block in model.encoder.layer[layer:]:
        tokens = block(tokens)
    return model.layernorm(tokens[:, 0])


def load(path: Path) -> Tensor:
    image = ImageOps.fit(Image.open(path).convert("RGB"), (SIDE, SIDE))
    return ((torch.tensor(np.asarray(image)) / 255 - MEAN) / DEVIATION).permute(2, 0, 1)


def closeness(model: Any, paths: Sequence[Path], layers: Sequence[int]) -> dict[str, list[float]]:
    """For each way to choose, the mean cosine if it is applied after each number of layers."""
    torch.manual_seed(0)
    draws: dict[str, list[Chooser]] = {
        "farthest-first": [farthest],
        "random": [at_random] * RANDOM_DRAWS,
        "evenly spaced": [evenly_spaced],
    }
    with torch.inference_mode():
        whole = model(torch.stack([load(path) for path in paths]), output_hidden_states=True)

        def cosine(layer: int, choose: Chooser) -> float:
            output = output_from(model, layer, pruned(whole.hidden_states[layer], choose))
            return float(torch.cosine_similarity(output, whole.pooler_output).mean())

        return {
            name: [float(np.mean([cosine(layer, one) for one in choosers])) for layer in layers]
            for name, choosers in draws.items()
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="+", type=Path)
    parser.add_argument("--layers", nargs="+", type=int, choices=range(12), default=[3, 6, 9])
    args = parser.parse_args()
    found = closeness(Dinov2Model.from_pretrained(MODEL), args.images, args.layers)
    print(f"{'after layer':16}", *(f"{layer:6}" for layer in args.layers))
    for name, cosines in found.items():
        print(f"{name:16}", *(f"{cosine:6.3f}" for cosine in cosines))


if __name__ == "__main__":
    main()
