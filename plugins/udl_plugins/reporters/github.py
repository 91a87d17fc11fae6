"""The format for GitHub Actions: the report in the log, annotations, and a job summary."""

import itertools
import os
import re
import secrets
from collections.abc import Iterator
from pathlib import Path

from udl_grader import Location, Report, Result, escape_control_characters
from udl_plugins.reporters import markdown, terminal
from udl_plugins.reporters.plain import format_feedback

_LEVELS = {"failed": "error", "unattempted": "warning", "ungraded": "notice"}
_MAX_ANNOTATIONS_PER_LEVEL, _MAX_ANNOTATION_LENGTH = 10, 4000


def render_report(report: Report, color: bool) -> str:
    """Return the log and its annotations, and append to `$GITHUB_STEP_SUMMARY` if it is set."""
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(markdown.render_report(report))
    # Both `stop-commands` and the replacement keep the student's text from running as a command.
    token, log = (
        secrets.token_hex(16),
        re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", terminal.render_report(report, False)),
    )
    return f"::stop-commands::{token}\n{log}::{token}::\n{''.join(_generate_annotations(report))}"


def _generate_annotations(report: Report) -> Iterator[str]:
    for status, level in _LEVELS.items():
        results = (result for result in report.exercises if result.status == status)
        for result in itertools.islice(results, _MAX_ANNOTATIONS_PER_LEVEL):
            properties = ",".join(
                f"{key}={_escape_command_text(value, ':,')}"
                for key, value in _get_annotation_properties(result).items()
            )
            yield (
                f"::{level} "
                f"{properties}::{_escape_command_text(format_feedback(result)[:_MAX_ANNOTATION_LENGTH])}\n"
            )


def _get_annotation_properties(result: Result) -> dict[str, str]:
    title = {"title": f"{result.id} {result.status}"}
    if not (location := result.location):
        return title
    path, root = Path(location.file), Path(os.environ.get("GITHUB_WORKSPACE", os.getcwd()))
    file = path.relative_to(root) if path.is_relative_to(root) else path
    return {
        "file": escape_control_characters(file.as_posix()),
        "line": str(_find_file_line(location)),
        **title,
    }


def _find_file_line(location: Location) -> int:
    """Return the line of the file for `location`. For a notebook, that is a line of its JSON."""
    if not location.cell:
        return location.line
    try:
        data = Path(location.file).read_bytes()
    except OSError:
        return 1
    sources = re.finditer(rb'(?<!\\)"source"\s*:\s*(\[\s*\n)?', data)
    source = next(itertools.islice(sources, location.cell - 1, None), None)
    if not source:
        return 1
    return data.count(b"\n", 0, source.end()) + (location.line if source.group(1) else 1)


def _escape_command_text(text: str, extra_characters: str = "") -> str:
    return re.sub(f"[%\r\n{extra_characters}]", lambda match: f"%{ord(match[0]):02X}", text)
