"""Fills one column of a Canvas gradebook or a Moodle grading worksheet."""

import codecs
import csv
import io
from collections.abc import Iterator

from udl_grader import Grade, Gradebook, Grades, UsageError
from udl_plugins.lms.exports import (
    NUMBER,
    Export,
    Row,
    get_cell,
    parse_canvas_export,
    parse_moodle_export,
)
from udl_plugins.lms.matching import match_students

_PROTECTED_CELLS = {
    "ex": "the student is excused",
    "n/a": "the work is not assigned to the student, or is anonymous and not posted",
}


def fill_gradebook(content: bytes, grades: Grades, column: str | None) -> Gradebook:
    """Return the export `content` with `grades` in one column, and notes on what was done.

    Raise `UsageError` if it is neither platform's export, or the scores cannot be scaled to it.
    """
    if b"\0" in content:
        raise UsageError(
            "It is a workbook or UTF-16 text. Use the CSV as it was exported, or save it as CSV "
            "UTF-8."
        )
    # Bytes that are not UTF-8 pass through unchanged.
    text = content.decode("utf-8-sig", "surrogateescape")
    rows, delimiter, export = _parse_export(text, column, grades.selection)
    notes = list(_fill_column(export, grades))
    output = io.StringIO()
    line_terminator = "\r\n" if "\r" in text else "\n"
    csv.writer(output, delimiter=delimiter, lineterminator=line_terminator).writerows(rows)
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    return Gradebook(output.getvalue().encode(encoding, "surrogateescape"), notes)


def _parse_export(text: str, column: str | None, selection: str) -> tuple[list[Row], str, Export]:
    """Return the rows of `text`, their delimiter and their structure."""
    for delimiter in ",;\t":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        except csv.Error as error:
            raise UsageError(f"It cannot be read as CSV: {error}.") from None
        export = parse_canvas_export(rows, column, selection) or parse_moodle_export(rows, column)
        if export:
            return rows, delimiter, export
    raise UsageError(
        "It is not a Canvas gradebook, with the columns Student and ID, "
        "nor a Moodle grading worksheet, with identifiers such as Participant 123."
    )


def _fill_column(export: Export, grades: Grades) -> Iterator[str]:
    """Write the scores into the rows of `export`, and yield the notes."""
    scale, scale_note = _compute_scale(export, grades.max_score)
    yield scale_note
    students = [grade.student for grade in grades.students]
    matches = match_students(export, grades.platform, students)
    grades_by_row = {
        index: grade
        for grade, match in zip(grades.students, matches, strict=True)
        for index in match.indices
    }
    decimal_mark = "," if "," in export.max_grade else "."
    for index, person in enumerate(export.people):
        grade, label = grades_by_row.get(index), f"{person.name} ({person.id})"
        old_cell = get_cell(person.row, export.grade_column)
        if reason := _get_reason_to_keep(old_cell, grade):
            yield f"Left unchanged, because {reason}: {label}"
            continue
        assert grade and grade.total is not None
        new_cell = f"{grade.total * scale:.2f}".replace(".", decimal_mark)
        person.row.extend([""] * (export.grade_column + 1 - len(person.row)))
        person.row[export.grade_column] = new_cell
        if old_cell not in ("", new_cell):
            yield f"Changed from {old_cell} to {new_cell}: {label}"
    for student, match in zip(students, matches, strict=True):
        if match.problem:
            yield f"Not entered in the gradebook, because {match.problem}: {student.name}"


def _get_reason_to_keep(cell: str, grade: Grade | None) -> str:
    """Return why `cell` must not be replaced by `grade`, or "" if it must be."""
    if cell.casefold() in _PROTECTED_CELLS:
        return _PROTECTED_CELLS[cell.casefold()]
    if grade is None:
        return "no work found matches this row"
    if grade.total is None:
        return "the work is ungraded"
    if cell and grade.is_unreadable:
        return f"the row has the score {cell} and none of the work could be read"
    return ""


def _compute_scale(export: Export, max_score: float) -> tuple[float, str]:
    """Return the factor from scores to the column's grades, and the note that explains it."""
    title = export.header[export.grade_column].strip()
    if export.max_grade and not NUMBER.fullmatch(export.max_grade):
        raise UsageError(
            f"The maximum of the column {title} is {export.max_grade!r}, expected a plain number "
            "such as 10.00."
        )
    max_grade = float(export.max_grade.replace(",", ".") or 0)
    if max_grade and not max_score:
        raise UsageError(
            f"The assignment is worth 0 points, so its scores cannot be scaled to the "
            f"{max_grade:g} points of the column {title}. Give it points in the course file, or "
            "leave out --gradebook."
        )
    note = f"The gradebook's column is {title}"
    if not max_grade:
        return 1, f"{note}. It has no maximum, so the scores are out of {max_score:g}."
    if max_grade == max_score:
        return 1, f"{note}."
    return max_grade / max_score, f"{note}, scaled from {max_score:g} to {max_grade:g} points."
