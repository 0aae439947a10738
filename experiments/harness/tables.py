"""Embedding tables with fewer rows than words: a word's vector is the sum of some rows."""

import hashlib
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

import divgroup

from .groups import group_count, group_words
from .pieces import learn_bpe
from .text import PAD, RESERVED, UNKNOWN, Lexicon, Sentence

BALANCED = {"entropy": 1, "entropy-sqrt": 1, "pair": 2, "pair-sqrt": 2}  # with their groups a word
USUAL = ["hash", "two-hashes", "quotient", "frequency-hash", "commonest", "bpe"]
TABLES = ["full", "context", *BALANCED, *USUAL]

Rows = list[list[int]]  # those of each word
SHARED = UNKNOWN - RESERVED  # the row of unseen words, counted as a word's rows are


def add_table_flag(parser: ArgumentParser) -> None:
    about = "read a table of --groups rows in place of the words' own"
    parser.add_argument("--table", choices=TABLES, help=about)


def _hashes(word: str, count: int, rows: range, seed: int) -> list[int]:
    digest = hashlib.sha256(f"{seed} {word}".encode()).digest()
    return [rows[int(value) % len(rows)] for value in np.frombuffer(digest, "<u8")[:count]]


def _quotient_and_remainder(words: int, size: int) -> Rows:
    """As many rows as possible go to the remainder, which tells common words apart."""
    divisors = [one for one in range(1, size) if one + math.ceil(words / one) <= size]
    if not divisors:
        raise ValueError(f"--groups {size} is too few to give {words} words a pair of rows each")
    return [[rank % divisors[-1], divisors[-1] + rank // divisors[-1]] for rank in range(words)]


def rows_of_words(lexicon: Lexicon, train: Sequence[Sentence], size: int, args: Namespace) -> Rows:
    words = lexicon.words[RESERVED:]  # by falling count
    match args.table:
        case "full" | "commonest":
            return [[rank if rank < size else SHARED] for rank in range(len(words))]
        case "hash" | "two-hashes":
            count = 1 if args.table == "hash" else 2
            return [_hashes(word, count, range(size), args.seed) for word in words]
        case "frequency-hash":
            own = size // 2
            hashed = [_hashes(word, 2, range(own, size), args.seed) for word in words[own:]]
            return [[rank] for rank in range(own)] + hashed
        case "quotient":
            return _quotient_and_remainder(len(words), size)
        case "bpe":
            return list(learn_bpe(train, size, "--groups").encode(words))
        case "context":
            return [[group] for group in group_words("context", lexicon, train, args).encode(words)]
    counts = np.array(lexicon.counts[RESERVED:])
    if args.table.endswith("-sqrt"):
        counts = np.rint(1000 * np.sqrt(counts)).astype(np.int64)
    grouping = divgroup.group(counts, groups=size, per_word=BALANCED[args.table], seed=args.seed)
    return list(grouping.group_of.reshape(len(words), -1).tolist())


class Table(nn.Module):
    """The table that --table and --groups ask for, with a row more for each reserved id."""

    def __init__(
        self, lexicon: Lexicon, train: Sequence[Sentence], width: int, args: Namespace
    ) -> None:
        super().__init__()
        if args.method != "none":
            raise ValueError("--table takes the words' place, so it goes with --method none")
        size = len(lexicon.vocabulary) if args.table == "full" else group_count(lexicon, args)
        if size is None or size > len(lexicon.vocabulary):
            raise ValueError("--table needs --groups, and no more of them than words, such as V/5")
        rows = [[id_] for id_ in range(RESERVED)]
        rows += [
            [row + RESERVED for row in own] for own in rows_of_words(lexicon, train, size, args)
        ]
        longest = max(map(len, rows))
        padded = torch.tensor([own + [PAD] * (longest - len(own)) for own in rows])
        self.register_buffer("rows_of", padded, persistent=False)
        self.bag = nn.EmbeddingBag(RESERVED + size, width, mode="sum")
        nn.init.normal_(self.bag.weight, std=width**-0.5)
        self.groups, self.embedding_dim = size, width

    def forward(self, ids: Tensor) -> Tensor:
        rows = self.rows_of[ids.flatten()]
        real = rows != PAD
        lengths = real.sum(1)
        return self.bag(rows[real], lengths.cumsum(0) - lengths).unflatten(0, ids.shape)
