"""Diagnoses exceptions whose usual message does not show their cause."""

import re

from udl_grader import Diagnosis, Evidence
from udl_plugins.diagnosers.messages import create_diagnosis

_SCALAR_CODE_MESSAGES = {
    r"truth value of an array": (
        "This line needs a single True or False, as `if`, `and` and Python's `max` do, but it "
        "receives an array. Loop over the entries, or use NumPy's elementwise functions."
    ),
    r"only (length-1|size-1|0-dimensional) arrays can be converted": (
        "This line needs a single number, as the functions of `math` do, but it receives an "
        "array. NumPy's functions apply to every entry."
    ),
}


def diagnose_scalar_code(evidence: Evidence) -> Diagnosis | None:
    """Diagnose code that is written for one number, and receives an array."""
    fault = evidence.fault
    for pattern, text in _SCALAR_CODE_MESSAGES.items():
        if fault and fault.frames and re.search(pattern, fault.message):
            return create_diagnosis("scalar_code", text)
    return None
