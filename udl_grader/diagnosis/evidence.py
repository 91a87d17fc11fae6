"""What diagnosers and picture plugins are given."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from udl_grader.checks.behavior import behaves_like, is_close, is_placeholder
from udl_grader.checks.coercion import to_real_array
from udl_grader.checks.comparison import Comparator, Tolerance
from udl_grader.checks.verdict import Verdict, has_unique_result
from udl_grader.model.case import Call, Case
from udl_grader.model.exercise import Function
from udl_grader.model.wrong import Wrong
from udl_grader.protocol.messages import Outcome

if TYPE_CHECKING:
    from udl_grader.diagnosis.code import AnswerCode

_MAX_CALL_COUNT = 40
_LOOSE_COMPARATOR = Comparator(Tolerance(rtol=1e-5))


class Pair(NamedTuple):
    """One part of one result, with the reference's value. Both are arrays of floats."""

    case: Case
    actual: NDArray[Any]
    expected: NDArray[Any]

    @property
    def right(self) -> bool:
        """Whether the part matches the reference's."""
        return is_close(self.actual, self.expected)

    @property
    def wrong_entries(self) -> NDArray[np.bool_] | None:
        """A mask of the entries that differ, or None if the shapes differ."""
        has_same_shape = self.actual.shape == self.expected.shape
        return (
            ~_LOOSE_COMPARATOR.compare_entries(self.actual, self.expected)
            if has_same_shape
            else None
        )


class Evidence:
    """What is known of one graded answer. Under `verify`, `code` is None."""

    def __init__(self, verdict: Verdict, code: AnswerCode | None = None) -> None:
        self.trial, self.wrong, self.fault = verdict.trial, verdict.wrong, verdict.fault
        self.exercise, self.code = verdict.trial.exercise, code

    def behaves_like(self, function: Function) -> bool:
        """Return whether the answer gave what `function` gives, on every call."""
        return behaves_like(self.trial, function)

    def behaves_with(self, change: Callable[[Case], Case]) -> bool:
        """Return whether the answer always gave the reference's result for `change(case)`."""

        try:
            calls = [call._replace(case=change(call.case)) for call, _ in self.results]
        except Exception:  # `change` need not accept every case
            return False
        return behaves_like(self.trial, self.exercise.reference, calls)

    @property
    def is_placeholder(self) -> bool:
        """Whether the answer gave what the notebook's stub gives."""
        return is_placeholder(self.trial)

    def run(self, *cases: Case) -> list[Outcome]:
        """Call the answer on `cases`. The list is shorter than `cases` if its process ended."""
        return self.code.runner.run_cases(cases) if self.code else []

    def pairs(self, case: Case, value: Any, expected: Any) -> dict[str, Pair]:
        """Return the parts of `value` and `expected` by name, or {} if they cannot be paired."""
        try:
            leaves = Comparator(Tolerance(), self.exercise.returns).pair_leaves(value, expected)
            return {
                name: _create_pair(case, actual_part, expected_part)
                for name, actual_part, expected_part in leaves
            }
        except Wrong:
            return {}

    @cached_property
    def results(self) -> list[tuple[Call, Any]]:
        """Each call with the reference's result. Empty if any raised, or others could be right."""
        calls = self.trial.calls
        is_comparable = has_unique_result(self.exercise) or (self.wrong and self.wrong.comparison)
        if not is_comparable or any(call.outcome.fault for call in calls):
            return []
        selected_calls = [
            c for n, c in enumerate(calls) if n < _MAX_CALL_COUNT or c is self.trial.current
        ]
        return [(call, self.trial.replay(self.exercise.reference, call)) for call in selected_calls]

    @cached_property
    def parts(self) -> dict[str, list[Pair]]:
        """Each part of the result, over all calls. A result with one part has the name ""."""
        parts: dict[str, list[Pair]] = {}
        for call, expected in self.results:
            if not (pairs := self.pairs(call.case, call.value, expected)):
                return {}
            for name, pair in pairs.items():
                parts.setdefault(name, []).append(pair)
        return parts

    @cached_property
    def wrong_parts(self) -> dict[str, list[Pair]]:
        """Those of `parts` that are wrong on some call."""
        return {name: ps for name, ps in self.parts.items() if not all(p.right for p in ps)}

    def explained_by(self, distort: Callable[[Pair], Any]) -> bool:
        """Return whether `distort(pair)` gives the answer's value for every wrong part."""
        pairs = [pair for pairs in self.wrong_parts.values() for pair in pairs]
        return bool(pairs) and all(is_close(pair.actual, distort(pair)) for pair in pairs)


def _create_pair(case: Case, value: Any, reference: Any) -> Pair:
    actual, expected = to_real_array(value).astype(float), to_real_array(reference).astype(float)
    has_same_shape = actual.squeeze().shape == expected.squeeze().shape
    return Pair(case, actual.reshape(expected.shape) if has_same_shape else actual, expected)
