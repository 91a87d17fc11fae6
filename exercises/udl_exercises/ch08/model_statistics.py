"""Checks of the mean and standard deviation of models fitted to random datasets (notebook 8.2)."""

import itertools
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from udl_grader import Case, Rng, Trial, Wrong, array, declare_kind, items, require
from udl_solutions import Array
from udl_solutions.ch08 import trade_off as ref


def compute_rms(values: Array) -> float:
    """Return the root mean square of `values`."""
    return float(np.sqrt(np.mean(values**2)))


def estimate_model_deviation(n_data: int, n_hidden: int, sigma: float) -> float:
    """Return the expected RMS standard deviation of a least squares fit with noise `sigma`.

    The fit retains the noise in one dimension for each of its `n_hidden` + 1 parameters.
    """
    return float(sigma * np.sqrt((n_hidden + 1) / n_data))


@cache
def compute_best_fit(n_hidden: int) -> Array:
    """Return the predictions on the grid of `n_hidden` units fitted to noise-free data."""
    x = np.linspace(0, 1, 500)
    return ref.network(ref.GRID, *ref.fit_model_closed_form(x, ref.true_function(x), n_hidden))


def require_model_statistics(
    result: Any, n_data: int, n_datasets: int, n_hidden: int, sigma: float
) -> None:
    """Require a mean and a standard deviation that are consistent with the arguments.

    The tolerances accept ddof 0 or 1, and inputs that are uniformly random but not evenly spaced.
    """
    mean, std = items(result[:2] if type(result) is list else result, ["mean_model", "std_model"])
    mean = array(mean, ref.GRID.shape, "mean_model")
    if n_datasets == 1:  # with ddof=1 the deviation is NaN
        has_variance = isinstance(std, np.ndarray) and (std > 1e-3).any()
        require(
            not has_variance,
            "With one dataset, std_model should be zero. Check that you use n_datasets.",
        )
        return
    std = array(std, ref.GRID.shape, "std_model")
    expected_std = estimate_model_deviation(n_data, n_hidden, sigma)
    mean_error = compute_rms(mean - compute_best_fit(n_hidden))
    tolerance = 0.1 + 5 * expected_std / np.sqrt(n_datasets)
    require(
        mean_error < tolerance,
        f"The RMS difference between mean_model and the best fit of {n_hidden} units to "
        f"true_function is {mean_error:.2g}, expected below {tolerance:.2g}.",
    )
    require(compute_rms(std) > 1e-9, "std_model is zero, expected positive values.")
    if sigma > 1:  # with less noise, the sampled inputs cause most of the variance
        require(
            expected_std / 1.5 < compute_rms(std) < expected_std * 1.6,
            f"The RMS value of std_model is {compute_rms(std):.3g}, expected about "
            f"{expected_std:.3g}. It should be the standard deviation of fits to n_data points "
            "with noise sigma_func.",
        )


SKEWED_OFFSETS = 0, 0, 30
"""The offsets of the targets in consecutive datasets. Their mean is 10 and their median is 0."""


def generate_skewed_cases(rng: Rng) -> Iterator[Case]:
    """Yield a case whose `generate_data` adds `SKEWED_OFFSETS` to the targets, in turn."""
    offsets = itertools.cycle(SKEWED_OFFSETS)

    def generate_data(n_data: int, sigma_y: float = 0.3) -> tuple[Array, Array]:
        x, y = ref.generate_data(n_data, sigma_y, np.random.default_rng(0))
        return x, y + next(offsets)

    yield Case(30, 12, 3, 0.01, globals={"x_model": ref.GRID, "generate_data": generate_data})


@declare_kind("property")
def check_skewed_statistics(trial: Trial) -> None:
    """Require the mean and the standard deviation of fits, where other statistics differ from them.

    With normal noise, the median of the fits is close to their mean. An answer that samples its
    own data, or that needs another version of `generate_data`, is not tested.
    """
    try:
        with trial.checkpoint():
            (call,) = trial.results(generate_skewed_cases)
            mean, std = (array(part, ref.GRID.shape) for part in call.value[:2])
    except Wrong:
        return
    if std.mean() < 1:
        return
    offset = np.mean(mean - compute_best_fit(3))
    require(
        abs(offset - np.mean(SKEWED_OFFSETS)) < 0.5,
        "mean_model is not the mean of the fitted models.",
        "median_for_mean" if abs(offset) < 0.5 else "",
    )
    require(
        0.98 < std.mean() / np.std(SKEWED_OFFSETS) < 1.06,  # ddof=1 gives 1.044
        "std_model is not the standard deviation of the fitted models.",
    )


def diagnose_model_statistics(trial: Trial) -> str:
    """Return the name of the mistake that explains the first three calls, or "".

    Two low-noise calls identify the number of fitted units. A high-noise call identifies the
    statistic that is returned as the standard deviation.
    """
    calls = trial.calls[:3]
    require(len(calls) == 3, "")
    means, stds = zip(*(array(call.value, (2, len(ref.GRID))) for call in calls), strict=True)
    if compute_rms(means[1] - np.sin(2 * np.pi * ref.GRID)) < 0.15:
        return "data_from_a_sine"
    requested_widths = np.array([call.case.args[2] for call in calls[:2]])
    fitted_widths = [
        min(range(1, 16), key=lambda n: compute_rms(mean - compute_best_fit(n)))
        for mean in means[:2]
    ]
    for mean, width in zip(means, fitted_widths, strict=False):
        require(compute_rms(mean - compute_best_fit(width)) < 0.15, "")
    low_noise_std, _, high_noise_std = map(compute_rms, stds)
    n_data, _, n_hidden, sigma = calls[2].case.args
    root_ratio = compute_rms(np.sqrt(stds[2])) / estimate_model_deviation(n_data, n_hidden, sigma)
    findings = {
        "one_dataset_reused": high_noise_std < 1e-9,
        "default_noise": high_noise_std < 10 * low_noise_std,
        "variance_returned": low_noise_std < 3e-4 and 1 / 1.5 < root_ratio < 1.6,
        "one_unit_too_many": all(fitted_widths == requested_widths + 1),
        "fixed_capacity": fitted_widths[0] == fitted_widths[1],
    }
    return next(filter(findings.get, findings), "")
