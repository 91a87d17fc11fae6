"""The matrices of ethanol in notebook 13.2. Any numbering of the atoms is accepted."""

from typing import Any

import numpy as np

from udl_grader import (
    ANYTHING,
    Advice,
    Cells,
    Exercise,
    Property,
    StaticText,
    Trial,
    Worksheet,
    Wrong,
    array,
    declare_kind,
    require,
)
from udl_solutions import Array
from udl_solutions.ch13 import classification as ref

ETHANOL_ADJACENCY, ETHANOL_NODES = ref.ethanol_adjacency(), ref.ethanol_nodes()
ELEMENT_BY_DEGREE = {1: "H", 2: "O", 4: "C"}
LAST_PARAMETER_FRAGMENT = "beta3 = np.random"
"""The last statement of the notebook's setup. After it, A and X may describe propanol."""

worksheet = Worksheet(
    "13.2",
    "Graph classification",
    chapter="ch13",
    not_graded="The matrices of propanol are not graded, although the network is run on it.",
)


def is_ethanol(A: Array) -> bool:
    """Return whether A is the adjacency matrix of ethanol, with any numbering of the nodes.

    The degrees of each node's neighbors are compared. No other graph has the same ones.
    """
    if A.shape != ETHANOL_ADJACENCY.shape or not np.isin(A, (0, 1)).all() or (A != A.T).any():
        return False
    actual_degrees, expected_degrees = (
        sorted(sorted(M.sum(axis=0)[row > 0]) for row in M) for M in (A, ETHANOL_ADJACENCY)
    )
    return actual_degrees == expected_degrees


def require_ethanol_adjacency(A: Array) -> None:
    """Require that A is the adjacency matrix of ethanol."""
    if is_ethanol(A):
        return
    m, n = np.argwhere(A != ETHANOL_ADJACENCY)[0]
    is_one_directional = (A + A.T == ETHANOL_ADJACENCY).all()
    raise Wrong(
        f"A[{m}, {n}] is {A[m, n]:g}, expected {ETHANOL_ADJACENCY[m, n]}: nodes {m} and {n} are "
        f"{'bonded' if ETHANOL_ADJACENCY[m, n] else 'not bonded'}.",
        mistake="bonds_one_way" if is_one_directional else "",
    )


adjacency = Exercise(
    worksheet,
    ref.ethanol_adjacency,
    returns="A",
    placeholder=0,
    checks=[
        Property(require_ethanol_adjacency),
        Advice(
            Property(
                lambda A: require(np.array_equal(A, ETHANOL_ADJACENCY), "The numbering differs.")
            ),
            "This is ethanol, but its nodes are not numbered as in the drawing.",
        ),
    ],
    cells=Cells(before=LAST_PARAMETER_FRAGMENT),
    hints=["List the eight bonds by the numbers of their nodes.", "Each bond sets two entries."],
)
adjacency.equivalent("(5, 8)", "(6, 8)", because="this is ethanol with two nodes swapped")


@adjacency.variant
def build_with_reversed_numbering() -> Array:
    return ETHANOL_ADJACENCY[::-1, ::-1]


@adjacency.mistake
def bonds_one_way() -> Array:
    """Each bond is entered in one direction only. The graph is undirected, so A is symmetric."""
    return np.triu(ETHANOL_ADJACENCY)


@adjacency.mistake
def bonded_to_itself() -> Array:
    """The diagonal of A should be zero. The network adds the identity matrix later."""
    return np.asarray(ETHANOL_ADJACENCY + np.eye(len(ETHANOL_ADJACENCY)))


@declare_kind("property")
def check_node_matrix(trial: Trial) -> None:
    """Check X. Its transpose passes in the versions of the notebook that described that shape."""
    for call in trial.results():
        is_pair = type(call.value) is list and len(call.value) == 2
        X, A = call.value if is_pair else (call.value, ETHANOL_ADJACENCY)
        if getattr(X, "shape", ()) == ETHANOL_NODES.T.shape and build_node_rows in trial.variants:
            trial.remark(" ".join(str(build_node_rows.__doc__).split()))
            X = X.T
        require_ethanol_nodes(X, A)


def require_ethanol_nodes(X: Any, A: Any) -> None:
    """Require that X is the node matrix of ethanol.

    A is the student's adjacency matrix, because X must use the same node numbering.
    """
    if np.shape(X) == ETHANOL_NODES.T.shape:
        raise Wrong(f"X has shape (9, 118), expected {ETHANOL_NODES.shape}.", mistake="in_rows")
    X = array(X, ETHANOL_NODES.shape, "X")
    atoms = [ELEMENT_BY_DEGREE[degree] for degree in get_valid_adjacency(A).sum(axis=0)]
    expected = ref.build_node_matrix("".join(atoms))
    if np.array_equal(X, expected):
        return
    node = (expected != X).any(axis=0).argmax()
    message = (
        f"Node {node} has the bonds of {atoms[node]}, so column {node} of X should have a one in "
        f"row {expected[:, node].argmax()} and zeros elsewhere."
    )
    if np.array_equal(X, ETHANOL_NODES):
        why = "X numbers the nodes as the drawing does, but your A numbers them in another order."
        raise Wrong(message, mistake="orders_differ", why=StaticText(why))
    require(not np.array_equal(X != 0, expected), message, "not_ones")
    is_shifted = np.array_equal(X, np.roll(expected, 1, axis=0))
    raise Wrong(message, mistake="rows_counted_from_one" if is_shifted else "")


def get_valid_adjacency(A: Any) -> Array:
    """Return A if it is an adjacency matrix of ethanol, and otherwise the reference's matrix.

    An incorrect A already fails its own exercise, so it must not also fail this one.
    """
    try:
        student_adjacency = array(A, ETHANOL_ADJACENCY.shape)
    except Wrong:
        return ETHANOL_ADJACENCY
    return student_adjacency if is_ethanol(student_adjacency) else ETHANOL_ADJACENCY


nodes = Exercise(
    worksheet,
    ref.ethanol_nodes,
    returns="X A",
    placeholder=lambda: (np.zeros_like(ETHANOL_NODES), np.full(ETHANOL_ADJACENCY.shape, ANYTHING)),
    checks=[check_node_matrix],
    cells=Cells(before=LAST_PARAMETER_FRAGMENT),
    hints=[
        "Write down the element of each of the nine nodes, in order.",
        "Each column has a single one, in the row of the atomic number minus one.",
    ],
)


@nodes.variant_before("2024-05-01")
def build_node_rows() -> Array:
    """X has shape (9, 118), as a comment in your copy of the notebook says. That comment was
    corrected later: each node is a column, so the network expects shape (118, 9).
    """
    return ETHANOL_NODES.T


@nodes.mistake
def rows_counted_from_one() -> Array:
    """Every row index is too large by 1. Rows are indexed from 0, so hydrogen, which is element 1,
    is in row 0.
    """
    return np.roll(ETHANOL_NODES, 1, axis=0)


@nodes.mistake
def not_ones() -> Array:
    """The correct entries are nonzero, but not all of them are 1. The row index alone identifies
    the element.
    """
    return np.asarray(ETHANOL_NODES * (1 + ETHANOL_NODES.argmax(axis=0)))


@nodes.mistake
def in_rows() -> Array:
    """X has a row for each node. Each node should be a column."""
    return ETHANOL_NODES.T
