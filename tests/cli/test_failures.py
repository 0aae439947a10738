"""Bad usage, bad input, full disks, signals and terminals."""

import os
import pty
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "name a command"),
        ("regroup", "regroup"),
        ("group", "needs a corpus"),
        ("group corpus.txt --groups -1", "'-1' is not a whole number"),
        ("group corpus.txt --groups 2.5", "'2.5' is not a whole number"),
        ("group corpus.txt --tolerance nan", "'nan' is not a number"),
        ("group corpus.txt --gpu-memory -5", "--gpu-memory"),
        ("group corpus.txt --method best", "none of entropy"),
        ("group corpus.txt --device cuda_on_cpu", "none of auto, cpu, cuda, reference"),
        ("group corpus.txt --method distance", "fasttext skipgram -input"),
        ("group corpus.txt --method diverse", "diverse needs --vectors"),
        ("group corpus.txt --entropy-slack 0.1", "goes with `--method diverse`"),
        ("group corpus.txt --method random --init groups.tsv", "--init does not work"),
        ("group corpus.txt --report ./old", "two outputs"),
        ("group - --counts -", "only one input"),
        ("encode --grouping -", "only one input"),
        ("encode --grouping groups.tsv --marian-vocab v.fsv", "--format marian"),
        ("group corpus.txt --metric euclidean", "goes with `--method distance`"),
        ("order", "--vectors"),
        ("order --vectors vectors.txt --assign ./old", "two outputs"),
    ],
)
def test_bad_usage_exits_with_2(run, line, cause):
    assert cause in run(line + " -o old" * bool(line), status=2).err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("count absent.txt", "absent.txt: cannot read it"),
        ("count .", "directory"),
        ("count /dev/null", "0 words"),
        ("group /dev/null --groups 2", "0 words into 2 groups"),
        ("group corpus.txt --groups 010", "5 words into 10 groups"),
        ("group corpus.txt --groups 0", "5 words into 0 groups"),
        ("group corpus.txt --pin <pad>", '--pin "<pad>"'),
        ("group corpus.txt --init groups.tsv --groups 1", "more than --groups 1"),
        ("group corpus.txt --report absent/report.json", "absent/report.json"),
        ("group --counts bad.tsv", "bad.tsv, line 3"),
        ("group russian.txt", "--groups"),
        ("group russian.txt --groups 1 --vectors vectors.txt", "none of the 2 words"),
        ("order --vectors vectors.txt --first zero", "its vector is zero"),
        ("encode --grouping groups.tsv russian.txt --unknown error", "russian.txt, line 1"),
    ],
)
def test_bad_input_exits_with_1_and_leaves_the_older_file(run, line, cause):
    Path("bad.tsv").write_text("a\t1\nb\t2\nc\tmany\nd\t1\n")
    Path("russian.txt").write_text("да нет\n", encoding="utf-8")
    Path("old").write_text("precious")
    before = set(Path().iterdir())
    assert cause in run(line + " -o old", status=1).err
    assert Path("old").read_text() == "precious"
    assert set(Path().iterdir()) == before


def test_an_empty_file_name_is_not_taken_for_a_flag_left_out(run):
    assert "empty" in run("group corpus.txt --init", "", status=2).err


def test_an_unknown_instruction_set_is_refused(run):
    result = run("order --vectors vectors.txt", status=1, env={**os.environ, "DIVGROUP_ISA": "mmx"})
    assert "portable" in result.err


def test_without_a_driver_cuda_says_so(run):
    if "no NVIDIA driver" not in run("devices").out:
        pytest.skip("this machine has a driver")
    assert "no NVIDIA driver" in run("group corpus.txt --groups 2 --device cuda", status=1).err


def test_a_full_disk_is_an_error_and_leaves_the_older_file(run):
    Path("old").write_text("precious")
    before = set(Path().iterdir())

    def allow_ten_bytes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    assert "old" in run("count corpus.txt -o old", status=1, preexec_fn=allow_ten_bytes).err
    assert Path("old").read_text() == "precious"
    assert set(Path().iterdir()) == before
    with Path("/dev/full").open("wb") as full:
        for line in ("count corpus.txt", "eval --grouping groups.tsv", "devices"):
            assert "No space left" in run(line, status=1, stdout=full).err


@pytest.mark.usefixtures("run")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_stops_a_waiting_run_and_leaves_nothing(program, stop):
    Path("old").write_text("precious")
    before = set(Path().iterdir())
    with subprocess.Popen(
        [program, "group", "-", "-o", "old", "--report", "new"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"word " * 100_000)  # more than a pipe holds, so it has begun to read
        process.stdin.flush()
        process.send_signal(stop)
        assert process.wait(timeout=60) == -stop
    assert Path("old").read_text() == "precious"
    assert set(Path().iterdir()) == before


@pytest.mark.usefixtures("run")
@pytest.mark.parametrize("quiet", [False, True])
def test_a_terminal_gets_a_progress_line_unless_quiet(program, quiet):
    screen, terminal = pty.openpty()
    command = [program, "count", "-", "-o", "out", "--threads", "1", *["--quiet"] * quiet]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal) as process:
        for _ in range(2):
            process.stdin.write(b"word " * 500_000)
            time.sleep(0.6)  # short work gets no bar
    shown = b""
    while select.select([screen], [], [], 0.2)[0]:
        shown += os.read(screen, 10_000)
    assert shown == b"" if quiet else b"\r\x1b[Kcounting" in shown
