"""Invariants that hold for any input, for the property tests and the fuzzers."""

import io
from contextlib import suppress

import numpy as np

from udl_grader import UsageError
from udl_grader.checks.comparison import Comparator, Tolerance
from udl_grader.protocol import serialization
from udl_grader.registry.catalog import load_catalog
from udl_grader.report.values import format_value
from udl_grader.sandbox.replies import parse_outcome
from udl_grader.submission.submission import Submission

EXERCISES = load_catalog().select_exercises("3.1/ReLU,2.1/fitted_line,4.1")
EXPECTED = 1.0, np.arange(3), (np.ones((2, 1)), 2), {"a": 1}


def is_decoded_safely(reply):
    """Return whether `reply` is rejected, or decodes to data that can be compared and formatted."""
    try:
        value, _ = serialization.read_reply(io.BytesIO(reply))
    except (serialization.InvalidReplyError, EOFError):
        return True
    with suppress(serialization.InvalidReplyError):
        value = parse_outcome(value).value
    with np.errstate(all="ignore"):
        verdicts = [Comparator(Tolerance()).is_match(value, expected) for expected in EXPECTED]
    return sum(verdicts) <= 1 and len(format_value(value)) <= 800


def is_read_safely(path):
    """Return whether `path` is rejected, or each candidate has a script and a valid line number."""
    with suppress(UsageError):
        submission = Submission([path], load_catalog().recognizer)
        submission.compute_seed()
        for exercise in EXERCISES:
            for answer in submission.find_candidates(exercise):
                submission.build_script(answer, answer.create_slice({}), {})
                statement = answer.statement
                if not 1 <= statement.node.lineno <= statement.cell.text.count("\n") + 1:
                    return False
    return True
