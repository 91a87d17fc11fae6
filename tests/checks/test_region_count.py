"""`RegionCount` scores networks and explains their missing regions."""

import re

import numpy as np
import pytest

from udl_grader import Case, Exercise, RegionCount, Worksheet, regions
from udl_grader.checks.in_process import check_function

ANGLES = np.arange(5) * np.pi / 5 + 0.1
NORMALS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
STAR = [NORMALS, np.ones((1, 5))], [-NORMALS @ [0.3, 0.7], [0]]


def find_numbers(text):
    return set(map(int, re.findall(r"\d+", text)))


def check_network(network, *args, **target):
    def build_network():
        """Return the network."""
        return network

    exercise = Exercise(Worksheet("a", "A"), build_network, checks=[RegionCount(*args, **target)])
    return check_function(exercise, build_network, 0)


@pytest.mark.parametrize(
    ("slopes", "offsets", "weights", "score", "units"),
    [
        pytest.param([1, 1, 1], [-0.5, -1, -1.5], [1, 1, 1], 1, None, id="right"),
        pytest.param([1, 1, 0], [-0.5, -1, -1], [1, 1, 1], 0.66, {3}, id="dead"),
        pytest.param([1, 1, -2], [-0.5, -1, 1], [1, 1, 1], 0.66, {1, 3}, id="coinciding"),
        pytest.param([1, 1, 1], [-0.5, -3, 2], [1, 1, 1], 0.33, {2, 3}, id="outside"),
        pytest.param([1, 1, 1], [-0.5, -1, -1.5], [1, 0, 1], 0.66, {2}, id="unused"),
        pytest.param([1, 3, 1], [-0.1, -0.3, -1], [3, -1, 1], 0.33, {1, 2}, id="canceling"),
        pytest.param([1, 3, 1], [-0.1, -0.3, -1], [1, 1, 1], 0.66, {1, 2}, id="rounded"),
        pytest.param([0, 0, 0], [0, 0, 0], [0, 0, 0], 0, {1, 2, 3}, id="constant"),
        pytest.param([1, 1], [-0.5, -1], [1, 1], 0, None, id="wrong_shape"),
    ],
)
def test_score_and_diagnosed_units(grade_exercise, slopes, offsets, weights, score, units):
    actual = grade_exercise(
        "3.regions/four_regions",
        f"def four_regions(): return {[[slopes, [weights]], [offsets, 0]]}",
    )
    assert (actual.score, actual.status) == (score, "passed" if score == 1 else "failed")
    if units:
        assert actual.diagnosis.name == "lost_regions"
        assert find_numbers(actual.diagnosis.text) == units


@pytest.mark.parametrize(
    ("rows", "biases", "units"),
    [
        pytest.param([[1, 0], [2, 0], [0, 1]], [0, 1, 0], {1, 2}, id="parallel"),
        pytest.param([[1, 0], [1, 1], [0, 1]], [0, 0, 0], {1, 2, 3}, id="concurrent"),
    ],
)
def test_diagnosis_names_the_lines_in_special_position(rows, biases, units):
    verdict = check_network(([rows, [1, 1, 1]], [biases, 0]), [2, 3, 1], at_least=7)
    assert find_numbers(verdict.wrong.why) == units


def test_regions_from_rounding_error_earn_nothing_but_satisfy_an_exact_target():
    meant_count = regions.count(*STAR).linear
    verdict = check_network(STAR, [2, 5, 1], at_least=11)
    assert verdict.credit == 0.9
    assert {10, meant_count} <= find_numbers(str(verdict.wrong))
    statuses = [check_network(STAR, [2, 5, 1], exactly=n).status for n in (10, meant_count, 9)]
    assert statuses == ["passed", "passed", "failed"]
    assert check_network(STAR, [2, 5, 1], at_most=9).credit == 0


def test_remark_gives_the_stored_count_if_rounding_changed_it():
    network = [[1, 3], [1, 1]], [[-0.1, -0.3], 0]
    (remark,) = check_network(network, [1, 2, 1], exactly=2).trial.remarks
    assert 3 in find_numbers(remark)


@pytest.mark.parametrize(
    ("exercise", "network"),
    [
        ("one_region", "[[[1], [1], [1]], [[1e-30, 1, -1]]], [[5, 0, 0], [0]]"),
        ("regions_without_biases", "[R(4, 3), R(1, 4)], [R(4), R(1)]"),
        ("hundred_regions", "[R(15, 2), R(1, 15)], [R(15), R(1)]"),
        ("hundred_regions", "[R(900, 2), R(1, 900)], [R(900), R(1)]"),
        ("seven_regions", "[R(3, 2) / 0, R(1, 3)], [R(3), R(1)]"),
    ],
    ids=["zero_weight", "has_biases", "too_many_units", "over_budget", "infinite"],
)
def test_network_that_breaks_a_rule_fails(grade_exercise, exercise, network):
    code = f"from numpy.random import randn as R\ndef {exercise}(): return {network}"
    actual = grade_exercise(f"3.regions/{exercise}", code)
    assert actual.status == "failed"
    assert actual.score < 1


def test_answer_may_not_call_the_graders_counter(grade_exercise):
    code = """
        import udl_grader
        count_linear_regions = lambda w, b, *ends: udl_grader.regions.count(w, b, ends).linear
    """
    actual = grade_exercise("4.regions/count_linear_regions", code)
    assert actual.score == 0
    assert "udl_grader.regions" in actual.message


def test_partial_credit_is_the_least_over_all_cases():
    def build_network(joint_count):
        """Return a network with this many joints."""
        return [np.ones((4, 1)), np.ones((1, 4))], [np.minimum(np.arange(4), joint_count - 1), [0]]

    exercise = Exercise(
        Worksheet("a", "A"), build_network, checks=[RegionCount([1, 4, 1], at_least=5)]
    )
    exercise.cases(lambda rng: [Case(4), Case(3), Case(1), Case(2)])
    assert check_function(exercise, build_network, 0).credit == 0.25
