"""A grouping, and encoding with it."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _pickling
from ._arrays import is_tensor, whole_list, whole_numbers
from ._options import FilePath, Progress, choice, execution, warn
from ._words import Word, distinct_words

if TYPE_CHECKING:
    from typing import TypeVar

    from torch import Tensor

    _Ids = TypeVar("_Ids", bound=Tensor)


class Grouping:
    """The group of each word, or of each token id. It never changes.

    `divgroup.group` makes one. `Grouping(group_of, words)` adopts groups made elsewhere, which
    must be numbered from 0 without gaps. Groupings are equal if they would save the same file.

    Attributes:
        groups: The number of groups, C.
        entropy_bits: The entropy of the groups' shares of all tokens. It is None unless `group`
            made the grouping, since files hold no counts; `evaluate` measures any grouping.
        bound_bits: No grouping with these groups and pins has more entropy. None likewise.
    """

    __module__ = "divgroup"  # the name in pickles

    groups: int
    entropy_bits: float | None = None
    bound_bits: float | None = None

    def __init__(self, group_of: ArrayLike, words: Iterable[Word] | None = None) -> None:
        ids = whole_list("group_of", group_of)
        if not ids.size:
            raise ValueError("a grouping needs at least one word")
        if ids.max() >= ids.size:
            raise ValueError(f"{ids.size} words cannot fill groups 0 to {ids.max()}; renumber them")
        names = _core.Words.numerals(ids.size) if words is None else distinct_words(words)
        self._adopt(_core.Grouping(names, ids.astype(np.uint32)), has_words=words is not None)

    def _adopt(self, native: _core.Grouping, has_words: bool) -> Grouping:
        self._native = native
        return self._set(native.group_of, native.groups, native.words if has_words else None)

    def _set(
        self, group_of: NDArray[np.uint32], groups: int, words: _core.Words | None
    ) -> Grouping:
        self._group_of = group_of
        self.groups = groups
        self._words = words
        return self

    @cached_property
    def _native(self) -> _core.Grouping:
        """The grouping as a file holds it, where the word of an id is its decimal numeral."""
        words = _core.Words.numerals(len(self)) if self._words is None else self._words
        return _core.Grouping(words, self._group_of)

    @cached_property
    def _encoder(self) -> _core.Encoder:
        return _core.Encoder(self._native)

    @classmethod
    def load(
        cls, path: FilePath, *, format: str = "auto", progress: Progress | None = None
    ) -> Grouping:
        """Read a grouping file. If its words are 0, 1, 2 and so on, they are token ids.

        `format` is as for `--grouping-format`.
        """
        form = choice("format", format, _core.TableFormat)
        native = _core.read_grouping(path, form, execution(progress=progress))
        return cls.__new__(cls)._adopt(
            native, has_words=native.words != _core.Words.numerals(len(native.words))
        )

    def save(self, path: FilePath) -> None:
        """Write `word<TAB>group`, or `id<TAB>group`, lines. The file is whole or not there."""
        _core.write_grouping(self._native, path)

    @property
    def group_of(self) -> NDArray[np.int32]:
        """The group of each word in `words`, or of each token id, as a read-only array."""
        return self._group_of.view(np.int32)

    @cached_property
    def words(self) -> tuple[str, ...] | None:
        """The words in vocabulary order, or None for a grouping of token ids."""
        return None if self._words is None else tuple(self._words.to_list())

    @overload
    def encode(self, tokens: Word, *, unknown: str = ...) -> list[int]: ...
    @overload
    def encode(self, tokens: list[Any] | tuple[Any, ...], *, unknown: str = ...) -> list[Any]: ...
    @overload
    def encode(self, tokens: NDArray[Any], *, unknown: str = ...) -> NDArray[np.int64]: ...
    @overload
    def encode(self, tokens: int, *, unknown: str = ...) -> int: ...
    @overload
    def encode(self, tokens: _Ids, *, unknown: str = ...) -> _Ids: ...

    def encode(self, tokens: Any, *, unknown: str = "reserve") -> Any:
        """Replace tokens by their groups.

        Args:
            tokens: Text, which is split at ASCII white space and gives a list. Or words or token
                ids in a list, nested lists, an array or a tensor, which give the same shape, type
                of container and device. An id is an index into `group_of`.
            unknown: What a word or id that is not in the grouping becomes: "reserve" gives the id
                `groups`, "hash" one of the groups, and "error" a ValueError.
        """
        policy = choice("unknown", unknown, _core.UnknownWords)
        if isinstance(tokens, Word):
            return self._encoder.encode_text(tokens, policy)
        if is_tensor(tokens):
            groups = self._encode_ids(tokens, policy)
            return sys.modules["torch"].from_numpy(groups).to(tokens.device)
        if isinstance(tokens, np.ndarray):
            if tokens.dtype.kind in "iuf":
                return self._encode_ids(tokens, policy)
            return np.array(self.encode(tokens.tolist(), unknown=unknown), np.int64)
        if not isinstance(tokens, Iterable):
            return self._encode_ids(tokens, policy).item()
        if isinstance(tokens, Mapping):
            raise TypeError("cannot encode a mapping; of a tokenizer's output, pass its input_ids")
        items = list(tokens)
        if not items:
            return []
        if isinstance(items[0], Word):
            self._warn_of_line(items[0])
            return self._encoder.encode_words(items, policy)
        if isinstance(items[0], Iterable):
            return [self.encode(item, unknown=unknown) for item in items]
        return self._encode_ids(items, policy).tolist()

    def _warn_of_line(self, word: Word) -> None:
        reserve = _core.UnknownWords["reserve"]
        if len(word.split()) > 1 and self._encoder.encode_words([word], reserve) == [self.groups]:
            warn(f"{word!r} was taken for one word; to encode lines, pass them one at a time")

    def _encode_ids(self, tokens: Any, policy: _core.UnknownWords) -> NDArray[np.int64]:
        if self._ids_are_ambiguous:
            raise ValueError(
                "this grouping's words are numbers, so an id could mean a word or its position; "
                "encode them as strings, or group an array of counts indexed by id"
            )
        ids = whole_numbers("token ids", tokens)
        is_unknown = ids >= len(self)
        positions = np.where(is_unknown, 0, ids.view(np.int64))
        groups = np.array(self._group_of[positions], np.int64)
        if is_unknown.any():
            numerals = [str(id_) for id_ in ids[is_unknown]]
            # A vocabulary of words may hold these numerals, but no text holds a word with a space.
            names = numerals if self._words is None else [f"id {id_}" for id_ in numerals]
            groups[is_unknown] = self._encoder.encode_words(names, policy)
        return groups

    @cached_property
    def _ids_are_ambiguous(self) -> bool:
        return (
            self._words is not None
            and self._words.pack()[0].isdigit()
            and self._words != _core.Words.numerals(len(self))
        )

    def encode_file(
        self,
        corpus: FilePath,
        output: FilePath,
        *,
        format: str = "groups",
        unknown: str = "reserve",
        prefix: str = "",
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Encode a corpus line by line, as `divgroup encode` does.

        `format` is "groups", "concat", "marian" or "opennmt", and `prefix` goes before each id.
        """
        self._encoder.encode_file(
            corpus,
            output,
            choice("format", format, _core.EncodeFormat),
            choice("unknown", unknown, _core.UnknownWords),
            prefix,
            execution(threads=threads, progress=progress),
        )

    def __len__(self) -> int:
        return len(self._group_of)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grouping):
            return NotImplemented
        same_groups = np.array_equal(self._group_of, other._group_of)
        return same_groups and self._native.words == other._native.words

    def __hash__(self) -> int:
        return hash(self._group_of.tobytes())

    def __repr__(self) -> str:
        kind = "ids" if self._words is None else "words"
        return f"<divgroup.Grouping of {len(self):,} {kind} in {self.groups:,} groups>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": _pickling.FORMAT,
            "words": None if self._words is None else _pickling.pack_words(self._words),
            "group_of": _pickling.pack_numbers(self._group_of),
            "entropy_bits": self.entropy_bits,
            "bound_bits": self.bound_bits,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickling.check_format(state)
        group_of = _pickling.unpack_numbers(state["group_of"]).astype(np.uint32)
        group_of.flags.writeable = False
        words = None if state["words"] is None else _pickling.unpack_words(state["words"])
        self._set(group_of, int(group_of.max()) + 1, words)
        self.entropy_bits = state["entropy_bits"]
        self.bound_bits = state["bound_bits"]


def resolve_grouping(grouping: Grouping | FilePath) -> Grouping:
    """Take a grouping or the path of one."""
    return grouping if isinstance(grouping, Grouping) else Grouping.load(grouping)
