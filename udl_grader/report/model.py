"""The data of a report, and its JSON form."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from udl_grader.report.pictures import Picture

FORMAT_VERSION = 1

Status = Literal["passed", "failed", "unattempted", "ungraded"]
RemarkKind = Literal["advice", "partial_credit", "dependency", "plugin_error"]
ErrorKind = Literal[
    "exception",
    "timeout",
    "stopped",
    "forbidden",
    "unreadable_result",
    "unreadable_submission",
    "missing_library",
    "plugin",
    "grader",
]
"""The first five describe an answer that failed, and the last three one that is ungraded."""


class Remark(str):
    """The text of a remark or a note, with the fields that decide who may see it.

    It is a string, so a reporter can print it directly.
    """

    kind: RemarkKind
    exercise_id: str
    """The id of the exercise that the text is about, if that is not the result's own."""

    def __new__(cls, text: str, kind: RemarkKind = "advice", exercise_id: str = "") -> "Remark":
        """Create a remark of this `kind`."""
        remark = super().__new__(cls, text)
        remark.kind, remark.exercise_id = kind, exercise_id
        return remark


class Location(NamedTuple):
    """A line of the student's code. In a notebook, `line` counts within the cell."""

    file: str
    cell: int | None
    line: int
    code: str

    @property
    def description(self) -> str:
        """The file, cell and line as text."""
        return f"{self.file}{f', cell {self.cell}' if self.cell else ''}, line {self.line}"

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {"file": self.file, "cell": self.cell, "line": self.line, "code": self.code}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Location":
        """Read the JSON form."""
        return cls(data["file"], data["cell"], data["line"], data["code"])


class Diagnosis(NamedTuple):
    """A cause of failure that the evidence confirms."""

    name: str
    text: str
    location: Location | None = None
    """The line that it points to, if any."""
    contains_values: bool = True
    """Whether `text` may quote inputs or results. If so, a course that hides values hides it."""
    needs_review: bool = False
    """Whether staff should look at the answer, because it may deserve credit."""
    equation: str = ""
    """The number of the equation that explains the cause, if there is one."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "name": self.name,
            "text": self.text,
            "location": self.location and self.location.to_dict(),
            "contains_values": self.contains_values,
            "needs_review": self.needs_review,
            "equation": self.equation,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Diagnosis":
        """Read the JSON form."""
        return cls(
            data["name"],
            data["text"],
            Location.from_dict(data["location"]) if data.get("location") else None,
            data.get("contains_values", True),
            data.get("needs_review", False),
            data.get("equation", ""),
        )


class Failure(NamedTuple):
    """The smallest call that failed, as text."""

    call: str
    part: str | None = None
    expected: str | None = None
    actual: str | None = None
    printed: str = ""
    snippet: str = ""
    """Python that makes the call, to be run beside the student's code."""
    contains_seed: bool = False
    """Whether `snippet` has the seed of the report in it."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "call": self.call,
            "part": self.part,
            "expected": self.expected,
            "actual": self.actual,
            "printed": self.printed,
            "snippet": self.snippet,
            "contains_seed": self.contains_seed,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Failure":
        """Read the JSON form. A snippet that is not marked is assumed to contain the seed."""
        snippet = data.get("snippet", "")
        return cls(
            data["call"],
            data["part"],
            data["expected"],
            data["actual"],
            data["printed"],
            snippet,
            data.get("contains_seed", bool(snippet)),
        )


class Result(NamedTuple):
    """The outcome of one exercise."""

    id: str
    title: str
    status: Status
    score: float
    max_score: float
    message: str = ""
    remarks: Sequence[str] = ()
    """A remark that is not a `Remark` is treated as advice."""
    diagnosis: Diagnosis | None = None
    location: Location | None = None
    """The line at fault if one is known, and otherwise where the answer starts."""
    failure: Failure | None = None
    chapter: str = ""
    hidden: bool = False
    """Whether the course keeps this result from students."""
    measure: float | None = None
    """What a challenge counts, of which more is better."""
    pictures: Sequence[Picture] = ()
    """Made only for a reporter that draws, and not part of the JSON form."""
    error_kind: ErrorKind | None = None
    """Why the answer gave no result, or why it is ungraded. None if its results were checked."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "id": self.id,
            "title": self.title,
            "status": self.status,
            "score": self.score,
            "max_score": self.max_score,
            "message": self.message,
            "remarks": [str(remark) for remark in self.remarks],
            "diagnosis": self.diagnosis and self.diagnosis.to_dict(),
            "location": self.location and self.location.to_dict(),
            "failure": self.failure and self.failure.to_dict(),
            "chapter": self.chapter,
            "hidden": self.hidden,
            "measure": self.measure,
            "error_kind": self.error_kind,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Result":
        """Read the JSON form."""
        return cls(
            id=data["id"],
            title=data["title"],
            status=data["status"],
            score=data["score"],
            max_score=data["max_score"],
            message=data["message"],
            remarks=list(data["remarks"]),
            diagnosis=data["diagnosis"] and Diagnosis.from_dict(data["diagnosis"]),
            location=data["location"] and Location.from_dict(data["location"]),
            failure=data["failure"] and Failure.from_dict(data["failure"]),
            chapter=data.get("chapter", ""),
            hidden=data.get("hidden", False),
            measure=data.get("measure"),
            error_kind=data.get("error_kind"),
        )


