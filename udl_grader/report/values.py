"""Formats values and arguments as short text."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from udl_grader.protocol.serialization import Opaque
from udl_grader.report.text import truncate_text

_MAX_ITEMS = 14
_MAX_LENGTH = 800


def format_value(value: Any) -> str:
    """Return `value` as text of at most a few lines."""
    return truncate_text(_format_nested(value, 0), _MAX_LENGTH)


def format_arguments(arguments: Iterable[tuple[str, Any]]) -> list[str]:
    """Return `name=value` on one line for each of `arguments`."""
    return [f"{name}={' '.join(format_value(value).split())}" for name, value in arguments]


def _join_items(texts: list[str], total_count: int) -> str:
    return ", ".join(texts if len(texts) == total_count else [*texts, "..."])


def _format_nested(value: Any, depth: int) -> str:
    if isinstance(value, np.ndarray):
        if not value.size or value.ndim > 4:
            return f"<array of shape {value.shape}>"
        formatters: Any = {"float_kind": "{:.6g}".format, "int_kind": str}
        return np.array2string(value, 60, separator=", ", threshold=30, formatter=formatters)
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    if isinstance(value, Opaque):
        return f"<{value.kind}>"
    if isinstance(value, list | tuple | dict) and depth > 2:
        return "..."
    if isinstance(value, list | tuple):
        texts = [_format_nested(item, depth + 1) for item in value[:_MAX_ITEMS]]
        return ("[{}]" if isinstance(value, list) else "({})").format(
            _join_items(texts, len(value))
        )
    if isinstance(value, dict):
        pairs = [
            f"{_format_nested(k, 3)}: {_format_nested(v, depth + 1)}"
            for k, v in list(value.items())[:_MAX_ITEMS]
        ]
        return f"{{{_join_items(pairs, len(value))}}}"
    if callable(value):
        return str(getattr(value, "__name__", "function"))
    return repr(value[:_MAX_LENGTH]) if isinstance(value, str) else str(value)
