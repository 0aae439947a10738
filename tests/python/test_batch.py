"""farthest_first_batch on arrays, held to farthest_first on the reference."""

import tracemalloc

import numpy as np
import pytest

import divgroup
from divgroup import farthest_first_batch

BATCH = np.random.default_rng(0).normal(size=(3, 12, 5))
SCORES = np.random.default_rng(1).random((3, 12))
MASK = SCORES > 0.3


def item_by_item(batch, limit, mask, first, scores, **options):
    picks = np.full((len(batch), limit), -1)
    for item, rows in enumerate(map(np.flatnonzero, mask)):
        if len(rows):
            found = divgroup.farthest_first(
                batch[item, rows],
                limit=limit,
                first=None if first is None else int(np.searchsorted(rows, first[item])),
                scores=None if scores is None else scores[item, rows],
                device="reference",
                **options,
            )
            picks[item, : len(found)] = rows[found]
    return picks


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_each_item_gets_the_picks_of_farthest_first(metric, dtype):
    random = np.random.default_rng(2)
    for case in range(24):
        items, rows, columns = random.integers(1, 5), random.integers(1, 30), 1 + case * case % 37
        batch = random.normal(size=(items, rows, columns))
        batch = (np.round(batch) if case % 2 else batch).astype(dtype)  # ties and zero rows
        batch[:, 0, 0] = 1
        mask = random.random((items, rows)) < 0.7
        mask[:, 0] = True
        batch[~mask] = np.nan
        scores = np.where(mask, random.integers(4, size=mask.shape), np.nan) if case % 3 else None
        first = None
        if scores is None or case % 4 == 0:
            first = [random.choice(np.flatnonzero(one)) for one in mask & batch.any(axis=2)]
        limit = int(random.integers(1, rows + 3))
        options = {"metric": metric, "diversity": None if scores is None else case / 23}
        picks = farthest_first_batch(
            batch, limit, mask=mask, first=first, scores=scores, threads=1 + case % 2, **options
        )
        assert picks.dtype == np.int64
        assert picks.tolist() == item_by_item(batch, limit, mask, first, scores, **options).tolist()


def test_isolated_is_divprunes_rule():
    batch = np.random.default_rng(3).normal(size=(4, 60, 24))
    for rows, picks in zip(batch, farthest_first_batch(batch, 15, first="isolated"), strict=True):
        unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        distances = 1 - unit @ unit.T
        expected = [np.sort(distances, axis=0)[1].argmax()]
        while len(expected) < 15:
            expected.append(distances[expected].min(axis=0).argmax())
        assert picks.tolist() == expected


def unaligned(array):
    records = np.zeros(array.shape, [("gap", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


FORMS = {
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "transposed": np.asfortranarray,
    "gaps": lambda array: array.repeat(3, axis=-1)[..., ::3],
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
    "list of arrays": list,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_layout_gives_the_same_picks(form):
    given = {"mask": MASK, "scores": SCORES, "first": SCORES.argsort()[:, -2].copy()}
    picks = farthest_first_batch(form(BATCH), 6, **{key: form(one) for key, one in given.items()})
    assert picks.tolist() == farthest_first_batch(BATCH, 6, **given).tolist()


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "longdouble", "bfloat16"])
def test_other_types_are_read_as_their_values(dtype):
    if dtype == "bfloat16":
        dtype = pytest.importorskip("ml_dtypes", reason="ml_dtypes is not installed").bfloat16
    batch, scores = abs(4 * BATCH).astype(dtype), (9 * SCORES).astype(dtype)
    expected = farthest_first_batch(batch.astype(float), 6, scores=scores.astype(float))
    assert farthest_first_batch(batch, 6, scores=scores).tolist() == expected.tolist()


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "bfloat16"])
def test_floats_are_not_copied(dtype):
    if dtype == "bfloat16":
        dtype = pytest.importorskip("ml_dtypes", reason="ml_dtypes is not installed").bfloat16
    batch = np.broadcast_to(BATCH[0].astype(dtype)[::-1], (10_000, 12, 5))
    tracemalloc.start()
    picks = farthest_first_batch(batch, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * picks.nbytes
    assert (picks == divgroup.farthest_first(batch[0], first=0, limit=2)).all()


@pytest.mark.parametrize("first", [4, np.int8(4), np.array(4), (4, 4, 4), np.full(3, 4, np.uint8)])
def test_first_is_one_position_or_one_for_each_item(first):
    assert farthest_first_batch(BATCH, np.int32(1), first=first).tolist() == [[4]] * 3


def test_what_is_empty_gives_no_picks():
    assert farthest_first_batch(BATCH[:0], 4, first=[], mask=MASK[:0]).shape == (0, 4)
    assert farthest_first_batch(BATCH, 0).shape == (3, 0)
    assert farthest_first_batch(BATCH[:, :0], 2).tolist() == [[-1, -1]] * 3
    assert farthest_first_batch(BATCH, 2, mask=MASK & False).tolist() == [[-1, -1]] * 3


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"batch": BATCH[0]}, ValueError, r"\(items, rows, columns\), not \(12, 5\).*batch\[None"),
        ({"batch": BATCH * 1j}, TypeError, "batch must hold real numbers"),
        ({"batch": [BATCH[0], BATCH[1, :4]]}, ValueError, "item 1 .* pad the items"),
        ({"batch": np.ma.masked_less(BATCH, 0)}, ValueError, "masked values"),
        ({"batch": BATCH * [[[1]], [[1]], [[np.nan]]]}, ValueError, "item 2"),
        ({"limit": 0.25}, TypeError, "limit is the result's width"),
        ({"limit": -1}, ValueError, "limit must be from 0"),
        ({"mask": MASK.astype(int)}, TypeError, "booleans.*mask == 1"),
        ({"mask": MASK[0]}, ValueError, r"mask must have the shape \(items, rows\)"),
        ({"mask": MASK.T}, ValueError, "mask"),
        ({"scores": SCORES[:, 1:]}, ValueError, "scores"),
        ({"scores": SCORES.astype(str)}, TypeError, "scores must hold real numbers"),
        ({"diversity": 0.5}, ValueError, "scores"),
        ({"first": True}, TypeError, "first must be a position"),
        ({"first": 1.0}, TypeError, "first must be a position"),
        ({"first": "best"}, ValueError, '"isolated"'),
        ({"first": [0.0, 1.0, 2.0]}, TypeError, "integer positions"),
        ({"first": [0, 1]}, ValueError, "first"),
        ({"first": 12}, ValueError, "first"),
        ({"first": -1}, ValueError, "first"),
        ({"first": MASK.argmin(axis=1), "mask": MASK}, ValueError, "item 0"),
        ({"metric": "manhattan"}, ValueError, "euclidean"),
    ],
)
def test_what_is_wrong_is_named(given, error, message):
    with pytest.raises(error, match=message):
        farthest_first_batch(**{"batch": BATCH, "limit": 3} | given)
