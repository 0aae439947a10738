"""From JSON lines and a tokenizer to a routing table. test_manual.py loads one into a model."""

import gzip
import json
import lzma
import sys
from pathlib import Path

import numpy as np
import pytest

import divgroup

TEXTS = {
    "code": ["def f(x):\n\treturn  x\r\n", "", "\ufeffx = '\0'\n\n", "for x in y: pass " * 9],
    "prose": ["the cat sat\u2028on the mat", "caf\u00e9 \U0001f600 <s> the end", "  the  "],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, texts in TEXTS.items():
        Path(f"{name}.jsonl").write_bytes(json_lines({"text": text} for text in texts))


@pytest.fixture
def tokenizer():
    """Byte-level, so that every change to a text's white space changes its ids."""
    tokenizers = pytest.importorskip("tokenizers", reason="needs transformers")
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokens = {token: id_ for id_, token in enumerate([*alphabet, "th", "the"])}
    made = tokenizers.Tokenizer(tokenizers.models.BPE(tokens, [("t", "h"), ("th", "e")]))
    made.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    made.add_special_tokens(["<s>", "<unused>"])
    made.post_processor = tokenizers.processors.TemplateProcessing(
        single="<s> $A", special_tokens=[("<s>", 258)]
    )
    return made


def json_lines(records, end="\n", **options):
    return "".join(json.dumps(record, **options) + end for record in records).encode()


def plain_counts(encode, size=260):
    return {
        name: np.bincount([id_ for text in texts for id_ in encode(text)], minlength=size).tolist()
        for name, texts in TEXTS.items()
    }


def expected(tokenizer, size=260):
    return plain_counts(lambda text: tokenizer.encode(text, add_special_tokens=False).ids, size)


def counted(*arguments, **options):
    found = divgroup.count_tokens(*arguments, **options)
    return {name.removesuffix(".jsonl"): one.counts.tolist() for name, one in found.items()}


FILES = ["code.jsonl", "prose.jsonl"]


def test_sources_are_files_or_keys_or_a_field(tokenizer):
    plain = expected(tokenizer)
    assert counted(FILES, tokenizer) == counted(map(Path, FILES), tokenizer) == plain
    assert counted("code.jsonl", tokenizer) == {"code": plain["code"]}
    Path("empty").touch()
    assert counted({"both": [*FILES, "empty"], "none": "empty"}, tokenizer) == {
        "both": np.add(*plain.values()).tolist(),
        "none": [0] * 260,
    }
    records = [
        {"doc": {"body": text}, "meta": {"set": name, "id": len(name)}}
        for name in ("prose", "code")
        for text in TEXTS[name]
    ]
    Path("a").write_bytes(json_lines(records[::2]))
    Path("b").write_bytes(json_lines(records[1::2]))
    mixed = counted(["a", "b"], tokenizer, field="doc.body", source_field="meta.set")
    assert list(mixed.items()) == list(plain.items())
    by_number = counted(["a", "b"], tokenizer, field="doc.body", source_field="meta.id")
    assert by_number == {"4": plain["code"], "5": plain["prose"]}


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\n \r\n\ufeff"])
def test_marks_line_ends_and_packing_change_nothing(tokenizer, end, pack):
    for name, texts in TEXTS.items():
        lines = json_lines(({"text": text} for text in texts), end, ensure_ascii=False)
        Path(f"{name}.jsonl").write_bytes(pack("\ufeff".encode() + lines[: -len(end.encode())]))
    assert counted(FILES, tokenizer) == expected(tokenizer)


def test_batches_add_up_and_report_progress(tokenizer):
    records = [{"pad": "x" * (1_500_000 if n == 7 else 3000), "text": "the"} for n in range(900)]
    Path("long").write_bytes(b"\n" * 1_200_000 + json_lines(records))
    calls = []
    counts = divgroup.count_tokens("long", tokenizer, progress=lambda *now: calls.append(now))
    assert counts["long"].total == counts["long"]["257"] == 900
    assert len(calls) > 2
    assert calls[-1][1:] == (Path("long").stat().st_size,) * 2


def test_nothing_is_added_or_cut_unless_asked(tokenizer):
    plain = expected(tokenizer)
    special = plain_counts(lambda text: tokenizer.encode(text).ids)
    cut = plain_counts(lambda text: tokenizer.encode(text).ids[:5])
    tokenizer.enable_truncation(3)
    tokenizer.enable_padding(length=64)
    before = tokenizer.to_str()
    tokenizer.save("tokenizer.json")
    for given in (tokenizer, "tokenizer.json", ".", Path("tokenizer.json")):
        assert counted(FILES, given) == plain
        assert counted(FILES, given, add_special_tokens=True) == special
        assert counted(FILES, given, add_special_tokens=True, max_length=5) == cut
    assert tokenizer.to_str() == before


@pytest.mark.parametrize("max_length", [None, 5])
def test_tokenizers_of_transformers_count_as_they_encode(tokenizer, max_length):
    transformers = pytest.importorskip("transformers", minversion="5", reason="needs transformers")
    fast = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, truncation_side="left", split_special_tokens=True
    )
    options = {
        "add_special_tokens": False,
        "truncation": bool(max_length),
        "max_length": max_length,
    }
    for one in (fast, transformers.ByT5Tokenizer()):
        found = counted(FILES, one, max_length=max_length)
        assert found == plain_counts(lambda text, one=one: one.encode(text, **options), len(one))


