"""Tests of notebook 13.1, whose answers are printed instead of returned."""

import numpy as np
import pytest
from numpy.linalg import matrix_power

from support import create_notebook, get_statuses
from udl_exercises.ch13 import representation
from udl_grader.checks.in_process import check_function

SETUP = """
    def draw_graph_structure(adjacency_matrix):
        raise SystemExit(spring_layout)
    A = np.eye(8)
    draw_graph_structure(A)
"""
START_VECTOR = "x = np.array([[1], [0], [0], [0], [0], [0], [0], [0]])\nprint(x)"
DISTANCE_SEARCH = """
    for k in range(1, 9):
        if np.linalg.matrix_power(A, k)[0, 6]:
            print("Minimum from 0 to 6:", k)
            break
"""


@pytest.mark.parametrize(
    ("walk_count_cell", "distance_cell", "walks_from_node_cell", "expected_status"),
    [
        ("print('?')", "print('Minimum ?')", "print(0 * x)", "unattempted"),
        (
            "B = A @ A @ A\nprint(f'From 3 to 7: {B[3, 7]:.1f}.')",
            DISTANCE_SEARCH,
            "print('Length 3:', (B @ x).T)\nprint('done')",
            "passed",
        ),
        (
            "B = A @ A @ A\nprint(B[3, 7], 'is entry 3, 7 of', B)",
            DISTANCE_SEARCH,
            "for n in range(1, 8):\n    print(f'0-{n}: {B[0, n]} walks of length 3')",
            "passed",
        ),
        ("print(A @ A @ A)", "print('Minimum', A @ A)", "print(A @ A @ A)", "failed"),
        ("print('It is 2')", "print('Minimum 4')", "print([2, 6, 3, 5, 3, 2, 0, 2])", "failed"),
    ],
)
def test_printed_output_is_graded_on_other_graphs(
    grader, write_file, walk_count_cell, distance_cell, walks_from_node_cell, expected_status
):
    report = grader.grade(
        None,
        [
            write_file(
                "a.ipynb",
                create_notebook(
                    SETUP, walk_count_cell, distance_cell, START_VECTOR, walks_from_node_cell
                ),
            )
        ],
    )
    assert list(get_statuses(report).values()) == [expected_status] * 3


def collect_statuses(exercise, list_numbers):
    """Return the statuses, over several seeds, of code that prints `list_numbers(A)`."""

    def list_flat_numbers(A, *_):
        return [float(number) for item in list_numbers(A) for number in np.ravel(item)]

    return {check_function(exercise, list_flat_numbers, seed).status for seed in range(5)}


def count_walks(A, length=3):
    return matrix_power(A, length)


def find_distance(A):
    return next(length for length in range(1, 8) if count_walks(A, length)[0, 6])


@pytest.mark.parametrize(
    ("list_numbers", "expected_status"),
    [
        (lambda A: [count_walks(A)[3, 7], 3, 7], "passed"),
        (lambda A: [3, 7, count_walks(A)[3, 7], 3], "passed"),
        (lambda A: [count_walks(A), count_walks(A)[7, 3]], "passed"),
        (lambda A: [count_walks(A)[3, 7], count_walks(A)], "passed"),
        (lambda A: [(k, count_walks(A, k)[3, 7]) for k in (1, 2, 3)], "passed"),
        (lambda A: [count_walks(A)], "failed"),
        (lambda A: [count_walks(A)[3]], "failed"),
        (lambda A: [count_walks(A, k)[3, 7] for k in (2, 3, 4)], "failed"),
        (lambda A: range(50), "failed"),
    ],
)
def test_walk_count_is_distinguished_from_labels_and_guesses(list_numbers, expected_status):
    assert collect_statuses(representation.walk_count, list_numbers) == {expected_status}


@pytest.mark.parametrize(
    ("list_numbers", "expected_status"),
    [
        (lambda A: [find_distance(A), 0, 6], "passed"),
        (lambda A: [d := find_distance(A), count_walks(A, d)[0, 6]], "passed"),
        (lambda A: [d := find_distance(A), [0] * (d + 1)], "passed"),
        (lambda A: [(k, count_walks(A, k)[0, 6]) for k in range(find_distance(A) + 1)], "passed"),
        (lambda A: [k for k in range(1, 5) if count_walks(A, k)[0, 6]][:1], "passed"),
        (lambda A: [(k, count_walks(A, k)[0, 6]) for k in range(1, 8)], "failed"),
        (lambda A: [d := find_distance(A), d + 1], "failed"),
        (lambda A: [count_walks(A, find_distance(A))[0, 6]], "failed"),
    ],
)
def test_distance_may_be_printed_with_its_search_or_path(list_numbers, expected_status):
    assert collect_statuses(representation.distance, list_numbers) == {expected_status}


@pytest.mark.parametrize(
    ("list_numbers", "expected_status"),
    [
        (lambda A: [*enumerate(count_walks(A)[0])], "passed"),
        (lambda A: [(count, 3, 0, n) for n, count in enumerate(count_walks(A)[0])], "passed"),
        (lambda A: [*enumerate(count_walks(A)[0])][1:], "passed"),
        (lambda A: [(n, count) for n, count in enumerate(count_walks(A)[0]) if count], "passed"),
        (lambda A: [count_walks(A)[0], 3, 0], "passed"),
        (lambda A: [count_walks(A)[0], count_walks(A)[0].sum()], "passed"),
        (lambda A: [count_walks(A)], "failed"),
        (lambda A: [count_walks(A, k)[0] for k in (2, 3, 4)], "failed"),
        (lambda A: [*enumerate(count_walks(A)[1])], "failed"),
    ],
)
def test_counts_may_be_printed_with_labels_for_each_node(list_numbers, expected_status):
    assert collect_statuses(representation.walks_from_node, list_numbers) == {expected_status}
