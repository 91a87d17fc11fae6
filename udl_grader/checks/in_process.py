"""Runs an exercise's checks on a trusted function, such as its reference, without a sandbox."""

from collections.abc import Sequence

from udl_grader.checks.verdict import Verdict, run_checks
from udl_grader.model.case import Case
from udl_grader.model.exercise import Exercise, Function, Trial
from udl_grader.protocol import serialization
from udl_grader.protocol.messages import Arguments, Fault, FaultCategory, Outcome, seed_generators


def check_function(
    exercise: Exercise, function: Function, seed: int, handout_date: str | None = None
) -> Verdict:
    """Return the verdict on `function` as an answer to `exercise`. It must be trusted code."""

    def run_calls(calls: Sequence[Arguments]) -> list[Outcome]:
        return [call_function(exercise, function, call) for call in calls]

    is_top_level = exercise.cells is not None
    return run_checks(
        Trial(exercise, run_calls, seed, handout_date=handout_date, is_top_level=is_top_level)
    )


def call_function(exercise: Exercise, function: Function, call: Arguments) -> Outcome:
    """Call `function`, and return the outcome as a worker would report it."""
    seed_generators(call.seed, exercise.requires if exercise.probe else ())
    try:
        value = exercise.evaluate(function, Case(*call.args, globals=call.globals))
        return Outcome(serialization.round_trip(value))
    except Exception as error:
        return Outcome(fault=Fault(FaultCategory.EXCEPTION, str(error), kind=type(error).__name__))
