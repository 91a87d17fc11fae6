"""Everything that decides a grade except the student's work, and its form in `job.json`."""

import base64
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from udl_grader.course.assignment import Assignment
from udl_grader.files import require_format_version
from udl_grader.model.exercise import Exercise

FORMAT_VERSION = 1


class AssignmentSettings(NamedTuple):
    """An `Assignment` that names its exercises by id, so that it can be serialized."""

    points: Mapping[str, float] = {}
    """The points of each selected exercise, in grading order."""
    hidden: Sequence[str] = ()
    """Includes hidden exercises that are not selected, since an answer may call one."""
    hidden_details: Sequence[str] = ()
    reveal: str = "never"
    seconds: float | None = None
    memory_mb: int | None = None
    banned: Sequence[str] = ()

    @classmethod
    def from_assignment(cls, assignment: Assignment) -> "AssignmentSettings":
        """Return the settings of `assignment`."""
        return cls(
            points={
                exercise.id: assignment.get_points(exercise) for exercise in assignment.exercises
            },
            hidden=sorted(assignment.hidden),
            hidden_details=list(assignment.hidden_details),
            reveal=assignment.reveal,
            seconds=assignment.limits.get("seconds"),
            memory_mb=assignment.limits.get("memory_mb"),
            banned=list(assignment.banned),
        )

    def to_assignment(self, exercises: Sequence[Exercise]) -> Assignment:
        """Return the assignment of `exercises`, which are those that `points` names."""
        return Assignment(
            exercises=exercises,
            points=self.points,
            hidden=self.hidden,
            hidden_details=self.hidden_details,
            reveal=self.reveal,
            limits=self._get_limits(),
            banned=self.banned,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {
            "points": dict(self.points),
            "hidden": list(self.hidden),
            "hidden_details": list(self.hidden_details),
            "reveal": self.reveal,
            "limits": self._get_limits(),
            "banned": list(self.banned),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], ids: Sequence[str]) -> "AssignmentSettings":
        """Read the JSON form. `ids` are the selected exercises, in grading order."""
        return cls(
            points={exercise_id: data["points"][exercise_id] for exercise_id in ids},
            hidden=data["hidden"],
            hidden_details=data["hidden_details"],
            reveal=data["reveal"],
            seconds=data["limits"].get("seconds"),
            memory_mb=data["limits"].get("memory_mb"),
            banned=data["banned"],
        )

    def _get_limits(self) -> dict[str, float]:
        limits = {"seconds": self.seconds, "memory_mb": self.memory_mb}
        return {name: value for name, value in limits.items() if value is not None}


class GradingOptions(NamedTuple):
    """The options of a job that do not come from the course file."""

    seed: int | None = None
    """None derives the seed from each submission."""
    salt: int = 0
    """A secret that is added to a derived seed."""
    require_confinement: bool = False
    """Whether to refuse to run student code where the sandbox is incomplete."""
    include_pictures: bool = False


class Job(NamedTuple):
    """An assignment, the plugins that it needs, and the options for grading it."""

    assignment: AssignmentSettings = AssignmentSettings()
    plugin_names: Sequence[str] = ()
    """The installed plugins that it needs."""
    code_digest: str = ""
    """The digest of those plugins and of the engine. Empty if any version is accepted."""
    plugin_files: Mapping[str, bytes] = {}
    """The plugin files by path. The paths are absolute until `make_portable` is applied."""
    data_files: Mapping[str, bytes] = {}
    """In a portable job, the files and modules that the plugin files read, by relative path."""
    working_directory: str = ""
    """The directory among those files from which a plugin opens relative paths, if one does."""
    options: GradingOptions = GradingOptions()

    @property
    def is_local(self) -> bool:
        """Whether its plugin files are named by their paths on this machine."""
        return all(Path(name).is_absolute() for name in self.plugin_files)

    def replace_options(self, **changes: Any) -> "Job":
        """Return a copy with these fields of `options` changed."""
        return self._replace(options=self.options._replace(**changes))

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form. In `sources`, each character stands for one byte."""
        return {
            "version": FORMAT_VERSION,
            "exercises": list(self.assignment.points),
            "rules": self.assignment.to_dict(),
            "plugins": list(self.plugin_names),
            "edition": self.code_digest,
            "sources": {name: data.decode("latin-1") for name, data in self.plugin_files.items()},
            "data_files": {
                name: base64.b64encode(data).decode() for name, data in self.data_files.items()
            },
            "working_directory": self.working_directory,
            "seed": self.options.seed,
            "salt": self.options.salt,
            "untrusted": self.options.require_confinement,
            "draws": self.options.include_pictures,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Job":
        """Read the JSON form. Raise `UsageError` if it has another format version."""
        require_format_version(data, FORMAT_VERSION, "job.json")
        data_files = data.get("data_files", {})
        return cls(
            assignment=AssignmentSettings.from_dict(data["rules"], data["exercises"]),
            plugin_names=data["plugins"],
            code_digest=data["edition"],
            plugin_files={name: text.encode("latin-1") for name, text in data["sources"].items()},
            data_files={name: base64.b64decode(text) for name, text in data_files.items()},
            working_directory=data.get("working_directory", ""),
            options=GradingOptions(data["seed"], data["salt"], data["untrusted"], data["draws"]),
        )

    def to_json(self) -> str:
        """Return the text of `job.json`."""
        return json.dumps(self.to_dict(), indent=1) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> "Job":
        """Read the text of `job.json`."""
        return cls.from_dict(json.loads(text))
