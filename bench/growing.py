"""Times a sweep and a frozen update beside one `group`, and prints a Markdown table.

The sweep tries sizes from 16 to half the words. A frozen update includes reading the old grouping,
and making a fresh one to compare with.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from measure import PROGRAM, Command, print_header, print_row, side_by_side

GROUPS = "63992"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help=f"plain text with over {GROUPS} different words")
    parser.add_argument("--runs", type=int, default=7, help="of which the median counts")
    args = parser.parse_args()
    lines = args.corpus.read_bytes().splitlines(keepends=True)
    words = len(set(b"".join(lines).split()))
    sizes = ",".join(f"{size:.0f}" for size in np.geomspace(16, words // 2, 20))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        group: Command = [PROGRAM, "group", "-q", "--groups", GROUPS, "-o"]
        sweep: Command = [PROGRAM, "sweep", "-q", "--groups", sizes, "-o"]
        works: dict[str, Command] = {
            "`group`": [*group, folder / "out", args.corpus],
            "`sweep` of 20 sizes": [*sweep, folder / "out", args.corpus],
        }
        for part, tenths in (("half", 5), ("nine tenths", 9)):
            text, old = folder / "part.txt", folder / f"old-{tenths}.tsv"
            text.write_bytes(b"".join(lines[: len(lines) * tenths // 10]))
            subprocess.run([*group, old, text], check=True)
            grow: Command = [*group, folder / "out", args.corpus, "--init", old, "--freeze"]
            works[f"`--freeze`, from the first {part} of the lines"] = grow
        costs = side_by_side(list(works.values()), args.runs)
    print_header("work", "time (s)", "memory (MB)", "times `group`")
    for work, cost in zip(works, costs, strict=True):
        ratio = cost.seconds / costs[0].seconds
        print_row(work, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", f"{ratio:.2f}")


if __name__ == "__main__":
    main()
