"""The summaries of a class: `grades.csv` and `index.html`."""

import csv
import io
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator

from udl_grader import Grade, Grades, escape_control_characters
from udl_plugins.reporters import web

_BIN_COUNT = 10
_MAX_LISTED_MISTAKES = 15
_MAX_REVIEW_TEXT_LENGTH = 1000
_ERROR_LABELS = {
    "exception": "Raised an error",
    "forbidden": "Used a banned name",
    "stopped": "Crashed or exceeded a limit",
    "timeout": "Timed out",
    "unreadable_submission": "Unreadable",
}
_STATUS_LABELS = {"failed": "Failed", "unattempted": "Unattempted", "passed": "Passed, no points"}


def create_summaries(grades: Grades) -> dict[str, bytes]:
    """Return the summary files by name."""
    page = _render_page(grades).encode(errors="replace")
    return {"grades.csv": _render_table(grades), "index.html": page}


def _render_table(grades: Grades) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    exercise_columns = map(_escape_cell, grades.points)
    writer.writerow(
        ["student", "score", "max_score", *exercise_columns, "id", "email", "late", "note"]
    )
    for grade in grades.students:
        student = grade.student
        scores = [grade.results[exercise_id].score for exercise_id in grades.points]
        numbers = [
            "" if number is None else f"{number:.10g}"
            for number in (grade.total, grades.max_score, *scores)
        ]
        review_text = " ".join(grade.review_reasons)[:_MAX_REVIEW_TEXT_LENGTH]
        note = " ".join([review_text, *_explain_zeros(grade)]).strip()
        texts = [student.id, student.email, "late" if student.late else "", note]
        writer.writerow([_escape_cell(student.name), *numbers, *map(_escape_cell, texts)])
    return text.getvalue().encode("utf-8-sig")  # Excel needs the byte order mark to read UTF-8


def _explain_zeros(grade: Grade) -> Iterator[str]:
    """Yield a sentence for each reason for a score of zero, with the exercises that it covers."""
    ids_by_label = defaultdict(list)
    for exercise_id, result in grade.results.items():
        if result.score == 0:
            label = _STATUS_LABELS[result.status]
            if result.status == "failed" or grade.is_unreadable:
                label = _ERROR_LABELS.get(result.error_kind or "", label)
            ids_by_label[label].append(exercise_id)
    for label, ids in ids_by_label.items():
        is_every_exercise = len(ids) == len(grade.results) > 1
        yield f"{label}: {'every exercise' if is_every_exercise else ', '.join(ids)}."


def _escape_cell(cell: str) -> str:
    """Return `cell` so that no spreadsheet reads a formula, even one that splits at semicolons."""
    cell = re.sub(r"(^|;)(?=[\s\"]*[=+@\uff1d\uff0b\uff0d\uff20-])", r"\1'", cell)
    return "".join(
        c if c in "\u200c\u200d\xa0\u3000" else escape_control_characters(c) for c in cell
    )


def _render_page(grades: Grades) -> str:
    totals = [grade.total for grade in grades.students if grade.total is not None]
    bin_sizes = Counter(
        min(int(_BIN_COUNT * total / (grades.max_score or 1) + 1e-9), _BIN_COUNT - 1)
        for total in totals
    )
    averages = [statistics.fmean(totals), statistics.median(totals)] if totals else []
    return web.render_template(
        "page.html",
        title=f"Class results: {grades.selection}",
        body="class.html",
        grades=grades,
        averages=[round(average, 2) for average in averages],
        bin_sizes=[bin_sizes[index] for index in range(_BIN_COUNT)],
        status_counts={
            exercise_id: Counter(grade.results[exercise_id].status for grade in grades.students)
            for exercise_id in grades.points
        },
        mistakes=_count_mistakes(grades)[:_MAX_LISTED_MISTAKES],
    )


def _count_mistakes(grades: Grades) -> list[tuple[int, str, str, bool]]:
    """Return each diagnosis's count, exercise, most common text and whether the text varies."""
    text_counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for grade in grades.students:
        for exercise_id, result in grade.results.items():
            if result.diagnosis:
                text_counts[exercise_id, result.diagnosis.name][result.diagnosis.text] += 1
    mistakes = [
        (texts.total(), exercise_id, texts.most_common(1)[0][0], len(texts) > 1)
        for (exercise_id, _), texts in text_counts.items()
    ]
    return sorted(mistakes, key=lambda mistake: -mistake[0])
