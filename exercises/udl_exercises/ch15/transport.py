"""Notebook 15.2: the matrices of the linear program for the Wasserstein distance."""

from collections.abc import Callable
from typing import Any

import numpy as np

from udl_grader import Cells, Close, Exercise, Trial, Worksheet, Wrong, array, is_close
from udl_solutions import Array
from udl_solutions.ch15 import transport as ref
from udl_solutions.ch15.transport import BIN_COUNT

worksheet = Worksheet(
    "15.2",
    "Wasserstein distance",
    chapter="ch15",
    not_graded="The KL and Jensen-Shannon divergences are graded as functions, in 15.distances.",
)


class CloseUpToScale(Close):
    """Also passes |i - j| at any scale that keeps it below 1: the notebook names no divisor."""

    def __call__(self, trial: Trial) -> None:
        try:
            super().__call__(trial)
        except Wrong:
            call = trial.current
            if not call or call.outcome.fault:
                raise
            actual = array(call.value, [BIN_COUNT, BIN_COUNT], "dist_mat")
            step = actual[0, 1]
            if not (
                0 < step * (BIN_COUNT - 1) < 1
                and is_close(actual, step * compute_unscaled_distances())
            ):
                raise
            trial.remark(
                f"You divide |i - j| by {1 / step:.4g}. The notebook's printed answer divides it "
                "by 9, its maximum."
            )


distances = Exercise(
    worksheet,
    ref.dist_mat,
    equation="15.10",
    returns="dist_mat",
    placeholder=0,
    cells=Cells(),
    checks=[CloseUpToScale()],
    hints=[
        "Entry [i, j] depends only on how far apart i and j are, not on which is larger.",
        "Scale it so that the first and the last bin are 1 apart.",
    ],
)


def compute_index_differences() -> Array:
    """Return the matrix with i - j at [i, j]."""
    return np.subtract.outer(range(BIN_COUNT), range(BIN_COUNT))


@distances.variant
def compute_unscaled_distances() -> Array:
    """This is |i - j|, as in the book. The notebook's printed answer divides it by 9."""
    return np.abs(compute_index_differences())


def add_mistakes_at_scale(divisor: int) -> None:
    """Add the mistakes for distances that are divided by `divisor`, one of the accepted scales."""

    @distances.mistake
    def signed() -> Array:
        """Some distances are negative. Moving mass costs the same in either direction."""
        return compute_index_differences() / divisor

    @distances.mistake
    def squared() -> Array:
        """The distances are squared. The cost grows in proportion to the distance moved."""
        return (compute_index_differences() / divisor) ** 2


for divisor in BIN_COUNT - 1, 1, BIN_COUNT:
    add_mistakes_at_scale(divisor)


@distances.mistake
def between_probabilities() -> Array:
    """These are differences between the probabilities. The cost depends only on the bin
    positions.
    """
    p, q = np.array([[5, 3, 2, 1, 8, 7, 5, 9, 2, 1], [4, 10, 1, 1, 4, 6, 3, 2, 0, 1]])
    return np.asarray(np.abs(np.subtract.outer(p / p.sum(), q / q.sum())))


def probe_dense_matrix(answer: Callable[[], Any]) -> Any:
    """Return the answer's matrix as a dense array, because the solver also accepts sparse ones."""
    A = answer()
    return A.toarray() if hasattr(A, "toarray") else A


constraints = Exercise(
    worksheet,
    ref.constraint_matrix,
    equation="15.11",
    returns="A",
    placeholder=0,
    cells=Cells(),
    probe=probe_dense_matrix,
    hints=[
        "TP[i, j] is entry 10 * i + j of the flattened plan.",
        "Row i of A sums row i of the plan, and row 10 + j sums column j.",
    ],
)


@constraints.variant
def halves_swapped() -> Array:
    """The first ten rows sum the plan's columns, and the last ten sum its rows. The distance is the
    same, but the plan is the transpose of the book's, whose rows sum to p.
    """
    return np.roll(ref.constraint_matrix(), BIN_COUNT, axis=0)


@constraints.mistake
def no_constraints_for_q() -> Array:
    """The last ten rows are still zero. They should constrain the plan's columns to sum to q."""
    return np.asarray(ref.constraint_matrix() * (np.arange(2 * BIN_COUNT) < BIN_COUNT)[:, None])


@constraints.mistake
def row_sums_twice() -> Array:
    """Both halves sum the plan's rows. The entries of a column are ten apart in the flattened
    plan.
    """
    return np.tile(ref.constraint_matrix()[:BIN_COUNT], (2, 1))


@constraints.mistake
def halves_interleaved() -> Array:
    """The rows for p and q alternate. b has all of p first, and then all of q."""
    return ref.constraint_matrix()[np.arange(2 * BIN_COUNT).reshape(2, BIN_COUNT).T.ravel()]
