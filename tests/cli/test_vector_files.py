"""Vectors as people export them are read right, or refused with a remedy that reads them right."""

import gzip
import json
import re
import shlex
import struct
from pathlib import Path

import numpy as np
import pytest

ROWS = np.random.default_rng(5).integers(-99, 100, (9, 3)) / 8
NAMES = [f"doc{row}" for row in range(len(ROWS))]
NUMBERS = [str(row) for row in range(len(ROWS))]
IDS = [str(700 + 3 * row) for row in range(len(ROWS))]


def table(header, line, separator=",", rows=ROWS):
    """`line` has {v} for the values, {n} for the name, {i} for the index and {id} for the id."""
    body = [
        line.format(v=separator.join(map(str, row)), n=NAMES[at], i=at, id=IDS[at])
        for at, row in enumerate(rows.tolist())
    ]
    return "\n".join([header, *body] if header else body) + "\n"


def flags_in(result):
    return [shlex.split(flag) for flag in re.findall(r"`(--[^`]+)`", result.err)]


@pytest.fixture
def order(run):
    def full_order(path, *flags, status=0):
        line = f"order --metric euclidean --distances --seed 1 --vectors {path}"
        return run(line, *flags, status=status)

    return full_order


@pytest.fixture
def expect(order):
    """Checks that a file gives the order, and so every distance, of a matrix with those names."""

    def check(path, names, *flags, rows=ROWS):
        np.save("plain.npy", np.asarray(rows, np.float64))
        picks = [line.split("\t") for line in order("plain.npy").out.splitlines()]
        result = order(path, *flags)
        assert result.out == "".join(f"{names[int(row)]}\t{gap}\n" for row, gap in picks)
        assert "warning" not in result.err

    return check


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (table("", "{v}"), NUMBERS),
        (table("0,1,2", "{v}"), NUMBERS),
        (table("x,y,z", "{v}"), NUMBERS),
        (table("# x y z", "{v}", " "), NUMBERS),
        (table("", '"{v}"', '","'), NUMBERS),
        (table("", "[{v}]", ", "), NUMBERS),
        (table("", "{i},{v}"), NUMBERS),
        (table(",Unnamed: 0,0,1,2", "{i},{i},{v}"), NUMBERS),
        (table("id,0,1,2", "{id},{v}"), IDS),
        (table("id,1,2,3", "{id},{v}"), IDS),
        (table("name,2019,2020,2021", "{n},{v}"), NAMES),
        (table("a,b,c,user_id", "{v},{id}"), IDS),
        (table(",id,0,1,2", "{i},{id},{v}"), IDS),
        (table("9 3", "{id} {v}", " "), IDS),
        (table("text,embedding", '{n},"[{v}]"', ", "), NAMES),
        (table(",embedding,text", '{i},"[{v}]",{n}', " "), NAMES),
        (table("", "{n}  [ {v} ]", " "), NAMES),
        (table(";0;1;2", "{n};{v}", ";").replace(".", ","), NAMES),
        (table("", "{n} {v}", " ").replace("-", "\u2212"), NAMES),
        (table("", '{{"id": "{n}", "embedding": [{v}]}}'), NAMES),
        (table("", '{{"vector": [{v}], "score": 0.5}}'), NUMBERS),
    ],
)
def test_a_table_with_one_reading_is_read(expect, text, names):
    Path("in").write_text(text)
    expect("in", names)


def test_whole_numbers_that_repeat_are_data(expect):
    rows = np.column_stack([30 + np.arange(len(ROWS)) % 4, ROWS])
    lines = (f"{row[0]:.0f}," + ",".join(map(str, row[1:])) for row in rows)
    Path("in").write_text("age,a,b,c\n" + "\n".join(lines))
    expect("in", NUMBERS, rows=rows)


def test_two_columns_below_a_header(expect):
    Path("in").write_text(table("x,y", "{v}", rows=ROWS[:, :2]))
    expect("in", NUMBERS, rows=ROWS[:, :2])


def test_other_whole_numbers_are_either(order, expect):
    rows = (ROWS * 8 + 100).astype(int)
    rows[:, 0] = IDS
    Path("in").write_text(table("", "{v}", " ", rows))
    as_names, as_data = flags_in(order("in", status=1))
    expect("in", IDS, *as_names, rows=rows[:, 1:])
    expect("in", NUMBERS, *as_data, rows=rows)


def test_columns_choose_between_two_that_could_be_the_names(order, expect):
    Path("in").write_text(table("title,id,0,1,2", "{n},{id},{v}"))
    by_title, by_id = flags_in(order("in", status=1))
    expect("in", NAMES, *by_title)
    expect("in", IDS, *by_id)
    expect("in", NAMES, "--columns", "title")
    expect("in", NUMBERS, "--columns", ",3,4", rows=ROWS[:, :2])
    Path("in").write_text(table("", '{{"id": {id}, "text": "{n}", "embedding": [{v}]}}'))
    expect("in", IDS, *flags_in(order("in", status=1))[0])
    expect("in", NAMES, "--columns", "text")


