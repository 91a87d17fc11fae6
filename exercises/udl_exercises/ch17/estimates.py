"""Checks Monte Carlo estimates: averages of a function of standard normal noise."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from udl_grader import Case, Rng, Trial, Wrong, array, behaves_like, require, require_frequencies
from udl_solutions import Array

_SMALL_SAMPLE_COUNTS = 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144
_LARGE_SAMPLE_COUNT = 20_000
_SINGLE_SAMPLE_CALL_COUNT = 300
_NOISE_GRID = np.linspace(-8, 8, 3201)
"""A standard normal sample is outside this range with a probability of about 1e-15."""
_NOISE_PROBABILITIES = np.exp(-(_NOISE_GRID**2) / 2) / np.exp(-(_NOISE_GRID**2) / 2).sum()
_LOG_INVERSE_FALSE_FAILURE_RATE = math.log(1e10)
_QUANTILE_LEVELS = np.linspace(0.05, 0.95, 19)
_MIN_QUANTILE_MAGNITUDE = 1e-3
"""Rounding can move many terms across a quantile that is closer to zero than this."""


class EstimateCheck:
    """Checks an answer that takes some parameters and a sample count, and averages one term.

    `compute_term(epsilon, *parameters)` is the contribution of one standard normal sample.
    `generate_parameters(rng)` lists the parameters to test. Alternative estimators differ most at
    the last of them.
    """

    kind = "estimate"

    def __init__(
        self,
        compute_term: Callable[..., Array],
        generate_parameters: Callable[[Rng], Sequence[tuple[float, ...]]] = lambda rng: [()],
    ) -> None:
        self._compute_term, self._generate_parameters = compute_term, generate_parameters
        self.variant_terms: dict[Callable[..., Any], Callable[..., Array]] = {}
        """Maps each variant of the exercise to its own `compute_term`."""

    def generate_cases(self, rng: Rng) -> Iterator[Case]:
        """Return a case for each tuple of parameters and each small sample count."""
        return (
            Case(*parameters, sample_count)
            for parameters in self._generate_parameters(rng)
            for sample_count in _SMALL_SAMPLE_COUNTS
        )

    def __call__(self, trial: Trial) -> None:
        """Raise `Wrong` unless the estimates are distributed as the reference's or a variant's."""
        try:
            self._require_estimator(trial, trial.exercise.reference, self._compute_term)
        except Wrong:
            variant = next((v for v in trial.variants if self._matches_variant(trial, v)), None)
            if not variant:
                raise
            trial.remark(" ".join((inspect.getdoc(variant) or "").split()))

    def _matches_variant(self, trial: Trial, variant: Callable[..., Any]) -> bool:
        try:
            with trial.checkpoint():
                self._require_estimator(trial, variant, self.variant_terms[variant])
        except Wrong:
            return False
        return True

    def _require_estimator(
        self, trial: Trial, estimator: Callable[..., Any], compute_term: Callable[..., Array]
    ) -> None:
        """Raise `Wrong` unless the answer behaves as `estimator`, the mean of `compute_term`."""
        estimates = [_read_estimate(call.value) for call in trial.results()]
        # Most answers use the same random numbers as the estimator, and need no statistical test.
        if behaves_like(trial, estimator):
            return
        _reject_known_mistakes(trial, estimator)
        if len(set(estimates[: len(_SMALL_SAMPLE_COUNTS)])) == 1:
            trial.current = trial.calls[0]
            raise Wrong(
                "The result is the same for every n_samples. Expected an estimate from random "
                "samples."
            )
        for cases in None, self._generate_large_cases:
            for call in trial.results(cases):
                _require_within_tail_bound(
                    _read_estimate(call.value), compute_term, *call.case.args
                )
        terms, parameters = self._collect_terms(trial, estimator)
        _require_term_distribution(terms, compute_term(_NOISE_GRID, *parameters))

    def _generate_large_cases(self, rng: Rng) -> list[Case]:
        return [
            Case(*parameters, _LARGE_SAMPLE_COUNT) for parameters in self._generate_parameters(rng)
        ]

    def _generate_single_sample_cases(self, rng: Rng) -> list[Case]:
        return [Case(*self._generate_parameters(rng)[-1], 1)]

    def _generate_four_sample_cases(self, rng: Rng) -> list[Case]:
        return [Case(*self._generate_parameters(rng)[-1], 4)]

    def _generate_growing_cases(self, rng: Rng) -> list[Case]:
        parameters = self._generate_parameters(rng)[-1]
        return [Case(*parameters, count + 1) for count in range(_SINGLE_SAMPLE_CALL_COUNT)]

    def _collect_terms(
        self, trial: Trial, estimator: Callable[..., Any]
    ) -> tuple[Array, Sequence[float]]:
        """Return the answer's terms for independent samples, and the parameters that they are for.

        An answer that sets its own seed starts every call with the same samples. Its term for
        sample n is therefore the difference between its totals for n samples and for n - 1.
        """
        calls = list(trial.results(self._generate_single_sample_cases, _SINGLE_SAMPLE_CALL_COUNT))
        terms = np.array([_read_estimate(call.value) for call in calls])
        if np.ptp(terms):
            _require_equal_if_paired(trial, calls, estimator)
            # A single sample cannot show how several samples are combined.
            call_count = _SINGLE_SAMPLE_CALL_COUNT // 3
            four_sample_calls = list(trial.results(self._generate_four_sample_cases, call_count))
            _require_equal_if_paired(trial, four_sample_calls, estimator)
        else:
            trial.remark("The function sets its own seed, so every call uses the same samples.")
            calls = list(trial.results(self._generate_growing_cases))
            totals = [call.case.args[-1] * _read_estimate(call.value) for call in calls]
            terms = np.diff(totals, prepend=0)
        trial.current = calls[-1]
        return terms, calls[-1].case.args[:-1]


def _require_within_tail_bound(
    estimate: float, compute_term: Callable[..., Array], *args: Any
) -> None:
    """Raise `Wrong` if `estimate` is too far from the true mean for its sample count.

    This uses Chernoff's bound, because the terms have far heavier tails than a normal distribution.
    """
    *parameters, sample_count = args
    terms = compute_term(_NOISE_GRID, *parameters)[::4]
    probabilities = 4 * _NOISE_PROBABILITIES[::4]
    mean = probabilities @ terms
    variance = probabilities @ (terms - mean) ** 2
    tilts = (estimate - mean) / variance * 0.6 ** np.arange(-2, 25)[:, None]
    bounds = np.exp(tilts * (terms - estimate)) @ probabilities
    require(
        bounds.min() >= math.exp(-_LOG_INVERSE_FALSE_FAILURE_RATE / sample_count),
        f"The estimate is {estimate:.4g}, expected {mean:.4g} with a standard error of "
        f"{math.sqrt(variance / sample_count):.2g}.",
    )


def _require_term_distribution(terms: Array, grid_terms: Array) -> None:
    """Raise `Wrong` unless `terms` are distributed as `grid_terms`, the terms of `_NOISE_GRID`.

    Other estimators have the same mean, but a different distribution.
    """
    order = grid_terms.argsort()
    quantiles = np.interp(_QUANTILE_LEVELS, _NOISE_PROBABILITIES[order].cumsum(), grid_terms[order])
    for level, quantile in zip(_QUANTILE_LEVELS, quantiles, strict=True):
        if abs(quantile) > _MIN_QUANTILE_MAGNITUDE:
            require_frequencies(
                np.count_nonzero(terms <= quantile),
                len(terms),
                level,
                f"Samples that contribute a term of at most {quantile:.3g} to the average",
            )


def _read_estimate(value: Any) -> float:
    return float(array(value, []))


def _require_equal_if_paired(
    trial: Trial, calls: Sequence[Any], estimator: Callable[..., Any]
) -> None:
    """Raise `Wrong` if the estimates are correlated with, but not equal to, those of `estimator`.

    Correlated estimates come from the same samples, so this detects a bias that is smaller than the
    noise. Independent samples give a correlation of 0, with a standard error of at most 0.1.
    """
    actual = np.array([_read_estimate(call.value) for call in calls])
    expected = np.array([trial.replay(estimator, call) for call in calls])
    ranks = np.array([actual, expected]).argsort().argsort()
    errors = np.abs(actual - expected)
    if np.min(np.corrcoef(ranks)) > 0.8 and errors.mean() > 2e-3 * np.abs(expected).mean():
        trial.current = calls[worst_index := int(errors.argmax())]
        # Diagnosed here, because any edit that changed the samples would appear to fix the bias.
        raise _create_mismatch_error(
            actual[worst_index],
            expected[worst_index],
            mistake="small_bias",
            why="Your estimate is correlated with the correct one across calls, but differs from "
            "it. This is not sampling noise: check each term, and check that the average is "
            "unweighted.",
        )


def _create_mismatch_error(actual: float, expected: float, **diagnosis: Any) -> Wrong:
    message = f"The estimate is {actual:.6g}, expected {expected:.6g} for the same random samples."
    return Wrong(message, **diagnosis)


def _reject_known_mistakes(trial: Trial, estimator: Callable[..., Any]) -> None:
    """Raise `Wrong` if the answer equals a named mistake on the same samples.

    Such an answer needs no statistical test.
    """
    if any(behaves_like(trial, mistake) for mistake in trial.exercise.mistakes):
        for call in trial.results():
            actual = _read_estimate(call.value)
            expected = trial.replay(estimator, call)
            if not math.isclose(actual, expected, rel_tol=1e-4):
                raise _create_mismatch_error(actual, expected)
