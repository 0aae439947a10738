"""The package as a guest in someone's process."""

import os
import subprocess
import sys
import textwrap
import time
from collections import Counter

import pytest

import divgroup


def python(code):
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)


@pytest.mark.parametrize(
    "call",
    [
        "divgroup.farthest_first(matrix[:300])",
        "divgroup.farthest_first(matrix, progress=lambda *_: time.sleep(0.01))",
        "divgroup.count(time.sleep(0.001) or 'a b' for _ in range(10**6))",
        "divgroup.group(numpy.arange(3000), groups=7)",
    ],
)
def test_python_exits_while_a_daemon_thread_is_in_a_call(call):
    result = python(f"""
        import threading, time, numpy, divgroup
        matrix = numpy.random.default_rng(0).normal(size=(3000, 30))

        def work():
            while True:
                {call}

        class SlowToGo:  # lets the thread ask for the GIL during the exit
            def __del__(self, sleep=time.sleep):
                sleep(0.3)

        import sys, types
        sys.modules["holder"] = types.ModuleType("holder")
        sys.modules["holder"].slow = SlowToGo()
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
    """)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_call_goes_on_when_no_thread_can_be_started(tmp_path):
    result = python(f"""
        import ctypes, threading, numpy, divgroup
        matrix = numpy.random.default_rng(0).normal(size=(20000, 30))
        numpy.save({str(tmp_path / "rows.npy")!r}, matrix)
        expected = divgroup.farthest_first(matrix, threads=1).tolist()

        libc, attributes = ctypes.CDLL(None), ctypes.create_string_buffer(256)
        libc.pthread_attr_init(attributes)
        libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(1 << 60))
        libc.pthread_setattr_default_np(attributes)
        try:
            threading.Thread().start()
        except RuntimeError:
            picks = divgroup.farthest_first({str(tmp_path / "rows.npy")!r}, threads=4)
            print(picks.tolist() == expected)
    """)
    assert result.stdout == "True\n", result.stderr


def test_one_thread_means_one_for_a_counter():
    counts = Counter({f"w{word}": 1 + word % 977 for word in range(300_000)})
    process, own = time.process_time(), time.thread_time()
    divgroup.group(counts, groups=10, threads=1)
    others = (time.process_time() - process) - (time.thread_time() - own)
    assert others < 0.001
