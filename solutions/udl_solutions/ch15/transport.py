"""Notebook 15.2: the Wasserstein distance as a linear program."""

import numpy as np

from udl_solutions import Array

BIN_COUNT = 10


def dist_mat() -> Array:
    """The cost of moving a unit of probability between any two of ten bins.

    The bins lie evenly from 0 to 1, with bin i at i / 9. Return shape (10, 10), with the distance
    between bins i and j in entry [i, j].
    """
    positions = np.linspace(0, 1, BIN_COUNT)
    distances: Array = np.abs(np.subtract.outer(positions, positions))
    return distances


def constraint_matrix() -> Array:
    """The matrix A that maps a transport plan to its two marginal distributions.

    The plan TP has shape (10, 10), and TP[i, j] is the mass moved from bin i of p to bin j of q.
    Return A, of shape (20, 100), such that A @ TP.flatten() is the ten entries of p and then the
    ten of q. flatten lists the first row of TP, then the second, and so on.
    """
    identity, ones = np.eye(BIN_COUNT), np.ones(BIN_COUNT)
    return np.vstack([np.kron(identity, ones), np.kron(ones, identity)])
