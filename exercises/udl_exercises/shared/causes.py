"""Helpers that diagnose a failure when no named mistake reproduces the results exactly."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from udl_grader import Cause, Trial, Wrong, behaves_like
from udl_solutions import Array

Variances = Mapping[str, Callable[[int, int], float]]
"""Maps a mistake's name to the weight variance that it gives, from (n_inputs, n_outputs)."""

_MIN_WEIGHT_COUNT = 4000
"""The number of weights that a layer needs for a reliable estimate of their variance."""
_VARIANCE_RTOL = 0.12


@contextmanager
def attribute_failure_to(mistake: str) -> Iterator[None]:
    """Set `mistake` as the cause of any `Wrong` that the block raises."""
    try:
        yield
    except Wrong as failure:
        failure.mistake = mistake
        raise


def match_mistake_within(atol: float) -> Cause:
    """Return a cause that names the first mistake whose results match the answer's within `atol`.

    Use it where a correct answer may be approximate, because a wrong answer may then be too.
    """

    def diagnose_approximate_mistake(trial: Trial) -> str:
        for mistake in trial.exercise.mistakes:
            if behaves_like(trial, mistake, atol=atol):
                return mistake.__name__
        return ""

    return diagnose_approximate_mistake


def find_variance_mistake(weights: Sequence[Array], variances: Variances) -> str:
    """Return the name of the mistake that explains the variance of every large layer, or ""."""
    large_layers = [Omega for Omega in weights if Omega.size >= _MIN_WEIGHT_COUNT]
    if not large_layers:
        return ""
    for name, compute_variance in variances.items():
        ratios = [np.var(Omega) / compute_variance(*Omega.shape[::-1]) for Omega in large_layers]
        if all(abs(ratio - 1) < _VARIANCE_RTOL for ratio in ratios):
            return name
    return ""
