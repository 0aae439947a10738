"""Tags parts of speech with a Bi-LSTM, with and without word groups.

    python experiments/pos.py --data brown.txt --method entropy --epochs 10 --seed 1

A line of the data is a sentence of word/TAG tokens. The last line printed is JSON.

The Bi-LSTM reads word2vec vectors (gensim's CBOW, keeping every word) and trains with RMSProp. A
second one reads the groups, with vectors of their own, and the outputs are mixed half and half.
Unseen words share one id, in a group of its own, and words seen once stand in for them half of the
time in training. Only `--table bpe` sees spelling. A rare word occurs 1 to 5 times in training.
"""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from divgroup.torch import GroupInterpolation
from harness import command
from harness.batches import Example, predictions
from harness.groups import WIDTH, add_group_flags, by_id, group_words, word2vec
from harness.tables import Table, add_table_flag
from harness.text import RESERVED, UNKNOWN, Lexicon, Pair, Sentence, read_sentences, split
from harness.training import Model, fit

RARE = 5  # a rare word occurs in training, at most this often


def starting_from(vectors: NDArray[np.float32]) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.tensor(vectors), freeze=False)


class Encoder(nn.Module):
    def __init__(self, embedding: nn.Module, hidden: int) -> None:
        super().__init__()
        self.embedding = embedding
        self.lstm = nn.LSTM(embedding.embedding_dim, hidden, batch_first=True, bidirectional=True)

    def forward(self, ids: Tensor) -> Tensor:
        return self.lstm(self.embedding(ids))[0]


class Tagger(Model):
    equal_lengths = True  # so padding is never read, trained on or scored

    def __init__(self, encoder: nn.Module, hidden: int, words: Lexicon, tags: Lexicon) -> None:
        super().__init__()
        self.encoder = encoder
        self.output = nn.Linear(2 * hidden, len(tags))
        self.register_buffer("seen_once", torch.tensor(words.counts) == 1)

    def forward(self, words: Tensor) -> Tensor:
        if self.training:  # Words seen once pass for unseen ones half of the time.
            hide = self.seen_once[words] & (torch.rand(words.shape, device=words.device) < 0.5)
            words = words.masked_fill(hide, UNKNOWN)
        return self.output(self.encoder(words))

    def losses(self, *batch: Tensor) -> Tensor:
        words, tags = batch
        scores, tags = self(words).flatten(0, 1), tags.flatten()
        return nn.functional.cross_entropy(scores, tags, reduction="none")[tags != UNKNOWN]

    def tag(self, words: Tensor) -> list[list[int]]:
        best: list[list[int]] = (self(words)[..., RESERVED:].argmax(-1) + RESERVED).tolist()
        return best


def read_tagged(path: Path) -> list[Pair]:
    tagged = []
    for number, tokens in enumerate(read_sentences(path), 1):
        parts = [token.rpartition("/") for token in tokens]
        for word, slash, tag in parts:
            if not (word and tag):
                raise ValueError(f"{path}:{number}: {word + slash + tag!r} is not word/TAG")
        if parts:
            tagged.append(([word for word, _, _ in parts], [tag for _, _, tag in parts]))
    return tagged


def matching_size(words: int, groups: int, tags: int, args: Namespace) -> tuple[int, int]:
    """The width and hidden size that give one encoder as many parameters as a grouped model."""

    def encoder(rows: int, width: int, hidden: int) -> int:
        return rows * width + 2 * 4 * hidden * (width + hidden + 2)

    wanted = sum(encoder(rows, args.width, args.hidden) for rows in (words, groups))
    wanted += 2 * args.hidden * tags
    width = args.width * (words + groups) // words
    return width, min(
        range(args.hidden, 4 * args.hidden),
        key=lambda hidden: abs(encoder(words, width, hidden) + 2 * hidden * tags - wanted),
    )


