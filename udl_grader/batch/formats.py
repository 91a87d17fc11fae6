"""The stored formats of an output directory: `class.json` and `records/*.json`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from udl_grader.course.roster import Student
from udl_grader.files import require_format_version
from udl_grader.registry.catalog import SELECT_ALL
from udl_grader.report.model import Report

FORMAT_NAME = "udl-grade class"
FORMAT_VERSION = 1


class AssignmentIdentity(NamedTuple):
    """What tells one assignment from another. Points and other settings do not."""

    selection: str
    exercise_ids: Sequence[str]
    is_course_assignment: bool
    """Whether `selection` is the name of an assignment in a course file."""

    @classmethod
    def create(cls, selection: str, chapters: Mapping[str, str]) -> "AssignmentIdentity":
        """Return the identity of `selection`. `chapters` has the chapter of each exercise id."""
        groups = {SELECT_ALL, *chapters.values(), *(id.partition("/")[0] for id in chapters)}
        is_plain = any(term.partition("/")[0] in _fold(groups) for term in _split(selection))
        return cls(selection, list(chapters), is_course_assignment=not is_plain)

    def matches(self, other: "AssignmentIdentity") -> bool:
        """Return whether `other` is the same assignment, perhaps with corrections.

        Under one selection, exercises may be added or removed. Doing both at once could turn one
        week's assignment into the next. Two selections must have exactly the same exercises, and
        must not be two assignments of a course.
        """
        ids, other_ids = _fold(self.exercise_ids), _fold(other.exercise_ids)
        if _split(self.selection) == _split(other.selection):
            return ids <= other_ids or other_ids <= ids
        return ids == other_ids and not (self.is_course_assignment and other.is_course_assignment)

    def merge(self, newer: "AssignmentIdentity") -> "AssignmentIdentity":
        """Return the identity to store after a run of `newer`, which matches this one.

        A broken plugin does not erase the exercises, and a plain selection does not erase a name.
        """
        is_renamed = _split(self.selection) != _split(newer.selection)
        keeps_name = is_renamed and self.is_course_assignment
        return self if keeps_name or not newer.exercise_ids else newer

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "selection": self.selection,
            "exercises": list(self.exercise_ids),
            "is_course_assignment": self.is_course_assignment,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "AssignmentIdentity":
        """Read the JSON form."""
        return cls(data["selection"], list(data["exercises"]), data["is_course_assignment"])


class ClassState(NamedTuple):
    """The content of `class.json`."""

    seed: int
    written: Mapping[str, Sequence[str]] = {}
    """For each summary, the digests that it may have. With any other, a person has edited it."""
    assignment: AssignmentIdentity | None = None
    """None in a directory that version 0.1.0 wrote."""
    other_keys: Mapping[str, Any] = {}
    """What a person has added to the file."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "format": FORMAT_NAME,
            "version": FORMAT_VERSION,
            "seed": self.seed,
            "written": {name: list(digests) for name, digests in self.written.items()},
            "assignment": self.assignment and self.assignment.to_dict(),
            **self.other_keys,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "ClassState":
        """Read the JSON form. Raise `UsageError` if it has another format version."""
        if data["format"] != FORMAT_NAME:
            raise ValueError(f"its format is {data['format']!r}, expected {FORMAT_NAME!r}")
        require_format_version(data, FORMAT_VERSION, "class.json")
        if not isinstance(data["seed"], int) or data["seed"] < 0:
            raise ValueError(f"its seed is {data['seed']!r}, expected a non-negative integer")
        assignment = data.get("assignment")
        state = cls(
            data["seed"],
            dict(data.get("written", {})),
            AssignmentIdentity.from_dict(assignment) if assignment else None,
        )
        return state._replace(other_keys={k: data[k] for k in data if k not in state.to_dict()})


class Dependencies(NamedTuple):
    """Digests of everything that a result depends on. An empty one is unknown."""

    work: str = ""
    settings: str = ""
    """Covers the assignment, the seed and the plugin files."""
    environment: str = ""
    """Covers Python, the engine, and the installed plugins and libraries."""
    plugin_inputs: Mapping[str, str | None] = {}
    """Covers what the plugins read, by path. None stands for a file that was missing."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "work": self.work,
            "settings": self.settings,
            "environment": self.environment,
            "plugin_inputs": dict(self.plugin_inputs),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Dependencies":
        """Read the JSON form."""
        return cls(data["work"], data["settings"], data["environment"], dict(data["plugin_inputs"]))


class StudentRecord(NamedTuple):
    """One student's automatic result. The summaries can be rebuilt from these alone."""

    student: Student
    """Without the work."""
    platform: str
    """The platform that the student's id belongs to."""
    report: Report
    dependencies: Dependencies = Dependencies()
    written: Mapping[str, Sequence[str]] = {}
    """As in `ClassState`, for the report and the feedback page. The current digest is last."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        student = self.student
        return {
            "version": FORMAT_VERSION,
            "student": {
                "key": student.key,
                "name": student.name,
                "id": student.id,
                "email": student.email,
                "late": student.late,
                "original_name": student.original_name,
                "identity_problem": student.identity_problem,
            },
            "platform": self.platform,
            "report": self.report.to_dict(),
            "dependencies": self.dependencies.to_dict(),
            "written": {name: list(digests) for name, digests in self.written.items()},
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "StudentRecord":
        """Read the JSON form. Raise `UsageError` if it has another format version."""
        require_format_version(data, FORMAT_VERSION, "A student's record")
        student = data["student"]
        return cls(
            Student(
                student["name"],
                work=(),
                id=student["id"],
                email=student["email"],
                late=student["late"],
                key=student["key"],
                original_name=student["original_name"],
                identity_problem=student["identity_problem"],
            ),
            data["platform"],
            Report.from_dict(data["report"]),
            Dependencies.from_dict(data["dependencies"]),
            dict(data["written"]),
        )


def _split(selection: str) -> set[str]:
    return _fold(selection.split(",")) - {""}


def _fold(names: Iterable[str]) -> set[str]:
    return {name.strip().lower() for name in names}
