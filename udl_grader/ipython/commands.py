"""`check` and `hint`, for use inside a running notebook."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from udl_grader.analysis.document import Document
from udl_grader.course.job import GradingOptions
from udl_grader.errors import UsageError, suggest_closest
from udl_grader.grading.grader import Grader, start_shared_backend
from udl_grader.grading.selection import NotRecognizedError, detect_assignment
from udl_grader.ipython import kernel
from udl_grader.model.exercise import Exercise
from udl_grader.registry.catalog import load_catalog
from udl_grader.report.model import Report, Result
from udl_grader.report.redaction import redact_report

_NOT_RUN_MESSAGE = "If it is in this notebook, its cell has not been run yet."
_hint_counts: Counter[str] = Counter()
kernel.track_cells()
if kernel.get_shell():
    start_shared_backend()  # so that it is ready for the first check


class _DisplayedReport(Report):
    """A report that has been displayed, and so is not shown again as the value of its cell."""

    def _ipython_display_(self) -> None:
        pass


def check(
    name: str | None = None,
    *,
    course: str | Path | None = None,
    plugins: list[str | Path] | None = None,
) -> Report:
    """Grade the running notebook, or one exercise of it, and display the report.

    `name` is an exercise's name, such as "softmax", or any selection. `course` and `plugins` are as
    for `grade`.
    """
    document, has_cell_numbers = kernel.read_notebook()
    catalog = load_catalog(plugins or (), course)
    with Grader.open_shared(catalog, GradingOptions(include_pictures=True)) as grader:
        selection = _resolve_selection(name, grader, document) if name else None
        try:
            report = redact_report(grader.grade(selection, [document]))
        except NotRecognizedError:
            advice = 'Run its cells first, or name a worksheet, as in check("3.1").'
            raise UsageError(f"No worksheet was recognized in this notebook. {advice}") from None
    results = [_name_cell(result, document, has_cell_numbers) for result in report.exercises]
    report = report._replace(exercises=results)
    formats = {"text/plain": "text", "text/html": "html-fragment"}
    representations = {
        mime_type: catalog.get_reporter(f).render(report, False) for mime_type, f in formats.items()
    }
    kernel.get_shell().display_pub.publish(representations)
    return _DisplayedReport(*report)


def hint(
    name: str, *, course: str | Path | None = None, plugins: list[str | Path] | None = None
) -> None:
    """Print the hints of the exercise `name`, with one more hint on each call."""
    with Grader.open_shared(load_catalog(plugins or (), course)) as grader:
        document = kernel.read_notebook()[0] if kernel.get_shell() else None
        assignment = grader.catalog.get_assignment(_resolve_selection(name, grader, document))
    exercise, *others = assignment.exercises
    if others:
        raise UsageError(f'Name one exercise, as in hint("{exercise.id}").')
    hints = () if "hints" in assignment.hidden_details else exercise.hints
    _hint_counts[exercise.id] += 1
    for number, text in enumerate(hints[: _hint_counts[exercise.id]], 1):
        print(f"Hint {number} of {len(hints)} for {exercise.id}: {text}")
    if _hint_counts[exercise.id] < len(hints):
        print("Run this again for the next hint.")
    else:
        equation_text = (
            f" It is equation {exercise.equation} in the book." if exercise.equation else ""
        )
        print(f"There are no more hints.{equation_text} The task:\n\n{exercise.task}")


def _resolve_selection(name: str, grader: Grader, document: Document | None) -> str:
    """Return the selection for `name`. A bare name means this notebook's exercise of that name."""
    catalog, recognized = grader.catalog, list[Exercise]()
    if not isinstance(name, str):
        raise UsageError(f'Put the name in quotes, as in "{getattr(name, "__name__", name)}".')
    if not name.isidentifier() or catalog.get_worksheets(name):
        return name
    with suppress(UsageError):
        recognized += (
            detect_assignment(grader.read_submission([document]), catalog).exercises
            if document
            else ()
        )
    for exercises in recognized, None:
        candidates = catalog.select_exercises("all") if exercises is None else exercises
        matching_ids = [
            e.id
            for e in candidates
            if name.lower() in map(str.lower, [*e.names, *(e.returns if e.cells else ())])
        ]
        if len(matching_ids) == 1 or (matching_ids and exercises):
            return ",".join(matching_ids)
    if matching_ids:
        raise UsageError(
            f"Several exercises are called {name}. Name one of {', '.join(matching_ids)}."
        )
    with suppress(UsageError):
        catalog.get_assignment(name)
        return name
    advice = suggest_closest(name, [exercise.name for exercise in recognized or candidates])
    raise UsageError(f"No exercise is called {name}.{advice}")


def _name_cell(result: Result, document: Document, has_cell_numbers: bool) -> Result:
    """Return `result` with the prompt of the cell that was graded, or with why there is none."""
    location = result.location
    if not location:
        if result.status != "unattempted" or has_cell_numbers:
            return result
        return result._replace(message=f"{result.message} {_NOT_RUN_MESSAGE}")
    if location.file != document.label or not location.cell:
        return result
    run_index = document.cells[location.cell - 1].run_index
    if not run_index:
        remark = f"Cell {location.cell} has not been run as it is now. Its current text was graded."
        return result._replace(remarks=[*result.remarks, remark])
    if has_cell_numbers:
        return result
    # The history has no text cells, so its cell numbers are not the notebook's.
    return result._replace(location=location._replace(file=f"In [{run_index}]", cell=None))
