"""Measures --balance-each, --per-word and --method context beside their baselines.

It needs the divgroup package, and prints Markdown tables.

For --speed, each source draws from Zipf's law, with every token's share scaled by a log-normal
factor. The NumPy loop makes the same heaviest-first pass, on each word's non-zero columns.
Recovery is measured with every tenth line held out.
"""

import argparse
import hashlib
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import numpy.typing as npt

import divgroup
from measure import PROGRAM, Command, print_header, print_row, side_by_side

Ints = npt.NDArray[np.int64]

BATCH_TOKENS = 8192


def word_ids(texts: list[str]) -> list[Ints]:
    id_of: dict[str, int] = {}
    return [np.array([id_of.setdefault(w, len(id_of)) for w in text.split()]) for text in texts]


def tokenizer_ids(texts: list[str], name: str) -> tuple[list[Ints], int]:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    lines = [tokenizer(text.splitlines(), add_special_tokens=False).input_ids for text in texts]
    return [np.array([token for ids in one for token in ids]) for one in lines], len(tokenizer)


def mean_over_batches(sources: list[Ints], score: Callable[[Ints], float]) -> str:
    return f"{np.mean([np.mean([score(batch) for batch in batches]) for batches in sources]):.3f}"


def routing_column(ids: list[Ints], size: int, per_word: int, groups: int) -> dict[str, str]:
    """Count the even batches, and score the odd ones: the busiest group's load over the mean."""
    batches = [one[: len(one) - len(one) % BATCH_TOKENS].reshape(-1, BATCH_TOKENS) for one in ids]
    counts = np.stack([np.bincount(one[::2].ravel(), minlength=size) for one in batches], axis=1)
    scored = [one[1::2] for one in batches]
    mean_load = BATCH_TOKENS * per_word / groups

    def in_turn(order: Ints) -> Ints:
        return (order[:, None] + np.arange(per_word)) % groups

    def ours(table: Ints) -> Ints:
        found = divgroup.group(table, groups=groups, per_word=per_word)
        return found.group_of.astype(np.int64).reshape(size, per_word)

    def busiest(table: Ints) -> str:
        return mean_over_batches(scored, lambda b: np.bincount(table[b].ravel()).max() / mean_load)

    ranks = np.argsort(np.argsort(-counts.sum(axis=1), kind="stable"))
    drawn = np.argsort(np.random.default_rng(0).random((size, groups)))[:, :per_word]
    balanced = ours(counts)
    sets = np.unique(np.sort(balanced), axis=0, return_counts=True)[1]
    return {
        "round-robin by id": busiest(in_turn(np.arange(size))),
        "round-robin by frequency rank": busiest(in_turn(ranks)),
        "random": busiest(drawn),
        "entropy of the summed counts": busiest(ours(counts.sum(axis=1))),
        "`--balance-each`": busiest(balanced),
        "floor, from each batch's commonest token": mean_over_batches(
            scored, lambda batch: max(1, np.bincount(batch).max() / mean_load)
        ),
        "tokens with a set of their own": f"{(sets == 1).sum() / size:.2%}",
    }


def compare_routing(paths: list[Path], tokenizer: str) -> None:
    texts = [path.read_text(encoding="utf-8") for path in paths]
    words = word_ids(texts)
    size = 1 + int(max(ids.max() for ids in words))
    columns = {
        "6 of 64": routing_column(words, size, 6, 64),
        "1 of 16": routing_column(words, size, 1, 16),
        f"6 of 256, {tokenizer}": routing_column(*tokenizer_ids(texts, tokenizer), 6, 256),
    }
    print_header("table", *columns)
    for row in columns["6 of 64"]:
        print_row(row, *(column[row] for column in columns.values()))


def hashed(vocabulary: divgroup.Vocabulary, groups: int, own: int) -> divgroup.Grouping:
    """Give the commonest words an id each, and the others a hash."""
    digests = [hashlib.md5(word.encode()).digest() for word in vocabulary.words[own:]]
    rest = [own + int.from_bytes(digest[:8], "little") % (groups - own) for digest in digests]
    return divgroup.Grouping(np.unique([*range(own), *rest], return_inverse=True)[1], vocabulary)


def split_every_tenth(corpus: Path, folder: Path) -> tuple[Path, Path]:
    lines = corpus.read_bytes().splitlines(keepends=True)
    train, held_out = folder / "train.txt", folder / "held-out.txt"
    held_out.write_bytes(b"".join(lines[9::10]))
    del lines[9::10]
    train.write_bytes(b"".join(lines))
    return train, held_out


