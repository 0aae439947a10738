"""One table of options, run through the command line and through Python."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import divgroup

PROGRAM = Path(divgroup.__file__).with_name("divgroup")
CANDIDATES = {"source": "a b c", "candidates": ["a b c", "a b d", "c e", "a b", "f a"]}
FILES = {
    "corpus": "a a a b b b a c\n\nc c d d e e f\ng a b h\n",
    "other": "h h h g f x\ny a\n",
    "records": '{"text": "a b a"}\n{"text": "c a"}\n',
    "vectors": "a 1 0\nb 0 1\nzero 0 0\nc -1 0\nd 1 1\ne 2 -1\nf -1 -3\n",
    "repeats": "a 1 0\nb 0 1\na 1 1\nc -1 0\n",
    "foreign": "x 1 0\ny 0 1\n",
    "groups": "a\t0\nb\t1\nc\t0\nd\t2\ne\t1\nold\t2\n",
    "sets": "a\t0\t1\nb\t1\t2\nc\t2\t0\n",
    "three": "a a b c\n",
    "gap": "a\t1\nb\t2\nc\t3\n",
    "start": "b\nd\n",
    "candidates": json.dumps(CANDIDATES) + "\n",
}

# The command, its options as Python spells them and, for a refusal, the cause that both must name.
CASES = [
    ("count", {}),
    ("count", {"min_count": 2}),
    ("count", {"max_words": 3}),
    ("count", {"corpus": "records", "field": "text"}),
    ("count", {"corpus": "records", "corpus_format": "text"}),
    ("count", {"corpus": "records"}, "JSON"),
    ("count", {"corpus_format": "xml"}, "none of auto, text"),
    ("group", {}),
    ("group", {"groups": 3}),
    ("group", {"keep_entropy": 0.5}),
    ("group", {"groups": 4, "per_word": 2}),
    ("group", {"groups": 3, "balance_each": True}),
    ("group", {"groups": 3, "method": "context"}),
    ("group", {"groups": 3, "method": "poisson", "seed": 5}),
    ("group", {"groups": 3, "method": "distance", "vectors": "vectors", "metric": "euclidean"}),
    ("group", {"groups": 3, "method": "diverse", "vectors": "vectors", "entropy_slack": 0.1}),
    ("group", {"groups": 3, "vectors": "repeats"}),
    ("group", {"groups": 2, "vectors": "repeats", "corpus": None}),
    ("group", {"groups": 4, "pin": ["d", "a"]}),
    ("group", {"init": "groups", "tolerance": 0.01}),
    ("group", {"init": "sets"}),
    ("group", {"init": "groups", "freeze": True, "groups": 5, "pin": ["h"]}),
    ("group", {"init": "groups", "freeze": True, "method": "diverse", "vectors": "vectors"}),
    ("group", {"init": "groups", "freeze": True, "vectors": "vectors", "corpus": None}),
    ("group", {"init": "gap", "pin": ["b"], "corpus": "three"}),
    ("group", {"groups": 99}, "8 words"),
    ("group", {"groups": 3, "keep_entropy": 0.5}, "keep.entropy"),
    ("group", {"method": "best"}, "none of entropy"),
    ("group", {"method": "distance"}, "needs .*vectors"),
    ("group", {"entropy_slack": 1}, "entropy.slack does not work with the entropy method"),
    ("group", {"effort": 1}, "effort does not work"),
    ("group", {"metric": "euclidean"}, "metric does not work"),
    ("group", {"method": "random", "init": "groups"}, "init does not work"),
    ("group", {"freeze": True}, "needs the grouping to keep"),
    ("group", {"init": "groups", "groups": 2}, "has 3 groups"),
    ("group", {"init": "sets", "per_word": 1}, "has 2 groups a word"),
    ("group", {"init": "groups", "freeze": True, "pin": ["a"]}, "cannot pin"),
    ("group", {"pin": ["absent"]}, "not among the 8 words"),
    ("group", {"pin": ["a", "a"]}, "pinned twice"),
    ("group", {"vectors": "foreign"}, "none of the 8 words"),
    ("sweep", {}),
    ("sweep", {"groups": [4, 2], "html": "page.html"}),
    ("sweep", {"keep_entropy": 0.8}),
    ("sweep", {"groups": [9]}, "8 words"),
    ("sweep", {"groups": [2], "keep_entropy": 0.8}, "keep.entropy"),
    ("sweep", {"html": "page.csv"}, "page.csv"),
    ("order", {"seed": 3}),
    ("order", {"first": "d", "limit": 3}),
    ("order", {"first": "a", "metric": "euclidean", "radius": 1.5}),
    ("order", {"start": Path("start")}),
    ("order", {"first": "absent"}, "not among the 7 words"),
    ("order", {"first": "zero"}, "its vector is zero"),
    ("order", {"first": "a", "vectors": "repeats"}, "rows 0 and 2"),
    ("order", {"start": Path("start"), "vectors": "foreign"}, "not among the 2 words"),
    ("order", {"metric": "l1"}, "none of cosine"),
    ("encode", {}),
    ("encode", {"format": "concat", "prefix": "g", "unknown": "hash"}),
    ("encode", {"format": "opennmt", "grouping": "sets"}),
    ("encode", {"corpus": "records", "field": "text"}),
    ("encode", {"unknown": "error"}, "line 3"),
    ("encode", {"format": "xml"}, "none of groups"),
    ("eval", {}),
    ("eval", {"scan": True, "vectors": "vectors", "html": "page.html"}),
    ("eval", {"held_out": "other", "grouping": "sets"}),
    ("eval", {"corpus": None}),
    ("eval", {"vectors": "foreign"}, "none of the 6 words"),
    ("eval", {"held_out": "other", "corpus": None}, "held.out"),
    ("eval", {"html": "groups"}, "same file"),
    ("select", {"k": 2}),
    ("select", {"k": 3, "lambda_": 0.2, "facility_location": True, "vectors": "repeats"}),
    ("select", {"k": 2, "method": "dpp", "sample": True, "seed": 4}),
    ("select", {"k": 2, "method": "ssr", "vectors": "vectors", "similarity": "cosine"}),
    ("select", {"k": 0}, "k must be"),
    ("select", {"k": 2, "lambda_": 2}, "lambda_? must be"),
    ("select", {"k": 2, "sample": True}, "sample"),
]
INPUTS = {
    "count": {"corpus": "corpus"},
    "group": {"corpus": "corpus"},
    "sweep": {"corpus": "corpus"},
    "order": {"vectors": "vectors"},
    "encode": {"corpus": "corpus", "grouping": "groups"},
    "eval": {"corpus": "corpus", "grouping": "groups"},
    "select": {"corpus": "candidates"},
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def run(command, corpus=None, **options):
    line = [PROGRAM, command, *([corpus] if corpus else [])]
    for name, value in options.items():
        flag = "-k" if name == "k" else "--" + name.rstrip("_").replace("_", "-")
        for one in value if isinstance(value, list) else [value]:
            line += [flag] if one is True else [flag, str(one)]
    return subprocess.run(line, capture_output=True, text=True, check=False)


def written(save):
    save("out")
    return Path("out").read_text()


def call(command, corpus=None, **options):
    """Return what the command would print, and the summary if Python has it."""
    match command:
        case "count":
            return written(divgroup.count(corpus, **options).save), None
        case "group":
            counts = corpus and divgroup.count(
                corpus, neighbours=options.get("method") == "context"
            )
            grouping = divgroup.group(counts, **options)
            return written(grouping.save), grouping.summary
        case "sweep":
            return divgroup.sweep(divgroup.count(corpus), **options), None
        case "order":
            words = divgroup.Vectors.load(options["vectors"]).words
            return "".join(words[row] + "\n" for row in divgroup.farthest_first(**options)), None
        case "encode":
            grouping = divgroup.Grouping.load(options.pop("grouping"))
            return written(lambda out: grouping.encode_file(corpus, out, **options)), None
        case "eval":
            return divgroup.evaluate(corpus=corpus, **options), None
    picked = divgroup.select(**CANDIDATES, **options)
    return {"selected": picked.selected, "score": picked.score}, None


def without_terms(summary):
    return re.sub(r"\S*(freeze|method)\S*( diverse`)?|`divgroup.sweep`", "", summary)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_command_line_and_python_agree(case):
    command, options, *cause = case
    options = INPUTS[command] | options
    done = run(command, **options, **({"json": True} if command in ("sweep", "eval") else {}))
    if cause:
        assert done.returncode in (1, 2)
        assert re.search(cause[0], done.stderr)
        with pytest.raises(ValueError, match=cause[0]) as refusal:
            call(command, **options)
        assert " --" not in str(refusal.value)
        return
    assert done.returncode == 0, done.stderr
    page = Path(options["html"]).read_text() if "html" in options else None
    result, summary = call(command, **options)
    assert result == (done.stdout if isinstance(result, str) else json.loads(done.stdout))
    if summary is not None:
        assert without_terms(summary) == without_terms(done.stderr)
    if command == "eval" and page is not None:
        assert Path(options["html"]).read_text() == page


def test_repeated_words_are_noted():
    note = "1, each with its first vector"
    vectors = divgroup.Vectors(np.eye(3), ["a", "b", "a"])
    assert note in divgroup.group({"a": 2, "b": 1}, vectors=vectors, groups=2).summary
    assert note in run("select", "candidates", k=2, vectors="repeats").stderr
    assert note not in run("select", "candidates", k=2, vectors="vectors").stderr


@pytest.mark.parametrize(
    ("start", "pins", "expected"),
    [
        ([1, 2, 3], ["b"], [1, 0, 3]),
        ([1, 2, 3], ["c"], [1, 2, 0]),
        ([2, 4, 5], ["c", "a"], [1, 4, 0]),
        ([2, 3, 4], ["a", "b", "c"], [0, 1, 2]),
    ],
)
def test_a_pin_into_an_empty_group_leaves_its_own_empty(start, pins, expected):
    counts = divgroup.Vocabulary(["a", "b", "c"], [5, 3, 2])
    grouping = divgroup.group(counts, init=divgroup.Grouping(start, counts.words), pin=pins)
    assert grouping.group_of.tolist() == expected
    assert grouping.moved_words == len(pins)
