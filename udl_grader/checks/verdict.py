"""Runs an exercise's checks on one answer."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from udl_grader.checks.basic import Advice, Close, Either
from udl_grader.checks.behavior import behaves_like, is_placeholder
from udl_grader.checks.gradient import Gradient
from udl_grader.model.case import Call
from udl_grader.model.exercise import Check, Exercise, Trial
from udl_grader.model.wrong import Wrong
from udl_grader.protocol.messages import Fault, FaultCategory
from udl_grader.report.model import Status


class Verdict(NamedTuple):
    """The status that the checks gave an answer, with the trial that shows why."""

    status: Status
    trial: Trial
    wrong: Wrong | None = None
    is_check_error: bool = False
    """Whether a check raised on the result, where it should have explained what is wrong."""

    @property
    def credit(self) -> float:
        """The share of the points that is earned."""
        if self.status == "failed" and self.wrong:
            return self.wrong.credit
        return int(self.status == "passed")

    @property
    def fault(self) -> Fault | None:
        """Why the failing call gave no result, or None if it gave one."""
        return self.trial.current.outcome.fault if self.trial.current else None

    @property
    def timed_out(self) -> bool:
        """Whether the answer exceeded its time limit."""
        return self.fault is not None and self.fault.category == FaultCategory.TIMEOUT


def list_checks(exercise: Exercise) -> list[Check]:
    """Return the checks of `exercise`, with each `Either` replaced by its two alternatives."""
    return [
        part
        for check in exercise.checks or [Close()]
        for part in ((check.usual, check.other) if isinstance(check, Either) else (check,))
    ]


def has_unique_result(exercise: Exercise) -> bool:
    """Return whether a right answer must give what the reference or a variant gives."""
    return all(isinstance(check, Close | Gradient | Advice) for check in list_checks(exercise))


@contextmanager
def suppress_numeric_warnings() -> Iterator[None]:
    """Ignore warnings in the block. Wrong answers and named mistakes often divide by zero."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def run_checks(trial: Trial) -> Verdict:
    """Run the checks of the exercise, and return the verdict with the least partial credit."""
    with suppress_numeric_warnings():
        failures = []
        for wrong, call in _find_failures(trial):
            failures.append((wrong, call))
            if not wrong.credit:
                break
        if not failures:
            return Verdict("passed", trial)
        trial.scored_cases.clear()
        wrong, trial.current = min(failures, key=lambda failure: failure[0].credit)
        return Verdict("unattempted" if _is_unattempted(trial) else "failed", trial, wrong)


def _find_failures(trial: Trial) -> Iterator[tuple[Wrong, Call | None]]:
    """Yield each failure of each check, with the call that caused it.

    A check stops at its first failing case. Partial credit is the least share over all cases, so
    the check is run again with the reference's result for that case, which takes it to the next.
    """
    for check in trial.exercise.checks or [Close()]:
        trial.scored_cases.clear()
        failure = _run_check(trial, check)
        while failure:
            yield failure
            if not (call := failure[1]) or call.case in trial.scored_cases:
                break
            trial.scored_cases.add(call.case)
            if trial.scored_cases.issuperset(other.case for other in trial.calls):
                break
            measure, exhibits = trial.measure, list(trial.exhibits)
            failure = _run_check(trial, check)
            trial.measure, trial.exhibits = measure, exhibits


def _run_check(trial: Trial, check: Check) -> tuple[Wrong, Call | None] | None:
    trial.current = None
    try:
        check(trial)
    except Wrong as wrong:
        return wrong, trial.current
    return None


def _is_unattempted(trial: Trial) -> bool:
    faults = [call.outcome.fault for call in trial.calls]
    if all(f and f.kind == "NotImplementedError" and len(f.frames) <= 1 for f in faults):
        return True
    # A real attempt can also return zeros, for example when it fills an array of integers.
    return is_placeholder(trial) and not any(
        behaves_like(trial, m) for m in trial.exercise.mistakes
    )
