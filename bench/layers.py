"""Times GroupEmbedding, forward and backward, beside look-ups that are handed the group ids.

It takes 8,192 ids, with 50,000 words, 4,000 groups and 256 values. The plain look-ups do not zero
the padding's group.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

import divgroup
from divgroup.torch import GroupEmbedding
from measure import print_header, print_row

WORDS, GROUPS, WIDTH, BATCH = 50_000, 4_000, 256, (32, 256)

CASES: list[tuple[int, dict[str, Any]]] = [
    (1, {"mode": "concat"}),
    (1, {"mode": "sum"}),
    (1, {"mode": "group"}),
    (2, {"mode": "sum"}),
    (1, {"mode": "sum", "sparse": True}),
    (1, {"mode": "sum", "padding_idx": 0, "unknown": True}),
    (1, {"mode": "group", "padding_idx": 0}),
    (1, {"mode": "sum", "padding_idx": 0, "sparse": True}),
]


def compare(per_word: int, options: dict[str, Any]) -> None:
    counts = 10**7 // np.arange(1, WORDS + 1)
    grouping = divgroup.group(counts, groups=GROUPS, per_word=per_word, pin=[0])
    ids = torch.from_numpy(np.random.default_rng(0).choice(WORDS, BATCH, p=counts / counts.sum()))
    group_ids = grouping.encode(ids)
    layer = GroupEmbedding(grouping, WIDTH, **options)
    gradient = torch.randn(*BATCH, layer.embedding_dim)

    def plain() -> torch.Tensor:
        groups = layer.group_embedding(group_ids)
        groups = groups.sum(-2) if per_word > 1 else groups
        if layer.word_embedding is None:
            return groups
        words = layer.word_embedding(ids)
        return words + groups if layer.mode == "sum" else torch.cat([words, groups], -1)

    def seconds(forward: Callable[[], torch.Tensor]) -> float:
        layer.zero_grad(set_to_none=True)
        start = time.perf_counter()
        forward().backward(gradient)
        return time.perf_counter() - start

    runs = [(seconds(lambda: layer(ids)), seconds(plain)) for _ in range(101)]
    ours, theirs = (1e3 * statistics.median(times) for times in zip(*runs, strict=True))
    named = ", ".join(f"{name}={value!r}" for name, value in options.items())
    print_row(f"`{named}`", str(per_word), f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}")


if __name__ == "__main__":
    print_header("layer", "K", "time (ms)", "plain (ms)", "ratio")
    for case in CASES:
        compare(*case)
