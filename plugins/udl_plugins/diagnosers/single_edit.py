"""Diagnoses an answer that one small edit fixes. The student is told where, but not how."""

from udl_grader import Diagnosis, Evidence
from udl_plugins.diagnosers.messages import create_diagnosis

_MESSAGES_BY_EDIT_KIND = {
    "operator": "The operator in `{}` is wrong.",
    "comparison": "The comparison `{}` is wrong.",
    "number": "A number in `{}` is wrong.",
    "index": "An index or a bound in `{}` is wrong.",
    "axis": "`{}` uses the wrong axis, or removes an axis that is needed.",
    "sign": "The sign of `{}` is wrong.",
    "transpose": "`{}` has the wrong orientation: check the transposes.",
    "function": "The function in `{}` is the wrong one.",
    "order": "The two operands of `{}` are in the wrong order.",
    "brackets": "`{}` is grouped wrongly: check the brackets.",
    "extra": "`{}` has a term, factor or call that should not be there.",
    "name": "`{}` is the wrong variable on this line.",
    "statement": "The line `{}` should not be there.",
}


def diagnose_discarded_result(evidence: Evidence) -> Diagnosis | None:
    """Diagnose an answer that computes the right result, and then returns the stub's."""
    if not (
        evidence.code and evidence.is_placeholder and (fix := evidence.code.discarded_result_fix)
    ):
        return None
    consequence = (
        "this line discards it" if fix.kind == "statement" else f"you return {fix.code} instead"
    )
    text = f"You compute the correct result, but {consequence}. That code is from the stub."
    return create_diagnosis("placeholder_returned", text, fix.location)


def diagnose_single_edit(evidence: Evidence) -> Diagnosis | None:
    """Diagnose the code that one small edit changes, if every check passes after that edit."""
    wrong_names = evidence.wrong_parts.keys()
    if not (
        evidence.code
        and (fix := evidence.code.find_fix(wrong_names, evidence.parts.keys() - wrong_names))
    ):
        return None
    text = (
        f"{_MESSAGES_BY_EDIT_KIND[fix.kind].format(fix.code)} With that one change, every "
        "case passes."
    )
    return create_diagnosis(
        f"wrong_{fix.kind}", text, fix.location, equation=evidence.exercise.equation
    )
