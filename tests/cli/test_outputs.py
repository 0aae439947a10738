"""No output replaces or pollutes a file of the user's."""

import gzip
import subprocess
from pathlib import Path

import pytest


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture
def shell(run, program):
    def run_in_shell(line):
        return subprocess.run(f"'{program}' {line}", shell=True, capture_output=True, timeout=60)

    return run_in_shell


@pytest.mark.parametrize(
    "line",
    [
        "count corpus.txt -o corpus.txt",
        "count link -o ./corpus.txt",
        "count corpus.txt -o link",
        "count - -o corpus.txt < corpus.txt",
        "count corpus.txt >> corpus.txt",
        "count corpus.txt -o /dev/stdout >> corpus.txt",
        "group --counts counts.tsv --groups 2 -o counts.tsv",
        "group corpus.txt --init groups.tsv --report groups.tsv",
        "group corpus.txt --init groups.tsv -o groups.tsv",
        "group corpus.txt --init groups.tsv --freeze >> groups.tsv",
        "order --vectors vectors.txt --start start --distances >> start",
        "group --counts groups.tsv --init groups.tsv -o groups.tsv",
        "group corpus.txt --groups 2 -o link --report corpus.txt",
        "group corpus.txt --groups 2 --report counts.tsv >> counts.tsv",
        "order --vectors vectors.txt --assign vectors.txt",
        "order --vectors vectors.txt --start start -o start",
        "encode --grouping groups.tsv corpus.txt >> corpus.txt",
        "encode --grouping groups.tsv < corpus.txt >> corpus.txt",
        "encode --grouping groups.tsv corpus.txt --format marian --marian-vocab groups.tsv",
        "eval --grouping groups.tsv --html groups.tsv",
        "select -k 1 corpus.txt -o corpus.txt",
    ],
)
def test_an_output_that_is_an_input_is_refused(shell, line):
    Path("link").symlink_to("corpus.txt")
    Path("start").write_text("a\n")
    before = contents()
    assert shell(line).returncode == 2
    assert contents() == before


def test_a_grouping_may_replace_its_start_and_picks_may_follow_theirs(shell):
    assert shell("group corpus.txt --init groups.tsv --freeze -o groups.tsv").returncode == 0
    assert len(Path("groups.tsv").read_text().splitlines()) == 5
    Path("start").write_text("a\n")
    assert shell("order --vectors vectors.txt --start start --limit 1 >> start").returncode == 0
    assert Path("start").read_text() == "a\nc\n"


@pytest.mark.parametrize("start", ["start", "- < start"])
def test_picks_begin_on_a_line_of_their_own(shell, start):
    Path("start").write_text("a")
    assert shell(f"order --vectors vectors.txt --limit 1 --start {start} >> start").returncode == 0
    assert Path("start").read_text() == "a\nc\n"


def test_text_is_not_appended_to_a_compressed_start(shell):
    Path("start").write_bytes(gzip.compress(b"a\n"))
    assert shell("order --vectors vectors.txt --start start >> start").returncode == 2
    assert gzip.decompress(Path("start").read_bytes()) == b"a\n"


@pytest.mark.parametrize("closed", ["2>&-", "<&- 2>&-", ">&- 2>&-"])
def test_a_closed_stream_does_not_lead_into_the_output(shell, closed):
    Path("headed.csv").write_text("word,count\na,2\nb,1\n")
    assert shell(f"group --counts headed.csv --groups 2 -o out {closed}").returncode == 0
    assert Path("out").read_text() == "a\t0\nb\t1\n"
