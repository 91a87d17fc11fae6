"""Runs a graded answer again in the sandbox, unchanged or with one edit."""

import ast
import marshal
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from udl_grader.analysis.edits import Edit, LoopLimiter
from udl_grader.analysis.statement import Statement, copy_tree
from udl_grader.checks.behavior import is_close
from udl_grader.checks.comparison import Comparator, Tolerance
from udl_grader.checks.verdict import Verdict, has_unique_result, run_checks
from udl_grader.model.case import Call, Case
from udl_grader.protocol.messages import FaultCategory, Outcome, Script
from udl_grader.sandbox.pool import Sandbox

MAX_EDIT_COUNT = 400
_MAX_CODE_LENGTH = 20_000
_SCREENING_TOLERANCE = Tolerance(rtol=0.01, atol=0.01, squeeze=True)
_EDIT_SEARCH_TIMEOUT_SECONDS = 0.6
"""The wall-clock limit on the edit search for one failed answer."""


class EditRunner:
    """Runs versions of one answer."""

    def __init__(
        self,
        sandbox: Sandbox,
        script: Script,
        statements: Sequence[Statement],
        own_statements: Sequence[Statement],
        verdict: Verdict,
    ) -> None:
        """`statements` match the steps of `script`. `own_statements` are the student's answer."""
        self._sandbox, self._script, self._statements = sandbox, script, statements
        self.own_statements, self._verdict = own_statements, verdict
        self._remaining_edits, self._remaining_seconds = (
            MAX_EDIT_COUNT,
            _EDIT_SEARCH_TIMEOUT_SECONDS,
        )

    @cached_property
    def editable_trees(self) -> dict[ast.stmt, Statement]:
        """A copy of each of the answer's statements, to edit. Empty if the answer is too long."""
        if sum(len(statement.text) for statement in self.own_statements) > _MAX_CODE_LENGTH:
            return {}
        try:
            wrapped = (
                ast.If(ast.Constant(True), [copy_tree(s.node)], []) for s in self.own_statements
            )
            trees = [ast.fix_missing_locations(LoopLimiter().visit(tree)) for tree in wrapped]
        except RecursionError:
            return {}
        return dict(zip(trees, self.own_statements, strict=True))

    def run_cases(self, cases: Iterable[Case]) -> list[Outcome]:
        """Call the unchanged answer on `cases`."""
        with self._sandbox.open_runner(self._script, True, self._package_count) as run:
            return run([case.to_arguments() for case in cases])

    def find_fix(
        self, edits: Iterable[tuple[ast.stmt, Edit]], decides_status: bool = False
    ) -> tuple[Statement, Edit] | None:
        """Return the first of `edits`, each in one of `editable_trees`, that passes every check.

        If the search `decides_status`, it has the answer's full CPU limit and no wall-clock limit,
        so that the result does not depend on the load.
        """
        trial, fault = self._verdict.trial, self._verdict.fault
        if fault and fault.category in (FaultCategory.TIMEOUT, FaultCategory.STOPPED):
            return None
        # An edit to code that changes files or the process could have unintended effects.
        if not all(statement.is_side_effect_free for statement in self.own_statements):
            return None
        deadline = time.monotonic() + self._remaining_seconds
        with self._sandbox.open_runner(
            self._script, not decides_status, self._package_count
        ) as run:
            for tree, edit in edits:
                self._remaining_edits, self._remaining_seconds = (
                    self._remaining_edits - 1,
                    deadline - time.monotonic(),
                )
                is_late = self._remaining_seconds < 0 and not decides_status
                if self._remaining_edits < 0 or is_late or run.usage.find_timeout():
                    break
                run.load(self._apply_edit(tree, edit))
                # One call rejects most edits, at a fraction of the cost of all.
                if (call := trial.current) and not self._is_promising(
                    call, *run([call.case.to_arguments(call.seed)])
                ):
                    continue
                if run_checks(trial.repeat_with(run)).status == "passed":
                    return self.editable_trees[tree], edit
        return None

    @property
    def _package_count(self) -> int:
        return len(self._verdict.trial.exercise.requires)

    def _is_promising(self, before: Call, after: Outcome) -> bool:
        """Return whether the outcome `after` an edit is worth testing on all cases."""
        if after.fault:
            return False
        if not self._accepted_results:
            return not is_close(after.value, before.value)
        return any(
            Comparator(_SCREENING_TOLERANCE).is_match(after.value, value)
            for value in self._accepted_results
        )

    @cached_property
    def _accepted_results(self) -> list[Any]:
        """The right results of the failing call. Empty if other results could be right too."""
        trial = self._verdict.trial
        exercise = trial.exercise
        if not (trial.current and has_unique_result(exercise)):
            return []
        return [trial.replay(f, trial.current) for f in (exercise.reference, *trial.variants)]

    def _apply_edit(self, tree: ast.stmt, edit: Edit) -> Script:
        statement, steps = self.editable_trees[tree], list(self._script.steps)
        index = self._statements.index(statement)
        with edit.apply_temporarily():
            steps[index] = steps[index]._replace(
                code=marshal.dumps(statement.compile_variant(tree))
            )
        return self._script._replace(steps=steps)
