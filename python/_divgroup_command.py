"""The `divgroup` command. It lies outside the package so that it starts without loading NumPy."""

import os
import signal
import sys


def main() -> None:
    """Replace this process with the program that the package carries."""
    program = os.path.join(os.path.dirname(__file__), "divgroup", "divgroup")
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec keeps that
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["divgroup", *sys.argv[1:]])
