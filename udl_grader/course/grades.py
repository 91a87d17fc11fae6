"""The results of a class, as summaries and gradebooks receive them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from udl_grader.course.roster import Student
from udl_grader.report.model import Diagnosis, ErrorKind, Report, Status, sum_points

_MAX_REVIEW_REASONS = 5


class ExerciseGrade(NamedTuple):
    """One student's result for one exercise, without the details of the report."""

    status: Status
    score: float | None
    """None if the exercise is ungraded."""
    error_kind: ErrorKind | None = None
    diagnosis: Diagnosis | None = None


class Grade(NamedTuple):
    """One student's results."""

    student: Student
    results: Mapping[str, ExerciseGrade]
    """By exercise id."""
    review_reasons: Sequence[str] = ()
    """Why staff should look at this student's work."""

    @classmethod
    def from_report(cls, student: Student, report: Report) -> "Grade":
        """Return the grade that `report` gives to `student`."""
        results, reasons = {}, [str(note) for note in report.notes]
        for result in report.exercises:
            score = None if result.status == "ungraded" else result.score
            diagnosis = result.diagnosis and result.diagnosis._replace(location=None)
            results[result.id] = ExerciseGrade(result.status, score, result.error_kind, diagnosis)
            if result.status == "ungraded":
                reasons.insert(0, f"Not graded: {result.message}")
            if result.error_kind == "timeout":
                reasons.append(f"{result.id} timed out.")
            if result.error_kind == "unreadable_result":
                reasons.append(f"A check of {result.id} could not read the result.")
            if diagnosis and diagnosis.needs_review:
                reasons.append(diagnosis.text)
        if not reasons and all(result.status == "unattempted" for result in results.values()):
            reasons = ["No exercise is attempted. Check that this is the right file."]
        unique_reasons = list(dict.fromkeys(reasons))[:_MAX_REVIEW_REASONS]
        return cls(student._replace(work=()), results, unique_reasons)

    @property
    def total(self) -> float | None:
        """The total score, or None if any exercise is ungraded."""
        scores = [result.score for result in self.results.values() if result.score is not None]
        return sum_points(scores) if len(scores) == len(self.results) else None

    @property
    def is_unreadable(self) -> bool:
        """Whether none of the student's work could be read."""
        return any(result.error_kind == "unreadable_submission" for result in self.results.values())


class Grades(NamedTuple):
    """The results of a class for one assignment."""

    selection: str
    points: Mapping[str, float]
    """The points of each exercise, by id."""
    platform: str
    """The platform that the students' ids belong to, or an empty string."""
    students: Sequence[Grade]
    unmatched_files: Sequence[str] = ()
    """The entries of the download that belong to no student."""

    @property
    def max_score(self) -> float:
        """The points available."""
        return sum_points(self.points.values())


class Gradebook(NamedTuple):
    """A platform's export, with the scores filled in."""

    content: bytes
    notes: Sequence[str]
    """Which column was filled, and which students did not match."""
