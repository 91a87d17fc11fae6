"""Comparison of the claimed gradient of one array with numerical derivatives.

A random direction tests all entries at once. If it disagrees, bisection finds the entry with the
largest error, and the gradient is wrong only if that entry also disagrees on its own.
"""

import math
import statistics
from typing import NamedTuple

import numpy as np

from udl_grader.gradients.derivatives import SAFETY_FACTOR, Estimate, StepSweep
from udl_grader.gradients.directions import ArrayProbe, compute_rms
from udl_grader.gradients.objective import compute_norm
from udl_grader.gradients.trees import Array
from udl_grader.gradients.zeros import VARIATION_STEP, confirm_zero_gradient

RESIDUE_EPSILONS = 100
"""Cancellation can leave this many rounding errors of the largest term in a result."""
_QUICK_STEPS = 2e-6, 1e-7
"""The relative steps that usually confirm a float64 gradient without a sweep."""
_SMALL_ENTRY_STEPS = 1e-2, 1e-4
"""The same for small entries, which need larger steps to change the function."""
_DIRECTION_COUNT = 7
_MAX_SWEEP_COUNT = 400
"""The limit on the work for one array, which only an array with many exact kinks reaches."""
_MAX_ENTRYWISE_SIZE = 16


class Tolerances(NamedTuple):
    """The limits that decide between confirmed, wrong and undecided."""

    rtol: float
    """An entry is wrong if its measured error is more than this fraction of it."""
    array_rtol: float
    """An error below this fraction of the root mean square of its array is ignored."""
    norm_rtol: float
    """An array is confirmed if its error is less than this fraction of its norm."""
    epsilon: float
    """The machine epsilon of the claimed gradient."""
    residue: float
    """A claimed entry below this may be the rounding error of a true zero."""


class WrongEntry(Exception):
    """Ends the comparison of an array at an entry that is certainly wrong."""

    def __init__(self, index: int, measured: float) -> None:
        self.index, self.measured = index, measured


