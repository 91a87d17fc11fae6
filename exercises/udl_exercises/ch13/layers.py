"""Exercises on the parts of a graph neural network."""

from collections.abc import Iterator

import numpy as np

from udl_exercises.ch13.graphs import TRIANGLE_WITH_TAIL, add_self_loops, build_chain, draw_graph
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch05.bernoulli import sigmoid
from udl_solutions.ch05.categorical import softmax
from udl_solutions.ch13 import layers as ref
from udl_solutions.ch13.attention import neighbour_dot_product_attention

EMBEDDINGS = np.array([[1.0, 2.0, 4.0, -1.0], [0.5, -1.0, -3.0, -2.0]])

worksheet = Worksheet("13.layers", "Graph layers", chapter="ch13")

convolution = Exercise(
    worksheet,
    ref.graph_convolution_layer,
    equation="13.10",
    hints=[
        "Column n of H @ A is the sum of the embeddings of node n's neighbors.",
        "The diagonal of A is zero, so the node's own embedding is not in that sum yet.",
    ],
)


@convolution.cases
def generate_layer_cases(rng: Rng) -> Iterator[Case]:
    Omega, beta = np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([[0.5], [1.0]])
    yield Case(EMBEDDINGS, TRIANGLE_WITH_TAIL, Omega, beta)
    for D_in, D_out, N in (3, 5, 7), (6, 4, 5):
        parameters = draw_coefficients(rng, D_out, D_in), draw_coefficients(rng, D_out, 1)
        yield Case(draw_coefficients(rng, D_in, N), draw_graph(rng, N), *parameters)


@convolution.mistake
def own_embedding_left_out(H: Array, A: Array, Omega: Array, beta: Array) -> Array:
    """Each node aggregates its neighbors' embeddings, but its own embedding is omitted."""
    return ReLU(beta + Omega @ H @ A)


@convolution.mistake
def every_node_joined(H: Array, A: Array, Omega: Array, beta: Array) -> Array:
    """One is added to every entry of A, which connects all the nodes. I is the identity matrix."""
    return ReLU(beta + Omega @ H @ (A + 1))


@convolution.mistake
def bias_aggregated(H: Array, A: Array, Omega: Array, beta: Array) -> Array:
    """The bias is added again for each neighbor. Add it once, after the aggregation."""
    return ReLU((beta + Omega @ H) @ add_self_loops(A))


@convolution.mistake
def no_activation(H: Array, A: Array, Omega: Array, beta: Array) -> Array:
    """These are the pre-activations. The layer ends with a ReLU."""
    return np.asarray(beta + Omega @ H @ add_self_loops(A))


def generate_embedded_graph_cases(rng: Rng) -> Iterator[Case]:
    yield Case(EMBEDDINGS, TRIANGLE_WITH_TAIL)
    for D, N in (3, 7), (5, 5), (1, 6):
        yield Case(draw_coefficients(rng, D, N), draw_graph(rng, N))


mean_aggregation = Exercise(
    worksheet,
    ref.mean_of_neighbours,
    generate_embedded_graph_cases,
    equation="13.17",
    hints=[
        "H @ A contains the sums.",
        "The sum of a column of A is that node's number of neighbors.",
    ],
)


@mean_aggregation.mistake
def divided_by_all_nodes(H: Array, A: Array) -> Array:
    """You divide by the number of nodes in the graph. Divide by each node's number of neighbors."""
    return np.asarray(H @ A / len(A))


@mean_aggregation.mistake
def divided_by_the_senders_degree(H: Array, A: Array) -> Array:
    """Each embedding is divided by the degree of its own node. Divide by the degree of the node
    that aggregates it.
    """
    return np.asarray(H / A.sum(axis=0) @ A)


kipf_aggregation = Exercise(
    worksheet,
    ref.kipf_sum_of_neighbours,
    generate_embedded_graph_cases,
    equation="13.19",
    hints=[
        "The sums of the columns of A are the numbers of neighbors.",
        "Scale entry [m, n] of A by both nodes' factors, and then aggregate as usual.",
    ],
)


@kipf_aggregation.mistake
def one_degree_only(H: Array, A: Array) -> Array:
    """This is the mean of the neighbors. The weight depends on the degrees of both nodes."""
    return ref.mean_of_neighbours(H, A)


@kipf_aggregation.mistake
def no_square_root(H: Array, A: Array) -> Array:
    """You divide by the product of the two degrees instead of its square root."""
    return ref.mean_of_neighbours(H / A.sum(axis=0), A)


