"""Runs the candidate answers of one submission in the sandbox, and selects the best."""

import ast
import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from udl_grader.analysis.slicing import Slice
from udl_grader.analysis.statement import Statement
from udl_grader.checks.behavior import is_placeholder
from udl_grader.checks.in_process import check_function
from udl_grader.checks.verdict import Verdict, run_checks
from udl_grader.diagnosis.evidence import Evidence
from udl_grader.errors import GraderError, UsageError
from udl_grader.grading.reference_proxy import ReferenceProxy
from udl_grader.log import log_exception
from udl_grader.model.case import Case
from udl_grader.model.exercise import Exercise, Function, Trial
from udl_grader.model.wrong import Wrong
from udl_grader.protocol.messages import Fault, FaultCategory, Frame, Outcome
from udl_grader.registry.loading import format_exception
from udl_grader.report.model import Status
from udl_grader.sandbox.pool import Sandbox
from udl_grader.submission.arguments import list_argument_plans
from udl_grader.submission.candidate import Candidate
from udl_grader.submission.submission import Submission, normalize_name
from udl_grader.submission.top_level.snapshots import Snapshot
from udl_grader.submission.top_level.typed_inputs import read_typed_case

MAX_CANDIDATE_COUNT = 20
_MAX_SIMILAR_FUNCTION_COUNT = 3
_TYPED_VALUES_REMARK = (
    "It is correct only for the notebook's own values. Write it in terms of the variables, so that "
    "it is correct for any values."
)


class Evaluation(NamedTuple):
    """A candidate and its verdict."""

    candidate: Candidate
    verdict: Verdict
    failed_dependencies: Sequence[Exercise] = ()
    """Earlier exercises that it called, and whose wrong answers were replaced by the reference."""
    helpers: Mapping[str, Function] = {}
    """The references that replaced the student's functions, by name."""
    unattempted_dependencies: Sequence[Exercise] = ()
    """Earlier exercises that it uses, and that are still stubs."""
    attempt_count: int = 1
    """How many of the student's attempts at the exercise were tried."""


