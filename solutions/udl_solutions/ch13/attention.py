"""Attention that is restricted to the edges of a graph."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch05.categorical import softmax


def graph_attention(X: Array, omega: Array, beta: Array, phi: Array, A: Array) -> Array:
    """One graph attention layer.

    X has shape (D, N), omega (D, D), beta (D, 1), phi (2D, 1), and A is the (N, N) adjacency
    matrix. Let X' = beta + omega X. The score S[m, n] is the ReLU of the dot product of phi with
    column m of X' stacked on top of column n. The attention is the softmax of each column of S,
    over only the entries where A + I is not zero. Return ReLU(X' attention), of shape (D, N).
    """
    X_prime = beta + omega @ X
    S = ReLU(compute_pair_scores(X_prime, phi))
    return ReLU(X_prime @ _apply_masked_softmax(S, A))


def compute_pair_scores(H: Array, phi: Array) -> Array:
    """Return the dot product of phi with each stacked pair of columns of H.

    The dot product is a sum of one term for each node, so the pairs are not constructed.
    """
    scores: Array = np.add.outer(*phi.reshape(2, -1) @ H)
    return scores


def neighbour_dot_product_attention(Q: Array, K: Array, V: Array, A: Array) -> Array:
    """Dot-product self-attention in which a node attends only to itself and its neighbors.

    The queries Q and keys K have shape (D_q, N), the values V have shape (D, N), and A is the
    (N, N) adjacency matrix. Node n scores node m by the dot product of key m with query n, with no
    scaling. Its output is the sum of the values of itself and its neighbors, weighted by the
    softmax of their scores. Return shape (D, N), with no activation function.
    """
    output: Array = V @ _apply_masked_softmax(K.T @ Q, A)
    return output


def _apply_masked_softmax(S: Array, A: Array) -> Array:
    """Return the softmax of each column of S over the entries where A + I is not zero."""
    return softmax(np.where(A + np.eye(len(A)), S, -np.inf))
