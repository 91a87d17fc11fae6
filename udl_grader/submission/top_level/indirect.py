"""Finds top-level answers that are not in the variables which the handout names.

Each is rewritten as an assignment to those variables, so that it is graded like any other.
"""

import ast
import itertools
from collections.abc import Collection, Iterator, Sequence

from udl_grader.analysis.program import Program
from udl_grader.analysis.statement import Statement, copy_tree
from udl_grader.analysis.usage import get_parameter_names
from udl_grader.model.exercise import Exercise
from udl_grader.submission.candidate import Candidate
from udl_grader.submission.top_level.snapshots import (
    MAX_ATTEMPTS_IN_CELL,
    Snapshot,
    find_answer_range,
)

_MAX_CANDIDATE_COUNT = 8
_Source = tuple[Statement, Sequence[ast.expr]]
"""A statement, and an expression for each part of the answer that is valid after it."""


def find_indirect_candidates(
    exercise: Exercise, program: Program, handout_hashes: Collection[int]
) -> Iterator[Candidate]:
    """Yield the values that were passed as arguments, stored under other names, or displayed."""
    assert exercise.cells
    start, stop = find_answer_range(program, exercise.cells)
    own = [
        statement
        for statement in program.statements[start:stop]
        if not statement.is_definition and statement.content_hash not in handout_hashes
    ]
    sources = list(_find_call_arguments(program, own, exercise.returns))
    # If the student set the variables, they are the answer, whatever was computed on the way.
    is_renamed = all(statement.written_names.isdisjoint(exercise.returns) for statement in own)
    if is_renamed and not exercise.probe:
        claimed_names = {name for e in exercise.worksheet.exercises for name in e.returns}
        sources += _find_other_values(own, len(exercise.returns), claimed_names)
    candidates = (_create_candidate(exercise, program, source, start) for source in sources[::-1])
    return itertools.islice(filter(_reads_inputs, candidates), _MAX_CANDIDATE_COUNT)


def _find_call_arguments(
    program: Program, statements: Sequence[Statement], names: Sequence[str]
) -> Iterator[_Source]:
    """Yield the arguments of calls to the student's functions that have parameters `names`."""
    for _, cell_statements in itertools.groupby(statements, lambda statement: id(statement.cell)):
        sources: list[_Source] = []
        for statement in cell_statements:
            is_simple = isinstance(statement.node, ast.Expr | ast.Assign)
            for node in ast.walk(statement.node) if is_simple else ():
                arguments = _bind_arguments(program, node) if isinstance(node, ast.Call) else {}
                values = [arguments[name] for name in names if name in arguments]
                is_direct = [getattr(value, "id", "") for value in values] == list(names)
                if len(values) == len(names) and not is_direct:
                    sources.append((statement, values))
        yield from sources if len(sources) <= MAX_ATTEMPTS_IN_CELL else sources[-1:]


def _bind_arguments(program: Program, call: ast.Call) -> dict[str | None, ast.expr]:
    definition = program.get_last_definition(getattr(call.func, "id", ""))
    if not (definition and isinstance(definition.node, ast.FunctionDef)):
        return {}
    positional = zip(get_parameter_names(definition.node), call.args, strict=False)
    return {**dict(positional), **{keyword.arg: keyword.value for keyword in call.keywords}}


def _find_other_values(
    statements: Sequence[Statement], count: int, claimed_names: Collection[str]
) -> Iterator[_Source]:
    """Yield each run of `count` new variables, and each statement that shows `count` values."""
    last_writers: dict[str, Statement] = {}
    for statement in statements:
        for name in sorted(statement.written_names, key=statement.text.find):
            last_writers.pop(name, None)
            last_writers[name] = statement
        match statement.node:
            case ast.Expr(ast.Call(ast.Name("print" | "display"), values)):
                values = [value for value in values if not isinstance(value, ast.Constant)]
            case ast.Expr(ast.Tuple(values)):
                pass
            case ast.Expr(value) if not statement.usage.reads & {"plt", "ax"}:
                values = [value]
            case _:
                continue
        if len(values) == count and not all(isinstance(value, ast.Name) for value in values):
            yield statement, values
    names = [name for name in last_writers if name not in claimed_names]
    for index in range(len(names) - count + 1):
        window = names[index : index + count]
        yield last_writers[window[-1]], [ast.Name(name, ast.Load()) for name in window]


def _create_candidate(
    exercise: Exercise, program: Program, source: _Source, start_index: int
) -> Candidate:
    statement, values = source
    targets: list[ast.expr] = [ast.Name(name, ast.Store()) for name in exercise.returns]
    node = ast.Assign([ast.Tuple(targets, ast.Store())], ast.Tuple(copy_tree(values), ast.Load()))
    ast.fix_missing_locations(ast.copy_location(node, statement.node))
    index = statement.index + 1
    statements = [
        *program.statements[:index],
        Statement(node, statement.cell, ast.unparse(node), index),
    ]
    rewritten = Program(program.document, statements, program.budget)
    snapshot = Snapshot(index + 1, start_index)
    return Candidate(exercise, rewritten, None, snapshot=snapshot, is_tentative=True)


def _reads_inputs(candidate: Candidate) -> bool:
    """Return whether `candidate` can be the answer, so that unrelated code is not run."""
    inputs = candidate.exercise.signature.parameters
    return not inputs or not candidate.create_slice({}).names.isdisjoint(inputs)
