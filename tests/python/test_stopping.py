"""Ctrl-C stops every long call, and the library works afterwards."""

import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import divgroup

# The timer is a Python thread, so this also shows that the call released the GIL.
SCRIPT = """
import itertools, os, signal, threading, numpy as np, divgroup
signal.signal(signal.SIGINT, signal.default_int_handler)
random = np.random.default_rng(0)
words = [f"w{{number}}" for number in range(50_000)]
grouping = divgroup.Grouping(np.arange(50_000) % 99, words)
counts = divgroup.Vocabulary(words, 10_000 + np.arange(50_000))
with open("text", "w") as text:
    text.write((" ".join(words) + "\\n") * 20)
for name in ("unopened", "silent", "stalled", "unread"):
    os.mkfifo(name)
held = [os.open(name, os.O_RDWR) for name in ("silent", "stalled", "unread")]
threading.Thread(target=os.write, args=(held[1], b"a b\\n" * 900_000), daemon=True).start()
try:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    {call}
except KeyboardInterrupt:
    print("stopped", divgroup.group(divgroup.count("text"), groups=7).groups)
"""

ENDLESS = [
    "divgroup.farthest_first(random.random((2_000_000, 4)), device='reference')",
    "divgroup.coreset(random.random((2_000_000, 4)), assign=True, device='reference')",
    "divgroup.group(counts, groups=20_000, tolerance=0, device='reference')",
    "divgroup.group(counts, groups=40_000, per_word=40, device='reference')",
    "divgroup.group(vectors=random.random((9_000, 9)), method='diverse', groups=9, effort=10**6)",
    "divgroup.count(lines=itertools.repeat('a b'))",
    "divgroup.count(ids=itertools.repeat([1, 2]))",
    "divgroup.evaluate(grouping, lines=itertools.repeat('w1 w2'))",
    "divgroup.count('unopened')",
    "divgroup.count('silent', threads=1)",
    "divgroup.count('stalled', threads=4)",
    "divgroup.count('stalled', threads=4, neighbours=True)",
    "divgroup.Vocabulary.load('silent')",
    "divgroup.Grouping.load('silent')",
    "divgroup.Vectors.load('silent')",
    "divgroup.evaluate(grouping, corpus='text', held_out='stalled')",
    "grouping.encode_file('stalled', 'encoded', threads=4)",
    "grouping.encode_file('text', 'unread', threads=4)",
    "os.dup2(held[2], 100); grouping.save('/dev/fd/100')",
    "grouping.save('unopened')",
    "counts.save('unread')",
]


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_a_call_that_would_not_end(call: str, tmp_path: Path) -> None:
    command = [sys.executable, "-c", SCRIPT.format(call=call)]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, timeout=60) == "stopped 7\n"
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["text"]


def select(**options: Any) -> Any:
    random = np.random.default_rng(0)
    source, *candidates = random.integers(90, size=(41, 9))
    return divgroup.select(source, candidates, 5, vectors=random.random((90, 8)), **options)


def sound(**options: Any) -> Any:
    return divgroup.group({f"word{'s' * 300}{number}": 1 for number in range(500)}, **options)


def greedy_map(**options: Any) -> Any:
    return divgroup.greedy_map(np.eye(9), 3, **options)


@pytest.mark.parametrize(
    ("call", "options", "stage"),
    [
        (select, {}, "comparing tokens"),
        (select, {}, "comparing candidates"),
        (select, {}, "picking"),
        (select, {"method": "dpp"}, "decomposing"),
        (select, {"method": "dpp", "sample": True}, "picking"),
        (select, {"method": "ssr"}, "relaxing"),
        (greedy_map, {}, "picking"),
        (sound, {}, "sounding words"),
    ],
)
def test_ctrl_c_stops_each_stage_of_a_call_that_ends(call: Any, options: Any, stage: str) -> None:
    def interrupt(now: str, done: int, total: int) -> None:
        if now == stage:
            signal.default_int_handler(signal.SIGINT, None)

    expected = call(**options)
    with pytest.raises(KeyboardInterrupt):
        call(progress=interrupt, **options)
    assert call(**options) == expected
