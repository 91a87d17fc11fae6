"""Grades a class, from its download to its summaries."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from udl_grader.batch.cluster import grade_on_cluster
from udl_grader.batch.detection import read_roster
from udl_grader.batch.formats import AssignmentIdentity
from udl_grader.batch.process_pool import count_cores, grade_locally
from udl_grader.batch.store import ResultStore
from udl_grader.batch.student_grading import GradingContext, create_absent_grade
from udl_grader.course.grades import Grade, Gradebook, Grades
from udl_grader.course.job import Job
from udl_grader.course.platforms import Cluster
from udl_grader.course.roster import Roster, Student
from udl_grader.deployment.portability import make_portable
from udl_grader.errors import GraderError, UsageError
from udl_grader.grading.grader import Grader
from udl_grader.registry.catalog import Catalog, load_catalog
from udl_grader.registry.distributions import compute_environment_digest
from udl_grader.registry.jobs import create_job
from udl_grader.registry.plugin_inputs import InputRecorder, find_named_files

_GRADEBOOK_FILENAME = "gradebook.csv"
_MAX_EXPORT_MB = 50


class ClassOptions(NamedTuple):
    """The arguments of `udl-grade class`."""

    selection: str
    source: Path
    output_directory: Path
    layout: str | None = None
    course: Path | None = None
    plugins: Sequence[str] = ()
    feedback: bool = False
    gradebook: Path | None = None
    column: str | None = None
    process_count: int | None = None
    scheduler: str | None = None
    seed: int | None = None
    accept_risk: bool = False


class ClassOutcome(NamedTuple):
    """What `grade_class` did."""

    grades: Grades
    """Includes the students of earlier runs who are not in this download."""
    graded_count: int
    unchanged_count: int
    filenames: Sequence[str]
    """The summaries that were written."""
    store_notes: Sequence[str]
    gradebook_notes: Sequence[str]


def grade_class(
    options: ClassOptions, report_progress: Callable[[int, int], None] = lambda done, total: None
) -> ClassOutcome:
    """Grade each student whose stored result is not valid, and write the summaries.

    `report_progress` receives the number of finished students and the total. Invalid input raises
    `UsageError` before the output directory is changed.
    """
    recorder = InputRecorder()
    with recorder.record():
        catalog = load_catalog(options.plugins, options.course)
        assignment = catalog.get_assignment(options.selection)
        job = create_job(catalog, assignment)
        grader = Grader.from_job(job, catalog)
        _ = catalog.handouts  # cached here, so that what their hook reads is recorded
    recorder.add_paths(find_named_files(job.plugin_files))
    chapters = {e.id: e.worksheet.chapter for e in assignment.exercises if not e.plugin_error}
    identity = AssignmentIdentity.create(options.selection, chapters)
    store = ResultStore(options.output_directory)
    store.require_assignment(identity)
    roster = _find_students(catalog, options, job, recorder)
    students, platform = roster.students, roster.platform
    grades = Grades(options.selection, job.assignment.points, platform, [], roster.unmatched_files)
    _fill_gradebook(catalog, options, grades)  # an unusable export is refused before grading
    grader.job = job.replace_options(
        require_confinement=not options.accept_risk, include_pictures=options.feedback
    )
    if not options.scheduler:
        with closing(grader):  # a forked process must not inherit the sandbox
            grader.detect_guards()
    with store.claim(identity, options.seed), ExitStack() as stack:
        grader.job = grader.job.replace_options(seed=store.seed)
        if options.scheduler:
            cluster = stack.enter_context(closing(_connect(options.scheduler, grader, recorder)))
            context = GradingContext(grader, store, recorder, platform, cluster.environment_digest)
            results = grade_on_cluster(students, context, cluster)
        else:
            context = GradingContext(
                grader, store, recorder, platform, compute_environment_digest()
            )
            results = grade_locally(students, context, options.process_count or count_cores())
        student_grades, graded_count = [], 0
        for result in stack.enter_context(closing(results)):
            if result.record:
                store.save_result(result.record, result.feedback_page)
                graded_count += 1
            student_grades.append(result.grade)
            report_progress(len(student_grades), len(students))
        absent = list(_find_absent_students(students, context))
        grades = _replace_students(grades, [*student_grades, *(grade for _, grade in absent)])
        # An id from another platform could match the wrong row of the gradebook.
        student_grades += [grade for source, grade in absent if source == platform]
        gradebook = _fill_gradebook(catalog, options, _replace_students(grades, student_grades))
        filenames, notes = _save_summaries(catalog, store, grades, gradebook)
    unchanged_count = len(students) - graded_count
    return ClassOutcome(grades, graded_count, unchanged_count, filenames, store.notes, notes)


def _find_students(
    catalog: Catalog, options: ClassOptions, job: Job, recorder: InputRecorder
) -> Roster:
    """Return the roster of the download, which may also contain the instructor's own files."""
    plugin_inputs = filter(Path.is_file, map(Path, recorder.get_digests()))
    own_paths = [options.output_directory, options.gradebook, *catalog.secret_files, *plugin_inputs]
    excluded_paths = [path.resolve() for path in own_paths if path]
    exercise_ids = list(job.assignment.points)
    roster = read_roster(options.source, catalog, exercise_ids, excluded_paths, options.layout)
    _raise_hook_errors(catalog)
    return roster


