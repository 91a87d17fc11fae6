"""Compares an answer's samples with the reference's, for distributions with no closed form."""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from udl_grader import Case, Trial, Wrong, array, declare_kind, is_close, items
from udl_solutions import Array

_MIN_SAMPLE_COUNT = 20
"""Fewer samples than this are not tested, because no difference would be significant."""
_PILOT_SAMPLE_COUNT = 16_000
"""The number of samples from which the test regions are chosen."""
_REFERENCE_SAMPLE_COUNT = 30_000
"""The number of samples that the answer's samples are compared with."""
_BINS_PER_AXIS = {1: 40, 2: 14}
"""Maps the number of variables to the number of bins along each axis."""
_FALSE_FAILURE_PROBABILITY = 1e-8
_MAX_DIAGNOSIS_TOLERANCE = 0.07
"""Above this tolerance no mistake is named, because it could match samples with another cause."""


def read_samples(trial: Trial, value: Any, count: int) -> Array:
    """Return a sampler's result as an array with one row for each returned variable."""
    names = trial.exercise.returns or [""]
    parts = items(value, names) if names[1:] else [value]
    return np.array([array(part, [count], name) for part, name in zip(parts, names, strict=True)])


def replays(trial: Trial, function: Callable[..., Any]) -> bool:
    """Return whether `function` reproduces every call so far, from the same random numbers."""
    try:
        return all(is_close(call.value, trial.replay(function, call)) for call in trial.calls)
    except Exception:  # a mistake may raise on some inputs
        return False


@declare_kind("drawn_like_the_reference")
def check_sampler_distribution(trial: Trial) -> None:
    """Check the distribution of a sampler whose first parameter is the number of samples."""
    for call in trial.results():
        require_reference_distribution(trial, read_samples(trial, call.value, call.case.args[0]))


def require_reference_distribution(trial: Trial, draws: Array) -> None:
    """Require the current call's `draws` to follow the reference's distribution, or a variant's.

    The test compares the fractions of both samples in several regions, with a tolerance from
    Hoeffding's inequality. For each mistake, one region is where its density is too high.
    """
    exercise, call = trial.exercise, trial.current
    assert call
    sample_count, variable_count = draws.shape[1], len(draws)
    if sample_count < _MIN_SAMPLE_COUNT:
        return

    def draw_samples(sampler: Callable[..., Any], size: int) -> Array:
        case = Case(size, *call.case.args[1:], globals=call.case.globals)
        resized_call = call._replace(case=case, seed=(call.seed + size) % 2**32)
        return np.reshape(trial.replay(sampler, resized_call), (variable_count, -1))

    def estimate_fractions(sampler: Callable[..., Any], size: int = _PILOT_SAMPLE_COUNT) -> Array:
        return grid.compute_fractions(draw_samples(sampler, size))

    # Separate pilot samples define the regions, because the bound assumes fixed regions.
    grid = _QuantileGrid(draw_samples(exercise.reference, _PILOT_SAMPLE_COUNT))
    mistake_fractions = {mistake: estimate_fractions(mistake) for mistake in exercise.mistakes}
    correct_fractions = [grid.pilot_fractions, *map(estimate_fractions, trial.variants)]
    regions = grid.build_region_masks(correct_fractions, [*mistake_fractions.values()])
    actual = grid.compute_fractions(draws)
    log_bound = math.log(2 * len(regions) / _FALSE_FAILURE_PROBABILITY)
    tolerance = math.sqrt(log_bound / 2 * (1 / sample_count + 1 / _REFERENCE_SAMPLE_COUNT))

    def compute_errors(expected: Array) -> Array:
        differences: Array = regions @ (actual - expected)
        return np.abs(differences)

    def matches_sampler(sampler: Callable[..., Any], max_error: float) -> bool:
        expected = estimate_fractions(sampler, _REFERENCE_SAMPLE_COUNT)
        return bool(compute_errors(expected).max() <= max_error)

    if matches_sampler(exercise.reference, tolerance):
        return
    for variant in trial.variants:
        if matches_sampler(variant, tolerance):
            if remark := inspect.getdoc(variant):
                trial.remark(" ".join(remark.split()))
            return
    worst_region = regions[compute_errors(grid.pilot_fractions).argmax()]
    nearest_mistake = min(
        mistake_fractions, key=lambda mistake: compute_errors(mistake_fractions[mistake]).max()
    )
    mistake_name = ""
    if tolerance < _MAX_DIAGNOSIS_TOLERANCE and matches_sampler(nearest_mistake, tolerance / 2):
        mistake_name = nearest_mistake.__name__
    raise Wrong(
        f"The samples do not follow the model's distribution: {worst_region @ actual:.0%} of "
        f"{sample_count} are in one region, expected {worst_region @ grid.pilot_fractions:.0%}.",
        mistake=mistake_name,
    )


class _QuantileGrid:
    """A grid whose cell boundaries are the quantiles of `pilot_samples` along each axis."""

    def __init__(self, pilot_samples: Array) -> None:
        variable_count, sample_count = pilot_samples.shape
        bin_count = _BINS_PER_AXIS[variable_count]
        self._shape = (bin_count,) * variable_count
        self._edges = np.sort(pilot_samples)[:, sample_count * np.arange(1, bin_count) // bin_count]
        self.pilot_fractions = self.compute_fractions(pilot_samples)

    def compute_fractions(self, samples: Array) -> Array:
        """Return the fraction of `samples` in each cell, as a flat array."""
        bin_indices = tuple(map(np.searchsorted, self._edges, samples))
        cell_indices = np.ravel(np.ravel_multi_index(bin_indices, self._shape))
        counts: Array = np.bincount(cell_indices, minlength=math.prod(self._shape))
        return counts / len(cell_indices)

    def build_region_masks(
        self, correct_fractions: Sequence[Array], mistake_fractions: Sequence[Array]
    ) -> Array:
        """Return one mask over the cells in each row.

        A mask selects the cells on one side of a grid line, the cells above a density threshold,
        or the cells where a mistake has a higher density than a correct sampler.
        """
        bin_indices = np.indices(self._shape).reshape(len(self._shape), -1)
        half_spaces = [axis < edge for axis in bin_indices for edge in range(1, self._shape[0])]
        dense_regions = [
            correct > threshold
            for correct in correct_fractions
            for threshold in np.quantile(correct, [0.2, 0.4, 0.6, 0.8])
        ]
        oversampled_regions = [
            mistake > correct for correct in correct_fractions for mistake in mistake_fractions
        ]
        return np.array([*half_spaces, *dense_regions, *oversampled_regions], float)
