"""Lets a check name the mistake behind a failure, when no single wrong answer reproduces it."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from udl_grader.checks.behavior import behaves_like, is_placeholder
from udl_grader.model.exercise import Function, Trial, create_mistake
from udl_grader.model.wrong import Wrong

Finding = str | tuple[str, str] | None
"""The name of one of the exercise's mistakes, or a name and a text. Falsy if none is found."""
Cause = Callable[[Trial], Finding]
"""Examines a failed trial, and returns the mistake that it proves."""


class StaticText(str):
    """A diagnosis that is fixed when the exercise is defined, and so quotes no hidden values."""


@contextmanager
def explain_failure(trial: Trial, cause: Cause | None) -> Iterator[None]:
    """Attach the finding of `cause` to a `Wrong` that the block raises. No verdict changes."""
    try:
        yield
    except Wrong as wrong:
        failed_call = trial.current
        with suppress(Wrong):  # results that cannot be read prove nothing
            if finding := cause and cause(trial):
                wrong.mistake, wrong.why = (finding, "") if isinstance(finding, str) else finding
        trial.current = failed_call  # the calls that `cause` made stay, as further evidence
        raise


class Flaw:
    """A mistake that can have several forms, and can occur together with others.

    A model is a version of the reference with keyword options, and each form sets some of them.
    `text` is the diagnosis, so it must be true of every form.
    """

    def __init__(self, name: str, text: str, *forms: Mapping[str, Any]) -> None:
        self.name, self.text, self.forms = name, text, forms

    def mistake(self, model: Function) -> Function:
        """Return `model` with the first form of this flaw, as a named mistake."""
        return create_mistake(self.name, self.text, partial(model, **self.forms[0]))


class Flaws:
    """A cause that finds the fewest flaws, up to `most`, that reproduce the answer's results."""

    def __init__(self, model: Function, flaws: Sequence[Flaw], most: int = 2) -> None:
        self._model, self._flaws, self._max_flaw_count = model, flaws, most

    def __call__(self, trial: Trial) -> Finding:
        """Return the names and texts of the flaws that reproduce every result of `trial`."""
        failed_call = trial.current
        # A crash, a blank result or a stub would match unrelated flaws.
        if (
            not failed_call
            or failed_call.outcome.fault
            or _is_blank(failed_call.value)
            or is_placeholder(trial)
        ):
            return None
        calls = [call for call in trial.calls if not call.outcome.fault]
        return self.fewest(lambda flawed: behaves_like(trial, flawed, calls))

    def fewest(self, fits: Callable[[Function], object]) -> tuple[str, str] | None:
        """Return the names and texts of the fewest flaws whose model `fits` accepts, or None."""
        for count in range(1, self._max_flaw_count + 1):
            for flaw_subset in itertools.combinations(self._flaws, count):
                if any(
                    fits(partial(self._model, **options)) for options in _combine_forms(flaw_subset)
                ):
                    text = StaticText(" ".join(flaw.text for flaw in flaw_subset))
                    return "+".join(flaw.name for flaw in flaw_subset), text
        return None


def _combine_forms(flaws: Sequence[Flaw]) -> Iterator[dict[str, Any]]:
    """Yield the options for each way to have all `flaws`. No two may set the same option."""
    for forms in itertools.product(*(flaw.forms for flaw in flaws)):
        options = {name: value for form in forms for name, value in form.items()}
        if len(options) == sum(map(len, forms)):
            yield options


def _is_blank(result: Any) -> bool:
    return result is None or (isinstance(result, np.ndarray) and not result.any())
