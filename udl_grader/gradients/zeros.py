"""Confirmation of a gradient that is zero for a whole array.

No relative tolerance applies to zero, and a measured zero proves nothing if rounding hides the
function's change. So a zero needs one of four explanations: a stationary point, an inactive unit,
an invariance, or an unused parameter.
"""

import math

import numpy as np

from udl_grader.gradients.derivatives import StepSweep
from udl_grader.gradients.directions import ArrayProbe
from udl_grader.gradients.trees import SINGLE_EPSILON, Array

VARIATION_STEP = 0.05
"""The relative step over which the function's variation gives the scale for a zero."""


def confirm_zero_gradient(probe: ArrayProbe, claimed: Array, residue: float) -> bool:
    """Return whether the true gradient and `claimed` are both zero along a random direction.

    `residue` is the rounding error that the largest entries of the whole gradient can leave.
    """
    indices, direction = np.arange(claimed.size), probe.draw_direction(claimed.size)
    sweep = probe.sweep_steps(indices, direction)
    negligible_ratio = 1e-6 if probe.objective.epsilon < SINGLE_EPSILON else 3e-4
    estimate = sweep.central
    size = abs(float(claimed @ direction)) + abs(estimate.value) + estimate.error_bound
    ratio = 1e-12 if estimate.is_significant else negligible_ratio
    if size < ratio * sweep.measure_variation(VARIATION_STEP * probe.scale):
        return True  # A stationary point.
    if estimate.is_significant or np.abs(claimed).max() > residue:
        return False
    distant = probe.sweep_distant_steps(indices, direction)
    rounding_error = probe.objective.rounding_error
    if not sweep.changes.any() and not distant.changes.any():  # An unused parameter.
        resolution = rounding_error + probe.objective.resolution
        return not claimed.any() and resolution < negligible_ratio * probe.objective.distant_change
    if not claimed.any() and _is_inactive([sweep, distant], rounding_error):
        return True
    return _is_invariant(sweep, distant, rounding_error, residue * math.sqrt(claimed.size))


def _is_inactive(sweeps: list[StepSweep], rounding_error: float) -> bool:
    """Return whether the function is exactly flat up to a kink, as around an inactive ReLU.

    A term that rounding hides appears one rounding error at a time, and a quantized one in jumps.
    """
    sizes = np.abs(np.hstack([sweep.changes for sweep in sweeps]))
    smallest_change = sizes.min(initial=math.inf, where=sizes > 0)
    resolution = rounding_error + max(sweep.resolution for sweep in sweeps)
    return not sweeps[0].changes[:, -1].any() and bool(30 * resolution < smallest_change < math.inf)


def _is_invariant(
    sweep: StepSweep, distant: StepSweep, rounding_error: float, residue: float
) -> bool:
    """Return whether only rounding changes the function, as for a bias before normalization.

    Such changes grow with the step, stay below `residue` times the step, and have random signs.
    """
    changes = np.where(np.isfinite(distant.changes), distant.changes, 0)
    local_noise = rounding_error + np.abs(sweep.changes).max()
    is_large = np.abs(changes) > 10 * local_noise
    has_both_signs = (is_large & (changes > 0)).any(axis=1) & (is_large & (changes < 0)).any(axis=1)
    is_bounded = np.abs(changes) <= residue * distant.steps + 10 * rounding_error
    return bool(has_both_signs.any() and is_bounded.all())
