"""Word vectors and groups, from the training split alone."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import divgroup

from .text import RESERVED, Lexicon, Sentence

METHODS = ["none", "random", "poisson", "gaussian", "distance", "entropy", "diverse"]
WIDTH = 100  # of the paper's word2vec vectors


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


def group_words(
    method: str,
    lexicon: Lexicon,
    train: Sequence[Sentence],
    args: Namespace,
    vectors: NDArray[np.float32] | None = None,
) -> divgroup.Grouping:
    """A method that needs `vectors`, a row for each id, trains them unless they are given."""
    rows = None
    if method in ("distance", "diverse"):
        if vectors is None:
            vectors = word2vec(list(map(lexicon.ids, train)), len(lexicon), args.seed)
        rows = vectors[RESERVED:]
    return divgroup.group(
        lexicon.vocabulary, vectors=rows, method=method, groups=args.groups, seed=args.seed
    )


def by_id(grouping: divgroup.Grouping) -> divgroup.Grouping:
    """The same groups for a lexicon's ids. Each reserved id is alone in its group."""
    return divgroup.Grouping([*range(RESERVED), *(grouping.group_of + RESERVED)])
