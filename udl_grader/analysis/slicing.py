"""Selects the statements that an answer needs, so that no other code plots, trains or downloads."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from udl_grader.analysis.program import Program
from udl_grader.analysis.statement import Statement


class _Dependency(NamedTuple):
    name: str
    stop_index: int
    """The index of the statement before which the value is needed."""
    uses_last_definition: bool
    """Whether the last definition of a function applies, wherever it is in the program."""


class Slice:
    """A set of statements that includes every statement on which they depend.

    `helpers` are globals that the grader supplies. `inputs` are variables that the grader sets.
    They replace the student's literal values, and any value assigned before `start_index`.
    """

    def __init__(
        self,
        program: Program,
        helpers: Collection[str] = (),
        inputs: Collection[str] = (),
        start_index: int = 0,
    ) -> None:
        self.program = program
        self.reassigned_functions: set[str] = set()
        """Functions whose name is assigned again after their definition."""
        self.optional_statements: set[Statement] = set()
        """The statements whose failure must not fail the answer."""
        self._helpers, self._inputs, self._start_index = helpers, inputs, start_index
        self._positions: dict[Statement, int] = {}
        self._pending: list[_Dependency] = []
        self._resolved: set[_Dependency] = set()

    @property
    def statements(self) -> list[Statement]:
        """The statements, in the order in which to run them."""
        return sorted(self._positions, key=lambda s: (self._positions[s], -s.index))

    @property
    def names(self) -> set[str]:
        """Every global that the statements read."""
        return {dependency.name for dependency in self._resolved}

    def add_function(self, name: str) -> None:
        """Add the function `name`. Its globals have the values that they had at its first call."""
        last = self.program.get_last_definition(name) or self.program.get_assignments(name)[-1]
        self._resolve_dependencies(
            [_Dependency(name, self.program.find_first_use(name, last), uses_last_definition=True)]
        )

    def add_variables(self, names: Iterable[str], index: int) -> None:
        """Add the code that gives `names` their values before the statement at `index`."""
        self._resolve_dependencies(
            _Dependency(name, index, uses_last_definition=False) for name in names
        )
        if any("random" in statement.text for statement in self._positions):
            for statement in self.program.statements[:index]:
                if statement.sets_seed:
                    self._include_statement(
                        statement, _Dependency("", index, uses_last_definition=False)
                    )
            self._resolve_dependencies([])

    def add_statement(self, statement: Statement) -> None:
        """Add `statement` and what it depends on."""
        self._include_statement(
            statement, _Dependency("", statement.index + 1, uses_last_definition=False)
        )
        self._resolve_dependencies([])

    def add_optional_statements(self, stop: int) -> None:
        """Add the other statements before `stop`, since analysis can miss what they do."""
        required, excluded_names = set(self._positions), {*self._helpers, *self._inputs}
        for statement in self.program.statements[:stop]:
            if not (
                statement.is_import or statement.is_output or statement.assigns & excluded_names
            ):
                self.add_statement(statement)
        self.optional_statements = self._positions.keys() - required

    def is_constant_assignment(self, statement: Statement) -> bool:
        """Return whether `statement` assigns values that depend on no other variable."""
        return statement.overwrites and all(map(self.program.is_imported, statement.usage.reads))

    def _resolve_dependencies(self, dependencies: Iterable[_Dependency]) -> None:
        self._pending += dependencies
        while self._pending:
            dependency = self._pending.pop()
            if dependency not in self._resolved:
                self._resolved.add(dependency)
                self.program.budget.spend_units(50)
                for statement in (
                    () if dependency.name in self._helpers else self._find_writers(dependency)
                ):
                    self._include_statement(statement, dependency)

    def _find_writers(self, dependency: _Dependency) -> Iterable[Statement]:
        name, index, uses_last_definition = dependency
        assignments = self.program.get_assignments(name)
        definition = self.program.get_last_definition(name)
        if uses_last_definition and definition and not definition.is_import:
            return self._find_function_writers(name, definition, index)
        if name in self._inputs or (assignments and assignments[0].index < index):
            return self._find_variable_writers(name, index)
        if assignments:  # the cells were run out of order
            return assignments[:1]
        setters = self.program.find_mutations(name, 0, index) if self.program.sets_globals else ()
        return [*self.program.get_assignments("*"), *setters]

    def _find_function_writers(
        self, name: str, definition: Statement, index: int
    ) -> Iterable[Statement]:
        yield definition
        for other in self.program.get_assignments(name):
            # A later assignment may be a function or another value. The worker checks which.
            if other.index > definition.index and other.may_redefine_function(name):
                self.reassigned_functions.add(name)
                yield other
        if f"{name}." in self.program.document.code:
            assignment_indices = (other.index for other in self.program.get_assignments(name))
            stop = min([index, *(i for i in assignment_indices if i > definition.index)])
            yield from self.program.find_mutations(name, definition.index + 1, stop)

    def _find_variable_writers(self, name: str, index: int) -> Iterable[Statement]:
        start = self._start_index if name in self._inputs else 0
        for assignment in reversed(self.program.get_assignments(name)):
            if start <= assignment.index < index:
                if not (name in self._inputs and self.is_constant_assignment(assignment)):
                    yield assignment
                if assignment.overwrites:
                    start = assignment.index + 1
                    break
        if name in self._inputs or not self.program.is_imported(name):
            yield from self.program.find_mutations(name, start, index)

    def _include_statement(self, statement: Statement, dependency: _Dependency) -> None:
        self.program.budget.spend_units(5 * (1 + len(statement.usage.deferred_reads)))
        self._pending += [dependency._replace(name=name) for name in statement.usage.deferred_reads]
        # A statement that comes after the top-level code which needs it is moved before that code.
        position = (
            statement.index
            if dependency.uses_last_definition
            else min(statement.index, dependency.stop_index)
        )
        if position < self._positions.get(statement, position + 1):
            self._positions[statement] = position
            self._pending += [
                _Dependency(name, position, uses_last_definition=False)
                for name in statement.usage.reads
            ]
