"""The entry point on a platform: `python -m udl_plugins.platforms PLATFORM JOB`."""

import io
import os
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from udl_grader import (
    Grader,
    GraderError,
    Job,
    Report,
    UsageError,
    escape_control_characters,
    redact_report,
    write_atomically,
)
from udl_plugins.reporters import classroom50, github, gradescope, junit, markdown, terminal

_GRADESCOPE_MEMORY_MB = 512
"""The default limit for an answer. The grader's processes share the container's 768 MB with it."""
_GRADESCOPE_MEMORY_WITH_TORCH_MB = 448
"""The default limit if an exercise requires torch, which the grader process then loads too."""


def grade_on_github(job: Job) -> int:
    """Grade the working directory, print annotations, and return the exit code."""
    report = _grade_working_directory(job)
    print(github.render_report(report, False), end="")
    return report.exit_code


def grade_on_gitlab(job: Job) -> int:
    """Grade the working directory, write a JUnit report, and return the exit code."""
    report = _grade_working_directory(job)
    _write_text(Path("udl-grade.xml"), junit.render_report(report, False))
    print(terminal.render_report(report, False), end="")
    return report.exit_code


def grade_on_classroom50(job: Job) -> int:
    """Grade the working directory, write the result files, and return the exit code.

    The scores count there, so an ungraded exercise fails the run and is never recorded as zero.
    """
    report = _grade_working_directory(job.replace_options(require_confinement=True))
    print(github.render_report(report, False), end="")
    if report.exit_code == 3:
        return 3
    _write_text(Path("result.json"), classroom50.render_report(report, False))
    _write_text(Path("release-body.md"), markdown.render_report(report))
    return 0


def grade_on_gradescope(job: Job) -> int:
    """Grade `submission/`, save the results after each exercise, and return the exit code."""
    results_path = Path("results/results.json").absolute()

    def save_report(report: Report) -> None:
        _write_text(
            results_path, gradescope.render_report(redact_report(report, keep_hidden=True), False)
        )

    with closing(Grader.from_job(job)) as grader:
        _apply_gradescope_memory_limit(grader)
        save_report(grader.create_ungraded_report("Grading stopped before it started."))
        _restrict_file_modes(grader)
        if not {"landlock", "unprivileged"} & set(grader.detect_guards()):
            message = "This machine cannot keep the solutions from student code."
            save_report(grader.create_ungraded_report(message))
            return 3
        for report in grader.generate_reports(Path("submission").absolute()):
            save_report(report)
    return 0


def _apply_gradescope_memory_limit(grader: Grader) -> None:
    """Set a memory limit that fits the default container, unless the course has set one."""
    assignment = grader.assignment
    uses_torch = any("torch" in exercise.requires for exercise in assignment.exercises)
    memory_mb = _GRADESCOPE_MEMORY_WITH_TORCH_MB if uses_torch else _GRADESCOPE_MEMORY_MB
    grader.assignment = assignment._replace(limits={"memory_mb": memory_mb, **assignment.limits})


def _restrict_file_modes(grader: Grader) -> None:
    """Make the solutions, the job and the results private to root.

    Without Landlock, only file modes keep them from student code, which runs as `nobody`.
    """
    specs = filter(None, map(find_spec, grader.catalog.private_packages))
    package_paths = [
        path
        for spec in specs
        for path in spec.submodule_search_locations or filter(None, [spec.origin, spec.cached])
    ]
    for path in *package_paths, "source", "results", "submission_metadata.json":
        if os.path.exists(path):
            os.chmod(path, 0o700)


def _grade_working_directory(job: Job) -> Report:
    with closing(Grader.from_job(job)) as grader:
        return redact_report(grader.grade_directory(Path.cwd()))


def _write_text(path: Path, text: str) -> None:
    write_atomically(path, text.encode(errors="backslashreplace"))


def main(platform: str, job_path: str) -> int:
    """Carry out the job in the file `job_path` on `platform`, and return the exit code."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    grade_functions = {
        "github": grade_on_github,
        "gitlab": grade_on_gitlab,
        "classroom50": grade_on_classroom50,
        "gradescope": grade_on_gradescope,
    }
    try:
        return grade_functions[platform](Job.from_json(Path(job_path).read_bytes()))
    except (GraderError, UsageError) as error:  # a job that cannot be used is no student's fault
        print(f"udl-grade: {escape_control_characters(str(error))}", file=sys.stderr)
        return 3


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
