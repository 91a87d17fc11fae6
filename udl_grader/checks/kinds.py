"""The kinds of check that exercises are built from."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from udl_grader.authoring.exercise import Cases, Function
from udl_grader.checks.causes import Cause, explaining
from udl_grader.checks.compare import Comparer, Tolerance
from udl_grader.checks.trial import Call, Check, Trial, Wrong


class Close:
    """The results equal the reference's, or one variant's throughout, within a tolerance.

    `because` tells a student who fails on these `cases` what is special about them. After a
    failure, `cause(trial)` may name the mistake from all the calls.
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
        with explaining(trial, self._cause):
            self._judge(trial)

    def _judge(self, trial: Trial) -> None:
        try:
            self._compare(trial, trial.exercise.reference)
        except Wrong as wrong:
            blamed = trial.current
            for variant in trial.variants:
                try:
                    self._compare(trial, variant)
                except Wrong:
                    continue
                if variant.__doc__:
                    trial.remark(" ".join(inspect.cleandoc(variant.__doc__).split()))
                return
            trial.current = blamed
            raise Wrong(f"{wrong} {self._because}".strip(), wrong.comparison) from None

    def _compare(self, trial: Trial, reading: Function) -> None:
        comparer = Comparer(self.tolerance, trial.exercise.returns)
        for call in trial.results(self._cases):
            comparer.match(call.value, trial.exercise.evaluate(reading, call.case))
        for remark in comparer.reshaped[:1]:
            trial.remark(remark)


class Property:
    """`holds(result, *args)` raises `Wrong`, through `require`, if a result lacks the property.

    The result reaches it as finite floats in the reference's shapes. If those are the student's
    to choose, pass `raw=True` and read it with `array` and `items`. With `times`, each case is
    called that often, and `holds` gets the list of results: that is how random code is judged.
    `cause` is as for `Close`.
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
        with explaining(trial, self._cause):
            self._judge(trial)

    def _judge(self, trial: Trial) -> None:
        exercise, results = trial.exercise, list[Any]()
        comparer = Comparer(self._tolerance, exercise.returns)
        for call in trial.results(self._cases, self._times or 1):
            if not (results or self._raw):
                like = exercise.evaluate(exercise.reference, call.case)
            results.append(call.value if self._raw else comparer.conform(call.value, like))
            if len(results) == (self._times or 1):
                self._holds(results if self._times else results[0], *call.case.args)
                results = []
        for remark in comparer.reshaped[:1]:
            trial.remark(remark)


class Either:
    """Passes if `usual` does, or else, with the remark, if `other` does.

    If neither does, the usual objection stands, unless only the other's cases could be run.
    """

    kind = "either"

    def __init__(self, usual: Check, other: Check, remark: str = "") -> None:
        self.usual, self.other, self._remark = usual, other, remark

    def __call__(self, trial: Trial) -> None:
        earlier = len(trial.calls)
        try:
            self.usual(trial)
        except Wrong as wrong:
            calls, blamed = trial.calls, trial.current
            # Diagnosis needs the calls that the answer was written for, and no others.
            trial.calls = calls[:earlier]
            try:
                self.other(trial)
            except Wrong:
                if _all_raised(calls[earlier:]) and not _all_raised(trial.calls[earlier:]):
                    raise
                trial.calls, trial.current = calls, blamed
                raise wrong from None
            if self._remark:
                trial.remark(self._remark)


def _all_raised(calls: Sequence[Call]) -> bool:
    return all(call.outcome.fault for call in calls)


class Advice:
    """Something good that the task does not ask for. Failing `check` earns only a remark."""

    kind = "advice"

    def __init__(self, check: Check, remark: str) -> None:
        self._check, self._remark = check, remark

    def __call__(self, trial: Trial) -> None:
        try:
            with trial.checkpoint():
                self._check(trial)
        except Wrong:
            trial.remark(self._remark)
        trial.current = None
