"""Finds the versions of a function that were in force somewhere in a program."""

import ast
import itertools
from collections.abc import Iterator

from udl_grader.analysis.program import Program
from udl_grader.analysis.statement import Statement
from udl_grader.model.exercise import Exercise
from udl_grader.submission.arguments import list_argument_plans
from udl_grader.submission.candidate import Candidate

_MAX_DEFINITION_COUNT = 5
DYNAMIC_BINDERS = frozenset({"globals", "locals", "vars", "exec", "setattr"})
"""The built-in functions with which code can bind a name that only a string contains."""


def find_function_candidates(
    exercise: Exercise, program: Program, name: str
) -> Iterator[Candidate]:
    """Yield each definition of the function `name`, last first, with the helpers that it had."""
    for visible_program in _list_programs(program, name):
        candidate = Candidate(exercise, visible_program, name)
        for version in _list_helper_versions(candidate):
            for plan in list_argument_plans(exercise, version.program, version.statement):
                yield version._replace(argument_plan=plan)


def find_dynamic_candidate(exercise: Exercise, program: Program) -> Candidate | None:
    """Return a candidate for a function that only running the program can bind, or None."""
    if DYNAMIC_BINDERS.isdisjoint(program.document.identifiers):
        return None
    for name in exercise.names:
        if any(name in statement.text for statement in program.statements):
            return Candidate(exercise, program, name, runs_all_code=True, is_tentative=True)
    return None


def is_plain_function(program: Program, name: str) -> bool:
    """Return whether `name` is certainly bound to a function, and not to a result."""
    assignments = program.get_assignments(name)
    return any(statement.is_definition or statement.assigns_function for statement in assignments)


def list_helper_choices(candidate: Candidate, prefers_own: bool) -> Iterator[Candidate]:
    """Yield `candidate` with the file's own provided helpers and with the grader's, if they differ.

    A notebook's own helpers go first, since its versions differ, unless they would import a large
    package. In another file, a function of that name may be for another exercise.
    """
    other = candidate._replace(uses_own_helpers=False)
    own_names = other.provided_globals.keys() - candidate.provided_globals.keys()
    yield candidate if prefers_own or not own_names else other
    if own_names and not own_names.isdisjoint(other.create_slice({}).names):
        yield other if prefers_own else candidate


def get_names_in_version(exercise: Exercise, program: Program) -> list[str]:
    """Return the names that `exercise` has in the notebook version of `program`.

    A name may have moved from one exercise to another. The presence of the second exercise's old
    name shows which version this is.
    """
    exercises, names = exercise.worksheet.exercises, [exercise.name, *exercise.aliases]
    old_names = {alias for other in exercises for alias in other.aliases}
    for successor in exercises:
        if successor.name in old_names and successor.name in names:
            is_old = any(map(program.may_define_function, successor.aliases))
            if is_old == (successor is exercise):
                names.remove(successor.name)
    return names


def _list_programs(program: Program, name: str) -> Iterator[Program]:
    """Yield, for each definition of `name` that was an answer, the program in which it is last."""
    definitions = [s for s in program.get_assignments(name) if s.is_definition]
    if program.document.is_live and definitions:
        ends = [*(definition.index for definition in definitions[1:]), len(program.statements)]
        live = max(reversed(definitions), key=lambda definition: definition.cell.run_index)
        yield program.truncate_at(ends[definitions.index(live)])
        return
    yield program
    earlier = list(itertools.pairwise(definitions))[::-1]
    for definition, successor in earlier[: _MAX_DEFINITION_COUNT - 1]:
        is_used = program.find_first_use(name, definition) < successor.index
        if is_used or not _is_overwritten(definition, successor):
            yield program.truncate_at(successor.index)


def _is_overwritten(definition: Statement, successor: Statement) -> bool:
    """Return whether `successor` replaces `definition` in its own cell, for the same task."""
    match definition.node, successor.node:
        case ast.FunctionDef(args=old), ast.FunctionDef(args=new) if len(new.args) > len(old.args):
            return False
    return definition.cell is successor.cell


def _list_helper_versions(candidate: Candidate) -> list[Candidate]:
    """Return `candidate`, and the same function before a later cell redefines a helper of it."""
    program, definition = candidate.program, candidate.statement
    redefinitions = [
        statement
        for statement in program.redefinitions
        if statement.index > definition.index and statement.assigns != definition.assigns
    ]
    used_names = candidate.create_slice({}).names if redefinitions else set()
    indices = [s.index for s in redefinitions if not used_names.isdisjoint(s.assigns)]
    if not indices or program.document.is_live:
        return [candidate]
    first_use = program.find_first_use(candidate.function_name or "", definition)
    if later_indices := [index for index in indices if index > first_use]:
        return [candidate._replace(program=program.truncate_at(later_indices[0])), candidate]
    return [candidate, candidate._replace(program=program.truncate_at(indices[0]))]
