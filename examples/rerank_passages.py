"""Give each query three passages that answer it and do not repeat each other.

python rerank_passages.py
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

import divgroup

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
QUERIES = ["How can I sleep better?", "Why is my bread so dense?"]
PASSAGES = [
    "To sleep better, go to bed at the same time every night.",
    "You will sleep better if you go to bed at the same hour each night.",
    "Going to bed at the same time each night helps you sleep better.",
    "Coffee after noon can keep you from falling asleep.",
    "A dark, cool and quiet bedroom gives deeper sleep.",
    "Bread is dense when the dough has not risen for long enough.",
    "Dough that has not risen long enough makes dense bread.",
    "If the dough rises for too short a time, the bread is dense.",
    "Old yeast gives a heavy loaf.",
    "Too much flour makes a loaf dry and compact.",
]


def embed(texts: Sequence[str]) -> Tensor:
    tokens = AutoTokenizer.from_pretrained(MODEL)(list(texts), padding=True, return_tensors="pt")
    with torch.inference_mode():
        states = AutoModel.from_pretrained(MODEL)(**tokens).last_hidden_state
    return torch.nn.functional.normalize((states * tokens.attention_mask[..., None]).sum(1))


def rerank(queries: Tensor, passages: Tensor, diversity: float) -> Tensor:
    """Retrieve five passages a query, and keep three by maximal marginal relevance."""
    scores, retrieved = (queries @ passages.T).topk(5)
    picks = divgroup.farthest_first_batch(
        passages[retrieved], 3, scores=scores, diversity=diversity
    )
    return retrieved.gather(1, picks)


def main() -> None:
    queries, passages = embed(QUERIES + PASSAGES).split([len(QUERIES), len(PASSAGES)])
    for diversity in (0, 0.6):
        for query, rows in zip(QUERIES, rerank(queries, passages, diversity), strict=True):
            print(f"{query} (diversity {diversity})", *(PASSAGES[row] for row in rows), sep="\n  ")


if __name__ == "__main__":
    main()
