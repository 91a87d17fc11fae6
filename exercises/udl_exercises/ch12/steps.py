"""The steps of self-attention, each with its correct and incorrect implementations.

The correct implementation is first in each list. Every implementation accepts stacks of matrices,
so that all combinations can be evaluated at once. A diagnosis describes the result and not the
code, because different code can contain the same mistake.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from udl_solutions import Array


class Implementation(NamedTuple):
    """One implementation of a step. `name` and `text` are its diagnosis, empty if it is correct."""

    function: Callable[..., Any]
    name: str = ""
    text: str = ""


ROLES = "values", "queries", "keys"
"""The order of the parameters, which is also the order along axis -3 of a stack of them."""


def list_orientations(is_square: bool) -> list[Implementation]:
    """Return the implementations that orient the weight matrices."""
    implementations = [Implementation(lambda omegas: omegas)]
    if is_square:
        implementations.append(
            Implementation(
                lambda omegas: omegas.mT,
                "weights_transposed",
                "The weight matrices are transposed. This happens if the inputs are stored in "
                "rows and multiplied by omega on the right.",
            )
        )
    return implementations


def list_projections(is_square: bool) -> list[Implementation]:
    """Return the implementations that compute the values, queries and keys from X."""

    def create_projection(bias_mask: Array, name: str = "", text: str = "") -> Implementation:
        return Implementation(
            lambda omegas, betas, X: omegas @ X + bias_mask[:, None, None] * betas, name, text
        )

    implementations = [
        create_projection(np.ones(3)),
        *(
            create_projection(1 - one_hot, "bias_left_out", f"The bias of the {role} is missing.")
            for role, one_hot in zip(ROLES, np.eye(3), strict=True)
        ),
        create_projection(np.zeros(3), "biases_left_out", "The biases do not affect the result."),
    ]
    if is_square:
        implementations += [
            Implementation(
                lambda omegas, betas, X: omegas @ (X + betas),
                "bias_before_weights",
                "The biases are added before the multiplication by the weights. Add them after it.",
            ),
            Implementation(
                lambda omegas, betas, X: np.where([[[1]], [[0]], [[0]]], X, betas + omegas @ X),
                "inputs_for_values",
                "The attention weights are applied to the inputs themselves, not to their values.",
            ),
        ]
    return implementations


def _create_role_permutation(order: tuple[int, ...]) -> Implementation:
    """Return the implementation that uses `ROLES[order[n]]` as `ROLES[n]`."""

    def permute_roles(vqk: Array) -> Array:
        return vqk[..., order, :, :]

    if order == (0, 1, 2):
        return Implementation(permute_roles)
    if order == (0, 2, 1):
        return Implementation(
            permute_roles,
            "queries_and_keys_swapped",
            "The queries and keys are swapped: each output compares its own key with all the "
            "queries. It should compare its own query with all the keys.",
        )
    swaps = [f"the {ROLES[i]} are used as {ROLES[n]}" for n, i in enumerate(order) if i != n]
    text = f"The roles are swapped: {' and '.join(swaps)}. The parameter order is v, q, k."
    return Implementation(permute_roles, "roles_mixed_up", text)


ROLE_PERMUTATIONS = [_create_role_permutation(order) for order in itertools.permutations(range(3))]


def list_scalings(D: int, D_q: int, N: int, is_scaled: bool) -> list[Implementation]:
    """Return the implementations that scale the dot products.

    If two descriptions have the same divisor, only the first, more likely one is kept.
    """
    root = math.sqrt(D_q)
    divisors = [
        (root, "the square root of the size of a query"),
        (D_q, "the size of a query, with no square root"),
        (math.sqrt(D), "the square root of the size of an input, not of one head's query"),
        (D, "the size of an input"),
        (math.sqrt(N), "the square root of the number of inputs"),
        (N, "the number of inputs"),
        (math.sqrt(N / 2), "the square root of half the number of inputs"),
        (math.sqrt(D_q * N), "the square root of the number of entries in all the queries"),
        (math.sqrt(D * N), "the square root of the number of entries in X"),
        (math.sqrt(2), "the square root of 2"),
        (D_q**2, "the square of the size of a query"),
        (1 / root, "which multiplies them by the square root of the size of a query"),
    ]

    def create_scaling(divisor: float, name: str = "", text: str = "") -> Implementation:
        return Implementation(lambda scores: scores / divisor, name, text)

    expected_divisor = root if is_scaled else 1
    name, correction = (
        ("wrong_scale", f"The expected divisor is {root:.3g}.")
        if is_scaled
        else ("scaled", "This version of self-attention has no scaling.")
    )
    scalings = {expected_divisor: create_scaling(expected_divisor)}
    scalings.setdefault(1, create_scaling(1, "not_scaled", "The dot products are not scaled."))
    for divisor, description in divisors:
        text = f"The dot products are divided by {divisor:.3g}, {description}. {correction}"
        scalings.setdefault(divisor, create_scaling(divisor, name, text))
    return list(scalings.values())


def _divide_by_sum(values: Array, axis: int | tuple[int, int] = -2) -> Array:
    return np.asarray(values / values.sum(axis, keepdims=True))


_WRONG_TOTALS = (
    "wrong_totals",
    "The exponentials are divided by the wrong sums, so neither the rows nor the columns of the "
    "attention matrix sum to one. Check the axis along which the sums are broadcast.",
)

SOFTMAXES = [
    Implementation(lambda scores: _divide_by_sum(np.exp(scores))),
    Implementation(
        lambda scores: _divide_by_sum(np.exp(scores), -1),
        "softmax_over_queries",
        "The softmax is computed along the wrong axis: it normalizes over the queries. The "
        "weights of one query over all the keys should sum to one.",
    ),
    Implementation(
        lambda scores: _divide_by_sum(np.exp(scores), (-2, -1)),
        "softmax_over_everything",
        "One softmax is applied to the whole matrix of dot products. Each query needs a separate "
        "softmax.",
    ),
    Implementation(
        lambda scores: scores, "no_softmax", "The dot products are used without a softmax."
    ),
    Implementation(np.exp, "not_normalized", "The exponentials are not divided by their sum."),
    Implementation(
        lambda scores: _divide_by_sum(np.exp(_divide_by_sum(np.exp(scores)))),
        "softmax_twice",
        "The softmax is applied twice.",
    ),
    Implementation(
        lambda scores: np.exp(scores) / np.exp(scores).sum(-1)[..., None, :], *_WRONG_TOTALS
    ),
    Implementation(
        lambda scores: np.exp(scores) / np.exp(scores).sum(-2)[..., None], *_WRONG_TOTALS
    ),
]

WEIGHTINGS = [
    Implementation(lambda V, A: V @ A),
    Implementation(
        lambda V, A: V @ A.mT,
        "attention_transposed",
        "The attention matrix is transposed: output n weights value m by the attention that query "
        "m pays to key n. The queries and keys are swapped, and the softmax is computed along the "
        "wrong axis.",
    ),
]


def list_output_scalings(D_q: int) -> list[Implementation]:
    """Return the implementations that scale the output of a head, after the softmax."""
    root = math.sqrt(D_q)
    text = f"A division by {root:.3g} follows the softmax, so it only scales down the output."
    return [
        Implementation(lambda Y: Y),
        Implementation(lambda Y: Y / root, "scaled_after_softmax", text),
    ]


# The last three steps are invertible. These inverses map a result back to each head's output.
INVERSE_LAYOUTS = [
    Implementation(lambda Y, D: Y),
    Implementation(
        lambda Y, D: Y.T,
        "transposed",
        "The result is transposed. It should have one column for each input, like X.",
    ),
    Implementation(
        lambda Y, D: Y.reshape(-1, D).T if len(Y) == D else Y,
        "reshaped",
        "The outputs are stored in rows and then reshaped, which puts their entries in the wrong "
        "order. Use a transpose instead.",
    ),
]
INVERSE_OUTPUT_PROJECTIONS = [
    Implementation(lambda Y, omega_c: np.linalg.solve(omega_c, Y)),
    Implementation(
        lambda Y, omega_c: np.linalg.solve(omega_c.T, Y),
        "omega_c_transposed",
        "omega_c is transposed. This happens if the outputs are stored in rows and multiplied by "
        "omega_c on the right.",
    ),
    Implementation(
        lambda Y, omega_c: Y, "omega_c_left_out", "The heads are not multiplied by omega_c."
    ),
]
INVERSE_CONCATENATIONS = [
    Implementation(lambda Y, H: np.split(Y, H)),
    Implementation(
        lambda Y, H: np.split(Y, H)[::-1],
        "heads_swapped",
        "The heads are concatenated in the wrong order. The first head should be on top.",
    ),
    Implementation(
        lambda Y, H: [Y[h::H] for h in range(H)],
        "heads_interleaved",
        "The rows of the heads are interleaved. All rows of the first head should be above the "
        "second head.",
    ),
]
