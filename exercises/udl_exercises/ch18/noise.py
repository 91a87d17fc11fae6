"""Checks the noise that a diffusion step adds, and defines the common mistakes in it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from udl_grader import (
    Exercise,
    Wrong,
    normal_cdf,
    require_distribution,
    require_mean,
    require_variance,
)
from udl_solutions import Array

NoiseSampler = Callable[[int, float], Any]
"""Returns the noise for a given sample count and expected standard deviation."""
Function = Callable[..., Any]

BETA = 0.01511
ROUNDING_TOLERANCE = 1e-4
_MIN_DIAGNOSIS_SAMPLE_COUNT = 100
"""Fewer samples than this are consistent with too many mistakes to diagnose one."""


def sample_normal_noise(sample_count: int, deviation: float) -> Array:
    return deviation * np.random.normal(size=sample_count)


def no_noise(sample_count: int, deviation: float) -> float:
    """No noise is added, so the step is not random at all."""
    return 0.0


def shared_noise(sample_count: int, deviation: float) -> float:
    """All the samples get the same noise. Each sample needs its own noise: pass a size to the
    random function."""
    return deviation * np.random.normal()


def uniform_noise(sample_count: int, deviation: float) -> Array:
    """The noise is uniform and never negative. It should come from a normal distribution."""
    return deviation * np.random.rand(sample_count)


def unscaled_noise(sample_count: int, deviation: float) -> Array:
    """The noise has standard deviation 1 for every input. Scale it to the standard deviation of the
    step."""
    return sample_normal_noise(sample_count, 1)


def noise_scaled_by_variance(sample_count: int, deviation: float) -> Array:
    """The noise is scaled by the variance that it should have. Scale by the standard deviation."""
    return sample_normal_noise(sample_count, deviation**2)


def noise_scaled_by_root(sample_count: int, deviation: float) -> Array:
    """The noise is scaled by the square root of its standard deviation, as if that were a
    variance."""
    return sample_normal_noise(sample_count, math.sqrt(deviation))


def noise_added_twice(sample_count: int, deviation: float) -> Array:
    """The noise has twice the variance that it should, as when it is added in two places."""
    return sample_normal_noise(sample_count, deviation) + sample_normal_noise(
        sample_count, deviation
    )


NOISE_MISTAKES = [
    no_noise,
    shared_noise,
    uniform_noise,
    unscaled_noise,
    noise_scaled_by_variance,
    noise_scaled_by_root,
    noise_added_twice,
]


def add_mistake_from(exercise: Exercise, faulty_part: Function, answer: Function) -> None:
    """Add the wrong `answer` to `exercise`, with the name and docstring of `faulty_part`."""
    exercise.add_mistake(faulty_part.__name__, faulty_part.__doc__ or "", answer)


def add_noise_mistakes(
    exercise: Exercise,
    create_answer: Callable[[NoiseSampler], Function],
    mistakes: Sequence[NoiseSampler] = NOISE_MISTAKES,
) -> None:
    """Add to `exercise` the wrong answer that `create_answer` builds from each noise mistake."""
    for mistake in mistakes:
        add_mistake_from(exercise, mistake, create_answer(mistake))


def is_satisfied(requirement: Function, *args: Any) -> bool:
    """Return whether `requirement(*args)` returns without raising `Wrong`."""
    try:
        requirement(*args)
    except Wrong:
        return False
    return True


def require_normal(values: Array, deviation: float, description: str) -> None:
    """Raise `Wrong` unless `values` are normal with mean 0 and standard deviation `deviation`."""
    require_mean(values, 0, deviation, description)
    require_variance(values, deviation**2, description)
    require_distribution(values, lambda value: normal_cdf(value / deviation), description)


def require_noise(values: Array, deviation: float, description: str) -> None:
    """Call `require_normal`, and diagnose a failure independently of the random generator."""
    try:
        require_normal(values, deviation, description)
    except Wrong as wrong:
        raise Wrong(str(wrong), mistake=diagnose_noise(values, deviation)) from None


def diagnose_noise(values: Array, deviation: float) -> str:
    """Return the name of the only noise mistake that gives such `values`, or an empty string."""
    if len(values) < _MIN_DIAGNOSIS_SAMPLE_COUNT:
        return ""
    if np.ptp(values) < 1e-9:
        return (no_noise if abs(values[0]) < 1e-9 else shared_noise).__name__
    scales = {
        unscaled_noise: 1.0,
        noise_scaled_by_variance: deviation**2,
        noise_scaled_by_root: math.sqrt(deviation),
        noise_added_twice: math.sqrt(2) * deviation,
    }
    matches = [
        mistake
        for mistake, scale in scales.items()
        if scale and is_satisfied(require_normal, values, scale, "")
    ]
    if deviation and is_satisfied(
        require_distribution, values / deviation, lambda u: u.clip(0, 1), ""
    ):
        matches.append(uniform_noise)
    return matches[0].__name__ if len(matches) == 1 else ""
