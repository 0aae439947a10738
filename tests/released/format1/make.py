"""Write the files in this folder. Only divgroup 0.1.0 (commit 4f87e2b) may run it.

Every later release must read them, so add to them, but never record one again with a later build.
The tables' contents are here too, for the tests to compare with.
"""

import pickle
import subprocess
from pathlib import Path
from typing import Any

import divgroup

FOLDER = Path(__file__).parent
MARK = b"\xef\xbb\xbf"

CORPUS = b"rain on the hill\nthe rain fell\n\nthe caf\xe9 on the hill\nthe rain\n"
ID_COUNTS = [0, 4, 1, 2, 1]

# Tables of three words, of which the first could mislead a reader. The last few draw a mark.
FIRST_WORDS = {
    "zero": b"0",
    "word": b"word",
    "hash": b"#",
    "brace": b"{",
    "bracket": b"[",
    "quote": b'"',
    "quoted": b'"so"',
    "comma": b"one,2",
    "colon": b":",
    "mark": MARK + b"so",
    "utf16": b"\xff\xfe",
    "gzip": b"\x1f\x8b",
    "bzip2": b"BZh9",
    "pdf": b"%PDF-1.7",
}
WORDS = {f"first-{name}": [word, b"oak", b"elm"] for name, word in FIRST_WORDS.items()} | {
    "not-utf8": [b"caf\xe9", b"caf\xc3", b"\x80", b"\xed\xa0\x80", b"\xc0\xaf", b"caf\xc3\xa9"],
    "control": [bytes([byte]) for byte in [*range(1, 9), 0, *range(14, 32), 127]],
    "zero-bytes": [b"a\0b\0c\0", b"\0", b"d\0e\0"],
    "headings": [b"word", b"count", b"group", b"token", b"Total"],
    "quotes": [b'"a"', b'"b""c"', b'""', b'"d\\"e"'],
    "numbers": [b"0", b"2", b"1", b"007", b"1.5", b"-1"],
    "spaces": [b"salt marsh", b"a : b", b"\xc2\xa0", b"in" + MARK + b"side", MARK + b"late"],
    "one-word": [b"word"],
}


def counts_of(words: list[bytes]) -> list[int]:
    """In no order, with a 0 and a count past 32 bits."""
    return [(7, 0, 2**40 + 1, 12)[index % 4] for index in range(len(words))]


def groups_of(words: list[bytes]) -> list[int]:
    """The first word is in group 1, if there are two groups."""
    return [(index + 1) % min(2, len(words)) for index in range(len(words))]


def write_tables() -> None:
    for name, words in WORDS.items():
        divgroup.Vocabulary(words, counts_of(words)).save(FOLDER / f"{name}.counts")
        divgroup.Grouping(groups_of(words), words).save(FOLDER / f"{name}.groups")
    divgroup.group(ID_COUNTS, groups=3, pin=[0]).save(FOLDER / "ids.groups")
    divgroup.Grouping([1, 0, 2]).save(FOLDER / "ids-alone.groups")
    ids = [str(index) for index in range(len(ID_COUNTS))]
    divgroup.Vocabulary(ids, ID_COUNTS).save(FOLDER / "ids.counts")

    program = Path(divgroup.__file__).with_name("divgroup")
    for name, command in [("counts", ["count"]), ("groups", ["group", "--groups", "3"])]:
        output = FOLDER / f"corpus.{name}"
        subprocess.run([program, *command, "-", "-o", output], input=CORPUS, check=True)


def write_pickles() -> None:
    words = WORDS["not-utf8"] + WORDS["control"]
    ids = [str(index) for index in range(len(ID_COUNTS))]
    candidates = ["rain fell", "rain fell", "the hill", "rain on the hill", "snow"]
    objects = {
        "vocabulary": divgroup.Vocabulary(words, counts_of(words)),
        "vocabulary-empty": divgroup.Vocabulary(),
        "vocabulary-ids": divgroup.Vocabulary(ids, ID_COUNTS),
        "grouping": divgroup.Grouping(groups_of(words), words),
        "grouping-ids": divgroup.group(ID_COUNTS, groups=3, pin=[0]),
        **{
            f"selection-{method}": divgroup.select("rain on a hill", candidates, 2, method=method)
            for method in ("dips", "dpp", "ssr")
        },
    }
    for protocol in (2, 5):  # torch.save's, and the latest
        (FOLDER / f"protocol{protocol}.pickle").write_bytes(pickle.dumps(objects, protocol))


def make_layers(grouping: divgroup.Grouping) -> dict[str, Any]:
    import torch

    from divgroup.torch import GroupEmbedding, GroupIds, GroupInterpolation

    encoders = torch.nn.Embedding(len(grouping), 1), torch.nn.Embedding(grouping.groups, 1)
    return {
        "ids": GroupIds(grouping),
        "concat": GroupEmbedding(grouping, 1, 2),
        "sum": GroupEmbedding(grouping, 1, mode="sum"),
        "group": GroupEmbedding(grouping, 1, mode="group"),
        "interpolation": GroupInterpolation(grouping, *encoders),
    }


def write_layers() -> None:
    """Row r of a table of words holds r + 1, and of a table of groups 10 * (r + 1)."""
    import torch

    layers = make_layers(divgroup.Grouping([1, 0, 2, 1]))
    for layer in layers.values():
        for name, table in layer.named_parameters():
            rows = torch.arange(1, len(table) + 1).unsqueeze(1)
            table.data[:] = rows * (1 if name.startswith("word") else 10)
    torch.save({name: layer.state_dict() for name, layer in layers.items()}, FOLDER / "layers.pt")
    torch.save(layers, FOLDER / "whole-layers.pt")


if __name__ == "__main__":
    if divgroup.__version__ != "0.1.0":
        raise SystemExit(f"these files must come from divgroup 0.1.0, not {divgroup.__version__}")
    write_tables()
    write_pickles()
    write_layers()
