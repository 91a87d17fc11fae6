"""Finds where a top-level answer is, in a notebook that assigns the same variables again later."""

import ast
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from udl_grader.analysis.document import strip_layout
from udl_grader.analysis.program import Program
from udl_grader.analysis.statement import Statement
from udl_grader.model.handout import Cells

MAX_ATTEMPTS_IN_CELL = 4
"""A cell with more values for one answer is a list of guesses, of which only the last counts."""


class Snapshot(NamedTuple):
    """A point of a program at which the variables of a top-level answer are read."""

    stop_index: int = 0
    """The index of the statement before which the variables are read."""
    start_index: int = 0
    """The index at which the answer starts. Earlier statements do not set its inputs."""
    is_tentative: bool = False
    """Whether the values may be incomplete or for another task, so that only a pass counts."""


def find_answer_range(program: Program, cells: Cells, first_index: int = 0) -> tuple[int, int]:
    """Return the indices between which `cells` puts the answer. It ends after `first_index`."""
    statements = program.statements
    start = max(_find_fragments(statements, cells.after), default=0)
    end_indices = _find_fragments(statements[max(start, first_index) :], cells.before)
    is_bounded = end_indices and len(end_indices) == len(_to_list(cells.before))
    return start, end_indices[-1] if is_bounded else len(statements)


def find_snapshots(program: Program, variables: Collection[str], cells: Cells) -> list[Snapshot]:
    """Return each point at which `variables` have just received new values, in order."""
    statements = program.statements
    if cells.printed:
        return _find_print_snapshots(statements, cells)
    if not all(program.get_assignments(name) for name in variables):
        return []
    first = max(program.get_assignments(name)[0].index for name in variables)
    start, stop = find_answer_range(program, cells, first)
    first = max(start, first)
    overwriter_indices = {
        s.index for name in variables for s in program.get_assignments(name) if s.overwrites
    }
    writer_indices = {s.index for name in variables for s in program.get_assignments(name)}
    writer_indices.update(
        s.index for name in variables for s in program.find_mutations(name, start, stop)
    )
    snapshots: list[Snapshot] = []
    unread_names: set[str] = set()
    for statement in statements[first:stop]:
        if statement.index in writer_indices:
            if snapshots and not unread_names and statement.index not in overwriter_indices:
                snapshots[-1] = snapshots[-1]._replace(is_tentative=True)
            elif (
                statement.overwrites and unread_names & statement.assigns
            ):  # replaced without being read
                snapshots.append(Snapshot(statement.index, start, is_tentative=True))
                unread_names.clear()
            unread_names |= statement.written_names.intersection(variables) or set(variables)
        elif unread_names and _reads_any(statement, variables):
            snapshots.append(Snapshot(statement.index, start))
            unread_names.clear()
    snapshots += [Snapshot(stop, start)] if unread_names else []
    snapshots = _remove_overwritten(
        snapshots, [statements[i] for i in sorted(writer_indices)], statements
    )
    if cells.or_later and stop < len(statements):
        later = find_snapshots(program, variables, Cells(cells.after))
        snapshots[:0] = [
            snapshot._replace(is_tentative=True) for snapshot in later if snapshot.stop_index > stop
        ]
    return snapshots


def _remove_overwritten(
    snapshots: Sequence[Snapshot], writers: Sequence[Statement], statements: Sequence[Statement]
) -> list[Snapshot]:
    """Return `snapshots` without the values that a notebook's cell only passed through.

    A value that its own cell replaces counts only if it was displayed, and is one of a few. A .py
    export has no cell boundaries, so all of its values count.
    """
    writer_indices = [writer.index for writer in writers]
    replaced: dict[Snapshot, Statement] = {}
    for snapshot in snapshots:
        position = bisect_left(writer_indices, snapshot.stop_index)
        if 0 < position < len(writers):
            previous, following = writers[position - 1 : position + 1]
            if following.cell.number and following.cell is previous.cell:
                replaced[snapshot] = following
    counts = Counter(writer.cell.number for writer in replaced.values())

    def is_kept(snapshot: Snapshot) -> bool:
        if not (writer := replaced.get(snapshot)):
            return True
        between = statements[snapshot.stop_index : writer.index]
        is_displayed = any(not isinstance(s.node, ast.Assign) for s in between)
        return is_displayed and counts[writer.cell.number] < MAX_ATTEMPTS_IN_CELL

    return list(filter(is_kept, snapshots))


def _find_print_snapshots(statements: Sequence[Statement], cells: Cells) -> list[Snapshot]:
    """Return a snapshot after each statement that prints. The last in range is the answer."""
    start = max(_find_fragments(statements, cells.after), default=0)
    stop = min(_find_fragments(statements[start + 1 :], cells.before), default=len(statements))
    indices = [s.index for s in statements[start:] if s.calls_print]
    last = max((index for index in indices if index < stop), default=None)
    indices += [s.index for s in statements[start:stop] if _is_displayed(s, statements)]
    return [
        Snapshot(index + 1, start, is_tentative=index != last)
        for index in sorted(indices, key=lambda index: index == last)
    ]


def _is_displayed(statement: Statement, statements: Sequence[Statement]) -> bool:
    """Return whether a notebook shows the value of `statement`, which does not call `print`."""
    following = statements[statement.index + 1 : statement.index + 2]
    ends_cell = not following or following[0].cell is not statement.cell
    is_expression = isinstance(statement.node, ast.Expr) and not statement.calls_print
    return is_expression and (ends_cell or statement.text.startswith("display("))


def _find_fragments(statements: Sequence[Statement], fragments: str | Sequence[str]) -> list[int]:
    """Return the index of the statement that has each fragment in turn, until one is missing."""
    remaining = iter(statements)
    indices = (
        next((s.index for s in remaining if _contains_fragment(s, f)), None)
        for f in _to_list(fragments)
    )
    return [index for index in indices if index is not None]


def _to_list(fragments: str | Sequence[str]) -> Sequence[str]:
    return [fragments] if isinstance(fragments, str) else fragments


def _contains_fragment(statement: Statement, fragment: str) -> bool:
    compact_fragment = strip_layout(fragment)
    if not compact_fragment or compact_fragment not in "".join(statement.text.split()):
        return False
    return compact_fragment in strip_layout(statement.text)


def _reads_any(statement: Statement, variables: Collection[str]) -> bool:
    return any(name in statement.text and name in statement.usage.reads for name in variables)
