"""Describes the call on which an answer failed, so that the student can repeat it."""

from itertools import repeat

from udl_grader.checks.verdict import Verdict
from udl_grader.model.case import Call
from udl_grader.report.model import Failure
from udl_grader.report.snippets import create_snippet
from udl_grader.report.values import format_arguments, format_value
from udl_grader.submission.candidate import Candidate


def create_failure(candidate: Candidate, verdict: Verdict, call: Call) -> Failure:
    """Return the inputs of `call`, code that repeats it, and the values that differ."""
    name, exercise = candidate.function_name, candidate.exercise
    snippet = _create_literal_snippet(candidate, call)
    failure = Failure(
        snippet or _format_call(candidate, call), printed=call.outcome.printed, snippet=snippet
    )
    if name and not snippet:
        index = next(i for i, other in enumerate(verdict.trial.calls) if other is call)
        arguments = f'{name}, "{exercise.id}", seed={verdict.trial.seed}, call={index}'
        snippet = f"import udl_grader\nudl_grader.reproduce({arguments})"
        failure = failure._replace(snippet=snippet, contains_seed=True)
    if verdict.wrong and verdict.wrong.comparison:
        part, expected, actual = verdict.wrong.comparison
        return failure._replace(
            part=part or None, expected=format_value(expected), actual=format_value(actual)
        )
    return failure


def _create_literal_snippet(candidate: Candidate, call: Call) -> str:
    """Return code that makes `call` with literal arguments, or "" if that is not possible."""
    name, case = candidate.function_name, call.case
    if candidate.exercise.probe or any(candidate.argument_plan):
        return ""
    names = candidate.parameters if name else candidate.exercise.parameters
    inputs = list(
        zip(names if len(names) >= len(case.args) else repeat(""), case.args, strict=False)
    )
    arguments, variables = (inputs, []) if name else ([], inputs)
    variables = [*variables, *case.globals.items()]
    code = create_snippet(name, arguments, variables, candidate.program.names)
    is_random = code and name and "random" in candidate.statement.text
    return f"np.random.seed({call.seed})\n{code}" if is_random else code


def _format_call(candidate: Candidate, call: Call) -> str:
    arguments = ", ".join(format_arguments(candidate.exercise.name_arguments(call.case)))
    return f"{candidate.function_name}({arguments})" if candidate.function_name else arguments
