"""Notebook 19.5: control variates.

The notebook's variables are named for a standard deviation, but its text asks for a variance.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from udl_exercises.ch19.spread import (
    ESTIMATE_COUNT,
    SAMPLE_POOL,
    create_spread_check,
    generate_sample_size_cases,
)
from udl_grader import Cells, Exercise, Worksheet
from udl_solutions import Array
from udl_solutions.ch19 import variates as ref

worksheet = Worksheet(
    "19.5",
    "Control variates",
    chapter="ch19",
    not_graded="The closing experiment with other sample sizes and correlations.",
)


def probe_with_sampler(
    answer: Callable[..., Any],
    n_estimate: int,
    N: int,
    correlation: float,
    means: tuple[float, float],
) -> Any:
    """Call `answer` with a sampler that has the given `correlation` and `means` of a and b.

    The notebook suggests other correlations. The sampler ignores the one that the answer passes, so
    that those experiments pass. An answer that makes fewer estimates is run repeatedly and its
    results are averaged, so that sampling noise cannot decide its verdict.
    """
    sample_count = 0

    def get_samples(n_samples: int, correlation_coeff: float = 0.8) -> object:
        nonlocal sample_count
        a, noise = np.random.normal(size=(2, 1, n_samples))
        sample_count += a.size
        return means[0] + a, means[1] + correlation * a + (1 - correlation**2) ** 0.5 * noise

    results = [answer(get_samples, n_estimate, N)]
    while N < sample_count < n_estimate * N and len(results) < 20:
        results.append(answer(get_samples, n_estimate, N))
    try:
        return [np.mean(part, axis=0) for part in zip(*results, strict=True)]
    except (TypeError, ValueError):
        return results[0]


def compute_estimate_moments(samples: Array, N: int) -> tuple[float, float]:
    """Return the mean and the variance of the averages of each `N` consecutive samples."""
    estimates = samples.reshape(-1, N).mean(axis=1)
    return estimates.mean(), estimates.var()


def add_estimator_exercise(
    reference: Callable[..., Any],
    variable_suffix: int,
    correlation: float,
    accepted_variances: list[float],
    mistake_variances: dict[str, float],
    **options: Any,
) -> Exercise:
    """Add the exercise for one estimator with its common mistakes, and return it."""
    exercise = Exercise(
        worksheet,
        reference,
        lambda rng: generate_sample_size_cases(rng, correlation),
        returns=f"mean_of_estimator_{variable_suffix} std_of_estimator_{variable_suffix}",
        cells=Cells(),
        probe=probe_with_sampler,
        placeholder=-1,
        checks=[create_spread_check(correlation, accepted_variances, mistake_variances)],
        **options,
    )
    exercise.equivalent("estimates.std()", because="the task accepts the deviation too")

    @exercise.mistake
    def not_averaged(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
        """This is the spread of single samples. Average each group of N samples first, and then
        measure how those averages vary."""
        return reference(get_samples, n_estimate * N, 1)

    @exercise.mistake
    def summed(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
        """The spread grows with N, as that of a sum does. Each estimate is a mean."""
        mean, variance = reference(get_samples, n_estimate, N)
        return N * mean, N**2 * variance

    return exercise


standard_estimate = add_estimator_exercise(
    ref.standard_estimator,
    1,
    0,  # With the notebook's correlation, averaging b too would hardly change the result.
    [1],
    {"spread_of_the_grand_mean": 1 / ESTIMATE_COUNT, "b_averaged_too": 0.5},
    provided=dict(zip("ab", SAMPLE_POOL, strict=True)),
    hints=[
        "One estimate is the mean of N samples of a. Collect n_estimate of them.",
        "Then take the mean and the variance of that collection.",
    ],
)


@standard_estimate.mistake
def spread_of_the_grand_mean(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
    """The spread is n_estimate times too small, as for the mean of all the estimates. The task
    asks how much single estimates vary."""
    mean, variance = ref.standard_estimator(get_samples, n_estimate, N)
    return mean, variance / n_estimate


@standard_estimate.mistake
def b_averaged_too(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
    """The spread is that of the average of a and b together. get_samples returns both, and this
    estimator uses a alone."""
    return compute_estimate_moments(np.mean(get_samples(n_estimate * N), axis=0), N)


@standard_estimate.mistake
def b_for_a(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
    """You average b. get_samples returns a first and b second, and this estimator uses a."""
    return compute_estimate_moments(get_samples(n_estimate * N)[1], N)


controlled_estimate = add_estimator_exercise(
    ref.control_variate_estimator,
    2,
    0.8,
    # a - b, and a - 0.8 b, which has the best coefficient that the equation allows.
    [0.4, 0.36],
    {"drawn_apart": 2, "control_unused": 1, "control_added": 3.6},
    equation="19.49",
    hints=[
        "Proceed as for the standard estimator, with a - b in place of a.",
        "a and b are correlated only if they come from the same call of get_samples.",
    ],
)


@controlled_estimate.mistake
def drawn_apart(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
    """The spread is that of independent a and b. They are correlated only if they come from the
    same call of get_samples, and remain paired."""
    return compute_estimate_moments(
        get_samples(n_estimate * N)[0] - get_samples(n_estimate * N)[1], N
    )


@controlled_estimate.mistake
def control_unused(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
    """The spread is still that of the standard estimator. Average the differences a - b."""
    return ref.standard_estimator(get_samples, n_estimate, N)


@controlled_estimate.mistake
def difference_reversed(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
    """You average b - a, which estimates minus the mean of a. The notebook hides this, because its
    a has mean 0. Average a - b."""
    mean, variance = ref.control_variate_estimator(get_samples, n_estimate, N)
    return -mean, variance


@controlled_estimate.mistake
def control_added(get_samples: ref.Sampler, n_estimate: int, N: int) -> Any:
    """The spread is that of a + b. The noise that they share cancels only in their difference."""
    return compute_estimate_moments(np.add(*get_samples(n_estimate * N)), N)
