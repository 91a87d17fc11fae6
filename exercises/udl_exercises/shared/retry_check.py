"""A check for answers that hard-code a size which their notebook fixes."""

from udl_grader import Check, Either, Trial, Wrong


class EitherOnError(Either):
    """Passes if `usual` does, or with `remark` if `usual` ends in `error_type` and `other` passes.

    Unlike `Either`, it does not retry after a wrong result, so the cases of `other` may be slow to
    run, or may reject fewer mistakes.
    """

    def __init__(self, usual: Check, other: Check, error_type: str, remark: str) -> None:
        super().__init__(usual, other, remark)
        self._error_type, self._retry_remark = error_type, remark

    def __call__(self, trial: Trial) -> None:
        """Raise `Wrong` unless the answer passes `usual`, or raises there and passes `other`."""

        def check_other_after_error(trial: Trial) -> None:
            fault = trial.current and trial.current.outcome.fault
            if not fault or fault.kind != self._error_type:
                raise Wrong("")  # `Either` then reports the failure of `usual`
            self.other(trial)

        Either(self.usual, check_other_after_error, self._retry_remark)(trial)