class ArrayComparison:
    """Compares `claimed` with the derivatives that `probe` measures."""

    def __init__(self, probe: ArrayProbe, claimed: Array, tolerances: Tolerances) -> None:
        self._probe, self._claimed, self._tolerances = probe, claimed.ravel(), tolerances
        self._rms = compute_rms(self._claimed)
        self._atol = tolerances.array_rtol * self._rms
        self._sensitivity = math.inf
        """The smallest error in one entry that the latest direction would have shown."""

    def confirm_gradient(self) -> bool:
        """Return True if the gradient is confirmed and False if undecided, or raise WrongEntry."""
        claimed, probe = self._claimed, self._probe
        if not np.isfinite(claimed).all():
            index = int(np.isfinite(claimed).argmin())
            estimate = probe.sweep_steps(np.array([index]), np.ones(1)).central
            raise WrongEntry(index, estimate.value if estimate.error_bound < math.inf else math.nan)
        is_residue = bool(np.abs(claimed).max() <= self._tolerances.residue)
        if is_residue and self._confirm_zero():
            return True
        if self._confirm_group(np.arange(claimed.size)):
            self._check_small_entries()
            return True
        if self._confirm_zero():
            return True
        # Single entries may be measurable where a direction crosses kinks.
        sample = np.linspace(0, claimed.size - 1, 5, dtype=int)
        for index in sorted({int(np.abs(claimed).argmax()), *sample.tolist()}):
            self._check_entry(index)
        return False

    def _confirm_zero(self) -> bool:
        """Return whether the gradient is rightly zero along two random directions."""
        residue = self._tolerances.residue
        return all(confirm_zero_gradient(self._probe, self._claimed, residue) for _ in range(2))

    def _confirm_group(self, indices: Array) -> bool:
        """Return whether the entries `indices` are confirmed, together or in smaller groups.

        Splitting by magnitude isolates entries at a kink, at the edge of the domain, or on another
        scale. It stops at the first entry that cannot be confirmed on its own.
        """
        norm = max(compute_norm(self._claimed[indices]), self._rms * math.sqrt(indices.size))
        max_error = self._tolerances.norm_rtol * norm
        if self._confirm_directions(indices, max_error):
            return True
        if indices.size == 1:
            self._sensitivity = math.inf
            return self._check_entry(int(indices[0])) < max_error
        if not max_error or self._probe.sweep_count > _MAX_SWEEP_COUNT:
            return False
        ordered = indices[np.abs(self._probe.values[indices]).argsort(kind="stable")]
        part_count = indices.size if indices.size <= _MAX_ENTRYWISE_SIZE else 2
        is_confirmed = all(map(self._confirm_group, np.array_split(ordered, part_count)))
        self._sensitivity = math.inf
        return is_confirmed

    def _confirm_directions(self, indices: Array, max_error: float) -> bool:
        """Return whether random directions show an error with a norm below `max_error`.

        A wrong gradient can agree along one direction by chance. So the less precise the agreement
        is, the more directions are required.
        """
        differences, chance, conflict_count = [], 1.0, 0
        for _ in range(_DIRECTION_COUNT):
            direction = self._probe.draw_direction(indices.size)
            difference, error_bound, has_conflict = self._compare_direction(indices, direction)
            conflict_count += has_conflict
            if not max_error or conflict_count > 1:
                return False
            chance *= (difference + error_bound) / max_error
            if chance < 1e-3 and not conflict_count and error_bound < max_error / 10:
                return True
            differences.append(max(difference, error_bound / 5))
            if sum(value > max_error / 2 for value in differences) > _DIRECTION_COUNT // 2:
                return False
            if error_bound > 30 * max_error and len(differences) == 1 == indices.size:
                return False
        if conflict_count > 1 or statistics.median(differences) > max_error / 2:
            return False
        return self._confirm_scale(indices, max_error)

    def _confirm_scale(self, indices: Array, max_error: float) -> bool:
        """Return whether a direction with the gradient's own signs agrees, in one of three tries.

        An error in the overall scale adds up along it, where a random direction averages it out.
        """
        claimed = self._claimed[indices]
        for _ in range(3):
            direction = np.sign(claimed) * np.abs(self._probe.draw_direction(indices.size))
            difference, _, has_conflict = self._compare_direction(indices, direction)
            tolerance = max(self._tolerances.norm_rtol * float(claimed @ direction), max_error)
            if difference <= tolerance / 4 and not has_conflict:
                return True
        return False

    def _compare_direction(self, indices: Array, direction: Array) -> tuple[float, float, bool]:
        """Return the difference along `direction`, its error bound, and whether they conflict.

        A conflict is a significant difference that could not be traced to one entry.
        """
        claimed, rtol = self._claimed[indices], self._tolerances.rtol
        expected, norm = float(claimed @ direction), compute_norm(claimed)
        negligible = max(rtol * norm / max(20 * math.sqrt(indices.size), 1000), self._atol / 20)
        unexplained = 0.0
        for step in _QUICK_STEPS:
            estimate = self._probe.estimate_derivative(indices, direction, step * self._probe.scale)
            if abs(estimate.value - expected) + estimate.error_bound < negligible:
                break
        else:
            sweep = self._probe.sweep_steps(indices, direction)
            estimate, unexplained = sweep.find_closest(expected), sweep.bound_error_below(expected)
            if unexplained > negligible:
                self._check_entry(self._find_worst_entry(indices, direction, sweep.central))
                self._check_entry(int(indices[np.abs(claimed).argmax()]))
        difference = abs(estimate.value - expected)
        self._sensitivity = 2 * (difference + SAFETY_FACTOR * estimate.error_bound)
        tolerance = rtol * max(abs(expected), norm) + self._atol * math.sqrt(indices.size)
        return difference, estimate.error_bound, unexplained > tolerance

    def _check_small_entries(self) -> None:
        """Test again, without the larger entries, those too small to have shown an error."""
        sizes = np.abs(self._claimed)
        limit = float(sizes.max())
        while limit and self._sensitivity > self._atol:
            limit = min(limit / 30, self._sensitivity / max(self._tolerances.rtol, 1e-16))
            (indices,) = (sizes <= limit).nonzero()
            if not indices.size:
                return
            direction = self._probe.draw_direction(indices.size)
            if self._agrees_within_rounding(indices, direction):
                return
            self._compare_direction(indices, direction)
            limit = float(sizes[indices].max())
            if limit < self._atol:
                return

    def _agrees_within_rounding(self, indices: Array, direction: Array) -> bool:
        """Return whether a large step agrees so closely that no sweep could do much better."""
        probe, expected = self._probe, float(self._claimed[indices] @ direction)
        for step in _SMALL_ENTRY_STEPS:
            estimate = probe.estimate_derivative(indices, direction, step * probe.scale)
            noise = probe.objective.rounding_error / estimate.step
            if estimate.error_bound < 30 * noise:
                return abs(estimate.value - expected) < 2 * noise
        return False

    def _find_worst_entry(self, indices: Array, direction: Array, estimate: Estimate) -> int:
        """Return the index of the entry that adds most to the error of `estimate`, by bisection."""
        error = estimate.value - float(self._claimed[indices] @ direction)
        while indices.size > 1:
            half = slice(indices.size // 2)
            measured = self._probe.estimate_derivative(
                indices[half], direction[half], estimate.step
            )
            half_error = measured.value - float(self._claimed[indices[half]] @ direction[half])
            if abs(half_error) < abs(error - half_error):
                half, half_error = slice(half.stop, None), error - half_error
            indices, direction, error = indices[half], direction[half], half_error
        return int(indices[0])

    def _check_entry(self, index: int) -> float:
        """Return a bound on the error of one entry, or raise `WrongEntry`."""
        claimed = float(self._claimed[index])
        sweep = self._probe.sweep_steps(np.array([index]), np.ones(1))
        measured = sweep.find_closest(claimed)
        if sweep.bound_error_below(claimed) > self._get_entry_tolerance(claimed, measured, sweep):
            central = sweep.central
            raise WrongEntry(index, (central if central.is_significant else measured).value)
        return sweep.bound_error(claimed)

    def _get_entry_tolerance(self, claimed: float, measured: Estimate, sweep: StepSweep) -> float:
        """Return the error that `rtol` and the rounding of the claimed gradient allow."""
        tolerances = self._tolerances
        variation = sweep.measure_variation(VARIATION_STEP * self._probe.scale)
        tolerance = tolerances.rtol * abs(measured.value) + self._atol
        tolerance += 4 * tolerances.epsilon * variation
        if not measured.is_significant and abs(claimed) <= tolerances.residue:
            tolerance += tolerances.residue
        return tolerance
