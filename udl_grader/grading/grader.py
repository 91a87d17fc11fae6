"""The grader: the one object through which every command and function grades submissions."""

from __future__ import annotations

import atexit
import errno
import os
import random
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from udl_grader.analysis.document import Document
from udl_grader.course.assignment import Assignment
from udl_grader.course.job import GradingOptions, Job
from udl_grader.errors import GraderError, UsageError
from udl_grader.files import change_directory, write_below
from udl_grader.grading.results import create_error_result
from udl_grader.grading.selection import detect_assignment
from udl_grader.grading.session import GradingSession
from udl_grader.registry.catalog import Catalog
from udl_grader.report.model import ErrorKind, Report, Result
from udl_grader.report.redaction import make_paths_relative, remove_seed
from udl_grader.sandbox.backend import Backend
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.pool import Sandbox
from udl_grader.sandbox.process.backend import ProcessBackend
from udl_grader.sandbox.process.scratch import describe_storage_error
from udl_grader.submission.submission import Submission

Paths = Sequence[str | os.PathLike[str] | Document]

_INVALID_NAME_ERRNOS = frozenset(
    {errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EINVAL, errno.EILSEQ}
)
"""The errors that the name of a student's file can cause. Any other is the machine's fault."""
_shared_backend_lock = threading.RLock()


