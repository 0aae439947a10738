"""Parquet files and folders, as vectors and as scores."""

import os
import pickle
import sys
import threading
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import divgroup
from divgroup import _parquet_rows

pa = pytest.importorskip("pyarrow", reason="needs pyarrow")
pq = pytest.importorskip("pyarrow.parquet", reason="needs pyarrow")

RANDOM = np.random.default_rng(0)
MATRIX = RANDOM.integers(-60, 60, (60, 6)).astype(np.float32)
QUALITY = RANDOM.random(60)
NAMES = [f"doc é{row}" for row in range(60)]
NUMBERS = RANDOM.permutation(1000)[:60] - 5
EXPECTED = pickle.dumps(divgroup.Vectors(MATRIX, NAMES))
ORDER = divgroup.farthest_first(MATRIX).tolist()
SCORED = divgroup.farthest_first(MATRIX, scores=QUALITY).tolist()
TABLE = pa.table({"id": NAMES, "embedding": list(MATRIX), "quality": QUALITY})


@pytest.fixture(autouse=True)
def small_batches_in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_parquet_rows, "_BATCH_VALUES", 40)


def write(table, path="a.parquet", **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(table), path, **options)
    return path


def loaded(path, **options):
    """The rows and their ids, to the last bit."""
    return pickle.dumps(divgroup.Vectors.load(path, **options))


def order(vectors, **options):
    return divgroup.farthest_first(vectors, **options).tolist()


def remedies(call, path):
    """Return what each call that the refusal shows gives."""
    with pytest.raises(ValueError, match=r"divgroup\.") as refusal:
        call(path)
    calls = [line[line.find("divgroup.") :] for line in str(refusal.value).splitlines()]
    return [eval(code, {"divgroup": divgroup, "path": path}) for code in calls if len(code) > 1]


@pytest.mark.parametrize("seed", range(6))
def test_any_cut_gives_the_same_bytes(seed):
    random = np.random.default_rng(seed)
    cuts = [0, 0, *sorted(random.integers(0, 61, 11)), 60]
    for part, (begin, end) in enumerate(pairwise(cuts)):
        Path("shards").mkdir(exist_ok=True)
        with pq.ParquetWriter(f"shards/part-{part}.parquet", TABLE.schema) as writer:
            writer.write_table(TABLE[:0])
            writer.write_table(TABLE[begin:end], row_group_size=int(random.integers(1, 20)))
            writer.write_table(TABLE[:0])
    files = [Path(f"shards/part-{part}.parquet") for part in range(13)]
    assert loaded("shards") == loaded(files, threads=1) == loaded("shards", scratch=".") == EXPECTED
    assert os.listdir() == ["shards"]
    assert order("shards") == order(files) == ORDER
    assert order("shards", scores="quality") == order(MATRIX, scores=QUALITY)


def test_a_folder_as_spark_and_hive_leave_it():
    write(TABLE[:20], "out/day=2/part-00000-c000.snappy.parquet")
    write(TABLE[20:45], "out/day=2/part-00001-c000.snappy.parquet")
    write(TABLE[45:], "out/day=10/000000_0")
    write({"other": pa.nulls(0)}, "out/day=3/empty.parquet")
    for name in ("_temporary/0/part.parquet", ".hidden.parquet", "_metadata"):
        write(TABLE, f"out/{name}")
    for name in ("_SUCCESS", "day=2/.part-00000.crc", "day=2/part.crc", "README.md"):
        Path("out", name).write_text("" if name == "_SUCCESS" else "crc")
    assert loaded("out") == EXPECTED
    Path("out/_delta_log").mkdir()
    with pytest.raises(ValueError, match="Delta table"):
        loaded("out")
    with pytest.raises(ValueError, match="no Parquet files"):
        loaded("out/_delta_log")


