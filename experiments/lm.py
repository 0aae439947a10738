"""Trains a Transformer language model on word embeddings, with and without those of groups.

    python experiments/lm.py --data train.en --valid valid.en --test test.en --method entropy

A line of the data is a tokenised sentence. The last line printed is JSON.
"""

import math
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

from torch import Tensor, nn

import divgroup
from divgroup.torch import GroupEmbedding
from harness import command
from harness.batches import Example
from harness.groups import by_id, group_words
from harness.text import END, PAD, Lexicon, Sentence, read_sentences, split
from harness.training import Model, fit, mean_loss
from harness.transformer import Stack, adam, add_size_flags, embedding, future


class LanguageModel(Model):
    """Projects [word; group], or the word alone, to `width`. The output shares the words' table."""

    def __init__(
        self, words: int, grouping: divgroup.Grouping | None, width: int, layers: int
    ) -> None:
        super().__init__()
        self.stack = Stack(width, layers)
        self.words = embedding(words, width)
        self.embed: nn.Module = self.words
        if grouping is not None:
            self.embed = GroupEmbedding(grouping, width, width // 2)
            self.embed.word_embedding = self.words
            nn.init.normal_(self.embed.group_embedding.weight, std=width**-0.5)
        self.project = nn.Linear(self.embed.embedding_dim, width, bias=False)

    def forward(self, ids: Tensor) -> Tensor:
        """The scores of each word of `ids` but the first, from the words and groups before it."""
        before = ids[:, :-1]
        states = self.stack(self.project(self.embed(before)), src_mask=future(before))
        return nn.functional.linear(states, self.words.weight)

    def losses(self, *batch: Tensor) -> Tensor:
        (ids,) = batch
        targets = ids[:, 1:].flatten()
        losses = nn.functional.cross_entropy(self(ids).flatten(0, 1), targets, reduction="none")
        return losses[targets != PAD]


def read_splits(args: Namespace) -> Sequence[list[Sentence]]:
    if (args.valid is None) != (args.test is None):
        raise ValueError("give both --valid and --test, or neither")
    paths = [args.data] if args.test is None else [args.data, args.valid, args.test]
    parts = [list(filter(None, read_sentences(path))) for path in paths]
    return split(parts[0]) if args.test is None else parts


def bigram_perplexity(train: Sequence[Example], test: Sequence[Example], words: int) -> float:
    """That of Kneser-Ney bigrams: what a language model has to beat."""
    discount = 0.75
    pairs = Counter(pair for (ids,) in train for pair in pairwise(ids))
    counts = Counter(word for (ids,) in train for word in ids[:-1])
    followers, leaders = Counter(first for first, _ in pairs), Counter(last for _, last in pairs)

    def probability(first: int, last: int) -> float:
        alone = (leaders[last] + 1) / (len(pairs) + words)
        share = max(pairs[first, last] - discount, 0) + discount * followers[first] * alone
        return share / counts[first] if counts[first] else alone

    return math.exp(-fmean(math.log(probability(*p)) for (ids,) in test for p in pairwise(ids)))


def experiment(args: Namespace) -> dict[str, Any]:
    parts = read_splits(args)
    words = Lexicon(parts[0], args.min_count)
    train, valid, test = ([([END, *words.ids(one), END],) for one in part] for part in parts)
    grouping = None if args.method == "none" else group_words(args.method, words, parts[0], args)

    model = LanguageModel(len(words), grouping and by_id(grouping), args.width, args.layers)
    run = fit(model, adam(model.to(args.device)), train, valid, args)
    return {
        "groups": grouping and grouping.groups,
        **run,
        "bigram_perplexity": bigram_perplexity(train, test, len(words)),
        "perplexity": math.exp(mean_loss(model, test, args)),
    }


def main() -> None:
    parser = command.new_parser("lm", __doc__, epochs=8, patience=2, batch=64, rate=0.003)
    parser.add_argument("--data", type=Path, required=True, help="the training text")
    parser.add_argument("--valid", type=Path, help="without this, --data is split 64/16/20")
    parser.add_argument("--test", type=Path, help="likewise")
    command.option(parser, "--min-count", 2, "words that are rarer in training become <unk>")
    add_size_flags(parser)
    command.run(parser, experiment)


if __name__ == "__main__":
    main()
