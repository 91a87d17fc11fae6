"""Reads an output directory of version 0.1.0, which has no records and names no assignment."""

import csv
import html
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from udl_grader.batch.formats import AssignmentIdentity, StudentRecord
from udl_grader.course.roster import Student
from udl_grader.report.model import Report

_TITLE = re.compile(r"<title>Class results: (.*?)</title>")
"""The only place where that version wrote the selection."""


def read_old_records(directory: Path) -> list[StudentRecord]:
    """Return a record for each readable report in `directory`. Its dependencies are unknown."""
    rows = {row.get("student"): row for row in _read_table(directory)}
    records = []
    for path in sorted(directory.glob("reports/*.json")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            data = json.loads(path.read_bytes())
            row = rows.get(data["student"], {})
            student = Student(
                data["student"],
                work=(),
                id=row.get("id") or "",
                email=row.get("email") or "",
                late=bool(row.get("late")),
                key=path.stem,
                original_name=data["student"],
                identity_problem="its result is from an earlier version of udl-grade",
            )
            records.append(StudentRecord(student, "", Report.from_dict(data)))
    return records


def infer_assignment(directory: Path) -> AssignmentIdentity | None:
    """Return the assignment that `directory` has results for, or None if it has no results."""
    reports = [record.report for record in read_old_records(directory)]
    # That version let one assignment overwrite another, which can leave a few older reports.
    counts = Counter(
        tuple((result.id, result.chapter) for result in report.exercises) for report in reports
    )
    if counts:
        chapters = dict(counts.most_common(1)[0][0])
    else:
        chapters = {c: "" for row in _read_table(directory)[:1] for c in row if c and "/" in c}
    if not chapters:
        return None
    with suppress(OSError, ValueError):
        if match := _TITLE.search((directory / "index.html").read_text("utf-8")):
            return AssignmentIdentity.create(html.unescape(match[1]), chapters)
    return AssignmentIdentity.create(",".join(chapters), chapters)


def _read_table(directory: Path) -> Sequence[dict[str, str]]:
    """Return the rows of `grades.csv`, or none if an edit has made it unreadable."""
    with (
        suppress(OSError, ValueError, csv.Error),
        open(directory / "grades.csv", encoding="utf-8-sig", newline="") as file,
    ):
        return list(csv.DictReader(file))
    return []
