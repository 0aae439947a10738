"""Word vectors and groups, from the training split alone."""

import math
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

import divgroup

from .command import positive
from .text import RESERVED, UNKNOWN, Lexicon, Sentence

METHODS = ["none", "random", "poisson", "gaussian", "distance", "entropy", "diverse", "context"]
WIDTH = 100  # of the paper's word2vec vectors


def add_group_flags(parser: ArgumentParser, *controls: str) -> None:
    def size(text: str) -> int | str:
        return text if re.fullmatch("V/[1-9][0-9]*", text) else positive(text)

    add, methods = parser.add_argument, [*METHODS, *controls]
    add("--method", choices=methods, default="none", help="of grouping; none is the baseline")
    about = "a number, or a share of the words such as V/20 (default: one for each Metaphone code)"
    add("--groups", type=size, metavar="N", help=about)


def group_count(lexicon: Lexicon, args: Namespace) -> int | None:
    wanted: int | str | None = args.groups
    if isinstance(wanted, str):
        return math.ceil(len(lexicon.vocabulary) / int(wanted.removeprefix("V/")))
    return wanted


def word2vec(
    sentences: Sequence[list[int]], rows: int, seed: int, width: int = WIDTH
) -> NDArray[np.float32]:
    """A row for each id, of zeros if it never occurs. One thread makes the result repeatable."""
    from gensim.models import Word2Vec

    text = [list(map(str, sentence)) for sentence in sentences]
    trained = Word2Vec(text, vector_size=width, min_count=1, workers=1, seed=seed).wv
    matrix = np.zeros((rows, width), np.float32)
    matrix[list(map(int, trained.index_to_key))] = trained.vectors
    return matrix


def _known_runs(lexicon: Lexicon, train: Sequence[Sentence]) -> Iterator[list[int]]:
    """The words between unknown ones, as rows of the lexicon's vocabulary."""
    for sentence in train:
        for known, run in groupby(lexicon.ids(sentence), lambda id_: id_ != UNKNOWN):
            if known:
                yield [id_ - RESERVED for id_ in run]


def group_words(
    method: str,
    lexicon: Lexicon,
    train: Sequence[Sentence],
    args: Namespace,
    vectors: NDArray[np.float32] | None = None,
) -> divgroup.Grouping:
    """A method that needs `vectors`, a row for each id, trains them unless they are given."""
    counts, rows, groups = lexicon.vocabulary, None, group_count(lexicon, args)
    if method == "context":
        groups = groups or divgroup.group(counts).groups  # the default needs words, not ids
        counts = divgroup.count(ids=_known_runs(lexicon, train), neighbours=True)
    if method in ("distance", "diverse"):
        if vectors is None:
            vectors = word2vec(list(map(lexicon.ids, train)), len(lexicon), args.seed)
        rows = vectors[RESERVED:]
    made = divgroup.group(counts, vectors=rows, method=method, groups=groups, seed=args.seed)
    return made if made.words else divgroup.Grouping(made.group_of, lexicon.vocabulary.words)


def by_id(grouping: divgroup.Grouping) -> divgroup.Grouping:
    """The same groups for a lexicon's ids. Each reserved id is alone in its group."""
    return divgroup.Grouping([*range(RESERVED), *(grouping.group_of + RESERVED)])
