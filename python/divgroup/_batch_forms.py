"""The arrays of a batch, as NumPy's and PyTorch's paths both check them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

Layout: TypeAlias = tuple[int, str, Sequence[int], Sequence[int]]
"""An array as the extension takes it: address, type, shape, and strides in elements."""

# Each array's rank and NumPy's letters for its kinds of element, and both in words.
_FORMS = {
    "batch": (3, "biuf", "(items, rows, columns)", "real numbers"),
    "mask": (2, "b", "(items, rows)", "booleans, true for the rows that take part"),
    "first": (1, "iu", "(items,)", "integer positions"),
    "scores": (2, "biuf", "(items, rows)", "real numbers"),
}


def check_form(name: str, array: Any, kind: str) -> None:
    """Check an array's rank and its kind of element. The library checks the sizes."""
    rank, kinds, shape, elements = _FORMS[name]
    if kind not in kinds and 0 not in array.shape:  # an empty list has no type of its own
        remedy = "; for a mask of ones and zeros, pass mask == 1" if name == "mask" else ""
        raise TypeError(f"{name} must hold {elements}, not {array.dtype}{remedy}")
    if array.ndim != rank:
        remedy = f"; for one item, pass {name}[None]" if array.ndim == rank - 1 else ""
        raise ValueError(f"{name} must have the shape {shape}, not {tuple(array.shape)}{remedy}")


def wrong_device(name: str, device: object, batch_device: object) -> ValueError:
    return ValueError(
        f"{name} is on {device}, but batch is on {batch_device}; "
        f"pass torch.as_tensor({name}, device='{batch_device}')"
    )
