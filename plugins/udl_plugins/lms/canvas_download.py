"""Parses the names in Canvas's "Download Submissions" archive.

An entry is named `NAME[_LATE]_USERID_FILEID_FILENAME`. Ordinary file names can look the same, so
the names are checked against each other.
"""

import re
import statistics
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from udl_grader import DownloadEntry, Roster, Student
from udl_plugins.lms.canvas_versions import VERSION_SUFFIX, select_latest_versions

_FILE_PART = r"(?:(?P<file_id>[1-9]\d{1,19})_(?P<file_name>.+)|(?P<page>(?:text|link)\.html))$"
_ANONYMOUS_NAME = re.compile(
    rf"(?:LATE_)?anon_(?P<user_id>\d{{5}}|\d*[A-Za-z][A-Za-z0-9]*)_{_FILE_PART}", re.DOTALL
)
_IDS = re.compile(rf"_(?=(?P<user_id>[1-9]\d*)_{_FILE_PART})", re.DOTALL)
_USER_NAME = re.compile(r"[^A-Z .]*")
_DATE = re.compile(r"_(?:20\d\d_[0-3]\d_[0-3]\d|[0-3]?\d_[0-3]\d_20\d\d)(?:[_. -]|$)")
_MIN_TYPICAL_ID_LENGTH = 3
"""A shorter number is more often that of a chapter or a week."""


class _Entry(NamedTuple):
    item: DownloadEntry
    user_name: str
    user_id: str
    file_id: int
    """0 for a text entry or a link."""
    file_name: str
    is_late: bool
    is_anonymous: bool = False


def parse_download(items: Sequence[DownloadEntry]) -> Roster:
    """Return the students that `items` name, without the entries that contradict each other."""
    readings = [list(_parse_name(item)) for item in items if not item.is_directory]
    file_ids = [entries[0].file_id for entries in readings if len(entries) == 1]
    typical_file_id = statistics.median([id for id in file_ids if id] or [0])
    entries = [_choose_reading(entries, typical_file_id) for entries in readings if entries]
    by_user = defaultdict(list)
    for entry in _remove_contradictions(entries):
        by_user[entry.is_anonymous, entry.user_id].append(entry)
    students, superseded_names = [], []
    for own_entries in by_user.values():
        own_entries.sort(key=lambda entry: entry.file_id)
        work, superseded = select_latest_versions([(e.file_name, e.item) for e in own_entries])
        superseded_names += [item.name for item in superseded]
        first, is_late = own_entries[0], any(entry.is_late for entry in own_entries)
        problem = "anonymous ids are not in the export" if first.is_anonymous else ""
        students.append(
            Student(first.user_name, work, first.user_id, late=is_late, identity_problem=problem)
        )
    return Roster("Canvas", students, superseded_names)


def is_coincidence(roster: Roster) -> bool:
    """Return whether the names are one prefix with numbers, such as `hw_3_1001_a.py`."""
    if _has_canvas_marker(roster) or len({student.name for student in roster.students}) > 1:
        return False
    return len(roster.students) > 2 or any(map(_has_short_id, roster.students))


def may_merge_students(roster: Roster) -> bool:
    """Return whether files that `roster` gives to one student could be several students' files."""
    if _has_canvas_marker(roster):
        return False
    has_one_name = len({student.name for student in roster.students}) == 1
    for student in roster.students:
        if not (has_one_name or _has_short_id(student)):
            continue
        if roster.unmatched_files and not any(
            VERSION_SUFFIX.search(i.name) for _, i in student.work
        ):
            return True
        files = [(name, item) for name, item in student.work if item.is_code or item.is_zip]
        stems = {PurePosixPath(name).stem for name, _ in files}
        if len(files) > 1 and not any(stems & item.find_imported_names() for _, item in files):
            return True
    return False


def _has_short_id(student: Student) -> bool:
    return len(student.id) < _MIN_TYPICAL_ID_LENGTH


def _has_canvas_marker(roster: Roster) -> bool:
    """Return whether a name has a part that only Canvas writes."""
    return any(
        student.late
        or student.identity_problem
        or any(name in ("text.html", "link.html") for name, _ in student.work)
        for student in roster.students
    )


def _parse_name(item: DownloadEntry) -> Iterator[_Entry]:
    """Yield each reading of the name. A group's name and a file's name can have numbers too."""
    if match := _ANONYMOUS_NAME.match(item.name):
        is_late = item.name.startswith("LATE_")
        entry = _create_entry(item, match, f"anon_{match['user_id']}", is_late)
        yield entry._replace(is_anonymous=True)
        return
    for match in _IDS.finditer(item.name):
        prefix = item.name[: match.start()]
        user_name = prefix.removesuffix("_LATE")
        if _USER_NAME.fullmatch(user_name) and not _DATE.match(item.name, match.start()):
            yield _create_entry(item, match, user_name, user_name != prefix)


def _create_entry(
    item: DownloadEntry, match: re.Match[str], user_name: str, is_late: bool
) -> _Entry:
    file_id, file_name = int(match["file_id"] or 0), match["file_name"] or match["page"]
    return _Entry(item, user_name, match["user_id"], file_id, file_name, is_late)


def _choose_reading(readings: Sequence[_Entry], typical_file_id: float) -> _Entry:
    """Return the first reading whose file id is near the others' and whose ids are not short."""

    def rank_reading(entry: _Entry) -> tuple[bool, int]:
        is_near = 0 < typical_file_id / 2 <= entry.file_id <= typical_file_id * 2
        ids = [entry.user_id, str(entry.file_id)] if entry.file_id else [entry.user_id]
        return is_near, min(_MIN_TYPICAL_ID_LENGTH, *map(len, ids))

    return max(readings, key=rank_reading)


def _remove_contradictions(entries: Sequence[_Entry]) -> list[_Entry]:
    """Return the entries whose user id has one name, and whose file id has one file.

    The members of a group that is graded individually share file ids.
    """
    user_names, files = defaultdict(set), defaultdict(list)
    for entry in entries:
        user_names[entry.is_anonymous, entry.user_id].add(entry.user_name)
        if entry.file_id:
            files[entry.file_id].append(entry)
    invalid_file_ids = {
        file_id
        for file_id, copies in files.items()
        if len(copies) > 1 and len(set(map(_compute_fingerprint, copies))) > 1
    }
    return [
        entry
        for entry in entries
        if len(user_names[entry.is_anonymous, entry.user_id]) == 1
        and entry.file_id not in invalid_file_ids
    ]


def _compute_fingerprint(entry: _Entry) -> tuple[str, int]:
    return entry.file_name, zlib.crc32(entry.item.read_code().encode())
