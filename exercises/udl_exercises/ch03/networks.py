"""Exercises on general shallow networks, and on the geometry of those with one input."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients, draw_network
from udl_grader import Case, Exercise, Property, Rng, Worksheet, array, items, require
from udl_solutions import Array
from udl_solutions.ch03 import networks as ref
from udl_solutions.ch03.notebooks import ReLU

worksheet = Worksheet("3.networks", "The anatomy of a shallow network", chapter="ch3")

THETA = np.array([[-2.0, 1.0], [3.0, -1.0], [2.0, 2.0]])


def draw_hidden_units(rng: Rng, unit_count: int) -> Array:
    """Return a random theta of shape (unit_count, 2), with slopes of either sign.

    The joints are well separated and in random order.
    """
    joints = rng.permutation(unit_count) - unit_count / 2 + rng.uniform(0, 0.8, unit_count)
    slopes = draw_coefficients(rng, unit_count)
    return np.column_stack([-slopes * joints, slopes])


general_network = Exercise(
    worksheet,
    ref.shallow_network,
    equation="3.12",
    hints=[
        "Check the shapes: the hidden units of all the inputs form a (D, N) array.",
        "Each layer is a bias plus a matrix product. ReLU is applied between the two layers.",
    ],
)


@general_network.cases
def generate_batch_cases(rng: Rng) -> Iterator[Case]:
    hidden = np.array([[0.0], [1.0]]), np.array([[1.0], [-1.0]])
    yield Case(np.array([[-1.0, 2.0]]), *hidden, np.array([[-3.0]]), np.array([[1.0, 2.0]]))
    for widths, n in ((2, 3, 2), 4), ((3, 3, 3), 3), ((4, 6, 3), 5):
        betas, Omegas = draw_network(rng, widths)
        yield Case(rng.normal(size=(widths[0], n)), betas[0], Omegas[0], betas[1], Omegas[1])


@general_network.mistake
def output_activated(*args: Array) -> Array:
    """You apply ReLU to the outputs as well. Only the hidden units have an activation."""
    return ReLU(ref.shallow_network(*args))


@general_network.mistake
def no_activation(X: Array, beta_0: Array, Omega_0: Array, beta_1: Array, Omega_1: Array) -> Any:
    """There is no ReLU between your layers, so the network is linear."""
    return beta_1 + Omega_1 @ (beta_0 + Omega_0 @ X)


activation_pattern = Exercise(
    worksheet,
    ref.activation_pattern,
    equation="3.5",
    hints=[
        "Compute every pre-activation, then compare it with zero.",
        "A column of shape (D, 1) times a row of shape (N,) broadcasts to (D, N).",
    ],
)


@activation_pattern.cases
def generate_pattern_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-2.0, 2.0, 2.5, 4.0]), THETA)
    for unit_count, n in (2, 7), (6, 9):
        yield Case(rng.uniform(-3, 3, n), draw_hidden_units(rng, unit_count))


@activation_pattern.mistake
def active_at_zero(x: Array, theta: Array) -> Array:
    """You count a unit as active exactly at its joint. Its pre-activation must be above zero."""
    return ~ref.activation_pattern(x, -theta)


joints = Exercise(
    worksheet,
    ref.joint_positions,
    equation="3.5",
    hints=[
        "A unit switches where its pre-activation is zero. Solve for x.",
        "Remove the units with slope zero before you divide, and sort afterwards.",
    ],
)


@joints.cases
def generate_joint_cases(rng: Rng) -> Iterator[Case]:
    yield Case(THETA)
    yield Case(np.array([[1.0, 0.0], [1.0, 2.0], [0.0, -3.0], [-6.0, 2.0]]))
    yield Case(draw_hidden_units(rng, 7))


@joints.mistake
def sign_left_out(theta: Array) -> Array:
    """Your joints have the wrong sign.
    Moving the offset to the other side of the equals sign changes its sign."""
    return ref.joint_positions(theta * [-1, 1])


@joints.mistake
def not_sorted(theta: Array) -> Any:
    """Your joints are in the order of the units. Sort them from left to right."""
    offsets, slopes = theta[theta[:, 1] != 0].T
    return -offsets / slopes


@joints.mistake
def flat_unit_kept(theta: Array) -> Array:
    """You divide by a slope of zero. A unit with slope zero has no joint, so omit it."""
    return np.sort(-theta[:, 0] / theta[:, 1])


slopes = Exercise(
    worksheet,
    ref.region_slopes,
    equation="3.6",
    hints=[
        "In a region, each active unit adds its slope times its weight.",
        "To find the active units, evaluate them at one point inside the region.",
    ],
)


slopes.equivalent("[0] - 2", "[-1] + 2", because="any point beyond the outer joints is acceptable")


@slopes.cases
def generate_slope_cases(rng: Rng) -> Iterator[Case]:
    yield Case(THETA, np.array([0.5, 3.0, 1.0, -1.0]))
    for unit_count in 1, 4, 7:
        yield Case(draw_hidden_units(rng, unit_count), draw_coefficients(rng, unit_count + 1))
    for sign in 1, -1:  # joints that are far from the origin and close together
        yield Case(np.array([[5000.0, sign], [-5000.01, -sign]]), draw_coefficients(rng, 3))


@slopes.mistake
def all_switch_on(theta: Array, phi: Array) -> Array:
    """You treat every unit as active to the right of its joint.
    A unit with a negative slope is active to the left."""
    order = np.argsort(-theta[:, 0] / theta[:, 1])
    return np.append(0, np.cumsum((phi[1:] * theta[:, 1])[order]))


shared_joints = Exercise(
    worksheet,
    ref.shared_joints,
    equation="3.8",
    returns="joints bends",
    hints=[
        "The joints depend on theta only.",
        "From left to right, a unit with positive slope adds its slope at its joint, and a unit "
        "with negative slope removes its slope.",
    ],
)


@shared_joints.cases
def generate_multi_output_cases(rng: Rng) -> Iterator[Case]:
    yield Case(THETA, np.array([[0.5, 3.0, 1.0, -1.0], [0.0, -1.0, 2.0, 4.0]]))
    for unit_count, output_count in (4, 2), (5, 3):
        yield Case(
            draw_hidden_units(rng, unit_count), draw_coefficients(rng, output_count, unit_count + 1)
        )


@shared_joints.mistake
def falling_units_bend_backwards(theta: Array, phi: Array) -> Any:
    """Your bends have the wrong sign for units of negative slope, which become inactive to the
    right of their joint."""
    joints, bends = ref.shared_joints(theta, phi)
    return joints, bends * np.sign(theta[np.argsort(-theta[:, 0] / theta[:, 1]), 1])


@shared_joints.mistake
def bends_not_sorted(theta: Array, phi: Array) -> Any:
    """Your joints are sorted, but your bends are still in the order of the units."""
    return ref.joint_positions(theta), phi[:, 1:] * np.abs(theta[:, 1])


def require_approximation(
    result: Any, function: Any, low: float, high: float, tolerance: float
) -> None:
    """Require the network `result` to be within `tolerance` of `function` from `low` to `high`."""
    raw_theta, raw_phi = items(result, ["theta", "phi"])
    theta = array(raw_theta, (None, 2), "theta")
    require(
        len(theta) <= 1000, f"The network has {len(theta)} hidden units, expected at most 1000."
    )
    phi = array(raw_phi, (len(theta) + 1,), "phi")
    # The error has its maximum at a joint or smoothly between two, so this grid misses no spike.
    x = np.append(np.linspace(low, high, 401), ref.joint_positions(theta).clip(low, high))
    x = np.append(x, np.convolve(np.sort(x[401:]), [0.5, 0.5], "valid") if len(x) > 402 else [])
    errors = np.abs(phi[0] + phi[1:] @ ReLU(theta[:, :1] + theta[:, 1:] * x) - function(x))
    worst_index = errors.argmax()
    require(
        errors[worst_index] <= tolerance * 1.01,
        f"At x = {x[worst_index]:.4g} the error is {errors[worst_index]:.3g}. "
        f"The tolerance is {tolerance:g}.",
    )


approximation = Exercise(
    worksheet,
    ref.approximate,
    equation="3.6",
    returns="theta phi",
    checks=[Property(require_approximation, raw=True)],
    hints=[
        "Join evenly spaced points of the curve with straight segments.",
        "Put one unit's joint at each point. Its weight is the change of slope there.",
        "The error of a segment of width w is at most w**2 / 8 times the second derivative.",
    ],
)


approximation.equivalent("13.5", "+ 3", because="more knots only reduce the error")


@approximation.cases
def generate_function_cases(rng: Rng) -> Iterator[Case]:
    frequency, phase, low = rng.uniform([9, 0, -2], [10, 6, 1]).tolist()

    def compute_sine(x: Array) -> Any:
        return np.sin(frequency * np.asarray(x) + phase)

    def compute_parabola(x: Array) -> Any:
        """Return a parabola with the largest second derivative that the task allows."""
        return 50 * np.square(x)

    yield Case(np.exp, 0.0, 1.0, 0.1)
    yield Case(compute_parabola, 0.0, 0.17, 0.1)
    yield Case(compute_parabola, -1.5, 1.5, 0.004)
    yield Case(compute_sine, low, low + 2.5, 0.004)


@approximation.mistake
def slopes_for_bends(function: Any, low: float, high: float, tolerance: float) -> Any:
    """Each weight is a segment's slope.
    Earlier units are still active, so use the change of slope."""
    theta, phi = ref.approximate(function, low, high, tolerance)
    return theta, np.append(phi[0], np.cumsum(phi[1:]))


@approximation.mistake
def too_few_units(function: Any, low: float, high: float, tolerance: float) -> Any:
    """Your joints lie on the curve, but they are so far apart that the error between them is too
    large."""
    return ref.approximate(function, low, high, 9 * tolerance)
