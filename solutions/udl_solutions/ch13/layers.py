"""Aggregation over the neighbors of a node, and edge prediction from the embeddings."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch05.bernoulli import sigmoid


def graph_convolution_layer(H: Array, A: Array, Omega: Array, beta: Array) -> Array:
    """One graph convolutional layer.

    H has shape (D_in, N), with a column for each node, and A is the (N, N) adjacency matrix. Add
    the embeddings of each node's neighbors to its own. Then apply the weights Omega, of shape
    (D_out, D_in), the bias beta, of shape (D_out, 1), and a ReLU. Return shape (D_out, N).
    """
    return ReLU(beta + Omega @ (H + H @ A))


def mean_of_neighbours(H: Array, A: Array) -> Array:
    """Mean aggregation: the average embedding of each node's neighbors.

    H has shape (D, N), and A is the symmetric (N, N) adjacency matrix. A node is not its own
    neighbor, and each has at least one. Return shape (D, N).
    """
    means: Array = H @ A / _compute_degrees(A)
    return means


def kipf_sum_of_neighbours(H: Array, A: Array) -> Array:
    """Aggregation with Kipf normalization.

    H has shape (D, N), and A is the symmetric (N, N) adjacency matrix. Column n of the result is
    the sum, over the neighbors m of node n, of H[:, m] / sqrt(d_m * d_n), where d is a node's
    number of neighbors. A node is not its own neighbor, and each has at least one.
    """
    sums: Array = H @ (A / np.sqrt(np.outer(_compute_degrees(A), _compute_degrees(A))))
    return sums


def max_of_neighbours(H: Array, A: Array) -> Array:
    """Max pooling aggregation: in each dimension, the largest value among a node's neighbors.

    H has shape (D, N) and may be negative. A is the symmetric (N, N) adjacency matrix. A node is
    not its own neighbor, and each has at least one. Return shape (D, N).
    """
    return np.column_stack([H[:, is_neighbor].max(axis=1) for is_neighbor in A.astype(bool)])


def edge_probabilities(H: Array) -> Array:
    """The predicted probability of an edge between each pair of nodes.

    H has shape (D, N), with the final embedding of each node in a column. Return shape (N, N).
    Entry [m, n] is the logistic sigmoid of the dot product of the embeddings of nodes m and n,
    including the entries with m = n.
    """
    return sigmoid(H.T @ H)


def _compute_degrees(A: Array) -> Array:
    degrees: Array = A.sum(axis=0)
    return degrees
