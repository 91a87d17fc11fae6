"""NumPy's type promotion for torch. Import this module only if the caller has imported torch."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

from udl_grader.tensors import is_tensor

_TorchFunctionMode: Any = import_module("torch.overrides").TorchFunctionMode
_IN_PLACE_NAME = r".*[^_]_|__set.*"


class PromoteToDouble(_TorchFunctionMode):  # type: ignore[misc]
    """A context in which an operation that rejects mixed dtypes is repeated in float64.

    A float32 network then runs in float64 when it receives float64 parameters, and its numerical
    derivatives gain nine digits.
    """

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        try:
            return function(*args, **kwargs)
        except RuntimeError:
            if "out" in kwargs or re.fullmatch(_IN_PLACE_NAME, function.__name__):
                raise  # An in-place operation would write to a temporary copy.
            return function(*_promote(args), **{k: _promote(v) for k, v in kwargs.items()})


def _promote(value: Any) -> Any:
    """Return `value` with its floating-point tensors converted to float64."""
    if type(value) in (list, tuple):
        return type(value)(map(_promote, value))
    return value.double() if is_tensor(value) and value.is_floating_point() else value
