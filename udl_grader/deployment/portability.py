"""Makes a job portable, by adding the files that its plugin files read."""

import json
import os
import subprocess
import sys
from collections.abc import Collection, Sequence
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path
from typing import NamedTuple

from udl_grader.checks.in_process import check_function
from udl_grader.course.job import Job
from udl_grader.errors import GraderError
from udl_grader.files import change_directory
from udl_grader.grading.grader import Grader
from udl_grader.model.exercise import Exercise
from udl_grader.registry.plugin_inputs import InputRecorder, find_named_files

_QUIET_SEED_COUNT = 20
"""A dry run without a fixed seed ends after this many seeds in a row have read nothing new."""
_MAX_SEED_COUNT = 1000
_DRY_RUN_CODE = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    f"from {__name__} import print_inputs; print_inputs()"
)


class PortableJob(NamedTuple):
    """A job that can run on another machine, and what it was made from."""

    job: Job
    input_paths: Sequence[str] = ()
    """All that its plugins read on this machine."""
    external_paths: Sequence[str] = ()
    """The files that it does not include, because a plugin reads them at a fixed location."""


def make_portable(job: Job, is_public: bool = False) -> PortableJob:
    """Return `job` with the files that its plugin files read, and with no path of this machine.

    The files are found by a dry run of the selected exercises. Unless the job `is_public`, those
    that a plugin only names are added too, although they may belong to other exercises.
    """
    if not job.plugin_files:
        return PortableJob(job)
    input_paths = set(_trace_inputs(job))
    if not is_public:
        input_paths.update(find_named_files(job.plugin_files))
    files = set(filter(os.path.isfile, input_paths))
    # What a relocated plugin still reads at the original path would be of no use in the job.
    relocated_inputs = _trace_inputs(_relocate(job, files)) if files else []
    external_paths = {path for path in relocated_inputs if path in files and os.path.isabs(path)}
    return PortableJob(
        _relocate(job, files - external_paths), sorted(input_paths), sorted(external_paths)
    )


def print_inputs() -> None:
    """Do a dry run of the job on standard input, and print the paths that its plugins read."""
    job, recorder = Job.from_json(sys.stdin.read()), InputRecorder()
    with (
        redirect_stdout(sys.stderr),
        recorder.record(),
        closing(Grader.from_job(job)) as grader,
        change_directory(grader.working_directory),
    ):
        _ = grader.catalog.handouts  # their hook may read files too
        for exercise in grader.assignment.exercises:
            package = exercise.reference.__module__.partition(".")[0]
            is_installed = exercise.worksheet.plugin in job.plugin_names
            if not (is_installed and package in grader.catalog.private_packages):
                _run_exercise(exercise, job.options.seed, recorder)
    print(f"\n{json.dumps(list(recorder.get_digests()))}")


def _run_exercise(exercise: Exercise, fixed_seed: int | None, recorder: InputRecorder) -> None:
    """Run the checks of `exercise` on right and wrong answers, which may read different files."""
    answers = [exercise.reference, *exercise.variants, *exercise.mistakes, lambda *_: None]
    quiet_count = 0
    for seed in range(_MAX_SEED_COUNT) if fixed_seed is None else [fixed_seed]:
        input_count = len(recorder.get_digests())
        for answer in answers:
            with suppress(Exception):  # grading reports a faulty exercise
                check_function(exercise, answer, seed)
        quiet_count = quiet_count + 1 if len(recorder.get_digests()) == input_count else 0
        if quiet_count == _QUIET_SEED_COUNT:
            return


def _trace_inputs(job: Job) -> list[str]:
    """Return what the plugins of `job` read in a new process, in which nothing is cached."""
    process = subprocess.run(
        [sys.executable, "-B", "-c", _DRY_RUN_CODE],
        input=job._replace(code_digest="").to_json().encode(),
        capture_output=True,
    )
    if process.returncode:
        message = "".join(process.stderr.decode(errors="replace").splitlines()[-1:])
        raise GraderError(f"The plugin files cannot be loaded for another machine. {message}")
    paths: list[str] = json.loads(process.stdout.splitlines()[-1])
    return paths


def _relocate(job: Job, data_paths: Collection[str]) -> Job:
    """Return `job` with these files, and with paths relative to the directory that has them all."""
    directories = [os.path.dirname(os.path.abspath(p)) for p in (*job.plugin_files, *data_paths)]
    if not all(map(os.path.isabs, data_paths)):
        directories.append(os.getcwd())
    root = os.path.commonpath(directories)

    def get_name(path: str) -> str:
        return Path(os.path.relpath(path, root)).as_posix()

    return job._replace(
        plugin_files={get_name(path): content for path, content in job.plugin_files.items()},
        data_files={
            get_name(path): Path(path).read_bytes()
            for path in sorted(data_paths)
            if os.path.abspath(path) not in job.plugin_files
        },
        working_directory=get_name(os.curdir) if data_paths and os.getcwd() in directories else "",
    )
