"""Resolves a selection to its exercises and the course's settings for them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from udl_grader.course import file
from udl_grader.errors import UsageError, suggest_closest
from udl_grader.model.exercise import Exercise
from udl_grader.protocol import limits
from udl_grader.protocol.banned_names import find_ban_error
from udl_grader.sandbox.config import SandboxConfig

SelectExercises = Callable[[str], list[Exercise]]


class Assignment(NamedTuple):
    """Some exercises, with the settings that apply to them."""

    exercises: Sequence[Exercise] = ()
    """Empty if they are to be recognized from the submission."""
    points: Mapping[str, float] = {}
    hidden: Collection[str] = ()
    """The ids of the hidden exercises, whether or not they are selected."""
    hidden_details: Sequence[str] = ()
    reveal: str = "never"
    limits: Mapping[str, Any] = {}
    banned: Sequence[str] = ()

    def get_points(self, exercise: Exercise) -> float:
        """Return the points that `exercise` is worth."""
        return self.points.get(exercise.id, exercise.points)

    def apply_limits(self, config: SandboxConfig) -> SandboxConfig:
        """Return `config` with this assignment's limits and bans."""
        return config._replace(
            timeout_seconds=self.limits.get("seconds", config.timeout_seconds),
            memory_bytes=int(self.limits.get("memory_mb", 0)) * limits.MB or config.memory_bytes,
            banned_names=(*config.banned_names, *self.banned),
        )


class Course:
    """The settings in a course file. Without a file, there are none."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.settings = file.read_course_file(path) if path else {}
        self._assignments: dict[str, Any] = self.settings.get("assignments", {})
        self._names = {name.lower(): name for name in self._assignments}
        for name in self._assignments:
            if self._names[name.lower()] != name:
                raise file.create_key_error(
                    path, ["assignments", name], "another differs only in letter case."
                )

    @property
    def plugins(self) -> list[str]:
        """The paths of its plugin files, and the names of the installed plugins that it needs."""
        directory = self.path.parent if self.path else Path()
        names = self.settings.get("plugins", [])
        return [str(directory / name) if name.lower().endswith(".py") else name for name in names]

    def validate_assignments(self, select: SelectExercises) -> None:
        """Raise `UsageError` if any assignment is invalid, even one that is not selected."""
        for name in [None, *self._assignments]:
            self.get_assignment(name, select)

    def find_assignment_name(self, selection: str | None) -> str | None:
        """Return the name of the assignment that `selection` names in any letter case, or None."""
        return self._names.get((selection or "").strip().lower())

    def create_assignment(
        self, exercises: Sequence[Exercise], select: SelectExercises
    ) -> Assignment:
        """Return `exercises` with the top-level settings, and what assignments hide of them."""
        return self._add_hidden_settings(
            self._read_settings(None, select)._replace(exercises=exercises), select
        )

    def get_assignment(self, selection: str | None, select: SelectExercises) -> Assignment:
        """Return the assignment or the exercises that `selection` names, with their settings."""
        name = self.find_assignment_name(selection)
        if name:
            return self._read_settings(name, select)
        if selection is None:
            return self._add_hidden_settings(self._read_settings(None, select), select)
        return self.create_assignment(self._select_exercises(selection, select), select)

    def _read_settings(self, name: str | None, select: SelectExercises) -> Assignment:
        """Return the top-level settings, overridden by those of the assignment `name`."""
        tables: list[tuple[list[str], Any]] = [([], self.settings)] + (
            [(["assignments", name], self._assignments[name])] if name else []
        )

        def select_terms(keys: list[str], terms: str | list[str]) -> list[Exercise]:
            try:
                return (
                    select(terms if isinstance(terms, str) else ",".join(terms))
                    if terms != []
                    else []
                )
            except UsageError as error:
                raise file.create_key_error(self.path, keys, str(error)) from None

        keys, innermost_table = tables[-1]
        exercises = select_terms([*keys, "selection"], innermost_table.get("selection", []))
        assignment = Assignment(exercises)
        for keys, table in tables:
            allowed = set(exercises) if keys else None

            def select_ids(
                key: list[str], terms: str | list[str], allowed: set[Exercise] | None = allowed
            ) -> list[str]:
                named = select_terms(key, terms)
                if named and allowed is not None and allowed.isdisjoint(named):
                    raise file.create_key_error(
                        self.path, key, "it is not in this assignment's selection."
                    )
                return [exercise.id for exercise in named]

            points = [
                (select_ids([*keys, "points", term], term), n)
                for term, n in table.get("points", {}).items()
            ]
            # The narrower selection wins, whatever their order.
            points.sort(key=lambda entry: -len(entry[0]))
            for ban in table.get("banned_imports", []):
                if problem := find_ban_error(ban, check_spelling=True):
                    raise file.create_key_error(self.path, [*keys, "banned_imports"], problem)
            assignment = assignment._replace(
                points={**assignment.points, **{id: n for named, n in points for id in named}},
                hidden={
                    *assignment.hidden,
                    *select_ids([*keys, "hidden"], table.get("hidden", [])),
                },
                hidden_details=table.get("hidden_details", assignment.hidden_details),
                reveal=table.get("reveal", assignment.reveal),
                limits={**assignment.limits, **table.get("limits", {})},
                banned=[*assignment.banned, *table.get("banned_imports", [])],
            )
        return assignment

    def _add_hidden_settings(self, assignment: Assignment, select: SelectExercises) -> Assignment:
        """Add what any assignment hides, so that another selection cannot reveal it."""
        for name in self._assignments:
            other = self.get_assignment(name, select)
            if not assignment.exercises or not set(assignment.exercises).isdisjoint(
                other.exercises
            ):
                details = sorted({*assignment.hidden_details, *other.hidden_details})
                assignment = assignment._replace(
                    hidden={*assignment.hidden, *other.hidden}, hidden_details=details
                )
        return assignment

    def _select_exercises(self, selection: str, select: SelectExercises) -> list[Exercise]:
        for term in selection.split(","):
            if term.strip().lower() in self._names:
                raise UsageError(
                    f"The assignment {term.strip()} has its own settings. Select it alone."
                )
        try:
            return select(selection)
        except UsageError:
            if suggestion := suggest_closest(selection, self._assignments):
                raise UsageError(
                    f"{self.path} has no assignment {selection}.{suggestion}"
                ) from None
            raise
