"""Mutates a reference in many small ways, to find the wrong versions that its cases accept."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from udl_grader.analysis import edits
from udl_grader.checks.in_process import check_function
from udl_grader.checks.region_count import RegionCount
from udl_grader.checks.verdict import list_checks
from udl_grader.model.exercise import Exercise, Function
from udl_grader.protocol import limits

SEED_COUNT = 3
"""A mutant must fail with each of this many seeds."""


class Survivor(NamedTuple):
    """A mutant that passes, with its line before and after the edit."""

    line: int
    before: str
    after: str

    def matches_fragment(self, fragment: str) -> bool:
        """Return whether `fragment`, from `Exercise.equivalent`, contains this mutant's edit."""
        return self.after.count(fragment) > self.before.count(fragment) or fragment == self.after


class MutationResult(NamedTuple):
    """The numbers of mutants that were tried, that passed, and that are declared equivalent."""

    tried_count: int
    passed_count: int
    equivalent_count: int
    problems: list[str]


def run_mutation_test(exercise: Exercise) -> MutationResult:
    """Check every mutant of the reference of `exercise`, and describe those that pass."""
    # A network that meets a challenge is right, however it was built.
    if all(isinstance(check, RegionCount) for check in list_checks(exercise)):
        return MutationResult(0, 0, 0, [])
    try:
        trees, namespace = _parse_reference(exercise.reference)
    except (OSError, TypeError):
        return MutationResult(0, 0, 0, ["the reference has no source code to mutate"])
    survivors, mutations = [], [edit for tree in trees for edit in edits.generate_token_edits(tree)]
    for edit in mutations:
        before = _format_first_line(edit.statement)
        with edit.apply_temporarily(), _limit_memory():
            after = _format_first_line(edit.new if edit.old is edit.statement else edit.statement)
            scope = dict(namespace)
            exec(compile(ast.Module(trees, []), "<altered>", "exec"), scope)
            if _is_accepted(exercise, scope[exercise.reference.__name__]):
                survivors.append(Survivor(edit.old.lineno, before, after))
    declared = exercise.equivalents
    unexplained = [s for s in survivors if not any(map(s.matches_fragment, declared))]
    unused_fragments = [
        fragment
        for fragment in declared
        if not any(s.matches_fragment(fragment) for s in survivors)
    ]
    problems = [
        *(
            f"line {s.line} passes as: {s.after}\n{'instead of:':>19} {s.before}"
            for s in unexplained
        ),
        *(
            f"no version that passes has the equivalent {fragment!r}"
            for fragment in unused_fragments
        ),
    ]
    return MutationResult(
        len(mutations), len(survivors), len(survivors) - len(unexplained), problems
    )


def _is_accepted(exercise: Exercise, mutant: Function) -> bool:
    return any(
        check_function(exercise, mutant, seed).status == "passed" for seed in range(SEED_COUNT)
    )


def _parse_reference(reference: Function) -> tuple[list[ast.stmt], dict[str, Any]]:
    """Return the trees of `reference` and of its private helpers, and the names in their scope."""
    functions, trees = [reference], []
    for function in functions:
        lines, start = inspect.getsourcelines(function)
        tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), start - 1).body[0]
        trees.append(edits.LoopLimiter().visit(tree))
        for node in ast.walk(tree):
            private_name = isinstance(node, ast.Name) and node.id.startswith("_") and node.id
            helper = reference.__globals__.get(private_name or "")
            functions += [helper] if inspect.isfunction(helper) and helper not in functions else []
    for tree in trees:
        tree.decorator_list, tree.returns = [], None
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                node.annotation = None
    return trees, {**reference.__globals__, **inspect.getclosurevars(reference).nonlocals}


def _format_first_line(statement: ast.stmt) -> str:
    return ast.unparse(statement).partition("\n")[0]


@contextmanager
def _limit_memory() -> Iterator[None]:
    """Limit memory in the block, so that a mutant which allocates too much raises at once."""
    if sys.platform != "linux":
        yield
        return
    import resource

    import psutil

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    limit = psutil.Process().memory_info().data + limits.DEFAULT_MEMORY_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (limit if soft < 0 else min(limit, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
