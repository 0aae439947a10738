# The extension module that python/bindings/ defines. It is private to the package.

import enum
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | bytes | PathLike[str]
_Counts: TypeAlias = NDArray[np.uint64]
_Indices: TypeAlias = NDArray[np.uint32]

VERSION: str
MOST_WORDS: int
MOST_TOKENS: int
NONE: int  # kNoWord and kNoGroup

# Python names the members of these only by string.
class DeviceError(RuntimeError): ...
class Device(enum.Enum): ...  # type: ignore[misc]
class EncodeFormat(enum.Enum): ...  # type: ignore[misc]
class Method(enum.Enum): ...  # type: ignore[misc]
class Metric(enum.Enum): ...  # type: ignore[misc]
class NumberType(enum.Enum): ...  # type: ignore[misc]
class OperationKind(enum.Enum): ...  # type: ignore[misc]
class SelectMethod(enum.Enum): ...  # type: ignore[misc]
class TableFormat(enum.Enum): ...  # type: ignore[misc]
class TokenSimilarity(enum.Enum): ...  # type: ignore[misc]
class UnknownWords(enum.Enum): ...  # type: ignore[misc]
class VectorsFormat(enum.Enum): ...  # type: ignore[misc]

class Execution:
    def __init__(
        self,
        device: Device,
        threads: int,
        gpu: int,
        gpu_memory: int,
        progress: Callable[[str, int, int], object] | None,
        warn: Callable[[str], None],
        poll_signals: bool,
    ) -> None: ...

class Words:
    @staticmethod
    def of(words: Iterable[str | bytes], /) -> Words: ...
    @staticmethod
    def numerals(size: int, /) -> Words: ...
    @staticmethod
    def unpack(joined: bytes, ends: _Counts, /) -> Words: ...
    def pack(self) -> tuple[bytes, _Counts]: ...
    def to_list(self) -> list[str]: ...
    def find_all(self, words: Words, /) -> _Indices: ...
    def __len__(self) -> int: ...

class Vocabulary:
    def __init__(self, words: Words, counts: _Counts, /) -> None: ...
    @property
    def words(self) -> Words: ...
    @property
    def counts(self) -> _Counts: ...
    @property
    def total(self) -> int: ...

def count_words(corpora: Sequence[_Path], execution: Execution, /) -> Vocabulary: ...
def count_lines(lines: Iterable[str | bytes], execution: Execution, /) -> Vocabulary: ...
def merge(parts: Sequence[Vocabulary], execution: Execution, /) -> Vocabulary: ...
def prune(vocabulary: Vocabulary, min_count: int, max_words: int, /) -> Vocabulary: ...
def read_counts(path: _Path, format: TableFormat, execution: Execution, /) -> Vocabulary: ...
def write_counts(vocabulary: Vocabulary, path: _Path, /) -> None: ...

class Vectors:
    @staticmethod
    def of(matrix: NDArray[Any], type: NumberType, execution: Execution, /) -> Vectors: ...
    def select(self, rows: _Indices, /) -> Vectors: ...
    @property
    def dimensions(self) -> int: ...
    @property
    def missing(self) -> int: ...
    def __len__(self) -> int: ...

def read_vectors(
    path: _Path, words: _Path, format: VectorsFormat, execution: Execution, /
) -> tuple[Words, Vectors]: ...
def check_join(words: Words, table_words: Words, /) -> None: ...
def mean_intra_distance(vectors: Vectors, grouping: Grouping, /) -> float | None: ...

class OrderOptions:
    first: int | None
    limit: int
    seed: int
    metric: Metric
    radius: float | None
    assign: bool
    def set_start(self, rows: _Indices, /) -> None: ...

def coreset(
    vectors: Vectors, options: OrderOptions, execution: Execution, /
) -> tuple[_Indices, NDArray[np.float64], _Indices]: ...
def coreset_on_gpu(
    capsule: object, type: NumberType, options: OrderOptions, execution: Execution, /
) -> tuple[_Indices, NDArray[np.float64], _Indices]: ...
def read_order(path: _Path, words: Words, execution: Execution, /) -> _Indices: ...

class Grouping:
    def __init__(self, words: Words, group_of: _Indices, /) -> None: ...
    @property
    def words(self) -> Words: ...
    @property
    def group_of(self) -> _Indices: ...
    @property
    def groups(self) -> int: ...
    def groups_for(self, words: Words, /) -> _Indices: ...

def read_grouping(path: _Path, format: TableFormat, execution: Execution, /) -> Grouping: ...
def write_grouping(grouping: Grouping, path: _Path, /) -> None: ...

class GroupOptions:
    method: Method
    groups: int | None
    seed: int
    metric: Metric
    tolerance: float
    effort: int
    entropy_slack: float

def group(
    counts: _Counts,
    vectors: Vectors | None,
    words: Words | None,
    options: GroupOptions,
    pinned: _Indices,
    initial: _Indices,
    execution: Execution,
) -> tuple[_Indices, int, float, float]: ...

class Encoder:
    def __init__(self, grouping: Grouping, /) -> None: ...
    def encode_text(self, text: str | bytes, unknown: UnknownWords, /) -> list[int]: ...
    def encode_words(self, words: Iterable[str | bytes], unknown: UnknownWords, /) -> list[int]: ...
    def encode_file(
        self,
        corpus: _Path,
        output: _Path,
        format: EncodeFormat,
        unknown: UnknownWords,
        prefix: str,
        execution: Execution,
        /,
    ) -> None: ...

class Operation:
    kind: OperationKind
    word: int
    group: int
    other_word: int
    gain_bits: float

class CountedGrouping:
    @property
    def words(self) -> Words: ...
    @property
    def unknown_tokens(self) -> int: ...

def join_counts(grouping: Grouping, vocabulary: Vocabulary, /) -> CountedGrouping: ...
def evaluate_balance(
    joined: CountedGrouping, grouping: Grouping, /
) -> tuple[float, float, _Counts, _Indices]: ...
def evaluate_corpus(
    grouping: Grouping, corpora: Sequence[_Path], execution: Execution, /
) -> tuple[Vocabulary, dict[str, tuple[int, int]]]: ...
def scan(
    joined: CountedGrouping, groups: int, execution: Execution, /
) -> tuple[Operation | None, Operation | None]: ...

_Selection: TypeAlias = tuple[list[int], float, float | None, float | None, bool, int]

class DipsOptions:
    def __init__(
        self,
        lambda_: float,
        l1: float,
        l2: float,
        d1: float,
        d2: float,
        alpha: float,
        beta: float,
        facility_location: bool,
        /,
    ) -> None: ...

class SelectOptions:
    def __init__(
        self,
        method: SelectMethod,
        k: int,
        similarity: TokenSimilarity,
        sigma: float,
        dips: DipsOptions,
        sample: bool,
        seed: int,
        /,
    ) -> None: ...
    def check(self) -> None: ...

class Selector:
    def __init__(self, vectors: Vectors = ..., /) -> None: ...
    @staticmethod
    def named(words: Words, vectors: Vectors, /) -> Selector: ...
    def select_texts(
        self, source: Any, candidates: Any, options: SelectOptions, k: int, /
    ) -> _Selection: ...
    def select_words(
        self, source: Any, candidates: Any, options: SelectOptions, k: int, /
    ) -> _Selection: ...
    def select_ids(
        self, source: Any, candidates: Any, options: SelectOptions, k: int, /
    ) -> _Selection: ...

def greedy_map(kernel: NDArray[np.float64], k: int, /) -> list[int]: ...