class Report(NamedTuple):
    """The results of one submission. `schema.json` describes its JSON form."""

    exercises: Sequence[Result]
    seed: int | None
    """None where it is secret."""
    guards: Sequence[str]
    """What confined the student's code."""
    notes: Sequence[str] = ()
    """About the submission as a whole, such as a file that could not be read."""
    hidden_details: Sequence[str] = ()
    """As in the course file."""
    reveal: str = "never"
    """As in the course file."""

    @property
    def score(self) -> float:
        """The points earned."""
        return sum_points(result.score for result in self.exercises)

    @property
    def max_score(self) -> float:
        """The points available."""
        return sum_points(result.max_score for result in self.exercises)

    @property
    def chapters(self) -> dict[str, tuple[int, int]]:
        """For each chapter, the number of exercises that passed and the number graded."""
        counts: dict[str, tuple[int, int]] = {}
        for result in self.exercises:
            name = result.chapter or result.id.partition("/")[0]
            passed_count, total_count = counts.get(name, (0, 0))
            counts[name] = passed_count + (result.status == "passed"), total_count + 1
        return counts

    @property
    def next(self) -> Result | None:
        """The first result that is failed or unattempted, since later answers build on it."""
        return next((r for r in self.exercises if r.status in ("failed", "unattempted")), None)

    @property
    def exit_code(self) -> int:
        """3 if any exercise is ungraded, 0 if all passed, and otherwise 1."""
        statuses = {result.status for result in self.exercises}
        return 3 if "ungraded" in statuses else 0 if statuses <= {"passed"} else 1

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "version": FORMAT_VERSION,
            "score": self.score,
            "max_score": self.max_score,
            "exercises": [result.to_dict() for result in self.exercises],
            "seed": self.seed,
            "guards": list(self.guards),
            "notes": [str(note) for note in self.notes],
            "hidden_details": list(self.hidden_details),
            "reveal": self.reveal,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Report":
        """Read the JSON form. Raise `ValueError` if it has another format version."""
        if data["version"] != FORMAT_VERSION:
            raise ValueError(
                f"The report has format version {data['version']!r}, expected {FORMAT_VERSION}."
            )
        return cls(
            exercises=[Result.from_dict(result) for result in data["exercises"]],
            seed=data["seed"],
            guards=list(data["guards"]),
            notes=list(data["notes"]),
            hidden_details=list(data.get("hidden_details", ())),
            reveal=data.get("reveal", "never"),
        )


class Reporter(NamedTuple):
    """A format for `--format` and `--report`."""

    name: str
    render: Callable[[Report, bool], str]
    """Takes the report, and whether it may use color."""
    include_pictures: bool = False
    """Whether it needs the results' pictures, which take time to make."""
    handles_hidden: bool = False
    """Whether its platform keeps hidden exercises from students, so that it may be given them."""


def sum_points(points: Iterable[float]) -> float:
    """Return the total of `points`, rounded so that 0.1 + 0.2 is 0.3."""
    return round(sum(points), 6)
