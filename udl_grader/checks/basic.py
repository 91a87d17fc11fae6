"""The general checks from which exercises are built."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from udl_grader.checks.causes import Cause, explain_failure
from udl_grader.checks.comparison import Comparator, Tolerance
from udl_grader.model.case import Call, Cases
from udl_grader.model.exercise import Check, Function, Trial
from udl_grader.model.wrong import Wrong


class Close:
    """Checks that the results equal the reference's, or those of one variant on every case.

    `cases` replaces the exercise's own. `rtol`, `atol` and `squeeze` set the tolerance. `because`
    is added to the failure message, to say what is special about these cases. After a failure,
    `cause(trial)` may name the mistake.
    """

    kind = "close"

    def __init__(
        self,
        cases: Cases | None = None,
        *,
        rtol: float = Tolerance().rtol,
        atol: float = 0.0,
        squeeze: bool = False,
        because: str = "",
        cause: Cause | None = None,
    ) -> None:
        self.tolerance = Tolerance(rtol, atol, squeeze)
        self._cases, self._because, self._cause = cases, because, cause

    def __call__(self, trial: Trial) -> None:
        """Raise `Wrong` if a result differs."""
        with explain_failure(trial, self._cause):
            self._check_results(trial)

    def _check_results(self, trial: Trial) -> None:
        try:
            self._compare_with(trial, trial.exercise.reference)
        except Wrong as wrong:
            failed_call = trial.current
            for variant in trial.variants:
                try:
                    self._compare_with(trial, variant)
                except Wrong:
                    continue
                if variant.__doc__:
                    trial.remark(" ".join(inspect.cleandoc(variant.__doc__).split()))
                return
            trial.current = failed_call
            raise Wrong(f"{wrong} {self._because}".strip(), wrong.comparison) from None

    def _compare_with(self, trial: Trial, function: Function) -> None:
        comparator = Comparator(self.tolerance, trial.exercise.returns)
        for call in trial.results(self._cases):
            comparator.require_match(call.value, trial.exercise.evaluate(function, call.case))
        for remark in comparator.shape_remarks[:1]:
            trial.remark(remark)


class Property:
    """Checks that `holds(result, *args)` raises no `Wrong` for any result.

    `holds` receives the result as finite floats in the reference's shapes. If the student may
    choose the shapes, pass `raw=True` and convert it with `array` and `items`. With `times`, each
    case is called that many times, and `holds` receives the list of results, which is how random
    code is tested. `cases`, `squeeze` and `cause` are as for `Close`.
    """

    kind = "property"

    def __init__(
        self,
        holds: Callable[..., Any],
        cases: Cases | None = None,
        *,
        raw: bool = False,
        squeeze: bool = False,
        times: int | None = None,
        cause: Cause | None = None,
    ) -> None:
        self._holds, self._cases, self._raw, self._times = holds, cases, raw, times
        self._tolerance, self._cause = Tolerance(squeeze=squeeze), cause

    def __call__(self, trial: Trial) -> None:
        """Raise `Wrong` if a result lacks the property."""
        with explain_failure(trial, self._cause):
            self._check_results(trial)

    def _check_results(self, trial: Trial) -> None:
        exercise, results = trial.exercise, list[Any]()
        comparator = Comparator(self._tolerance, exercise.returns)
        for call in trial.results(self._cases, self._times or 1):
            if not (results or self._raw):
                template = exercise.evaluate(exercise.reference, call.case)
            results.append(
                call.value if self._raw else comparator.conform_result(call.value, template)
            )
            if len(results) == (self._times or 1):
                self._holds(results if self._times else results[0], *call.case.args)
                results = []
        for remark in comparator.shape_remarks[:1]:
            trial.remark(remark)


class Either:
    """Passes if the check `usual` does, or else, with `remark`, if the check `other` does.

    If both fail, the failure of `usual` is reported, unless the answer ran only on the cases of
    `other`.
    """

    kind = "either"

    def __init__(self, usual: Check, other: Check, remark: str = "") -> None:
        self.usual, self.other, self._remark = usual, other, remark

    def __call__(self, trial: Trial) -> None:
        """Raise `Wrong` if both checks do."""
        earlier_count = len(trial.calls)
        try:
            self.usual(trial)
        except Wrong as wrong:
            calls, failed_call = trial.calls, trial.current
            # Diagnosis needs the calls that the answer was written for, and no others.
            trial.calls = calls[:earlier_count]
            try:
                self.other(trial)
            except Wrong:
                if _have_all_raised(calls[earlier_count:]) and not _have_all_raised(
                    trial.calls[earlier_count:]
                ):
                    raise
                trial.calls, trial.current = calls, failed_call
                raise wrong from None
            if self._remark:
                trial.remark(self._remark)


def _have_all_raised(calls: Sequence[Call]) -> bool:
    return all(call.outcome.fault for call in calls)


class Advice:
    """Tests something that the task does not require. Failing `check` only adds `remark`."""

    kind = "advice"

    def __init__(self, check: Check, remark: str) -> None:
        self._check, self._remark = check, remark

    def __call__(self, trial: Trial) -> None:
        """Add the remark if the check fails."""
        try:
            with trial.checkpoint():
                self._check(trial)
        except Wrong:
            trial.remark(self._remark)
        trial.current = None
