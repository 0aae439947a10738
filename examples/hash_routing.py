"""Route a tokenizer's ids to experts by a fixed table that is even within every source.

python hash_routing.py TABLE.npy CORPUS...
"""

import sys
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoTokenizer

import divgroup
from divgroup.torch import GroupIds

TOKENIZER = "distilbert/distilbert-base-uncased"


class HashRoutedExperts(nn.Module):
    """Sends each token to the experts in its row of the table, and averages their outputs."""

    def __init__(self, table: divgroup.Grouping, width: int) -> None:
        super().__init__()
        self.route = GroupIds(table)
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
            for _ in range(table.groups)
        )

    def forward(self, ids: Tensor, hidden: Tensor) -> Tensor:
        chosen = self.route(ids).reshape(*ids.shape, -1)
        output = torch.zeros_like(hidden)
        for number, expert in enumerate(self.experts):
            is_mine = (chosen == number).any(dim=-1)
            output[is_mine] += expert(hidden[is_mine])
        return output / chosen.shape[-1]


def routing_table(
    corpora: list[Path], experts: int = 16, per_token: int = 2
) -> tuple[divgroup.Grouping, list[Tensor]]:
    """Return a table with a row for every id of the tokenizer, and the ids of each corpus."""
    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    sources = []
    for corpus in corpora:
        lines = corpus.read_text(encoding="utf-8").splitlines()
        encoded = tokenizer(lines, add_special_tokens=False).input_ids
        sources.append(torch.tensor([token for line in encoded for token in line]))
    counts = [torch.bincount(ids, minlength=len(tokenizer)) for ids in sources]
    return divgroup.group(counts, groups=experts, per_word=per_token), sources


if __name__ == "__main__":
    table, sources = routing_table([Path(name) for name in sys.argv[2:]])
    table.save(sys.argv[1])
    embedding, layer = nn.Embedding(len(table), 32), HashRoutedExperts(table, 32)
    for name, ids in zip(sys.argv[2:], sources, strict=True):
        output = layer(ids[:512], embedding(ids[:512]))
        loads = torch.bincount(layer.route(ids).flatten(), minlength=table.groups).double()
        print(f"{name}: {tuple(output.shape)}, busiest expert {loads.max() / loads.mean():.3f}")
