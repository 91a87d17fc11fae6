"""Tests of chapters 1 to 5: unusual right answers pass, and nearly right wrong answers fail."""

import math

import numpy as np
import pytest

from udl_exercises.ch03.counting import parameter_count, region_count
from udl_exercises.ch04.composing import NET_1, NET_2
from udl_grader.checks.in_process import check_function
from udl_grader.registry.catalog import load_catalog
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch05.normal import normal_distribution

NETWORK_IDS = ["3.1/shallow_1_1_3", "3.2/shallow_2_1_3", "3.2/shallow_2_2_3", "4.2/shallow_1_1_3_3"]
INITIAL_THETA = 0.3, -1.0, -1.0, 2.0, -0.5, 0.65


def get_exercise(exercise_id):
    return load_catalog().select_exercises(exercise_id)[0]


def judge_answer(exercise_id, function):
    """Return "passed", "remarked" or the status of `function`, which must not depend on the seed."""
    verdicts = [check_function(get_exercise(exercise_id), function, seed) for seed in range(3)]
    (outcome,) = {
        "remarked" if verdict.status == "passed" and verdict.trial.remarks else verdict.status
        for verdict in verdicts
    }
    return outcome


@pytest.mark.parametrize(
    ("phi", "expected"),
    [
        ((0.92, 0.5), "passed"),
        ((1.0, 0.3), "passed"),
        ((1.32, 0.0), "failed"),
        ((1.0, -0.4), "failed"),
    ],
)
def test_fitted_line_must_be_better_than_a_flat_line(phi, expected):
    assert judge_answer("2.1/fitted_line", lambda: phi) == expected


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ((-0.3, 1.0, 0.0, 0.0, 0.0, 1.2, 0.0, 0.0, 0.0, 0.0), "passed"),
        ((0.2, 0.0, 0.0, 0.0, *INITIAL_THETA), "failed"),
        ((0.2, -0.01, 0.0, 0.0, *INITIAL_THETA), "failed"),
        ((0.2, 1.0, 0.0, 0.0, *INITIAL_THETA), "failed"),
        ((0.26, 2.0, -1.0, 7.0, *INITIAL_THETA), "failed"),
    ],
    ids=["rough fit", "constant", "nearly constant", "opposite trend", "only phi_0 tuned"],
)
def test_fitted_network_must_follow_the_points(parameters, expected):
    assert judge_answer("3.1/fitted_network", lambda: parameters) == expected


@pytest.mark.parametrize(
    "function", [lambda z: z.clip(0, z.max()), lambda z: np.where(z > 0, z, 0) - max(z.min(), 0)]
)
def test_relu_must_work_if_all_entries_have_one_sign(function):
    assert judge_answer("3.1/ReLU", function) == "failed"


@pytest.mark.parametrize("exercise_id", NETWORK_IDS)
@pytest.mark.parametrize(("activation", "expected"), [(ReLU, "remarked"), (np.abs, "failed")])
def test_network_may_hard_code_only_relu(exercise_id, activation, expected):
    reference = get_exercise(exercise_id).reference

    def compute_network(*args):
        return reference(*(activation if callable(arg) else arg for arg in args))

    assert judge_answer(exercise_id, compute_network) == expected


@pytest.mark.parametrize(
    ("exercise", "function"),
    [
        (region_count, lambda n, m: sum(math.comb(m, j + 1) for j in range(n))),
        (parameter_count, lambda n, m: (n + 1) * m + 2),
    ],
)
@pytest.mark.parametrize(
    ("date", "status"), [("2023-07-25", "passed"), ("2023-10-19", "failed"), (None, "failed")]
)
def test_count_from_an_erroneous_notebook_passes_only_in_that_version(
    exercise, function, date, status
):
    assert check_function(exercise, function, 0, handout_date=date).status == status


@pytest.mark.parametrize(
    ("exercise_id", "size"),
    [
        ("2.1/compute_loss", 12),
        ("3.1/least_squares_loss", 20),
        ("5.1/compute_sum_of_squares", 20),
        *(
            (f"5.{number}/compute_{name}", 20)
            for number in (1, 2, 3)
            for name in ("likelihood", "negative_log_likelihood")
        ),
    ],
)
def test_size_of_the_notebook_data_may_be_hard_coded(exercise_id, size):
    reference = get_exercise(exercise_id).reference

    def compute_at_fixed_size(*args):
        return reference(*(arg[..., range(size)] if np.ndim(arg) else arg for arg in args))

    assert judge_answer(exercise_id, compute_at_fixed_size) == "remarked"


@pytest.mark.parametrize("sheet_id", ["5.1", "5.2", "5.3"])
def test_log_of_product_fails_even_at_the_notebook_size(sheet_id):
    compute_likelihood = get_exercise(f"{sheet_id}/compute_likelihood").reference

    def compute_loss(y, parameters, *args):
        return -np.log(compute_likelihood(y[range(20)], parameters[:, range(20)], *args))

    assert judge_answer(f"{sheet_id}/compute_negative_log_likelihood", compute_loss) == "failed"


def orient_by_shape(matrix):
    return matrix if matrix.shape[0] < matrix.shape[1] else matrix.T


@pytest.mark.parametrize(
    ("exercise_id", "function", "expected"),
    [
        (
            "5.1/normal_distribution",
            lambda y, mu, sigma: normal_distribution(y, float(mu), sigma),
            "remarked",
        ),
        (
            "5.1/normal_distribution",
            lambda y, mu, sigma: normal_distribution(float(y), mu, sigma),
            "failed",
        ),
        ("5.2/bernoulli_distribution", lambda y, p: p if y == 1 else 1 - p, "remarked"),
        ("5.2/bernoulli_distribution", lambda y, p: 0.2 if y == 1 else 0.8, "failed"),
        (
            "5.3/softmax",
            lambda z: np.exp(orient_by_shape(z)) / np.exp(orient_by_shape(z)).sum(axis=0),
            "remarked",
        ),
        ("5.3/compute_likelihood", lambda y, p: np.choose(y, orient_by_shape(p)).prod(), "passed"),
    ],
)
def test_distribution_needs_to_accept_only_the_notebook_shapes(exercise_id, function, expected):
    assert judge_answer(exercise_id, function) == expected


@pytest.mark.parametrize(
    ("exercise_id", "offset"),
    [("4.1/net12_out", 1), ("4.3/matrix_form", 0), ("4.3/composition_matrix_form", 0)],
)
@pytest.mark.parametrize(
    ("get_slope", "expected"),
    [(lambda params: NET_1[9], "remarked"), (lambda params: params[7], "failed")],
    ids=["typed value", "other parameter with the same value"],
)
def test_value_may_be_typed_but_not_read_from_the_wrong_parameter(
    exercise_id, offset, get_slope, expected
):
    reference = get_exercise(exercise_id).reference

    def compute_answer(*args):
        return reference(*args[: offset + 9], get_slope(args[offset:]), *args[offset + 10 :])

    assert judge_answer(exercise_id, compute_answer) == expected


def test_typed_matrices_may_reorder_the_hidden_units():
    exercise_id = "4.3/composition_matrix_form"
    beta_0, Omega_0, beta_1, Omega_1, *output = get_exercise(exercise_id).reference(*NET_1, *NET_2)
    matrices = beta_0[::-1], Omega_0[::-1], beta_1, Omega_1[:, ::-1], *output
    assert judge_answer(exercise_id, lambda *_: matrices) == "remarked"
