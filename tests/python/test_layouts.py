"""Random tables in every layout that the manual claims are read exactly, or refused."""

import random

import numpy as np
import pytest

import divgroup

WORDS = ["oak", "elm", "café", "the", "Zürich", "x-ray", "it's", "b2", "#tag", "word", "of", "né"]
SPACED = ["salt marsh", "a, b", 'say "hi"', "x;y"]


def write(path, draw, header, rows, separator, quoting):
    def cell(value):
        text = str(value)
        special = separator in text or '"' in text
        if quoting == "all" or special or (quoting == "text" and not text[-1:].isdigit()):
            return '"' + text.replace('"', '""') + '"'
        return text

    lines = [separator.join(map(cell, row)) for row in ([header] if header else []) + rows]
    end = draw.choice(["\n", "\r\n"])
    text = draw.choice(["", "\ufeff"]) + end.join(lines) + draw.choice(["", end])
    path.write_bytes(text.encode())
    return text


def load(kind, path):
    """What was read, or why it was refused."""
    try:
        return kind.load(path)
    except ValueError as error:
        return str(error)


def geometry(vectors):
    core = divgroup.coreset(vectors, metric="euclidean", first=0, threads=1)
    return vectors.dimensions, core.picks.tolist(), core.distances.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_matrices(tmp_path, seed):
    draw = random.Random(seed)
    for _ in range(250):
        size, width = draw.randint(4, 12), draw.randint(2, 5)
        separator = draw.choice("\t,; ")
        quoting = draw.choice(["none", "text", "all"])
        numbers = draw.choice(["decimal", "comma", "whole", "list"])
        names = draw.choice(["none", "text", "ids"])
        heading = draw.choice(["none", "names", "positions"])
        index = draw.random() < 0.3 and (heading == "none" or separator != " ")

        whole = numbers == "whole"
        matrix = [
            [
                draw.randint(2, 999) if whole else draw.randint(-999, 999) / 16 + 1 / 32
                for _ in range(width)
            ]
            for _ in range(size)
        ]
        pool = WORDS + (SPACED if heading != "none" or separator in ",;" else [])
        words = {
            "none": range(size),
            "text": draw.sample(pool, size),
            "ids": draw.sample(range(50, 9999), size),
        }[names]
        values = matrix
        header = list(range(width)) if heading == "positions" else list("abcde"[:width])
        if numbers == "comma" and separator != ",":
            values = [[str(value).replace(".", ",") for value in row] for row in matrix]
        elif numbers == "list" and (separator != "\t" or names != "none"):
            values, header = [[str(row)] for row in matrix], ["embedding"]
        rows = [
            [at] * index + [word] * (names != "none") + row
            for at, (word, row) in enumerate(zip(words, values, strict=True))
        ]
        header = (
            [""] * index + [{"text": "name", "ids": "id"}.get(names)] * (names != "none") + header
        )
        text = write(tmp_path / "in", draw, heading != "none" and header, rows, separator, quoting)

        if heading == "none" and index and names == "ids" and header[-1] != "embedding":
            continue  # the ids are a column of data, for all that the file says
        read = load(divgroup.Vectors, tmp_path / "in")
        if isinstance(read, str):
            open_column = whole or (names == "ids" and heading == "none")
            assert open_column or (heading == "positions" and width == 2), f"{text!r}: {read}"
            assert "Vectors.load(" in read, f"{text!r}: {read}"
            continue
        assert read.words == tuple(map(str, words)), repr(text)
        assert geometry(read) == geometry(divgroup.Vectors(np.array(matrix, float))), repr(text)


@pytest.mark.parametrize("kind", ["count", "group"])
@pytest.mark.parametrize("seed", range(2))
def test_tables(tmp_path, kind, seed):
    draw = random.Random(seed)
    for _ in range(400):
        size = draw.randint(4, 12)
        separator = draw.choice("\t,; ")
        headed = draw.random() < 0.6
        # Without a header or another separator than the tab, quotes are part of the words.
        plain = not headed and separator in "\t "
        quoting = draw.choice(["none", "all"] if plain else ["none", "text", "all"])
        words = draw.sample(WORDS + ([] if plain else SPACED), size)
        values = [draw.randint(20, 5000) if kind == "count" else at % 3 for at in range(size)]
        columns = {
            "word": words,
            kind: [f"{value}.0" for value in values] if draw.random() < 0.2 else values,
        }
        if draw.random() < 0.4:
            columns["weight"] = [draw.randint(1, 99) / 128 for _ in words]
        order = draw.sample(list(columns), len(columns))
        if draw.random() < 0.3 and separator != " ":
            columns[""] = range(size)
            order.insert(0, "")
        rows = [list(row) for row in zip(*(columns[name] for name in order), strict=True)]
        text = write(tmp_path / "in", draw, headed and order, rows, separator, quoting)
        read = load(divgroup.Vocabulary if kind == "count" else divgroup.Grouping, tmp_path / "in")
        if isinstance(read, str):
            assert not headed, f"{text!r}: {read}"
            assert len(order) > 2, f"{text!r}: {read}"
            continue
        assert [(word, read[word]) for word in read.words] == list(
            zip(words, values, strict=True)
        ), repr(text)
