"""Runs every command at a usual size and at ten times that, and prints how time and memory grow.

    python bench/tenfold.py [--only TEXT] [--program build/divgroup]

The inputs are made up, in usual and in awkward shapes. The exit status is 1 if a time grows by more
than its case allows.

The usual size is 20,000 words and a million tokens. Starting the process takes much of those runs,
so many cases grow by less than ten.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import numpy.typing as npt

from measure import PROGRAM, print_header, print_row, run_once, side_by_side

WORDS = 20_000
TOKENS = 1_000_000
DIMENSIONS = 100

LINEAR = 20
"""Ten times, and room for the caches that the larger input outgrows."""
QUADRATIC = 200


@dataclass(frozen=True)
class Case:
    name: str
    command: str
    """Each {name} is an attribute of `Inputs`."""
    most_growth: float = LINEAR


DIVERSE = "group --method diverse --counts"
CASES = [
    Case("count", "count {corpus}"),
    Case("count, one line", "count {line}"),
    Case("entropy, Metaphone's C", "group --counts {zipf}"),
    Case("entropy, stacked marks", "group --counts {marks}"),
    *(
        Case(f"entropy, {name} counts, C = {size}", f"group --counts {{{name}}} --groups {groups}")
        for name in ("zipf", "flat", "equal")
        for size, groups in (("2", 2), ("V/20", "{few}"), ("0.4 V", "{many}"), ("V - 1", "{most}"))
    ),
    Case("entropy, from a random start", "group --counts {zipf} --init {grouping}"),
    Case("entropy, flat from a random start", "group --counts {flat} --init {grouping}"),
    Case("entropy, frozen", "group --counts {zipf} --init {half} --freeze"),
    Case("4 of 64 groups", "group --counts {zipf} --groups 64 --per-word 4"),
    Case("4 of 64 groups, flat", "group --counts {flat} --groups 64 --per-word 4"),
    Case("2 of V/20 groups, flat", "group --counts {flat} --groups {few} --per-word 2"),
    Case("sources", "group --counts {zipf} --counts {flat} --balance-each --groups 256"),
    Case("context, C = 2", "group {corpus} --method context --groups 2"),
    Case("context, C = V/20", "group {corpus} --method context --groups {few}", QUADRATIC),
    Case("context, one line, C = 1,000", "group {line} --method context --groups 1000"),
    *(
        Case(
            f"{method}, C = {size}", f"group --counts {{zipf}} --method {method} --groups {groups}"
        )
        for method in ("random", "poisson", "gaussian")
        for size, groups in (("2", 2), ("V - 1", "{most}"))
    ),
    Case("diverse, C = 2", DIVERSE + " {zipf} --groups 2 {vectors}"),
    Case("diverse, C = V/20", DIVERSE + " {zipf} --groups {few} {vectors}"),
    Case("diverse, C = V - 1", DIVERSE + " {zipf} --groups {most} {vectors}"),
    Case("diverse, equal counts, C = 2", DIVERSE + " {equal} --groups 2 {vectors}"),
    Case("diverse, equal counts, C = 0.4 V", DIVERSE + " {equal} --groups {many} {vectors}"),
    Case("diverse, flat, slack", DIVERSE + " {flat} --groups {few} --entropy-slack 0.01 {vectors}"),
    Case("diverse, equal rows", DIVERSE + " {zipf} --groups {few} {same}"),
    Case("distance", "group --method distance --groups {few} {vectors}", QUADRATIC),
    Case("order", "order {vectors}", QUADRATIC),
    Case("order, 1,000 picks", "order {vectors} --limit 1000 --metric euclidean"),
    Case("order, equal rows", "order {same}"),
    Case("order, equal rows, assigned", "order {same} --limit 1000 --assign {scratch}"),
    Case("sweep", "sweep --counts {zipf}"),
    Case("sweep, flat", "sweep --counts {flat}"),
    Case("keep entropy, flat", "group --counts {flat} --keep-entropy 0.9"),
    Case("show", "show --grouping {grouping} --group 0 --counts {zipf}"),
    Case("show, C = 2", "show --grouping {halves} --group 0 --counts {zipf}"),
    Case("encode", "encode --grouping {grouping} {corpus}"),
    Case("encode, one line", "encode --grouping {grouping} {line} --format concat"),
    Case("eval", "eval --grouping {grouping} {corpus}"),
    Case("eval, one line", "eval --grouping {grouping} {line}"),
    Case("eval, recovery", "eval --grouping {grouping} {corpus} --held-out {corpus}"),
    Case("eval, recovery of one line, C = 2", "eval --grouping {halves} {line} --held-out {line}"),
    Case("eval, scan of flat counts", "eval --grouping {grouping} --counts {flat} --scan"),
    Case("eval, vectors, C = 2", "eval --grouping {halves} --html {scratch} {vectors}"),
    *(
        Case(f"{method}, many lines", f"select --method {method} -k 5 {{lists}} {{lexicon}}")
        for method in ("dips", "dpp", "ssr")
    ),
    *(
        Case(
            f"{method}, one long list",
            f"select --method {method} -k 20 {{{name}}} {{lexicon}}",
            QUADRATIC,
        )
        for method, name in (("dips", "longest"), ("dpp", "longest"), ("ssr", "long"))
    ),
]


def spelt(number: int) -> str:
    """A different word of letters for each number."""
    return "".join("bdfklmnprs"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(number))


class Inputs:
    """The files and numbers of one size. A file is written when a command first names it."""

    def __init__(self, folder: Path, scale: int) -> None:
        self.folder, self.scale, self.size = folder, scale, WORDS * scale
        self.words = [spelt(number) for number in range(self.size)]
        ranks = np.arange(self.size)
        self.zipf = np.maximum(self.size // (ranks + 1), 1)
        self.makers: dict[str, Callable[[], object]] = {
            "few": lambda: self.size // 20,
            "many": lambda: self.size * 2 // 5,
            "most": lambda: self.size - 1,
            "scratch": lambda: folder / "scratch",
            "zipf": lambda: self.table(self.zipf),
            "flat": lambda: self.table(10_000 + ranks),
            "equal": lambda: self.table(np.ones_like(ranks)),
            "grouping": lambda: self.table(self.random().permutation(ranks) // 20),
            "half": lambda: self.table(ranks[: self.size // 2] % (self.size // 20)),
            "halves": lambda: self.table(ranks % 2),
            "marks": self.marks,
            "corpus": lambda: self.corpus("\n"),
            "line": lambda: self.corpus(" "),
            "vectors": lambda: self.matrix(self.random().normal(size=(self.size, DIMENSIONS))),
            "same": lambda: self.matrix(np.ones((self.size, DIMENSIONS))),
            "lexicon": lambda: self.matrix(self.random().normal(size=(10_000, 300))),
            "lists": lambda: self.lists(200 * scale, 60, 12, 50),
            "long": lambda: self.lists(1, 50 * scale, 99, 1_000 * scale),
            "longest": lambda: self.lists(1, 100 * scale, 99, 1_000 * scale),
        }
        self.made = cache(lambda name: self.makers[name]())

    def __getitem__(self, name: str) -> object:
        return self.made(name)

    @staticmethod
    def random() -> np.random.Generator:
        return np.random.default_rng(0)

    def new_path(self, suffix: str = "") -> Path:
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=suffix, delete=False) as file:
            return Path(file.name)

    def write(self, text: str) -> Path:
        path = self.new_path()
        path.write_text(text, encoding="utf-8")
        return path

    def table(self, values: npt.NDArray[np.int64]) -> Path:
        return self.write("".join(map("{}\t{}\n".format, self.words, values)))

    def marks(self) -> Path:
        """Marks above and below in turn, which Unicode's normal forms would sort."""
        marks = "\u0301\u0316" * (2_000 * self.scale)
        return self.write("".join(f"{word}{marks}\t1\n" for word in self.words[:100]))

    def corpus(self, line_end: str) -> Path:
        shape = TOKENS * self.scale // 20, 20
        ids = self.random().choice(self.size, shape, p=self.zipf / self.zipf.sum())
        return self.write(line_end.join(map(" ".join, np.array(self.words, object)[ids])))

    def matrix(self, rows: npt.NDArray[np.float64]) -> str:
        path = self.new_path(".npy")
        np.save(path, rows.astype(np.float32))
        words = self.write("\n".join(self.words[: len(rows)]))
        return f"--vectors {path} --words {words}"

    def lists(self, lines: int, candidates: int, tokens: int, different: int) -> Path:
        ids = self.random().integers(different, size=(lines, candidates + 1, tokens))
        texts = [list(map(" ".join, line)) for line in np.array(self.words, object)[ids]]
        return self.write(
            "".join(json.dumps({"source": one[0], "candidates": one[1:]}) + "\n" for one in texts)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the cases whose names hold this")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    args = parser.parse_args()
    steep = []
    print_header("case", "usual (s)", "ten times (s)", "growth", "usual (MB)", "ten times (MB)")
    with tempfile.TemporaryDirectory() as folder:
        sizes = [Inputs(Path(folder), scale) for scale in (1, 10)]
        for case in (case for case in CASES if args.only in case.name):
            usual, tenfold = (
                [args.program, *case.command.format_map(inputs).split(), "-q"] for inputs in sizes
            )
            small, large = side_by_side([usual], 3)[0], run_once(tenfold)
            growth = large.seconds / small.seconds
            times = f"{small.seconds:.3f}", f"{large.seconds:.2f}", f"{growth:.1f}"
            print_row(case.name, *times, f"{small.megabytes:.0f}", f"{large.megabytes:.0f}")
            if growth > case.most_growth:
                steep.append(case.name)
    if steep:
        raise SystemExit(f"These grow too fast: {'; '.join(steep)}")


if __name__ == "__main__":
    main()