class Grader:
    """Grades submissions against the exercises of a catalog. It is not thread-safe.

    `grade` and `open_session` take any selection, and raise on bad input. `grade_files`,
    `grade_directory` and `generate_reports` grade the assignment of a job, and return a report
    whatever the student submitted. Those reports are for staff, but never contain the seed.
    """

    def __init__(
        self,
        catalog: Catalog,
        backend: Backend | None = None,
        config: SandboxConfig | None = None,
        options: GradingOptions | None = None,
    ) -> None:
        """Create a grader. Without a `backend`, it starts its own, and must be closed."""
        self.catalog, self.config = catalog, config or SandboxConfig()
        self.job = Job(options=options or GradingOptions())
        self.assignment = Assignment()
        """The assignment of `job`."""
        self.working_directory: Path | None = None
        """The directory from which the job's plugins open relative paths, if they do."""
        self._backend, self._owns_backend = backend, backend is None
        self._cleanup = ExitStack()

    @classmethod
    def from_job(cls, job: Job, catalog: Catalog | None = None) -> Grader:
        """Return a grader for `job`. Its plugins are loaded, unless `catalog` already has them."""
        from udl_grader.registry.jobs import load_job_plugins, resolve_assignment

        with ExitStack() as cleanup:
            directory = None
            if not catalog:
                catalog, directory = cleanup.enter_context(load_job_plugins(job))
            grader = cls(catalog)
            grader.job, grader.working_directory = job, directory
            with change_directory(directory):
                grader.assignment = resolve_assignment(job.assignment, catalog)
            grader._cleanup = cleanup.pop_all()
        return grader

    @classmethod
    @contextmanager
    def open_shared(
        cls, catalog: Catalog, options: GradingOptions | None = None
    ) -> Iterator[Grader]:
        """Yield a grader for use inside another program, whose random state it preserves.

        Its backend stays running between calls, which saves importing NumPy again.
        """
        with _shared_backend_lock, preserve_random_state():
            try:
                yield cls(catalog, start_shared_backend(), options=options)
            except UsageError:
                raise
            except BaseException:  # it may have been interrupted in the middle of a request
                start_shared_backend().close()
                _create_shared_backend.cache_clear()
                raise

    def close(self) -> None:
        """Stop the sandbox, and remove the plugin files that were unpacked."""
        self.stop_sandbox()
        self._cleanup.close()

    def stop_sandbox(self) -> None:
        """End the processes of the grader's own backend. The next submission starts new ones."""
        if self._owns_backend and self._backend:
            backend, self._backend = self._backend, None
            backend.close()

    def grade(self, selection: str | None, paths: Paths, seed: int | None = None) -> Report:
        """Return the report on `paths`. With no `selection`, it is recognized from them."""
        with self.open_session(selection, paths, seed) as session:
            return session.create_report(list(map(session.grade_exercise, session.exercises)))

    @contextmanager
    def open_session(
        self, selection: str | Assignment | None, paths: Paths, seed: int | None = None
    ) -> Iterator[GradingSession]:
        """Read `paths`, and yield the session that grades them one exercise at a time."""
        if not paths:
            raise UsageError("Name a file or directory to grade.")
        if seed is not None and seed < 0:
            raise UsageError(f"The seed is {seed}, expected at least 0.")
        if not isinstance(assignment := selection, Assignment):
            assignment = self.catalog.get_assignment(assignment)
        submission, options = self.read_submission(paths), self.job.options
        if not assignment.exercises:
            assignment = detect_assignment(submission, self.catalog)
        if seed is None:
            seed = submission.compute_seed() + options.salt
        with self.open_sandbox(assignment) as sandbox:
            yield GradingSession(
                self.catalog, assignment, submission, sandbox, seed, options.include_pictures
            )

    def read_submission(self, paths: Paths) -> Submission:
        """Return the submission that consists of `paths`, or raise `UsageError`."""
        sources = [path if isinstance(path, Document) else Path(path) for path in paths]
        catalog = self.catalog
        return Submission(
            sources, catalog.recognizer, catalog.private_packages, catalog.secret_files
        )

    @contextmanager
    def open_sandbox(self, assignment: Assignment) -> Iterator[Sandbox]:
        """Yield a sandbox with the limits of `assignment`, in which no solution can be imported."""
        private = {e.reference.__module__.partition(".")[0] for e in assignment.exercises}
        private |= {file.stem for file in self.catalog.secret_files if file.suffix == ".py"}
        private = (private | self.catalog.private_packages) - {"udl_grader", "numpy", "scipy"}
        config = assignment.apply_limits(self.config)._replace(private_packages=tuple(private))
        self._backend = self._backend or ProcessBackend()
        with closing(Sandbox(self._backend, config)) as sandbox:
            if self.job.options.require_confinement:
                sandbox.require_confinement()
            yield sandbox

    def detect_guards(self) -> list[str]:
        """Return what confines student code here. Raise `GraderError` if the job needs more."""
        with self.open_sandbox(self.assignment) as sandbox:
            return list(sandbox.get_worker().guards)

    def grade_files(self, files: Mapping[str, bytes]) -> Report:
        """Grade a submission whose `files` are given by relative path."""
        try:
            with tempfile.TemporaryDirectory(prefix="udl-grade-work-") as directory:
                notes = list(_write_submission(Path(directory), files))
                report = self.grade_directory(Path(directory))
        except OSError as error:
            return self.create_ungraded_report(describe_storage_error(error))
        return report._replace(notes=[*notes[:5], *report.notes])

    def grade_directory(self, directory: Path) -> Report:
        """Grade the submission in `directory`, which is an absolute path."""
        return next(self.generate_reports(directory, include_provisional=False))

    def generate_reports(
        self, directory: Path, include_provisional: bool = True
    ) -> Iterator[Report]:
        """Yield a report before each exercise, with the rest ungraded, and then the final one."""
        finished: list[Result] = []
        try:
            with (
                change_directory(self.working_directory),
                self.open_session(self.assignment, [directory], self.job.options.seed) as session,
            ):
                for index, exercise in enumerate(session.exercises):
                    if include_provisional:
                        report = self.create_ungraded_report("Grading stopped before this point.")
                        report = report._replace(exercises=[*finished, *report.exercises[index:]])
                        yield remove_seed(make_paths_relative(report, directory))
                    finished.append(session.grade_exercise(exercise))
                report = session.create_report(finished)
                if duplicates := session.find_duplicate_files():
                    note = (
                        f"{len(duplicates)} files answer the same exercise, such as "
                        f"{' and '.join(duplicates[:2])}. "
                        "They were graded as one student's work, and the best answer counts."
                    )
                    report = report._replace(notes=[note, *report.notes])
        except UsageError as error:
            report = self.create_unreadable_report(str(error))
        except (RecursionError, MemoryError, ValueError) as error:  # the content can cause these
            report = self.create_unreadable_report(f"The submission cannot be read: {error!r:.200}")
        except (GraderError, OSError) as error:
            self.stop_sandbox()
            report = self.create_ungraded_report(str(error))
        yield remove_seed(make_paths_relative(report, directory))

    def create_ungraded_report(self, message: str) -> Report:
        """Return a report in which every exercise is ungraded, because of the grader."""
        return self._create_error_report("grader", message)

    def create_unreadable_report(self, message: str) -> Report:
        """Return a report with no points, for a submission of which nothing can be read."""
        return self._create_error_report("unreadable_submission", message)._replace(notes=[message])

    def _create_error_report(self, error_kind: ErrorKind, message: str) -> Report:
        assignment = self.assignment
        results = [
            create_error_result(exercise, assignment, error_kind, message)
            for exercise in assignment.exercises
        ]
        return Report(results, None, [], [], assignment.hidden_details, assignment.reveal)


def start_shared_backend() -> Backend:
    """Return the backend of `Grader.open_shared`, starting it if this process has none."""
    return _create_shared_backend(os.getpid())


@contextmanager
def preserve_random_state() -> Iterator[None]:
    """Restore the global random generators after the block, in which references reseed them."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch.get_rng_state() if torch else None
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        if torch:
            torch.set_rng_state(states[2])


@cache
def _create_shared_backend(process_id: int) -> Backend:
    backend = ProcessBackend()
    atexit.register(backend.close)
    return backend


def _write_submission(directory: Path, files: Mapping[str, bytes]) -> Iterator[str]:
    """Write `files` below `directory`, and yield a note for each whose name is invalid."""
    for name, content in files.items():
        try:
            write_below(directory, name, content)
        except (OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno not in _INVALID_NAME_ERRNOS:
                raise
            yield f"The file {name!r:.80} was left out, because its path is invalid or too long."
