"""The command that grades one submission."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from udl_grader.cli.arguments import COMMANDS
from udl_grader.cli.output import log_error, should_use_color, write_file
from udl_grader.course.job import GradingOptions
from udl_grader.errors import UsageError, suggest_closest
from udl_grader.grading.grader import Grader
from udl_grader.registry.catalog import Catalog, load_catalog
from udl_grader.report.model import Report, Reporter
from udl_grader.report.redaction import redact_report
from udl_grader.submission.traversal import CODE_SUFFIXES

_CLEAR_SCREEN = "\033[H\033[2J"


def run_grade(arguments: Namespace) -> int:
    """Run `udl-grade [SELECTION] PATH...`, and return the exit code."""
    if arguments.version:
        from importlib.metadata import version

        print(f"udl-grade {version('udl-grade')}")
        return 0
    catalog = load_catalog(arguments.plugin, arguments.course)
    selection, paths = _split_positional_arguments(arguments.words, catalog)
    reporter = catalog.get_reporter(arguments.format)
    report_files = [_parse_report_option(value, paths, catalog) for value in arguments.report]
    reporters = [reporter, *(file_reporter for file_reporter, _ in report_files)]
    options = GradingOptions(
        require_confinement=arguments.for_marks and not arguments.accept_risk,
        include_pictures=any(each.include_pictures for each in reporters),
    )
    grader = Grader(catalog, arguments.backend, options=options)

    def redact_for(target: Reporter, report: Report) -> Report:
        return report if arguments.staff else redact_report(report, target.handles_hidden)

    def print_report() -> int:
        with redirect_stdout(sys.stderr):  # what a plugin prints must not corrupt the report
            report = grader.grade(selection, paths, arguments.seed)
        visible_report = redact_for(reporter, report)
        if not visible_report.exercises:
            raise UsageError("The course hides all of the selected exercises.")
        for file_reporter, path in report_files:
            text = file_reporter.render(redact_for(file_reporter, report), False)
            write_file(path, text, overwrite=True)
        sys.stdout.write(reporter.render(visible_report, should_use_color()))
        return visible_report.exit_code

    return _print_on_each_change(print_report, paths) if arguments.watch else print_report()


def _print_on_each_change(print_report: Callable[[], int], paths: Sequence[str]) -> int:
    """Grade until interrupted. Only the first error ends it, since a save may be incomplete."""
    from udl_grader.submission.watching import watch_paths

    for change_count, _ in enumerate(watch_paths(paths)):
        if change_count:
            print(_CLEAR_SCREEN if should_use_color() else "\n", end="")
        try:
            print_report()
        except UsageError as error:
            if not change_count:
                raise
            log_error(error)
        print("\nWatching for changes. Ctrl-C stops.", file=sys.stderr)
        sys.stdout.flush()
    return 0


def _split_positional_arguments(words: list[str], catalog: Catalog) -> tuple[str | None, list[str]]:
    """Return the selection and the paths.

    The first word is a selection if more words follow and it names one, even if it also names a
    directory.
    """
    if not words:
        raise UsageError("Name a file or directory to grade. See `udl-grade --help`.")
    first, *rest = words
    if first == "help" and not rest:
        raise UsageError("Try `udl-grade --help`.")
    for word in rest:
        if word and not os.path.exists(word) and catalog.get_worksheets(word):
            raise UsageError(f"{word} is a selection. Put it first, and join several with commas.")
    exists = os.path.exists(first)
    if os.path.isfile(first) or (exists and not rest) or first.lower().endswith(CODE_SUFFIXES):
        return None, words
    # A broken plugin could own any name, so a directory must not be mistaken for its worksheet.
    if exists and catalog.fatal_errors and not catalog.get_worksheets(first):
        return None, words
    try:
        catalog.get_assignment(first)
    except UsageError:
        if suggestion := "" if exists else suggest_closest(first, COMMANDS):
            raise UsageError(f"There is no command or file {first}.{suggestion}") from None
        if exists or not rest:
            return None, words
        raise
    if not rest:
        example = f"udl-grade {first} submission.py"
        raise UsageError(f"Name a file or directory to grade, as in `{example}`.")
    return first, rest


def _parse_report_option(value: str, paths: list[str], catalog: Catalog) -> tuple[Reporter, Path]:
    """Return the format and the path in a value of `--report`, which must not overwrite work."""
    name, _, filename = value.partition("=")
    if not filename:
        raise UsageError(f"--report is {value}, expected FORMAT=FILE, such as json=report.json.")
    path = Path(filename)
    is_graded = any(path.resolve() == Path(other).resolve() for other in paths)
    if path.exists() and (is_graded or path.suffix.lower() in (*CODE_SUFFIXES, ".toml")):
        raise UsageError(f"The report would overwrite {path}. Give it another name.")
    return catalog.get_reporter(name), path