class CandidateEvaluator:
    """Evaluates the candidates of one submission, each at most once."""

    def __init__(
        self, submission: Submission, sandbox: Sandbox, seed: int, hidden: Sequence[Exercise]
    ) -> None:
        """`hidden` are the exercises that must not affect what the student is told of others."""
        self._submission, self._sandbox, self._seed = submission, sandbox, seed
        self._hidden = hidden
        self._evaluations: dict[Hashable, Evaluation] = {}
        self._timed_out_functions: set[Statement] = set()
        self._statement_timeouts: dict[tuple[Statement, Exercise | None], Fault] = {}

    def find_best(self, exercise: Exercise) -> Evaluation | None:
        """Return the first candidate that earns the most, preferring one that was attempted."""
        evaluations: list[Evaluation] = []
        for candidate, evaluation in self._evaluate_candidates(exercise):
            if evaluation.verdict.status == "passed":
                return _count_attempts(evaluation, evaluations)
            if not candidate.is_tentative:
                evaluations.append(evaluation)
        if not evaluations:
            return None
        best = max(evaluations, key=lambda e: (e.verdict.credit, e.verdict.status == "failed"))
        return _count_attempts(best, evaluations)

    def _evaluate_candidates(self, exercise: Exercise) -> Iterator[tuple[Candidate, Evaluation]]:
        """Yield each candidate with its evaluation. One that raised is then run with more code."""
        retry, has_timed_out = None, False
        candidates = self._submission.find_candidates(exercise)
        for candidate in itertools.islice(candidates, MAX_CANDIDATE_COUNT):
            if candidate.is_tentative and has_timed_out:
                continue
            evaluation = self._evaluate(candidate)
            has_timed_out |= evaluation.verdict.timed_out
            yield candidate, evaluation
            if not retry and not candidate.is_tentative and _may_need_more_code(evaluation):
                retry = candidate._replace(runs_all_code=True, is_tentative=True)
        if retry:
            yield retry, self._evaluate(retry)

    def find_misnamed(self, exercise: Exercise) -> Evaluation | None:
        """Return a function that is clearly meant as the answer, but has a slightly wrong name."""
        candidates = self._submission.find_similar_functions(exercise)
        for candidate in itertools.islice(candidates, _MAX_SIMILAR_FUNCTION_COUNT):
            evaluation = self._evaluate(candidate)
            is_same = normalize_name(candidate.function_name or "") == normalize_name(exercise.name)
            if is_same or evaluation.verdict.status == "passed":
                return evaluation
        return None

    def create_evidence(self, evaluation: Evaluation) -> Evidence:
        """Return what diagnosers and picture plugins need to know of `evaluation`."""
        # These are imported here, because a run in which everything passes does not need them.
        from udl_grader.diagnosis.code import AnswerCode
        from udl_grader.diagnosis.edit_runner import EditRunner

        candidate, helpers = evaluation.candidate, evaluation.helpers
        program_slice = candidate.create_slice(helpers)
        statements = program_slice.statements
        script = self._submission.build_script(candidate, program_slice, helpers)
        # An edit that fixes a hidden exercise would reveal its result.
        hidden_names = {n for e in self._hidden if e is not candidate.exercise for n in e.names}
        provided_names = self._submission.handout_matches[candidate.program.document].reserved_names
        own_statements = candidate.select_own_statements(statements, provided_names | hidden_names)
        runner = EditRunner(self._sandbox, script, statements, own_statements, evaluation.verdict)
        return Evidence(evaluation.verdict, AnswerCode(candidate, runner))

    def _evaluate(self, candidate: Candidate) -> Evaluation:
        if (key := candidate.key) not in self._evaluations:
            evaluation = self._evaluate_with_references(candidate)
            verdict = evaluation.verdict
            if verdict.status != "passed" and not candidate.is_tentative:
                verdict = verdict._replace(status=self._decide_status(evaluation))
            elif verdict.status == "passed" and self._submission.is_published_answer(candidate):
                verdict = verdict._replace(status="unattempted")
            self._evaluations[key] = evaluation._replace(verdict=verdict)
        return self._evaluations[key]

    def _decide_status(self, evaluation: Evaluation) -> Status:
        """Return whether an answer that did not pass has failed, or is unattempted."""
        is_attempted = self._submission.is_attempted(evaluation.candidate)
        if is_attempted is None:
            return "failed" if self._discards_result(evaluation) else evaluation.verdict.status
        return "failed" if is_attempted else "unattempted"

    def _discards_result(self, evaluation: Evaluation) -> bool:
        """Return whether an answer that gives what the stub gives has computed the right result."""
        verdict = evaluation.verdict
        if verdict.status != "unattempted" or verdict.fault:
            return False
        code = self.create_evidence(evaluation).code if evaluation.candidate.function_name else None
        return bool(code and code.discarded_result_fix)

    def _evaluate_with_references(self, candidate: Candidate) -> Evaluation:
        """Evaluate `candidate` with references for its failed helpers, so a mistake costs once."""
        own_slice = candidate.create_slice({})
        dependencies = self._evaluate_dependencies(candidate, own_slice)
        failed = {name: e for name, e in dependencies.items() if e.verdict.status == "failed"}
        stubs = [
            e.candidate.exercise for e in dependencies.values() if e.verdict.status == "unattempted"
        ]
        if not failed:
            verdict = self._check_candidate(candidate, own_slice, {})
            return Evaluation(candidate, verdict, unattempted_dependencies=stubs)
        proxies = {
            name: ReferenceProxy(e.candidate.exercise.reference) for name, e in failed.items()
        }
        verdict = self._check_candidate(candidate, candidate.create_slice(proxies), proxies)
        called = [failed[name].candidate.exercise for name in proxies if proxies[name].was_called]
        has_timeout = verdict.timed_out or any(e.verdict.timed_out for e in failed.values())
        if verdict.status == "failed" and not has_timeout:
            # The answer may compensate for its helper's mistake, or use that name for another task.
            own_verdict = self._check_candidate(candidate, own_slice, {})
            is_rejected = verdict.fault and verdict.fault.category == FaultCategory.REJECTED
            if is_rejected or own_verdict.status == "passed":
                return Evaluation(candidate, own_verdict)
        return Evaluation(candidate, verdict, called, proxies, stubs)

    def _evaluate_dependencies(
        self, candidate: Candidate, program_slice: Slice
    ) -> dict[str, Evaluation]:
        """Evaluate the functions that `candidate` uses which a reference may replace, by name.

        They answer earlier, visible exercises of the same worksheet. The reference of a later or
        a hidden exercise, or of another worksheet, would give away work that is not the student's.
        """
        exercise, program = candidate.exercise, candidate.program
        supplied_names = {candidate.function_name, *exercise.supplied, *candidate.provided_globals}
        called = {n for n in program_slice.names - supplied_names if program.get_last_definition(n)}
        earlier = itertools.takewhile(lambda e: e is not exercise, exercise.worksheet.exercises)
        exercises_by_name = {
            name: other
            for other in earlier
            for name in sorted(called.intersection(other.names))
            if not (other.cells or other.probe or other.supplied or other in self._hidden)
            and name in self._submission.find_defined_names(program.document, other.worksheet)
        }
        evaluations = {}
        for name, other in exercises_by_name.items():
            helper = candidate._replace(
                exercise=other, function_name=name, snapshot=Snapshot(), is_tentative=False
            )
            plan = list_argument_plans(other, program, helper.statement)[0]
            evaluations[name] = self._evaluate(helper._replace(argument_plan=plan))
        return evaluations

    def _check_candidate(
        self, candidate: Candidate, program_slice: Slice, helpers: Mapping[str, Function]
    ) -> Verdict:
        """Return the verdict on all cases, or a pass on the notebook's inputs if that counts."""
        verdict = self._run_trial(candidate, program_slice, helpers, None)
        if verdict.status != "failed" or verdict.timed_out or candidate.function_name:
            return verdict
        if case := read_typed_case(
            candidate.exercise, candidate.program, candidate.snapshot.stop_index
        ):
            typed_verdict = self._run_trial(candidate, program_slice, helpers, case)
            # Inputs that even the stub gets right prove nothing.
            if typed_verdict.status == "passed" and not is_placeholder(typed_verdict.trial):
                typed_verdict.trial.remark(_TYPED_VALUES_REMARK)
                return typed_verdict
        return verdict

    def _run_trial(
        self,
        candidate: Candidate,
        program_slice: Slice,
        helpers: Mapping[str, Function],
        only_case: Case | None,
    ) -> Verdict:
        exercise, statements = candidate.exercise, program_slice.statements
        # A statement that timed out would do so again, unless an exercise gives it other inputs.
        input_source = None if candidate.function_name else exercise
        timeouts = (self._statement_timeouts.get((s, input_source)) for s in statements)
        if fault := next(filter(None, timeouts), None) or _get_empty_body_fault(candidate):
            return run_checks(Trial(exercise, lambda _: [Outcome(fault=fault)], self._seed))
        if reason := exercise.find_ungradable_reason():
            raise GraderError(reason)
        script = self._submission.build_script(candidate, program_slice, helpers)
        use_short_timeout = bool(self._timed_out_functions & {*statements} - {candidate.statement})
        with self._sandbox.open_runner(script, use_short_timeout, len(exercise.requires)) as run:
            trial = Trial(
                exercise,
                run,
                self._seed,
                only_case,
                handout_date=self._submission.get_handout_date(candidate),
                is_top_level=not candidate.function_name,
            )
            verdict = _run_checks_safely(trial)
        is_typical_run = not (helpers or use_short_timeout or candidate.runs_all_code)
        if verdict.fault and verdict.timed_out and is_typical_run:
            # Only the outermost frame is known to be slow. An inner one may be called in a loop.
            for statement in statements:
                if not _contains_frame(statement, verdict.fault.frames[:1]):
                    continue
                if statement.is_definition:
                    self._timed_out_functions.add(statement)
                else:
                    self._statement_timeouts[statement, input_source] = verdict.fault
        return verdict


