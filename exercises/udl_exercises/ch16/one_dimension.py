"""Notebook 16.1: normalizing flows in one dimension."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch16.fixed_seeds import probe_without_fixed_seeds
from udl_exercises.shared.causes import match_mistake_within
from udl_exercises.shared.samplers import read_samples, require_reference_distribution
from udl_grader import (
    Advice,
    Case,
    Cells,
    Close,
    Either,
    Exercise,
    Property,
    Rng,
    Trial,
    Worksheet,
    array,
    declare_kind,
    items,
    require,
)
from udl_solutions import Activation, Array
from udl_solutions.ch16 import one_dimension as ref
from udl_solutions.ch17.densities import normal

GRID = np.arange(-3, 3, 0.01)
RTOL = 5e-3
"""Allows a slope that is estimated from neighboring points of the grid."""
SAMPLE_COUNT = 3000

worksheet = Worksheet("16.1", "1D normalizing flows", chapter="ch16")


def apply_flow(z: Array) -> Array:
    """Return the notebook's f(z): a sigmoid near zero that approaches z at the ends of the grid."""
    sigmoid = 3 * np.tanh(0.75 * (z - 0.25))
    x: Array = sigmoid + (z / 3) ** 2 * (z - sigmoid)
    return x


def compute_flow_slope(z: Array) -> Array:
    """Return the derivative of `apply_flow` at z, by central differences."""
    difference: Array = apply_flow(z + 1e-5) - apply_flow(z - 1e-5)
    return difference / 2e-5


def require_points_on_density(result: Any, z: Array, *other_args: Any) -> None:
    """Require that the points (x, pr_x) lie on the density.

    Any points that span the plot are accepted, such as a uniform grid in x.
    """
    x_values, densities = items(result, ["x", "pr_x"])
    x = array(x_values, [None])
    expected_x, expected_densities = ref.pr_x(z, *other_args)
    require(
        len(x) >= 20 and np.ptp(x) > np.ptp(expected_x) / 2,
        f"x has {len(x)} points, expected at least 20 that cover more than half of the plot.",
    )
    errors = array(densities, [len(x)]) - np.interp(x, expected_x, expected_densities)
    max_error, tolerance = np.abs(errors).max(), 2 * RTOL * expected_densities.max()
    require(
        max_error < tolerance,
        f"The largest error in pr_x is {max_error:.3g}. The tolerance is {tolerance:.3g}.",
    )


def generate_decreasing_flow_cases(rng: Rng) -> list[Case]:
    return [Case(GRID, normal(GRID), lambda z: -apply_flow(z), lambda z: -compute_flow_slope(z))]


def require_nonnegative_density(result: Any, *_: Any) -> None:
    min_density = array(items(result, ["x", "pr_x"])[1], [None]).min()
    require(min_density >= 0, f"The minimum of pr_x is {min_density:.3g}, expected at least 0.")


density = Exercise(
    worksheet,
    ref.pr_x,
    equation="16.1",
    returns="x pr_x",
    placeholder=lambda z, *_: (np.ones_like(z), np.ones_like(z)),
    cells=Cells(after="def df_dz"),
    checks=[
        # The notebook's pi is 3.1413, so a mistake in a notebook matches only approximately.
        Either(
            Close(rtol=RTOL, squeeze=True, cause=match_mistake_within(1e-4)),
            Property(require_points_on_density, raw=True),
        ),
        Advice(
            Property(require_nonnegative_density, generate_decreasing_flow_cases, raw=True),
            "For a decreasing f your density would be negative. Take the slope's absolute value.",
        ),
    ],
    hints=[
        "Each z of the grid gives one point of the plot: an x, and the density at that x.",
        "Where f stretches the axis, the same probability is spread over a wider interval.",
    ],
)


density.equivalent("pr_z / df_dz(z)", because="f is increasing")


@density.cases
def generate_grid_cases(rng: Rng) -> Iterator[Case]:
    for z in GRID, GRID + rng.uniform(0.03, 0.08):
        yield Case(z, normal(z), apply_flow, compute_flow_slope)