def build(
    train: list[Sentence], words: Lexicon, tags: Lexicon, args: Namespace
) -> tuple[Tagger, int | None]:
    """The model, and the number of groups that it reads."""
    width, hidden = args.width, args.hidden
    if args.table:
        table = Table(words, train, width, args)
        tagger = Tagger(Encoder(table, hidden), hidden, words, tags)
        if args.table == "bpe":  # which spells unseen words, so none need stand in for them
            tagger.seen_once.fill_(False)
        return tagger, table.groups

    ids = list(map(words.ids, train))
    if args.wide:
        groups = by_id(group_words("entropy", words, train, args)).groups
        width, hidden = matching_size(len(words), groups, len(tags), args)
    vectors = word2vec(ids, len(words), args.seed, width)
    encoder = Encoder(starting_from(vectors), hidden)
    if args.method == "none":
        return Tagger(encoder, hidden, words, tags), None

    grouping = by_id(group_words(args.method, words, train, args, vectors))
    group_ids = [grouping.group_of[sentence].tolist() for sentence in ids]
    group_vectors = word2vec(group_ids, grouping.groups, args.seed, width)
    group_encoder = Encoder(starting_from(group_vectors), hidden)
    both = GroupInterpolation(grouping, encoder, group_encoder, alpha=0.5)
    return Tagger(both, hidden, words, tags), grouping.groups - RESERVED


def commonest_tags(train: Sequence[Example], test: Sequence[Example]) -> list[list[int]]:
    """Each word's commonest tag, or else the commonest of all: what a tagger has to beat."""
    pairs = Counter(pair for words, tags in train for pair in zip(words, tags, strict=True))
    tag_of = dict(pair for pair, _ in reversed(pairs.most_common()))
    return [[tag_of.get(word, RESERVED) for word in words] for words, _ in test]


def score(guesses: list[list[int]], test: Sequence[Example], counts: list[int]) -> dict[str, Any]:
    """A tag that training never saw counts as an error. An accuracy over no tokens is None."""
    marks = [
        (counts[word], guess == tag)
        for row, (words, tags) in zip(guesses, test, strict=True)
        for word, tag, guess in zip(words, tags, row, strict=True)
    ]
    kinds = {
        "": [right for _, right in marks],
        "seen_": [right for count, right in marks if count],
        "rare_": [right for count, right in marks if 0 < count <= RARE],
        "unseen_": [right for count, right in marks if count == 0],
    }
    result: dict[str, Any] = {}
    for kind, rights in kinds.items():
        result[f"{kind}accuracy"] = fmean(rights) if rights else None
        result[f"{kind}tokens"] = len(rights)
    return result


def experiment(args: Namespace) -> dict[str, Any]:
    if args.wide and (args.method != "none" or args.table):
        raise ValueError("--wide is a baseline, so it goes with --method none and no --table")
    parts = split(read_tagged(args.data))
    sentences = [sentence for sentence, _ in parts[0]]
    words, tags = Lexicon(sentences), Lexicon(row for _, row in parts[0])
    if args.table == "bpe":
        words.add_unseen(sentence for part in parts[1:] for sentence, _ in part)
    train, valid, test = ([(words.ids(w), tags.ids(t)) for w, t in part] for part in parts)
    if all(tag == UNKNOWN for _, row in valid for tag in row):
        raise ValueError(
            f"no tag of the validation split occurs in training; is {args.data} word/TAG?"
        )

    model, groups = build(sentences, words, tags, args)
    optimizer = torch.optim.RMSprop(model.to(args.device).parameters(), alpha=0.9, eps=1e-7)
    run = fit(model, optimizer, train, valid, args)
    guesses = predictions(model.tag, test, args, model.equal_lengths)
    trivial = score(commonest_tags(train, test), test, words.counts)
    return {
        "groups": groups,
        **run,
        "commonest_tag_accuracy": trivial["accuracy"],
        **score(guesses, test, words.counts),
    }


def main() -> None:
    parser = command.new_parser("pos", __doc__, epochs=10, patience=1, batch=128, rate=0.005)
    add_group_flags(parser)
    add_table_flag(parser)
    parser.add_argument("--data", type=Path, required=True, help="split 64/16/20 by sentence")
    command.option(parser, "--width", WIDTH, "of the embeddings")
    command.option(parser, "--hidden", 64, "the LSTM's size in each direction")
    parser.add_argument(
        "--wide", action="store_true", help="give the baseline a grouped model's parameter count"
    )
    command.run(parser, experiment)


if __name__ == "__main__":
    main()
