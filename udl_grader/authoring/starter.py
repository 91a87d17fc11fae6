"""Generates the file that a student starts from."""

import inspect
import itertools
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from udl_grader.model.exercise import Exercise
from udl_grader.submission.recognition import DECLARATION


def create_python_starter(selection: str, exercises: Sequence[Exercise]) -> str:
    """Return a .py file that declares `selection`, with a stub for each of `exercises`."""
    blocks = [
        text if is_code else f"# --- {text} ---"
        for is_code, text in _generate_blocks(selection, exercises)
    ]
    return "\n\n\n".join(blocks) + "\n"


def create_notebook_starter(selection: str, exercises: Sequence[Exercise]) -> str:
    """Return a notebook that declares `selection`, with a stub for each of `exercises`."""
    from nbformat import v4

    cells = [
        v4.new_code_cell(text) if is_code else v4.new_markdown_cell(f"## {text}")  # type: ignore[no-untyped-call]
        for is_code, text in _generate_blocks(selection, exercises)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return f"{v4.writes(v4.new_notebook(cells=cells, metadata={'kernelspec': kernel}))}\n"  # type: ignore[no-untyped-call]


def format_stub(exercise: Exercise, name: str) -> str:
    """Return a function called `name` that has the task as its docstring, and raises."""
    equation_text = f" (equation {exercise.equation})" if exercise.equation else ""
    docstring = f'"""{exercise.task}\n\nExercise {exercise.id}{equation_text}.\n"""'
    body = f"{docstring.replace(chr(92), chr(92) * 2)}\nraise NotImplementedError"
    return f"{format_signature(exercise, name)}\n{textwrap.indent(body, '    ')}"


def format_signature(exercise: Exercise, name: str) -> str:
    """Return the `def` line of `exercise`, for a function called `name`."""
    parameters = ", ".join(
        str(parameter.replace(annotation=inspect.Parameter.empty))
        for parameter in exercise.signature.parameters.values()
    )
    line = f"def {name}({parameters}):"
    return textwrap.fill(line, 96, subsequent_indent=" " * 8, break_long_words=False)


def _generate_blocks(selection: str, exercises: Sequence[Exercise]) -> Iterator[tuple[bool, str]]:
    """Yield whether each block of the starter is code or a heading, and its text."""
    yield (
        True,
        f"{DECLARATION} {selection}\n"
        "# Replace each `raise NotImplementedError`, then run udl-grade on this file.\n"
        "import math\n\nimport numpy as np",
    )
    name_counts = Counter(exercise.name for exercise in exercises)
    for worksheet, group in itertools.groupby(exercises, lambda exercise: exercise.worksheet):
        yield False, f"{worksheet.id}: {worksheet.title}"
        for exercise in group:
            is_unique = name_counts[exercise.name] == 1
            yield (
                True,
                format_stub(exercise, exercise.name if is_unique else exercise.qualified_name),
            )
