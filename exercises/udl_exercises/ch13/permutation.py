"""The last task of notebook 13.2: numbering a graph's nodes in another order."""

from collections.abc import Callable, Iterator
from functools import wraps

import numpy as np

from udl_exercises.ch13.classification import Pair, draw_molecule
from udl_exercises.ch13.graphs import build_chain
from udl_exercises.ch13.molecules import LAST_PARAMETER_FRAGMENT
from udl_exercises.ch13.molecules import worksheet as worksheet
from udl_grader import Case, Cells, Exercise, Rng
from udl_solutions import Array
from udl_solutions.ch13 import classification as ref

CHAIN = build_chain(9).astype(float), np.eye(ref.ELEMENT_COUNT, 9)
"""A molecule whose atoms all differ. The notebook's P does not change the X of ethanol."""
NOTEBOOK_P = np.eye(9, dtype=int)[[1, 4, 5, 8, 0, 2, 3, 7, 6]]

permutation = Exercise(
    worksheet,
    ref.permuted_matrices,
    equation="13.1",
    returns="A_permuted X_permuted",
    placeholder=lambda A, X, P: (A, X),
    cells=Cells(after=LAST_PARAMETER_FRAGMENT, typed=Case(*CHAIN, NOTEBOOK_P)),
    hints=[
        "Multiplying by P on the right reorders columns. P.T on the left reorders rows.",
        "Nodes are the columns of X, and both the rows and the columns of A.",
    ],
)


@permutation.cases
def generate_permutation_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*CHAIN, NOTEBOOK_P)
    for _ in range(2):
        yield Case(*draw_molecule(rng, 9), rng.permutation(NOTEBOOK_P))


@permutation.variant
def permute_in_inverse_order(A: Array, X: Array, P: Array) -> Pair:
    return ref.permuted_matrices(A, X, P.T)


def add_mistake_for_both_orders(mistake: Callable[..., Pair]) -> None:
    """Add `mistake` twice: applied to P, and applied to the inverse of P."""
    permutation.mistake(mistake)
    permutation.mistake(wraps(mistake)(lambda A, X, P: mistake(A, X, P.T)))


@add_mistake_for_both_orders
def opposite_orders(A: Array, X: Array, P: Array) -> Pair:
    """A is reordered by the inverse of the permutation that reorders X, so they no longer agree.
    The notebook's test does not detect this, because its P does not change the X of ethanol.
    """
    return P @ A @ P.T, X @ P


@add_mistake_for_both_orders
def nodes_left_in_place(A: Array, X: Array, P: Array) -> Pair:
    """X is not reordered. The notebook's test does not detect this, because its P does not change
    the X of ethanol.
    """
    return P.T @ A @ P, X


@add_mistake_for_both_orders
def columns_only(A: Array, X: Array, P: Array) -> Pair:
    """Only the columns of A are reordered. Its rows also represent nodes."""
    return A @ P, X @ P


@add_mistake_for_both_orders
def rows_only(A: Array, X: Array, P: Array) -> Pair:
    """Only the rows of A are reordered. Its columns also represent nodes."""
    return P @ A, X @ P


@add_mistake_for_both_orders
def no_transpose(A: Array, X: Array, P: Array) -> Pair:
    """The rows and the columns of A have different orders. Transpose P on one side."""
    return P @ A @ P, X @ P
