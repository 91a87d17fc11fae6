"""The references of chapter 13, against the notebooks' printed values and other methods."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import shortest_path

from udl_exercises.ch13.graphs import FIGURE_13_4, build_chain, build_graph, draw_graph
from udl_exercises.ch13.neighborhoods import FIGURE_13_10
from udl_solutions.ch13 import attention, classification, layers, neighborhoods, walks


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_walk_counts_match_notebook_13_1():
    assert walks.count_walks_between(FIGURE_13_4, 3, 7, 3) == 2
    assert walks.shortest_walk_length(FIGURE_13_4, 0, 6) == 4
    walk_counts = walks.count_walks_from(FIGURE_13_4, np.eye(8, 1), 3)
    assert_array_equal(walk_counts[:, 0], [2, 6, 3, 5, 3, 2, 0, 2])


def test_distances_agree_with_scipy():
    A = build_graph([0, 1, 2, 3, 4, 1], [5, 6, 7])
    actual = [[walks.shortest_walk_length(A, m, n) for n in range(8)] for m in range(8)]
    assert_array_equal(actual, np.nan_to_num(shortest_path(A), posinf=-1))


def test_ethanol_output_matches_notebook_for_any_node_order(rng):
    draw_normal = np.random.RandomState(1).normal
    shapes = (200, 118), (200, 1), (200, 200), (200, 1), (200, 200), (200, 1)
    parameters = [
        *(draw_normal(size=s) / 100 for s in shapes),
        draw_normal(size=(1, 200)),
        draw_normal(),
    ]
    ethanol = classification.ethanol_adjacency(), classification.ethanol_nodes()
    for A, X in ethanol, classification.permuted_matrices(*ethanol, rng.permutation(np.eye(9))):
        f = classification.graph_neural_network(A, X, *parameters)
        assert_allclose(f, [[0.310843]], atol=5e-7)


def test_graph_attention_matches_notebook_values():
    draw_normal = np.random.RandomState(1).normal
    parameters = [draw_normal(size=shape) for shape in [(4, 8), (4, 4), (4, 1), (8, 1)]]
    output = attention.graph_attention(*parameters, FIGURE_13_4)
    assert_allclose(output[0], [0, 0.028, 0.37, 0, 0.97, 0, 0, 0.698], atol=5e-4)
    assert_allclose(output[2], [1.13, 0.564, 0, 1.298, 0.268, 0, 0, 0.779], atol=5e-4)


def test_receptive_field_matches_figure_13_10():
    def find_excluded_nodes(compute_layer):
        return set(np.flatnonzero(~compute_layer(FIGURE_13_10)))

    assert {*range(23)} - find_excluded_nodes(neighborhoods.hidden_layer2_nodes) == {
        *(9, 11, 12, 15, 16, 17, 19)
    }
    assert find_excluded_nodes(neighborhoods.hidden_layer1_nodes) == {0, 3, 4, 5, 7}
    assert find_excluded_nodes(neighborhoods.input_layer_nodes) == {4, 5}


def test_sampled_layer_is_connected_and_adds_three_nodes():
    samplers = "sampled_hidden_layer2", "sampled_hidden_layer1", "sampled_input_layer"
    for size, name in zip((4, 7, 10), samplers, strict=True):
        nodes = np.flatnonzero(getattr(neighborhoods, name)(FIGURE_13_10))
        assert len(nodes) == size
        assert np.isfinite(shortest_path(FIGURE_13_10[np.ix_(nodes, nodes)])).all()


@pytest.mark.parametrize(
    ("aggregate", "expected"),
    [
        (layers.mean_of_neighbours, [-2, -1.5, -2]),
        (layers.kipf_sum_of_neighbours, np.array([-2, -3, -2]) / np.sqrt(2)),
        (layers.max_of_neighbours, [-2, 1, -2]),
    ],
)
def test_aggregation_on_chain_matches_expected_values(aggregate, expected):
    assert_allclose(aggregate(np.array([[1.0, -2.0, -4.0]]), build_chain(3)), [expected])


def test_a_layer_is_equivariant_to_permutations(rng):
    A, H, P = draw_graph(rng, 6), rng.normal(size=(3, 6)), rng.permutation(np.eye(6))
    parameters = rng.normal(size=(4, 3)), rng.normal(size=(4, 1))
    assert_allclose(
        layers.graph_convolution_layer(H @ P, P.T @ A @ P, *parameters),
        layers.graph_convolution_layer(H, A, *parameters) @ P,
    )


def test_attention_weights_are_masked_by_edges_and_sum_to_one(rng):
    A = draw_graph(rng, 6)
    weights = attention.neighbour_dot_product_attention(*rng.normal(size=(2, 3, 6)), np.eye(6), A)
    assert_array_equal(weights > 0, A + np.eye(6))
    assert_allclose(weights.sum(axis=0), 1)


def test_orthogonal_embeddings_have_edge_probability_one_half():
    H = np.sqrt(np.log(3)) * np.eye(2)
    assert_allclose(layers.edge_probabilities(H), [[0.75, 0.5], [0.5, 0.75]])
