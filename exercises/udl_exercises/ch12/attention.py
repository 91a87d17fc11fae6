"""Exercises on scaled, causal and cross-attention."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch12.random_matrices import draw_matrix
from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05.categorical import softmax as softmax_cols
from udl_solutions.ch12 import attention as ref

worksheet = Worksheet("12.attention", "Kinds of attention", chapter="ch12")

SIZES = [(3, 3, 3, 3), (2, 3, 4, 5), (5, 2, 3, 2)]
"""D_q, D_v, and the numbers of keys and of queries. With equal sizes, a transposed answer raises no
shape error.
"""
SMALL_Q, SMALL_K = np.array([[1.0, 0.0], [2.0, -1.0]]), np.array([[0.5, 1.0], [0.0, -1.0]])
SMALL_V = np.array([[1.0, 3.0], [-2.0, 4.0]])


def compute_scores(Q: Array, K: Array) -> Any:
    """Return the scaled dot products, with one row for each key and one column for each query."""
    return K.T @ Q / np.sqrt(len(Q))


attention_weights = Exercise(
    worksheet,
    ref.attention_matrix,
    equation="12.9",
    checks=[
        Close(),
        Advice(
            Close(lambda rng: [Case(40 * SMALL_Q, 40 * SMALL_K)]),
            "The softmax overflows for large dot products. To prevent this, subtract the maximum "
            "of each column first.",
        ),
    ],
    hints=["K.T @ Q contains every dot product.", "Each column of the result should sum to one."],
)


@attention_weights.cases
def generate_query_key_cases(rng: Rng) -> Iterator[Case]:
    yield Case(SMALL_Q, SMALL_K)
    for D_q, _, M, N in SIZES:
        yield Case(draw_matrix(rng, D_q, N), draw_matrix(rng, D_q, M))


@attention_weights.mistake
def softmax_over_queries(Q: Array, K: Array) -> Any:
    """The rows sum to one. Each query distributes its attention over the keys, so the columns
    should sum to one.
    """
    return softmax_cols(compute_scores(Q, K).T).T


@attention_weights.mistake
def queries_and_keys_swapped(Q: Array, K: Array) -> Any:
    """The queries and keys are swapped. Rows correspond to keys, and columns to queries."""
    return ref.attention_matrix(K, Q)


@attention_weights.mistake
def not_scaled(Q: Array, K: Array) -> Any:
    """The dot products are not scaled."""
    return softmax_cols(K.T @ Q)


@attention_weights.mistake
def scaled_by_the_count(Q: Array, K: Array) -> Any:
    """The scale is computed from the number of queries. It should use the size of one query."""
    return softmax_cols(K.T @ Q / np.sqrt(Q.shape[1]))


causal_attention = Exercise(
    worksheet,
    ref.causal_attention,
    hints=[
        "In K.T @ Q, entry [m, n] is for key m and query n. It is masked where m > n.",
        "Apply the mask before the softmax, using a score whose exponential is zero.",
    ],
)


@causal_attention.cases
def generate_sequence_cases(rng: Rng) -> Iterator[Case]:
    yield Case(SMALL_Q, SMALL_K, SMALL_V)
    for D_q, D_v, _, N in [*SIZES, (2, 3, 1, 1)]:
        yield Case(draw_matrix(rng, D_q, N), draw_matrix(rng, D_q, N), draw_matrix(rng, D_v, N))


def compute_masked_attention(Q: Array, K: Array, V: Array, is_visible: Array) -> Any:
    """Return attention in which query n attends to key m only where `is_visible[m, n]`."""
    return V @ softmax_cols(np.where(is_visible, compute_scores(Q, K), -np.inf))


@causal_attention.mistake
def not_masked(Q: Array, K: Array, V: Array) -> Any:
    """Every token attends to all the other tokens, including the later ones."""
    return V @ ref.attention_matrix(Q, K)


@causal_attention.mistake
def past_masked(Q: Array, K: Array, V: Array) -> Any:
    """The wrong triangle is masked, so each token attends to the later tokens instead of the
    earlier ones.
    """
    return compute_masked_attention(Q, K, V, np.tri(Q.shape[1]))


@causal_attention.mistake
def itself_masked(Q: Array, K: Array, V: Array) -> Any:
    """A token cannot attend to itself, so the first token has nothing to attend to."""
    return compute_masked_attention(Q, K, V, np.tri(Q.shape[1], k=-1).T)


@causal_attention.mistake
def masked_after_softmax(Q: Array, K: Array, V: Array) -> Any:
    """The weights are set to zero after the softmax, so the remaining weights no longer sum to one,
    and later tokens still affect them.
    """
    return V @ np.triu(ref.attention_matrix(Q, K))


@causal_attention.mistake
def scores_set_to_zero(Q: Array, K: Array, V: Array) -> Any:
    """The masked scores are zero, and exp(0) is 1, so later tokens still affect the output."""
    return V @ softmax_cols(np.triu(compute_scores(Q, K)))


@causal_attention.mistake
def masked_but_not_scaled(Q: Array, K: Array, V: Array) -> Any:
    """The mask is correct, but the dot products are not scaled."""
    return ref.causal_attention(Q * np.sqrt(len(Q)), K, V)


cross_attention = Exercise(
    worksheet,
    ref.cross_attention,
    equation="12.9",
    hints=[
        "There is one output for each query, so the queries come from the N decoder tokens.",
        "The attention matrix has shape (M, N), and each of its columns sums to one.",
    ],
)


@cross_attention.cases
def generate_cross_attention_cases(rng: Rng) -> Iterator[Case]:
    yield Case(SMALL_Q, SMALL_K, SMALL_V, np.eye(2), np.array([[1.0, 1.0], [0.0, 2.0]]))
    for (D_q, D_v, M, N), D in zip(SIZES, (3, 6, 4), strict=True):
        omegas = [draw_matrix(rng, row_count, D) for row_count in (D_v, D_q, D_q)]
        yield Case(draw_matrix(rng, D, N), draw_matrix(rng, D, M), *omegas)


@cross_attention.mistake
def sequences_swapped(X_dec: Array, X_enc: Array, *omegas: Array) -> Any:
    """The encoder's tokens attend to the decoder's. The decoder's should attend to the
    encoder's.
    """
    return ref.cross_attention(X_enc, X_dec, *omegas)


@cross_attention.mistake
def values_from_the_decoder(X_dec: Array, X_enc: Array, *omegas: Array) -> Any:
    """The values are computed from the decoder. Each value belongs to a key, so compute both from
    the encoder.
    """
    return omegas[0] @ X_dec @ ref.attention_matrix(omegas[1] @ X_dec, omegas[2] @ X_enc)


@cross_attention.mistake
def scaled_by_the_embedding(X_dec: Array, X_enc: Array, *omegas: Array) -> Any:
    """The dot products are divided by sqrt(D). They should be divided by sqrt(D_q)."""
    omega_v, omega_q, omega_k = omegas
    factor = np.sqrt(len(omega_q) / len(X_dec))
    return ref.cross_attention(X_dec, X_enc, omega_v, factor * omega_q, omega_k)


@cross_attention.mistake
def softmax_over_the_decoder(X_dec: Array, X_enc: Array, *omegas: Array) -> Any:
    """The softmax normalizes over the decoder's tokens. The weights of each decoder token should
    sum to one.
    """
    return omegas[0] @ X_enc @ softmax_over_queries(omegas[1] @ X_dec, omegas[2] @ X_enc)
