"""Presents exercises as pytest items."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

import udl_grader
from udl_grader import Exercise, GraderError, GradingSession, Result, UsageError, redact_report
from udl_plugins.reporters import terminal


def collect_exercises(session: pytest.Session) -> None:
    """Open the submission, and give `session` one item for each visible exercise."""
    config, stack = session.config, ExitStack()
    config.add_cleanup(stack.close)
    # An editor runs one test by its id, such as submission.py::3.1/ReLU.
    node_ids = [argument.partition("::") for argument in config.args]
    paths = list(dict.fromkeys(path for path, _, _ in node_ids))
    try:
        options = {"course": config.option.udl_course, "plugins": config.option.udl_plugin}
        grading_session = stack.enter_context(
            udl_grader.open_session(config.option.udl, *paths, **options)
        )
    except (UsageError, GraderError) as error:
        raise pytest.UsageError(udl_grader.escape_control_characters(str(error))) from None
    file = _SubmissionFile.from_parent(session, path=Path(paths[0]).absolute())
    file.grading_session = grading_session
    items = [
        item for item in session.genitems(file) if any(id in ("", item.name) for *_, id in node_ids)
    ]
    config.hook.pytest_collection_modifyitems(session=session, config=config, items=items)
    session.items, session.testscollected = items, len(items)
    config.hook.pytest_collection_finish(session=session)


class _SubmissionFile(pytest.File):
    grading_session: GradingSession

    def collect(self) -> Iterator[pytest.Item]:
        for exercise in self.grading_session.exercises:
            if exercise.id not in self.grading_session.assignment.hidden:
                item = _ExerciseItem.from_parent(self, name=exercise.id)
                item.exercise, item.grading_session = exercise, self.grading_session
                yield item


class _ExerciseItem(pytest.Item):
    exercise: Exercise
    grading_session: GradingSession
    result: Result

    def setup(self) -> None:
        """Grade the exercise. An ungraded one is an error to pytest, and not a failure."""
        try:
            report = self.grading_session.create_report(
                [self.grading_session.grade_exercise(self.exercise)]
            )
        except UsageError as error:
            pytest.exit(
                udl_grader.escape_control_characters(str(error)), pytest.ExitCode.USAGE_ERROR
            )
        (self.result,) = redact_report(report).exercises
        if self.result.status == "ungraded":
            pytest.fail(
                f"ungraded: {udl_grader.escape_control_characters(self.result.message)}",
                pytrace=False,
            )

    def runtest(self) -> None:
        if self.result.status != "passed":
            _, *lines = terminal.format_details(self.result)
            pytest.fail(f"{self.result.status}:" + "\n".join(lines)[1:], pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.name
