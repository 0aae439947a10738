"""Arrays and files are read where they lie, and nothing that outlives a call relies on them."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import divgroup
from divgroup._options import execution
from divgroup._vectors import resolve_vectors

MATRIX = np.random.default_rng(0).standard_normal((60, 6)).astype(np.float16)
COPY = divgroup.Vectors(MATRIX)


def results(vectors):
    core = divgroup.coreset(vectors, limit=20, metric="euclidean")
    found = divgroup.medoids(vectors, 5)
    groupings = [
        divgroup.group(range(1, 61), vectors=vectors, method=method, groups=4)
        for method in ("distance", "diverse")
    ]
    return (
        [array.tolist() for array in (*core, found.picks, found.nearest)],
        [(grouping.group_of.tolist(), grouping.mean_intra_distance) for grouping in groupings],
        divgroup.evaluate(divgroup.Grouping(np.arange(60) % 4), vectors=vectors),
    )


def test_every_form_gives_the_result_of_a_copy(tmp_path):
    np.save(tmp_path / "rows.npy", MATRIX)
    shards = [tmp_path / f"{number}.npy" for number in range(4)]
    for path, shard in zip(shards, np.split(MATRIX, [7, 7, 40]), strict=True):
        np.save(path, shard)
    expected = results(COPY)
    for vectors in (
        MATRIX,
        np.load(tmp_path / "rows.npy", mmap_mode="r"),
        tmp_path / "rows.npy",
        shards,
        divgroup.Vectors.load(map(str, shards)),
    ):
        assert resolve_vectors(vectors, execution())._native.is_in_place
        assert not divgroup.Vectors(resolve_vectors(vectors, execution()))._native.is_in_place
        assert results(vectors) == expected
    with pytest.raises(ValueError, match="list of paths is empty"):
        divgroup.Vectors.load([])


def test_a_tensor_is_not_copied(torch):
    for dtype in (torch.float16, torch.bfloat16):
        tensor = torch.tensor(MATRIX).to(dtype).requires_grad_()
        (shard,) = resolve_vectors(tensor, execution())._borrowed
        assert shard.matrix.ctypes.data == tensor.data_ptr()
        assert results(tensor) == results(divgroup.Vectors(tensor))


def test_an_array_lives_as_long_as_it_is_read():
    array = MATRIX.copy()
    alive = weakref.ref(array)
    native = resolve_vectors(array, execution())._native
    found = divgroup.medoids(array, 5)
    del array
    gc.collect()
    assert found.mean_distance == divgroup.medoids(COPY, 5).mean_distance
    assert alive() is not None
    del native
    assert alive() is None


def negate_a_row(array):
    array[7] *= -1


def reverse_a_row(array):
    array[7] = array[7, ::-1].copy()


def swap_rows(array):
    array[[3, 4]] = array[[4, 3]]


@pytest.mark.parametrize("change", [negate_a_row, reverse_a_row, swap_rows])
def test_medoids_refuse_an_array_that_has_changed(change):
    array = MATRIX.copy()
    late, copied = divgroup.medoids(array, 5), divgroup.medoids(divgroup.Vectors(array), 5)
    early = divgroup.medoids(array, 5)
    expected = early.nearest.tolist()
    change(array)
    for use in (lambda: late.sizes, lambda: pickle.dumps(late)):
        with pytest.raises(ValueError, match="has changed since medoids read it"):
            use()
    assert copied.nearest.tolist() == early.nearest.tolist() == expected
    array[:] = MATRIX
    assert late.nearest.tolist() == expected


def test_a_selector_has_its_own_copy():
    array = MATRIX.copy()
    selectors = [divgroup.Selector("dpp", vectors=rows) for rows in (array, COPY)]
    array[:] = 1
    ours, expected = (one.select([0, 1], [[2, 3], [4, 1], [5, 6]], 2) for one in selectors)
    assert ours == expected


@pytest.mark.parametrize("rows", [0, 3000])
def test_a_file_that_is_overwritten(tmp_path, rows):
    path, matrix = tmp_path / "rows.npy", np.tile(MATRIX, (50, 1))
    np.save(path, matrix)
    loaded = divgroup.Vectors.load(path)
    kept = [divgroup.Vectors(loaded), pickle.loads(pickle.dumps(loaded))]
    assert pickle.dumps(loaded) == pickle.dumps(kept[0])
    of_path, of_map = divgroup.medoids(path, 3), divgroup.medoids(np.load(path, mmap_mode="r"), 3)
    np.save(path, -matrix[:rows])

    for use in (lambda: divgroup.farthest_first(loaded, limit=3), lambda: of_path.nearest):
        with pytest.raises(OSError, match=r"rows\.npy"):
            use()
    with pytest.raises(ValueError, match="has changed"):
        _ = of_map.nearest
    for vectors in kept:
        order = divgroup.farthest_first(vectors, first=0, limit=9)
        assert order.tolist() == divgroup.farthest_first(COPY, first=0, limit=9).tolist()


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        (None, [0, 1, 2]),
        (["7", "b", "c"], ["7", "b", "c"]),
        ([7, -1, 3], [7, -1, 3]),
        (np.array([2**63, 1, 3], np.uint64), [2**63, 1, 3]),
    ],
)
def test_ids_keep_their_type(words, ids):
    vectors = divgroup.Vectors(MATRIX[:3], words)
    for same in (vectors, divgroup.Vectors(vectors), pickle.loads(pickle.dumps(vectors))):
        assert same.ids.tolist() == ids
        assert not same.ids.flags.writeable
