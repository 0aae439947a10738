"""Trains a Transformer language model on word embeddings, with and without those of groups.

    python experiments/lm.py --data train.en --valid valid.en --test test.en --method entropy

A line of the data is a tokenised sentence. The last line printed is JSON.

A word's embedding is joined to its group's, which is half as wide. The output keeps a full table
of words, even with --table, and chooses first among the 500 commonest and "another".

The model predicts the next word, and perplexity is per word and sentence end. With --masked it has
XLM's objective: it restores 15% of the words, of which 80% are masked, 10% replaced at random and
10% left. A group is hidden or replaced with its word. Perplexity is then per restored word, under
ten masks of each sentence that are the same in every run.
"""

import math
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

import divgroup
from divgroup.torch import GroupEmbedding
from harness import command, masking
from harness.batches import Example
from harness.groups import add_group_flags, by_id, group_words
from harness.tables import Table, add_table_flag
from harness.text import END, PAD, RESERVED, Lexicon, Sentence, read_sentences, split
from harness.training import Model, fit, mean_loss
from harness.transformer import Stack, adam, add_size_flags, embedding, future

COMMON = 500  # words


class LanguageModel(Model):
    """Projects [word; group], or the word alone, to `width`. The output shares the words' table.

    A `table` takes the words' place in the input, and leaves their own to the output. The output
    first chooses among the COMMON words and "another", so most tokens need few scores.
    """

    def __init__(
        self,
        words: int,
        grouping: divgroup.Grouping | None,
        width: int,
        layers: int,
        table: Table | None = None,
    ) -> None:
        super().__init__()
        self.stack = Stack(width, layers)
        self.words = embedding(words, width)
        self.another = nn.Parameter(torch.zeros(1, width))
        self.embed: nn.Module = table or self.words
        if grouping is not None:
            self.embed = GroupEmbedding(grouping, width, width // 2)
            self.embed.word_embedding = self.words
            nn.init.normal_(self.embed.group_embedding.weight, std=width**-0.5)
        self.project = nn.Linear(self.embed.embedding_dim, width, bias=False)

    def _states(self, ids: Tensor) -> Tensor:
        before = ids[:, :-1]
        return self.stack(self.project(self.embed(before)), src_mask=future(before))

    def _choices(self) -> tuple[Tensor, Tensor]:
        common, rare = self.words.weight[:COMMON], self.words.weight[COMMON:]
        return torch.cat([common, self.another]) if len(rare) else common, rare

    def forward(self, ids: Tensor) -> Tensor:
        """The log-probabilities of each word of `ids` but the first, from what is before it."""
        states = self._states(ids)
        first, rare = ((states @ rows.T).log_softmax(-1) for rows in self._choices())
        return torch.cat([first[..., :COMMON], first[..., -1:] + rare], -1)

    def losses(self, *batch: Tensor) -> Tensor:
        (ids,) = batch
        return self._losses(self._states(ids), ids[:, 1:])

    def _losses(self, states: Tensor, wanted: Tensor) -> Tensor:
        real = wanted != PAD
        states, words = states[real], wanted[real]
        first, rare = self._choices()
        (others,) = torch.where(words >= COMMON)
        loss = partial(nn.functional.cross_entropy, reduction="none")
        second = loss(states[others] @ rare.T, words[others] - COMMON)
        return loss(states @ first.T, words.clamp(max=COMMON)).index_add(0, others, second)


class MaskedModel(LanguageModel):
    """Sees both ways. One learned vector stands for a masked word and its group together."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        width = self.words.embedding_dim
        self.mask = nn.Parameter(torch.randn(width) * width**-0.5)

    def losses(self, *batch: Tensor) -> Tensor:
        """Held-out text comes with its masks, and training text gets new ones."""
        shown, wanted = batch if len(batch) == 2 else masking.hide(batch[0], len(self.words.weight))
        masked = shown == masking.MASK
        embedded = self.project(self.embed(shown.masked_fill(masked, PAD)))
        embedded = torch.where(masked[..., None], self.mask, embedded)
        return self._losses(self.stack(embedded, src_key_padding_mask=shown == PAD), wanted)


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
    examples: list[list[Example]] = [[([END, *words.ids(s), END],) for s in part] for part in parts]
    train, valid, test = examples
    grouping, table, groups = None, None, None
    if args.table:
        table = Table(words, parts[0], args.width, args)
        groups = table.groups
    elif args.method != "none":
        grouping = by_id(group_words(args.method, words, parts[0], args))
        groups = grouping.groups - RESERVED

    if args.masked:
        valid, test = (masking.held_out(part, len(words)) for part in (valid, test))
        baseline = {"unigram_perplexity": masking.unigram_perplexity(train, test, len(words))}
    else:
        baseline = {"bigram_perplexity": bigram_perplexity(train, test, len(words))}

    kind = MaskedModel if args.masked else LanguageModel
    model = kind(len(words), grouping, args.width, args.layers, table)
    run = fit(model, adam(model.to(args.device)), train, valid, args)
    return {
        "groups": groups,
        **run,
        **baseline,
        "perplexity": math.exp(mean_loss(model, test, args)),
    }


def main() -> None:
    parser = command.new_parser("lm", __doc__, epochs=8, patience=2, batch=64, rate=0.003)
    add_group_flags(parser)
    add_table_flag(parser)
    parser.add_argument("--data", type=Path, required=True, help="the training text")
    parser.add_argument("--valid", type=Path, help="without this, --data is split 64/16/20")
    parser.add_argument("--test", type=Path, help="likewise")
    command.option(parser, "--min-count", 2, "words that are rarer in training become <unk>")
    parser.add_argument("--masked", action="store_true", help="restore masked words, as XLM does")
    add_size_flags(parser)
    command.run(parser, experiment)


if __name__ == "__main__":
    main()
