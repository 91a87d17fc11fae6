"""The student's code for one answer. It is read and edited here, but runs only in the sandbox."""

import ast
import itertools
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from udl_grader.analysis import edits
from udl_grader.analysis.edits import Edit
from udl_grader.analysis.statement import Statement
from udl_grader.analysis.usage import NameUsage, get_parameter_names
from udl_grader.diagnosis.edit_runner import EditRunner
from udl_grader.report.model import Location
from udl_grader.report.text import truncate_text
from udl_grader.submission.candidate import Candidate


class Fix(NamedTuple):
    """One small edit after which the answer passes."""

    kind: str
    code: str
    """The code that the edit changes."""
    location: Location


class AnswerCode:
    """The code of one answer, with the analyses that diagnosers share."""

    def __init__(self, candidate: Candidate, runner: EditRunner) -> None:
        self._candidate, self.runner = candidate, runner
        node = candidate.statement.node if candidate.function_name else None
        self.definition = node if isinstance(node, ast.FunctionDef) else None
        """The student's `def`, or None if the answer is a class or top-level code."""
        self.name = candidate.function_name

    @property
    def start(self) -> Location:
        """The location of the answer's first line."""
        return _locate_node(self._candidate.statement, self._candidate.statement.node)

    @cached_property
    def unread_parameters(self) -> list[str]:
        """The parameters that the function never reads."""
        if not self.definition:
            return []
        body = NameUsage(self.definition.body)
        return [
            name
            for name in get_parameter_names(self.definition)
            if name not in body.reads | body.deferred_reads
        ]

    @cached_property
    def globals_read(self) -> dict[str, ast.FunctionDef | None]:
        """The student's globals that the answer reads, each with its `def` if it is a function."""
        program = self._candidate.program
        read = self._candidate.statement.usage.deferred_reads if self.definition else ()
        names = sorted(name for name in read if not program.is_imported(name))
        nodes = {name: getattr(program.get_last_definition(name), "node", None) for name in names}
        return {n: node if isinstance(node, ast.FunctionDef) else None for n, node in nodes.items()}

    @cached_property
    def assignments(self) -> list[tuple[str, Location, set[str]]]:
        """Each variable that the answer assigns, in order, with the location and the names read."""
        return [
            (name, _locate_node(statement, node), usage.reads)
            for statement in sorted(self.runner.editable_trees.values(), key=lambda s: s.index)
            for node in sorted(
                ast.walk(statement.node), key=lambda node: getattr(node, "lineno", 0)
            )
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr)
            for usage in [NameUsage([node])]
            for name in sorted(usage.assigns | usage.mutates)
        ]

    @cached_property
    def discarded_result_fix(self) -> Fix | None:
        """The fix for an answer that computes the right result, but does not return it."""
        return self._try_edits(self._generate_stub_removals(), decides_status=True)

    @cached_property
    def dependencies(self) -> dict[str, set[str]]:
        """For each variable that the answer assigns, all the variables that it is computed from."""
        dependencies: dict[str, set[str]] = {}
        for name, _, reads in self.assignments * 2:  # twice, for values that a loop feeds back
            inherited = (dependencies.get(read, ()) for read in reads)
            dependencies[name] = reads.union(dependencies.get(name, ()), *inherited) - {name}
        return dependencies

    def find_fix(
        self, wrong_names: Collection[str] = (), right_names: Collection[str] = ()
    ) -> Fix | None:
        """Return the most likely single edit that makes every check pass, or None.

        `wrong_names` and `right_names` are variables whose values are known to be wrong and right.
        They narrow the search.
        """
        names = self._get_names(ast.Load)
        local_names = self._get_names(ast.Store) | {*self._input_names}
        unused_names, undefined_names = (
            sorted(local_names - names),
            names - local_names - {*self._candidate.program.names},
        )
        stages = [
            self._generate_edits(
                lambda tree: edits.generate_name_edits(tree, names, unused_names), _is_similar_name
            ),
            self._generate_edits(edits.generate_bracket_edits),
            self._generate_edits(edits.generate_token_edits),
            self._generate_edits(
                lambda tree: edits.generate_name_edits(tree, names, sorted(local_names)),
                _is_similar_name,
            ),
            self._generate_edits(edits.generate_insertion_edits),
            self._generate_edits(edits.generate_removal_edits),
            self._generate_edits(edits.generate_deletion_edits),
            self._generate_edits(
                lambda tree: edits.generate_name_edits(
                    tree, local_names | undefined_names | {*self.globals_read}, unused_names
                )
            ),
            self._generate_edits(
                lambda tree: edits.generate_name_edits(tree, local_names, sorted(local_names)),
                lambda e: not _is_similar_name(e),
            ),
        ]
        excluded_names = self._find_innocent_names(wrong_names, right_names)
        return self._try_edits(
            (tree, edit)
            for tree, edit in itertools.chain(*stages)
            if not (
                isinstance(edit.statement, ast.Assign)
                and ast.unparse(edit.statement.targets[0]) in excluded_names
            )
        )

    def _find_innocent_names(
        self, wrong_names: Collection[str], right_names: Collection[str]
    ) -> set[str]:
        """Return the variables that are right, or that do not affect every wrong one."""
        if not wrong_names or not set(wrong_names) <= self.dependencies.keys():
            return set()
        common = set.intersection(*(self.dependencies[name] | {name} for name in wrong_names))
        return (self.dependencies.keys() - common).union(right_names)

    def _generate_stub_removals(self) -> Iterator[tuple[ast.stmt, Edit]]:
        """Yield edits that remove what is left of the stub: an overwrite or a stale `return`."""
        if not self.definition:
            return
        body = self.definition.body
        targets = [
            [ast.unparse(t) for t in s.targets] if isinstance(s, ast.Assign) else [] for s in body
        ]
        unused_names = sorted(self._get_names(ast.Store) - self._get_names(ast.Load))
        assigned: set[str] = set()
        discarding_lines = set()
        for statement, names in zip(body, targets, strict=True):
            usage = NameUsage([statement])
            if assigned.intersection(names) - usage.reads or (
                isinstance(statement, ast.Return) and statement is not body[-1]
            ):
                discarding_lines.add(statement.lineno)
            assigned |= usage.assigns | usage.mutates
        if discarding_lines:
            yield from self._generate_edits(
                edits.generate_deletion_edits, lambda edit: edit.old.lineno in discarding_lines
            )
        if unused_names:
            yield from self._generate_edits(
                lambda tree: edits.generate_name_edits(
                    tree, self._get_names(ast.Load), unused_names
                ),
                lambda edit: isinstance(edit.statement, ast.Return),
            )

    @property
    def _input_names(self) -> list[str]:
        return (
            get_parameter_names(self.definition)
            if self.definition
            else self._candidate.exercise.parameters
        )

    def _get_names(self, context: type) -> set[str]:
        nodes = (
            node for statement in self.runner.own_statements for node in ast.walk(statement.node)
        )
        return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, context)}

    def _generate_edits(
        self,
        generate: Callable[[ast.stmt], Iterator[Edit]],
        is_included: Callable[[Edit], bool] = lambda edit: True,
    ) -> Iterator[tuple[ast.stmt, Edit]]:
        return (
            (tree, edit)
            for tree in self.runner.editable_trees
            for edit in generate(tree)
            if is_included(edit)
        )

    def _try_edits(
        self, candidates: Iterator[tuple[ast.stmt, Edit]], decides_status: bool = False
    ) -> Fix | None:
        fix = self.runner.find_fix(candidates, decides_status)
        if not fix:
            return None
        statement, edit = fix
        is_number = isinstance(edit.old, ast.Constant) or edit.kind in ("index", "axis")
        node = _find_enclosing_expression(edit) if is_number else edit.old
        return Fix(
            edit.kind, truncate_text(ast.unparse(node), 70), _locate_node(statement, edit.old)
        )


def _find_enclosing_expression(edit: Edit) -> ast.AST:
    """Return the smallest subscript, call or operation that contains the edited number."""
    enclosing_nodes = [
        node
        for node in ast.walk(edit.statement)
        if isinstance(node, ast.Subscript | ast.Call if edit.kind != "number" else ast.expr)
        and not isinstance(node, ast.UnaryOp)
        and (node is not edit.old or isinstance(node, ast.Call))
        and edit.old in ast.walk(node)
    ]
    return enclosing_nodes[-1] if enclosing_nodes else edit.old


def _is_similar_name(edit: Edit) -> bool:
    """Return whether `edit` changes a name by about one keystroke, as `phi_12` to `phi_21`."""
    old, new = edit.old.id.lower(), edit.new.id.lower()
    if len(old) == len(new):
        return sum(a != b for a, b in zip(old, new, strict=True)) <= 1 or sorted(old) == sorted(new)
    short, long = sorted([old, new], key=len)
    return any(long[:n] + long[n + 1 :] == short for n in range(len(long)))


def _locate_node(statement: Statement, node: Any) -> Location:
    return statement.cell.get_location(node.lineno)
