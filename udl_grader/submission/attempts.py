"""Decides from its code whether an answer has been attempted."""

import ast
from collections.abc import Collection

from udl_grader.analysis.hashing import hash_inner_statements, hash_lines
from udl_grader.analysis.statement import Statement
from udl_grader.model.fingerprint import Fingerprint
from udl_grader.submission.candidate import Candidate

_COMPUTATION_NODES = (ast.BinOp, ast.AugAssign, ast.For, ast.While, ast.comprehension)


def is_attempted(
    candidate: Candidate, handout_hashes: Collection[int], is_copy: bool
) -> bool | None:
    """Return whether the student wrote code for `candidate`, or None if only its results can tell.

    `handout_hashes` has the statements of the worksheet's handout, and is empty if it has none.
    `is_copy` says whether the file is an edited copy of that handout.
    """
    if not candidate.function_name:
        return _is_top_level_attempted(candidate, handout_hashes if is_copy else ())
    statement = candidate.statement
    if not handout_hashes or _is_marked_unwritten(statement):
        return None
    if statement.content_hash in handout_hashes:
        is_last = candidate.program.get_assignments(candidate.function_name)[-1] is statement
        return _has_orphan_function(candidate, handout_hashes) if is_last else None
    if all(key in handout_hashes for key in hash_inner_statements(statement.node)):
        return None  # lines were only deleted or moved
    # A stub that was typed again need not have the handout's words.
    has_computation = any(isinstance(node, _COMPUTATION_NODES) for node in ast.walk(statement.node))
    return True if is_copy or has_computation else None


def is_verbatim_copy(candidate: Candidate, fingerprint: Fingerprint, date: str) -> bool:
    """Return whether the answer is in the handout's version of `date`, with the same comments.

    Without comments, a student's own short answer could be identical by chance.
    """
    statement = candidate.statement
    text = statement.text if candidate.function_name else statement.cell.text
    if "#" not in text:
        return False
    version_bits = sum(1 << i for i, other in enumerate(fingerprint.dates) if other == date)
    lines = fingerprint.lines[fingerprint.version_masks & version_bits > 0]
    if not set(hash_lines(text)).issubset(lines.tolist()):
        return False
    # Top-level code may compute its variables from what the student wrote in other cells.
    statements = [statement] if candidate.function_name else candidate.create_slice({}).statements
    return all(other.content_hash in fingerprint.statements for other in statements)


def _is_top_level_attempted(candidate: Candidate, handout_hashes: Collection[int]) -> bool | None:
    program, snapshot = candidate.program, candidate.snapshot
    statements = [
        s
        for s in program.statements[snapshot.start_index : snapshot.stop_index]
        if not s.is_definition
    ]
    cell = candidate.statement.cell
    if any(s.cell is cell and _is_marked_unwritten(s) for s in statements[-2:]):
        return False
    output_names = candidate.output_names
    if not handout_hashes:  # a stub sets its variables once
        own_cell = (s for s in statements if s.cell is cell and s.cell.number and s.overwrites)
        assignment_count = sum(not s.assigns.isdisjoint(output_names[:1]) for s in own_cell)
        return True if assignment_count > 1 else None
    # A variable that an earlier exercise also returns is that exercise's work.
    exercises = candidate.exercise.worksheet.exercises
    earlier_names = (n for e in exercises[: exercises.index(candidate.exercise)] for n in e.returns)
    own_names = set(output_names).difference(earlier_names) or output_names
    writers = [s for s in statements if not s.written_names.isdisjoint(own_names)]
    if any(s.content_hash not in handout_hashes for s in writers or [candidate.statement]):
        return True
    return None


def _is_marked_unwritten(statement: Statement) -> bool:
    """Return whether a block of `statement` ends by raising `NotImplementedError`."""
    if "NotImplementedError" not in statement.text:
        return False
    last = getattr(statement.node, "body", [statement.node])[-1]
    names = (getattr(node, "id", "") for node in ast.walk(last))
    return isinstance(last, ast.Raise) and "NotImplementedError" in names


def _has_orphan_function(candidate: Candidate, handout_hashes: Collection[int]) -> bool:
    """Return whether the stub is followed by a method of its class that is not indented."""
    statement = candidate.statement
    method_names = {getattr(node, "name", "") for node in getattr(statement.node, "body", ())}
    return any(
        following.content_hash not in handout_hashes and following.assigns & method_names
        for following in candidate.program.statements[statement.index + 1 : statement.index + 2]
    )
