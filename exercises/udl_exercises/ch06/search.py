"""Exercise of notebook 6.1: line search.

A search is graded by its results, because correct answers differ in when they evaluate the loss.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch06.search_steps import (
    RULES,
    START_POINTS,
    Loss,
    Points,
    RecordingLoss,
    diagnose_search,
    select_rule,
)
from udl_grader import (
    Advice,
    Case,
    Cases,
    Close,
    Exercise,
    Finding,
    Property,
    Rng,
    Trial,
    Worksheet,
    Wrong,
    array,
    require,
)
from udl_solutions.ch06 import descent as ref

worksheet = Worksheet("6.1", "Line search", chapter="ch6")


def compute_notebook_loss(phi: Any) -> Any:
    """Return the notebook's loss, which has two local minima. Rule 1 never applies to it."""
    return 1 - np.exp(-10 * (phi - 0.65) ** 2) / 2 - 0.45 * np.exp(-50 * (phi - 0.35) ** 2)


def compute_increasing_loss(phi: Any) -> Any:
    return 0.2 + phi / 2


def compute_decreasing_loss(phi: Any) -> Any:
    return 0.9 - phi / 2


def compute_steep_loss(phi: Any) -> Any:
    """Return a loss that is highest at d, with a minimum above 0.5 that rule 1 would exclude."""
    return create_valley_loss(0)(8 * (phi - 0.6))


def create_valley_loss(minimum: float) -> Loss:
    """Return a convex loss function whose minimum is at `minimum`."""

    def compute_valley_loss(phi: Any) -> Any:
        # Asymmetric, so that no two points have equal losses. The rules do not specify ties.
        return np.exp(phi - minimum) - (phi - minimum) - 0.9

    return compute_valley_loss


def create_result_check(
    require_result: Callable[..., None], cases: Cases | None = None
) -> Property:
    """Return a check that calls `require_result(position, recorder, max_iter)` on each result.

    The recorded steps of the search are used only to diagnose a failure.
    """

    def check_result(
        result: Any, recorder: RecordingLoss, thresh: float, max_iter: int, _: bool
    ) -> None:
        position = array(result, ()).item()
        try:
            require_result(position, recorder, max_iter)
        except Wrong as failure:
            if diagnosis := diagnose_search(position, recorder, thresh, max_iter):
                failure.mistake, failure.why = diagnosis.name, diagnosis.text
            raise

    return Property(check_result, cases, raw=True)


def require_minimum(position: float, recorder: RecordingLoss, max_iter: int) -> None:
    """Require `position` to be at the minimum, within the precision of `max_iter` iterations."""
    grid = np.linspace(0, 1, 2001)
    expected = grid[recorder.loss(grid).argmin()]
    require(
        abs(position - expected) < 0.002 + (2 / 3) ** max_iter,
        f"The search ends at {position:.4g}, but the minimum between 0 and 1 is at {expected:.3g}.",
    )


def require_four_halvings(position: float, *_: Any) -> None:
    """Require the result of four applications of rule 1, which is about 0.03.

    Rule 2 alone also converges to 0, but after four iterations it is still above 0.09.
    """
    message = f"On an increasing function, 4 iterations end at {position:.3g}, expected about 0.03."
    require(position < 0.085, f"{message} Rule 1 should halve the interval each time.")
    require(position > 0.002, f"{message} The search should stop after max_iter iterations.")


def require_early_stop(position: float, recorder: RecordingLoss, max_iter: int) -> None:
    """Require the search to stop soon after b and c are within `thresh` of each other.

    Three iterations are enough, and a search that compares a with d needs six.
    """
    point_count = len(set(recorder.evaluated_points))
    require(
        point_count < 50,
        f"The search evaluates the loss at {point_count} points, expected fewer than 50. "
        "It must stop when b and c are within thresh.",
    )


def require_rule_steps(
    result: Any, recorder: RecordingLoss, thresh: float, max_iter: int, _: bool
) -> None:
    """Require `result` to be the position after about `max_iter` applications of the rules.

    A wrong rule may still converge, so this looks at the first iterations. It accepts a loop that
    counts from 1, or that applies two rules in one iteration, and 0.33 in place of a third.
    """
    position = array(result, ()).item()
    midpoints = [ref.line_search(recorder.loss, thresh, count) for count in range(2 * max_iter + 1)]
    require(
        min(abs(position - midpoint) for midpoint in midpoints[max_iter - 1 :]) < 0.012,
        f"With max_iter = {max_iter} the search ends at {position:.3g}, "
        f"expected {midpoints[max_iter]:.3g}.",
    )


def diagnose_any_search(trial: Trial) -> Finding:
    """Return the first wrong step in any call. A short search never evaluates its last step."""
    for call in trial.calls:
        recorder, thresh, max_iter, _ = call.case.args
        if diagnosis := diagnose_search(array(call.value, ()).item(), recorder, thresh, max_iter):
            return diagnosis.name, diagnosis.text
    return None


def generate_first_step_cases(rng: Rng) -> Iterator[Case]:
    """Yield short searches that need rules 2 and 3 in each order, and never rule 1."""
    for minimum in 0.26, 0.4, 0.6, 0.9:
        for max_iter in 2, 1:
            yield Case(RecordingLoss(create_valley_loss(minimum)), 1e-4, max_iter, False)