max_aggregation = Exercise(
    worksheet,
    ref.max_of_neighbours,
    generate_embedded_graph_cases,
    equation="13.21",
    hints=[
        "A matrix product cannot compute a maximum. Loop over the nodes.",
        "Select the neighbors' columns of H, so that the other columns have no effect.",
    ],
)


@max_aggregation.mistake
def never_negative(H: Array, A: Array) -> Array:
    """The result is zero where every neighbor is negative. The maximum includes a zero that does
    not come from a neighbor.
    """
    return ReLU(ref.max_of_neighbours(H, A))


def add_own_embedding_mistake(aggregation: Exercise) -> None:
    """Add to `aggregation` the mistake of treating each node as its own neighbor."""

    @aggregation.mistake
    def own_embedding_included(H: Array, A: Array) -> Array:
        """Each node is counted among its own neighbors. Aggregate only the others."""
        return np.asarray(aggregation.reference(H, add_self_loops(A)))


for aggregation in mean_aggregation, kipf_aggregation, max_aggregation:
    add_own_embedding_mistake(aggregation)
for aggregation in mean_aggregation, kipf_aggregation:
    aggregation.equivalent("axis=1", "axis=-1", because="A is symmetric")

attention = Exercise(
    worksheet,
    neighbour_dot_product_attention,
    hints=[
        "K.T @ Q contains the scores, with a column for each node that attends.",
        "A score of minus infinity has weight zero after the softmax. A score of zero does not.",
    ],
)
attention.equivalent("A - np.eye", because="the mask only distinguishes zero from nonzero")


@attention.cases
def generate_attention_cases(rng: Rng) -> Iterator[Case]:
    Q, K, V = np.array([[[1.0, 0.0, -1.0]], [[0.5, 1.0, 2.0]], [[1.0, 10.0, 100.0]]])
    yield Case(Q, K, V, build_chain(3))
    for D_q, D, N in (2, 3, 6), (3, 5, 5):
        yield Case(
            *draw_coefficients(rng, 2, D_q, N), draw_coefficients(rng, D, N), draw_graph(rng, N)
        )


@attention.mistake
def graph_ignored(Q: Array, K: Array, V: Array, A: Array) -> Array:
    """Every node attends to all nodes, not only to its neighbors."""
    return np.asarray(V @ softmax(K.T @ Q))


@attention.mistake
def scores_zeroed(Q: Array, K: Array, V: Array, A: Array) -> Array:
    """The masked scores are zero at the input of the softmax, and exp(0) is 1, so those nodes still
    have nonzero weights.
    """
    return np.asarray(V @ softmax(K.T @ Q * add_self_loops(A)))


@attention.mistake
def weights_zeroed(Q: Array, K: Array, V: Array, A: Array) -> Array:
    """The mask is applied after the softmax, so the remaining weights do not sum to one."""
    return np.asarray(V @ (softmax(K.T @ Q) * add_self_loops(A)))


@attention.mistake
def not_itself(Q: Array, K: Array, V: Array, A: Array) -> Array:
    """A node attends to its neighbors but not to itself."""
    return np.asarray(V @ softmax(np.where(A, K.T @ Q, -np.inf)))


@attention.mistake
def scaled(Q: Array, K: Array, V: Array, A: Array) -> Array:
    """The scores are divided by the square root of D_q. This task has no scaling."""
    return neighbour_dot_product_attention(Q / np.sqrt(len(Q)), K, V, A)


edge_prediction = Exercise(
    worksheet,
    ref.edge_probabilities,
    equation="13.4",
    hints=["One matrix product gives every dot product.", "The nodes are the columns of H."],
)


@edge_prediction.cases
def generate_embedding_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 0.0, -1.0], [0.0, 2.0, 1.0]]))
    for D, N in (4, 4), (3, 6):
        yield Case(draw_coefficients(rng, D, N) / 2)


@edge_prediction.mistake
def between_dimensions(H: Array) -> Array:
    """These are dot products of the rows of H. A node's embedding is a column."""
    return ref.edge_probabilities(H.T)


@edge_prediction.mistake
def not_probabilities(H: Array) -> Array:
    """These are the dot products. The sigmoid converts each to a probability."""
    return np.asarray(H.T @ H)


@edge_prediction.mistake
def sigmoid_first(H: Array) -> Array:
    """The sigmoid is applied to the embeddings. Apply it after the dot product."""
    return not_probabilities(sigmoid(H))
