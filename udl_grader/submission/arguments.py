"""Decides how a case's arguments are passed to a function whose signature is not the task's."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from udl_grader.analysis.program import Program
from udl_grader.analysis.statement import Statement
from udl_grader.analysis.usage import NameUsage
from udl_grader.model.exercise import Exercise

_MAX_OWN_CALL_COUNT = 3
_MAX_ARGUMENT_NODE_COUNT = 100


class ArgumentPlan(NamedTuple):
    """How to call a student's function. By default, each argument is passed by position."""

    omitted_indices: tuple[int, ...] = ()
    """The indices of the task's arguments for which the function has no parameter."""
    extra_arguments: tuple[tuple[int, str], ...] = ()
    """The index of each parameter that the task lacks, and the expression to pass for it."""
    keywords: tuple[str, ...] = ()
    """The names by which the last arguments are passed."""

    @property
    def global_names(self) -> set[str]:
        """The globals that the extra arguments read."""
        return NameUsage(ast.parse(source) for _, source in self.extra_arguments).reads


def list_argument_plans(
    exercise: Exercise, program: Program, definition: Statement
) -> list[ArgumentPlan]:
    """Return the ways to call `definition`, the most likely first.

    A signature may be that of another version of the handout. It may also be the student's own, in
    which case the student's calls show what to pass.
    """
    node, expected = definition.node, list(exercise.signature.parameters)
    if not isinstance(node, ast.FunctionDef) or node.args.vararg:
        return [ArgumentPlan()]
    actual = [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
    missing_count = len(expected) - len(actual)
    if missing_count > 0:
        keyword_names = [argument.arg for argument in node.args.kwonlyargs]
        keywords = [name for name in expected if name in keyword_names] or keyword_names
        if len(keywords) >= missing_count:
            return [ArgumentPlan(keywords=tuple(keywords[:missing_count]))]
        return list(_list_omissions(exercise, actual, expected, _find_calls(program, node.name)))
    if missing_count == 0:
        return [ArgumentPlan()]
    provided = {i: n for i, n in enumerate(actual) if n in exercise.provided and n not in expected}
    required = actual[: len(actual) - len(node.args.defaults)]
    extra_count = len(required) - len(provided) - len(expected)
    if extra_count <= 0:
        return [ArgumentPlan(extra_arguments=tuple(provided.items()))]
    renamed = [i for i, name in enumerate(required) if name not in expected and i not in provided]
    # A probe makes the call itself, and may know what to pass.
    plans: dict[ArgumentPlan, None] = {ArgumentPlan(): None} if exercise.probe else {}
    for call in _find_calls(program, node.name):
        if extra := _read_arguments(call, {i: actual[i] for i in renamed[-extra_count:]}, program):
            plans[ArgumentPlan(extra_arguments=tuple(sorted((provided | extra).items())))] = None
    return list(plans)[:_MAX_OWN_CALL_COUNT] or [ArgumentPlan()]


def _list_omissions(
    exercise: Exercise, actual: Sequence[str], expected: Sequence[str], calls: Iterator[ast.Call]
) -> Iterator[ArgumentPlan]:
    """Yield the plans for a function with fewer parameters than the task has."""
    missing_count = len(expected) - len(actual)
    absent = [name for name in exercise.added if name not in actual]
    if actual and absent:
        for names in dict.fromkeys([(*absent[:missing_count],), (*absent[-missing_count:],)]):
            yield ArgumentPlan(tuple(map(expected.index, names)))
        return
    yield ArgumentPlan()
    is_subset = actual and [name for name in expected if name in actual] == actual
    if is_subset and any(len(call.args) + len(call.keywords) == len(actual) for call in calls):
        yield ArgumentPlan(tuple(i for i, name in enumerate(expected) if name not in actual))


def _find_calls(program: Program, function_name: str) -> Iterator[ast.Call]:
    for statement in program.statements:
        if function_name in statement.text:
            program.budget.spend_units(len(statement.text))
            for node in ast.walk(statement.node):
                if isinstance(node, ast.Call) and getattr(node.func, "id", None) == function_name:
                    yield node


def _read_arguments(
    call: ast.Call, parameters: Mapping[int, str], program: Program
) -> dict[int, str] | None:
    """Return what `call` passes for `parameters`, by index. None if that needs a local variable."""
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    sources = {}
    for index, name in parameters.items():
        value = call.args[index] if index < len(call.args) else keywords.get(name)
        if not value or isinstance(value, ast.Starred):
            return None
        if sum(1 for _ in ast.walk(value)) > _MAX_ARGUMENT_NODE_COUNT:
            return None
        if not NameUsage([value]).reads <= {*program.names, "np", "len"}:
            return None
        sources[index] = f"({ast.unparse(value)})"
    return sources
