"""The commands that describe the exercises: `list`, `show` and `init`."""

import json
import shlex
from argparse import Namespace
from pathlib import Path

from udl_grader.authoring.description import create_listing_entry, describe_exercise
from udl_grader.authoring.starter import create_notebook_starter, create_python_starter
from udl_grader.cli.output import log_error, write_file
from udl_grader.course.assignment import Assignment
from udl_grader.errors import GraderError, UsageError
from udl_grader.registry.catalog import load_catalog

_STARTERS_BY_SUFFIX = {".py": create_python_starter, ".ipynb": create_notebook_starter}


def run_init(arguments: Namespace) -> int:
    """Run `udl-grade init`, and return the exit code."""
    path = Path(arguments.output)
    if not (create_starter := _STARTERS_BY_SUFFIX.get(path.suffix.lower())):
        raise UsageError(f"{path} must end in .py or .ipynb.")
    assignment, exit_code = _load_usable_exercises(arguments)
    write_file(path, create_starter("".join(arguments.selection.split()), assignment.exercises))
    options = ["--course", arguments.course] if arguments.course else []
    options += [word for plugin in arguments.plugin for word in ("--plugin", plugin)]
    print(f"Wrote {path}. Fill it in, then run: udl-grade {shlex.join([str(path), *options])}")
    return exit_code


def run_list(arguments: Namespace) -> int:
    """Run `udl-grade list`, and return the exit code."""
    assignment, exit_code = _load_usable_exercises(arguments)
    exercises = assignment.exercises
    if arguments.json:
        print(json.dumps([create_listing_entry(e, assignment) for e in exercises], indent=2))
        return exit_code
    id_width = max(len(exercise.id) for exercise in exercises)
    for worksheet in dict.fromkeys(exercise.worksheet for exercise in exercises):
        print(f"{worksheet.id}: {worksheet.title}")
        for exercise in (e for e in exercises if e.worksheet is worksheet):
            print(f"  {exercise.id:<{id_width}}  {exercise.title}")
    return exit_code


def run_show(arguments: Namespace) -> int:
    """Run `udl-grade show`, and return the exit code."""
    assignment, exit_code = _load_usable_exercises(arguments)
    print("\n\n".join(describe_exercise(exercise, assignment) for exercise in assignment.exercises))
    return exit_code


def _load_usable_exercises(arguments: Namespace) -> tuple[Assignment, int]:
    """Return the selection without the exercises of broken plugins, and 3 if it had any."""
    assignment = load_catalog(arguments.plugin, arguments.course).get_assignment(
        arguments.selection
    )
    errors = dict.fromkeys(e.plugin_error for e in assignment.exercises if e.plugin_error)
    usable = [exercise for exercise in assignment.exercises if not exercise.plugin_error]
    if not usable:
        raise GraderError(" ".join(errors))
    for error in errors:
        log_error(error)
    return assignment._replace(exercises=usable), 3 if errors else 0
