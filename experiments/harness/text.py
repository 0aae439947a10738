"""Sentences from the user's files, and their token ids."""

import bz2
import gzip
import lzma
import random
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, TypeVar

import divgroup

Sentence = list[str]
Pair = tuple[Sentence, Sentence]
T = TypeVar("T")

PAD, UNKNOWN, END = range(3)  # END also starts a sentence
RESERVED = 3
MOST_TOKENS = 1000  # in a line, since attention takes memory by the square

_OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def read_lines(path: Path) -> list[str]:
    """A CR ends a line only in a file with no LF, so a stray one cannot shift a translation."""
    try:
        with _OPENERS.get(path.suffix, open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            text: str = file.read()
        if "\0" in text:  # as in UTF-16
            raise UnicodeError
        return text.split("\n" if "\n" in text else "\r")
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"cannot read {path}: {getattr(error, 'strerror', '') or error}") from None


def tokens(text: str) -> Sentence:
    return re.findall(r"\S+", text, re.ASCII)


def cells(line: str) -> list[str]:
    """The texts between tabs, less a spreadsheet's quotes. A quote that is a token stays."""
    return [
        cell[1:-1].replace('""', '"') if re.fullmatch('"(?! )([^"]|"")*"', cell) else cell
        for cell in line.rstrip().split("\t")
    ]


def read_sentences(path: Path) -> list[Sentence]:
    """The tokens of each line up to the last that has any, split at ASCII white space."""
    sentences = list(map(tokens, read_lines(path)))
    for number, sentence in enumerate(sentences, 1):
        if len(sentence) > MOST_TOKENS:
            raise ValueError(f"{path}:{number}: over {MOST_TOKENS} tokens; give a sentence a line")
    if not any(sentences):
        raise ValueError(f"{path} holds no words")
    while not sentences[-1]:
        sentences.pop()
    return sentences


def split(sentences: Sequence[T]) -> tuple[list[T], list[T], list[T]]:
    """64% for training, 16% for validation and 20% for the test, the same for every seed."""
    if len(sentences) < 5:
        raise ValueError(f"{len(sentences)} sentences are too few to split; it takes 5")
    shuffled = list(sentences)
    random.Random(0).shuffle(shuffled)
    first, second = len(shuffled) * 64 // 100, len(shuffled) * 80 // 100
    return shuffled[:first], shuffled[first:second], shuffled[second:]


class Lexicon:
    """Numbers the words of the training split, after the reserved ids."""

    def __init__(
        self, sentences: Iterable[Sentence], min_count: int = 1, most: int | None = None
    ) -> None:
        counts = Counter(word for sentence in sentences for word in sentence)
        kept = {word: count for word, count in counts.most_common(most) if count >= min_count}
        if not kept:
            raise ValueError(f"no word occurs {min_count} times in the training split")
        self.vocabulary = divgroup.Vocabulary(list(kept), list(kept.values()))
        self.words = ["<pad>", "<unk>", "</s>", *kept]
        self.counts = [0] * RESERVED + list(kept.values())
        self._ids = {word: id_ for id_, word in enumerate(kept, RESERVED)}

    def __len__(self) -> int:
        return len(self.words)

    def add_unseen(self, sentences: Iterable[Sentence]) -> None:
        """Gives new words ids, for a model that reads spelling. They stay out of `vocabulary`."""
        for word in chain.from_iterable(sentences):
            if self._ids.setdefault(word, len(self)) == len(self):
                self.words.append(word)
                self.counts.append(0)

    def ids(self, sentence: Sentence) -> list[int]:
        return [self._ids.get(word, UNKNOWN) for word in sentence]
