"""Checks that a hook's result has the type that its specification declares."""

from collections.abc import Iterable, Mapping
from typing import Any

from udl_grader.model.exercise import Worksheet
from udl_grader.model.handout import Handout
from udl_grader.report.model import Diagnosis, Location, Reporter
from udl_grader.report.pictures import Picture


def validate_hook_result(hook: str, result: Any) -> Any:
    """Return `result`, with an iterable as a list. Raise `TypeError` if its type is wrong."""
    match hook:
        case "udl_worksheets":
            return _require_items(result, Worksheet)
        case "udl_handouts":
            return _require_items(result, Handout)
        case "udl_reporters":
            return _require_items(result, Reporter)
        case "udl_pictures":
            return _require_items(result, Picture)
        case "udl_diagnose":
            _require_type(result, Diagnosis)
            _require_type(result.name, str)
            _require_type(result.text, str)
            _require_type(result.location, Location | None)
        # The other types are imported here, because grading one submission does not need them.
        case "udl_roster":
            from udl_grader.course.roster import Roster, Student

            _require_items(_require_type(result, Roster).students, Student)
        case "udl_gradebook":
            from udl_grader.course.grades import Gradebook

            _require_type(result, Gradebook)
        case "udl_platforms":
            from udl_grader.course.platforms import Platform

            return _require_items(result, Platform)
        case "udl_class_files":
            _require_items(_require_type(result, Mapping), str)
    return result


def _require_items(values: Iterable[Any], expected_type: Any) -> list[Any]:
    return [_require_type(value, expected_type) for value in values]


def _require_type(value: Any, expected_type: Any) -> Any:
    if not isinstance(value, expected_type):
        expected = getattr(expected_type, "__name__", expected_type)
        raise TypeError(f"it returned a value of type {type(value).__name__}, expected {expected}")
    return value
