"""Computes the fingerprint of a handout from its published versions."""

import ast
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from udl_grader.analysis.document import Document
from udl_grader.analysis.hashing import hash_inner_statements, hash_lines
from udl_grader.analysis.limits import AnalysisBudget
from udl_grader.analysis.program import Program
from udl_grader.model.fingerprint import MAX_VERSION_COUNT, Fingerprint


def create_fingerprint(versions: Sequence[tuple[str, bytes]]) -> Fingerprint:
    """Return the fingerprint of a handout.

    `versions` has the date, as YYYY-MM-DD, and the file content of each version, oldest first.
    """
    if not 1 <= len(versions) <= MAX_VERSION_COUNT:
        raise ValueError(f"there are {len(versions)} versions, expected 1 to {MAX_VERSION_COUNT}")
    # For each hash, its relative position in the notebook and its version mask.
    code: dict[int, tuple[float, int]] = {}
    text: dict[int, tuple[float, int]] = {}
    statements: set[int] = set()
    imports: dict[str, str] = {}
    for version, (date, content) in enumerate(versions):
        document = Document(Path(f"{date}.ipynb"), data=content)
        for index, cell in reversed(list(enumerate(document.cells))):
            entries = code if cell.type == "code" else text
            for line_hash in hash_lines(cell.text):
                mask = entries.get(line_hash, (0, 0))[1] | 1 << version
                entries[line_hash] = index / len(document.cells), mask
        program = Program.from_document(document, lambda module: (), AnalysisBudget())
        for statement in program.statements:
            statements.add(statement.content_hash)
            if statement.is_definition:
                statements.update(hash_inner_statements(statement.node))
            if statement.is_import:
                imports |= dict.fromkeys(statement.assigns - {"*"}, ast.unparse(statement.node))
    text = {key: entry for key, entry in text.items() if key not in code}
    lines = [item for part in (code, text) for item in sorted(part.items(), key=lambda i: i[1][0])]
    return Fingerprint(
        dates=[date for date, _ in versions],
        lines=np.array([key for key, _ in lines], np.uint32),
        code_line_count=len(code),
        version_masks=np.array([mask for _, (_, mask) in lines], np.uint32),
        statements=np.array(sorted(statements), np.uint32),
        imports=imports,
    )
