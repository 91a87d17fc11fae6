"""Notebook 13.2: a network that classifies molecules."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch05.bernoulli import sigmoid
from udl_solutions.ch13.layers import graph_convolution_layer
from udl_solutions.ch13.walks import adjacency_from_edges

ELEMENT_COUNT = 118
ATOMIC_NUMBERS = {"H": 1, "C": 6, "O": 8}


def ethanol_adjacency() -> Array:
    """The adjacency matrix of ethanol.

    Its atoms are nodes 0 to 8. Node 2 is bonded to 0, 1, 3 and 5, node 5 also to 4, 6 and 7, and
    node 7 also to 8. Return A, of shape (9, 9), with a one wherever two nodes are bonded.
    """
    return adjacency_from_edges([(2, 0), (2, 1), (2, 3), (2, 5), (5, 4), (5, 6), (5, 7), (7, 8)], 9)


def ethanol_nodes() -> Array:
    """The node matrix of ethanol.

    Nodes 2 and 5 are carbon, node 7 is oxygen, and the rest of nodes 0 to 8 are hydrogen. Return X,
    of shape (118, 9), with a one-hot column for each node and a row for each element, in the order
    of their atomic numbers. The atomic numbers are 1 for hydrogen, 6 for carbon and 8 for oxygen.
    """
    return build_node_matrix("HHCHHCHOH")


def build_node_matrix(atoms: str) -> Array:
    """Return a matrix with a one-hot column for each element symbol in `atoms`."""
    return np.eye(ELEMENT_COUNT)[:, [ATOMIC_NUMBERS[atom] - 1 for atom in atoms]]


def graph_neural_network(
    A: Array,
    X: Array,
    Omega0: Array,
    beta0: Array,
    Omega1: Array,
    beta1: Array,
    Omega2: Array,
    beta2: Array,
    omega3: Array,
    beta3: Array,
) -> Array:
    """The probability that a graph is in a class, from three graph convolutional layers.

    A has shape (N, N) and X has shape (118, N), for any number of nodes N. Starting from H = X,
    layer k replaces H by ReLU(beta_k + Omega_k H (A + I)). Omega0 has shape (D, 118), Omega1 and
    Omega2 have shape (D, D), and their biases (D, 1). Average the last H over the nodes, apply
    omega3, of shape (1, D), and add beta3. Return the logistic sigmoid of that, with shape (1, 1).
    """
    H1 = graph_convolution_layer(X, A, Omega0, beta0)
    H2 = graph_convolution_layer(H1, A, Omega1, beta1)
    H3 = graph_convolution_layer(H2, A, Omega2, beta2)
    return sigmoid(beta3 + omega3 @ H3.mean(axis=1, keepdims=True))


def permuted_matrices(A: Array, X: Array, P: Array) -> tuple[Array, Array]:
    """The same graph with its nodes numbered in another order.

    A has shape (N, N), X has shape (118, N), and P is an (N, N) permutation matrix: node m becomes
    node n where P[m, n] is one. The inverse permutation is also accepted, if both matrices use it.
    Return A_permuted, X_permuted.
    """
    return P.T @ A @ P, X @ P
