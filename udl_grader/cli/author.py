"""The commands for authors of exercises: `new-plugin` and `verify`."""

import shlex
from argparse import Namespace
from collections import Counter
from pathlib import Path

from udl_grader.authoring.scaffold import create_plugin_files
from udl_grader.authoring.verification import verify_exercise
from udl_grader.cli.output import write_file
from udl_grader.errors import UsageError
from udl_grader.grading.grader import Grader
from udl_grader.registry.catalog import load_catalog
from udl_grader.sandbox.config import SandboxConfig


def run_new_plugin(arguments: Namespace) -> int:
    """Run `udl-grade new-plugin`, and return the exit code."""
    directory = Path(arguments.name)
    if directory.exists() or directory.is_symlink():
        raise UsageError(f"{directory} already exists. Choose another name.")
    catalog, name = load_catalog(), directory.name
    if catalog.get_worksheets(name) or name in catalog.plugins.plugins_by_name:
        raise UsageError(f"A worksheet or plugin is already named {name}. Choose another name.")
    for relative_path, text in create_plugin_files(name).items():
        write_file(directory / relative_path, text)
    quoted_path = shlex.quote(str(directory) if directory.is_absolute() else f"./{directory}")
    print(f"Wrote {directory}. Now run:\n  pip install -e {quoted_path}\n  udl-grade verify {name}")
    return 0


def run_verify(arguments: Namespace) -> int:
    """Run `udl-grade verify`, and return the exit code."""
    if arguments.seeds < 1:
        raise UsageError(f"--seeds is {arguments.seeds}, expected at least 1.")
    catalog = load_catalog(arguments.plugin, arguments.course)
    assignment = catalog.get_assignment(arguments.selection)
    grader = Grader(catalog, arguments.backend, assignment.apply_limits(SandboxConfig()))
    results = []
    for exercise in assignment.exercises:
        results.append(
            result := verify_exercise(grader, exercise, arguments.seeds, arguments.mutate)
        )
        print("\n  ".join([f"{result.status:<7}{exercise.id}", *result.problems]), flush=True)
    counts = Counter(result.status for result in results)
    print(
        f"\n{counts['ok']} of {len(results)} exercises are verified with {arguments.seeds} seeds."
    )
    if arguments.mutate:
        mutations = [result.mutation for result in results if result.mutation]
        print(
            f"Of {sum(m.tried_count for m in mutations)} mutated references, "
            f"{sum(m.passed_count for m in mutations)} pass, and "
            f"{sum(m.equivalent_count for m in mutations)} of those are declared equivalent."
        )
    return 1 if counts["BROKEN"] else 3 if counts["unable"] else 0
