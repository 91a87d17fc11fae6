"""Reference solutions for general shallow networks, and the geometry of those with one input."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU


def shallow_network(
    X: Array, beta_0: Array, Omega_0: Array, beta_1: Array, Omega_1: Array
) -> Array:
    """A shallow ReLU network with any number of inputs and outputs, in matrix form.

    X has shape (D_i, N), one input in each column. The hidden layer has biases beta_0 (D, 1) and
    weights Omega_0 (D, D_i). The output layer has beta_1 (D_o, 1) and Omega_1 (D_o, D). Return the
    outputs, shape (D_o, N).
    """
    outputs: Array = beta_1 + Omega_1 @ ReLU(beta_0 + Omega_0 @ X)
    return outputs


def activation_pattern(x: Array, theta: Array) -> Array:
    """Which hidden units are active at each input.

    x has shape (N,). theta has shape (D, 2), and its row d holds the offset and slope of unit d.
    Return shape (D, N): true or 1 where a unit's pre-activation is above zero, else false or 0.
    """
    active: Array = theta[:, :1] + theta[:, 1:] * x > 0
    return active


def joint_positions(theta: Array) -> Array:
    """Where the hidden units of a network with one input switch on or off.

    theta has shape (D, 2), and its row d holds the offset and slope of unit d. Return the joints
    from left to right, as a 1D array. A unit with slope zero has no joint. No two joints coincide.
    """
    offsets, slopes = theta[theta[:, 1] != 0].T
    return np.sort(-offsets / slopes)


def region_slopes(theta: Array, phi: Array) -> Array:
    """The slope of a network in each of its linear regions.

    theta has shape (D, 2), and its row d holds the offset and slope of unit d. phi has shape
    (D + 1,): the output's offset, then a weight for each unit. The D joints are all different.
    Return the D + 1 slopes from left to right.
    """
    joints = joint_positions(theta)
    edges = np.concatenate([[joints[0] - 1], joints, [joints[-1] + 1]])
    active = activation_pattern((edges[:-1] + edges[1:]) / 2, theta)
    slopes: Array = (phi[1:] * theta[:, 1]) @ active
    return slopes


def shared_joints(theta: Array, phi: Array) -> tuple[Array, Array]:
    """The joints that all outputs share, and each output's change of slope at them.

    theta has shape (D, 2), and its row d holds the offset and slope of unit d. phi has shape
    (D_o, D + 1), and its row j holds the offset and weights of output j. The D joints are all
    different. Return (joints, bends): the joints from left to right, shape (D,), and for each
    output and joint the slope just after it minus the slope just before, shape (D_o, D).
    """
    return joint_positions(theta), np.array([np.diff(region_slopes(theta, row)) for row in phi])


def approximate(
    function: Callable[[Array], Array], low: float, high: float, tolerance: float
) -> tuple[Array, Array]:
    """Universal approximation: build a shallow ReLU network that approximates a function.

    function takes an array and returns its value at each entry. Its second derivative is at most
    100 in magnitude, high - low is at most 3, and tolerance is at least 0.004. Return (theta, phi)
    for a network that stays within tolerance of it everywhere from low to high, with D <= 1000
    hidden units. theta has shape (D, 2), and its row d holds the offset and slope of unit d. phi
    has shape (D + 1,): the output's offset, then each unit's weight.
    """
    # A chord of width w deviates from the curve by at most w**2 * 100 / 8.
    width = np.sqrt(tolerance / 12.5)
    knots = np.linspace(low, high, int((high - low) / width) + 2)
    heights = function(knots)
    bends = np.diff(np.diff(heights) / np.diff(knots), prepend=0)
    return np.column_stack([-knots[:-1], np.ones_like(bends)]), np.append(heights[0], bends)
