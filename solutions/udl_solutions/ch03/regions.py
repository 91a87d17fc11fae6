"""Reference solutions for shallow networks with the maximum or minimum number of regions."""

import numpy as np

from udl_solutions import Array

Network = tuple[list[Array], list[Array]]


def four_regions() -> Network:
    """The most linear regions that three hidden units can make from x = 0 to 2.

    Return (weights, biases): weights is a list of matrices of shapes (3, 1) and (1, 3), and biases
    a list of vectors of shapes (3,) and (1,). The hidden units apply ReLU.
    """
    return _build_summing_network(np.ones((3, 1)), -np.array([0.5, 1.0, 1.5]))


def one_region() -> Network:
    """A network with three hidden units and only nonzero weights that computes a straight line.

    It must be linear on the whole x-axis. Return (weights, biases): weights is a list of matrices
    of shapes (3, 1) and (1, 3), and biases a list of vectors of shapes (3,) and (1,).
    """
    return [np.ones((3, 1)), np.array([[1.0, 1.0, -2.0]])], [np.zeros(3), np.zeros(1)]


def seven_regions() -> Network:
    """The most linear regions that three hidden units can make in the plane.

    Return (weights, biases): weights is a list of matrices of shapes (3, 2) and (1, 3), and biases
    a list of vectors of shapes (3,) and (1,).
    """
    return zaslavsky_network(2, 3)


def sixteen_regions() -> Network:
    """The most linear regions that five hidden units can make in the plane.

    Return (weights, biases): weights is a list of matrices of shapes (5, 2) and (1, 5), and biases
    a list of vectors of shapes (5,) and (1,).
    """
    return zaslavsky_network(2, 5)


def eight_regions() -> Network:
    """The most linear regions that three hidden units can make with three inputs.

    Return (weights, biases): weights is a list of matrices of shapes (3, 3) and (1, 3), and biases
    a list of vectors of shapes (3,) and (1,).
    """
    return orthant_network(3)


def regions_without_biases() -> Network:
    """The most linear regions that four hidden units with no biases can make with three inputs.

    Return (weights, biases): weights is a list of matrices of shapes (4, 3) and (1, 4), and biases
    a list of vectors of shapes (4,) and (1,), of which the first is all zero.
    """
    return _build_summing_network(np.vstack([np.eye(3), np.ones(3)]), np.zeros(4))


def hundred_regions() -> Network:
    """At least 100 linear regions in the plane, from the minimum number of hidden units.

    Return (weights, biases): weights is a list of matrices of shapes (D, 2) and (1, D), and biases
    a list of vectors of shapes (D,) and (1,). Finding D is part of the task.
    """
    return zaslavsky_network(2, 14)


def orthant_network(D: int) -> Network:
    """2 ** D linear regions from D hidden units and D inputs.

    Return (weights, biases): weights is a list of matrices of shapes (D, D) and (1, D), and biases
    a list of vectors of shapes (D,) and (1,).
    """
    return _build_summing_network(np.eye(D), np.zeros(D))


def zaslavsky_network(D_i: int, D: int) -> Network:
    """As many linear regions as Zaslavsky's formula allows, for D_i inputs and D hidden units.

    Return (weights, biases): weights is a list of matrices of shapes (D, D_i) and (1, D), and
    biases a list of vectors of shapes (D,) and (1,).
    """
    # Unit t is zero where t is a root of a polynomial of degree D_i whose coefficients are the
    # inputs. It has at most D_i roots, so no more than D_i of the planes meet in a point.
    powers = np.vander(np.arange(1.0, D + 1), D_i + 1)
    return _build_summing_network(powers[:, 1:], powers[:, 0])


def _build_summing_network(weights: Array, biases: Array) -> Network:
    """Return a network with this hidden layer, whose output is the sum of the activations."""
    return [weights, np.ones((1, len(biases)))], [biases, np.zeros(1)]
