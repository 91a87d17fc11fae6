"""Decides the layout of a whole download, and so which entries belong to which student.

Plugins interpret the names in one directory. This module decides which directories to ask them
about: a directory or an archive can be one student, a section, or an enclosure of the class.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from udl_grader.batch.listing import format_paths, is_repository, list_entries, open_container
from udl_grader.batch.ownership import Ownership, OwnershipEstimator, is_generic_name
from udl_grader.batch.sections import (
    DIRECTORY_LAYOUTS,
    MIXED,
    PLAIN,
    SECTIONS,
    create_section_error,
    expand_sections,
    is_platform_download,
    open_containers,
)
from udl_grader.course.download import DownloadEntry, open_download
from udl_grader.course.roster import Roster, Student, assign_unique_names
from udl_grader.errors import UsageError
from udl_grader.registry.catalog import Catalog

_MAX_DEPTH = 6


def read_roster(
    source: Path,
    catalog: Catalog,
    exercise_ids: Sequence[str],
    excluded_paths: Collection[Path] = (),
    layout: str | None = None,
) -> Roster:
    """Return the students in the directory or zip archive `source`, or raise `UsageError`.

    `exercise_ids` are the exercises to grade, and `excluded_paths` the instructor's own files.
    `layout` is the value of `--layout`. Each entry goes to a student or is listed as unmatched.
    """
    root = open_download(source)
    detector = _LayoutDetector(catalog, exercise_ids, excluded_paths)
    roster = detector.read_directory(root, layout.casefold() if layout else None, 0)
    if layout and not roster.students:
        raise UsageError(
            f"No student's work was found in {source} with --layout {layout}. The value must be "
            f"{', '.join(DIRECTORY_LAYOUTS)}, or the platform that the download comes from."
        )
    if not roster.students:
        raise UsageError(f"No student's work was found in {source}.")
    students = assign_unique_names(list(map(_flag_duplicate_entries, roster.students)))
    return Roster(roster.platform, students, roster.unmatched_files)


class _LayoutDetector:
    def __init__(
        self, catalog: Catalog, exercise_ids: Sequence[str], excluded_paths: Collection[Path]
    ) -> None:
        self._plugins, self._excluded_paths = catalog.plugins, excluded_paths
        exercises = [exercise for id in exercise_ids for exercise in catalog.select_exercises(id)]
        self._estimator = OwnershipEstimator(catalog.recognizer, exercises)

    def read_directory(self, directory: DownloadEntry, layout: str | None, depth: int) -> Roster:
        """Return the students in `directory`, which contains a class or a section."""
        roster = self._read_level(directory, layout)
        if roster.platform:
            return roster
        if layout and layout not in DIRECTORY_LAYOUTS:
            return self._search_platform(roster, layout, depth)
        if depth == _MAX_DEPTH:
            return roster
        if len(roster.students) == 1:
            return self._read_enclosure(roster, layout, depth)
        return roster if layout == PLAIN else self._read_siblings(roster, layout, depth)

    def _read_level(self, directory: DownloadEntry, layout: str | None) -> Roster:
        """Return the plugins' roster for the entries of `directory`, with none unaccounted for."""
        entries, hidden_names = list_entries(directory, self._excluded_paths)
        roster = self._call_plugins(entries, layout)
        depth = len(directory.full_parts)
        work = [item.full_parts for student in roster.students for _, item in student.work]
        known_names = {*roster.unmatched_files, *roster.manifests}.union(
            *(parts[depth : depth + 1] for parts in work)
        )
        unmatched_files = [*roster.unmatched_files, *hidden_names]
        unmatched_files += [item.name for item in entries if item.name not in known_names]
        if directory.in_archive and not directory.parts:
            unmatched_files += directory.archive.rejected_entries
        return roster._replace(unmatched_files=format_paths(directory, unmatched_files))

    def _call_plugins(self, entries: list[DownloadEntry], layout: str | None) -> Roster:
        """Return the roster in `layout` or, if `entries` do not have that layout, the plain one."""
        roster: Roster | None = None
        if layout is None:
            roster = self._plugins.get_first_result("udl_roster", items=entries, layout=None)
        elif layout not in DIRECTORY_LAYOUTS:
            rosters = self._plugins.ask_each("udl_roster", items=entries, layout=layout)
            roster = next((r for r in rosters if r.platform.casefold() == layout), None)
        if roster and roster.students:
            return roster
        rosters = self._plugins.ask_each("udl_roster", items=entries, layout=PLAIN)
        return [Roster("", []), *(r for r in rosters if not r.platform)][-1]

    def _search_platform(self, roster: Roster, layout: str, depth: int) -> Roster:
        """Return the students that the platform `layout` names at any depth below `roster`."""
        sections = {}
        for index, container in open_containers(roster) if depth < _MAX_DEPTH else ():
            section = self.read_directory(container, layout, depth + 1)
            if section.students:
                sections[index] = section
        return expand_sections(roster, sections, keep_others=False)

    def _read_enclosure(self, roster: Roster, layout: str | None, depth: int) -> Roster:
        """Return the class inside the only entry of `roster`, or `roster` if that is a student."""
        (student,) = roster.students
        container = open_container(student)
        if not container:
            return roster
        inner = self._read_level(container, layout)
        ownership = Ownership.SEVERAL_STUDENTS
        if not inner.platform and len(inner.students) > 1:
            ownership = self._estimator.classify_enclosure(
                student.name, inner.students, is_repository(container)
            )
        if ownership is not Ownership.SEVERAL_STUDENTS and not self._has_platform(inner, depth):
            if layout in (SECTIONS, MIXED):
                return expand_sections(roster, {0: inner})
            if ownership is Ownership.UNCLEAR and layout is None:
                raise create_section_error([student], inner.students, (PLAIN, MIXED))
            return roster
        if not inner.platform:
            inner = self.read_directory(container, layout, depth + 1)
        if inner.platform or len(inner.students) > 1 or _has_better_name(inner, student):
            return expand_sections(roster, {0: inner})
        return roster

    def _read_siblings(self, roster: Roster, layout: str | None, depth: int) -> Roster:
        """Return `roster`, with the entries that are sections replaced by their students."""
        contents = {
            index: self._peek_inside(container, depth + 1)
            for index, container in open_containers(roster)
            if layout == SECTIONS or not is_repository(container)
        }
        if layout == SECTIONS:
            return expand_sections(roster, contents)
        platforms = {index: inner for index, inner in contents.items() if inner.platform}
        name_counts = Counter(s.name for inner in contents.values() for s in inner.students)
        sections = {
            index: inner
            for index, inner in contents.items()
            if not inner.platform
            and self._estimator.may_be_section(
                roster.students[index].name, inner.students, name_counts
            )
        }
        if layout == MIXED:
            return expand_sections(roster, platforms | sections)
        if is_platform_download(roster, platforms, contents.keys() - platforms.keys()):
            return expand_sections(roster, platforms, keep_others=False)
        if sections:
            directories = [roster.students[index] for index in sections]
            entries = next(iter(sections.values())).students
            raise create_section_error(directories, entries, DIRECTORY_LAYOUTS)
        return roster

    def _has_platform(self, roster: Roster, depth: int) -> bool:
        """Return whether an entry of `roster` is a platform's download of several students."""
        contents = (self._peek_inside(item, depth + 2) for _, item in open_containers(roster))
        return any(inner.platform and len(inner.students) > 1 for inner in contents)

    def _peek_inside(self, directory: DownloadEntry, depth: int) -> Roster:
        """Return the roster of `directory`, or of the directory that it merely encloses.

        Names that are ambiguous here are read as plain ones, because one student's file names
        must not stop the class.
        """
        roster = None
        with suppress(UsageError):
            roster = self._read_level(directory, None)
        roster = roster or self._read_level(directory, PLAIN)
        if not roster.platform and len(roster.students) == 1 and depth < _MAX_DEPTH:
            container = open_container(roster.students[0])
            inner = self._peek_inside(container, depth + 1) if container else roster
            if inner.platform or len(inner.students) > 1:
                return expand_sections(roster, {0: inner})
        return roster


def _has_better_name(inner: Roster, student: Student) -> bool:
    """Return whether `student` is a wrapper such as `week3` around one person's only entry."""
    if inner.unmatched_files or len(student.work) > 1 or not inner.students:
        return False
    return is_generic_name(student.name) and not is_generic_name(inner.students[0].name)


def _flag_duplicate_entries(student: Student) -> Student:
    """Return `student`, with an identity problem if an entry may be a namesake's."""
    for _, item in student.work:
        for parts in item.archive.duplicate_paths if item.in_archive else ():
            if parts[: len(item.parts)] == item.parts:
                problem = f"the archive has different files that are named {'/'.join(parts)}"
                return student._replace(identity_problem=problem)
    return student