@pytest.mark.parametrize("number", ["float16", "float32", "float64", "int8", "int32"])
def test_every_kind_of_list(number):
    flat = pa.array(MATRIX.astype(number).ravel())
    fixed = pa.FixedSizeListArray.from_arrays(flat, 6)
    for kind in (fixed.type, pa.list_(flat.type), pa.large_list(flat.type)):
        path = write({"id": NAMES, "embedding": fixed.cast(kind)})
        assert loaded(path) == loaded(path, scratch=".") == EXPECTED


def test_files_as_their_libraries_write_them():
    pandas = pytest.importorskip("pandas", reason="needs pandas")
    polars = pytest.importorskip("polars", reason="needs polars")
    frame = pandas.DataFrame({"name": NAMES, "embedding": list(MATRIX)})
    wide = pandas.DataFrame(MATRIX, NAMES, list("uvwxyz"))
    frames = [frame, frame.astype({"name": "category"}), frame.set_index("name"), wide]
    for one in (*frames, frame.set_axis(NUMBERS)):
        one.to_parquet("a.parquet")
        assert loaded("a.parquet") == EXPECTED
    for rows in (MATRIX, MATRIX.tolist()):
        one = polars.DataFrame({"id": NAMES, "text": "the same", "embedding": rows})
        one.with_columns(polars.col("id").cast(polars.Categorical)).write_parquet("a.parquet")
        assert loaded("a.parquet") == EXPECTED

    dense = [{"type": 1, "size": None, "indices": None, "values": row} for row in MATRIX.tolist()]
    sparse = {"type": 0, "size": 9, "indices": list(range(6)), "values": [1.0] * 6}
    spark = pa.table({"id": [*NAMES, "last"], "features": [*dense, sparse]})
    assert loaded(write(spark[:60], flavor="spark", store_schema=False)) == EXPECTED
    with pytest.raises(ValueError, match=r"row 60 .* sparse"):
        loaded(write(spark))


@pytest.mark.parametrize("kind", ["int16", "int64", "float64"])
def test_whole_ids_stay_numbers(kind):
    path = write({"doc_id": NUMBERS.astype(kind), "title": NAMES, "embedding": list(MATRIX)})
    vectors = divgroup.Vectors.load(path)
    assert (vectors.ids.dtype, vectors.ids.tolist()) == (np.int64, NUMBERS.tolist())
    assert vectors.words == tuple(map(str, NUMBERS))
    assert order(path, first=str(NUMBERS[4]))[0] == 4
    assert order(path, scores=dict(zip(NUMBERS[::-1], QUALITY[::-1], strict=True))) == SCORED
    for columns in (("title", "embedding"), "title,embedding", (2, 3), "title"):
        assert loaded(path, columns=columns) == EXPECTED


def test_columns_that_are_not_evident_must_be_chosen():
    path = write({"id": NAMES, "a": list(MATRIX), "b": list(-MATRIX)})
    assert pickle.dumps(remedies(loaded, path)[0]) == EXPECTED
    path = write({"name": NAMES, "text": ["the same"] * 60, "embedding": list(MATRIX)})
    assert order(path) == ORDER
    with pytest.raises(ValueError, match=r"columns=\('name', 'embedding'\)"):
        loaded(path)
    path = write({"text": ["the same"] * 60, "embedding": list(MATRIX)})
    assert divgroup.Vectors.load(path).words == ("the same",) * 60
    with pytest.raises(ValueError, match=r"give \('', 'embedding'\)"):
        loaded(path, columns="embedding")


def test_a_column_for_each_dimension():
    columns = dict(zip("uvwxyz", MATRIX.T, strict=True))
    assert order(write({"id": NAMES, "quality": QUALITY, **columns}), scores="quality") == SCORED
    with pytest.raises(ValueError, match=r"a\.parquet: the column 'label'"):
        order(write({"label": NUMBERS % 2, **columns}))
    table = pa.table(columns)
    assert order([write(table[:9]), write(table[9:].select([*"zyxwvu"]), "b.parquet")]) == ORDER
    with pytest.raises(ValueError, match=r"b\.parquet: it has a column 'z', but a\.parquet"):
        order([write(table[:9].drop(["z"])), "b.parquet"])


