"""Compare `divgroup.group` on a million counts with the same call from C++.

    tools/test_python.sh --set-up
    build/venv/bin/python bench/python_call.py [COUNTS_FILE]

The two sides take turns, and each reports its quickest call. Without a file, the counts follow
Zipf's law. It exits with 1 if Python takes more than 1.2 times as long, or the results differ.
"""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

import divgroup

BUILD = Path(__file__).resolve().parent.parent / "build"
WORDS, GROUPS = 1_000_000, 63_992
TURNS, CALLS = 5, 10
LIMIT = 1.2


def ratio(name: str, vocabulary: divgroup.Vocabulary) -> float:
    counts = vocabulary.counts.copy()

    def call() -> divgroup.Grouping:
        return divgroup.group(counts, groups=GROUPS, device="cpu")

    cpp, python = [], []
    with tempfile.NamedTemporaryFile() as file:
        vocabulary.save(file.name)
        command = [str(BUILD / "divgroup_bench_call"), file.name, str(GROUPS), str(CALLS)]
        for _ in range(TURNS):
            seconds, entropy_bits = map(float, subprocess.check_output(command).split())
            cpp.append(seconds)
            python += timeit.repeat(call, number=1, repeat=CALLS)
    if call().entropy_bits != entropy_bits:
        sys.exit("Python and C++ disagree")
    times = min(python) / min(cpp)
    print(f"{name}: C++ {min(cpp) * 1e3:.2f} ms, Python {min(python) * 1e3:.2f} ms, {times:.2f}x")
    return times


def main() -> int:
    subprocess.run(["cmake", "--build", BUILD, "--target", "divgroup_bench_call"], check=True)
    if len(sys.argv) > 1:
        ordered = divgroup.Vocabulary.load(sys.argv[1])
    else:
        ranks = np.arange(1, WORDS + 1)
        ordered = divgroup.Vocabulary((f"w{rank}" for rank in ranks), WORDS // ranks)
    shuffled = np.random.default_rng(0).permutation(ordered.counts)
    ratios = [
        ratio("by falling count", ordered),
        ratio("in no order", divgroup.Vocabulary(ordered.words, shuffled)),
    ]
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
