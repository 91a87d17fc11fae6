"""The exercises, handouts and report formats that the plugins offer."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from udl_grader.course.assignment import Assignment, Course
from udl_grader.diagnosis.evidence import Evidence
from udl_grader.discovery import find_entry_points, get_private_packages
from udl_grader.errors import GraderError, UsageError, suggest_closest
from udl_grader.model.exercise import Exercise, Worksheet
from udl_grader.model.handout import Handout
from udl_grader.registry.loading import Plugin, load_plugins
from udl_grader.registry.manager import PluginError, PluginManager
from udl_grader.report.model import Diagnosis, Reporter
from udl_grader.report.pictures import Picture
from udl_grader.submission.recognition import Recognizer

SELECT_ALL = "all"


class CatalogEntry(NamedTuple):
    """An exercise, as the catalog offers it."""

    exercise: Exercise
    name: str
    """The exercise's name, followed by `@plugin` if an earlier plugin has used its id."""
    error: PluginError | None
    """Why it cannot be graded, if its plugin is at fault."""


class Catalog:
    """What the loaded plugins offer, under the settings of a course."""

    def __init__(
        self,
        plugins: Iterable[Plugin],
        private_packages: Iterable[str] = (),
        secret_files: Sequence[Path] = (),
        course: Course | None = None,
    ) -> None:
        self.plugins, self.course = PluginManager(plugins), course or Course()
        self.private_packages = frozenset(private_packages)
        """The top-level packages that student code must not read."""
        self.secret_files = secret_files
        """The course file and plugin files, which it must not read either."""
        self.get_worksheets = cache(self._find_worksheets)
        """Returns the worksheets of a chapter, the one with an id, or by default all of them."""
        self._get_placeholder = cache(_create_placeholder)
        self._resolve_entry = cache(_resolve_entry)
        self.course.validate_assignments(self.select_exercises)

    @cached_property
    def handouts(self) -> list[Handout]:
        """The handouts of all plugins."""
        return self.plugins.collect_items("udl_handouts")

    @cached_property
    def recognizer(self) -> Recognizer:
        """The recognizer for `handouts`."""
        return Recognizer(self.handouts)

    @property
    def fatal_errors(self) -> list[str]:
        """A message for each plugin that cannot be used."""
        return [str(error) for error in self.plugins.errors if not error.hook]

    def get_reporter(self, name: str) -> Reporter:
        """Return the report format `name`. Raise `UsageError` if there is none."""
        reporters: dict[str, Reporter] = {
            r.name: r for r in self.plugins.collect_items("udl_reporters")[::-1]
        }
        if name.lower() not in reporters:
            raise UsageError(
                f"Unknown format `{name}`. Choose from {', '.join(sorted(reporters))}."
            )
        return reporters[name.lower()]

    def diagnose_failure(self, evidence: Evidence) -> Diagnosis | None:
        """Return the first diagnosis that a plugin gives for `evidence`, or None."""
        diagnosis: Diagnosis | None = self.plugins.get_first_result(
            "udl_diagnose", evidence=evidence
        )
        return diagnosis

    def create_pictures(self, evidence: Evidence) -> list[Picture]:
        """Return the pictures that all plugins draw for `evidence`."""
        return self.plugins.collect_items("udl_pictures", evidence=evidence)

    def get_assignment(self, selection: str | None) -> Assignment:
        """Return a selection, or an assignment of the course, with its settings."""
        return self.course.get_assignment(selection, self.select_exercises)

    def create_assignment(self, exercises: Sequence[Exercise]) -> Assignment:
        """Return `exercises` with the settings that apply when a selection names just those."""
        return self.course.create_assignment(exercises, self.select_exercises)

    def _find_worksheets(self, group: str = SELECT_ALL) -> list[Worksheet]:
        worksheets: dict[Worksheet, None] = {}  # one plugin may have imported another's
        for name in self.plugins.plugins_by_name:
            for worksheet in self.plugins.get_worksheets(name, group):
                if group.lower() in (SELECT_ALL, worksheet.id.lower(), worksheet.chapter.lower()):
                    worksheet.plugin = worksheet.plugin or name
                    worksheets[worksheet] = None
        return list(worksheets)

    def _list_entries(self, group: str) -> list[CatalogEntry]:
        """Return an entry for each exercise of a chapter, a worksheet or `all`."""
        entries, owners = [], dict[str, str]()
        for worksheet in self.get_worksheets(group):
            for exercise in worksheet.exercises:
                name, error = exercise.name, self.plugins.get_fatal_error(worksheet.plugin)
                if owner := owners.get(exercise.id.lower()):
                    message = f"it repeats the id {exercise.id}, which {owner} has used."
                    name = f"{name}@{_to_identifier(worksheet.plugin)}"
                    error = PluginError(worksheet.plugin, "", message)
                owners.setdefault(exercise.id.lower(), worksheet.plugin)
                entries.append(CatalogEntry(exercise, name, error))
        return entries

    def get_placeholders(self, include_optional: bool) -> list[Exercise]:
        """Return one ungraded exercise for each plugin that is too broken to list its own.

        Only the plugins that the user named are considered, unless `include_optional` is true.
        """
        return [
            self._get_placeholder(error)
            for plugin in self.plugins.plugins_by_name.values()
            if (include_optional or plugin.is_required)
            and (error := self.plugins.get_fatal_error(plugin.name))
            if not self.plugins.get_worksheets(plugin.name, SELECT_ALL)
        ]

    def select_exercises(self, selection: str) -> list[Exercise]:
        """Return the exercises that a selection such as `ch3,4.1,5.3/softmax` names, each once."""
        terms = [term.strip() for term in selection.split(",") if term.strip()]
        if not terms:
            raise UsageError("The selection is empty. Try ch3, or see `udl-grade list`.")
        exercises = [exercise for term in terms for exercise in self._select_term(term)]
        return list(dict.fromkeys(exercises + self.get_placeholders(include_optional=False)))

    def get_exercise(self, exercise_id: str) -> Exercise:
        """Return the exercise with this id. Raise `GraderError` if there is none."""
        for exercise in self.select_exercises(exercise_id):
            if exercise.id == exercise_id:
                return exercise
        raise GraderError(
            " ".join([f"The exercise {exercise_id} was not found.", *self.fatal_errors])
        )

    def _select_term(self, term: str) -> list[Exercise]:
        group, _, name = term.partition("/")
        entries = self._list_entries(group)
        if name := name.lower():
            # An exercise's name may be another's old one, so aliases are tried last.
            entries = [e for e in entries if name in (e.name.lower(), e.exercise.name.lower())] or [
                e for e in entries if name in map(str.lower, e.exercise.aliases)
            ]
        exercises = list(map(self._resolve_entry, entries))
        # A broken plugin may have the worksheet that is named, or may add one to this chapter.
        names_one_worksheet = any(
            worksheet.id.lower() == group.lower() for worksheet in self.get_worksheets(group)
        )
        exercises += self.get_placeholders(include_optional=not names_one_worksheet)
        if exercises:
            return exercises
        for handout in self.handouts:
            if handout.worksheet == term:
                note = handout.note or "has no exercises here."
                raise UsageError(f"Notebook {term} ({handout.title}) {note}")
        advice = (
            self._suggest_selection(term) or " If it is a course assignment, pass `--course FILE`."
        )
        raise UsageError(f"Unknown selection `{term}`.{advice} See `udl-grade list`.")

    def _suggest_selection(self, term: str) -> str:
        worksheets = self.get_worksheets()
        exercises = [exercise for worksheet in worksheets for exercise in worksheet.exercises]
        if names := [e.id for e in exercises if e.name.lower() == term.lower()]:
            return f" Did you mean {' or '.join(names)}?"
        if "/" in term:
            return suggest_closest(term, [exercise.id for exercise in exercises])
        digits = "".join(filter(str.isdigit, term)).lstrip("0")
        groups = {
            name: None
            for worksheet in worksheets
            for name in (worksheet.chapter, worksheet.id)
            if name
        }
        numbered = [name for name in groups if digits == "".join(filter(str.isdigit, name))]
        if digits and numbered and re.fullmatch(r"(?i)(ch[a-z]*|notebook)?[\d\W_]+", term):
            return suggest_closest(term, numbered) or f" Did you mean {numbered[0]}?"
        return "" if digits else suggest_closest(term, groups)


