"""Exercises on the backward pass of attention."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch12.attention import SIZES, SMALL_K, SMALL_Q, SMALL_V, compute_scores
from udl_exercises.ch12.random_matrices import draw_matrix
from udl_grader import Case, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05.categorical import softmax as softmax_cols
from udl_solutions.ch12 import attention as ref

worksheet = Worksheet("12.backward", "The backward pass of attention", chapter="ch12")

softmax_backward = Exercise(
    worksheet,
    ref.column_softmax_backward,
    equation="12.19",
    checks=[Gradient(lambda scores, dl_dA: softmax_cols(scores), "scores", upstream="dl_dA")],
    hints=[
        "Through the sum, a score affects every entry in its own column of A, and no other column.",
        "Within a column, the derivative of a_i with respect to score j is a_i ([i = j] - a_j).",
        "Multiply that by dl_dA[i] and sum over i. One of the two terms is the same for all j.",
    ],
)


@softmax_backward.cases
def generate_score_cases(rng: Rng) -> Iterator[Case]:
    yield Case(SMALL_Q, SMALL_V)
    for *_, M, N in SIZES:
        yield Case(draw_matrix(rng, M, N), draw_matrix(rng, M, N))


@softmax_backward.mistake
def diagonal_only(scores: Array, dl_dA: Array) -> Any:
    """Each score affects only its own entry of A, as in a sigmoid. In a softmax, it also affects
    the rest of its column through the sum.
    """
    A = softmax_cols(scores)
    return A * (1 - A) * dl_dA


@softmax_backward.mistake
def sum_held_constant(scores: Array, dl_dA: Array) -> Any:
    """The softmax's denominator is treated as a constant, but it depends on the scores too."""
    return softmax_cols(scores) * dl_dA


@softmax_backward.mistake
def summed_along_rows(scores: Array, dl_dA: Array) -> Any:
    """The shared term is summed along the rows, but the softmax normalizes each column."""
    A = softmax_cols(scores)
    return A * (dl_dA - np.sum(A * dl_dA, axis=1, keepdims=True))


@softmax_backward.mistake
def scores_for_weights(scores: Array, dl_dA: Array) -> Any:
    """The scores are used instead of their softmax. The argument scores is the input of the
    softmax.
    """
    return scores * (dl_dA - np.sum(scores * dl_dA, axis=0))


attention_backward = Exercise(
    worksheet,
    ref.attention_backward,
    equation="12.9",
    returns="dl_dQ dl_dK dl_dV",
    checks=[
        Gradient(lambda Q, K, V, dl_dY: V @ ref.attention_matrix(Q, K), "Q K V", upstream="dl_dY")
    ],
    hints=[
        "Backpropagate through three steps: Y = V A, then A = Softmax[S], then S = K^T Q / "
        "sqrt(D_q).",
        "For a product C = A B, dl_dA is dl_dC B^T and dl_dB is A^T dl_dC.",
        "column_softmax_backward is the middle step. The last step includes the scale factor.",
    ],
)


@attention_backward.cases
def generate_attention_cases(rng: Rng) -> Iterator[Case]:
    yield Case(SMALL_Q, SMALL_K, SMALL_V, np.array([[1.0, 0.5], [0.0, -1.0]]))
    for D_q, D_v, M, N in SIZES:
        yield Case(
            *(draw_matrix(rng, *shape) for shape in [(D_q, N), (D_q, M), (D_v, M), (D_v, N)])
        )


def backpropagate_attention(
    backpropagate_softmax: Callable[[Array, Array], Any], Q: Array, K: Array, V: Array, dl_dY: Array
) -> Any:
    """Return (dl_dQ, dl_dK, dl_dV), using the given backward pass for the softmax."""
    dl_dproducts = backpropagate_softmax(compute_scores(Q, K), V.T @ dl_dY) / np.sqrt(len(Q))
    return K @ dl_dproducts, Q @ dl_dproducts.T, dl_dY @ ref.attention_matrix(Q, K).T


@attention_backward.mistake
def scale_left_out(Q: Array, *others: Array) -> Any:
    """dl_dQ and dl_dK are too large by a factor of sqrt(D_q). The chain rule also applies to the
    scaling.
    """
    dl_dQ, dl_dK, dl_dV = ref.attention_backward(Q, *others)
    return dl_dQ * np.sqrt(len(Q)), dl_dK * np.sqrt(len(Q)), dl_dV


@attention_backward.mistake
def never_scaled(Q: Array, *others: Array) -> Any:
    """These are the derivatives of attention whose dot products are not scaled."""
    dl_dQ, dl_dK, dl_dV = ref.attention_backward(Q * np.sqrt(len(Q)), *others)
    return dl_dQ * np.sqrt(len(Q)), dl_dK, dl_dV


@attention_backward.mistake
def softmax_skipped(*args: Array) -> Any:
    """The derivative with respect to the attention matrix is used as the derivative with respect to
    the scores. Backpropagate it through the softmax first.
    """
    return backpropagate_attention(lambda scores, dl_dA: dl_dA, *args)


@attention_backward.mistake
def softmax_as_sigmoid(*args: Array) -> Any:
    """The softmax is differentiated elementwise, but each score affects its whole column."""
    return backpropagate_attention(diagonal_only, *args)


@attention_backward.mistake
def softmax_along_rows(*args: Array) -> Any:
    """The backward pass of the softmax sums along the rows, but the softmax normalizes each
    column.
    """
    return backpropagate_attention(summed_along_rows, *args)