def generate_short_search_cases(rng: Rng) -> Iterator[Case]:
    for loss in compute_increasing_loss, create_valley_loss(0.4), create_valley_loss(0.9):
        yield Case(loss, 1e-4, 2, False)
    yield Case(compute_increasing_loss, 0.1, 10, False)


def emulate_stub(recorder: RecordingLoss, *_: Any) -> float:
    """Return 1, as the notebook's stub does, unless the answer has evaluated new points.

    An answer that moves the points counts as attempted, even if it still returns 1.
    """
    return 1 if set(recorder.evaluated_points) <= set(START_POINTS) else np.nan


line_search = Exercise(
    worksheet,
    ref.line_search,
    placeholder=emulate_stub,
    checks=[
        create_result_check(require_minimum),
        create_result_check(
            require_four_halvings,
            lambda rng: [Case(RecordingLoss(compute_increasing_loss), 1e-4, 4, False)],
        ),
        create_result_check(
            require_early_stop,
            lambda rng: [Case(RecordingLoss(create_valley_loss(0.9)), 0.1, 40, False)],
        ),
        Property(
            require_rule_steps, generate_first_step_cases, raw=True, cause=diagnose_any_search
        ),
        Advice(
            Close(generate_short_search_cases, atol=0.015),
            "Your search finds the minimum, but its steps differ from the notebook's. "
            "Compare your rules, your stopping condition and your return value with the task.",
        ),
    ],
    banned=["scipy.optimize"],
    hints=[
        "The rules compare the losses, and move the points a, b, c and d.",
        "In rules 2 and 3, move the endpoint first. Then place b and c in the new interval.",
        "A third of the way from a to d is a + (d - a) / 3.",
    ],
)
line_search.equivalent(
    "c - b < thresh", "loss_a <= min", "loss_b <= loss_c", because="ties are unspecified"
)
line_search.equivalent(
    *("(a - b) / 2", "(a + b) / 3", "(a + c) / 3"),
    *("(a + d) * 2", "(a - d) / 2", "(a + d) / 3", "(a + d) / 1"),
    because="rule 1 still converges to a single minimum, and other steps earn only a remark",
)


@line_search.cases
def generate_valley_cases(rng: Rng) -> Iterator[Case]:
    yield Case(RecordingLoss(compute_notebook_loss), 1e-4, 10, False)
    for low, high in (0.02, 0.12), (0.2, 0.45), (0.55, 0.8), (0.88, 0.98):
        yield Case(RecordingLoss(create_valley_loss(rng.uniform(low, high))), 1e-4, 25, False)
    for loss in compute_decreasing_loss, compute_steep_loss:
        yield Case(RecordingLoss(loss), 1e-4, 25, False)


def run_modified_search(rules: dict[int, Callable[..., Points]], *args: Any) -> float:
    """Return the result of the line search in which `rules` replace those with the same numbers."""
    loss, thresh, max_iter, _ = args
    points: Points = START_POINTS
    for _iteration in range(max_iter):
        if abs(points[2] - points[1]) > thresh:
            points = (RULES | rules)[select_rule(loss, points)](*points)
    return (points[1] + points[2]) / 2


def create_splitting_rules(
    split_interval: Callable[[float, float], Points],
) -> dict[int, Callable[..., Points]]:
    """Return versions of rules 2 and 3 in which `split_interval(a, d)` gives b and c."""
    return {
        2: lambda a, b, c, d: (a, *split_interval(a, c), c),
        3: lambda a, b, c, d: (b, *split_interval(b, d), d),
    }


def keep_points(*points: float) -> Points:
    return points


@line_search.variant
def search_with_rounded_thirds(*args: Any) -> float:
    return run_modified_search(
        create_splitting_rules(lambda a, d: (a + 0.33 * (d - a), a + 0.66 * (d - a))), *args
    )


@line_search.mistake
def points_never_move(*_: Any) -> float:
    """The points keep their initial values, so no rule runs, or none assigns to a, b, c and d.

    Look for an `if (0)` or a misplaced `continue`.
    """
    return 0.495


@line_search.mistake
def rule_1_never_runs(*args: Any) -> float:
    """Rule 1 never runs. The notebook's function does not need it, so the plots look correct."""
    return run_modified_search({1: RULES[2]}, *args)


@line_search.mistake
def rule_1_moves_nothing(*args: Any) -> float:
    """Rule 1 does not move the points. It must halve the distance of each point from a."""
    return run_modified_search({1: keep_points}, *args)


@line_search.mistake
def only_rule_1_runs(*args: Any) -> float:
    """Rules 2 and 3 never move a point. Look for an `if (0)`, or a `continue` outside its `if`."""
    return run_modified_search({2: keep_points, 3: keep_points}, *args)


@line_search.mistake
def thirds_of_the_sum(*args: Any) -> float:
    """You take thirds of a + d, which lie in the interval only while a is 0.
    Use the interval's length."""
    return run_modified_search(
        create_splitting_rules(lambda a, d: ((a + d) / 3, 2 * (a + d) / 3)), *args
    )


@line_search.mistake
def thirds_from_zero(*args: Any) -> float:
    """You place b and c at thirds of the interval's length. Measure those from a, not from 0."""
    return run_modified_search(
        create_splitting_rules(lambda a, d: ((d - a) / 3, 2 * (d - a) / 3)), *args
    )


@line_search.mistake
def returns_the_loss(loss: Loss, thresh: float, max_iter: int, draw_flag: bool) -> Any:
    """You return the loss at the minimum. Return the position of the minimum."""
    return loss(ref.line_search(loss, thresh, max_iter))
