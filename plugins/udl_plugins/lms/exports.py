"""Finds the students' rows and the grade column in a Canvas or Moodle export."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from udl_grader import UsageError

Row = list[str]
NUMBER = re.compile(r"(?!\s*[1-9][.,]000\s*$)\s*\d+([.,]\d{1,2}|[.,]0*)?\s*")
"""A score with a decimal point or comma. `1,000` could be either, and does not match."""
_CANVAS_ASSIGNMENT_ID = re.compile(r" ?\(\d+\)\s*$")
_MOODLE_IDENTIFIER = re.compile(r"\s*([^\W\d]\D*|[\udc80-\udcff]\D*)(\d+)\s*")
_CANVAS_SCHOOL_ID_LABELS = ("sis user id", "sis login id", "integration id")
_MOODLE_SCHOOL_ID_LABELS = ("email address", "id number", "username")
_MAX_TITLE_ROWS = 9


class Person(NamedTuple):
    """One student's row."""

    row: Row
    id: str
    """Canvas's user id, or Moodle's participant id."""
    name: str
    """Under Moodle's blind marking, only the word of the identifier, such as `Participant`."""
    school_ids: Sequence[str]
    """The email addresses, logins and student numbers."""
    aliases: Sequence[str] = ()
    """Other names that Moodle's download may use."""


class Export(NamedTuple):
    """The structure of an export. Its rows are the original lists, so they can be filled in."""

    platform: str
    header: Row
    people: list[Person]
    grade_column: int
    max_grade: str
    """As the export writes it. Empty if there is none."""
    group_columns: Sequence[int] = ()
    """The columns that may contain the name of a Moodle group."""


def parse_canvas_export(rows: list[Row], column: str | None, selection: str) -> Export | None:
    """Return the structure of a Canvas gradebook, or None if `rows` are not one.

    Without a `column`, the only assignment is used, or the one that is named like `selection`.
    """
    header = next(filter(_is_canvas_header, rows), None)
    if header is None:
        return None
    body = [row for row in rows[rows.index(header) + 1 :] if row != header]
    labels = list(map(normalize_text, header))
    id_column = labels.index("id")
    choices = [index for index, label in enumerate(labels) if _CANVAS_ASSIGNMENT_ID.search(label)]
    named = [i for i in choices if _get_title(labels[i]).replace(" ", "") == selection.casefold()]
    if not column and len(named) == 1:
        choices = named
    grade_column = _choose_column(header, column, choices)
    name_columns = _find_columns(labels, ("student", "lastname", "firstname")) or range(id_column)
    school_id_columns = _find_columns(labels, _CANVAS_SCHOOL_ID_LABELS)
    people: list[Person] = []
    maxima: list[str] = []
    for row in body:
        if user_id := get_cell(row, id_column).removesuffix(".0"):
            name = ", ".join(get_cell(row, index) for index in name_columns)
            people.append(Person(row, user_id, name, [get_cell(row, i) for i in school_id_columns]))
        elif "points possible" in map(normalize_text, row):
            maxima.insert(0, get_cell(row, grade_column))
        elif re.search(r"\d", get_cell(row, grade_column)):
            maxima.append(get_cell(row, grade_column))  # the row's label may be translated
    return Export("Canvas", header, people, grade_column, next(iter(maxima), ""))


def parse_moodle_export(rows: list[Row], column: str | None) -> Export | None:
    """Return the structure of a Moodle grading worksheet, or None if `rows` are not one.

    Headings are in the instructor's language. Unless they are English, columns are found by their
    order: the identifier, the name, other details, the grade and its maximum.
    """
    rows = [row for row in rows if sum(bool(cell.strip()) for cell in row) >= 2]
    title_labels = (list(map(normalize_text, row)) for row in rows[:_MAX_TITLE_ROWS])
    id_column = next((row.index("identifier") for row in title_labels if "identifier" in row), 0)
    matches = [(row, _MOODLE_IDENTIFIER.fullmatch(get_cell(row, id_column))) for row in rows[1:]]
    body = [(row, match) for row, match in matches if match]
    if not body or len(body) < len(rows) / 2:
        return None
    header = rows[rows.index(body[0][0]) - 1]
    labels = list(map(normalize_text, header))
    max_column, max_grade = _find_moodle_maximum(labels, [row for row, _ in body])
    grade_column = _choose_column(
        header, column, _find_columns(labels, ["grade"]) or [max_column - 1]
    )
    group_columns: Sequence[int]
    school_id_columns: Sequence[int]
    if "identifier" in labels:
        name_columns = _find_columns(labels, ["full name"])
        group_columns = _find_columns(labels, ["group"])
        school_id_columns = _find_columns(labels, _MOODLE_SCHOOL_ID_LABELS)
    else:
        name_columns = [id_column + 1]
        group_columns = school_id_columns = range(id_column + 2, max_column - 1)
    people = []
    for row, match in body:
        name = get_cell(row, name_columns[0]) if name_columns else match[1].strip()
        school_ids = [get_cell(row, index) for index in school_id_columns]
        people.append(Person(row, match[2], name, school_ids, [match[1], match[0]]))
    return Export("Moodle", header, people, grade_column, max_grade, group_columns)


def get_cell(row: Row, column: int) -> str:
    """Return a cell without surrounding spaces, or "" if `row` is too short."""
    return row[column].strip() if column < len(row) else ""


def normalize_text(text: str) -> str:
    """Return `text` in one case and one Unicode form, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _is_canvas_header(row: Row) -> bool:
    labels = set(map(normalize_text, row))
    has_assignment = any(map(_CANVAS_ASSIGNMENT_ID.search, labels))
    return "id" in labels and (has_assignment or not labels.isdisjoint({"student", "lastname"}))


def _find_moodle_maximum(labels: Row, body: list[Row]) -> tuple[int, str]:
    """Return the index of the column with the maximum grade, and that maximum."""
    columns = _find_columns(labels, ["maximum grade"]) or [
        index
        for index in range(2, len(labels))
        if len({get_cell(row, index) for row in body}) == 1
        and NUMBER.fullmatch(get_cell(body[0], index))
    ]
    if not columns:
        raise UsageError("It has no maximum grade. The assignment must be graded in points.")
    values = {get_cell(row, columns[-1]) for row in body} - {""}
    if len(values) != 1:
        raise UsageError(
            f"Its maximum grades are {sorted(values)}, expected the same number in every row."
        )
    return columns[-1], values.pop()


def _find_columns(labels: Row, expected_labels: Sequence[str]) -> list[int]:
    return [index for index, label in enumerate(labels) if label in expected_labels]


def _choose_column(header: Row, column: str | None, choices: list[int]) -> int:
    """Return the index of the column that `--column` names or, without it, of the only choice."""
    found = choices
    if column:
        found = [
            index
            for index, label in enumerate(map(normalize_text, header))
            if normalize_text(column) in (label, _get_title(label))
        ]
    if len(found) == 1:
        return found[0]
    if not choices:
        raise UsageError("It has no assignment column. Create the assignment, then export again.")
    titles = "; ".join(header[index] for index in choices)
    raise UsageError(f"Choose the column to fill with --column. It has: {titles}.")


def _get_title(label: str) -> str:
    return _CANVAS_ASSIGNMENT_ID.sub("", label)
