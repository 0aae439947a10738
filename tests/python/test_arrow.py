"""Arrow's columns and Hugging Face's datasets, as vectors."""

from types import SimpleNamespace

import numpy as np
import pytest

import divgroup
from divgroup._options import execution
from divgroup._vectors import resolve_vectors

pa = pytest.importorskip("pyarrow", reason="needs pyarrow")

RANDOM = np.random.default_rng(0)
MATRIX = RANDOM.integers(-60, 60, (40, 6))
QUALITY = RANDOM.random(40)
NAMES = [f"doc{row}" for row in range(40)]


def core(vectors, **options):
    found = divgroup.coreset(vectors, limit=9, metric="euclidean", **options)
    return [array.tolist() for array in found]


def lies_in(vectors, values):
    shards = resolve_vectors(vectors, execution())._borrowed
    return shards and all(np.shares_memory(shard.matrix, values) for shard in shards)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8", "int16", "int64"])
@pytest.mark.parametrize("kind", ["fixed", "list", "large", "tensor"])
def test_lists_are_read_where_they_lie(dtype, kind):
    values = np.vstack([MATRIX[:3], MATRIX, MATRIX[:2]]).astype(dtype)
    flat, offsets = pa.array(values.ravel()), np.arange(46) * 6
    lists = {
        "fixed": lambda: pa.FixedSizeListArray.from_arrays(flat, 6),
        "list": lambda: pa.ListArray.from_arrays(offsets, flat),
        "large": lambda: pa.LargeListArray.from_arrays(offsets, flat),
        "tensor": lambda: pa.FixedShapeTensorArray.from_numpy_ndarray(values),
    }[kind]().slice(3, 40)
    chunked = pa.chunked_array([lists[:11], lists[:0], lists[11:]])
    table = pa.table({"id": pa.array(NAMES).dictionary_encode(), "embedding": chunked})
    for vectors in (lists, chunked, table, pa.record_batch({"embedding": lists})):
        assert core(vectors) == core(divgroup.Vectors(vectors)) == core(MATRIX)
        assert lies_in(vectors, values) or dtype.startswith("int")
    assert divgroup.Vectors(table.slice(5)).words == tuple(NAMES[5:])
    assert divgroup.Vectors(chunked, table["id"]).words == tuple(NAMES)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (None, "row 3 of vectors is null"),
        ([1.0], "row 3 of vectors has 1 values, but row 0 has 2"),
        ([1.0, None], "row 3 of vectors holds a null"),
        ([1.0, np.nan], "row 3 .* NaN"),
    ],
)
def test_bad_cells_name_their_row(cell, message):
    with pytest.raises(ValueError, match=message):
        core(pa.chunked_array([[[1.0, 2.0]] * 2, [[3.0, 4.0], cell]]))


class Dataset:
    """What we use of datasets.Dataset, whose select, shuffle and filter only set the indices."""

    with_transform = None

    def __init__(self, table, rows=None):
        self.data = SimpleNamespace(table=table)
        self.format = {"type": None}
        self._indices = None if rows is None else pa.table({"indices": pa.array(rows, pa.uint64())})

    def __getitem__(self, name):
        return SimpleNamespace(source=self, column_name=name)


@pytest.mark.parametrize(
    "rows", [None, [*range(5, 30)], RANDOM.permutation(40).tolist(), [*range(39, 0, -3), 3, 3, 4]]
)
def test_a_dataset_shows_the_rows_of_its_indices(rows):
    values = MATRIX.astype(np.float32)
    lists = pa.FixedSizeListArray.from_arrays(values.ravel(), 6)
    chunked = pa.chunked_array([lists[:11], lists[11:]])
    columns = {"id": np.arange(40) * 7, "embedding": chunked, "quality": QUALITY}
    dataset = Dataset(pa.table(columns), rows)
    rows = rows or slice(None)
    for vectors in (dataset, dataset["embedding"]):
        assert lies_in(vectors, values)
        for scores in ("quality", dataset["quality"]):
            assert core(vectors, scores=scores) == core(MATRIX[rows], scores=QUALITY[rows])
    assert divgroup.Vectors(dataset).ids.tolist() == columns["id"][rows].tolist()


def test_the_rows_that_a_dataset_hides_may_hold_anything():
    bad = [None, [1.0], [np.nan] * 6, [None] * 6]
    table = pa.table(
        {
            "e": pa.chunked_array(
                [bad + MATRIX[:9].tolist(), MATRIX[9:].tolist()], pa.list_(pa.float64())
            )
        }
    )
    assert core(Dataset(table, range(43, 3, -1))["e"]) == core(MATRIX[::-1])
    for row in range(4):
        with pytest.raises(ValueError, match="row 2 "):
            core(Dataset(table, [9, 8, row, 7])["e"])