def _count_attempts(best: Evaluation, others: Sequence[Evaluation]) -> Evaluation:
    failed = [e for e in others if e.verdict.status == "failed"]
    positions = {
        (id(e.candidate.statement.cell), e.candidate.statement.node.lineno) for e in (best, *failed)
    }
    return best._replace(attempt_count=len(positions))


def _may_need_more_code(evaluation: Evaluation) -> bool:
    """Return whether a statement that was not run could be why the answer raised."""
    candidate, verdict = evaluation.candidate, evaluation.verdict
    fault = verdict.fault
    if verdict.status != "failed" or not fault or fault.category != FaultCategory.EXCEPTION:
        return False
    if fault.kind in ("NameError", "KeyError", "FileNotFoundError"):
        return True
    # Other code can affect a function only through the variables and decorators that it uses.
    return bool(candidate.function_name) and any(
        not statement.is_definition or getattr(statement.node, "decorator_list", None)
        for statement in candidate.create_slice({}).statements
    )


def _run_checks_safely(trial: Trial) -> Verdict:
    """Run the checks. If one raises on this answer but not on the reference, the answer fails.

    Otherwise a student could turn a failure into `ungraded`, by returning a value that the
    exercise's author did not foresee.
    """
    try:
        return run_checks(trial)
    except (GraderError, UsageError, OSError):
        raise
    except Exception as error:
        exercise = trial.exercise
        if not trial.calls or check_function(exercise, exercise.reference, trial.seed).wrong:
            raise
        log_exception(f"A check of {exercise.id} raised.")
        message = f"The result is not in a form that the check can read: {format_exception(error)}"
        return Verdict("failed", trial, Wrong(message), is_check_error=True)


def _contains_frame(statement: Statement, frames: Sequence[Frame]) -> bool:
    node = statement.node
    return any(
        cell_key == statement.cell.key and node.lineno <= line <= (node.end_lineno or 0)
        for cell_key, line in frames
    )


def _get_empty_body_fault(candidate: Candidate) -> Fault | None:
    """Return the fault of a function whose body does nothing, so that it needs no worker."""
    node = candidate.statement.node
    if not isinstance(node, ast.FunctionDef):
        return None
    if (
        node.name != candidate.function_name
        or candidate.program.get_assignments(node.name)[-1].node is not node
    ):
        return None
    for statement in node.body:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
                continue
            case ast.Raise(ast.Name("NotImplementedError")):
                continue
        return None
    return Fault(FaultCategory.EXCEPTION, "", kind="NotImplementedError")
