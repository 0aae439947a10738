"""Keeps torch.compile out of our calls, which run in the extension and cannot be traced."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def untraced(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Whoever compiles has imported torch._dynamo, so we never need to."""
    disabled: Callable[_Arguments, _Result] | None = None

    @functools.wraps(function)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        nonlocal disabled
        if disabled is None and "torch._dynamo" in sys.modules:
            disabled = sys.modules["torch._dynamo"].disable(function)
        return (disabled or function)(*arguments, **keywords)

    return call
