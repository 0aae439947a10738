"""What is read as a corpus, what is refused, and what `encode` will not write."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

LINES = ["a b a", "c a b"]
COUNTS = "a\t3\nb\t2\nc\t1\n"
RECORDS = [{"id": "a-long-name-of-a-record", "body": line} for line in LINES]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
READERS = [
    "count",
    "group --groups 2",
    "group --groups 2 --method context",
    "group --groups 2 --balance-each corpus.txt",
    "sweep",
    "show --grouping groups.tsv a --corpus",
    "encode --grouping groups.tsv",
    "eval --grouping groups.tsv",
    "eval --grouping groups.tsv corpus.txt --held-out",
]


def remedies(result):
    return re.findall(r"`([^`]+)`", result.err)


def converted(command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    return subprocess.check_output(f"{command} in", shell=True)


@pytest.mark.parametrize("reader", READERS)
def test_every_reader_refuses_json_lines_and_takes_their_field(run, reader):
    Path("in").write_text("\n".join(LINES))
    expected = run(f"{reader} in").out
    Path("in").write_text(JSON_LINES)
    field, insisting = remedies(run(f"{reader} in", status=1))
    assert (field, insisting) == ("--field body", "--corpus-format text")
    assert run(f"{reader} in {field}").out == expected
    assert run(f"{reader} in {insisting}").out != expected


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps(LINES),
        json.dumps([line.split() for line in LINES], indent=1),
        json.dumps({"data": LINES}),
        json.dumps({"data": LINES}, indent=2),
        "".join(json.dumps(line.split()) + "\n" for line in LINES),
        "-DOCSTART- -X- O\n\na NN B-NP\nb CD O\na NN O\n\nc CD O\na NN O\nb CD O\n",
        "a O\nb B-per\na O\n\nc O\na O\nb O\n",
        "a\tNOUN\nb\tNUM\na\tNOUN\n\nc\tNUM\na\tNOUN\nb\tNUM\n",
        "# text = x\n1\ta\ta\tNUM\t_\n2-3\tba\t_\t_\t_\n2\tb\tb\tNUM\t_\n3\ta\ta\tNUM\t_\n\n"
        "1\tc\tc\tNUM\t_\n2\ta\ta\tNUM\t_\n3\tb\tb\tNUM\t_\n",
        'id,text\n1,"a b a"\n2,c a b\n',
        "sentence\tlabel\na b a\t1\nc a b\t0\n",
    ],
)
def test_another_kind_of_text_is_refused_and_converted(run, text):
    Path("in").write_text(text)
    command, insisting = remedies(run("count in", status=1))
    assert run("count -", stdin=converted(command)).out == COUNTS
    assert run(f"count in {insisting}").out != COUNTS


@pytest.mark.parametrize(
    "text",
    [
        "a\t3\nb\t2\n",
        "word,count\na,3\nb,2\nc,1\n",
        '"a";3\r\n"b";2\r\n"c";1\r\n',
        "      3 a\n      2 b\n      1 c\n",
        "a: 3\rb: 2\rc: 1\r",
        ",word,count\n0,a,3\n1,b,2\n2,c,1\n",
        "a 0.5 -1e-3\nb 1.0 2.0\nc 0.0 0.1\n",
        "17\t3\n5\t2\n9\t1\n",
    ],
)
def test_a_table_is_refused(run, text):
    assert "--counts" in run("count -", stdin=text.encode(), status=1).err


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n3 4\n5 6\n",
        "<s> 1 2\n<s> 3 4\n<s> 5 6\n",
        "A B\nC D\nE F\n",
        "a b\tc d\n" * 4,
        "I saw NASA\nwe love NASA\nthey left NASA\n",
        "vitamin A\nplan B\nvitamin C\n",
        "Chapter 1\nChapter 2\nChapter 3\n",
        "hello .\nthanks !\nyes .\n",
        "{ a }\n",
        "[1] See above.\n[2] See below.\n",
        "[1]\nA note\non this\n",
        '["Hello," she said\n',
        '"Yes."\n"No."\n',
        '{"a": 1}\nis how JSON looks,\nand this is prose\n',
        "1 In the beginning\n2 And the earth\n3 And then\n",
        "text\nmore, text\nand, more\n",
    ],
)
def test_prose_is_not_refused(run, text):
    counted = run("count -", stdin=text.encode()).out.splitlines()
    assert sum(int(row.split("\t")[1]) for row in counted) == len(text.split())


def test_a_record_is_one_line(run):
    records = [{"in": {"en": "a\nb\r\n"}}, {"in": {"en": ""}}, {"x": [{}], "in": {"en": "c"}}]
    Path("in").write_text("\r\n\n\ufeff".join(map(json.dumps, records)))
    assert remedies(run("count in", status=1))[0] == "--field in.en"
    assert run("encode --grouping groups.tsv in --field in.en").out == "0 1\n\n0\n"


def test_a_record_may_be_longer_than_what_is_judged(run):
    Path("in").write_text((json.dumps({"id": "x y", "book": "é b " * 40_000}) + "\n") * 2)
    assert remedies(run("count in", status=1))[0] == "--field book"
    assert run("count in --field book").out == "b\t80000\né\t80000\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"body": null}', 'no string "body"'),
        ('{"meta": {"body": "a"}}', 'no string "body"'),
        ('{"body": ["a"]}', 'no string "body"'),
        ('{"body": "a', "ends too early"),
        ('{"body": "a"} b', "not JSON"),
        ('{"body": "a"}\0', "not JSON"),
    ],
)
def test_a_bad_record_is_named_by_its_line(run, line, cause):
    Path("in").write_text(f"{JSON_LINES}\n{line}\n")
    assert re.search(f"in, line 4: .*{cause}", run("count in --field body", status=1).err)


def test_a_field_must_fit(run):
    Path("in").write_text(JSON_LINES)
    assert remedies(run("count in --field text", status=1)) == ["--field body"]
    assert "leave out --field" in run("count corpus.txt --field body", status=1).err
    run("count in --field body --corpus-format text", status=2)
    run("sweep --counts counts.tsv --field body", status=2)


def test_marks_of_joined_files_are_dropped(run):
    result = run("count - -q", stdin="".join(f"\ufeff{line}\n" for line in LINES).encode())
    assert (result.out, result.err) == (COUNTS, "")


def test_a_corpus_with_no_known_word_is_refused(run):
    line = "encode --grouping groups.tsv"
    refused = run(line, stdin=b"x y\nz\n", status=1)
    assert refused.out == ""
    assert run(f"{line} {remedies(refused)[0]}", stdin=b"x y\nz\n").out == "2 2\n2\n"
    assert run(line, stdin=b"x y\nb\n").out == "2 2\n1\n"


def test_sockeye_gets_a_file_for_each_factor(run):
    assert run("encode --grouping groups.tsv --format sockeye", stdin=b"a b\r\n").out == "0 1\n"
    Path("sets").write_text("a\t0\t1\nb\t2\t0\n")
    line = "encode --grouping sets --format sockeye"
    (flag,) = remedies(run(line, stdin=b"a b\n\nx a\n", status=2))
    run(f"{line} {flag}", stdin=b"a b\n\nx a\n")
    written = {path.name: path.read_text() for path in Path().glob("*factors*")}
    assert written == {"factors.1.txt": "0 2\n\n3 0\n", "factors.2.txt": "1 0\n\n3 1\n"}
    run(f"{line} {flag} factors.2.txt", status=2)


def test_sockeye_would_end_a_line_at_a_lone_return(run):
    Path("in").write_bytes(b"a\nb\rc\n")
    line = "encode --grouping groups.tsv --format sockeye"
    (command,) = remedies(run(f"{line} in", status=1))
    assert run(line, stdin=converted(command)).out == "0\n1 0\n"


def test_comments_alone_have_no_field(run):
    assert "line 1" in run("count - --field text", stdin=b"# only a comment\n", status=1).err
