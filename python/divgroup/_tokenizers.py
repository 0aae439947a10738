"""Hugging Face tokenizers, in whatever form they come, as one function from texts to ids."""

import errno
import os
from collections.abc import Callable
from typing import Any, NamedTuple


class Encoder(NamedTuple):
    """Gives the ids of each text of a batch. All are below `size`."""

    encode: Callable[[list[str]], list[list[int]]]
    size: int


def encoder_of(tokenizer: Any, add_special_tokens: bool, max_length: int | None) -> Encoder:
    """Set aside the tokenizer's own truncation and padding, without changing it."""
    if isinstance(tokenizer, str | os.PathLike):
        tokenizer = _load(tokenizer)
    if not hasattr(tokenizer, "get_vocab"):
        raise TypeError(
            "tokenizer must be one of tokenizers or transformers, the path of a tokenizer.json, "
            f"or a model's name, not a {type(tokenizer).__name__}"
        )
    size = max(tokenizer.get_vocab().values(), default=-1) + 1
    fast = getattr(tokenizer, "backend_tokenizer", tokenizer)
    if not hasattr(fast, "encode_batch_fast"):
        if not callable(tokenizer):
            raise TypeError(
                "tokenizer must be a tokenizers.Tokenizer, of version 0.20 or later, or one of "
                "transformers; save this one, and give the path of its tokenizer.json"
            )
        options = {
            "add_special_tokens": add_special_tokens,
            "truncation": max_length is not None,
            "max_length": max_length,
            "verbose": False,
        }
        return Encoder(lambda texts: tokenizer(texts, **options)["input_ids"], size)

    if fast.truncation or fast.padding or max_length is not None:
        splits_special_tokens = fast.encode_special_tokens  # which is not saved
        side = (fast.truncation or {}).get("direction", "right")
        fast = fast.from_str(fast.to_str())
        fast.encode_special_tokens = splits_special_tokens
        fast.no_padding()
        fast.no_truncation()
        if max_length is not None:
            fast.enable_truncation(
                max_length, direction=getattr(tokenizer, "truncation_side", side)
            )

    def encode(texts: list[str]) -> list[list[int]]:
        encodings = fast.encode_batch_fast(texts, add_special_tokens=add_special_tokens)
        return [encoding.ids for encoding in encodings]

    return Encoder(encode, size)


def _load(name: str | os.PathLike[str]) -> Any:
    try:
        from tokenizers import Tokenizer
    except ImportError as error:
        raise ImportError(
            "loading a tokenizer needs tokenizers: pip install 'divgroup[tokenizers]'"
        ) from error
    path = os.fspath(name)
    if isinstance(name, str) and not (os.path.exists(path) or path.endswith(".json")):
        return Tokenizer.from_pretrained(path)
    if os.path.isdir(path):
        path = os.path.join(path, "tokenizer.json")
    if not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    try:
        return Tokenizer.from_file(path)
    except Exception as error:  # it raises nothing narrower
        raise ValueError(
            f"{path}: it is no tokenizer.json ({error}); for other files, pass "
            "transformers.AutoTokenizer.from_pretrained(folder)"
        ) from None
