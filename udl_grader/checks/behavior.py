"""Tests whether an answer behaves like a known function, such as a stub or a named mistake."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from udl_grader.checks.comparison import Comparator, Tolerance
from udl_grader.model.case import Call
from udl_grader.model.exercise import Function, Trial

ANYTHING = -1.23456789e300
"""In the result of a placeholder or a mistake, an entry that any value matches."""
_BEHAVIOR_TOLERANCE = Tolerance(rtol=1e-5, squeeze=True, nan_matches=True, wildcard=ANYTHING)


def behaves_like(
    trial: Trial, function: Function, calls: Iterable[Call] | None = None, atol: float = 0
) -> bool:
    """Return whether the answer gave what `function` gives, from the same random numbers.

    It must agree on each of `calls`, by default all of the trial's, and must have returned on at
    least one. Two calls that raise the same type of exception agree. `atol` is an absolute
    tolerance, for results that are approximate.
    """
    # The failing call goes first, since most functions differ there.
    ordered = sorted(
        trial.calls if calls is None else calls, key=lambda call: call is not trial.current
    )
    has_returned = any(not call.outcome.fault for call in ordered)
    return has_returned and all(_matches_call(trial, call, function, atol) for call in ordered)


def is_placeholder(trial: Trial) -> bool:
    """Return whether the answer gave what the notebook's stub gives, on every call."""
    placeholder = trial.exercise.placeholder
    if placeholder is None:
        return False
    if callable(placeholder):
        return behaves_like(trial, placeholder)
    return all(not c.outcome.fault and _is_filled_with(c.value, placeholder) for c in trial.calls)


def _matches_call(trial: Trial, call: Call, function: Function, atol: float) -> bool:
    fault = call.outcome.fault
    try:
        expected = trial.replay(function, call)
    except Exception as error:
        return fault is not None and fault.kind == type(error).__name__
    return fault is None and is_close(call.value, expected, atol)


def is_close(actual: Any, expected: Any, atol: float = 0) -> bool:
    """Return whether the values are equal, apart from rounding and axes of length one."""
    try:
        return Comparator(
            _BEHAVIOR_TOLERANCE._replace(atol=atol) if atol else _BEHAVIOR_TOLERANCE
        ).is_match(actual, expected)
    except (TypeError, ValueError):  # the result of a wrong function may not be numeric
        return False


def _is_filled_with(value: Any, number: float) -> bool:
    if type(value) is list:
        return bool(value) and all(_is_filled_with(item, number) for item in value)
    return isinstance(value, np.ndarray | np.number | int | float) and bool(np.all(value == number))
