"""The report for the terminal: an overview, and then each failure in full."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import zip_longest

from udl_grader import Report, Result, escape_control_characters

_LINE_WIDTH, _BAR_WIDTH = 100, 20
_INDENT = " " * 12
_ANSI_CODES = {"passed": "32", "failed": "1;31", "unattempted": "33", "ungraded": "1;35", "": "1"}

Colorize = Callable[[str, str], str]


def render_report(report: Report, color: bool) -> str:
    """Return the report as text, with ANSI colors if `color` is true."""

    def colorize(text: str, status: str) -> str:
        return f"\033[{_ANSI_CODES[status]}m{text}\033[0m" if color else text

    blocks = [
        _format_overview(report, colorize),
        *(
            format_details(result, colorize)
            for result in report.exercises
            if result.status == "failed"
        ),
        *([_format_progress(report, colorize)] if len(report.chapters) > 1 else []),
        _format_summary(report, colorize),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks) + "\n"


def _format_overview(report: Report, colorize: Colorize) -> Iterator[str]:
    shown_file = None
    for result in report.exercises:
        if result.location and result.location.file != shown_file:
            shown_file = result.location.file
            yield colorize(escape_control_characters(shown_file), "")
        line = f"  {colorize(f'{result.status:<11}', result.status)}  {result.id}"
        is_brief = result.status in ("unattempted", "ungraded")
        yield f"{line}: {escape_control_characters(result.message)}" if is_brief else line
        if is_brief and result.diagnosis:
            yield _wrap_text(" " * 17 + "why: ", result.diagnosis.text)
        for remark in result.remarks:
            yield _wrap_text(" " * 17 + "note: ", remark)


def format_details(result: Result, colorize: Colorize = lambda text, status: text) -> Iterator[str]:
    """Yield the lines that explain `result`: its message, diagnosis, call and location."""
    yield f"{colorize(result.id, result.status)}: {result.title}"
    yield _wrap_text("  ", result.message)
    if result.diagnosis:
        yield colorize(_format_field("why", result.diagnosis.text), "")
    if failure := result.failure:
        if failure.call and failure.call != failure.snippet:
            yield _format_field("with", failure.call)
        yield from _add_label("try", _split_lines(failure.snippet))
        if failure.expected is not None and failure.actual is not None:
            part = f" {failure.part}" if failure.part else ""
            yield from _format_columns(
                f"expected{part}\n{failure.expected}", f"yours\n{failure.actual}"
            )
        printed = [line[: _LINE_WIDTH - len(_INDENT)] for line in _split_lines(failure.printed)]
        yield from _add_label("printed", [*printed[:8], "..."] if printed[8:] else printed)
    if location := result.location:
        yield from _add_label("at", [escape_control_characters(location.description)])
        yield f"{_INDENT}  {escape_control_characters(location.code)}"


def _add_label(label: str, lines: list[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        yield f"  {'' if index else label}".ljust(len(_INDENT)) + line


def _format_columns(left: str, right: str) -> Iterator[str]:
    left_lines, right_lines = _split_lines(left), _split_lines(right)
    width = max(map(len, left_lines)) + 4
    if len(_INDENT) + width + max(map(len, right_lines)) > _LINE_WIDTH:
        yield from (_INDENT + line for line in left_lines + right_lines)
        return
    for left_line, right_line in zip_longest(left_lines, right_lines, fillvalue=""):
        yield f"{_INDENT}{left_line:<{width}}{right_line}".rstrip()


def _format_progress(report: Report, colorize: Colorize) -> Iterator[str]:
    width = max(map(len, report.chapters))
    for name, (passed, total) in report.chapters.items():
        filled_width = _BAR_WIDTH * passed // total
        bar = colorize("#" * filled_width, "passed") + "." * (_BAR_WIDTH - filled_width)
        yield f"{name:<{width}}  {bar}  {passed} of {total}"


def _format_summary(report: Report, colorize: Colorize) -> Iterator[str]:
    for note in report.notes:
        yield _wrap_text("note: ", note)
    if report.guards and not {"landlock", "seccomp"} <= set(report.guards):
        guard_names = ", ".join(report.guards)
        yield _wrap_text(
            "note: ", f"The sandbox is incomplete here ({guard_names}). Grade only code you trust."
        )
    counts = Counter(result.status for result in report.exercises)
    passed_count = counts.pop("passed", 0)
    noun = "exercise" if len(report.exercises) == 1 else "exercises"
    counts_text = [
        colorize(
            f"{passed_count} of {len(report.exercises)} {noun} passed",
            "passed" if passed_count else "",
        )
    ]
    counts_text += [
        colorize(f"{count} {status}", status) for status, count in sorted(counts.items())
    ]
    score = colorize(f"Score: {report.score:g} of {report.max_score:g} points.", "")
    yield f"{score} {', '.join(counts_text)}."
    if next_result := report.next:
        yield f"Next: {next_result.id}" + (
            f", at {escape_control_characters(next_result.location.description)}"
            if next_result.location
            else ""
        )
        yield f"For the task and hints: udl-grade show {next_result.id}"


def _split_lines(text: str) -> list[str]:
    return [escape_control_characters(line) for line in text.splitlines()]


def _format_field(label: str, text: str) -> str:
    return _wrap_text(f"  {label}".ljust(len(_INDENT)), text)


def _wrap_text(prefix: str, text: str) -> str:
    return textwrap.fill(
        escape_control_characters(" ".join(text.split())),
        _LINE_WIDTH,
        initial_indent=prefix,
        subsequent_indent=" " * len(prefix),
        break_on_hyphens=False,
    )
