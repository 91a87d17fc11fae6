"""Diagnoses an answer that ignores one of its arguments."""

import ast
import inspect
from difflib import SequenceMatcher
from functools import partial
from typing import Any

import numpy as np

from udl_grader import Case, Diagnosis, Evidence, is_close
from udl_plugins.diagnosers.messages import create_diagnosis, join_names


def diagnose_global_for_parameter(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a function that reads a global in place of one of its parameters."""
    code, arguments = evidence.code, _get_named_arguments(evidence)
    if not code or (evidence.fault and evidence.fault.kind not in ("ValueError", "IndexError")):
        return None
    for parameter in filter(arguments.__contains__, code.unread_parameters):
        global_names = [
            name
            for name, function in code.globals_read.items()
            if name not in evidence.exercise.supplied
            and _could_replace_parameter(name, function, parameter, arguments[parameter])
        ]
        if global_names:
            return create_diagnosis(
                "global_for_parameter",
                f"The function never uses its parameter {parameter}, and reads the global "
                f"{join_names(global_names)} instead. That works only while the two are the same.",
            )
    return None


def diagnose_overwritten_parameter(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a function that assigns a parameter before it reads it."""
    code, ignored = evidence.code, _find_ignored_parameters(evidence)
    for name, location, _ in code.assignments if code and ignored and not evidence.fault else ():
        if name in ignored:
            text = f"This line overwrites the parameter {name}, so its argument is lost."
            return create_diagnosis("parameter_overwritten", text, location)
    return None


def diagnose_unused_parameter(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a function that never reads a parameter on which the result depends."""
    if evidence.fault or not (names := _find_ignored_parameters(evidence)):
        return None
    pronoun = "them" if names[1:] else "it"
    text = f"The function never uses {join_names(names)}, but the result depends on {pronoun}."
    return create_diagnosis("parameter_unused", text, equation=evidence.exercise.equation)


def _get_named_arguments(evidence: Evidence) -> dict[str, Any]:
    """Return the arguments of the failing call, under the student's names for them."""
    definition, call = evidence.code and evidence.code.definition, evidence.trial.current
    if not (definition and call):
        return {}
    names = [argument.arg for argument in definition.args.args]
    if (
        evidence.exercise.parameters
        != list(evidence.exercise.signature.parameters)[: len(call.case.args)]
    ):
        return {}
    return (
        dict(zip(names, call.case.args, strict=False)) if len(names) >= len(call.case.args) else {}
    )


def _find_ignored_parameters(evidence: Evidence) -> list[str]:
    """Return the parameters that the answer does not read, but that the result depends on."""
    arguments = list(_get_named_arguments(evidence))
    unread = evidence.code.unread_parameters if evidence.code else []
    return [
        name
        for name in unread
        if name in arguments and _affects_result(evidence, arguments.index(name))
    ]


def _affects_result(evidence: Evidence, index: int) -> bool:
    """Return whether the argument at `index` is needed to compute the result.

    An array or a size can often be derived from the other arguments, and is then not needed.
    """
    trial, reference = evidence.trial, evidence.exercise.reference
    assert trial.current
    case, value = trial.current.case, trial.current.case.args[index]

    def fill_argument(number: int, case: Case) -> Case:
        return case.replace_argument(index, np.full_like(case.args[index], number))

    def distort_function(*args: Any) -> Any:
        return 2 * np.asarray(value(*args)) + 1

    if isinstance(value, np.ndarray):
        return any(evidence.behaves_with(partial(fill_argument, number)) for number in (0, 1))
    if callable(value):
        changed_value: Any = distort_function
    elif isinstance(value, float):
        changed_value = 0.7 * value + 0.01
    elif isinstance(value, int) and not _is_size_argument(evidence, index):
        changed_value = value + 1
    else:
        return False
    other = trial.current._replace(case=case.replace_argument(index, changed_value))
    try:
        return not is_close(trial.replay(reference, other), trial.replay(reference, trial.current))
    except Exception:
        return False


def _is_size_argument(evidence: Evidence, index: int) -> bool:
    def get_sizes(value: Any) -> tuple[int, ...]:
        return (
            (len(value), len(value) - 1) if isinstance(value, list) else getattr(value, "shape", ())
        )

    cases = [call.case.args for call in evidence.trial.calls if len(call.case.args) > index]
    return all(any(args[index] in get_sizes(other) for other in args) for args in cases)


def _could_replace_parameter(
    name: str, function: ast.FunctionDef | None, parameter: str, value: Any
) -> bool:
    """Return whether the global `name` resembles `parameter`. Most globals are read on purpose."""
    if function and callable(value):
        if not inspect.isfunction(value):  # such as a ufunc, which has no signature
            return True
        return len(function.args.args) == len(inspect.signature(value).parameters)
    one, other = (word.lower().replace("_", "") for word in (name, parameter))
    is_similar = SequenceMatcher(None, one, other).ratio() >= 0.7 or name.startswith(
        f"{parameter}_"
    )
    return is_similar and not function and not callable(value)
