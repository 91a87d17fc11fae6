"""Checks the mean and the spread of the estimates in notebook 19.5."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.shared.retry_check import EitherOnError
from udl_grader import (
    Case,
    Cases,
    Check,
    Rng,
    Trial,
    Wrong,
    array,
    declare_kind,
    items,
    require,
    require_mean,
    require_variance,
)
from udl_solutions import Array

ESTIMATE_COUNT = 2000
SAMPLE_SIZES = 5, 20
"""A variance and a standard deviation can be distinguished only by how they change with N."""
TEXT_SAMPLE_SIZE = 10
"""The N in the notebook's text. Its global `a` has exactly this many samples for each estimate."""
HARD_CODED_SIZES = 5, TEXT_SAMPLE_SIZE, max(SAMPLE_SIZES)
"""The N in the notebook's code, in its text, and in an even split of `SAMPLE_POOL`."""
SHIFTED_MEANS = 8.0, 2.0
"""Means of a and b that show which of them an estimate uses, and with which sign."""


def _create_sample_pool() -> Array:
    a, noise = np.random.default_rng(0).normal(size=(2, 1, ESTIMATE_COUNT * max(SAMPLE_SIZES)))
    return np.array([a, 0.8 * a + 0.6 * noise])


SAMPLE_POOL = _create_sample_pool()
"""The globals `a` and `b`, which replace the ten million samples that an earlier cell defines."""


def _create_case(
    rng: Rng, N: int, correlation: float, pool_width: int, means: Sequence[float] = (0.0, 0.0)
) -> Case:
    """Return a case whose globals `a` and `b` have `pool_width` samples for each estimate."""
    a, b = SAMPLE_POOL[..., rng.permutation(ESTIMATE_COUNT * pool_width)]
    sample_globals = {"a": means[0] + a, "b": means[1] + b}
    return Case(ESTIMATE_COUNT, N, correlation, tuple(means), globals=sample_globals)


def generate_sample_size_cases(rng: Rng, correlation: float) -> list[Case]:
    """Return a case for each of `SAMPLE_SIZES`."""
    return [_create_case(rng, N, correlation, max(SAMPLE_SIZES)) for N in SAMPLE_SIZES]


def _generate_text_size_cases(rng: Rng, correlation: float) -> list[Case]:
    return [_create_case(rng, TEXT_SAMPLE_SIZE, correlation, TEXT_SAMPLE_SIZE) for _ in range(2)]


def _read_mean_and_spread(trial: Trial, result: Any) -> list[float]:
    names = trial.exercise.returns
    parts = zip(items(result, names), names, strict=True)
    return [float(array(part, (), name)) for part, name in parts]


def is_consistent_spread(spreads: Sequence[float], variances: Array) -> bool:
    """Return whether `spreads` all estimate `variances`, or all estimate their square roots."""
    for power in 1, 2:
        try:
            for spread, variance in zip(spreads, variances, strict=True):
                require(spread > 0, "")
                require_variance(np.full(ESTIMATE_COUNT, spread) ** (power / 2), variance, "")
        except Wrong:
            continue
        return True
    return False


def require_spread(
    trial: Trial,
    cases: Cases | None,
    accepted_variances: Sequence[float],
    mistake_variances: Mapping[str, float],
) -> None:
    """Raise `Wrong` unless the two `cases` give estimates with mean 0 and an accepted spread."""
    calls, results = zip(
        *((call, _read_mean_and_spread(trial, call.value)) for call in trial.results(cases)),
        strict=True,
    )
    means, spreads = zip(*results, strict=True)
    sizes = np.array([call.case.args[1] for call in calls])
    require(
        all(means) and results[0] != results[1],
        "The result does not come from random samples. Draw samples, and compute the result from "
        "them.",
    )
    used_sizes = next(
        (
            candidate_sizes
            for candidate_sizes in (sizes, *(np.full_like(sizes, N) for N in HARD_CODED_SIZES))
            for variance in accepted_variances
            if is_consistent_spread(spreads, variance / candidate_sizes)
        ),
        None,
    )
    variance = accepted_variances[0]
    if used_sizes is None:
        mistake_spreads = {name: value / sizes for name, value in mistake_variances.items()}
        mistake_spreads |= {"not_averaged": variance + 0 * sizes, "summed": variance * sizes}
        matches = (name for name, v in mistake_spreads.items() if is_consistent_spread(spreads, v))
        actual = " and ".join(f"{spread:.3g}" for spread in spreads)
        expected = " and ".join(f"{variance / size:.3g}" for size in sizes)
        raise Wrong(
            f"With N = {sizes[0]} and {sizes[1]}, {trial.exercise.returns[1]} is {actual}. "
            f"Expected about {expected}, or their square roots.",
            mistake=next(matches, ""),
        )
    for mean, size in zip(means, used_sizes, strict=True):
        require_mean([mean], 0, (variance / size / ESTIMATE_COUNT) ** 0.5, "The estimates")
    if used_sizes is not sizes:
        trial.remark("The number of samples in each average does not follow N. Use N for it.")


def require_estimate_of_a(trial: Trial, correlation: float) -> None:
    """Raise `Wrong` if, with `SHIFTED_MEANS`, the answer estimates the mean of b or of -a.

    The notebook's variables both have mean 0, which hides these mistakes. Any other result is
    accepted, because an answer may draw its own samples or rely on that mean.
    """

    def generate_cases(rng: Rng) -> list[Case]:
        return [_create_case(rng, TEXT_SAMPLE_SIZE, correlation, TEXT_SAMPLE_SIZE, SHIFTED_MEANS)]

    with trial.checkpoint():
        try:
            call = next(trial.results(generate_cases))
            mean, _ = _read_mean_and_spread(trial, call.value)
        except Wrong:
            return
    a_mean, b_mean = SHIFTED_MEANS
    is_reversed = mean < -a_mean / 2
    if is_reversed or abs(mean - b_mean) < 0.25:
        trial.current = call
        raise Wrong(
            f"When a has mean {a_mean:g} and b has mean {b_mean:g}, {trial.exercise.returns[0]} "
            f"is {mean:.3g}. Expected a value that follows the mean of a.",
            mistake="difference_reversed" if is_reversed else "b_for_a",
        )


def create_spread_check(
    correlation: float, accepted_variances: Sequence[float], mistake_variances: Mapping[str, float]
) -> Check:
    """Return a check of the estimates, for a sampler with the given `correlation`.

    Each variance is that of one sample of the averaged quantity. `mistake_variances` is keyed by
    the name of the mistake.
    """

    def create_check(cases: Cases | None) -> Check:
        return lambda trial: require_spread(trial, cases, accepted_variances, mistake_variances)

    check_spread = EitherOnError(
        create_check(None),
        create_check(partial(_generate_text_size_cases, correlation=correlation)),
        "ValueError",
        f"Your code works only if a has exactly {TEXT_SAMPLE_SIZE} samples for each estimate. "
        "Call get_samples to support any N.",
    )

    @declare_kind("check")
    def check_estimates(trial: Trial) -> None:
        check_spread(trial)
        require_estimate_of_a(trial, correlation)

    return check_estimates
