"""Self-attention in matrix form: the end of notebook 12.1, and notebook 12.2.

An answer often has several mistakes, so `CloseAttention` searches their combinations.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from udl_exercises.ch12 import loops
from udl_exercises.ch12.diagnosis import CloseAttention
from udl_exercises.ch12.random_matrices import draw_head_parameters, draw_matrix
from udl_exercises.ch12.sizes import OTHER_SIZES, CloseAtOtherSizes, create_case_generator
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05.categorical import softmax as softmax_cols
from udl_solutions.ch12 import notebooks as ref
from udl_solutions.ch12.attention import attention_matrix

single_head_worksheet = loops.worksheet
multihead_worksheet = Worksheet("12.2", "Multihead self-attention", chapter="ch12")


def draw_single_head_case(rng: Rng, D: int, N: int) -> Case:
    return Case(draw_matrix(rng, D, N), *draw_head_parameters(rng, D, D), globals={"D": D, "N": N})


def draw_two_head_case(rng: Rng, D: int, N: int) -> Case:
    heads = [*draw_head_parameters(rng, D // 2, D), *draw_head_parameters(rng, D // 2, D)]
    # omega_c must be well conditioned, because the diagnosis inverts it.
    omega_c = np.linalg.qr(rng.normal(size=(D, D)))[0].round(2)
    sizes = {"D": D, "N": N, "H": 2, "H_D": D // 2}
    return Case(draw_matrix(rng, D, N), *heads, omega_c, globals=sizes)


def compute_attention_with_divisor(
    get_divisor: Callable[[int], float], X: Array, parameters: Sequence[Array]
) -> Any:
    """Return self-attention with one or two heads, dividing dot products by `get_divisor(D_q)`."""

    def compute_head(omega_v: Array, omega_q: Array, omega_k: Array, *betas: Array) -> Array:
        beta_v, beta_q, beta_k = betas
        divisor = get_divisor(len(omega_q))
        return ref.self_attention(
            X, omega_v, omega_q / divisor, omega_k, beta_v, beta_q / divisor, beta_k
        )

    if len(parameters) == 6:
        return compute_head(*parameters)
    head_outputs = [compute_head(*parameters[:6]), compute_head(*parameters[6:12])]
    return parameters[12] @ np.vstack(head_outputs)


def create_attention_variant(
    reference: Callable[..., Array], is_transposed: bool
) -> Callable[..., Any]:
    """Return a variant of `reference` that also returns the attention matrix.

    Notebook 12.1 asks the student to print that matrix, so an answer may return it.
    """

    def return_output_and_attention(X: Array, *parameters: Array) -> Any:
        """The function also returns the attention matrix. The notebook's later cells expect only
        the output.
        """
        _, omega_q, omega_k, _, beta_q, beta_k = parameters
        Q, K = beta_q + omega_q @ X, beta_k + omega_k @ X
        A = softmax_cols(K.T @ Q) if reference is ref.self_attention else attention_matrix(Q, K)
        return reference(X, *parameters), A.T if is_transposed else A

    return return_output_and_attention


def create_transposed_variant(function: Callable[..., Array]) -> Callable[..., Array]:
    """Return a variant that gives the outputs of `function` in rows.

    Notebook 12.1 asks for the same values as an earlier cell, which prints each output as a row.
    """

    def return_outputs_in_rows(X: Array, *parameters: Array) -> Array:
        """The result is transposed, with one row for each output. The book uses one column for
        each output, so that the result can be the input of another layer.
        """
        return function(X, *parameters).T

    return return_outputs_in_rows


def add_matrix_exercise(
    worksheet: Worksheet, reference: Callable[..., Array], equation: str, hints: Sequence[str]
) -> Exercise:
    """Add the exercise for `reference` to `worksheet`, and return it."""
    is_scaled = reference is not ref.self_attention
    draw_case, notebook_size, other_sizes = (
        (draw_single_head_case, (4, 3), OTHER_SIZES)
        if worksheet is single_head_worksheet
        else (draw_two_head_case, (8, 6), [(4, 3), (6, 5), (12, 7)])
    )
    exercise = Exercise(
        worksheet,
        reference,
        create_case_generator(draw_case, [notebook_size] * 3),
        equation=equation,
        checks=[
            CloseAttention(is_scaled=is_scaled),
            CloseAtOtherSizes(create_case_generator(draw_case, other_sizes)),
        ],
        placeholder=0,
        provided={"softmax_cols": softmax_cols},
        hints=hints,
    )
    if worksheet is single_head_worksheet:
        exercise.variants += [
            create_attention_variant(reference, is_transposed) for is_transposed in (False, True)
        ]
        exercise.variant(create_transposed_variant(reference))
    if is_scaled:

        @exercise.variant
        def compute_with_fixed_scale(X: Array, *parameters: Array) -> Any:
            """The divisor is always 2, which is correct only for queries of size 4."""
            return compute_attention_with_divisor(lambda D_q: 2, X, parameters)

        if worksheet is single_head_worksheet:
            exercise.variant(create_transposed_variant(compute_with_fixed_scale))

        @exercise.mistake
        def half_for_root(X: Array, *parameters: Array) -> Any:
            """The dot products are divided by half the size of a query, which equals its square
            root only for size 4. In Python, `D ** 1/2` is half of D.
            """
            return compute_attention_with_divisor(lambda D_q: D_q / 2, X, parameters)

    return exercise


unscaled_attention = add_matrix_exercise(
    single_head_worksheet,
    ref.self_attention,
    "12.8",
    [
        "A bias of shape (D, 1) broadcasts across the columns of omega @ X.",
        "Entry [m, n] of the dot products should pair key m with query n.",
        "Each column of the attention matrix sums to one, and contains the weights of one output.",
    ],
)
add_matrix_exercise(
    single_head_worksheet,
    ref.scaled_dot_product_self_attention,
    "12.9",
    [
        "Start from self_attention. Only the input of the softmax changes.",
        "The size of one query is the number of rows of Q.",
    ],
)
add_matrix_exercise(
    multihead_worksheet,
    ref.multihead_scaled_self_attention,
    "12.12",
    [
        "Each head is scaled dot-product self-attention with its own six parameters.",
        "A head's queries have D/2 entries, and that is the size to scale by.",
        "np.vstack concatenates two outputs of shape (D/2, N) into one of shape (D, N).",
    ],
)


@unscaled_attention.mistake
def not_mixed(X: Array, omega_v: Array, omega_q: Array, omega_k: Array, *betas: Array) -> Any:
    """The result equals the values. Each output should be a weighted sum of all the values."""
    return betas[0] + omega_v @ X
