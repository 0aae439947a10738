"""Times whole runs of build/divgroup beside their yardsticks, and prints Markdown tables.

Times are medians, from the start of the process to its output file. bench/order.py describes the
manual's data.
"""

import argparse
import filecmp
import json
import shutil
import tempfile
from pathlib import Path

from measure import (
    PROGRAM,
    Command,
    print_header,
    print_row,
    python,
    shape_of,
    side_by_side,
    vectors_flags,
)

COUNTER = """
import collections, os, sys
collections.Counter(open(sys.argv[1], 'rb').read().split())
os._exit(0)
"""

DICTIONARY_LOOP = """
import os, sys
ids = dict(line.split() for line in open(sys.argv[1], 'rb'))
with open(sys.argv[3], 'wb') as out:
    for line in open(sys.argv[2], 'rb'):
        out.write(b' '.join([ids[word] for word in line.split()]) + b'\\n')
os._exit(0)
"""

GENSIM = """
import os, sys
from gensim.models import KeyedVectors
KeyedVectors.load_word2vec_format(sys.argv[1], unicode_errors='replace')
os._exit(0)
"""

LONG_RUN_ROWS = 200_000
COMPARISON = ("work", "divgroup (s)", "memory (MB)", "yardstick", "its time (s)", "ratio")


def compare(work: str, ours: Command, yardstick: str, theirs: Command, runs: int) -> None:
    our, their = side_by_side([ours, theirs], runs)
    figures = f"{our.seconds:.3f}", f"{our.megabytes:.0f}", yardstick, f"{their.seconds:.2f}"
    print_row(work, *figures, f"{our.seconds / their.seconds:.3f}")


def time_corpus(corpus: Path, folder: Path, runs: int) -> None:
    grouping, ours, theirs = folder / "groups.tsv", folder / "ours", folder / "theirs"
    group: Command = [PROGRAM, "group", "-q", corpus, "--groups", "63992", "-o", grouping]
    encode: Command = [PROGRAM, "encode", "-q", "--grouping", grouping]
    print_header(*COMPARISON)
    compare("corpus to grouping file", group, "`Counter`", python(COUNTER, corpus), runs)
    loop = python(DICTIONARY_LOOP, grouping, corpus, theirs)
    compare("encode", [*encode, corpus, "-o", ours], "dictionary loop", loop, runs)
    if not filecmp.cmp(ours, theirs, shallow=False):
        raise SystemExit("encode and the dictionary loop disagree")

    tenfold = folder / "tenfold.txt"
    with tenfold.open("wb") as out:
        for _ in range(10):
            with corpus.open("rb") as part:
                shutil.copyfileobj(part, out)
    print()
    print_header("work", "once (s)", "ten times (s)", "once (MB)", "ten times (MB)")
    count: Command = [PROGRAM, "count", "-q"]
    for name, command in (("count", count), ("encode", encode)):
        runs_of = [[*command, path, "-o", "/dev/null"] for path in (corpus, tenfold)]
        costs = side_by_side(runs_of, runs)
        seconds = [f"{cost.seconds:.2f}" for cost in costs]
        print_row(name, *seconds, *(f"{cost.megabytes:.0f}" for cost in costs))


def time_loading(vectors: Path, runs: int) -> None:
    print_header(*COMPARISON)
    load: Command = [PROGRAM, "order", "-q", "--vectors", vectors, "--limit", "0"]
    compare(f"load {vectors.name}", load, "gensim", python(GENSIM, vectors), runs)


def time_diverse(
    vectors: Path, counts: str, groups: str, programs: list[Path], folder: Path, runs: int
) -> None:
    flags = ["--groups", groups, *(["--counts", counts] * (counts != "equal")), "-o", "/dev/null"]
    group: Command = ["group", "-q", "--method", "diverse", *vectors_flags(vectors), *flags]
    reports = [folder / f"{number}.json" for number in range(len(programs))]
    commands = [
        [program, *group, "--report", report]
        for program, report in zip(programs, reports, strict=True)
    ]
    costs = side_by_side(commands, 1 if shape_of(vectors)[0] > LONG_RUN_ROWS else runs)
    for program, cost, report in zip(programs, costs, reports, strict=True):
        distance = json.loads(report.read_text())["mean_intra_distance"]
        figures = f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", f"{distance:.6f}"
        print_row(vectors.stem, Path(counts).name, groups, str(program), *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="plain text with over 63,992 different words")
    parser.add_argument("--load", type=Path, help="text vectors under a header")
    parser.add_argument(
        "--diverse",
        nargs=3,
        action="append",
        metavar=("VECTORS", "COUNTS", "GROUPS"),
        help="COUNTS may be `equal`",
    )
    parser.add_argument("--beside", type=Path, metavar="PROGRAM", help="another build, for diverse")
    parser.add_argument("--runs", type=int, default=5, help="of which the median counts")
    args = parser.parse_args()
    if not (args.corpus or args.load or args.diverse):
        parser.error("name something to time")
    with tempfile.TemporaryDirectory() as folder:
        if args.corpus:
            time_corpus(args.corpus, Path(folder), args.runs)
            print()
        if args.load:
            time_loading(args.load, args.runs)
            print()
        if args.diverse:
            programs = [PROGRAM, args.beside] if args.beside else [PROGRAM]
            print_header("vectors", "counts", "C", "program", "time (s)", "memory (MB)", "distance")
            for vectors, counts, groups in args.diverse:
                time_diverse(Path(vectors), counts, groups, programs, Path(folder), args.runs)


if __name__ == "__main__":
    main()
