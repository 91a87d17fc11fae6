"""Converts the evaluation of an answer to the result that the student reads."""

import errno
import math
import sys
from importlib.util import find_spec

from udl_grader.analysis.new_syntax import find_required_version
from udl_grader.analysis.parsing import SyntaxErrorNode
from udl_grader.course.assignment import Assignment
from udl_grader.grading._candidates import Evaluation
from udl_grader.grading.failures import create_failure
from udl_grader.model.exercise import Exercise
from udl_grader.protocol import limits
from udl_grader.protocol.messages import Fault, FaultCategory, Frame
from udl_grader.protocol.packages import PIP_NAMES
from udl_grader.report.model import Diagnosis, ErrorKind, Location, Remark, Result, Status
from udl_grader.report.text import truncate_text
from udl_grader.submission.submission import Submission

_MAX_REMARK_COUNT = 10
_ERROR_KINDS: dict[FaultCategory, ErrorKind] = {
    FaultCategory.EXCEPTION: "exception",
    FaultCategory.REJECTED: "exception",
    FaultCategory.FORBIDDEN: "forbidden",
    FaultCategory.STOPPED: "stopped",
    FaultCategory.TIMEOUT: "timeout",
}
_EXCEPTION_MESSAGES = {
    "MemoryError": "It ran out of memory.",
    "RecursionError": "Its recursion never ends, or is too deep (RecursionError).",
    "SystemExit": "It called sys.exit instead of returning.",
}


def create_result(evaluation: Evaluation, submission: Submission, assignment: Assignment) -> Result:
    """Return the result of an answer that was run, without a diagnosis."""
    verdict, exercise = evaluation.verdict, evaluation.candidate.exercise
    result = _create_empty_result(exercise, assignment, verdict.status)
    if verdict.status == "passed":
        result = result._replace(score=result.max_score, remarks=_list_remarks(evaluation))
    elif verdict.status == "unattempted":
        result = result._replace(message=_describe_stub(evaluation))
    elif verdict.fault and (package := _find_missing_library(verdict.fault, submission)):
        message = f"It uses {package}, which is not installed here. Run: pip install {package}"
        result = create_error_result(exercise, assignment, "missing_library", message)
    elif version := _find_required_python(evaluation):
        message = (
            f"It uses the syntax of Python {version}, and the grader runs on Python "
            f"{sys.version_info.major}.{sys.version_info.minor}. Install udl-grade on a newer one."
        )
        result = create_error_result(exercise, assignment, "grader", message)
    else:
        result = _add_failure(result, evaluation)
    measure = verdict.trial.measure if verdict.credit else None
    return result._replace(measure=measure, location=_find_location(evaluation, submission))


def create_missing_result(exercise: Exercise, assignment: Assignment) -> Result:
    """Return the result of an exercise for which the submission has no answer."""
    message = f"There is no answer named {exercise.name}."
    if exercise.cells and exercise.returns:
        variables = _join_variables(exercise)
        message = f"There is no function {exercise.name}, and no code that sets {variables}."
    return _create_empty_result(exercise, assignment, "unattempted")._replace(message=message)


def create_error_result(
    exercise: Exercise, assignment: Assignment, error_kind: ErrorKind, message: str
) -> Result:
    """Return a result without points. It is ungraded, unless the submission is at fault."""
    status: Status = "unattempted" if error_kind == "unreadable_submission" else "ungraded"
    result = _create_empty_result(exercise, assignment, status)
    return result._replace(message=message, error_kind=error_kind)


def add_diagnosis(result: Result, diagnosis: Diagnosis | None) -> Result:
    """Return `result` with `diagnosis`, and with its location if it has one."""
    if not diagnosis:
        return result
    return result._replace(diagnosis=diagnosis, location=diagnosis.location or result.location)


def _create_empty_result(exercise: Exercise, assignment: Assignment, status: Status) -> Result:
    return Result(
        exercise.id,
        exercise.title,
        status,
        score=0,
        max_score=assignment.get_points(exercise),
        chapter=exercise.worksheet.chapter,
        hidden=exercise.id in assignment.hidden,
    )


