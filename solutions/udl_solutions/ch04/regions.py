"""Reference solutions for deep networks that multiply their regions by folding the input."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch03.regions import Network


def zigzag_of_three() -> Network:
    """A zigzag of four pieces from three hidden units.

    From x = 0 to 1, each of its linear pieces must go from 0 up to 1, or from 1 down to 0, with a
    tolerance of 0.05. Return (weights, biases): weights is a list of matrices of shapes (3, 1) and
    (1, 3), and biases a list of vectors of shapes (3,) and (1,). The hidden units apply ReLU.
    """
    return _build_zigzag(3)


def zigzag_of_four() -> Network:
    """A zigzag of five pieces from four hidden units.

    From x = 0 to 1, each of its linear pieces must go from 0 up to 1, or from 1 down to 0, with a
    tolerance of 0.05. Return (weights, biases): weights is a list of matrices of shapes (4, 1) and
    (1, 4), and biases a list of vectors of shapes (4,) and (1,).
    """
    return _build_zigzag(4)


def two_layers_of_three() -> Network:
    """The most linear regions that two layers of three units can make from x = 0 to 1.

    Return (weights, biases): weights is a list of matrices of shapes (3, 1), (3, 3) and (1, 3),
    and biases a list of vectors of shapes (3,), (3,) and (1,).
    """
    return folding_network(3, 2)


def three_layers_of_three() -> Network:
    """The most linear regions that three layers of three units can make from x = 0 to 1.

    Return (weights, biases): weights is a list of matrices of shapes (3, 1), (3, 3), (3, 3) and
    (1, 3), and biases a list of vectors of shapes (3,), (3,), (3,) and (1,).
    """
    return folding_network(3, 3)


def two_layers_of_two() -> Network:
    """The most linear regions that two layers of two units can make on the whole x-axis.

    Equation 4.17 gives 9, but layers this narrow can reach only 7. Return (weights, biases):
    weights is a list of matrices of shapes (2, 1), (2, 2) and (1, 2), and biases a list of vectors
    of shapes (2,), (2,) and (1,).
    """
    # The first layer's sum is zero on [-1, 1] and grows on both sides, so each later unit
    # switches twice.
    weights = [
        np.array([[1.0], [-1.0]]),
        np.array([[1.0, 1.0], [-1.0, -1.0]]),
        np.array([[1.0, 2.0]]),
    ]
    return weights, [np.array([-1.0, -1.0]), np.array([-1.0, 2.0]), np.zeros(1)]


def folding_network(D: int, K: int) -> Network:
    """(D + 1) ** K linear regions from x = 0 to 1, with K hidden layers of D >= 3 units.

    There is one input and one output. Return (weights, biases): lists of K + 1 matrices, each of
    shape (out, in), and of K + 1 vectors.
    """
    network = _build_zigzag(D)
    for _ in range(K - 1):
        network = _compose(network, _build_zigzag(D))
    return network


def folded_square() -> Network:
    """At least 352 linear regions in the unit square, from two layers of six units.

    Both inputs range from 0 to 1. Return (weights, biases): weights is a list of matrices of shapes
    (6, 2), (6, 6) and (1, 6), and biases a list of vectors of shapes (6,), (6,) and (1,).
    """
    weights, biases = _build_zigzag(3)
    fold = [np.kron(np.eye(2), w) for w in weights], [np.tile(b, 2) for b in biases]
    # Six lines around the center make 22 regions in each of the 16 copies of the square. Every
    # point is on the active side of some line, so every fold changes the slope.
    angles = 0.3 + 2 * np.pi * np.arange(6) / 7
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    lines = [normals, 2.0 ** np.arange(6)[None]], [0.05 - normals.sum(axis=1) / 2, np.zeros(1)]
    return _compose(fold, lines)


def deep_beats_shallow(n_parameters: int) -> Network:
    """At most n_parameters parameters, and more regions than any shallow network with that many.

    There is one input and one output, and the regions are counted on the whole x-axis.
    n_parameters is from 22 to 60, and counts weights and biases. Return (weights, biases): lists
    of matrices, each of shape (out, in), and of vectors. You may choose the depth and the widths.
    """
    return folding_network(3, (n_parameters + 2) // 12)


def count_linear_regions(weights: list[Array], biases: list[Array], low: float, high: float) -> int:
    """Count the linear regions of a ReLU network with one input and one output.

    weights is a list of matrices (out, in) and biases a list of vectors, all with integer values.
    Count the intervals from low to high on which the slope is constant. A joint at which the
    slope does not change does not separate two regions. Different joints are at least 1e-7 apart.
    """
    knots = find_knots(weights, biases, low, high)
    slopes = _compute_preactivations(weights, biases, (knots[:-1] + knots[1:]) / 2)[1]
    return 1 + int(np.diff(slopes).any(axis=0).sum())


def find_knots(weights: list[Array], biases: list[Array], low: float, high: float) -> Array:
    """Return `low`, `high` and every point between them where a hidden unit switches, sorted."""
    x = np.array([low, high])
    for depth in range(1, len(weights)):
        z = _compute_preactivations(weights[:depth], biases[:depth], x)[0]
        unit, left = np.nonzero(z[:, :-1] * z[:, 1:] < 0)
        fraction = z[unit, left] / (z[unit, left] - z[unit, left + 1])
        x = np.sort(np.append(x, x[left] + fraction * np.diff(x)[left]))
        x = x[np.diff(x, prepend=-np.inf) > 1e-9]
    return x


def _compute_preactivations(
    weights: list[Array], biases: list[Array], x: Array
) -> tuple[Array, Array]:
    """Return the last layer's pre-activations at each x, and their slopes."""
    h, slopes = x[None], np.ones((1, len(x)))
    for weight, bias in zip(weights, biases, strict=True):
        z, z_slopes = weight @ h + bias[:, None], weight @ slopes
        h, slopes = ReLU(z), z_slopes * (z > 0)
    return z, z_slopes


def _build_zigzag(D: int) -> Network:
    """Return a network with D hidden units whose D + 1 pieces alternate between 0 and 1.

    The third unit is active to the left of its joint, so it alone sets the first piece's slope.
    That slope equals the unit's change of slope, which is twice the slope of the other pieces, so
    the first piece is half as wide.
    """
    joints = (2 * np.arange(D) + 1) / (2 * D + 1)
    slopes = (D + 0.5) * np.append(2, (-1.0) ** np.arange(1, D + 1))
    directions = np.where(np.arange(D) == 2, -1.0, 1.0)
    bends = np.diff(slopes)
    return [directions[:, None], bends[None]], [-directions * joints, -bends[2:3] * joints[2]]


def _compose(first: Network, second: Network) -> Network:
    """Return one network that applies `second` to the output of `first`."""
    (*head_weights, output_weight), (*head_biases, output_bias) = first
    (input_weight, *tail_weights), (input_bias, *tail_biases) = second
    return (
        [*head_weights, input_weight @ output_weight, *tail_weights],
        [*head_biases, input_bias + input_weight @ output_bias, *tail_biases],
    )