def compare_recovery(corpus: Path, folder: Path) -> None:
    train, held_out = split_every_tenth(corpus, folder)
    words = divgroup.count(train, neighbours=True)
    makers: dict[str, Callable[[int], divgroup.Grouping]] = {
        "a hash": lambda groups: hashed(words, groups, 0),
        "own ids for the C/2 commonest, the rest hashed": lambda c: hashed(words, c, c // 2),
        "`entropy`": lambda groups: divgroup.group(words, groups=groups),
        "`context`": lambda groups: divgroup.group(words, groups=groups, method="context"),
    }
    print_header("grouping", "C = 4,000", "C = 1,000")
    for name, make in makers.items():
        reports = [
            divgroup.evaluate(make(c), corpus=train, held_out=held_out) for c in (4000, 1000)
        ]
        print_row(name, *(f"{report['recovery_error']:.3%}" for report in reports))


def numpy_loop(counts: Ints, groups: int, per_word: int) -> Ints:
    """The heaviest-first pass, on each word's non-zero columns. It keeps the loads' x log x."""
    loads = np.zeros((counts.shape[1], groups))
    terms = np.zeros_like(loads)
    table = np.zeros((len(counts), per_word), np.int64)
    for word in np.argsort(-counts.sum(axis=1), kind="stable"):
        columns = counts[word].nonzero()[0]
        after = loads[columns] + counts[word, columns, None]
        new_terms = after * np.log(after)
        table[word] = np.argpartition((new_terms - terms[columns]).sum(axis=0), per_word)[:per_word]
        cells = columns[:, None], table[word]
        loads[cells] = after[:, table[word]]
        terms[cells] = new_terms[:, table[word]]
    return table


def compare_speed(runs: int) -> None:
    """Each source draws from Zipf's law, with every token's share scaled by a log-normal factor."""
    random = np.random.default_rng(0)
    shares = random.lognormal(sigma=1.5, size=(250_000, 16)) / np.arange(1, 250_001)[:, None]
    print_header(
        "tokens a source", "not 0", "divgroup (s)", "NumPy (s)", "times as fast", "bits more"
    )
    for tokens in (10**6, 10**8):
        counts = random.poisson(tokens * shares / shares.sum(axis=0))
        times = []
        for _ in range(runs):
            start = time.perf_counter()
            grouping = divgroup.group(counts, groups=256, per_word=8)
            middle = time.perf_counter()
            table = numpy_loop(counts, 256, 8)
            times.append((middle - start, time.perf_counter() - middle))
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        bits = [
            divgroup.evaluate(one, counts)["conditional_entropy_bits"]
            for one in (grouping, divgroup.Grouping(table))
        ]
        figures = f"{ours:.3f}", f"{theirs:.1f}", f"{theirs / ours:.0f}", f"{bits[0] - bits[1]:.1e}"
        print_row(f"{tokens:,}", f"{(counts > 0).mean():.0%}", *figures)


def compare_large(corpus: Path, folder: Path, runs: int) -> None:
    """Time the whole corpus, and measure recovery with every tenth line held out."""
    train, held_out = split_every_tenth(corpus, folder)
    grouping = folder / "groups.tsv"

    def group(method: str, *texts: Path) -> Command:
        flags: Command = ["--method", method, "--groups=63992", "-o", grouping]
        return [PROGRAM, "group", "-q", *texts, *flags]

    methods = ("entropy", "context")
    tenfold_job = group("context", *[corpus] * 10)
    *costs, tenfold = side_by_side([*(group(one, corpus) for one in methods), tenfold_job], runs)
    print_header("method", "time (s)", "ratio", "memory (MB)", "recovery error")
    for method, cost in zip(methods, costs, strict=True):
        subprocess.run(group(method, train), check=True)
        flags: Command = ["--grouping", grouping, train, "--held-out", held_out, "--json"]
        error = json.loads(subprocess.check_output([PROGRAM, "eval", *flags]))["recovery_error"]
        times = f"{cost.seconds:.2f}", f"{cost.seconds / costs[0].seconds:.1f}"
        print_row(f"`{method}`", *times, f"{cost.megabytes:.0f}", f"{error:.2%}")
    times = f"{tenfold.seconds:.2f}", f"{tenfold.seconds / costs[0].seconds:.1f}"
    print_row("`context`, the corpus ten times over", *times, f"{tenfold.megabytes:.0f}", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=Path, nargs="+", help="plain texts to route to experts")
    parser.add_argument("--tokenizer", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--recover", type=Path, help="plain text, a sentence a line")
    parser.add_argument("--speed", action="store_true", help="250,000 tokens, 16 sources, 8 of 256")
    parser.add_argument("--large", type=Path, help="plain text with over 63,992 different words")
    parser.add_argument("--runs", type=int, default=3, help="of which the median counts")
    args = parser.parse_args()
    if not (args.sources or args.recover or args.speed or args.large):
        parser.error("name something to measure")
    with tempfile.TemporaryDirectory() as folder:
        if args.sources:
            compare_routing(args.sources, args.tokenizer)
        if args.recover:
            compare_recovery(args.recover, Path(folder))
        if args.speed:
            compare_speed(args.runs)
        if args.large:
            compare_large(args.large, Path(folder), args.runs)


if __name__ == "__main__":
    main()
