"""Dask arrays on a cluster that the tests start, beside the same rows on one machine."""

import gc
import os
import pickle
import signal
import threading
import time

import numpy as np
import pytest

import divgroup
from divgroup._dask import _share_out

da = pytest.importorskip("dask.array", reason="needs dask")
distributed = pytest.importorskip("distributed", reason="needs dask")

ROWS = np.random.default_rng(0).standard_normal((600, 12)).astype(np.float32)
ROWS[[3, 599]] = 0
ROWS[400:420] = ROWS[10]
SCORES = np.random.default_rng(1).random(600)
CHUNKS = ((0, 170, 1, 0, 229, 200), (5, 7))


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, memory_limit="2GB"
    ) as started:
        yield started


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as connected:
        connected.wait_for_workers(2)
        yield connected
        until(lambda: not cluster.scheduler.tasks)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"limit": 0.05, "metric": "euclidean", "first": 7, "assign": False},
        {"start": [5, 3, 500], "radius": 0.5, "threads": 2, "device": "cpu"},
        {"scores": SCORES, "diversity": 0.3, "limit": 40},
    ],
)
def test_an_order_is_that_of_one_machine(client, options):
    found = divgroup.coreset(da.from_array(ROWS, chunks=CHUNKS), **options)
    assert_same(found, divgroup.coreset(ROWS, **options))


@pytest.mark.parametrize("dtype", ["float16", ">f8", "int8"])
def test_any_type_and_unknown_chunk_sizes(client, dtype):
    rows = np.asfortranarray((ROWS * 20).astype(dtype))
    keep = SCORES > 0.3
    array = da.from_array(rows, chunks=(250, 12))[da.from_array(keep, chunks=250)]
    scores = da.from_array(SCORES[keep], chunks=100)
    expected = divgroup.farthest_first(rows[keep], limit=20, scores=SCORES[keep])
    assert divgroup.farthest_first(array, limit=20, scores=scores).tolist() == expected.tolist()


def test_medoids_and_their_page_are_those_of_one_machine(client, tmp_path):
    array = da.from_array(ROWS, chunks=CHUNKS)
    found = divgroup.medoids(array, 9, scores=SCORES, html=tmp_path / "cluster.html")
    expected = divgroup.medoids(ROWS, 9, scores=SCORES, html=tmp_path / "here.html")
    array[:] = 0
    assert pickle.dumps(found) == pickle.dumps(expected)
    assert (tmp_path / "cluster.html").read_text() == (tmp_path / "here.html").read_text()


def test_the_rows_stay_on_the_workers_and_a_persisted_array_stays_too(client, monkeypatch):
    array = da.from_array(ROWS, chunks=(100, 12)).persist()
    with monkeypatch.context() as patched:
        patched.delattr(da.Array, "__array__")
        picks = divgroup.farthest_first(array, limit=9)
    assert picks.tolist() == divgroup.farthest_first(ROWS, limit=9).tolist()
    np.testing.assert_array_equal(array.compute(), ROWS)


def test_without_a_client_the_array_is_computed_here():
    picks = divgroup.farthest_first(da.from_array(ROWS, chunks=CHUNKS), limit=9)
    assert picks.tolist() == divgroup.farthest_first(ROWS, limit=9).tolist()


def test_errors_name_their_cause(client):
    rows = ROWS.copy()
    rows[431, 2] = np.nan
    with pytest.raises(ValueError, match=r"row 431 .* NaN"):
        divgroup.farthest_first(da.from_array(rows, chunks=CHUNKS))
    with pytest.raises(ValueError, match="must be a matrix"):
        divgroup.farthest_first(da.zeros(5))
    with pytest.raises(MemoryError, match=r"at least 389 GB on the workers, which hold 2\.8 GB"):
        divgroup.medoids(da.zeros((100_000_000, 768), dtype="float32", chunks=(10**6, -1)), 5)
    with pytest.raises(RuntimeError, match=r"NVIDIA|GPU|CUDA"):
        divgroup.farthest_first(da.from_array(ROWS), device="cuda:999")
    assert divgroup.farthest_first(da.zeros((0, 4))).tolist() == []


def test_a_cover_needs_its_client(cluster):
    with distributed.Client(cluster):
        found = divgroup.medoids(da.from_array(ROWS[:30]), 2)
    with pytest.raises(RuntimeError, match="is closed"):
        assert found.sizes


def test_ctrl_c_leaves_nothing_on_the_cluster(client, cluster):
    array = da.random.default_rng(0).standard_normal((400_000, 64), chunks=(50_000, 64))
    array = array.astype("float16")
    interrupt = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))

    def progress(stage, done, total):
        if stage == "ordering" and not interrupt.ident:
            interrupt.start()

    with pytest.raises(KeyboardInterrupt) as caught:
        divgroup.coreset(array, start=np.arange(0, 400_000, 2), limit=1, progress=progress)
    assert caught.traceback  # which holds the call's frames
    until(lambda: not cluster.scheduler.tasks)

    def holds_rows(dask_worker):
        gc.collect()
        held = any(type(one).__name__ == "HeldChunks" for one in gc.get_objects())
        return held or bool(dask_worker.data) or dask_worker.state.executing_count > 0

    until(lambda: not any(client.run(holds_rows).values()))


def test_a_killed_worker_changes_nothing(client, monkeypatch):
    ask = divgroup._dask.DaskRows._ask
    processes = client.run(os.getpid)
    asked = []

    def ask_and_kill(self, to_all, requests):
        asked.append(len(requests))
        if len(asked) == 6:
            os.kill(processes[requests[0][0]], signal.SIGKILL)
        return ask(self, to_all, requests)

    monkeypatch.setattr(divgroup._dask.DaskRows, "_ask", ask_and_kill)
    found = divgroup.coreset(da.from_array(ROWS, chunks=(100, 12)), limit=400)
    assert_same(found, divgroup.coreset(ROWS, limit=400))
    assert asked[5:7] == [2, 1]  # the new worker is told everything again


def test_chunks_move_only_to_even_out_the_workers():
    threads = {"a": 1, "b": 1, "c": 2}
    assert _share_out([5, 5, 5, 5], [["c"], ["b"], ["c"], ["a"]], threads) == list("cbca")
    assert sorted(_share_out([5, 5, 5, 5], [["a"]] * 4, threads)) == list("abcc")
    assert set(_share_out([0, 0], [["gone"], []], threads)) <= set(threads)
