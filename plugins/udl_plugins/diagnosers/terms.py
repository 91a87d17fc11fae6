"""Diagnoses a wrong sum, by finding which inputs each entry of the result depends on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_grader import Case, Diagnosis, Evidence, Pair, is_close
from udl_plugins.diagnosers.messages import create_diagnosis, join_names

_MAX_INPUT_SIZE = 150
_MAX_SHOWN_TERMS = 6
_IMPULSE_SCALE = 720_720_000
"""Large and highly divisible, so that rounding to integers does not affect the weights."""


def diagnose_unfilled_entries(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result whose wrong entries are all zero, if the stub starts from zeros."""
    pairs = evidence.wrong_parts.get("", [])
    is_partly_filled = any(pair.actual.any() and not pair.right for pair in pairs)
    if evidence.exercise.placeholder != 0 or not is_partly_filled:
        return None
    if any(pair.wrong_entries is None or pair.actual[pair.wrong_entries].any() for pair in pairs):
        return None
    return create_diagnosis(
        "unfilled",
        "Every wrong entry is zero, and the others are correct. Either those entries are never "
        "assigned, or the value assigned to them is zero.",
    )


def diagnose_ignored_values(evidence: Evidence) -> Diagnosis | None:
    """Diagnose an answer that ignores the values of an array, though it may read its length."""
    for pair, index, name in _find_small_arrays(evidence):
        doubled = _replace_values(pair.case, index, 2 * np.asarray(pair.case.args[index]))
        expected = _evaluate_reference(evidence, doubled)
        if not (
            pair.actual.any() and pair.expected.any() and is_close(expected, 2 * pair.expected)
        ):
            continue
        if any(is_close(outcome.value, pair.actual) for outcome in evidence.run(doubled)):
            globals_read = evidence.code.globals_read if evidence.code else {}
            global_names = [
                n
                for n in globals_read
                if not globals_read[n] and n not in evidence.exercise.supplied
            ]
            global_text = (
                f" It reads the global {join_names(global_names)}." if global_names else ""
            )
            text = f"Doubling {name} should double the result, but it has no effect.{global_text}"
            return create_diagnosis("values_ignored", text)
    return None


def diagnose_wrong_terms(evidence: Evidence) -> Diagnosis | None:
    """Diagnose an answer that is linear in an argument, by its response to impulses."""
    for pair, index, name in _find_small_arrays(evidence):
        if weights := _measure_weights(evidence, pair, index):
            text = _describe_terms(name, pair.wrong_entries, *weights)
            return (
                create_diagnosis(
                    "wrong_terms", text, equation=evidence.exercise.equation, contains_values=True
                )
                if text
                else None
            )
    return None


def _find_small_arrays(evidence: Evidence) -> Iterator[tuple[Pair, int, str]]:
    """Yield the failing call's pair, with the index and name of each small array argument."""
    exercise, call = evidence.exercise, evidence.trial.current
    if not call or exercise.variants or exercise.probe:
        return
    for pair in evidence.wrong_parts.get("", []):
        if pair.case is call.case and pair.wrong_entries is not None:
            named = enumerate(zip(exercise.parameters, call.case.args, strict=False))
            yield from ((pair, index, name) for index, (name, arg) in named if _is_small_array(arg))


def _replace_values(case: Case, index: int, values: Any) -> Case:
    arg = values.tolist() if type(case.args[index]) is list else values
    return case.replace_argument(index, arg)


def _evaluate_reference(evidence: Evidence, case: Case) -> Any:
    try:
        return evidence.exercise.evaluate(evidence.exercise.reference, case)
    except Exception:  # the case may lie outside the task
        return None


def _is_small_array(value: Any) -> bool:
    if type(value) is list and all(type(item) is float for item in value):
        value = np.array(value)
    is_wide = isinstance(value, np.ndarray) and value.dtype in (np.int64, np.float64)
    return is_wide and 1 < value.size <= _MAX_INPUT_SIZE


def _measure_weights(evidence: Evidence, pair: Pair, index: int) -> tuple[Any, Any] | None:
    """Return the answer's and the reference's weights by output and input, if both are linear."""
    x = np.asarray(pair.case.args[index])
    inputs = _IMPULSE_SCALE * np.array([x, *np.eye(x.size, dtype=x.dtype).reshape(-1, *x.shape)])
    cases = [_replace_values(pair.case, index, values) for values in inputs]

    def fit_weights(results: list[Any]) -> Any:
        whole, *parts = (
            np.array(r, float).reshape(pair.expected.shape) / _IMPULSE_SCALE for r in results
        )
        weights = np.stack(parts, axis=-1)
        is_linear = len(parts) == x.size and is_close(weights @ x.ravel(), whole)
        return weights.reshape(*whole.shape, *x.shape) if is_linear else None

    try:
        expected = fit_weights([_evaluate_reference(evidence, case) for case in cases])
        actual = None if expected is None else fit_weights([o.value for o in evidence.run(*cases)])
    except (TypeError, ValueError, OverflowError):  # the results may be anything
        return None
    return None if actual is None else (actual, expected)


def _describe_terms(name: str, wrong_mask: Any, actual: Any, expected: Any) -> str:
    entries = map(tuple, np.argwhere(wrong_mask).tolist())
    entry = next((index for index in entries if not is_close(actual[index], expected[index])), None)
    if entry is None:
        return ""
    subject = f"On this call, entry {list(entry)}" if entry else "On this call, the result"
    used, needed = (np.abs(w[entry]) > 1e-7 for w in (actual, expected))
    terms = [f"{actual[entry][tuple(i)]:.4g} * {name}{i}" for i in np.argwhere(used).tolist()]
    if not terms:
        return f"{subject} does not depend on {name} at all."
    if extra_inputs := np.argwhere(used & ~needed).tolist():
        conclusion = f"{name}{extra_inputs[0]} should not contribute to it."
    elif (needed & ~used).any():
        conclusion = f"Other entries of {name} should also contribute."
    else:
        conclusion = "The inputs are correct, but their weights are wrong."
    sum_text = " + ".join([*terms[:_MAX_SHOWN_TERMS], "..."] if terms[_MAX_SHOWN_TERMS:] else terms)
    return f"{subject} equals {sum_text.replace('+ -', '- ')}. {conclusion}"
