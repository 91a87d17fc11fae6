"""Compares what an answer returned, which may be any value, with the expected value."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from udl_grader.checks.coercion import (
    describe_shape,
    format_shape_predicate,
    format_subject,
    items,
    require_finite,
    to_real_array,
)
from udl_grader.model.wrong import Comparison, Wrong

_ZERO_ATOL = 1e-7
"""The absolute tolerance for a value that should be exactly zero, and so has no scale."""
_RTOL_BY_ITEMSIZE = {4: 1e-4, 2: 1e-2}


class Tolerance(NamedTuple):
    """How far a result may differ from the expected value."""

    rtol: float = 1e-6
    """Relative to the expected entry plus the largest in its array."""
    atol: float = 0.0
    squeeze: bool = False
    """Whether axes of length one are ignored, so that a column is accepted for a vector."""
    nan_matches: bool = False
    wildcard: float | None = None
    """An expected entry that any value matches."""


class Comparator:
    """Compares results within a tolerance. `part_names` names the parts of a tuple."""

    def __init__(self, tolerance: Tolerance, part_names: Sequence[str] = ()) -> None:
        self.shape_remarks: list[str] = []
        """A remark for each result that was accepted with a different shape."""
        self._tolerance, self._part_names = tolerance, part_names

    def require_match(self, actual: Any, expected: Any) -> None:
        """Raise `Wrong` unless the values match, describing the first part that differs."""
        failures = []
        for name, actual_part, expected_part in self.pair_leaves(actual, expected):
            try:
                self._match_leaf(name, actual_part, expected_part)
            except Wrong as wrong:
                failures.append((name, wrong))
        if failures:
            (_, first), others = failures[0], [name for name, _ in failures[1:]]
            listed = ", ".join(others[:10]) + (" and more" if others[10:] else "")
            raise Wrong(f"{first} Also wrong: {listed}.", first.comparison) if others else first

    def is_match(self, actual: Any, expected: Any) -> bool:
        """Return whether `actual` matches `expected`."""
        try:
            self.require_match(actual, expected)
        except Wrong:
            return False
        return True

    def conform_result(self, actual: Any, template: Any, name: str = "") -> Any:
        """Return `actual` as finite floats, in the structure and shapes of `template`."""
        if _is_nested(template):
            return [
                self.conform_result(actual_part, part, n)
                for n, actual_part, part in self._split_parts(actual, template, name)
            ]
        array = self._coerce_shape(name, actual, np.asarray(template)).astype(float)
        return require_finite(array, name)[()]

    def pair_leaves(self, actual: Any, expected: Any, name: str = "") -> list[tuple[str, Any, Any]]:
        """Return the name, the actual value and the expected value of each innermost part."""
        if not _is_nested(expected):
            return [(name, actual, expected)]
        parts = self._split_parts(actual, expected, name)
        return [
            leaf
            for part, actual_part, expected_part in parts
            for leaf in self.pair_leaves(actual_part, expected_part, part)
        ]

    def _split_parts(self, actual: Any, expected: Any, name: str) -> list[tuple[str, Any, Any]]:
        if isinstance(expected, dict):
            if not isinstance(actual, dict) or actual.keys() != expected.keys():
                message = f"{format_subject(name)} is not a dict with the expected keys."
                raise Wrong(message, Comparison(name, expected, actual))
            return [(f"{name or 'result'}[{k!r}]", actual[k], v) for k, v in expected.items()]
        labels = [f"{name or 'result'}[{index}]" for index in range(len(expected))]
        has_names = not name and len(self._part_names) == len(expected)
        parts = items(actual, self._part_names if has_names else labels, name)
        return list(zip(self._part_names if has_names else labels, parts, expected, strict=True))

    def _coerce_shape(self, name: str, actual: Any, expected_array: NDArray[Any]) -> NDArray[Any]:
        actual_array = to_real_array(actual, name)
        if actual_array.shape == expected_array.shape:
            return actual_array
        message = (
            f"{format_subject(name)} {format_shape_predicate(actual_array.shape)}, expected "
            f"{describe_shape(expected_array.shape)}."
        )
        if not _is_equivalent_shape(
            actual_array.shape, expected_array.shape, self._tolerance.squeeze
        ):
            raise Wrong(message, Comparison(name, expected_array, actual_array))
        if not self._tolerance.squeeze:
            self.shape_remarks.append(message)
        return actual_array.reshape(expected_array.shape)

    def _match_leaf(self, name: str, actual: Any, expected: Any) -> None:
        if _is_same_array(actual, expected):
            return
        comparison = Comparison(name, expected, actual)
        if expected is None or isinstance(expected, str):
            if type(actual) is not type(expected) or actual != expected:
                raise Wrong(f"{format_subject(name)} differs from the expected value.", comparison)
            return
        expected_array = to_real_array(expected, name)
        actual_array = self._coerce_shape(name, actual, expected_array)
        is_close = self.compare_entries(actual_array, expected_array)
        if is_close.all():
            return
        if not expected_array.ndim:
            raise Wrong(
                f"{format_subject(name)} "
                f"{_format_difference(actual_array[()], expected_array[()])}.",
                comparison,
            )
        index = tuple(map(int, np.argwhere(~is_close)[0]))
        raise Wrong(
            f"{format_subject(name)} is wrong in {is_close.size - is_close.sum()} of "
            f"{is_close.size} entries: "
            f"entry {list(index)} "
            f"{_format_difference(actual_array[index], expected_array[index])}.",
            comparison,
        )

    def compare_entries(
        self, actual_array: NDArray[Any], expected_array: NDArray[Any]
    ) -> NDArray[np.bool_]:
        """Return a mask of the entries of `actual_array` that are within the tolerance."""
        rtol, atol, _, nan_matches, wildcard = self._tolerance
        if wildcard and (expected_array == wildcard).any():
            expected_array = np.where(expected_array == wildcard, actual_array, expected_array)
        is_close: NDArray[np.bool_] = np.asarray(actual_array == expected_array)
        if (actual_array.dtype.kind != "f" and expected_array.dtype.kind != "f") or is_close.all():
            return is_close
        if expected_array.dtype.kind != "f":
            rtol = min(rtol, 1e-9)  # a count that was computed in floats
        if actual_array.dtype.kind == "f":
            rtol = max(rtol, _RTOL_BY_ITEMSIZE.get(actual_array.itemsize, 0))
        size = np.abs(expected_array, dtype=float)
        is_finite = np.isfinite(size)
        scale = size.max(initial=0, where=is_finite)
        allowed_error = rtol * (size + scale) + (atol if scale else max(atol, _ZERO_ATOL))
        is_close |= is_finite & (
            np.abs(np.subtract(actual_array, expected_array, dtype=float)) <= allowed_error
        )
        if nan_matches:
            is_close |= np.isnan(actual_array) & np.isnan(size)
        return is_close


def _is_same_array(actual: Any, expected: Any) -> bool:
    """Return whether the arrays are exactly equal, which is the usual case and is fast."""
    if type(actual) is not np.ndarray or type(expected) is not np.ndarray:
        return False
    return actual.shape == expected.shape and not np.count_nonzero(actual != expected)


def _is_nested(expected: Any) -> bool:
    """Return whether `expected` has parts. A list of plain numbers is compared as an array."""
    if isinstance(expected, list):
        return not all(isinstance(item, int | float | np.number) for item in expected)
    return isinstance(expected, tuple | dict)


def _is_equivalent_shape(
    first_shape: tuple[int, ...], second_shape: tuple[int, ...], squeeze: bool
) -> bool:
    """Return whether the shapes differ only in axes of length one that do not matter.

    A leading axis of length one never changes how an array broadcasts. A later one does.
    """
    if squeeze or math.prod(first_shape) == 1:
        return [n for n in first_shape if n != 1] == [n for n in second_shape if n != 1]
    return (1,) * len(second_shape) + first_shape == (1,) * len(first_shape) + second_shape


def _format_difference(actual: Any, expected: Any) -> str:
    """Return "is X, expected Y", with enough digits to distinguish the two."""
    if expected.dtype.kind != "f" and actual.dtype.kind != "f":
        return f"is {actual}, expected {expected}"
    digits = next((n for n in range(6, 17) if f"{actual:.{n}g}" != f"{expected:.{n}g}"), 17)
    return f"is {actual:.{digits}g}, expected {expected:.{digits}g}"
