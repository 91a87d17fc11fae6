"""The students of a class, and the entries of the download that belong to each."""

import re
import sys
import unicodedata
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from udl_grader.course.download import DownloadEntry

RESERVED_FILE_NAME = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
"""Matches the start of a file name that Windows does not allow."""


class Student(NamedTuple):
    """One person, or one group if the download does not name its members."""

    name: str
    work: Sequence[tuple[str, DownloadEntry]]
    """Each file or directory, with the name that the student gave it. A directory needs none."""
    id: str = ""
    email: str = ""
    late: bool = False
    key: str = ""
    """The stem of the student's files in the output directory. The engine sets it."""
    original_name: str = ""
    """The name before it was made unique in the class. The engine sets it."""
    identity_problem: str = ""
    """Why no gradebook row may be matched with this work. Usually empty."""


class Roster(NamedTuple):
    """The students that a download contains."""

    platform: str
    """The platform that issued the ids, which is also the name for `--layout`. Empty if none."""
    students: Sequence[Student]
    unmatched_files: Sequence[str] = ()
    """The names of the entries that belong to no student."""
    manifests: Sequence[str] = ()
    """The names of the entries that describe the download, and are not reported as unmatched."""


def assign_unique_names(students: Sequence[Student]) -> list[Student]:
    """Return `students` sorted by name, with unique names and with keys for any file system.

    Where several share a name or a key, all of them are renamed, so order decides nothing.
    """
    names = [
        unicodedata.normalize("NFC", student.name.encode(errors="replace").decode())
        for student in students
    ]
    stems = [_build_stem(name, student.id) for name, student in zip(names, students, strict=True)]
    name_counts, stem_counts = Counter(names), Counter(stem.casefold() for stem in stems)
    renamed = []
    for student, name, stem in zip(students, names, stems, strict=True):
        digest, unique_name, key = _compute_digest(student), name, stem
        if name_counts[name] > 1:
            unique_name = f"{name} ({student.id or student.email or digest})"
        if stem_counts[stem.casefold()] > 1 or RESERVED_FILE_NAME.match(stem):
            key = f"{digest}-{stem}"
        renamed.append(student._replace(name=unique_name, key=key, original_name=name))
    renamed.sort(key=lambda student: (student.name.casefold(), student.key))
    unique_names = _number_duplicates([student.name for student in renamed], "{} ({})")
    unique_keys = _number_duplicates([student.key for student in renamed], "{}-{}")
    return [
        student._replace(name=name, key=key)
        for student, name, key in zip(renamed, unique_names, unique_keys, strict=True)
    ]


def _number_duplicates(values: Sequence[str], template: str) -> list[str]:
    """Return `values`, with an unused number added to each one that occurs more than once."""
    counts, used = Counter(values), {value.casefold() for value in values}
    results = []
    for value in values:
        result, number = value, 0
        while counts[value] > 1 and result.casefold() in used:
            number += 1
            result = template.format(value, number)
        used.add(result.casefold())
        results.append(result)
    return results


def _compute_digest(student: Student) -> str:
    first_path = [item.full_parts for _, item in student.work[:1]]
    identity = student.name, student.id, student.email, first_path
    return f"{zlib.crc32(ascii(identity).encode()):08x}"


def _build_stem(name: str, student_id: str) -> str:
    parts = _sanitize_text(name[:40]), _sanitize_text(student_id[:16])
    return "-".join(filter(None, parts)) or "student"


def _sanitize_text(text: str) -> str:
    """Return `text` with only the letters, digits and `._-` that file names can have here."""
    encoding = sys.getfilesystemencoding()
    encodable = text.encode(encoding, "replace").decode(encoding)
    kept = (c if c in "._-" or unicodedata.category(c)[0] in "LMN" else "_" for c in encodable)
    return "".join(kept).strip("._-")
