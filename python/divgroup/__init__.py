"""Split a vocabulary into groups of dissimilar words.

The PyTorch layers are in `divgroup.torch`, and diverse beam search is in `divgroup.decoding`.

Example:
    >>> vocabulary = divgroup.count(lines=["the cat sat", "the dog sat", "the end"])
    >>> divgroup.group(vocabulary, groups=3).encode("the cat sat")
    [0, 2, 1]
"""

# NumPy loads the environment's own libstdc++. Our extension would take the system's, which is too
# old for a later import of conda's PyTorch.
import numpy as _numpy  # noqa: F401

from ._batch import farthest_first_batch
from ._core import VERSION as _VERSION
from ._count import count
from ._count_tokens import count_tokens
from ._devices import CheckResult, Devices, Gpu, check_devices, devices
from ._evaluate import evaluate
from ._group import group
from ._grouping import Grouping
from ._medoids import Medoids, medoids
from ._order import Coreset, coreset, farthest_first
from ._scores import load_scores
from ._select import Selection, Selector, greedy_map, select
from ._sweep import sweep
from ._vectors import Vectors
from ._vocabulary import Vocabulary

__all__ = [
    "CheckResult",
    "Coreset",
    "Devices",
    "Gpu",
    "Grouping",
    "Medoids",
    "Selection",
    "Selector",
    "Vectors",
    "Vocabulary",
    "check_devices",
    "coreset",
    "count",
    "count_tokens",
    "devices",
    "evaluate",
    "farthest_first",
    "farthest_first_batch",
    "greedy_map",
    "group",
    "load_scores",
    "medoids",
    "select",
    "sweep",
]
__version__ = _VERSION
