"""The inputs of one call of an answer, and what came of that call."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from numpy.random import Generator

from udl_grader.protocol.messages import Arguments, Outcome

Rng = Generator
"""The random generator from which cases are drawn."""


class Case:
    """The arguments of one call, and any globals that the task lets an answer read.

    The reference, mistakes and variants receive those globals through keyword-only parameters.
    """

    def __init__(self, *args: Any, globals: Mapping[str, Any] | None = None) -> None:
        """Store the positional `args` and the `globals`, by name."""
        self.args = args
        self.globals = globals or {}

    def replace_argument(self, index: int, value: Any) -> "Case":
        """Return a case that is this one with `args[index]` set to `value`."""
        return Case(*self.args[:index], value, *self.args[index + 1 :], globals=self.globals)

    def copy(self) -> "Case":
        """Return a copy that shares no mutable value with this case, or within itself."""
        copied_globals = {name: _copy_value(value) for name, value in self.globals.items()}
        return Case(*map(_copy_value, self.args), globals=copied_globals)

    def to_arguments(self, seed: int = 0) -> Arguments:
        """Return a copy in the form that a worker takes, with the `seed` for the call."""
        case = self.copy()
        return Arguments(case.args, case.globals, seed)


Cases = Callable[[Rng], Iterable[Case]]
"""Generates the cases of an exercise from a seeded random generator."""


class Call(NamedTuple):
    """One call of an answer."""

    case: Case
    outcome: Outcome
    seed: int = 0
    """The seed of the global random generators at the start of the call."""

    @property
    def value(self) -> Any:
        """What the answer returned."""
        return self.outcome.value


def _copy_value(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_copy_value, value))
    if type(value) is dict:
        return {key: _copy_value(item) for key, item in value.items()}
    return value.copy() if hasattr(value, "ndim") else value
