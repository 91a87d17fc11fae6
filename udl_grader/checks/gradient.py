"""The check for answers that compute derivatives."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from udl_grader.checks.comparison import Comparator, Tolerance
from udl_grader.model.case import Call, Case, Cases
from udl_grader.model.exercise import Function, Trial
from udl_grader.model.wrong import Comparison, Wrong

if TYPE_CHECKING:
    from udl_grader.gradients import Mismatch

_FLOAT32_RTOL = 2e-3


class Gradient:
    """Checks that the result is the derivative of `function`.

    Where the numerical derivative is too imprecise to decide, the reference's result decides.

    Args:
        function: Takes the exercise's own arguments.
        wrt: The parameters to differentiate by, in the order of the parts of the result.
        cases: The cases to use in place of the exercise's own.
        upstream: If `function` returns an array, the parameter that weights it. Without one, the
            array is summed, as suits an elementwise function.
        forward: Whether the first part of the result is the value of `function`.
        names: What messages call the parts, such as "weights biases".
        rtol: The relative error allowed in an entry.
    """

    kind = "gradient"

    def __init__(
        self,
        function: Function,
        wrt: str,
        cases: Cases | None = None,
        *,
        upstream: str = "",
        forward: bool = False,
        names: str = "",
        rtol: float = 2e-4,
    ) -> None:
        self._function, self._wrt, self._cases = function, wrt.split(), cases
        self._upstream, self._forward, self._rtol = upstream, forward, rtol
        self._names = names.split() or self._wrt

    def __call__(self, trial: Trial) -> None:
        """Raise `Wrong` for the first case in which the result is not the gradient."""
        comparer = Comparator(Tolerance(squeeze=True), trial.exercise.returns)
        for call in trial.results(self._cases):
            expected = trial.exercise.evaluate(trial.exercise.reference, call.case)
            actual = comparer.conform_result(call.value, expected)
            if self._forward:
                self._check_forward_pass(trial, call, actual[0])
                actual, expected = actual[1:], expected[1:]
            elif len(self._wrt) == 1:
                actual, expected = [actual], [expected]
            self._check_backward_pass(trial, call, actual, expected)

    def _check_forward_pass(self, trial: Trial, call: Call, actual: Any) -> None:
        """Raise `Wrong` unless `actual` is the value of the function."""
        expected = trial.exercise.evaluate(self._function, Case(*call.case.args))
        try:
            Comparator(Tolerance(1e-5, squeeze=True), ["Its value"]).require_match(
                (actual,), (expected,)
            )
        except Wrong as wrong:
            raise Wrong(f"The forward pass is wrong. {wrong}", wrong.comparison) from None

    def _check_backward_pass(self, trial: Trial, call: Call, actual: Any, expected: Any) -> None:
        """Raise `Wrong` unless `actual` is the gradient. `expected` is the reference's gradient."""
        from udl_grader.gradients import check_gradient
        from udl_grader.gradients.report import format_mismatches
        from udl_grader.gradients.trees import flatten_tree, map_leaves

        arguments = dict(zip(trial.exercise.parameters, call.case.args, strict=False))
        weights = arguments[self._upstream] if self._upstream else 1

        def compute_value(parameters: list[Any]) -> float:
            changed = arguments | dict(zip(self._wrt, parameters, strict=True))
            return float(np.sum(weights * self._function(*changed.values())))

        at, claimed, rtol = [arguments[name] for name in self._wrt], actual, self._rtol
        if _contains_float32(call.value):  # `conform` has converted it to float64.
            claimed = map_leaves(lambda _, leaf: np.float32(leaf), actual)
            rtol = max(rtol, _FLOAT32_RTOL)
        report = check_gradient(
            compute_value, claimed, at, names=self._names, rtol=rtol, array_rtol=rtol / 100
        )
        mismatches, message = report.mismatches, report.message
        if report.undecided:
            mismatches = _compare_with_reference(compute_value, at, claimed, expected, rtol)
            mismatches = mismatches or report.mismatches
            if not mismatches:
                return
            paths = list(flatten_tree(at, at, "at")[0])
            message = format_mismatches(mismatches, paths, self._names, is_complete=True)
        elif not report and not mismatches:
            raise ValueError(f"the reference's result does not match `wrt`: {message}")
        if mismatches:
            path = max((mismatch.path for mismatch in mismatches), key=lambda path: path[1:])
            part = self._names[path[0]] + "".join(f"[{key}]" for key in path[1:])
            parts = (functools.reduce(operator.getitem, path, tree) for tree in (expected, actual))
            if self._forward:
                message = f"The forward pass is right. {message}"
            raise Wrong(message, Comparison(part, *parts))


def _compare_with_reference(
    function: Callable[[Any], float], at: Any, actual: Any, expected: Any, rtol: float
) -> list[Mismatch]:
    """Return one entry of each array in which `actual` differs from the gradient `expected`.

    At a kink two right gradients may differ, so an entry that is confirmed on its own is accepted.
    """
    from udl_grader.gradients import Mismatch, check_gradient
    from udl_grader.gradients.trees import Path, flatten_tree, map_leaves

    point, _ = flatten_tree(at, at, "at")
    actual_arrays, epsilon = flatten_tree(actual, at, "gradient")
    expected_arrays, _ = flatten_tree(expected, at, "reference")

    def confirm_entry(path: Path, entry: tuple[int, ...]) -> bool:
        def compute_value(value: float) -> float:
            moved = {key: array.copy() for key, array in point.items()}
            moved[path][entry] = value
            return function(map_leaves(lambda key, _: moved[key][()], at))

        claimed = actual_arrays[path][entry]
        return check_gradient(compute_value, claimed, point[path][entry], rtol=rtol).ok

    # An array that should be zero carries the rounding error of the largest one.
    largest = max(np.abs(array).max(initial=0) for array in expected_arrays.values())
    comparer = Comparator(Tolerance(rtol, atol=max(100 * epsilon, 1e-12) * largest))
    mismatches = []
    for path, array in reversed(actual_arrays.items()):
        for index in np.argwhere(~comparer.compare_entries(array, expected_arrays[path])).tolist():
            if not confirm_entry(path, entry := tuple(index)):
                values = float(array[entry]), float(expected_arrays[path][entry])
                mismatches.append(Mismatch(path, entry, *values))
                break
    return mismatches


def _contains_float32(value: Any) -> bool:
    """Return whether `value`, or any item in nested lists, has the dtype float32."""
    if isinstance(value, list):
        return any(map(_contains_float32, value))
    return getattr(value, "dtype", None) == np.float32