@pytest.mark.parametrize("cell", ["n/a", "", "1.5x", "nan", "1.5,7"])
@pytest.mark.parametrize("line", [1, 2, 6])
@pytest.mark.parametrize("column", [0, 2])
def test_a_bad_cell_is_an_error_on_its_line(order, cell, line, column):
    cells = ROWS.astype(str).tolist()
    cells[line - 1][column] = cell
    Path("in").write_text("\n".join(map(",".join, cells)))
    assert f"line {line}: " in order("in", status=1).err


def test_a_total_is_no_vector(order):
    Path("in").write_text(table("id,x,y,z", "{n},{v}") + "Total," + ",".join(map(str, ROWS.sum(0))))
    assert "line 11: this row is the total" in order("in", status=1).err


def test_a_value_too_many_is_no_part_of_the_word(order):
    Path("in").write_text("a 1 2\nb 3 4\nc 0 5 6\nd 7 8\n")
    result = order("in", status=1)
    assert "line 3" in result.err
    assert "c 0\t" in order("in", *flags_in(result)[0]).out


def test_an_order_keeps_every_row_of_a_repeated_name(run, expect):
    names = ["a", "b", "a", *NAMES[3:]]
    Path("in").write_text(
        table("", "{n} {v}", " ").replace("doc0", "a").replace("doc1", "b").replace("doc2", "a")
    )
    expect("in", names)
    assert "several rows" in run("order --vectors in --start -", stdin=b"a\n", status=1).err
    rest = run("order --vectors in --start -", stdin=b"a\nb\na\n").out
    assert sorted(rest.split()) == NAMES[3:]


def safetensors(**tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (kind, array) in tensors.items():
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def test_other_types_and_containers(expect):
    single = ROWS.astype(np.float32)
    brain = (single.view(np.uint32) >> 16).astype(np.uint16)
    np.save("brain.npy", brain.view("V2"))
    np.savez("stored.npz", single, bias=np.ones(3), words=np.array(NAMES))
    np.savez_compressed("packed.npz", rows=np.asfortranarray(ROWS))
    Path("model").write_bytes(safetensors(bias=("F32", single[0]), table=("BF16", brain)))
    fvecs = b"".join(struct.pack("<i", 3) + row.tobytes() for row in single)
    Path("base.fvecs").write_bytes(fvecs)
    Path("base.gz").write_bytes(gzip.compress(fvecs))
    for path in ["brain.npy", "stored.npz", "packed.npz", "model", "base.fvecs", "base.gz"]:
        expect(path, NUMBERS)
    Path("words").write_text("\n".join(NAMES))
    expect("model", NAMES, "--words", "words")
    np.save("small.npy", (ROWS * 8).astype(np.int8))
    expect("small.npy", NUMBERS, rows=ROWS * 8)


def test_a_container_of_several_matrices_lists_them(order, expect):
    np.savez("both.npz", table=ROWS, other=ROWS[:4])
    Path("model").write_bytes(safetensors(other=("F64", ROWS[:4]), table=("F64", ROWS)))
    for path in ["both.npz", "model"]:
        result = order(path, status=1)
        assert '"table", "other"' in result.err
        expect(path, NUMBERS, *flags_in(result)[0])
        expect(path, NUMBERS, "--matrix", "other", rows=ROWS[:4])
        assert "none of its matrices" in order(path, "--matrix", "x", status=1).err


def test_a_damaged_container_is_refused(order):
    np.savez("whole.npz", ROWS)
    archive = Path("whole.npz").read_bytes()
    model = safetensors(table=("F64", ROWS))
    flipped = archive[:250] + bytes([archive[250] ^ 1]) + archive[251:]
    fvecs = struct.pack("<i3f", 3, 1, 2, 3) * 3
    for damaged in [archive[:250], flipped, model[:-1], model[:30], fvecs[:-2]]:
        Path("in").write_bytes(damaged)
        assert "whole copy" in order("in", status=1).err


def test_the_python_for_a_parquet_file_runs(run):
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    name = 'a "quoted" \\ name'
    parquet.write_table(arrow.table({"id": NAMES, "embedding": ROWS.tolist()}), name)
    message = run("order --vectors", name, status=1).err
    scope = {}
    exec("\n".join(line.strip() for line in message.splitlines()[1:]), scope)
    assert (list(scope["vectors"].words), scope["vectors"].dimensions) == (NAMES, 3)
