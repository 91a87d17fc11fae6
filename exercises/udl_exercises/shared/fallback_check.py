"""A check for tasks that do not specify the type or shape of the inputs."""

from collections.abc import Sequence
from typing import Any

from udl_grader import Cases, Close, Trial, Wrong


class CloseWithFallback(Close):
    """A `Close` check that uses `fallback_cases` if the answer raises one of `errors`.

    An answer that passes on `fallback_cases` gets `remark`. Unlike `Either`, this check does not
    retry after a wrong result, because the fallback cases may take seconds to run.
    """

    kind = "close_or_on"

    def __init__(
        self,
        fallback_cases: Cases,
        remark: str,
        errors: Sequence[str] = ("TypeError", "ValueError", "IndexError"),
        **options: Any,
    ) -> None:
        super().__init__(squeeze=True, **options)
        self._fallback_check = Close(fallback_cases, squeeze=True, **options)
        self._remark, self._errors = remark, errors

    def __call__(self, trial: Trial) -> None:
        """Raise `Wrong` unless the answer passes on the default cases or the fallback cases."""
        try:
            super().__call__(trial)
        except Wrong:
            fault = trial.current and trial.current.outcome.fault
            if not fault or fault.kind not in self._errors:
                raise
            trial.calls.clear()  # the calls that raised would match no named mistake
            self._fallback_check(trial)
            trial.remark(self._remark)
