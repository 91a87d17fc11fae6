"""Grades one student, unless the stored result is still valid."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from udl_grader.batch.formats import Dependencies, StudentRecord
from udl_grader.batch.store import ResultStore
from udl_grader.batch.student_files import StudentFiles
from udl_grader.course.grades import ExerciseGrade, Grade
from udl_grader.course.job import Job
from udl_grader.course.roster import Student
from udl_grader.errors import GraderError, UsageError
from udl_grader.grading.grader import Grader
from udl_grader.registry.plugin_inputs import InputRecorder, compute_path_digest
from udl_grader.report.model import Report
from udl_grader.report.redaction import redact_report

GradeFiles = Callable[[Mapping[str, bytes]], Report]


class StudentResult(NamedTuple):
    """The outcome of `grade_student`."""

    grade: Grade
    record: StudentRecord | None = None
    """What to store. None if the stored result is still valid."""
    feedback_page: bytes | None = None


class GradingContext:
    """What all students of one run have in common."""

    def __init__(
        self,
        grader: Grader,
        store: ResultStore,
        recorder: InputRecorder,
        platform: str,
        environment_digest: str,
    ) -> None:
        """Take the state of the run. `recorder` has what the plugins read while they loaded."""
        self.grader, self.store, self.recorder = grader, store, recorder
        self.platform, self.environment_digest = platform, environment_digest
        self._settings_digest = _compute_settings_digest(grader.job)
        self._initial_inputs = set(recorder.get_digests())
        self._get_current_digest = cache(compute_path_digest)
        self._html_reporter = None
        if grader.job.options.include_pictures:
            self._html_reporter = grader.catalog.get_reporter("html")

    def __reduce__(self) -> tuple[Callable[..., "GradingContext"], tuple[object, ...]]:
        """Pickle by job, so that a process that is spawned loads the plugins again."""
        job, digests = self.grader.job, self.recorder.get_digests()
        directory = self.store.directory
        return _load_context, (job, directory, digests, self.platform, self.environment_digest)

    def has_same_settings(self, dependencies: Dependencies) -> bool:
        """Return whether the settings and the plugins' inputs are as in `dependencies`."""
        inputs, expected_paths = dependencies.plugin_inputs, self._initial_inputs
        if inputs:  # a copy of a plugin in another directory reads other files
            expected_paths = expected_paths | set(self.grader.job.plugin_files)
        return (
            dependencies.settings == self._settings_digest
            and expected_paths <= set(inputs)
            and all(self._get_current_digest(path) == digest for path, digest in inputs.items())
        )

    def create_result(
        self, student: Student, report: Report, work_digest: str = ""
    ) -> StudentResult:
        """Return the result to store for `report`, with a feedback page if pages are requested."""
        page = None
        if self._html_reporter:
            page = self._html_reporter.render(redact_report(report), False).encode(errors="replace")
        if self.recorder.get_digests():
            self.recorder.add_paths(self.grader.job.plugin_files)
        dependencies = Dependencies(
            work_digest, self._settings_digest, self.environment_digest, self.recorder.get_digests()
        )
        report = report._replace(exercises=[r._replace(pictures=()) for r in report.exercises])
        record = StudentRecord(student._replace(work=()), self.platform, report, dependencies)
        return StudentResult(Grade.from_report(student, report), record, page)

    def create_crash_report(self) -> Report:
        """Return the ungraded report for a submission on which the grader process died."""
        return self.grader.create_ungraded_report(
            "The grader process was killed or crashed. Run the same command again. If this "
            "repeats, grade the work by hand."
        )


def grade_student(
    student: Student, context: GradingContext, grade_files: GradeFiles | None = None
) -> StudentResult:
    """Return the result of `student`, without writing it.

    `grade_files` grades on another machine, in place of the context's grader.
    """
    try:
        work = StudentFiles(student)
        files, notes, read_error = work.files, work.notes[:20], ""
    except UsageError as error:
        files, notes, read_error = {}, [], str(error)
    except GraderError as error:
        return context.create_result(student, context.grader.create_ungraded_report(str(error)))
    work_digest = _compute_work_digest(files, notes)
    stored_report = _load_valid_report(student, work_digest, context)
    # Unreadable work is tried again, because that is cheap and the machine may have been at fault.
    if stored_report and not (grade := Grade.from_report(student, stored_report)).is_unreadable:
        return StudentResult(grade)
    if read_error:
        report = context.grader.create_unreadable_report(read_error)
    else:
        report = (grade_files or context.grader.grade_files)(files)
    report = report._replace(notes=[*notes, *report.notes])
    if stored_report and stored_report.to_dict() == report.to_dict():
        return StudentResult(Grade.from_report(student, report))
    return context.create_result(student, report, work_digest)


def create_absent_grade(record: StudentRecord, context: GradingContext) -> Grade:
    """Return the grade of a student who has a stored result, but is not in this download.

    The work cannot be graded again. If the settings have changed, every exercise is ungraded.
    """
    grade, dependencies = Grade.from_report(record.student, record.report), record.dependencies
    points = context.grader.job.assignment.points
    if dependencies.settings:
        is_valid = context.has_same_settings(dependencies)
    else:  # version 0.1.0 stored no settings but the points
        is_valid = points == {result.id: result.max_score for result in record.report.exercises}
    if not is_valid:
        reason = (
            "Not in this download, and the settings have changed since the work scored "
            f"{record.report.score:g} of {record.report.max_score:g}. Grade a download that has it."
        )
        return Grade(
            grade.student, dict.fromkeys(points, ExerciseGrade("ungraded", None)), [reason]
        )
    reason = "Not in this download. The score is from an earlier run"
    if dependencies.environment != context.environment_digest:
        reason += ", with other versions of the software"
    return grade._replace(review_reasons=[f"{reason}.", *grade.review_reasons])


def _load_valid_report(
    student: Student, work_digest: str, context: GradingContext
) -> Report | None:
    """Return the stored report, if it is complete and nothing that it depends on has changed."""
    record = context.store.load_record(student.key)
    if (
        record
        and (record.student, record.platform) == (student._replace(work=()), context.platform)
        and record.dependencies.work == work_digest
        and record.dependencies.environment == context.environment_digest
        and context.has_same_settings(record.dependencies)
        and all(result.status != "ungraded" for result in record.report.exercises)
        and context.store.has_current_files(record, context.grader.job.options.include_pictures)
    ):
        return record.report
    return None


def _compute_work_digest(files: Mapping[str, bytes], notes: Sequence[str]) -> str:
    sizes = {name: len(content) for name, content in files.items()}
    digest = hashlib.sha256(ascii((sizes, notes)).encode())
    for content in files.values():
        digest.update(content)
    return digest.hexdigest()


def _compute_settings_digest(job: Job) -> str:
    """Return a digest of the parts of `job` that affect a score, wherever its plugin files are."""
    plugins = [(Path(path).name, content) for path, content in job.plugin_files.items()]
    settings = job.assignment.to_dict(), job.plugin_names, plugins, job.options.seed
    return hashlib.sha256(ascii(settings).encode()).hexdigest()


def _load_context(
    job: Job, directory: Path, digests: Mapping[str, str | None], platform: str, environment: str
) -> GradingContext:
    recorder = InputRecorder(digests)
    with recorder.record():
        grader = Grader.from_job(job)
    return GradingContext(grader, ResultStore(directory), recorder, platform, environment)