def _connect(address: str, grader: Grader, recorder: InputRecorder) -> Cluster:
    """Connect to the cluster at `address`, and add the job's input files to `recorder`."""
    job, input_paths, _ = make_portable(grader.job)
    recorder.add_paths(input_paths)
    cluster: Cluster | None = grader.catalog.plugins.get_first_result(
        "udl_cluster", address=address, job=job
    )
    if cluster is None:
        _raise_hook_errors(grader.catalog)
        raise GraderError(f"No plugin can connect to the scheduler {address}.")
    return cluster


def _find_absent_students(
    students: Sequence[Student], context: GradingContext
) -> Iterator[tuple[str, Grade]]:
    """Yield the platform and the grade of each student of an earlier run who is not in `students`.

    A student whose name has changed has a new key, and is recognized by the platform's id.
    """
    ids = {(context.platform, s.id, s.email) for s in students if s.id and not s.identity_problem}
    for record in context.store.load_other_records({student.key for student in students}):
        if (record.platform, record.student.id, record.student.email) not in ids:
            yield record.platform, create_absent_grade(record, context)


def _replace_students(grades: Grades, students: Sequence[Grade]) -> Grades:
    """Return `grades` with `students` as its students, in order of name."""
    ordered = sorted(students, key=lambda grade: (grade.student.name.casefold(), grade.student.key))
    return grades._replace(students=ordered)


def _save_summaries(
    catalog: Catalog, store: ResultStore, grades: Grades, gradebook: Gradebook | None
) -> tuple[list[str], list[str]]:
    """Write the summaries, and return their filenames and the notes about the gradebook."""
    files, notes = {}, []
    for plugin_files in catalog.plugins.get_all_results("udl_class_files", grades=grades):
        files.update(plugin_files)
    if gradebook:
        files[_GRADEBOOK_FILENAME], notes = gradebook.content, list(gradebook.notes)
    elif (store.directory / _GRADEBOOK_FILENAME).exists():
        notes = [f"{_GRADEBOOK_FILENAME} is from an earlier run. Add --gradebook to update it."]
    store.save_summaries(files)
    _raise_hook_errors(catalog)
    return list(files), notes


def _fill_gradebook(catalog: Catalog, options: ClassOptions, grades: Grades) -> Gradebook | None:
    if not options.gradebook:
        return None
    max_size = _MAX_EXPORT_MB * 2**20
    try:
        with open(options.gradebook, "rb") as file:
            export = file.read(max_size + 1)
        if len(export) > max_size:
            raise UsageError(f"It is larger than {_MAX_EXPORT_MB} MB.")
        gradebook: Gradebook | None = catalog.plugins.get_first_result(
            "udl_gradebook", export=export, grades=grades, column=options.column
        )
    except OSError as error:
        raise UsageError(f"{options.gradebook} cannot be read: {error.strerror}.") from None
    except UsageError as error:
        raise UsageError(f"{options.gradebook}: {error}") from None
    _raise_hook_errors(catalog)
    return gradebook


def _raise_hook_errors(catalog: Catalog) -> None:
    """Raise `GraderError` if a hook has failed. Unlike a diagnosis, these results are required."""
    if errors := catalog.plugins.take_hook_errors():
        raise GraderError(" ".join(map(str, errors)))
