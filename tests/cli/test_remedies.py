"""Each flag or command that a message suggests is run on the file that drew it."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import subprocess
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest

TEXT = b"one two one\nthree one two\n"
COUNTS = "one\t3\ntwo\t2\nthree\t1\n"


def suggested(result):
    return re.findall(r"`([^`]+)`", result.err)


def shell(command):
    tool = command.split()[0]
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    return subprocess.check_output(command, shell=True)


def words_of(result):
    return [line.split("\t")[0] for line in result.out.splitlines()]


def lzip():
    filters = [{"id": lzma.FILTER_LZMA1, "dict_size": 1 << 16}]
    body = b"LZIP\x01\x10" + lzma.compress(TEXT, lzma.FORMAT_RAW, filters=filters)
    sizes = len(TEXT).to_bytes(8, "little") + (len(body) + 20).to_bytes(8, "little")
    return body + zlib.crc32(TEXT).to_bytes(4, "little") + sizes


def compress_z():
    """Nine-bit codes for single bytes, which a short text never outgrows."""
    bits = sum(byte << 9 * at for at, byte in enumerate(TEXT))
    return b"\x1f\x9d\x90" + bits.to_bytes((9 * len(TEXT) + 7) // 8, "little")


def lz4():
    return shell(f"lz4 -c <<END\n{TEXT.decode()}END")


@pytest.mark.parametrize(
    "make",
    [
        lambda: zlib.compress(TEXT),
        lambda: zlib.compress(TEXT, 1),
        lambda: lzma.compress(TEXT, lzma.FORMAT_ALONE),
        lzip,
        compress_z,
        lz4,
        *(
            lambda encoding=encoding: TEXT.decode().encode(encoding)
            for encoding in ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
        ),
    ],
)
def test_a_refused_corpus_is_converted(run, make):
    Path("in").write_bytes(make())
    command = suggested(run("count in", status=1))[0]
    assert run("count -", stdin=shell(f"{command} in")).out == COUNTS
    assert shell(f"{command} < in") == TEXT


def test_an_archive_is_unpacked(run):
    with zipfile.ZipFile("zip", "w") as archive:
        archive.writestr("first", TEXT)
    with tarfile.open("tar", "w:gz") as archive:
        member = tarfile.TarInfo("second")
        member.size = len(TEXT)
        archive.addfile(member, io.BytesIO(TEXT))
    for name in ["zip", "tar"]:
        shell(f"{suggested(run(f'count {name}', status=1))[0]} {name}")
    assert run("count first").out == run("count second").out == COUNTS


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_padded_file_is_read_from_a_pipe(run, pack):
    assert run("count -", stdin=pack(TEXT) + bytes(512)).out == COUNTS


def test_counts_as_a_corpus_or_as_vectors_point_to_their_flag(run):
    assert "--counts" in run("group counts.tsv --groups 2", status=1).err
    assert "--counts" in run("order --vectors counts.tsv", status=1).err
    assert run("group --counts counts.tsv --groups 2 -q").err == ""


def test_a_word_like_a_pointer_is_read_back(run):
    Path("in").write_text("version https://git-lfs.example\t3\nb\t1\n")
    assert len(words_of(run("group --groups 1 --counts in"))) == 2


def test_a_pointer_to_a_large_file_is_named(run):
    Path("in").write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\n")
    assert "git lfs pull" in run("count in", status=1).err
    for line in ["group --counts in", "order --vectors in", "eval --grouping in"]:
        assert "git lfs pull" in run(line, status=1).err


@pytest.mark.parametrize(
    ("text", "words", "tokens"),
    [
        ("501\tone\t30\n502\ttwo\t2\n", ["one", "two"], 32),
        ("one\t2001\t20\t3\none\t2002\t10\t4\ntwo\t2001\t2\t1\n", ["one", "two"], 32),
        ("0\tone\t30\n1110\ttwo\t2\n", ["one", "two"], 32),
        ("one 30 n\ntwo 2 v\n", ["one", "two"], 32),
        ("x;y;z\n7;30;one\n7;2;two\n", ["one", "two"], 32),
        ("one,30\ntwo,1,2\nsix,3\n", ["one", "two,1", "six"], 35),
        ("one 30\nnew york 2\nsix 3\n", ["one", "new york", "six"], 35),
        ("30 one\n2 new york\n3 six\n", ["one", "new york", "six"], 35),
        ("5 10\n3 20\n", ["5", "3"], 30),
        ("a: 2\nb: 0\nc: 1\n", ["a", "b", "c"], 3),
    ],
)
def test_each_flag_for_a_table_reads_it(run, text, words, tokens):
    Path("in").write_text(text)
    line = "group --groups 1 --counts in"
    flags = [flag for flag in suggested(run(line, status=1)) if flag.startswith("--")]
    results = [run(f"{line} {flag}") for flag in flags]
    assert words_of(results[0]) == words
    assert re.search(rf"tokens +{tokens}\n", results[0].err)
    run(
        f"eval --grouping groups.tsv --counts in --counts counts.tsv {flags[0]}"
        if "columns" in flags[0]
        else f"eval --grouping groups.tsv --counts in {flags[0]}"
    )


def test_the_columns_of_brown_clusters_are_suggested(run):
    Path("paths").write_text("0\ta\t9\n10\tb\t7\n10\tc\t5\n110\td\t3\n")
    (flag,) = suggested(run("encode --grouping paths", status=1))
    assert run(f"encode --grouping paths {flag}", stdin=b"a b c d").out == "0 1 1 2\n"
    assert '"tokens": 12' in run(f"eval --grouping paths --counts counts.tsv --json {flag}").out
    both = f"eval --grouping paths {flag} --counts paths --counts-columns 2,3 --json"
    assert '"tokens": 24' in run(both).out


@pytest.mark.parametrize("text", ["(one,3)\n(,,2)\n", "('one', 3)\n(',', 2)\n"])
def test_sparks_tuples_are_converted(run, text):
    Path("in").write_text(text)
    run("eval --grouping in", status=1)
    (command,) = suggested(run("group --groups 1 --counts in", status=1))
    assert shell(f"{command} in") == b"one\t3\n,\t2\n"


def test_the_flags_for_vectors_read_them(run):
    Path("in").write_text("7 2\nlonger-word-than-the-header-needs 3\n")
    (flag,) = suggested(run("order --vectors in", status=1))
    assert len(words_of(run(f"order --vectors in {flag}"))) == 2
    Path("in").write_text(
        "".join(f"{row}.5 {'1 ' * 400}\n" for row in range(6000)) + f"a {'1 ' * 400}"
    )
    (flag,) = suggested(run("order --vectors in", status=1))
    assert words_of(run(f"order --vectors in {flag} --first a --limit 1")) == ["a"]


def test_a_start_with_distances_is_cut(run):
    run("order --vectors vectors.txt --distances --limit 2 -o start")
    (command,) = suggested(run("order --vectors vectors.txt --start start", status=1))
    assert (
        len(words_of(run("order --vectors vectors.txt --start -", stdin=shell(f"{command} start"))))
        == 3
    )


@pytest.mark.parametrize(("form", "toolkit"), [("sockeye", "Sockeye"), ("opennmt", "OpenNMT")])
@pytest.mark.parametrize("space", "\x1c\x85\xa0\u1680\u2009\u2028\u202f\u205f\u3000")
def test_unicode_spaces_are_refused_and_are_replaced(run, form, toolkit, space):
    Path("in").write_text(f"a \u2014 \u3001 \xa3\nb c{space}d\n")
    line = f"encode --grouping groups.tsv --format {form} -q"
    result = run(f"{line} in", status=1)
    assert re.search(f"line 2: {toolkit}.*U\\+{ord(space):04X}", result.err)
    assert run("encode --grouping groups.tsv -q in").err == ""
    mended = run(line, stdin=shell(f"{suggested(result)[0]} in"))
    assert (len(mended.out.split()), mended.err) == (7, "")


def test_a_blank_line_draws_the_setting_that_opennmt_needs(run):
    result = run("encode --grouping groups.tsv corpus.txt --format opennmt --prefix g")
    assert re.search("blank lines +1;", result.err)
    assert suggested(result) == ['src_feats_defaults: "g2"']
    assert run("encode --grouping groups.tsv corpus.txt -q").err == ""


def test_marians_vocabulary_must_be_one_that_it_reads(run):
    line = "encode --format marian -q --marian-vocab"
    assert ".fsv" in run(f"{line} vocab.yml --grouping groups.tsv", status=2).err
    assert run(f"{line} vocab.fsv --grouping groups.tsv").err == ""
    Path("many").write_text("".join(f"w{word}\t{word % 4000}\n" for word in range(5000)))
    assert "stall" in run(f"{line} vocab.fsv --grouping many").err
    Path("sets").write_text("".join(f"w{at}\t{at}\t{(at + 1) % 2000}\n" for at in range(2000)))
    assert "2^32" in run(f"{line} large.fsv --grouping sets", status=1).err
    assert not Path("large.fsv").exists()


def test_vectors_for_entropy_point_to_diverse(run):
    line = "group corpus.txt --vectors vectors.txt --groups 2"
    (flag,) = suggested(run(line))
    assert flag == "--method diverse"
    assert suggested(run(f"{line} {flag}")) == []


def test_an_unknown_word_draws_the_choices_that_accept_it(run):
    line = "encode --grouping groups.tsv"
    flags = suggested(run(f"{line} --unknown error", stdin=b"x", status=1))
    assert [run(f"{line} {flag}", stdin=b"x").out.strip() in "012" for flag in flags] == [
        True,
        True,
    ]
