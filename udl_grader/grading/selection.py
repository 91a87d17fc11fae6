"""Decides what to grade when no selection is given."""

from udl_grader.analysis.document import Document
from udl_grader.course.assignment import Assignment
from udl_grader.errors import UsageError
from udl_grader.model.exercise import Exercise
from udl_grader.registry.catalog import Catalog
from udl_grader.submission.submission import Submission


class NotRecognizedError(UsageError):
    """No file of the submission is a copy of a handout, or answers a worksheet."""


def detect_assignment(submission: Submission, catalog: Catalog) -> Assignment:
    """Return the assignment that the files declare, or else the worksheets that they answer.

    A declared assignment applies with all of its settings, whatever other files are present.
    """
    if name := _find_declared_assignment(submission, catalog):
        return catalog.get_assignment(name)
    exercises: list[Exercise] = []
    unmatched_documents, errors = [], []
    for document, handout_match in submission.handout_matches.items():
        terms = (
            [handout_match.declared_selection]
            if handout_match.declared_selection
            else [k.handout.worksheet for k in handout_match.copies]
        )
        for term in terms:
            try:
                exercises += catalog.get_assignment(term).exercises
            except UsageError as error:
                errors.append(f"{document.label}: {error}")
        if not terms:
            unmatched_documents.append(document)
    exercises += _select_by_function_names(unmatched_documents, submission, catalog, min_count=2)
    if not exercises and not errors:
        exercises = _select_by_function_names(unmatched_documents, submission, catalog, min_count=1)
    exercises += catalog.get_placeholders(include_optional=not exercises)
    if not exercises and errors:
        raise UsageError(errors[0])
    if not exercises:
        raise NotRecognizedError(
            f"No worksheet was recognized in {next(iter(submission.handout_matches)).label}. "
            "Name one, as in `udl-grade ch3 FILE`, or see `udl-grade list`."
        )
    submission.notes += errors
    return catalog.create_assignment(
        sorted(dict.fromkeys(exercises), key=lambda e: _get_natural_sort_key(e.worksheet.id))
    )


def _find_declared_assignment(submission: Submission, catalog: Catalog) -> str | None:
    """Return the course assignment that the files declare. Raise `UsageError` if they differ."""
    declarations = {
        name: document.label
        for document, handout_match in submission.handout_matches.items()
        if (name := catalog.course.find_assignment_name(handout_match.declared_selection))
    }
    if len(declarations) > 1:
        listed = ", ".join(f"{name} in {label}" for name, label in declarations.items())
        raise UsageError(
            f"The files declare several assignments, each with its own settings: {listed}. "
            f"Name one, as in `udl-grade {next(iter(declarations))} PATH --course FILE`."
        )
    return next(iter(declarations), None)


def _select_by_function_names(
    documents: list[Document], submission: Submission, catalog: Catalog, min_count: int
) -> list[Exercise]:
    """Return the worksheets of which one of `documents` answers `min_count` exercises, or all."""
    return [
        exercise
        for worksheet in (catalog.get_worksheets() if documents else ())
        if any(
            len(submission.find_defined_names(d, worksheet))
            >= min(min_count, len(worksheet.exercises))
            and not catalog.recognizer.is_unrelated(d, worksheet.id)
            for d in documents
        )
        for exercise in catalog.select_exercises(worksheet.id)
    ]


def _get_natural_sort_key(id: str) -> list[tuple[bool, int, str]]:
    return [(not p.isdigit(), int(p) if p.isdigit() else 0, p) for p in id.split(".")]
