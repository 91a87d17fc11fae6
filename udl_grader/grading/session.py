"""Grades one submission, one exercise at a time."""

from collections.abc import Sequence

import numpy as np

from udl_grader.checks.behavior import is_placeholder
from udl_grader.checks.verdict import Verdict, suppress_numeric_warnings
from udl_grader.course.assignment import Assignment
from udl_grader.errors import GraderError, UsageError
from udl_grader.grading import results
from udl_grader.grading._candidates import CandidateEvaluator, Evaluation
from udl_grader.log import log_exception
from udl_grader.model.exercise import Exercise
from udl_grader.registry.catalog import Catalog
from udl_grader.registry.loading import format_exception
from udl_grader.report.model import Diagnosis, Remark, Report, Result
from udl_grader.sandbox.pool import Sandbox
from udl_grader.submission.submission import Submission

_MAX_NOTE_COUNT = 50
_STUB_RESULT_DIAGNOSIS = Diagnosis(
    "stub_result",
    "Your code does not change the result, which is still that of the notebook's stub. Check that "
    "what you compute is used, and that no line of the stub overwrites it.",
    contains_values=False,
)


class GradingSession:
    """One submission that is open for grading. `Grader.open_session` creates it."""

    def __init__(
        self,
        catalog: Catalog,
        assignment: Assignment,
        submission: Submission,
        sandbox: Sandbox,
        seed: int,
        include_pictures: bool,
    ) -> None:
        """Prepare to grade the exercises of `assignment`. No student code runs yet."""
        self.assignment, self.exercises = assignment, assignment.exercises
        self._catalog, self._submission, self._sandbox = catalog, submission, sandbox
        self._seed, self._include_pictures = seed, include_pictures
        hidden = list(map(catalog.get_exercise, assignment.hidden))
        self._evaluator = CandidateEvaluator(submission, sandbox, seed, hidden)
        self._plugin_notes: list[Remark] = []

    def grade_exercise(self, exercise: Exercise) -> Result:
        """Return the result of `exercise`. Its status and score are fixed before any diagnosis."""
        try:
            with suppress_numeric_warnings():
                result, evaluation = self._score_exercise(exercise)
        except UsageError:
            raise
        except GraderError as error:
            return results.create_error_result(exercise, self.assignment, "grader", str(error))
        except Exception as error:
            log_exception(f"The exercise {exercise.id} raised.")
            message = (
                f"This exercise, from the plugin {exercise.worksheet.plugin}, raised "
                f"{format_exception(error)} "
                f"Tell its authors, and try `udl-grade verify {exercise.id}`."
            )
            return results.create_error_result(exercise, self.assignment, "plugin", message)
        try:
            with suppress_numeric_warnings():
                result = self._explain_result(result, exercise, evaluation)
        except Exception:  # the explanation is optional, and the result stands without it
            log_exception(f"Explaining {exercise.id} failed.")
        errors = self._catalog.plugins.take_hook_errors()
        self._plugin_notes += [Remark(str(error), "plugin_error", exercise.id) for error in errors]
        return result

    def find_duplicate_files(self) -> list[str]:
        """Return the files that answer the same exercise, or an empty list if no two do."""
        for exercise in self.exercises if len(self._submission.handout_matches) > 1 else ():
            candidates = self._submission.find_candidates(exercise)
            labels = dict.fromkeys(candidate.program.document.label for candidate in candidates)
            if len(labels) > 1:
                return list(labels)
        return []

    def create_report(self, exercise_results: Sequence[Result]) -> Report:
        """Return the report that consists of `exercise_results`."""
        messages = {result.message for result in exercise_results}
        notes = [error for error in self._catalog.fatal_errors if error not in messages]
        notes += [*dict.fromkeys(self._plugin_notes), *self._submission.notes[:_MAX_NOTE_COUNT]]
        hidden_details, reveal = self.assignment.hidden_details, self.assignment.reveal
        guards = self._sandbox.guards
        return Report(exercise_results, self._seed, guards, notes, hidden_details, reveal)

    def _score_exercise(self, exercise: Exercise) -> tuple[Result, Evaluation | None]:
        if exercise.plugin_error:
            raise GraderError(exercise.plugin_error)
        evaluation = self._evaluator.find_best(exercise)
        if not evaluation:
            return results.create_missing_result(exercise, self.assignment), None
        if evaluation.verdict.status == "failed":
            _require_working_reference(evaluation.verdict)
        return results.create_result(evaluation, self._submission, self.assignment), evaluation

    def _explain_result(
        self, result: Result, exercise: Exercise, evaluation: Evaluation | None
    ) -> Result:
        """Add the diagnosis and the pictures. A pass costs nothing here, unless it is drawn."""
        if not evaluation:
            misnamed = self._evaluator.find_misnamed(exercise)
            if not misnamed:
                return result
            evidence = self._evaluator.create_evidence(misnamed)
            return results.add_diagnosis(result, self._catalog.diagnose_failure(evidence))
        if result.status != "failed" and not (result.status == "passed" and self._include_pictures):
            return result
        evidence = self._evaluator.create_evidence(evaluation)
        if result.status == "failed":
            diagnosis = self._catalog.diagnose_failure(evidence)
            if not diagnosis and is_placeholder(evaluation.verdict.trial):
                diagnosis = _STUB_RESULT_DIAGNOSIS
            result = results.add_diagnosis(result, diagnosis)
        if self._include_pictures:
            result = result._replace(pictures=self._catalog.create_pictures(evidence))
        return result


def _require_working_reference(verdict: Verdict) -> None:
    """Raise if the reference also fails on the failing call, which is the exercise's fault."""
    trial, comparison = verdict.trial, verdict.wrong and verdict.wrong.comparison
    if verdict.fault and trial.current:
        trial.replay(trial.exercise.reference, trial.current)
    if not comparison:
        return
    if comparison.expected is None and not comparison.part:
        raise ValueError("its reference returns nothing")
    if isinstance(comparison.expected, float | np.ndarray) and np.isnan(comparison.expected).any():
        raise ValueError("its reference gives NaN")
