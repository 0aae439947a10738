"""Group a Hugging Face tokenizer's ids, and train a small language model on tokens and groups.

python tokenizer_to_torch.py CORPUS GROUPS
"""

import sys
from pathlib import Path

import torch
from transformers import AutoTokenizer

import divgroup
from divgroup.torch import GroupEmbedding

TOKENIZER = "distilbert/distilbert-base-uncased"


def train(lines: list[str], groups: int, steps: int = 20) -> list[float]:
    """Return the loss at each step."""
    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    ids = torch.tensor(tokenizer(lines, padding=True, truncation=True, max_length=32).input_ids)
    pad, end = tokenizer.pad_token_id, tokenizer.sep_token_id

    counts = torch.bincount(ids[ids != pad], minlength=len(tokenizer))
    grouping = divgroup.group(counts, groups=groups, pin=[pad, end])

    # From a token and its group, predict the next token's group. Padding is alone in group 0.
    torch.manual_seed(0)
    embedding = GroupEmbedding(grouping, 24, 8, padding_idx=pad)
    model = torch.nn.Sequential(embedding, torch.nn.Linear(embedding.embedding_dim, groups))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    losses = []
    for _ in range(steps):
        batch = ids[torch.randint(len(ids), (64,))]
        scores = model(batch[:, :-1]).flatten(0, 1)
        targets = grouping.encode(batch[:, 1:]).flatten()
        loss = torch.nn.functional.cross_entropy(scores, targets, ignore_index=0)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


if __name__ == "__main__":
    losses = train(Path(sys.argv[1]).read_text(encoding="utf-8").splitlines(), int(sys.argv[2]))
    print(f"loss {losses[0]:.3f} -> {losses[-1]:.3f}")