def test_the_length_is_the_models(tokenizer):
    for size in (259, 512):  # some tokenizers have ids that their model lacks
        assert counted(FILES, tokenizer, vocab_size=size) == expected(tokenizer, size)
    with pytest.raises(ValueError, match=r"prose\.jsonl, line 2: vocab_size is 258, .* id 258"):
        counted(FILES, tokenizer, vocab_size=258)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"text": "a", "set": 1}\r\n\r\n{"text": null}', 'line 3: .* no string "text"'),
        (b'{"text": null, "set": "web"}', "line 1: .* give it one"),
        (b'{"body": "a b", "set": 1}', 'line 1: .*field="body"'),
        (b'{"text": "a", "set": 1}\n{"text": "a", "set": [1]}', 'line 2: .* or integer "set"'),
        (b'{"text": "a", "set": 1}\n{"text": "caf\xe9"}', "line 2: it is not JSON in UTF-8"),
        (b'{"text": "\\ud83d", "set": 1}', "line 1: it is not JSON in UTF-8"),
        (b'{\n"text": "a"\n}', "line 1: the record ends too early"),
        (b'[{"text": "a", "set": 1}]', "line 1: .* one object on each line"),
        (b"plain text", "line 1: .* one object on each line"),
        ('{"text": "a"}'.encode("utf-16"), "UTF-16"),
        (json_lines({"text": "", "set": n} for n in range(1001)), "line 1001: .* 1,000 sources"),
    ],
    ids=range(11),
)
def test_errors_name_the_file_and_the_line(tokenizer, content, message):
    Path("bad").write_bytes(content)
    with pytest.raises(ValueError, match=f"^bad.*{message}"):
        divgroup.count_tokens("bad", tokenizer, source_field="set")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"files": [*FILES, "absent"]}, FileNotFoundError, "absent"),
        ({"files": []}, ValueError, "no path"),
        ({"files": {"code": []}}, ValueError, r"files\['code'\] has no path"),
        ({"files": [{"text": "a"}]}, TypeError, "texts in memory"),
        ({"files": {"a": FILES}, "source_field": "set"}, TypeError, "not a mapping"),
        ({"tokenizer": "absent.json"}, FileNotFoundError, "absent.json"),
        ({"tokenizer": "code.jsonl"}, ValueError, "no tokenizer.json"),
        ({"tokenizer": str.split}, TypeError, "tokenizer must be"),
        ({"field": None}, ValueError, "field must be"),
        ({"source_field": ""}, ValueError, "source_field must be"),
        ({"max_length": 0}, ValueError, "max_length must be"),
        ({"vocab_size": 2**40}, ValueError, "limit"),
    ],
)
def test_mistakes_get_a_clear_error(tokenizer, options, error, message):
    with pytest.raises(error, match=message):
        divgroup.count_tokens(**{"files": FILES, "tokenizer": tokenizer} | options)


def test_without_tokenizers_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(ImportError, match=r"divgroup\[tokenizers\]"):
        divgroup.count_tokens(FILES, "tokenizer.json")


@pytest.mark.parametrize("per_word", [1, 3])
def test_the_table_is_the_command_lines(tokenizer, cli, per_word):
    for name, texts in TEXTS.items():
        ids = [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
        Path(name).write_text("\n".join(" ".join(map(str, one)) for one in ids))
    flags = ["--balance-each", "--groups=8", f"--per-word={per_word}", "--vocab-size=384"]
    cli("group", *TEXTS, *flags, "--keepdims", "-o", "cli.npy")
    assert np.load("cli.npy").shape == (384, per_word)

    counts = divgroup.count_tokens(dict(zip(TEXTS, FILES, strict=True)), tokenizer, vocab_size=384)
    arrays = [one.counts[:260] for one in counts.values()]
    for given in (counts, arrays, np.stack(arrays, 1), [divgroup.count(name) for name in TEXTS]):
        table = divgroup.group(given, groups=8, per_word=per_word, vocab_size=384)
        table.save("own.npy", keepdims=True)
        assert Path("own.npy").read_bytes() == Path("cli.npy").read_bytes()
    assert divgroup.Grouping.load("own.npy") == table
    figures = json.loads(cli("eval", "--grouping", "cli.npy", *TEXTS, "--json"))
    assert divgroup.evaluate(table, counts)["sources"] == figures["sources"]


def test_any_counts_by_id_take_a_length():
    matrix = np.random.default_rng(0).normal(size=(8, 3))
    padded = [5, 0, 3, 1, 0, 0, 0, 0]
    for options in ({}, {"vectors": matrix, "method": "distance"}, {"pin": 7}):
        table = divgroup.group(padded, groups=3, **options)
        for counts in (padded[:4], {3: 1, 0: 5, 2: 3}, {"3": 1, "0": 5, "2": 3}):
            assert divgroup.group(counts, groups=3, vocab_size=8, **options) == table
    grown = divgroup.group(padded, init=table, freeze=True, vocab_size=11)
    assert (len(grown), grown.words) == (11, None)
    assert np.array_equal(grown.group_of[:8], table.group_of)
    with pytest.raises(ValueError, match="vocab_size is 3, which has no row for the token id 3"):
        divgroup.group(padded[:4], groups=2, vocab_size=3)
    with pytest.raises(ValueError, match="keepdims shapes an array"):
        table.save("table.tsv", keepdims=True)
    assert not Path("table.tsv").exists()
