"""Tests of chapter 13 with answers in the form that students write in the notebooks."""

from itertools import pairwise

import pytest

from support import create_notebook, get_outcome
from udl_exercises.ch13 import attention, molecules, neighborhoods, sampling
from udl_grader.checks.in_process import check_function

# The plotting code must not run, whether or not networkx is installed.
PLOTTING = """
import numpy as np
import no_such_package as nx
def draw_graph_structure(adjacency_matrix, original_node, neighborhood_nodes):
    color_map = nx.draw(adjacency_matrix)
"""
BONDS = """
A = np.zeros((9, 9))
A[[0, 1, 3, 5, 4, 6, 7, 8], [2, 2, 2, 2, 5, 5, 5, 7]] = 1
A += A.T
"""
ATOMS = "X = np.eye(118)[:, [0, 0, 5, 0, 0, 5, 0, 7, 0]]\n"
NO_BONDS, NO_ATOMS = "A = np.zeros((9, 9))\n", "X = np.zeros((118, 9))\n"
PARAMETERS = "Omega0, beta0, Omega1, beta1, Omega2, beta2, omega3, beta3"


def build_molecule_notebook(
    matrices=BONDS + ATOMS, network="return np.ones((1, 1))", permuted="A, X"
):
    return create_notebook(
        "import numpy as np\nimport no_such_package as nx\nG = nx.Graph()\nG.add_edge(0, 2)",
        "nx.draw(G, node_size=9, seed=0)",
        f"{matrices}\nnx.draw(A, X)",
        "def ReLU(z): return z * (z > 0)\ndef sigmoid(z): return 1 / (1 + np.exp(-z))",
        "K, D = 3, 200\nOmega0 = Omega1 = Omega2 = omega3 = None\nbeta3 = np.random.rand(1, 1)",
        f"def graph_neural_network(A, X, {PARAMETERS}):\n    {network}",
        f"P = np.eye(9)[::-1]\nA_permuted, X_permuted = {permuted}",
        "A, X = np.ones((12, 12)), np.ones((118, 12))",
    )


@pytest.mark.parametrize(
    ("matrices", "expected"),
    [
        (BONDS + ATOMS, "passed passed"),
        (BONDS + NO_ATOMS, "passed unattempted"),
        (NO_BONDS + ATOMS, "unattempted passed"),
        (BONDS + "print(A)\n" + NO_BONDS + ATOMS, "remarked passed"),
        (
            BONDS.replace("A += A.T", "A = (A + A.T)[::-1, ::-1]") + ATOMS[:-1] + "[:, ::-1]",
            "remarked passed",
        ),
        (BONDS.replace("A += A.T", "A = (A + A.T)[::-1, ::-1]") + ATOMS, "remarked orders_differ"),
        (
            BONDS.replace("A += A.T", "") + ATOMS.replace("118", "118, k=-1"),
            "bonds_one_way rows_counted_from_one",
        ),
    ],
)
def test_ethanol_is_read_before_propanol(grader, write_file, matrices, expected):
    path = write_file("work.ipynb", build_molecule_notebook(matrices))
    report = grader.grade("13.2/ethanol_adjacency,13.2/ethanol_nodes", [path])
    assert " ".join(map(get_outcome, report.exercises)) == expected


@pytest.mark.parametrize(
    ("self_loops", "row_count", "expected"),
    [
        ("np.eye(len(A))", "D", "passed"),
        ("np.eye(len(A))", "200", "remarked"),
        ("np.eye(9)", "D", "nine_nodes_only"),
        ("0", "200", "own_embedding_left_out"),
    ],
)
def test_network_may_hard_code_width_but_not_node_count(
    grade_exercise, self_loops, row_count, expected
):
    body = f"""for k in range(K):
        X = ReLU([beta0, beta1, beta2][k] + [Omega0, Omega1, Omega2][k] @ X @ (A + {self_loops}))
    return sigmoid(beta3 + omega3 @ X.mean(1).reshape({row_count}, 1))"""
    assert (
        get_outcome(
            grade_exercise("13.2/graph_neural_network", build_molecule_notebook(network=body))
        )
        == expected
    )


@pytest.mark.parametrize(
    ("permuted", "expected"),
    [
        ("P @ A @ P.T, X @ P.T", "passed"),
        ("A[(o := [1, 4, 5, 8, 0, 2, 3, 7, 6])][:, o], X[:, o]", "remarked"),
        ("P @ A @ P.T, X @ P", "opposite_orders"),
        ("P.T @ A @ P, X", "nodes_left_in_place"),
        ("A.copy(), X.copy()", "unattempted"),
    ],
)
def test_permutation_mistakes_are_diagnosed(grade_exercise, permuted, expected):
    assert (
        get_outcome(
            grade_exercise("13.2/permuted_matrices", build_molecule_notebook(permuted=permuted))
        )
        == expected
    )


LAYERS = "output_layer_nodes", "hidden_layer2_nodes", "hidden_layer1_nodes", "input_layer_nodes"
STUB = "{new} = np.zeros((n_nodes, 1))"
FULL_LAYER = "{new} = {old} + A @ {old}"
CANDIDATES = "free = np.flatnonzero((A @ {old} > 0) & ({old} + output_layer_nodes == 0))\n"
SAMPLED_LAYER = (
    CANDIDATES + "{new} = {old}.copy()\n{new}[np.random.choice(free, n_sample, False)] = 1"
)


