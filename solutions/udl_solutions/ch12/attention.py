"""Scaled, causal and cross-attention, and the derivatives of attention."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch05.categorical import softmax as softmax_cols


def attention_matrix(Q: Array, K: Array) -> Array:
    """The weights of scaled dot-product attention.

    Q has shape (D_q, N) and K has shape (D_q, M), with a query or a key in each column. Divide
    each dot product by sqrt(D_q), and take the softmax over the keys. Return shape (M, N): entry
    [m, n] is the attention that query n pays to key m.
    """
    return softmax_cols(K.T @ Q / np.sqrt(len(Q)))


def causal_attention(Q: Array, K: Array, V: Array) -> Array:
    """Masked attention, as in a decoder, where no token attends to a later token.

    Q and K have shape (D_q, N) and V has shape (D_v, N), with a column for each token. Output n
    is a weighted sum of values 0 to n. The weights are the softmax of the dot products of query
    n with keys 0 to n, each divided by sqrt(D_q). Return shape (D_v, N).
    """
    scores = K.T @ Q / np.sqrt(len(Q))
    key, query = np.indices(scores.shape)
    return np.asarray(V @ softmax_cols(np.where(key <= query, scores, -np.inf)))


def cross_attention(
    X_dec: Array, X_enc: Array, omega_v: Array, omega_q: Array, omega_k: Array
) -> Array:
    """Cross-attention from a decoder's tokens to an encoder's tokens.

    X_dec has shape (D, N) and X_enc has shape (D, M). The queries come from the decoder, and the
    keys and values from the encoder, each by multiplying on the left by its omega. There are no
    biases. omega_q and omega_k have shape (D_q, D), and omega_v has shape (D_v, D). Apply scaled
    dot-product attention with no mask, and return shape (D_v, N).
    """
    return np.asarray(omega_v @ X_enc @ attention_matrix(omega_q @ X_dec, omega_k @ X_enc))


def column_softmax_backward(scores: Array, dl_dA: Array) -> Array:
    """The backward pass of a softmax that acts on each column.

    A is the softmax of each column of scores, and dl_dA is the derivative of a loss with respect to
    A. Both arguments have shape (M, N). Return the derivative of the loss with respect to scores,
    with the same shape.
    """
    A = softmax_cols(scores)
    return np.asarray(A * (dl_dA - np.sum(A * dl_dA, axis=0)))


def attention_backward(Q: Array, K: Array, V: Array, dl_dY: Array) -> tuple[Array, Array, Array]:
    """The backward pass of scaled dot-product attention.

    The forward pass is Y = V Softmax[K^T Q / sqrt(D_q)], where the softmax acts on each column.
    Q has shape (D_q, N), K (D_q, M) and V (D_v, M). dl_dY, of shape (D_v, N), is the derivative
    of a loss with respect to Y. Return (dl_dQ, dl_dK, dl_dV), in the shapes of Q, K and V.
    """
    scale = np.sqrt(len(Q))
    dl_dproducts = column_softmax_backward(K.T @ Q / scale, V.T @ dl_dY) / scale
    return K @ dl_dproducts, Q @ dl_dproducts.T, dl_dY @ attention_matrix(Q, K).T