def _add_failure(result: Result, evaluation: Evaluation) -> Result:
    """Return `result` with the partial credit, the message and the failing call."""
    candidate, verdict = evaluation.candidate, evaluation.verdict
    fault, call = verdict.fault, verdict.trial.current
    # The score is rounded down, so that a near miss never shows as full points.
    score = math.floor(100 * result.max_score * verdict.credit + 1e-9) / 100 or 0
    remarks: list[str] = []
    if score:
        text = f"Partial credit: {score:g} of {result.max_score:g} points."
        remarks.append(Remark(text, "partial_credit"))
    if (count := evaluation.attempt_count) > 1:
        remarks.append(f"{count} candidates for this answer were tried, and none passes.")
    remarks += [
        Remark(f"It uses {stub.name}, which is not attempted yet.", "dependency", stub.id)
        for stub in evaluation.unattempted_dependencies
    ]
    message = f"{_describe_fault(fault) if fault else ''} {verdict.wrong}".strip()
    error_kind = _ERROR_KINDS[fault.category] if fault else None
    has_run = call and not (fault and fault.kind == "SyntaxError")
    return result._replace(
        score=score,
        message=truncate_text(message, limits.MAX_SHOWN_CHARACTERS),
        remarks=remarks,
        failure=create_failure(candidate, verdict, call) if call and has_run else None,
        error_kind="unreadable_result" if verdict.is_check_error else error_kind,
    )


def _describe_stub(evaluation: Evaluation) -> str:
    candidate = evaluation.candidate
    if not evaluation.verdict.wrong:
        return "Your copy of the notebook came with this answer. Replace it with your own."
    if evaluation.verdict.fault:
        return "It is not written yet."
    if candidate.function_name:
        return "It is still the notebook's stub."
    if not candidate.output_names:
        return "It still prints what the notebook's stub prints."
    return f"The notebook's starting values are still in {_join_variables(candidate.exercise)}."


def _join_variables(exercise: Exercise) -> str:
    names = ", ".join(exercise.returns[:2])
    return f"{names} and the rest" if exercise.returns[2:] else names


def _list_remarks(evaluation: Evaluation) -> list[str]:
    """Return the remarks about an answer that passed."""
    trial = evaluation.verdict.trial
    changed_indices = {index for call in trial.calls for index in call.outcome.changed}
    remarks: list[str] = [
        Remark(f"It uses {e.name}, which is not correct yet. Fix that first.", "dependency", e.id)
        for e in evaluation.failed_dependencies
    ]
    if (count := evaluation.attempt_count) > 1:
        remarks.append(f"{count} candidates for this answer were tried, and one passes.")
    remarks += trial.remarks
    remarks += [
        f"It modifies the argument {name} in place, which its caller may not expect."
        for index, name in enumerate(trial.exercise.parameters)
        if index in changed_indices
    ]
    remarks += [remark for call in trial.calls for remark in call.outcome.remarks]
    return list(dict.fromkeys(remarks))[:_MAX_REMARK_COUNT]


def _describe_fault(fault: Fault) -> str:
    if fault.category in (FaultCategory.TIMEOUT, FaultCategory.STOPPED):
        return fault.message
    if fault.category == FaultCategory.FORBIDDEN:
        return f"It uses {fault.message}, which is not allowed in this task."
    if fault.errno == errno.EFBIG:
        return f"It wrote a file of over {limits.MAX_FILE_BYTES // limits.MB} MB."
    message = f"{fault.kind}: {fault.message}".removesuffix(": ")
    return _EXCEPTION_MESSAGES.get(fault.kind, message)


def _find_missing_library(fault: Fault, submission: Submission) -> str | None:
    """Return the pip name of a library that the answer imports, and that is not installed.

    The failing line must be an import of it, so raising the exception by hand has no effect.
    """
    name = fault.module_name
    if name not in PIP_NAMES or not fault.frames or find_spec(name):
        return None
    return PIP_NAMES[name] if submission.is_import_line(*fault.frames[-1], name) else None


def _find_required_python(evaluation: Evaluation) -> str | None:
    """Return the newer version of Python in which the answer's syntax errors may be valid."""
    fault = evaluation.verdict.fault
    if not (fault and fault.kind == "SyntaxError"):
        return None
    nodes = [statement.node for statement in evaluation.candidate.create_slice({}).statements]
    versions = [find_required_version(n.source) for n in nodes if isinstance(n, SyntaxErrorNode)]
    return max(filter(None, versions), default=None) if all(versions) else None


def _find_location(evaluation: Evaluation, submission: Submission) -> Location | None:
    """Return the innermost line of the student's code that failed, or else the answer's start."""
    candidate, fault = evaluation.candidate, evaluation.verdict.fault
    start = Frame(candidate.statement.cell.key, candidate.statement.node.lineno)
    for key, line in reversed([start, *(fault.frames if fault else ())]):
        cell = submission.find_cell(key, candidate.program.document)
        if cell and 1 <= line <= cell.text.count("\n") + 1:
            return cell.get_location(line)
    return None