def load_catalog(plugins: Sequence[str | Path] = (), course: str | Path | None = None) -> Catalog:
    """Return the catalog of the installed plugins, of `plugins`, and of the `course` file's."""
    return (
        _create_catalog(plugins, course)
        if plugins or course is not None
        else _load_default_catalog()
    )


@cache
def _load_default_catalog() -> Catalog:
    return _create_catalog((), None)


def _create_catalog(plugins: Sequence[str | Path], course_file: str | Path | None) -> Catalog:
    course = Course(None if course_file is None else Path(course_file))
    names, entries = [*course.plugins, *map(str, plugins)], find_entry_points()
    files = {Path(name).resolve(): name for name in names if name.lower().endswith(".py")}
    names = [*files.values(), *(name for name in names if not name.lower().endswith(".py"))]
    secret_files = [*files, *filter(None, [course.path])]
    return Catalog(
        load_plugins(entries, names), get_private_packages(entries), secret_files, course
    )


def _resolve_entry(entry: CatalogEntry) -> Exercise:
    """Return the exercise of `entry` or, if it has an error, a copy that is always ungraded."""
    if not entry.error:
        return entry.exercise
    exercise = copy.copy(entry.exercise)
    exercise.name, exercise.plugin_error = entry.name, str(entry.error)
    return exercise


def _to_identifier(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)


def _create_placeholder(error: PluginError) -> Exercise:
    def everything() -> None:
        """The exercises of a plugin that cannot be loaded."""

    worksheet = Worksheet(_to_identifier(error.plugin), "A broken plugin")
    exercise = Exercise(worksheet, everything, points=0)
    worksheet.plugin, exercise.plugin_error = error.plugin, str(error)
    return exercise
