"""Diagnoses a result that is the right one, transformed in the same way on every call."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from udl_grader import Case, Diagnosis, Evidence, Pair, is_close
from udl_plugins.diagnosers.messages import create_diagnosis, format_subject


def diagnose_flipped_sign(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result that is the negative of the right one."""
    if not evidence.explained_by(lambda pair: -pair.expected):
        return None
    text = (
        f"{format_subject(evidence)} correct except for the sign. A minus sign is missing, or a "
        "subtraction is reversed."
    )
    return create_diagnosis("sign_flipped", text, equation=evidence.exercise.equation)


def diagnose_transposition(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result that is the transpose of the right one."""
    if not evidence.explained_by(lambda pair: pair.expected.T):
        return None
    return create_diagnosis(
        "transposed", f"{format_subject(evidence)} transposed: rows and columns are swapped."
    )


def diagnose_mean_for_sum(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a mean in place of a sum, or the reverse.

    The factor must follow the size of an argument as that changes. Otherwise it could be any
    constant.
    """
    cases = [pair.case for pairs in evidence.wrong_parts.values() for pair in pairs]
    for index, name in enumerate(evidence.exercise.parameters if cases else ()):
        for axis in None, 0, -1:

            def get_size(case: Case, index: int = index, axis: int | None = axis) -> int:
                value = case.args[index] if index < len(case.args) else 1
                shape = getattr(value, "shape", (len(value),) if isinstance(value, list) else ())
                return math.prod(shape) if axis is None or not shape else int(shape[axis])

            if len({get_size(case) for case in cases} - {0}) < 2:
                continue
            if evidence.explained_by(lambda pair: pair.expected / get_size(pair.case)):
                text = (
                    f"{format_subject(evidence)} divided by the size of {name}. You compute a "
                    "mean, but "
                    "the task needs a sum."
                )
                return create_diagnosis("mean_for_sum", text, equation=evidence.exercise.equation)
            if evidence.explained_by(lambda pair: pair.expected * get_size(pair.case)):
                text = (
                    f"{format_subject(evidence)} multiplied by the size of {name}. You "
                    "compute a sum, "
                    "but the task needs a mean."
                )
                return create_diagnosis("sum_for_mean", text, equation=evidence.exercise.equation)
    return None


def diagnose_constant_factor(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result that is always the same multiple of the right one."""
    factor = _estimate_constant(evidence, np.divide)
    if not (factor and evidence.explained_by(lambda pair: factor * pair.expected)):
        return None
    if abs(factor - 1) < 1e-3:
        factor_text = (
            f"{factor:.7g} times the expected value on every call, so a constant is not "
            "precise enough."
        )
    else:
        factor_text = (
            f"{factor:.4g} times the expected value on every call, so a constant factor is wrong."
        )
    return create_diagnosis(
        "constant_factor",
        f"{format_subject(evidence)} {factor_text}",
        equation=evidence.exercise.equation,
        contains_values=True,
    )


def diagnose_constant_offset(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result that always differs from the right one by the same amount."""
    offset = _estimate_constant(evidence, np.subtract)
    if not (offset and evidence.explained_by(lambda pair: offset + pair.expected)):
        return None
    offset_text = f"{abs(offset):.4g} too {'high' if offset > 0 else 'low'}"
    text = f"{format_subject(evidence)} {offset_text} on every call, so a constant term is wrong."
    return create_diagnosis(
        "constant_offset", text, equation=evidence.exercise.equation, contains_values=True
    )


def diagnose_integer_truncation(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result that has lost its fractional part."""
    if not _has_varied_values(evidence, lambda pair: pair.actual):
        return None
    if evidence.explained_by(lambda pair: np.trunc(pair.expected)):
        cause = "int(), // or an array of integers removes it"
    elif _is_right_on_floats(evidence):
        cause = "an array takes the dtype of an integer input, as np.zeros_like does"
    else:
        return None
    return create_diagnosis(
        "integer_truncation", f"{format_subject(evidence)} missing the fractional part: {cause}."
    )


def _is_right_on_floats(evidence: Evidence) -> bool:
    """Return whether every failing call has integer arrays, and passes with them as floats."""

    def to_floats(value: Any) -> Any:
        return value.astype(float) if _is_integer_array(value) else value

    failures = [
        (call.case, expected)
        for call, expected in evidence.results
        if not is_close(call.value, expected)
    ]
    if not all(any(map(_is_integer_array, case.args)) for case, _ in failures):
        return False
    outcomes = evidence.run(
        *(Case(*map(to_floats, case.args), globals=case.globals) for case, _ in failures)
    )
    return len(outcomes) == len(failures) and all(
        is_close(outcome.value, expected)
        for outcome, (_, expected) in zip(outcomes, failures, strict=True)
    )


def _is_integer_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iu"


def _estimate_constant(evidence: Evidence, relate: Callable[[Any, Any], Any]) -> float | None:
    """Return `relate(actual, expected)` at the largest expected entry.

    Return None if the expected values do not vary, since one value would fit any constant.
    """
    pairs = [
        pair for pairs in evidence.wrong_parts.values() for pair in pairs if pair.expected.size
    ]
    if not _has_varied_values(evidence, lambda pair: pair.expected) or any(
        p.wrong_entries is None for p in pairs
    ):
        return None
    pair = max(pairs, key=lambda pair: np.abs(pair.expected).max())
    entry_index = np.abs(pair.expected).argmax()
    constant = float(relate(pair.actual.flat[entry_index], pair.expected.flat[entry_index]))
    return constant if math.isfinite(constant) else None


def _has_varied_values(evidence: Evidence, get_values: Callable[[Pair], Any]) -> bool:
    distinct_values = {
        v for pairs in evidence.wrong_parts.values() for p in pairs for v in get_values(p).flat[:50]
    }
    return len(distinct_values - {0}) >= 2
