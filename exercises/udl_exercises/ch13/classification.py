"""Notebook 13.2: the graph neural network."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from udl_exercises.ch13.graphs import add_self_loops, build_graph, draw_graph
from udl_exercises.ch13.molecules import ETHANOL_ADJACENCY, ETHANOL_NODES, worksheet
from udl_grader import Case, Close, Either, Exercise, Flaw, Flaws, Rng
from udl_solutions import Activation, Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch05.bernoulli import sigmoid
from udl_solutions.ch13 import classification as ref

Pair = tuple[Array, Array]

ETHANOL = ETHANOL_ADJACENCY, ETHANOL_NODES
PROPANOL = (
    build_graph([4, 0, 1, 2, 3, 11], [5, 0, 6], [7, 1, 8], [9, 2, 10]),
    ref.build_node_matrix("CCCOHHHHHHHH"),
)


def draw_molecule(rng: Rng, atom_count: int) -> Pair:
    """Return the matrices A and X of a random graph whose atoms are all different elements."""
    elements = rng.choice(20, atom_count, replace=False)
    return draw_graph(rng, atom_count).astype(float), np.eye(ref.ELEMENT_COUNT)[:, elements]


def draw_network_case(molecule: Pair, rng: Rng, D: int) -> Case:
    """Return a case with `molecule` and random parameters for hidden layers of size D.

    The weights are large enough for every term to affect the result, and small enough that the
    sigmoid does not saturate.
    """
    A, X = molecule
    parameters = []
    layers = (D, len(X), 1), (D, D, D), (D, D, 9 * D), (1, D, 4 * D)
    for row_count, column_count, inverse_variance in layers:
        parameters += [
            rng.normal(size=(row_count, column_count)) / inverse_variance**0.5,
            rng.normal(size=(row_count, 1)),
        ]
    return Case(A.astype(float), X, *parameters, globals={"K": 3, "D": D})


def generate_molecule_cases(rng: Rng, D: int = 6) -> Iterator[Case]:
    yield draw_network_case(ETHANOL, np.random.default_rng(0), D)
    yield draw_network_case(PROPANOL, rng, D)
    yield draw_network_case(draw_molecule(rng, 5), rng, D)


def run_network(
    *args: Array,
    build_aggregation: Callable[[Array], Array] = add_self_loops,
    build_first_aggregation: Callable[[Array], Array] | None = None,
    compute_bias: Callable[[Array, Array], Array] = lambda beta, M: beta,
    get_divisor: Callable[[Array], int] = len,
    activate_output: Activation = sigmoid,
) -> Array:
    """Return the output of the network. Each keyword argument replaces one step."""
    A, H, *parameters, omega3, beta3 = args
    first_matrix = (build_first_aggregation or build_aggregation)(A)
    matrices = first_matrix, build_aggregation(A), build_aggregation(A)
    for M, Omega, beta in zip(matrices, parameters[::2], parameters[1::2], strict=True):
        H = ReLU(compute_bias(beta, M) + Omega @ H @ M)
    return activate_output(beta3 + omega3 @ H.sum(axis=1, keepdims=True) / get_divisor(A))


def build_identity(A: Array) -> Array:
    """Return the identity matrix of the size of A, which aggregates no neighbors."""
    return np.eye(len(A))


COMMON_FLAWS = [
    Flaw(
        "own_embedding_left_out",
        "The layers aggregate with A, so each node's own embedding is omitted. Use A + I.",
        {"build_aggregation": np.asarray},
    ),
    Flaw(
        "first_layer_not_aggregated",
        "The first layer processes each node separately. It should also aggregate the neighbors.",
        {"build_first_aggregation": build_identity},
    ),
    Flaw(
        "summed_over_nodes",
        "The final embeddings are summed over the nodes. The network uses their mean.",
        {"get_divisor": lambda A: 1},
    ),
]
OTHER_FLAWS = [
    Flaw(
        "every_node_joined",
        "One is added to every entry of A, which connects all the nodes. I is the identity matrix.",
        {"build_aggregation": partial(np.add, 1)},
    ),
    Flaw(
        "graph_ignored",
        "The result does not depend on the bonds. Each layer must aggregate each node's neighbors.",
        {"build_aggregation": build_identity},
    ),
    Flaw(
        "bias_aggregated",
        "The bias is added again for each neighbor. Add it once, after the aggregation.",
        {"compute_bias": lambda beta, M: beta * M.sum(axis=0)},
    ),
    Flaw(
        "no_sigmoid",
        "This is the value before the sigmoid, which converts it to a probability.",
        {"activate_output": np.asarray},
    ),
    Flaw(
        "nine_nodes_only",
        "The result is correct for nine nodes, but the function fails for a molecule of another "
        "size, such as the notebook's propanol. Take the number of nodes from the shape of A.",
        {"build_aggregation": lambda A: A + np.eye(9)},
    ),
    Flaw(
        "divided_by_nine",
        "The mean always divides by nine, regardless of the size of the molecule. Take N from the "
        "shape of A.",
        {"get_divisor": lambda A: 9},
    ),
]
diagnose_common_flaws = Flaws(run_network, COMMON_FLAWS, most=3)
network = Exercise(
    worksheet,
    ref.graph_neural_network,
    generate_molecule_cases,
    equation="13.11",
    checks=[
        Either(
            Close(cause=diagnose_common_flaws),
            Close(partial(generate_molecule_cases, D=200), cause=diagnose_common_flaws),
            "The function works only for D = 200.",
        )
    ],
    placeholder=1,
    provided={"ReLU": ReLU, "sigmoid": sigmoid},
    supplied=["K", "D"],
    hints=[
        "H @ (A + I) adds each node's neighbors to it. Take the size of I from A.",
        "The three layers differ only in their parameters, and each ends with a ReLU.",
        "Multiplying by a column of ones and dividing by N is a mean over the columns.",
    ],
)
network.mistakes += [flaw.mistake(run_network) for flaw in (*COMMON_FLAWS, *OTHER_FLAWS)]
