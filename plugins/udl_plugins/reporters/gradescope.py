"""Gradescope's `results.json`."""

import json
from typing import Any

from udl_grader import Report, Result, escape_control_characters
from udl_plugins.reporters.plain import format_feedback


def render_report(report: Report, color: bool) -> str:
    """Return the results file. Hidden exercises get the visibility that the course sets."""
    ungraded = [r.id for r in report.exercises if r.status == "ungraded" and not r.hidden]
    notes = list(report.notes)
    if ungraded:
        notes.append(f"These were not graded. Tell your instructor: {', '.join(ungraded)}.")
    results = {
        "score": report.score,
        "output": "\n".join(map(escape_control_characters, notes)),
        "output_format": "text",  # by default, it would be rendered as HTML
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": [
            _create_test_entry(result, report, number)
            for number, result in enumerate(report.exercises, 1)
        ],
        "leaderboard": [
            {"name": result.id, "value": result.measure}
            for result in report.exercises
            if result.measure is not None and not result.hidden
        ],
    }
    return json.dumps(results, indent=1) + "\n"


def _create_test_entry(result: Result, report: Report, number: int) -> dict[str, Any]:
    return {
        "name": f"{result.id} (not graded)" if result.status == "ungraded" else result.id,
        "number": str(number),
        "score": result.score,
        "max_score": result.max_score,
        "status": "passed" if result.status == "passed" else "failed",
        "output": format_feedback(result),
        "visibility": report.reveal.replace("never", "hidden") if result.hidden else "visible",
        "tags": [result.status],
    }