def build_sampling_notebook(full_code, sampled_code):
    """Return a notebook from the code for all three layers, or from a list with code for each."""

    def generate_cells(codes):
        layer_codes = [codes] * 3 if isinstance(codes, str) else codes
        for code, (old, new) in zip(layer_codes, pairwise(LAYERS), strict=True):
            yield f"{code}\ndraw_graph_structure(A, None, {{new}})".format(old=old, new=new)

    return create_notebook(
        PLOTTING,
        "A = np.eye(23)\nn_nodes = len(A)\nneighbor_nodes = None",
        "output_layer_nodes = np.zeros((n_nodes, 1))\noutput_layer_nodes[16] = 1",
        *generate_cells(full_code),
        "n_sample = 3",
        *generate_cells(sampled_code),
    )


@pytest.mark.parametrize(
    ("full_code", "sampled_code", "expected_full", "expected_sampled"),
    [
        (FULL_LAYER, STUB, "passed", "unattempted"),
        (STUB, SAMPLED_LAYER, "unattempted", "passed"),
        (FULL_LAYER, FULL_LAYER, "passed", "too_many"),
        (FULL_LAYER, SAMPLED_LAYER.replace(".copy()", ""), "passed", "passed"),
        (
            FULL_LAYER,
            SAMPLED_LAYER.replace("random.", "random.default_rng(0)."),
            "passed",
            "passed",
        ),
        (FULL_LAYER, SAMPLED_LAYER.replace("(free,", "(len(free),"), "passed", "not_neighbours"),
        (
            FULL_LAYER,
            CANDIDATES + "{new} = {old}.copy()\n{new}[free[-3:]] = 1",
            "passed",
            "not_random",
        ),
        (FULL_LAYER, SAMPLED_LAYER.replace("False", "True"), "passed", "drawn_twice"),
        (
            f"for _ in [0]:\n    {FULL_LAYER}\n    draw_graph_structure(A, None, {{new}})",
            STUB,
            "passed",
            "unattempted",
        ),
    ],
)
def test_full_and_sampled_layers_are_read_from_separate_cells(
    grader, write_file, full_code, sampled_code, expected_full, expected_sampled
):
    report = grader.grade(
        None, [write_file("work.ipynb", build_sampling_notebook(full_code, sampled_code))]
    )
    assert [*map(get_outcome, report.exercises)] == [expected_full] * 3 + [expected_sampled] * 3


@pytest.mark.parametrize(
    ("first_full_code", "first_sampled_code"),
    [
        ("{new} = A[:, [15]]", SAMPLED_LAYER.replace("False", "True")),
        ("{new} = A[:, [15]] * 1.0", SAMPLED_LAYER.replace("n_sample", "2")),
    ],
)
def test_incorrect_first_layer_does_not_fail_later_layers(
    grader, write_file, first_full_code, first_sampled_code
):
    submission = build_sampling_notebook(
        [first_full_code, FULL_LAYER, FULL_LAYER],
        [first_sampled_code, SAMPLED_LAYER, SAMPLED_LAYER],
    )
    report = grader.grade("13.3", [write_file("work.ipynb", submission)])
    assert [result.status for result in report.exercises] == ["failed", "passed", "passed"] * 2
    assert [len(result.remarks) for result in report.exercises] == [0, 1, 1] * 2


def test_layer_that_copies_an_incorrect_layer_fails(grader, write_file):
    codes = ["{new} = np.ones((n_nodes, 1))", "{new} = {old}.copy()", "{new} = {old}.copy()"]
    report = grader.grade("13.3", [write_file("work.ipynb", build_sampling_notebook(codes, codes))])
    assert {result.status for result in report.exercises} == {"failed"}


@pytest.mark.parametrize(
    ("exercise", "answer", "correction_date"),
    [
        (molecules.nodes, molecules.build_node_rows, "2024-05-01"),
        (attention.attention, attention.compute_as_in_early_notebooks, "2024-02-06"),
    ],
)
def test_old_reading_passes_only_in_old_notebooks(exercise, answer, correction_date):
    verdicts = [check_function(exercise, answer, 0, d) for d in ("2024-01-01", correction_date)]
    assert [verdict.status for verdict in verdicts] == ["passed", "failed"]


def test_diagnosis_must_match_every_graph():
    """In the notebook's graph, two steps from node 16 reach the same nodes as three from 15."""
    verdict = check_function(neighborhoods.input_layer, lambda A: (A @ A)[16], 0)
    assert verdict.wrong.mistake == "a_step_short"


@pytest.mark.parametrize("step_count", [1, 2, 3])
def test_every_graph_has_enough_neighbors_of_newest_nodes(step_count):
    def sample_from_newest_nodes(A):
        layer, newest = {16}, {16}
        for _ in range(step_count):
            newest = sampling.draw_nodes(sampling.find_candidates(A, newest) - layer)
            layer |= newest
        return sorted(layer)

    exercise = sampling.worksheet.exercises[2 + step_count]
    assert {
        check_function(exercise, sample_from_newest_nodes, seed).status for seed in range(3)
    } == {"passed"}


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("phi[:D, 0] @ H[:, m] + phi[D:, 0] @ H[:, n]", "passed"),
        ("phi[0, :D] @ H[:, m] + phi[0, D:] @ H[:, n]", "remarked"),
        ("phi[:4, 0] @ H[:, m] + phi[4:, 0] @ H[:, n]", "remarked"),
        ("phi[0] @ np.append(H[:, n], H[:, m])", "pair_reversed"),
    ],
)
def test_attention_accepts_phi_as_column_or_row(grade_exercise, score, expected):
    answer = f"""
    def graph_attention(X, omega, beta, phi, A):
        H = omega @ X + beta
        S = ReLU(np.array([[{score} for n in range(N)] for m in range(N)]))
        return ReLU(H @ softmax_cols(S - 1e9 * (A + np.eye(N) == 0)))
    """
    assert get_outcome(grade_exercise("13.4/graph_attention", answer)) == expected
