"""One candidate answer to an exercise, as it appears in a submission."""

import ast
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from udl_grader.analysis.program import Program
from udl_grader.analysis.slicing import Slice
from udl_grader.analysis.statement import Statement
from udl_grader.model.exercise import Exercise, Function
from udl_grader.submission.arguments import ArgumentPlan
from udl_grader.submission.top_level.snapshots import Snapshot


class Candidate(NamedTuple):
    """A function, or a point in top-level code, that may be the answer to `exercise`."""

    exercise: Exercise
    program: Program
    function_name: str | None
    """The name of the function, or None if the answer is top-level code."""
    uses_own_helpers: bool = True
    """Whether the file's own versions of the notebook's provided globals are used."""
    snapshot: Snapshot = Snapshot()
    """Where the variables of top-level code are read."""
    argument_plan: ArgumentPlan = ArgumentPlan()
    runs_all_code: bool = False
    """Whether the statements before it run even if it does not seem to depend on them."""
    is_tentative: bool = False
    """Whether it may not be meant as the answer, so that only a pass counts."""

    @property
    def key(self) -> Hashable:
        """A value that is equal for two candidates if they run the same code in the same way."""
        size, index = len(self.program.statements), self.snapshot.stop_index
        options = self.uses_own_helpers, self.argument_plan, self.runs_all_code
        return self.exercise, self.statement, size, index, options

    @property
    def provided_globals(self) -> dict[str, Any]:
        """The globals that the grader supplies in place of those that the notebook provides."""
        own_names = self.program.names if self.uses_own_helpers else ()
        exercises = self.exercise.worksheet.exercises  # it may call an earlier answer
        earlier_exercises = exercises[: exercises.index(self.exercise) + 1]
        return {
            name: v
            for e in earlier_exercises
            for name, v in e.provided.items()
            if name not in own_names
        }

    @property
    def output_names(self) -> list[str]:
        """The variables that top-level code sets, under the names that this file gives them."""
        aliases = self.exercise.cells.aliases if self.exercise.cells else {}

        def get_last_assignment_index(name: str) -> int:
            return max(
                (statement.index for statement in self.program.get_assignments(name)), default=-1
            )

        return [
            max(name, aliases[name], key=get_last_assignment_index) if name in aliases else name
            for name in self.exercise.returns
        ]

    @property
    def parameters(self) -> list[str]:
        """The names of the function's positional parameters."""
        node = self.statement.node
        return [a.arg for a in node.args.args] if isinstance(node, ast.FunctionDef) else []

    @property
    def statement(self) -> Statement:
        """The statement that defines the answer, to which the report points."""
        if self.function_name:
            name = self.function_name
            if assignments := self.program.get_assignments(name):
                return self.program.get_last_definition(name) or assignments[-1]
            return next(s for s in reversed(self.program.statements) if name in s.text)
        if not self.output_names:
            return self.program.statements[self.snapshot.stop_index - 1]
        assignments = self.program.get_assignments(self.output_names[0])
        return [
            statement for statement in assignments if statement.index < self.snapshot.stop_index
        ][-1]

    def select_own_statements(
        self, required: Sequence[Statement], excluded_names: Collection[str]
    ) -> list[Statement]:
        """Return the statements of `required` that the student wrote for it, the last first.

        A definition of one of `excluded_names` is not counted as the student's.
        """
        if not self.function_name:
            own_statements = [
                s for s in required if s.index >= self.snapshot.start_index and not s.is_definition
            ]
            return own_statements[::-1]
        excluded_names = {*excluded_names, *self.exercise.provided}
        helpers = [
            s
            for s in required
            if s.is_definition and not (s.is_import or s.assigns & excluded_names)
        ]
        return [s for s in dict.fromkeys([self.statement, *helpers]) if s in required]

    def create_slice(self, helpers: Mapping[str, Function]) -> Slice:
        """Return the statements that it needs, if the grader supplies `helpers`."""
        inputs = () if self.function_name else self.exercise.signature.parameters
        program_slice = Slice(
            self.program,
            {*helpers, *self.provided_globals, *self.exercise.supplied},
            inputs,
            self.snapshot.start_index,
        )
        if self.function_name:
            names = self.function_name, *sorted(self.argument_plan.global_names)
            for name in filter(self.program.get_assignments, names):
                program_slice.add_function(name)
        elif self.output_names:
            program_slice.add_variables(self.output_names, self.snapshot.stop_index)
        else:
            program_slice.add_statement(self.statement)
        if self.runs_all_code:
            program_slice.add_optional_statements(self._find_use_index())
        return program_slice

    def _find_use_index(self) -> int:
        """Return the index of the first statement that uses the answer, or that is the answer."""
        if not self.function_name:
            return self.statement.index
        # A decorator such as `@f.register` extends the function, so it is not a use.
        uses = (
            statement.index
            for statement in self.program.statements[self.statement.index + 1 :]
            if not statement.is_definition and self.function_name in dict(statement.usage.calls)
        )
        return next(uses, len(self.program.statements))
