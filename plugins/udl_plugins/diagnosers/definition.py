"""Diagnoses a function that has the wrong name or parameters, or that returns nothing."""

import ast

from udl_grader import Diagnosis, Evidence
from udl_plugins.diagnosers.messages import create_diagnosis


def diagnose_misspelled_name(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a function whose name is close to the exercise's, but not the same."""
    code, exercise = evidence.code, evidence.exercise
    if not (code and code.name) or code.name in exercise.names:
        return None
    suffix = "" if evidence.wrong else " Apart from its name, it is correct."
    text = f"Your function is named {code.name}, expected {exercise.name}.{suffix}"
    return Diagnosis("misspelt_name", text, code.start, contains_values=False, needs_review=True)


def diagnose_changed_signature(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a function that cannot be called with the task's arguments."""
    definition, fault = evidence.code and evidence.code.definition, evidence.fault
    if not (definition and fault) or fault.kind != "TypeError" or fault.frames:
        return None
    if not fault.message.startswith(f"{definition.name}() "):
        return None
    expected = ", ".join(evidence.exercise.signature.parameters)
    return create_diagnosis(
        "changed_signature",
        f"The function must accept ({expected}). Any extra parameter needs a default value.",
    )


def diagnose_missing_return(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a function that ends without returning a value."""
    definition, trial = evidence.code and evidence.code.definition, evidence.trial
    if not (definition and trial.current) or evidence.fault or trial.current.value is not None:
        return None
    if evidence.exercise.probe:
        return None
    if not any(isinstance(node, ast.Return) and node.value for node in ast.walk(definition)):
        print_advice = (
            " Printing a result does not return it." if trial.current.outcome.printed else ""
        )
        return create_diagnosis(
            "no_return", f"The function has no return statement with a value.{print_advice}"
        )
    if not isinstance(definition.body[-1], ast.Return):
        text = "On this call, the function ends without reaching a return statement."
        return create_diagnosis("no_return", text)
    return None
