from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import divgroup

Bytes = Callable[..., bytes]

# Small integers, which every type holds exactly.
MATRIX = np.random.default_rng(0).integers(-60, 60, (50, 6)).astype(np.float64)
ORDER = divgroup.farthest_first(MATRIX, first=3).tolist()


def test_the_order_is_the_plain_algorithms() -> None:
    unit = MATRIX / np.linalg.norm(MATRIX, axis=1, keepdims=True)
    picks = [3]
    while len(picks) < len(unit):
        picks.append(int((unit @ unit[picks].T).max(axis=1).argmin()))
    assert picks == ORDER
    assert (
        divgroup.farthest_first(MATRIX, first=3, limit=5, device="reference").tolist() == picks[:5]
    )


def in_records(matrix: NDArray[Any]) -> NDArray[Any]:
    """Rows that are not a whole number of elements apart."""
    records = np.zeros(len(matrix), [("flag", "u1"), ("row", matrix.dtype, matrix.shape[1])])
    records["row"] = matrix
    return records["row"]


LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "fortran": np.asfortranarray,
    "negative strides": lambda matrix: matrix[::-1, ::-1].copy()[::-1, ::-1],
    "every other": lambda matrix: np.repeat(matrix, 2, axis=1)[:, ::2],
    "swapped bytes": lambda matrix: matrix.astype(matrix.dtype.newbyteorder()),
    "read-only and unaligned": lambda matrix: np.frombuffer(
        b"x" + matrix.tobytes(), matrix.dtype, offset=1
    ).reshape(matrix.shape),
    "records": in_records,
    "lists": lambda matrix: matrix.tolist(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8"])
def test_arrays_go_in_as_they_are(dtype: str, layout: str) -> None:
    matrix = LAYOUTS[layout](MATRIX.astype(dtype))
    assert divgroup.farthest_first(matrix, first=3).tolist() == ORDER


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_tensors_go_in_as_they_are(dtype: str, torch: Any) -> None:
    transposed = torch.tensor(MATRIX.T.copy()).to(getattr(torch, dtype)).T
    parameter = torch.nn.Parameter(transposed)
    for vectors in (transposed, parameter, {f"w{i}": row for i, row in enumerate(parameter)}):
        assert divgroup.farthest_first(vectors, first=3).tolist() == ORDER


def test_tensors_on_a_gpu_are_copied_to_the_host(torch: Any) -> None:
    def refuse(*_: object) -> None:
        raise TypeError("can't convert cuda:0 device type tensor to numpy")

    def to_host(tensor: Any) -> Any:
        return tensor.as_subclass(torch.Tensor)

    members = {"numpy": refuse, "__array__": refuse, "cpu": to_host}
    stand_in = type("StandIn", (torch.Tensor,), members)

    def on_gpu(tensor: Any) -> Any:
        return tensor.cuda() if torch.cuda.is_available() else tensor.as_subclass(stand_in)

    for dtype in (torch.float32, torch.bfloat16):
        vectors = on_gpu(torch.tensor(MATRIX).to(dtype))
        assert divgroup.farthest_first(vectors, first=3).tolist() == ORDER
    assert divgroup.group(on_gpu(torch.arange(9)), groups=2) == divgroup.group(range(9), groups=2)


def test_the_order_is_the_command_lines(vectors_file: Path, cli: Bytes) -> None:
    vectors = divgroup.Vectors.load(vectors_file)
    assert vectors.words is not None
    assert vectors.dimensions == 8
    for options, flags in (
        ({"seed": 4}, ["--seed", 4]),
        ({"first": "unseen"}, ["--first", "unseen"]),
    ):
        order = divgroup.farthest_first(vectors, **options)
        words = [vectors.words[row].encode(errors="surrogateescape") for row in order]
        assert words == cli("order", "--vectors", vectors_file, *flags).split(b"\n")[:-1]


def test_vectors_join_by_word(
    corpus: Path,
    table: dict[str, Any],
    vectors_file: Path,
    cli: Bytes,
    saved: Bytes,
    tmp_path: Path,
) -> None:
    matrix = np.stack(list(table.values()))
    np.save(tmp_path / "rows.npy", matrix)
    (tmp_path / "words").write_bytes("\n".join(table).encode(errors="surrogateescape"))
    from_npy = divgroup.Vectors.load(tmp_path / "rows.npy", words=tmp_path / "words")
    flags = ["--vectors", vectors_file, "--method", "distance", "--groups", 9]
    for counts, expected in (
        (divgroup.count(corpus), cli("group", corpus, *flags)),
        (None, cli("group", *flags)),
    ):
        for vectors in (table, str(vectors_file), divgroup.Vectors(matrix, table), from_npy):
            grouping = divgroup.group(counts, vectors=vectors, method="distance", groups=9)
            assert saved(grouping) == expected


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ([[1, 2], [np.nan, 0]], "row 1 .* NaN"),
        ([1, 2], "a matrix"),
        (np.ones((3, 0)), "0 dimensions"),
    ],
)
def test_bad_matrices(vectors: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        divgroup.farthest_first(vectors)
