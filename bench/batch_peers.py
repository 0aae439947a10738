"""What people run in place of farthest_first_batch. None is approximate, rounding apart.

The forms for embeddings go by cosine, and those for clouds by Euclidean distance. Only PyTorch is
needed to import this.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import torch
from torch import Tensor

TREE_HEIGHTS = (3, 5, 7, 9)


def _pick_by(similarities: Callable[[Tensor], Tensor], batch: Tensor, limit: int) -> Tensor:
    """`similarities` takes a pick for each item. A pick's own is 1, so it is not picked again."""
    picks = [torch.zeros(len(batch), dtype=torch.int64, device=batch.device)]
    closest = batch.new_full(batch.shape[:2], -torch.inf)
    while len(picks) < limit:
        torch.maximum(closest, similarities(picks[-1]), out=closest)
        picks.append(closest.argmin(1))
    return torch.stack(picks, 1)


def torch_gram(batch: Tensor, limit: int) -> Tensor:
    """All the products of each item at once, as DivPrune has them. The rows are not copied."""
    gram = batch @ batch.mT
    scales = gram.diagonal(dim1=1, dim2=2).rsqrt()
    items = torch.arange(len(batch), device=batch.device)
    return _pick_by(lambda at: gram[items, at] * scales * scales[items, at, None], batch, limit)


def torch_loop(batch: Tensor, limit: int) -> Tensor:
    """One pass over the batch for each pick."""
    scales = torch.linalg.vector_norm(batch, dim=2).reciprocal()
    items = torch.arange(len(batch), device=batch.device)

    def similarities(at: Tensor) -> Tensor:
        unit = batch[items, at] * scales[items, at, None]
        return (unit[:, None] @ batch.mT)[:, 0] * scales

    return _pick_by(similarities, batch, limit)


def numpy_gram(batch: Tensor, limit: int) -> Any:
    """NumPy sees that the product is symmetric, and has BLAS work out half of it."""
    import numpy as np

    rows = batch.numpy()
    gram = rows @ rows.transpose(0, 2, 1)
    scales = np.einsum("bii->bi", gram) ** -0.5
    items = np.arange(len(rows))
    picks = np.zeros((limit, len(rows)), np.int64)
    closest = np.full_like(scales, -np.inf)
    for step, at in enumerate(picks[:-1], 1):
        np.maximum(closest, gram[items, at] * scales * scales[items, at, None], out=closest)
        picks[step] = closest.argmin(1)
    return picks.T


def torch_forms(batch: Tensor, limit: int) -> dict[str, Callable[[], Any]]:
    forms = {
        "Gram": lambda: torch_gram(batch.float(), limit),
        "loop": lambda: torch_loop(batch.float(), limit),
    }
    if batch.dtype != torch.float32:
        forms["loop, not widened"] = lambda: torch_loop(batch, limit)
    return forms


def numpy_forms(batch: Tensor, limit: int) -> dict[str, Callable[[], Any]]:
    return {"Gram": lambda: numpy_gram(batch.float(), limit)}


def fpsample_forms(batch: Tensor, limit: int) -> dict[str, Callable[[], Any]]:
    """It takes a cloud at a time, so each form is also tried from a pool of threads."""
    import fpsample

    samplers = {"plain": fpsample.fps_sampling, "tree": fpsample.bucket_fps_kdtree_sampling}
    for height in TREE_HEIGHTS:
        samplers[f"h={height}"] = partial(fpsample.bucket_fps_kdline_sampling, h=height)
    pool = ThreadPoolExecutor(torch.get_num_threads())

    def run(over: Any, sampler: Any) -> list[Any]:
        return list(over(lambda cloud: sampler(cloud, limit, start_idx=0), batch.float().numpy()))

    return {
        name + note: partial(run, over, sampler)
        for name, sampler in samplers.items()
        for note, over in (("", map), (", threads", pool.map))
    }


def torch_fps_forms(batch: Tensor, limit: int) -> dict[str, Callable[[], Any]]:
    """Its first call compiles its C++."""
    from torch_fps import farthest_point_sampling

    mask = torch.ones(batch.shape[:2], dtype=torch.bool)
    sample = partial(
        farthest_point_sampling, random_start=False, validate=False, assume_finite=True
    )
    sample(batch, mask, 1)
    return {"C++": partial(sample, batch, mask, limit)}


def quickfps_forms(batch: Tensor, limit: int) -> dict[str, Callable[[], Any]]:
    from torch_quickfps import sample_idx

    def run(height: int) -> Any:
        return sample_idx(batch.float(), limit, h=height, start_idx=0)

    return {f"h={height}": partial(run, height) for height in TREE_HEIGHTS}


def pyversity_mmr(rows: Any, scores: Any, limit: int) -> Any:
    import pyversity

    return pyversity.mmr(rows, scores, limit).indices
