"""A result as plain text, for the formats that include some."""

from udl_grader import Result, escape_control_characters
from udl_plugins.reporters import terminal


def format_feedback(result: Result) -> str:
    """Return the details and the remarks of `result`, on several lines."""
    _, *details = terminal.format_details(result)
    lines = [line[2:] for line in details] if result.status != "passed" else []
    return "\n".join(
        [*lines, *(f"note: {escape_control_characters(remark)}" for remark in result.remarks)]
    )


def format_headline(result: Result) -> str:
    """Return the diagnosis of `result`, or else its message, on one line."""
    return escape_control_characters(result.diagnosis.text if result.diagnosis else result.message)
