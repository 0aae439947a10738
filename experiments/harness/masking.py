"""XLM's masked objective: which words a model must restore, and what it sees in their place."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import torch
from torch import Tensor

from .batches import Example
from .text import END, PAD, RESERVED

MASK = -1  # no id, so it has no row and no group
CHOSEN = 0.15  # of the words
MASKED, REPLACED = 0.8, 0.1  # of those; the rest stay
DRAWS = 10  # of the masks on held-out text


def hide(ids: Tensor, words: int, draw: torch.Generator | None = None) -> tuple[Tensor, Tensor]:
    """What the model is shown, and what it must answer, which is PAD for a word not chosen."""
    flat, device = ids.flatten(), ids.device
    (places,) = torch.where((flat != PAD) & (flat != END))
    count = math.ceil(CHOSEN * len(places))
    chosen = places[torch.randperm(len(places), generator=draw, device=device)[:count]]
    luck = torch.rand(count, generator=draw, device=device)
    others = torch.randint(RESERVED, words, (count,), generator=draw, device=device)
    shown, wanted = flat.clone(), torch.full_like(flat, PAD)
    wanted[chosen] = flat[chosen]
    unmasked = torch.where(luck < MASKED + REPLACED, others, flat[chosen])
    shown[chosen] = unmasked.masked_fill(luck < MASKED, MASK)
    return shown.view_as(ids), wanted.view_as(ids)


def held_out(examples: Sequence[Example], words: int) -> list[Example]:
    """Each sentence under DRAWS masks, which are the same for every method and seed."""
    sentences = [ids for (ids,) in examples] * DRAWS
    joined = torch.tensor([id_ for ids in sentences for id_ in ids])
    parts = hide(joined, words, torch.Generator().manual_seed(0))
    shown, wanted = (part.split(list(map(len, sentences))) for part in parts)
    return [(one.tolist(), other.tolist()) for one, other in zip(shown, wanted, strict=True)]


def unigram_perplexity(train: Sequence[Example], test: Sequence[Example], words: int) -> float:
    """What a masked model has to beat: counts, and the chance that a shown word is the answer."""
    counts = Counter(id_ for (ids,) in train for id_ in ids if id_ != END)
    total = counts.total() + words

    def prior(word: int) -> float:
        return (counts[word] + 1) / total

    def probability(shown: int, wanted: int) -> float:
        if shown == MASK:
            return prior(wanted)
        stays = 1 - MASKED - REPLACED
        drawn = REPLACED / (words - RESERVED) if shown >= RESERVED else 0
        chance = prior(wanted) * (stays * (shown == wanted) + drawn)
        return chance / (prior(shown) * stays + drawn)

    pairs = (pair for example in test for pair in zip(*example, strict=True) if pair[1] != PAD)
    return math.exp(-fmean(math.log(probability(*pair)) for pair in pairs))
