"""Describes an exercise for `udl-grade show` and `udl-grade list --json`."""

import textwrap

import numpy as np

from udl_grader.authoring.starter import format_signature
from udl_grader.checks.basic import Close
from udl_grader.checks.gradient import Gradient
from udl_grader.checks.kinds import get_check_kind
from udl_grader.checks.verdict import list_checks
from udl_grader.course.assignment import Assignment
from udl_grader.errors import GraderError
from udl_grader.model.exercise import Exercise
from udl_grader.registry.loading import format_exception
from udl_grader.report.values import format_arguments, format_value

_LINE_WIDTH = 96


def create_listing_entry(exercise: Exercise, assignment: Assignment) -> dict[str, object]:
    """Return the JSON object that `list --json` prints for `exercise`."""
    return {
        "id": exercise.id,
        "title": exercise.title,
        "points": assignment.get_points(exercise),
        "checks": list(dict.fromkeys(map(get_check_kind, exercise.checks or [Close()]))),
        "plugin": exercise.worksheet.plugin,
    }


def describe_exercise(exercise: Exercise, assignment: Assignment) -> str:
    """Return the task of `exercise`, with an example and hints unless `assignment` hides them."""
    equation_text = f" (equation {exercise.equation})" if exercise.equation else ""
    signature = format_signature(exercise, exercise.name)
    task = textwrap.indent(exercise.task, "    ")
    sections = [f"{exercise.id}{equation_text}", f"{signature}\n{task}"]
    if exercise.cells:
        effect = f"sets {', '.join(exercise.returns)}" if exercise.returns else "prints this"
        sections.append(f"In the notebook, this is the code that {effect}.")
    if exercise.banned:
        sections.append(textwrap.fill(f"Do not use {', '.join(exercise.banned)}.", _LINE_WIDTH))
    if exercise.id not in assignment.hidden and "values" not in assignment.hidden_details:
        try:
            example = _create_example(exercise)
        except Exception as error:
            plugin = exercise.worksheet.plugin
            message = f"{exercise.id}, from the plugin {plugin}, raised {format_exception(error)}"
            raise GraderError(message) from error
        if example:
            sections.append("Example:\n" + textwrap.indent("\n".join(example), "    "))
    if exercise.hints and "hints" not in assignment.hidden_details:
        hints = (
            textwrap.fill(hint, _LINE_WIDTH, initial_indent="  - ", subsequent_indent="    ")
            for hint in exercise.hints
        )
        sections.append("\n".join(["Hints:", *hints]))
    return "\n\n".join(sections)


def _create_example(exercise: Exercise) -> list[str]:
    """Return the lines of the first case and, where that gives nothing away, of its result."""
    case = next(iter(exercise.generate_cases(np.random.default_rng(0))))
    if exercise.probe or not case.args:
        return []
    call = f"{exercise.name}({', '.join(format_arguments(exercise.name_arguments(case)))})"
    lines = [textwrap.fill(call, _LINE_WIDTH, subsequent_indent="    ")]
    # Where the task is to find values, showing them would reveal the answer.
    if not isinstance(list_checks(exercise)[0], Close | Gradient):
        return lines
    value = exercise.evaluate(exercise.reference, case)
    has_parts = len(exercise.returns) > 1
    parts = zip(exercise.returns, value, strict=True) if has_parts else [("result", value)]
    return lines + [f"{name} = {' '.join(format_value(part).split())}" for name, part in parts]
