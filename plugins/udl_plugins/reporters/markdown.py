"""The score table and the diagnoses, for a job's summary."""

import re

from udl_grader import Report, escape_control_characters
from udl_plugins.reporters.plain import format_feedback, format_headline

_MAX_BYTES = 900_000
"""GitHub discards a summary that is larger than 1 MiB."""


def render_report(report: Report, color: bool = False) -> str:
    """Return the score table and the details of each failure, as Markdown."""
    blocks = [
        f"## Score: {report.score:g} of {report.max_score:g} points\n",
        *(f"{_escape_markdown(n)}\n" for n in report.notes),
    ]
    blocks.append("| Exercise | Status | Score | Why |\n|---|---|--:|---|")
    for result in report.exercises:
        score = f"{result.score:g} of {result.max_score:g}"
        blocks.append(
            f"| `{result.id}` | {result.status} | {score} | "
            f"{_escape_markdown(format_headline(result)[:400])} |"
        )
    for result in report.exercises:
        if result.status == "failed":
            details = format_feedback(result)
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", details)))
            blocks.append(f"\n### `{result.id}`\n\n{fence}text\n{details}\n{fence}")
    size = 0
    included_blocks = [
        block for block in blocks if (size := size + len(block.encode()) + 1) < _MAX_BYTES
    ]
    if len(included_blocks) < len(blocks):
        included_blocks.append("\nThe rest is in the log.")
    return "\n".join(included_blocks) + "\n"


def _escape_markdown(text: str) -> str:
    return re.sub(
        r"[\\`*_\[\]<>#!|~&$@:]|^[-+=]|(?<=www)\.", r"\\\g<0>", escape_control_characters(text)
    )
