"""Removes from a report what its course keeps from students."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from udl_grader.report.model import Remark, Report, Result

_KINDS_WITHOUT_VALUES = ("partial_credit", "dependency")


def redact_report(report: Report, keep_hidden: bool = False) -> Report:
    """Return `report` without its hidden exercises and hidden details.

    `keep_hidden` keeps the hidden exercises, for a platform that hides them itself.
    """
    hidden_ids = {result.id for result in report.exercises if result.hidden}
    results = [
        _redact_result(result, report.hidden_details, hidden_ids)
        for result in report.exercises
        if keep_hidden or not result.hidden
    ]
    notes: list[str] = [
        note
        for note in _filter_remarks(report.notes, hidden_ids)
        if note.kind != "plugin_error" or "values" not in report.hidden_details
    ]
    if count := len(report.exercises) - len(results):
        noun = "exercise" if count == 1 else "exercises"
        notes.append(f"The course hides {count} more {noun}, which this score does not include.")
    return report._replace(exercises=results, notes=notes)


def remove_seed(report: Report) -> Report:
    """Return `report` without its seed, and without the snippets that contain it.

    With a class's seed, a student could compute the cases and paste their results.
    """
    results = [
        result._replace(failure=result.failure._replace(snippet="", contains_seed=False))
        if result.failure and result.failure.contains_seed
        else result
        for result in report.exercises
    ]
    return report._replace(exercises=results, seed=None)


def make_paths_relative(report: Report, directory: Path) -> Report:
    """Return `report` with the paths in it relative to `directory`, as the student knows them."""

    def shorten_paths(text: str) -> str:
        short = text.replace(f"{directory}{os.sep}", "").replace(str(directory), "the submission")
        return Remark(short, text.kind, text.exercise_id) if isinstance(text, Remark) else short

    def convert_result(result: Result) -> Result:
        location, diagnosis = result.location, result.diagnosis
        if location:
            location = location._replace(file=shorten_paths(location.file))
        if diagnosis and diagnosis.location:
            diagnosis = diagnosis._replace(location=location)
        return result._replace(
            message=shorten_paths(result.message),
            remarks=list(map(shorten_paths, result.remarks)),
            location=location,
            diagnosis=diagnosis,
        )

    results = list(map(convert_result, report.exercises))
    return report._replace(exercises=results, notes=list(map(shorten_paths, report.notes)))


def _filter_remarks(texts: Iterable[str], hidden_ids: Collection[str]) -> list[Remark]:
    """Return the remarks that are not about a hidden exercise."""
    remarks = (text if isinstance(text, Remark) else Remark(text) for text in texts)
    return [remark for remark in remarks if remark.exercise_id not in hidden_ids]


def _redact_result(
    result: Result, hidden_details: Collection[str], hidden_ids: Collection[str]
) -> Result:
    remarks, diagnosis = _filter_remarks(result.remarks, hidden_ids), result.diagnosis
    if "values" in hidden_details:
        remarks = [remark for remark in remarks if remark.kind in _KINDS_WITHOUT_VALUES]
        result = result._replace(message=_redact_message(result), failure=None, pictures=())
        if diagnosis and diagnosis.contains_values:
            diagnosis = None
    if "diagnosis" in hidden_details:
        if result.diagnosis and result.diagnosis.location:
            result = result._replace(location=None)
        diagnosis = None
    return result._replace(remarks=remarks, diagnosis=diagnosis)


def _redact_message(result: Result) -> str:
    """Return the message of `result`, or a fixed one if it could quote inputs or results.

    The text of an exception, from the answer or from a plugin, can contain any value.
    """
    if result.status == "failed":
        return "The answer is not correct yet."
    if result.error_kind == "plugin":
        return "The plugin of this exercise raised an error. Tell your instructor."
    return result.message
