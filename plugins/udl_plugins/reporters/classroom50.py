"""Classroom 50's `result.json`, in which every score is an integer."""

import json
import math
import os
import time

from udl_grader import Report
from udl_plugins.reporters.plain import format_feedback

_ENVIRONMENT_VARIABLES = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
}


def render_report(report: Report, color: bool) -> str:
    """Return the results file, with points scaled by 1, 10 or 100 to make them integers."""
    # The scale depends only on the points, so it is the same for every student.
    points = [result.max_score for result in report.exercises]
    scale = next(
        (n for n in (1, 10) if all(math.isclose(p * n, round(p * n)) for p in points)), 100
    )
    tests = [
        {
            "test-name": result.id,
            "passed": result.status == "passed",
            "score": math.floor(result.score * scale + 1e-6),
            "max-score": math.floor(result.max_score * scale + 1e-6),
            "feedback": format_feedback(result),
        }
        for result in report.exercises
    ]
    fields = {key: os.environ.get(name, "") for key, name in _ENVIRONMENT_VARIABLES.items()}
    result = {
        "schema": "classroom50/result/v1",
        **fields,
        "review": os.environ.get("REVIEW_URL") or fields["commit"],
        "datetime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        **{key: sum(test[key] for test in tests) for key in ("score", "max-score")},  # type: ignore[misc]
        "tests": tests,
    }
    return json.dumps(result, indent=1) + "\n"
