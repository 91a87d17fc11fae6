"""Converts a result, which may be any value, to numbers. A result that cannot be is `Wrong`.

In each function, `name` is what the failure message calls the value.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from udl_grader.model.wrong import Wrong
from udl_grader.protocol.serialization import Opaque


def to_real_array(value: Any, name: str = "") -> NDArray[Any]:
    """Return `value` as an array of real numbers."""
    if _has_text(value):  # NumPy would pad every entry to the longest string
        raise Wrong(_describe_non_numeric(value, name))
    try:
        array = np.asarray(value)
    except ValueError:
        array = _convert_ragged_list(value, name)
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind == "c":
        if array.imag.any():
            raise Wrong(f"{format_subject(name)} contains complex numbers, expected real ones.")
        return array.real
    if array.dtype.kind == "O" and all(type(item) in (int, float) for item in array.flat):
        clamped = [max(-1e308, min(item, 1e308)) for item in array.flat]  # integers past 64 bits
        return np.array(clamped, float).reshape(array.shape)
    raise Wrong(_describe_non_numeric(value, name))


def array(value: Any, shape: Sequence[int | None], name: str = "") -> NDArray[np.float64]:
    """Return `value` as finite floats with `shape`, in which None stands for any length.

    A one-dimensional array is accepted for a row or a column, and the reverse.
    """
    actual = original = to_real_array(value, name)
    long_axes = [axis for axis, length in enumerate(shape) if length != 1]
    if actual.ndim != len(shape) and actual.squeeze().ndim <= len(long_axes) <= 1:
        actual = actual.reshape([-1 if axis in long_axes else 1 for axis in range(len(shape))])
    lengths = zip(actual.shape, shape, strict=False)
    if actual.ndim != len(shape) or any(
        expected_length not in (length, None) for length, expected_length in lengths
    ):
        shape_text = str(tuple(shape)).replace("None", "any")
        raise Wrong(
            f"{format_subject(name)} {format_shape_predicate(original.shape)}, expected shape "
            f"{shape_text}."
        )
    return require_finite(actual.astype(float), name)


def items(value: Any, names: Sequence[str], name: str = "") -> list[Any]:
    """Return `value` as a list with one part for each of `names`."""
    if (isinstance(value, list | tuple) and not isinstance(value, Opaque)) or (
        isinstance(value, np.ndarray) and len(value) == len(names)
    ):
        parts = list(value)
    elif value is None:
        raise Wrong(_describe_non_numeric(value, name))
    else:
        parts = [value]
    if len(parts) != len(names):
        names_text = "" if "[" in "".join(names) else f" ({', '.join(names)})"
        count_text = f"{len(parts)} part{'' if len(parts) == 1 else 's'}"
        raise Wrong(f"{format_subject(name)} has {count_text}, expected {len(names)}{names_text}.")
    return parts


def _has_text(value: Any) -> bool:
    return any(map(_has_text, value)) if type(value) is list else isinstance(value, str | Opaque)


def _convert_ragged_list(value: Any, name: str) -> NDArray[Any]:
    """Return an array for a list that mixes numbers with one-element arrays."""

    def unwrap_item(item: Any) -> Any:
        if isinstance(item, list):
            return [unwrap_item(inner) for inner in item]
        return item.item() if isinstance(item, np.ndarray) and item.size == 1 else item

    try:
        return np.asarray(unwrap_item(value))
    except ValueError:
        raise Wrong(_describe_non_numeric(value, name)) from None


def _describe_non_numeric(value: Any, name: str) -> str:
    if value is None:
        return f"{name} is None." if name else "The result is None. Is a `return` missing?"
    if isinstance(value, Opaque):
        return f"{format_subject(name)} is an object of type {value.kind}, expected numbers."
    kinds: dict[type, str] = {str: "text", dict: "a dict"}
    kind = kinds.get(type(value), "a sequence whose items differ in shape or type")
    return f"{format_subject(name)} is {kind}, expected numbers."


def require_finite(values: NDArray[np.float64], name: str) -> NDArray[np.float64]:
    """Return `values`, or raise `Wrong` if they contain NaN or infinity."""
    if not np.isfinite(values).all():
        raise Wrong(f"{format_subject(name)} contains NaN or infinity.")
    return values


def format_subject(name: str) -> str:
    """Return the subject of a message about the part `name`."""
    return name or "The result"


def describe_shape(shape: tuple[int, ...]) -> str:
    """Return "a single number" or "shape (2, 3)"."""
    return f"shape {shape}" if shape else "a single number"


def format_shape_predicate(shape: tuple[int, ...]) -> str:
    """Return "is a single number" or "has shape (2, 3)", to follow a subject."""
    return f"{'has' if shape else 'is'} {describe_shape(shape)}"
