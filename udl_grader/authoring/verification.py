"""Verifies exercises: right answers must pass and wrong ones must fail, with any seed."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from udl_grader.authoring.mutation import MutationResult, run_mutation_test
from udl_grader.authoring.starter import create_python_starter
from udl_grader.checks.in_process import call_function, check_function
from udl_grader.checks.verdict import Verdict, suppress_numeric_warnings
from udl_grader.diagnosis.evidence import Evidence
from udl_grader.grading.grader import Grader
from udl_grader.model.exercise import Exercise
from udl_grader.protocol.messages import Arguments
from udl_grader.registry.loading import format_exception

MIN_TIME_MARGIN = 20
"""An answer this many times slower than the reference must still finish in time."""


class VerificationResult(NamedTuple):
    """What `udl-grade verify` found for one exercise."""

    status: Literal["ok", "BROKEN", "unable"]
    """It is "unable" if the exercise cannot be graded here."""
    problems: Sequence[str]
    mutation: MutationResult | None = None


def verify_exercise(
    grader: Grader, exercise: Exercise, seed_count: int, mutate: bool = False
) -> VerificationResult:
    """Verify `exercise` and, if it has no problem and `mutate` is true, test its mutants."""
    if reason := exercise.find_ungradable_reason():
        return VerificationResult("unable", [reason])
    problems = find_problems(grader, exercise, seed_count)
    mutation = run_mutation_test(exercise) if mutate and not problems else None
    problems = mutation.problems if mutation else problems
    return VerificationResult("BROKEN" if problems else "ok", problems, mutation)


def find_problems(grader: Grader, exercise: Exercise, seed_count: int) -> list[str]:
    """Return a description of each problem of `exercise`, trying `seed_count` seeds."""
    try:
        return [
            *_check_starter(grader, exercise),
            *_check_answers(grader, exercise, seed_count),
            *_check_time(exercise, grader.config.timeout_seconds),
        ]
    except Exception as error:
        return [
            f"its own code, in the plugin {exercise.worksheet.plugin}, raised "
            f"{format_exception(error)}"
        ]


def _check_starter(grader: Grader, exercise: Exercise) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as directory:
        starter = Path(directory, "starter.py")
        starter.write_text(create_python_starter(exercise.id, [exercise]), encoding="utf-8")
        result = grader.grade(exercise.id, [starter]).exercises[0]
    if result.status != "unattempted" or not result.location:
        yield f"the starter is {result.status}, not an unattempted answer: {result.message}"


def _check_answers(grader: Grader, exercise: Exercise, seed_count: int) -> Iterator[str]:
    roles = [
        ("the reference", exercise.reference, "passed"),
        *((f"the variant {f.__name__}", f, "passed") for f in exercise.variants),
        *((f"the mistake {f.__name__}", f, "failed") for f in exercise.mistakes),
    ]
    if (stub := exercise.placeholder) is not None:
        roles.append(
            ("the placeholder", stub if callable(stub) else lambda *_: stub, "unattempted")
        )
    for role, function, status in roles:
        if status == "failed" and not function.__doc__:
            yield f"{role} needs a docstring, which is its diagnosis"
            continue
        for seed in range(seed_count):
            oldest_date = "0000" if function in exercise.variant_end_dates else None
            verdict = check_function(exercise, function, seed, oldest_date)
            if verdict.status != status:
                fault = verdict.fault and f"{verdict.fault.kind}: {verdict.fault.message}"
                reason = f": {fault or verdict.wrong}" if verdict.wrong else ""
                yield f"{role} is {verdict.status} with seed {seed}{reason}"
                break
            if (
                status == "failed"
                and (diagnosis_name := _get_diagnosis_name(grader, verdict)) != function.__name__
            ):
                yield f"{role} is diagnosed as {diagnosis_name} with seed {seed}"
                break


def _get_diagnosis_name(grader: Grader, verdict: Verdict) -> str:
    with suppress_numeric_warnings():
        diagnosis = grader.catalog.diagnose_failure(Evidence(verdict))
    return diagnosis.name if diagnosis else "nothing"


def _check_time(exercise: Exercise, limit_seconds: float) -> Iterator[str]:
    calls = check_function(exercise, exercise.reference, 0).trial.calls
    start = time.thread_time()
    for call in calls:
        call_function(exercise, exercise.reference, Arguments(call.case.args, call.case.globals))
    if (cpu_seconds := time.thread_time() - start) > limit_seconds / MIN_TIME_MARGIN:
        yield (
            f"the reference takes {cpu_seconds:.2f} s of the {limit_seconds:g} s allowed, which is "
            "too close"
        )
