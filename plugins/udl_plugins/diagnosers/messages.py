"""Builds diagnoses, and the phrases that they share."""

import re
from collections.abc import Iterable

from udl_grader import Diagnosis, Evidence, Location


def join_names(names: Iterable[str]) -> str:
    """Return `names` as "a, b and c". An empty name stands for the whole result."""
    *first, last = labels = [name or "the result" for name in names]
    if len(labels) > 5:
        return f"{', '.join(labels[:4])} and {len(labels) - 4} more"
    return f"{', '.join(first)} and {last}" if first else last


def format_subject(evidence: Evidence) -> str:
    """Return the wrong parts and their verb, such as "W and b are", to start a sentence."""
    names = evidence.wrong_parts
    return (
        "The result is"
        if "" in names
        else f"{join_names(names)} {'are' if len(names) > 1 else 'is'}"
    )


def create_diagnosis(
    name: str,
    text: str,
    location: Location | None = None,
    *,
    equation: str = "",
    contains_values: bool = False,
) -> Diagnosis:
    """Return a diagnosis whose text ends by citing `equation`, unless it has that number already.

    `contains_values` must be true if `text` quotes anything computed from inputs or results.
    """
    if equation and not re.search(rf"(?<![\d.]){re.escape(equation)}(?!\d)", text):
        text += f" Compare with equation {equation}."
    return Diagnosis(name, text, location, contains_values, equation=equation)
