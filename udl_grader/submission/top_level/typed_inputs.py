"""Reads the inputs of a top-level answer that may contain the notebook's own numbers."""

from udl_grader.analysis.program import Program
from udl_grader.model.case import Case
from udl_grader.model.exercise import Exercise

_MAX_MAGNITUDE = 100
"""The reference runs on these values in the grader process, so they must be small."""


def read_typed_case(exercise: Exercise, program: Program, index: int) -> Case | None:
    """Return `Cells.typed`, with the numbers that `program` sets before the statement at `index`.

    A copy of the notebook may set other numbers than the handout does.
    """
    if not (exercise.cells and (typed := exercise.cells.typed)):
        return None
    args = []
    for name, default in zip(exercise.signature.parameters, typed.args, strict=True):
        value = program.get_constant(name, index)
        is_size = type(default) is int and type(value) is int and 1 <= value <= _MAX_MAGNITUDE
        is_number = (
            type(default) is float
            and isinstance(value, int | float)
            and abs(value) <= _MAX_MAGNITUDE
        )
        args.append(value if is_size or is_number else default)
    return Case(*args, globals=typed.globals)
