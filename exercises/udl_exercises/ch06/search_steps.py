"""Finds the first wrong step of a line search, from the points at which it evaluates the loss."""

import itertools
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from udl_grader import Diagnosis

Loss = Callable[[Any], Any]
Points = tuple[float, ...]
"""The positions a, b, c and d."""

START_POINTS = 0.0, 0.33, 0.66, 1.0


def split_into_thirds(a: float, d: float) -> Points:
    """Return the four points that divide the interval from `a` to `d` into thirds."""
    return a, a + (d - a) / 3, a + 2 * (d - a) / 3, d


RULES: dict[int, Callable[..., Points]] = {
    1: lambda a, b, c, d: (a, (a + b) / 2, (a + c) / 2, (a + d) / 2),
    2: lambda a, b, c, d: split_into_thirds(a, c),
    3: lambda a, b, c, d: split_into_thirds(b, d),
}


def select_rule(loss: Loss, points: Points) -> int:
    """Return the number of the rule that applies at `points`."""
    loss_a, loss_b, loss_c, loss_d = map(loss, points)
    return 1 if loss_a < min(loss_b, loss_c, loss_d) else 2 if loss_b < loss_c else 3


class RecordingLoss:
    """A loss function that records its scalar arguments. Arrays, which plots pass, are ignored."""

    def __init__(self, loss: Loss) -> None:
        self.loss, self.__name__ = loss, loss.__name__
        self._recorded_points: list[float] = []

    def __call__(self, phi: Any) -> Any:
        """Record `phi` if it is a scalar, and return its loss."""
        if isinstance(phi, int | float):
            self._recorded_points.append(phi)
        return self.loss(phi)

    @cached_property
    def evaluated_points(self) -> Points:
        """The points at which the answer evaluated the loss, in order.

        The value is cached on first access, before any mistake is replayed on this object.
        """
        return tuple(self._recorded_points)


def diagnose_search(
    position: float, recorder: RecordingLoss, thresh: float, max_iter: int
) -> Diagnosis | None:
    """Return a diagnosis of the first deviation from the task, or None.

    It applies only to a search that evaluates a, b, c and d, in order, in each iteration.
    """
    iterations = list(zip(*[iter(recorder.evaluated_points)] * 4, strict=False))
    if (
        iterations[:1] != [START_POINTS]
        or len(iterations) > max_iter + 1
        or len(recorder.evaluated_points) % 4 > 1
    ):
        return None
    for iteration, (before, after) in enumerate(itertools.pairwise(iterations), start=1):
        rule = select_rule(recorder.loss, before)
        if diagnosis := _diagnose_step(rule, before, after):
            context = (
                f"Rule {rule} applies in iteration {iteration}, "
                f"at a, b, c, d = {_format_points(before)}."
            )
            return Diagnosis(diagnosis.name, f"{context} {diagnosis.text}")
    a, b, c, d = iterations[-1]
    if len(iterations) < max_iter and c - b > 3 * thresh:
        return Diagnosis(
            "stops_early",
            f"The loss is last evaluated in iteration {len(iterations)}, while b and c are still "
            "too far apart. The loop must continue, and evaluate the loss in every iteration.",
        )
    if not a <= position <= d:
        return Diagnosis(
            "wrong_result",
            f"Your rules correctly converge to {(a + d) / 2:.3g}, but you return "
            f"{position:.3g}. Return the midpoint of b and c.",
        )
    return None


def _diagnose_step(rule: int, before: Points, after: Points) -> Diagnosis | None:
    """Return a diagnosis if `after` is not the result of applying `rule` to `before`."""

    def find_mismatches(expected: Points) -> str:
        """Return the letters of the points in `after` that differ from `expected`."""
        # The tolerance accepts 0.33 and 0.66 instead of exact thirds.
        is_mismatch = ~np.isclose(after, expected, rtol=0, atol=0.012 * abs(before[3] - before[0]))
        return "".join(itertools.compress("abcd", is_mismatch))

    expected = RULES[rule](*before)
    mismatches = find_mismatches(expected)
    # Without its `continue`, rule 1 falls through to rule 2, which still converges.
    if not mismatches or (rule == 1 and not find_mismatches(RULES[2](*expected))):
        return None
    if not find_mismatches(before):
        return Diagnosis(
            "points_not_moved",
            "Your points do not change, so the rule either never runs or does not move them.",
        )
    # In older notebooks, rule 1 halves the positions instead of the distances from a.
    for other_rule, apply_rule in *RULES.items(), (1, lambda a, b, c, d: (a, b / 2, c / 2, d / 2)):
        if not find_mismatches(apply_rule(*before)):
            return Diagnosis(
                "wrong_rule",
                f"Your points move according to rule {other_rule}. "
                "Check which losses each condition compares.",
            )
    prefix = f"Your points move to {_format_points(after)}."
    if rule == 1:
        return Diagnosis("not_halved", f"{prefix} The distance of each from a must be halved.")
    if "a" in mismatches or "d" in mismatches:
        endpoint, inner_point = ("d", "c") if rule == 2 else ("a", "b")
        return Diagnosis(
            "wrong_end",
            f"{prefix} Of the two endpoints only {endpoint} must move, "
            f"to the previous position of {inner_point}.",
        )
    return Diagnosis(
        "wrong_thirds",
        f"{prefix} The endpoints are correct, but the formula for {' and '.join(mismatches)} "
        "does not divide the new interval from a to d into thirds.",
    )


def _format_points(points: Points) -> str:
    return ", ".join(f"{point:.3g}" for point in points)
