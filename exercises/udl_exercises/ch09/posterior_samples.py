"""A check of two samples from a multivariate normal distribution.

Seeded code may return the same numbers on every call, so the test uses one call with many
dimensions. The dimensions are strongly correlated, which exposes any other covariance.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from udl_grader import (
    Case,
    Cases,
    Rng,
    Trial,
    Wrong,
    array,
    declare_kind,
    items,
    normal_cdf,
    require,
    require_distribution,
    require_frequencies,
    require_variance,
)
from udl_solutions import Array

SAMPLE_NAMES = "phi_sample1", "phi_sample2"
WRONG_NOISE_TRANSFORMS: dict[str, Callable[[Array], Array]] = {
    "correlations_ignored": lambda covariance: np.diag(np.diag(covariance) ** 0.5),
    "variances_as_deviations": lambda covariance: np.diag(np.diag(covariance)),
    "covariance_as_deviation": lambda covariance: covariance,
}
"""For each mistake, the matrix by which it multiplies standard normal numbers."""


def create_posterior_case_generator(n_parameters: int, mean_shape: Sequence[int]) -> Cases:
    """Return a case generator for a posterior over `n_parameters`, whose mean has `mean_shape`."""

    def generate_posterior_cases(rng: Rng) -> list[Case]:
        indices, scales = np.arange(n_parameters), rng.uniform(40, 120, n_parameters)
        covariance = np.outer(scales, scales) * (0.999**indices)[np.abs(indices[:, None] - indices)]
        mean = rng.normal(0, 200, n_parameters).reshape(mean_shape)
        # An answer that recomputes the posterior must get the same mean and covariance.
        case_globals = {"compute_param_mean_covar": lambda *_, **__: (mean, covariance)}
        return [Case(mean, covariance, n_parameters - 1, globals=case_globals)]

    return generate_posterior_cases


# A notebook's answer has to support only the shape that the student gave the mean.
LARGE_CASES = (
    create_posterior_case_generator(160, [-1]),
    create_posterior_case_generator(160, [-1, 1]),
)
NOTEBOOK_SIZE_CASES = (
    create_posterior_case_generator(6, [-1]),
    create_posterior_case_generator(6, [-1, 1]),
)


@declare_kind("from_the_posterior")
def check_posterior_samples(trial: Trial) -> None:
    """Require two independent samples from the posterior, for a flat or a column mean.

    The weaker test on six parameters applies only to an answer that cannot handle more.
    """
    read_failures, distribution_failures = [], []
    for case_generators in LARGE_CASES, NOTEBOOK_SIZE_CASES:
        for cases in case_generators:
            try:
                call = next(trial.results(cases))
                mean, covariance, _ = call.case.args
                samples = _read_samples(call.value, len(mean))
            except Wrong as wrong:
                read_failures.append((wrong, trial.current))
                continue
            try:
                _require_normal(samples, mean, covariance)
            except Wrong as wrong:
                if case_generators is LARGE_CASES and not wrong.mistake:
                    wrong.mistake = _find_transform_mistake(
                        np.array(samples) - mean.ravel(), covariance
                    )
                distribution_failures.append((wrong, trial.current))
                continue
            trial.current = None
            if case_generators is NOTEBOOK_SIZE_CASES:
                trial.remark(
                    "The code works only for five hidden units. Take the size from n_hidden."
                )
            return
        if distribution_failures:
            break
    first_failure, trial.current = (distribution_failures or read_failures)[0]
    raise first_failure


def _read_samples(result: Any, n_parameters: int) -> list[Array]:
    """Return the two samples in `result`, each as an array of `n_parameters` entries."""
    parts = zip(items(result, SAMPLE_NAMES), SAMPLE_NAMES, strict=True)
    return [array(part, [n_parameters], name) for part, name in parts]


def _require_normal(samples: list[Array], mean: Array, covariance: Array) -> None:
    """Require that the two `samples` are independent and normal with `mean` and `covariance`."""
    require(
        not np.array_equal(samples[0], samples[1]),
        "The two samples are identical, expected independent samples.",
        "mean_for_a_draw" if np.allclose(samples[0], mean.ravel()) else "one_draw_twice",
    )
    # For correct samples, these are independent standard normal numbers.
    first, second = np.linalg.solve(np.linalg.cholesky(covariance), (samples - mean.ravel()).T).T
    description = (
        "After subtracting phi_mean and removing the correlations and scale of phi_covar, the"
    )
    require_variance([first, second], 1, f"{description} samples")
    require_distribution([first, second], normal_cdf, f"{description} samples")
    # Uniform numbers of variance 1 pass the tests above, but never exceed the square root of 3.
    require_frequencies(
        np.sum(np.abs([first, second]) > 1.74),
        2 * len(first),
        2 * normal_cdf(-1.74),
        f"{description} share of the samples outside the range from -1.74 to 1.74",
    )
    require_variance(first - second, 2, f"{description} differences between the two samples")


def _find_transform_mistake(deviations: Array, covariance: Array) -> str:
    """Return the mistake whose noise transform explains `deviations` from the mean, or ""."""
    for name, get_transform in WRONG_NOISE_TRANSFORMS.items():
        noise = np.linalg.solve(get_transform(covariance), deviations.T)
        with suppress(Wrong):
            require_variance(noise, 1, "")
            require_variance(noise[::2] - noise[1::2], 2, "")
            return name
    return ""
