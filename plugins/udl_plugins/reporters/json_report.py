"""The report as JSON, for programs."""

import json

from udl_grader import Report


def render_report(report: Report, color: bool) -> str:
    """Return the JSON form of `report`."""
    return json.dumps(report.to_dict(), indent=2) + "\n"
