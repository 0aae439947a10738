"""A grouping, and encoding with it."""

from __future__ import annotations

import operator
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _pickling
from ._arrays import is_tensor, read_only_copy, to_numpy, whole_numbers
from ._corpus import DEFAULT_CORPUS_FORMAT, corpus_options
from ._options import Columns, FilePath, Progress, columns_text, configured, execution, whole
from ._untraced import untraced
from ._words import Word, distinct_words, words_or_numerals

if TYPE_CHECKING:
    from typing import TypeVar

    from torch import Tensor

    _Ids = TypeVar("_Ids", bound=Tensor)

_FILE_DEFAULTS = _core.GroupingFileOptions()
_ENCODE_DEFAULTS = _core.EncodeOptions()
_RESERVING = configured(_core.EncodeOptions(), unknown="reserve")


class Grouping:
    """The group of each word, or of each token id. It never changes.

    `divgroup.group` makes one. `Grouping(group_of, words)` adopts groups made elsewhere. Ids
    stay as they are, and -1 takes the one after the highest; a matrix gives each word a row of
    different ids. Groupings are equal if they would save the same file.

    `grouping["cat"]` is a word's group, or a tuple of its groups, and `"cat" in grouping` says
    whether it has one. An integer stands for a token id, as in `encode`.

    Attributes:
        groups: The number of groups, C: the highest id, plus one.
        per_word: How many different groups each word has, K.
        entropy_bits: The entropy of the groups' shares of all tokens. It is None unless `group`
            made the grouping, since files hold no counts; `evaluate` measures any grouping.
        bound_bits: No grouping with these groups and pins has more entropy. None likewise.
        scans: How many the entropy search took. None likewise.
        mean_intra_distance: The diversity reached, if `group` was given vectors.
        conditional_entropy_bits: The entropy of a group given the source or the neighbour, if
            `group` balanced each source or used "context".
        conditional_bound_bits: The upper bound on that.
        fresh_entropy_bits, fresh_conditional_entropy_bits: After `freeze=True`, what the same
            options reach without `init`.
        new_words, moved_words, moved_share, dropped_words: How it differs from `init`. The share
            is of the tokens.
        summary: The text that `divgroup group` prints.

    Example:
        >>> grouping = divgroup.Grouping([0, 1, 1], ["the", "cat", "ran"])
        >>> grouping["cat"], grouping.members(1), "dog" in grouping
        (1, ['cat', 'ran'], False)
    """

    __module__ = "divgroup"  # the name in pickles

    groups: int
    per_word: int
    entropy_bits: float | None = None
    bound_bits: float | None = None
    scans: int | None = None
    mean_intra_distance: float | None = None
    conditional_entropy_bits: float | None = None
    conditional_bound_bits: float | None = None
    fresh_entropy_bits: float | None = None
    fresh_conditional_entropy_bits: float | None = None
    new_words: int | None = None
    moved_words: int | None = None
    moved_share: float | None = None
    dropped_words: int | None = None
    summary: str | None = None

    @untraced
    def __init__(self, group_of: ArrayLike, words: Iterable[Word] | None = None) -> None:
        given = to_numpy(group_of)
        is_noise = given == -1
        ids = whole_numbers("group_of", np.where(is_noise, 0, given) if is_noise.any() else given)
        if ids.ndim not in (1, 2):
            raise ValueError(
                "group_of must have one dimension, or a row for each word, "
                f"not the shape {ids.shape}"
            )
        if not ids.size:
            raise ValueError("a grouping needs at least one word")
        if ids.max() >= _core.MOST_WORDS:
            raise ValueError(f"the group id {ids.max()} is too large; number the groups from 0")
        narrow = ids.astype(np.uint32)
        narrow[is_noise] = _core.NO_GROUP
        names = _core.Words.numerals(len(ids)) if words is None else distinct_words(words)
        native = _core.Grouping(names, narrow.ravel(), ids.size // len(ids))
        self._adopt(native, has_words=words is not None)

    def _adopt(self, native: _core.Grouping, has_words: bool) -> Grouping:
        self._native = native
        words = native.words if has_words else None
        return self._set(native.group_of, native.per_word, native.groups, words)

    def _set(
        self, ids: NDArray[np.uint32], per_word: int, groups: int, words: _core.Words | None
    ) -> Grouping:
        self._group_of = ids if per_word == 1 else ids.reshape(-1, per_word)
        self.per_word = per_word
        self.groups = groups
        self._words = words
        return self

    @cached_property
    def _native(self) -> _core.Grouping:
        """The grouping as a file holds it, where the word of an id is its decimal numeral."""
        words = words_or_numerals(self._words, len(self))
        return _core.Grouping(words, self._group_of.ravel(), self.per_word)

    @cached_property
    def _encoder(self) -> _core.Encoder:
        return _core.Encoder(self._native)

    @classmethod
    def load(
        cls,
        path: FilePath,
        *,
        format: str = _FILE_DEFAULTS.format,
        columns: Columns | None = None,
        progress: Progress | None = None,
    ) -> Grouping:
        """Read a grouping file or a .npy array. The words 0, 1, 2 and so on are token ids.

        `format` and `columns` are as for `--grouping-format` and `--columns`.
        """
        options = configured(
            _core.GroupingFileOptions(), format=format, columns=columns_text(columns)
        )
        return cls._read(path, options, execution(progress=progress))

    @classmethod
    def _read(
        cls, path: FilePath, options: _core.GroupingFileOptions, how: _core.Execution
    ) -> Grouping:
        native = _core.read_grouping(os.fspath(path), options, how)
        return cls.__new__(cls)._adopt(
            native, has_words=native.words != _core.Words.numerals(len(native.words))
        )

    def save(self, path: FilePath, *, keepdims: bool = False) -> None:
        """Write `word<TAB>group`, or `id<TAB>group`, lines, with a cell for each group.

        A name that ends in .npy gets an int32 array with a row for each token id. With one group a
        word that is a vector, or a column under `keepdims`. The file is whole or not there.
        """
        _core.write_grouping(self._native, os.fspath(path), bool(keepdims), execution())

    def save_marian_vocabulary(
        self, path: FilePath, *, prefix: str = _ENCODE_DEFAULTS.prefix
    ) -> None:
        """Write the .fsv file that Marian needs to read `encode_file(..., format="marian")`."""
        _core.write_marian_vocabulary(self._native, prefix, os.fspath(path), execution())

    @cached_property
    @untraced
    def group_of(self) -> NDArray[np.int32]:
        """The group of each word in `words`, or of each token id, as a read-only array.

        With several groups a word, it is a matrix with a row for each word.
        """
        return read_only_copy(self._group_of, np.int32)

    @cached_property
    def words(self) -> tuple[str, ...] | None:
        """The words in vocabulary order, or None for a grouping of token ids."""
        return None if self._words is None else tuple(self._words.to_list())

    @cached_property
    def _members(self) -> _core.Members:
        return _core.Members(self._native)

    @cached_property
    @untraced
    def sizes(self) -> NDArray[np.int32]:
        """How many words each group has, as a read-only array."""
        return read_only_copy(self._members.sizes, np.int32)

    @untraced
    def members(self, group: int) -> list[Any]:
        """Return the words of a group, or its token ids, in the order of their rows."""
        rows = self._members.of(whole("group", group))
        return rows if self.words is None else [self.words[row] for row in rows]

    def _groups_of(self, token: object) -> list[int] | None:
        if isinstance(token, Word):
            ids = self._encoder.encode_words([token], _RESERVING, False)[0]
        elif isinstance(token, SupportsIndex) and 0 <= operator.index(token) < len(self):
            ids = self._encode_ids([operator.index(token)], _RESERVING).ravel().tolist()
        else:
            return None
        return None if ids[0] == self.groups else ids

    def __getitem__(self, token: Word | int) -> Any:
        if (ids := self._groups_of(token)) is None:
            raise KeyError(token)
        return ids[0] if self.per_word == 1 else tuple(ids)

    def __contains__(self, token: object) -> bool:
        return self._groups_of(token) is not None

    def __iter__(self) -> Iterator[Any]:
        return iter(range(len(self)) if self.words is None else self.words)

    @overload
    def encode(
        self,
        tokens: Word | list[Any] | tuple[Any, ...],
        *,
        unknown: str = ...,
        ignore_index: int | None = ...,
        split: bool | None = ...,
    ) -> list[Any]: ...
    @overload
    def encode(
        self,
        tokens: NDArray[Any],
        *,
        unknown: str = ...,
        ignore_index: int | None = ...,
        split: bool | None = ...,
    ) -> NDArray[np.int64]: ...
    @overload
    def encode(
        self, tokens: int, *, unknown: str = ..., ignore_index: int | None = ...
    ) -> int | Any: ...
    @overload
    def encode(
        self, tokens: _Ids, *, unknown: str = ..., ignore_index: int | None = ...
    ) -> _Ids: ...

    @untraced
    def encode(
        self,
        tokens: Any,
        *,
        unknown: str = _ENCODE_DEFAULTS.unknown,
        ignore_index: int | None = None,
        split: bool | None = None,
    ) -> Any:
        """Replace tokens by their groups. With several a word, the result has a last axis for them.

        Args:
            tokens: Text, which is split at ASCII white space and gives a list. Or words or token
                ids in a list, nested lists, an array or a tensor, which give the same shape, type
                of container and device. An id is an index into `group_of`.
            unknown: What a word or id that is not in the grouping becomes: "reserve" gives the id
                `groups`, "hash" one of the groups, and "error" a ValueError. "auto" is "reserve",
                but refuses what cannot be the grouping's own: a word if it is of token ids, and an
                id past `len(grouping)` if it is of words.
            ignore_index: An id that stays as it is, such as -100 in a loss's targets.
            split: Whether the strings of a list are lines, which each give a list, or words. By
                default they are words, and an unknown one that holds white space is a ValueError.

        Example:
            >>> divgroup.Grouping([0, 1, 1], ["the", "cat", "ran"]).encode("the dog ran")
            [0, 2, 1]
            >>> divgroup.Grouping([0, 1, 1]).encode([[2, 0, -100]], ignore_index=-100)
            [[1, 0, -100]]
        """
        policy = _core.EncodeOptions()
        policy.unknown = str(unknown)
        encode = partial(self.encode, unknown=unknown, ignore_index=ignore_index, split=split)
        if isinstance(tokens, Word):
            return self._by_token(self._encoder.encode_text(tokens, policy))
        if is_tensor(tokens):
            groups = self._encode_ids(tokens, policy, ignore_index)
            return sys.modules["torch"].from_numpy(groups).to(tokens.device)
        if isinstance(tokens, np.ndarray):
            if tokens.dtype.kind in "iuf":
                return self._encode_ids(tokens, policy, ignore_index)
            encoded = np.array(encode(tokens.tolist()), np.int64)
            return encoded if tokens.size else encoded.reshape(tokens.shape + self._row_shape)
        if not isinstance(tokens, Iterable):
            return self._encode_ids(tokens, policy, ignore_index).tolist()
        if isinstance(tokens, Mapping):
            raise TypeError("cannot encode a mapping; of a tokenizer's output, pass its input_ids")
        items = list(tokens)
        if not items:
            return []
        if isinstance(items[0], Word) and not split:
            ids, line = self._encoder.encode_words(items, policy, split is None)
            if line is not None:
                raise ValueError(
                    f"{items[line]!r} may be a line or an unknown word; for lines, call "
                    "`encode(tokens, split=True)`, and for words `encode(tokens, split=False)`"
                )
            return self._by_token(ids)
        if isinstance(items[0], Iterable):
            return [encode(item) for item in items]
        return self._encode_ids(items, policy, ignore_index).tolist()

    @property
    def _row_shape(self) -> tuple[int, ...]:
        return self._group_of.shape[1:]

    def _by_token(self, ids: list[int]) -> list[Any]:
        if self.per_word == 1:
            return ids
        return [ids[at : at + self.per_word] for at in range(0, len(ids), self.per_word)]

    def _encode_ids(
        self, tokens: Any, policy: _core.EncodeOptions, ignore_index: int | None = None
    ) -> NDArray[np.int64]:
        if ignore_index is not None:
            given = to_numpy(tokens)
            is_kept = given != operator.index(ignore_index)
            passed = np.full(given.shape + self._row_shape, ignore_index, np.int64)
            passed[is_kept] = self._encode_ids(given[is_kept], policy)
            return passed
        if self._ids_are_ambiguous:
            raise ValueError(
                "this grouping's words are numbers, so an id could mean a word or its position; "
                "encode them as strings, or group an array of counts indexed by id"
            )
        ids = whole_numbers("token ids", tokens)
        if policy.unknown == "auto" and self._words is not None:
            self._check_are_rows(ids)
        is_unknown = ids >= len(self)
        positions = np.where(is_unknown, 0, ids.view(np.int64))
        groups = np.array(self._group_of[positions], np.int64)
        if is_unknown.any():
            numerals = [str(id_) for id_ in ids[is_unknown]]
            # A vocabulary of words may hold these numerals, but no text holds a word with a space.
            names = numerals if self._words is None else [f"id {id_}" for id_ in numerals]
            groups[is_unknown] = self._by_token(self._encoder.encode_words(names, policy, False)[0])
        return groups

    def _check_are_rows(self, ids: NDArray[np.uint64]) -> None:
        """One past the last row may stand for unknown words. Larger ids are a tokenizer's."""
        if ids.size and ids.max() > len(self) and not self._native.words.is_numerals:
            raise ValueError(
                f"the id {ids.max()} is no position among this grouping's {len(self):,} words; "
                "for a tokenizer's ids, group `divgroup.count(ids=...)`, or encode its tokens as "
                'strings. If the ids are positions in `words`, give `unknown="reserve"`'
            )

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
        format: str = _ENCODE_DEFAULTS.format,
        unknown: str = _ENCODE_DEFAULTS.unknown,
        prefix: str = _ENCODE_DEFAULTS.prefix,
        corpus_format: str = DEFAULT_CORPUS_FORMAT,
        field: str | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Encode a corpus line by line, as `divgroup encode` does.

        `format` is "groups", "concat", "marian", "opennmt" or "sockeye", and `prefix` goes before
        each id. With several groups a word, "sockeye" writes `ids.1.txt`, `ids.2.txt` and so on for
        the output `ids.txt`. `corpus_format` and `field` are as for `count`.
        """
        options = configured(_core.EncodeOptions(), format=format, unknown=unknown, prefix=prefix)
        inputs = _core.Inputs(encoder=self._encoder)
        inputs.corpora, inputs.corpus_options = [corpus], corpus_options(corpus_format, field)
        _core.encode(inputs, options, output, execution(threads=threads, progress=progress))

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
        each = "" if self.per_word == 1 else f", {self.per_word:,} each"
        return f"<divgroup.Grouping of {len(self):,} {kind} in {self.groups:,} groups{each}>"

    def __getstate__(self) -> dict[str, Any]:
        state = {
            "format": _pickling.FORMAT,
            "words": None if self._words is None else _pickling.pack_words(self._words),
            "group_of": _pickling.pack_numbers(self._group_of),
            **{name: getattr(self, name) for name in _KEPT},
        }
        if self.per_word > 1:
            state.update(format=_pickling.LATEST_FORMAT, per_word=self.per_word)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickling.check_format(state)
        group_of = _pickling.unpack_numbers(state["group_of"]).astype(np.uint32)
        group_of.flags.writeable = False
        words = None if state["words"] is None else _pickling.unpack_words(state["words"])
        self._set(group_of, state.get("per_word", 1), int(group_of.max()) + 1, words)
        vars(self).update({name: state.get(name) for name in _KEPT})


# What `group` measured, which pickles keep. Those of version 0.1 have only the first two.
_KEPT = [name for name in Grouping.__annotations__ if name not in ("groups", "per_word")]


def resolve_grouping(grouping: Grouping | FilePath, how: _core.Execution) -> Grouping:
    """Take a grouping or the path of one."""
    if isinstance(grouping, Grouping):
        return grouping
    return Grouping._read(grouping, _FILE_DEFAULTS, how)
