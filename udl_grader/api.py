"""Grades and verifies from Python, without changing the state of the calling process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from udl_grader.checks.in_process import check_function
from udl_grader.grading.grader import Grader, preserve_random_state
from udl_grader.grading.session import GradingSession
from udl_grader.model.exercise import Exercise, Function
from udl_grader.registry.catalog import load_catalog
from udl_grader.report.model import Report
from udl_grader.report.redaction import redact_report

File = str | Path


def grade(
    selection: str | None,
    *paths: File,
    seed: int | None = None,
    course: File | None = None,
    plugins: Sequence[File] = (),
    staff: bool = False,
) -> Report:
    """Grade files or directories. With no `selection`, the worksheets are recognized from them.

    What the `course` file hides is omitted, unless `staff` is true. An unknown selection, or input
    that cannot be read, raises `UsageError`.
    """
    with Grader.open_shared(load_catalog(plugins, course)) as grader:
        report = grader.grade(selection, paths, seed)
    return report if staff else redact_report(report)


@contextmanager
def open_session(
    selection: str | None,
    *paths: File,
    seed: int | None = None,
    course: File | None = None,
    plugins: Sequence[File] = (),
) -> Iterator[GradingSession]:
    """Open a submission, so that its exercises can be graded one at a time."""
    with (
        Grader.open_shared(load_catalog(plugins, course)) as grader,
        grader.open_session(selection, paths, seed) as session,
    ):
        yield session


def select_exercises(selection: str, plugins: Sequence[File] = ()) -> list[Exercise]:
    """Return the exercises that `selection` names."""
    return load_catalog(plugins).select_exercises(selection)


def verify_exercises(
    selection: str, plugins: Sequence[File] = (), seeds: int = 20, mutate: bool = False
) -> list[str]:
    """Return the problems that `udl-grade verify` finds in the exercises of `selection`."""
    from udl_grader.authoring.verification import verify_exercise

    with Grader.open_shared(load_catalog(plugins)) as grader:
        exercises = grader.catalog.select_exercises(selection)
        results = [verify_exercise(grader, exercise, seeds, mutate) for exercise in exercises]
    return [problem for result in results for problem in result.problems]


def reproduce(
    answer: Function, exercise: str, *, seed: int, call: int, plugins: Sequence[File] = ()
) -> Any:
    """Call `answer` in this process as the grader did, and return its result.

    A report shows this call where the inputs of a failure are too long to print.
    """
    selected = select_exercises(exercise, plugins)[0]
    namespace = getattr(answer, "__globals__", {})
    with preserve_random_state():
        trial = check_function(selected, selected.reference, seed).trial
        supplied = {name: v for name, v in selected.provided.items() if name not in namespace}
        supplied.update(trial.calls[call].case.globals)
        original_values = {name: namespace[name] for name in supplied if name in namespace}
        namespace.update(supplied)
        try:
            return trial.replay(answer, trial.calls[call])
        finally:
            for name in supplied:
                del namespace[name]
            namespace.update(original_values)