@density.mistake
def times_the_slope(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """Your density increases where f stretches the axis. It should decrease there."""
    return f(z), pr_z * df_dz(z)


@density.mistake
def slope_left_out(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """pr_x is still the base density. It must compensate for how much f stretches the axis."""
    return f(z), pr_z


@density.mistake
def slope_at_x(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """The slope is evaluated at x. f is a function of z, and its slope is needed at z."""
    return f(z), pr_z / df_dz(f(z))


@density.mistake
def base_density_at_x(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """The base density is evaluated at x. It is needed at the z that f maps to x."""
    return f(z), normal(f(z)) / df_dz(z)


@density.mistake
def normal_over_x(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """This is the standard normal density of x. Only z is normal, and f transforms its density."""
    return f(z), normal(f(z))


@density.mistake
def base_density_left_out(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """pr_x shows only how f stretches the axis. The base density is missing from it."""
    return f(z), 1 / df_dz(z)


@density.mistake
def density_through_f(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """pr_x is f of the base density. f applies to the points z, not to probabilities."""
    return f(z), f(pr_z)


@density.mistake
def plotted_against_z(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """The densities are correct, but x is still the grid z. Each density belongs at x = f(z)."""
    return z, pr_z / df_dz(z)


@density.mistake
def x_left_as_ones(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> Any:
    """pr_x is correct, but x is still all ones. Replace both lines of the stub."""
    return np.ones_like(z), pr_z / df_dz(z)


@declare_kind("follow_the_flow")
def check_flow_samples(trial: Trial) -> None:
    """Check the number and the distribution of the samples.

    An answer that hard-codes the number of samples is run many times, and its samples are pooled.
    """
    first_call = next(trial.results())
    actual_count, expected_count = (
        len(array(first_call.value, [None], "x_samples")),
        first_call.case.args[0],
    )
    count_message = (
        f"The number of samples is {actual_count}, expected n_sample = {expected_count}."
    )
    require(actual_count >= min(expected_count, 10), count_message)
    run_count = max(SAMPLE_COUNT // actual_count, 1)
    runs = [
        read_samples(trial, call.value, actual_count) for call in trial.results(times=run_count)
    ]
    trial.current = first_call
    # The probe does not reseed every kind of generator, so count each distinct run once.
    distinct_runs = [*{run.tobytes(): run for run in runs}.values()]
    if len(distinct_runs) < len(runs):
        require(
            (np.diff(distinct_runs[0]) < 0).any(),
            "The samples are the same sorted values in repeated runs. Expected random samples.",
        )
    require_reference_distribution(trial, np.hstack(distinct_runs))
    require(actual_count == expected_count or expected_count < SAMPLE_COUNT, count_message)


samples = Exercise(
    worksheet,
    ref.x_samples,
    lambda rng: [Case(SAMPLE_COUNT, apply_flow)],
    returns="x_samples",
    placeholder=1,
    cells=Cells(after="def df_dz", typed=Case(20, apply_flow)),
    provided={"df_dz": compute_flow_slope},
    probe=probe_without_fixed_seeds,
    checks=[check_flow_samples],
    hints=[
        "Drawing from a flow needs no density of x.",
        "Draw z from the base distribution, and apply f to each sample.",
    ],
)


@samples.mistake
def never_mapped(n_sample: int, f: Activation) -> Array:
    """These are samples from the base density. Apply f to them."""
    return np.random.normal(size=n_sample)


@samples.mistake
def uniform_over_the_grid(n_sample: int, f: Activation) -> Array:
    """Every z from -3 to 3 is equally likely in your samples. The base density is normal."""
    return f(np.random.choice(GRID, n_sample))


@samples.mistake
def uniform_from_zero_to_one(n_sample: int, f: Activation) -> Array:
    """Your z is uniform between 0 and 1. The base density is the standard normal."""
    return f(np.random.random(n_sample))


@samples.mistake
def uneven_grid(n_sample: int, f: Activation) -> Array:
    """You pick points of x in proportion to their density, but they are not evenly spaced, so the
    stretching of the axis is counted twice. Draw z, and apply f to it.
    """
    x, densities = ref.pr_x(GRID, normal(GRID), f, compute_flow_slope)
    return np.random.choice(x, n_sample, p=densities / densities.sum())


@samples.mistake
def densities_for_draws(n_sample: int, f: Activation) -> Array:
    """These are values of the density at your samples. The task asks for the samples of x."""
    z = np.random.normal(size=n_sample)
    return ref.pr_x(z, normal(z), f, compute_flow_slope)[1]
