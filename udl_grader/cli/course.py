"""The commands for running a course: `class` and `setup`."""

import signal
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from udl_grader.batch.class_grading import ClassOptions, ClassOutcome, grade_class
from udl_grader.batch.process_pool import Terminated, raise_terminated
from udl_grader.cli.output import write_file
from udl_grader.course.platforms import Platform
from udl_grader.deployment.bundle import create_bundle
from udl_grader.errors import UsageError
from udl_grader.registry.catalog import load_catalog
from udl_grader.report.text import escape_control_characters

_MAX_LISTED_LINES = 20
_PROGRESS_BAR_WIDTH = 30
_PROGRESS_INTERVAL_SECONDS = 0.1


def run_class(arguments: Namespace) -> int:
    """Run `udl-grade class`, and return the exit code."""
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError(f"--jobs is {arguments.jobs}, expected at least 1.")
    if arguments.seed is not None and arguments.seed < 0:
        raise UsageError(f"--seed is {arguments.seed}, expected at least 0.")
    if arguments.column and not arguments.gradebook:
        raise UsageError("--column requires --gradebook.")
    options = ClassOptions(
        selection=arguments.selection,
        source=Path(arguments.source),
        output_directory=Path(arguments.output),
        layout=arguments.layout,
        course=None if arguments.course is None else Path(arguments.course),
        plugins=arguments.plugin,
        feedback=arguments.feedback,
        gradebook=Path(arguments.gradebook) if arguments.gradebook else None,
        column=arguments.column,
        process_count=arguments.jobs,
        scheduler=arguments.scheduler,
        seed=arguments.seed,
        accept_risk=arguments.accept_risk,
    )
    previous_handler = signal.signal(signal.SIGTERM, raise_terminated)
    try:
        outcome = grade_class(options, _ProgressBar().update)
    except Terminated:
        return 128 + signal.SIGTERM
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    for line in _describe_outcome(outcome, options.output_directory):
        print(escape_control_characters(line))
    return 3 if any(grade.total is None for grade in outcome.grades.students) else 0


def run_setup(arguments: Namespace) -> int:
    """Run `udl-grade setup`, and return the exit code."""
    catalog = load_catalog(arguments.plugin, arguments.course)
    platforms: dict[str, Platform] = {
        platform.name: platform for platform in catalog.plugins.collect_items("udl_platforms")[::-1]
    }
    if not (platform := platforms.get(arguments.platform.lower())):
        raise UsageError(
            f"Unknown platform {arguments.platform}. Choose from {', '.join(sorted(platforms))}."
        )
    bundle = create_bundle(
        catalog, arguments.selection, platform, arguments.git, arguments.publish_solutions
    )
    files = {Path(arguments.output, name): content for name, content in bundle.files.items()}
    for path in files:
        if path.exists() or path.is_symlink():
            raise UsageError(
                f"{path} already exists, so nothing was written. Remove it, or use -o."
            )
    for path, content in files.items():
        write_file(path, content)
        print(f"Wrote {path}")
    print(platform.advice, *map(escape_control_characters, bundle.notes), sep="\n")
    return 0


class _ProgressBar:
    """A progress bar on standard error, if that is a terminal."""

    def __init__(self) -> None:
        self._next_update_time = 0.0

    def update(self, count: int, total: int) -> None:
        """Show that `count` of `total` students are finished."""
        if sys.stderr.isatty() and (count == total or time.monotonic() > self._next_update_time):
            self._next_update_time = time.monotonic() + _PROGRESS_INTERVAL_SECONDS
            bar = ("#" * (_PROGRESS_BAR_WIDTH * count // total)).ljust(_PROGRESS_BAR_WIDTH, ".")
            end = "\n" if count == total else ""
            print(f"\r[{bar}] {count} of {total}", end=end, file=sys.stderr, flush=True)


def _describe_outcome(outcome: ClassOutcome, output_directory: Path) -> Iterator[str]:
    grades, student_count = outcome.grades, outcome.graded_count + outcome.unchanged_count
    source = f" from {grades.platform}" if grades.platform else ""
    yield (
        f"{student_count} students{source}: {outcome.graded_count} graded, "
        f"{outcome.unchanged_count} unchanged."
    )
    if absent_count := len(grades.students) - student_count:
        yield (
            f"Students of earlier runs who are not in this download: {absent_count}. They stay in "
            "the summaries. To remove one, delete that student's file in reports/."
        )
    yield from _truncate_lines(
        [
            f"Review {g.student.name}: {g.review_reasons[0]}"
            for g in grades.students
            if g.review_reasons
        ]
    )
    yield from _truncate_lines([f"Matches no student: {name}" for name in grades.unmatched_files])
    yield from _truncate_lines(outcome.store_notes)
    yield from outcome.gradebook_notes
    yield f"Wrote {', '.join(str(output_directory / name) for name in outcome.filenames)}."


def _truncate_lines(lines: Sequence[str]) -> Iterator[str]:
    yield from lines[:_MAX_LISTED_LINES]
    if len(lines) > _MAX_LISTED_LINES:
        yield f"And {len(lines) - _MAX_LISTED_LINES} more."
