"""A document as a list of statements, indexed by the names that they assign."""

import ast
import copy
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property

from udl_grader.analysis.document import Document
from udl_grader.analysis.exports import flatten_marimo_cells
from udl_grader.analysis.limits import AnalysisBudget
from udl_grader.analysis.parsing import parse_cell
from udl_grader.analysis.statement import Statement
from udl_grader.analysis.usage import find_bound_names
from udl_grader.errors import UsageError

GetExports = Callable[[str], Collection[str]]
"""Returns the names in one of the student's own modules, and none for any other module."""


class Program:
    """The top-level statements of a document, in order."""

    def __init__(
        self, document: Document, statements: Sequence[Statement], budget: AnalysisBudget
    ) -> None:
        self.document, self.statements, self.budget = document, statements, budget
        budget.spend_units(len(statements))
        self._assignments: dict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            for name in statement.assigns:
                self._assignments[name].append(statement)
        self._definitions = [statement for statement in statements if statement.is_definition]
        self._scan_cost = len(statements) + len(document.code) // 500
        self.sets_globals = "global" in document.identifiers

    @classmethod
    def from_document(
        cls, document: Document, get_exports: GetExports, budget: AnalysisBudget
    ) -> "Program":
        """Parse `document`. Each import of several names becomes one statement per name."""
        try:
            cells = [(cell, parse_cell(cell, budget)) for cell in document.code_cells]
        except UsageError as error:
            raise UsageError(f"{document.label} cannot be read. {error}") from None
        if "marimo" in document.identifiers:
            cells = [(cell, list(flatten_marimo_cells(body))) for cell, body in cells]
        nodes = [node for _, body in cells for node in body if not _is_main_block(node)]
        get_outer_names = cache(lambda: {name for node in nodes for name in find_bound_names(node)})
        statements: list[Statement] = []
        for cell, body in cells:
            lines = cell.text.encode(errors="replace").split(b"\n")
            for node in _split_imports(_flatten_main_block(body, get_outer_names), get_exports):
                text = _get_source(node, lines)
                budget.spend_units(30 + len(text) // 10)
                statements.append(Statement(node, cell, text, len(statements)))
        return cls(document, statements, budget)

    def truncate_at(self, index: int) -> "Program":
        """Return the program that consists of the statements before `index`."""
        return Program(self.document, self.statements[:index], self.budget)

    @property
    def names(self) -> Collection[str]:
        """The global names that the program assigns."""
        return self._assignments.keys()

    @cached_property
    def redefinitions(self) -> list[Statement]:
        """Each `def` or `class` whose name an earlier one has defined, in order."""
        defined_names: set[str] = set()
        redefinitions = []
        for statement in (s for s in self._definitions if not s.is_import):
            if not defined_names.isdisjoint(statement.assigns):
                redefinitions.append(statement)
            defined_names |= statement.assigns
        return redefinitions

    def get_assignments(self, name: str) -> Sequence[Statement]:
        """Return the statements that assign `name`, in order."""
        assignments = self._assignments.get(name, ())
        self.budget.spend_units(len(assignments))
        return assignments

    def get_last_definition(self, name: str) -> Statement | None:
        """Return the last `def`, `class` or import of `name`, or None."""
        return next((s for s in reversed(self.get_assignments(name)) if s.is_definition), None)

    def may_define_function(self, function: str) -> bool:
        """Return whether some statement may bind the name `function` to a function."""
        return any(
            s.is_definition or s.may_redefine_function(function) or s.may_unpack_functions
            for s in self.get_assignments(function)
        )

    def is_imported(self, name: str) -> bool:
        """Return whether only imports assign `name`. That includes built-in names."""
        return all(statement.is_import for statement in self.get_assignments(name))

    def find_first_use(self, name: str, after: Statement) -> int:
        """Return the index of the next statement that reads `name`, or the program's length."""
        self.budget.spend_units(self._scan_cost)
        for statement in self.statements[after.index + 1 :]:
            if name in statement.text and name in statement.usage.reads - statement.written_names:
                return statement.index
        return len(self.statements)

    def find_mutations(self, name: str, start: int, stop: int) -> Iterator[Statement]:
        """Yield the statements from `start` to `stop` that may modify `name` in place."""
        self.budget.spend_units(2 * self._scan_cost)
        alias_names = {name}
        setters = {
            function
            for statement in self._definitions
            if statement.index < stop and name in statement.text and name not in statement.assigns
            for function in statement.assigns
            if name in statement.usage.deferred_mutations
        }
        search_names = [name, *setters]
        for statement in self.statements[start:stop]:
            # With few names, searching the text is much faster than analyzing it.
            if statement.is_definition or (
                len(search_names) < 10 and not any(map(statement.text.__contains__, search_names))
            ):
                continue
            usage = statement.usage
            if aliases := {alias for alias, originals in usage.aliases if originals & alias_names}:
                search_names += aliases - alias_names
                alias_names |= aliases
            if (
                usage.mutates & alias_names
                or usage.reads & setters
                or any(args & alias_names and self._mutates_arguments(f) for f, args in usage.calls)
            ):
                yield statement

    def get_constant(self, name: str, before: int) -> object:
        """Return the literal last assigned to `name` before the index `before`, or None."""
        match [s.node for s in self.get_assignments(name) if s.index < before]:
            case [*_, ast.Assign([ast.Name()], value)]:
                try:
                    return ast.literal_eval(value)
                except (ValueError, TypeError, OverflowError):
                    pass
        return None

    def _mutates_arguments(self, function: str) -> bool:
        definition = self.get_last_definition(function)
        return bool(definition and definition.usage.mutates_arguments)


def _get_source(node: ast.stmt, lines: list[bytes]) -> str:
    """Return the lines of `node`, or only its part of a long line that others may share."""
    first = min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
    text = b"\n".join(lines[first - 1 : node.end_lineno])
    if first == node.end_lineno and len(text) > 1000:
        text = text[node.col_offset : node.end_col_offset]
    return text.decode(errors="replace")


def _flatten_main_block(
    body: list[ast.stmt], get_outer_names: Callable[[], set[str]]
) -> Iterator[ast.stmt]:
    """Yield `body`, keeping from a `__main__` block only what is defined nowhere else.

    Such a block is a test, so it must not override the values that the answers use.
    """
    for node in body:
        if isinstance(node, ast.If) and _is_main_block(node):
            yield from (
                inner
                for inner in node.body
                if get_outer_names().isdisjoint(find_bound_names(inner))
            )
        else:
            yield node


def _split_imports(nodes: Iterable[ast.stmt], get_exports: GetExports) -> Iterator[ast.stmt]:
    """Yield one statement per imported name, so that a missing name affects no other."""
    for node in nodes:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            yield node
            continue
        aliases = node.names
        if isinstance(node, ast.ImportFrom):
            node.level = 0  # in the worker, a sibling is a top-level module
            if not node.module:
                node = ast.copy_location(ast.Import(aliases), node)
            elif aliases[0].name == "*" and (names := get_exports(node.module)):
                aliases = [ast.copy_location(ast.alias(name), node) for name in sorted(names)]
        for alias in aliases:
            single = copy.copy(node)
            single.names = [alias]
            yield single


def _is_main_block(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False
