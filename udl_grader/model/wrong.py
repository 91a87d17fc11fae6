"""The exception with which a check fails an answer."""

from typing import Any, NamedTuple


class Comparison(NamedTuple):
    """The part of a result that differs from what was expected."""

    part: str
    """Its name, which is empty for the whole result."""
    expected: Any
    actual: Any


class Wrong(Exception):
    """The answer is wrong, for the reason in the message."""

    def __init__(
        self,
        message: str,
        comparison: Comparison | None = None,
        credit: float = 0,
        mistake: str = "",
        why: str = "",
    ) -> None:
        """Describe the failure. `credit` is the share of the points that is still earned.

        If the check has proved the cause, `mistake` names it. `why` is its diagnosis, which is not
        needed if `mistake` is one of the exercise's named mistakes.
        """
        super().__init__(message)
        self.comparison, self.mistake, self.why = comparison, mistake, why
        self.credit = min(credit, 1) if credit > 0 else 0


def require(condition: object, message: str, mistake: str = "", why: str = "") -> None:
    """Raise `Wrong` with the other arguments, unless `condition` is true."""
    if not condition:
        raise Wrong(message, mistake=mistake, why=why)
