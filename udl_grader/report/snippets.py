"""Writes a failing call as Python that a student can run."""

import math
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

_MAX_SNIPPET_LENGTH, _LINE_WIDTH = 700, 88


class _NoLiteralError(Exception):
    pass


def create_snippet(
    function: str | None,
    arguments: Iterable[tuple[str, Any]],
    variables: Iterable[tuple[str, Any]],
    defined_names: Collection[str],
) -> str:
    """Return code that sets `variables` and calls `function`, or "" if none is short and exact.

    An argument with no name is passed by position. A function can be an argument if its name is in
    `defined_names`.
    """
    try:
        lines = [f"{name} = {_format_literal(value, defined_names)}" for name, value in variables]
        argument_texts = [
            (f"{name}=" if name else "") + _format_literal(value, defined_names)
            for name, value in arguments
        ]
    except _NoLiteralError:
        return ""
    if function:
        lines.append(f"{function}(")
        for text in argument_texts:
            if len(lines[-1]) + len(text) > _LINE_WIDTH:
                lines[-1:] = lines[-1].rstrip(), "    "
            lines[-1] += f"{text}, "
        lines[-1] = lines[-1].removesuffix(", ") + ")"
    snippet = "\n".join(lines)
    return snippet if len(snippet) <= _MAX_SNIPPET_LENGTH else ""


def _format_literal(value: Any, defined_names: Collection[str]) -> str:
    match value:
        case np.ndarray() if 0 < value.size <= _MAX_SNIPPET_LENGTH // 3:
            dtype_text = "" if value.dtype in (float, int, bool) else f", np.{value.dtype.name}"
            return f"np.array({_format_literal(value.tolist(), defined_names)}{dtype_text})"
        case np.generic():
            return _format_literal(value.item(), defined_names)
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case None | int() | float() | str():
            return repr(value)
        case list() | tuple() if len(value) <= _MAX_SNIPPET_LENGTH // 3:
            parts = ", ".join(_format_literal(item, defined_names) for item in value)
            return (
                f"[{parts}]"
                if isinstance(value, list)
                else f"({parts}{',' if len(value) == 1 else ''})"
            )
        case np.ufunc() if hasattr(np, value.__name__):
            return f"np.{value.__name__}"
    if callable(value) and getattr(value, "__name__", None) in defined_names:
        return str(value.__name__)
    raise _NoLiteralError