def second_file_with(**changed):
    rest = TABLE[20:].to_pydict()
    for name, cell in changed.items():
        rest[name][25] = cell
    return [write(TABLE[:20]), write(rest, "b.parquet", row_group_size=11)]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"embedding": None}, "is null"),
        ({"embedding": [1.0]}, "has 1 values"),
        ({"embedding": [None] * 6}, "holds a null"),
        ({"embedding": [np.nan] * 6}, "holds NaN"),
        ({"id": None}, "has no 'id'"),
        ({"id": NAMES[3]}, "has the 'id' 'doc é3', as has row 3 of a.parquet"),
        ({"quality": None}, "has null, NaN or infinity as its 'quality'"),
    ],
)
def test_a_bad_cell_is_named_by_its_file_and_row(changed, message):
    files = second_file_with(**changed)
    with pytest.raises(ValueError, match=rf"^b.parquet: row 25 \(counting from 0\) {message}"):
        order(files, scores="quality")
    if "id" in changed:
        (by_row,) = remedies(loaded, files)
        assert (order(by_row), by_row.ids.tolist()) == (ORDER, list(range(60)))


def test_files_that_do_not_fit_together():
    narrow = {"id": NAMES[20:], "embedding": list(MATRIX[20:, :5])}
    for second, message in (
        (narrow, "row 0 .* has 5 values, but those of a.parquet have 6"),
        (TABLE[20:].drop(["embedding"]), "it has no column 'embedding'"),
        (TABLE[20:].drop(["id"]), "it has no column 'id'"),
        (narrow | {"embedding": NAMES[20:]}, "the column 'embedding' holds string"),
    ):
        with pytest.raises(ValueError, match=f"^b.parquet: {message}"):
            loaded([write(TABLE[:20]), write(second, "b.parquet")])


def test_a_file_cut_short_is_an_error():
    whole = Path(write(TABLE, "shards/a.parquet")).read_bytes()
    for size in (0, 3, len(whole) // 2, len(whole) - 1):
        Path("shards/a.parquet").write_bytes(whole[:size])
        for path in ("shards", "shards/a.parquet"):
            with pytest.raises(ValueError, match=r"a\.parquet: it is cut short"):
                loaded(path)


def test_a_file_that_changes_gives_no_scores():
    vectors = divgroup.Vectors.load(write(TABLE))
    assert order(vectors, scores="quality") == SCORED
    write(TABLE[:50])
    assert order(vectors) == ORDER
    with pytest.raises(OSError, match=r"a\.parquet: it has changed"):
        order(vectors, scores="quality")


def test_scores_come_from_another_table():
    backwards = {"id": NAMES[::-1], "quality": QUALITY[::-1]}
    assert order(write(TABLE), scores=write(backwards, "b.parquet")) == SCORED
    assert divgroup.load_scores("a.parquet", columns=",quality").tolist() == QUALITY.tolist()
    quality, _ = remedies(divgroup.load_scores, write(backwards | {"length": NUMBERS}))
    assert quality == dict(zip(NAMES, QUALITY, strict=True))


def test_progress_can_stop_a_read_and_no_thread_is_left():
    def stop(stage, done, total):
        raise KeyError(stage, total)

    threads = threading.active_count()
    with pytest.raises(KeyError, match="'reading vectors', 60"):
        divgroup.Vectors.load(write(TABLE, row_group_size=7), progress=stop)
    assert threading.active_count() == threads


def test_a_column_that_cannot_fit_is_refused_with_a_remedy(monkeypatch):
    monkeypatch.setattr(_parquet_rows, "_bytes_of", lambda *_: 1 << 50)
    with pytest.raises(MemoryError, match=r"'embedding'.*scratch="):
        loaded(write(TABLE))
    assert loaded("a.parquet", scratch=".") == EXPECTED


def test_without_pyarrow_the_error_names_the_extra(monkeypatch):
    path = write(TABLE)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match=r"divgroup\[parquet\]"):
        loaded(path)
    assert order(MATRIX.tolist()) == ORDER
