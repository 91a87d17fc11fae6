"""Notebooks 12.1 and 12.2: self-attention."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch05.categorical import softmax as softmax_cols


def queries_keys_values(
    all_x: list[Array],
    omega_v: Array,
    omega_q: Array,
    omega_k: Array,
    beta_v: Array,
    beta_q: Array,
    beta_k: Array,
) -> tuple[list[Array], list[Array], list[Array]]:
    """The query, key and value of each input.

    all_x is a list of N columns of shape (D, 1). Each omega has shape (D, D) and each beta
    (D, 1). The query of x is beta_q plus omega_q times x, and likewise its key and its value.
    Return (all_queries, all_keys, all_values), three lists of N columns.
    """
    all_queries = [beta_q + omega_q @ x for x in all_x]
    all_keys = [beta_k + omega_k @ x for x in all_x]
    all_values = [beta_v + omega_v @ x for x in all_x]
    return all_queries, all_keys, all_values


def softmax(items_in: list[float]) -> Array:
    """The softmax of a list of numbers.

    Return the exponential of each item divided by the sum of all the exponentials, as a list or
    an array.
    """
    exponentials = np.exp(items_in - np.max(items_in))
    return np.asarray(exponentials / exponentials.sum())


def all_x_prime(
    all_queries: list[Array], all_keys: list[Array], all_values: list[Array]
) -> list[Array]:
    """Self-attention, one output at a time.

    Each argument is a list of N columns of shape (D, 1), and so is the result. Output n is a
    weighted sum of all the values. The weights are the softmax of the dot products of query n
    with each key.
    """
    outputs = []
    for query in all_queries:
        attention = softmax([(key.T @ query).item() for key in all_keys])
        outputs.append(np.hstack(all_values) @ attention[:, None])
    return outputs


def self_attention(
    X: Array,
    omega_v: Array,
    omega_q: Array,
    omega_k: Array,
    beta_v: Array,
    beta_q: Array,
    beta_k: Array,
) -> Array:
    """Self-attention in matrix form, without scaling.

    X has shape (D, N), with an input in each column. Each omega has shape (D, D) and each beta
    (D, 1). The values are V = beta_v + omega_v X, and likewise the queries Q and the keys K.
    Return V Softmax[K^T Q], of shape (D, N), where the softmax acts on each column.
    """
    V, Q, K = beta_v + omega_v @ X, beta_q + omega_q @ X, beta_k + omega_k @ X
    return np.asarray(V @ softmax_cols(K.T @ Q))


def scaled_dot_product_self_attention(
    X: Array,
    omega_v: Array,
    omega_q: Array,
    omega_k: Array,
    beta_v: Array,
    beta_q: Array,
    beta_k: Array,
) -> Array:
    """Scaled dot-product self-attention.

    Compute the same as self_attention, but divide the dot products by the square root of the size
    of one query before the softmax. Return shape (D, N).
    """
    V, Q, K = beta_v + omega_v @ X, beta_q + omega_q @ X, beta_k + omega_k @ X
    return np.asarray(V @ softmax_cols(K.T @ Q / np.sqrt(len(Q))))


def multihead_scaled_self_attention(
    X: Array,
    omega_v1: Array,
    omega_q1: Array,
    omega_k1: Array,
    beta_v1: Array,
    beta_q1: Array,
    beta_k1: Array,
    omega_v2: Array,
    omega_q2: Array,
    omega_k2: Array,
    beta_v2: Array,
    beta_q2: Array,
    beta_k2: Array,
    omega_c: Array,
) -> Array:
    """Self-attention with two heads.

    X has shape (D, N), with an input in each column. Each head has weights of shape (D/2, D) and
    biases of shape (D/2, 1), which give its values V, queries Q and keys K. Its output is
    V Softmax[K^T Q / sqrt(size of one query)], where the softmax acts on each column. Stack head
    1 above head 2, and multiply on the left by omega_c, of shape (D, D). Return shape (D, N).
    """
    compute_head = scaled_dot_product_self_attention
    first_output = compute_head(X, omega_v1, omega_q1, omega_k1, beta_v1, beta_q1, beta_k1)
    second_output = compute_head(X, omega_v2, omega_q2, omega_k2, beta_v2, beta_q2, beta_k2)
    return np.asarray(omega_c @ np.vstack([first_output, second_output]))
