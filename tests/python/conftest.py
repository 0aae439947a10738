"""Generated data, and the command line to compare with."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import divgroup


@pytest.fixture(scope="session")
def cli() -> Callable[..., bytes]:
    """Run the program that the package carries, and return its standard output."""
    program = Path(divgroup.__file__).with_name("divgroup")
    return lambda *arguments: subprocess.check_output([program, *map(str, arguments), "--quiet"])


@pytest.fixture(scope="session")
def corpus(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Zipf's law over made-up words, with many ties, and bytes whose order is not that of str."""
    random = np.random.default_rng(0)
    letters = np.array(list("abdeiklmnoprstu"))
    words = ["".join(random.choice(letters, random.integers(2, 7))).encode() for _ in range(600)]
    ranks = (len(words) ** random.random((500, 12))).astype(int) - 1
    lines = [b" ".join(words[rank] for rank in line) for line in ranks]
    lines += [b"", b"x\xff x\x80 " + "xé x\U0001f600 x\uffff no\xa0break".encode(), b"<pad> </s>"]
    path = tmp_path_factory.mktemp("data") / "corpus.txt"
    path.write_bytes(b"\n".join(lines) + b"\n")
    return path


@pytest.fixture(scope="session")
def vocabulary(corpus: Path) -> divgroup.Vocabulary:
    return divgroup.count(corpus)


@pytest.fixture(scope="session")
def table(vocabulary: divgroup.Vocabulary) -> dict[str, NDArray[np.float32]]:
    """Vectors for most of the words, in another order, and for one more."""
    random = np.random.default_rng(1)
    words = [*vocabulary.words[:9:-1], "unseen"]
    return {word: random.standard_normal(8).astype(np.float32) for word in words}


@pytest.fixture(scope="session")
def vectors_file(table: dict[str, NDArray[np.float32]], corpus: Path) -> Path:
    lines = [" ".join([word, *map(str, row.tolist())]) + "\n" for word, row in table.items()]
    path = corpus.with_name("vectors.txt")
    path.write_bytes("".join(lines).encode(errors="surrogateescape"))
    return path


@pytest.fixture
def saved(tmp_path: Path) -> Callable[[Any], bytes]:
    """Return the bytes that a vocabulary or a grouping saves."""

    def save(savable: Any) -> bytes:
        savable.save(tmp_path / "saved.tsv")
        return (tmp_path / "saved.tsv").read_bytes()

    return save


@pytest.fixture(scope="session")
def torch() -> Any:
    return pytest.importorskip("torch", reason="needs torch")
