"""Chooses the built-in layout that fits all the entries of a directory."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from udl_grader import AmbiguousLayoutError, DownloadEntry, Roster, Student
from udl_plugins.lms import canvas_download, gradescope_download, moodle_download

_PARSERS = {
    "gradescope": gradescope_download.parse_download,
    "moodle": moodle_download.parse_download,
    "canvas": canvas_download.parse_download,
}
"""Each returns the students whose entries have that platform's names, and ignores the rest."""


def build_roster(items: Sequence[DownloadEntry], layout: str | None) -> Roster | None:
    """Return the roster of `items` in `layout`, or in the layout that is detected if it is None.

    Raise `AmbiguousLayoutError` if the entries do not decide between several layouts.
    """
    if layout is None:
        return _detect_roster(items)
    if layout in _PARSERS:
        return _PARSERS[layout](items)
    return _parse_plain_download(items) if layout == "plain" else None


def _detect_roster(items: Sequence[DownloadEntry]) -> Roster:
    """Return the roster of the platform that explains most of the work, or the plain one."""
    candidates = []
    for parse_download in _PARSERS.values():
        roster = parse_download(items)
        is_canvas = roster.platform == "Canvas"
        if not roster.students or (is_canvas and canvas_download.is_coincidence(roster)):
            continue
        names = {item.name for student in roster.students for _, item in student.work}
        names.update(roster.unmatched_files, roster.manifests)
        others = _parse_plain_download([item for item in items if item.name not in names]).students
        is_doubtful = is_canvas and canvas_download.may_merge_students(roster)
        if len(roster.students) >= 2 * len(others) and not is_doubtful:
            return roster
        if len(others) < 2 * len(names):
            candidates.append(roster)
    plain_roster = _parse_plain_download(items)
    if not candidates:
        return plain_roster
    descriptions = {
        roster.platform.lower(): f"the number of students is {len(roster.students)}"
        for roster in candidates
    }
    descriptions["plain"] = (
        f"the number of students is {len(plain_roster.students)}, "
        "one for each file, directory or zip"
    )
    platforms = " or ".join(roster.platform for roster in candidates)
    reason = f"its entries could have been named by {platforms} or by the students"
    raise AmbiguousLayoutError(reason, descriptions)


def _parse_plain_download(items: Sequence[DownloadEntry]) -> Roster:
    """Return a student for each directory, zip or code file, with other files of the same stem."""
    groups: dict[str, list[DownloadEntry]] = {}
    for item in items:
        groups.setdefault(_get_student_name(item), []).append(item)
    students = [
        Student(name, [("" if item.is_directory else item.name, item) for item in group])
        for name, group in groups.items()
        if any(item.is_directory or item.is_zip or item.is_code for item in group)
    ]
    return Roster("", students)


def _get_student_name(item: DownloadEntry) -> str:
    """Return the name of `item` without its suffix. `maria.lopez` may be a notebook with none."""
    if item.is_directory:
        return item.name
    if item.name.lower().endswith((".py", ".ipynb")) or not item.is_code:
        return PurePosixPath(item.name).stem
    return re.sub(r"(?i)(\.ipynb)?\.(json|txt)$", "", item.name)
