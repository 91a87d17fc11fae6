"""Notebook 13.4: graph attention networks."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from udl_exercises.ch13.graphs import FIGURE_13_4, add_self_loops, draw_graph
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Advice, Case, Close, Either, Exercise, Flaw, Flaws, Rng, Worksheet
from udl_solutions import Activation, Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch05.categorical import softmax
from udl_solutions.ch13 import attention as ref

worksheet = Worksheet(
    "13.4",
    "Graph attention networks",
    chapter="ch13",
    not_graded="The last task, dot-product attention on a graph, is graded in 13.layers.",
)


def draw_layer_case(A: Array, rng: Rng, D: int, is_phi_row: bool) -> Case:
    """Return a case with random embeddings and parameters of size D for the graph A."""
    X, omega, beta = (draw_coefficients(rng, D, n).round(1) for n in (len(A), D, 1))
    phi = draw_coefficients(rng, 2 * D, 1) / D
    return Case(X, omega, beta, phi.T if is_phi_row else phi, A, globals={"N": len(A), "D": D})


def generate_notebook_size_cases(rng: Rng, is_phi_row: bool = False) -> Iterator[Case]:
    yield draw_layer_case(FIGURE_13_4, np.random.default_rng(0), 4, is_phi_row)
    for _ in range(3):
        yield draw_layer_case(draw_graph(rng, 8), rng, 4, is_phi_row)


def generate_other_size_cases(rng: Rng, is_phi_row: bool = False) -> Iterator[Case]:
    yield draw_layer_case(draw_graph(rng, 5), rng, 3, is_phi_row)


def apply_masked_softmax(S: Array, A: Array) -> Array:
    """Return the softmax of each column of S over the entries where A + I is not zero."""
    return softmax(np.where(add_self_loops(A), S, -np.inf))


def compute_layer(
    *args: Array,
    select_score_input: Callable[[Array, Array], Array] = lambda X, H: H,
    compute_scores: Callable[[Array, Array], Array] = ref.compute_pair_scores,
    activate_scores: Activation = ReLU,
    compute_weights: Callable[[Array, Array], Array] = apply_masked_softmax,
    select_values: Callable[[Array, Array], Array] = lambda X, H: H,
    activate_output: Activation = ReLU,
) -> Array:
    """Return the output of a graph attention layer. Each keyword argument replaces one step."""
    X, omega, beta, phi, A = args
    H = beta + omega @ X
    return activate_output(
        select_values(X, H)
        @ compute_weights(activate_scores(compute_scores(select_score_input(X, H), phi)), A)
    )


FLAWS = [
    Flaw(
        "scores_not_activated",
        "The activation function of the scores is missing. The notebook's steps do not list it, "
        "but equation 13.23 and the printed answer apply a ReLU to S before the mask.",
        {"activate_scores": np.asarray},
    ),
    Flaw(
        "pair_reversed",
        "S is transposed. In S[m, n], node m is stacked on top of node n, as in equation 13.23.",
        {"compute_scores": lambda H, phi: ref.compute_pair_scores(H, phi).T},
    ),
    Flaw(
        "one_node_scored",
        "Each node is stacked on itself, so each score depends on only one node. In equation "
        "13.23, S[m, n] is the score of node m stacked on top of node n.",
        {"compute_scores": lambda H, phi: ref.compute_pair_scores(H, phi).diagonal()[:, None]},
    ),
    Flaw(
        "no_mask",
        "The mask has no effect: every node attends to all nodes, not only to its neighbors.",
        {"compute_weights": lambda S, A: softmax(S)},
    ),
    Flaw(
        "masked_with_zero",
        "The masked scores are zero at the input of the softmax, and exp(0) is 1. They must be "
        "large negative numbers, so apply the mask last, after any ReLU.",
        {"compute_weights": lambda S, A: softmax(S * add_self_loops(A))},
    ),
    Flaw(
        "masked_after_softmax",
        "The mask is applied after the softmax, so the remaining weights do not sum to one.",
        {"compute_weights": lambda S, A: softmax(S) * add_self_loops(A)},
    ),
    Flaw(
        "own_node_masked",
        "A node cannot attend to itself. Mask where A + I is zero, not where A is.",
        {"compute_weights": lambda S, A: softmax(np.where(A, S, -np.inf))},
    ),
    Flaw(
        "softmax_of_rows",
        "The rows of the attention matrix sum to one. Each output is a column, so the columns "
        "should sum to one.",
        {"compute_weights": lambda S, A: apply_masked_softmax(S.T, A).T},
    ),
    Flaw(
        "attention_transposed",
        "X' is multiplied by the transpose of the attention matrix. Column n of that matrix "
        "contains the weights of output n.",
        {"compute_weights": lambda S, A: apply_masked_softmax(S, A).T},
    ),
    Flaw(
        "inputs_combined",
        "The attention is applied to X. The output is a weighted sum of the columns of X'.",
        {"select_values": lambda X, H: X},
    ),
    Flaw(
        "output_not_activated",
        "The output has negative entries. The layer ends with a ReLU.",
        {"activate_output": np.asarray},
    ),
]


def create_either_phi_check(generate_cases: Callable[..., Iterator[Case]]) -> Either:
    """Return a check that passes an answer that takes phi as a column or as a row.

    phi is a row in older versions of the notebook, and most answers accept only one shape.
    """
    remark = (
        "The function requires phi to be a row, as in older versions of the notebook. It is now a "
        "column of shape (2D, 1)."
    )
    cause = Flaws(compute_layer, FLAWS)
    return Either(
        Close(generate_cases, cause=cause),
        Close(partial(generate_cases, is_phi_row=True), cause=cause),
        remark,
    )


attention = Exercise(
    worksheet,
    ref.graph_attention,
    generate_notebook_size_cases,
    equation="13.24",
    checks=[
        create_either_phi_check(generate_notebook_size_cases),
        Advice(
            create_either_phi_check(generate_other_size_cases),
            "The function works only for 8 nodes with 4 dimensions.",
        ),
    ],
    placeholder=1,
    provided={"ReLU": ReLU, "softmax_cols": softmax},
    supplied=["N", "D"],
    hints=[
        "S has an entry for each pair of nodes. Two loops, over m and n, are a good start.",
        "In S[m, n], the first half of phi multiplies node m, and the second half multiplies node "
        "n.",
        "There are two ReLUs: one on the scores, before the mask, and one on the output.",
    ],
)
attention.equivalent("A - np.eye", because="the mask only distinguishes zero from nonzero")
attention.mistakes += [flaw.mistake(compute_layer) for flaw in FLAWS]


@attention.variant_before("2024-02-06")
def compute_as_in_early_notebooks(*args: Array) -> Array:
    """The result matches the answer that early versions of the notebook printed, which was
    corrected later. In equation 13.23, the scores are computed from X', not X, and pass through a
    ReLU.
    """
    return compute_layer(*args, select_score_input=lambda X, H: X, activate_scores=np.asarray)


@attention.mistake
def scores_from_inputs(*args: Array) -> Array:
    """The scores are computed from X. Equation 13.23 computes them from the transformed X'."""
    return compute_layer(*args, select_score_input=lambda X, H: X)


@attention.mistake
def dot_product_scores(*args: Array) -> Array:
    """The scores are dot products of the nodes. In equation 13.23, phi scores each pair."""
    return compute_layer(*args, compute_scores=lambda H, phi: H.T @ H, activate_scores=np.asarray)


@attention.mistake
def leaky_scores(*args: Array) -> Array:
    """The scores pass through a leaky ReLU. The notebook uses the standard ReLU for them too."""
    return compute_layer(*args, activate_scores=lambda S: np.maximum(S, 0.2 * S))


@attention.mistake
def equal_attention(*args: Array) -> Array:
    """Each node attends equally to itself and all its neighbors, so its scores do not depend on
    the neighbor. S needs a score for every pair of nodes m and n, as in equation 13.23.
    """
    return compute_layer(*args, activate_scores=np.zeros_like)
