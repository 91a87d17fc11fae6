"""Exercises on the loss of a flow, and on estimates of its log determinant."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch16 import likelihood as ref
from udl_solutions.ch16.likelihood import Function

compute_reference_loss = ref.flow_negative_log_likelihood

worksheet = Worksheet("16.likelihood", "The likelihood of a flow", chapter="ch16")

loss = Exercise(
    worksheet,
    compute_reference_loss,
    equation="16.8",
    hints=[
        "Pr(x) is Pr(z) divided by the absolute determinant of the Jacobian at z.",
        "In D dimensions, log Pr(z) is -(z @ z + D * log(2 pi)) / 2.",
    ],
)


def create_sinh_flow(omega: Array) -> tuple[Function, Function]:
    """Return the inverse and the Jacobian of x = omega @ sinh(z)."""
    return lambda x: np.arcsinh(np.linalg.solve(omega, x)), lambda z: omega * np.cosh(z)


@loss.cases
def generate_flow_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[0.0, 2.0]]), lambda x: x / 2, lambda z: np.array([[2.0]]))
    for D, column_count in (2, 4), (3, 5):
        omega = draw_coefficients(rng, D, D) / D + np.diag([-2.5, *[2.5] * (D - 1)])
        yield Case(rng.normal(0, 2, (D, column_count)), *create_sinh_flow(omega))


@loss.mistake
def determinant_multiplies(x: Array, inverse: Function, jacobian: Function) -> float:
    """The log determinant has the wrong sign. Where f stretches space, the density decreases, so
    the loss increases.
    """
    return compute_reference_loss(x, inverse, lambda z: np.linalg.inv(jacobian(z)))


@loss.mistake
def determinant_left_out(x: Array, inverse: Function, jacobian: Function) -> float:
    """This is the loss of z under the base density. The change of volume from z to x is missing."""
    return compute_reference_loss(x, inverse, lambda z: np.eye(len(z)))


@loss.mistake
def jacobian_at_x(x: Array, inverse: Function, jacobian: Function) -> float:
    """The Jacobian is evaluated at x. f is a function of z, so evaluate it at z."""
    log_determinants = np.linalg.slogdet([jacobian(point) for point in x.T])[1]
    return determinant_left_out(x, inverse, jacobian) + float(log_determinants.sum())


@loss.mistake
def determinant_signed(x: Array, inverse: Function, jacobian: Function) -> float:
    """A flow that reflects space has a negative determinant, and your log of it is NaN. Use its
    absolute value.
    """
    log_determinants = np.log(np.linalg.det([jacobian(inverse(point)) for point in x.T]))
    return determinant_left_out(x, inverse, jacobian) + float(log_determinants.sum())


@loss.mistake
def constant_left_out(x: Array, inverse: Function, jacobian: Function) -> float:
    """The normalizing constant of the base density is missing."""
    return compute_reference_loss(x, inverse, jacobian) - x.size * math.log(2 * math.pi) / 2


@loss.mistake
def constant_of_one_dimension(x: Array, inverse: Function, jacobian: Function) -> float:
    """The normalizing constant of the base density is included only once. Each of the D dimensions
    contributes one.
    """
    return constant_left_out(x, inverse, jacobian) + len(x.T) * math.log(2 * math.pi) / 2


series = Exercise(
    worksheet,
    ref.residual_log_determinant,
    equation="16.22",
    hints=[
        "J^k is a product of k matrices. J ** k is an elementwise power.",
        "Term k is divided by k, and the terms with an even k are subtracted.",
    ],
)


@series.cases
def generate_jacobian_cases(rng: Rng) -> Iterator[Case]:
    for n_terms in 1, 2:
        yield Case(np.array([[0.5, 0.25], [0.5, -0.25]]), n_terms)
    for D, n_terms in (3, 3), (4, 6):
        J = draw_coefficients(rng, D, D)
        yield Case(0.9 * J / np.linalg.norm(J, 2), n_terms)


@series.mistake
def entries_raised(J: Array, n_terms: int) -> float:
    """You raise each entry of J to the power k. The series needs powers of the matrix."""
    return ref.residual_log_determinant(np.diag(np.diag(J)), n_terms)


@series.mistake
def trace_raised(J: Array, n_terms: int) -> float:
    """You raise the trace to the power k. Take the power of the matrix, and then its trace."""
    return ref.residual_log_determinant(np.array([[np.trace(J)]]), n_terms)


@series.mistake
def signs_do_not_alternate(J: Array, n_terms: int) -> float:
    """All your terms are added. Their signs should alternate."""
    return -ref.residual_log_determinant(-J, n_terms)


@series.mistake
def last_term_left_out(J: Array, n_terms: int) -> float:
    """Your series stops one term early. Its last power of J should be n_terms."""
    return ref.residual_log_determinant(J, n_terms - 1)


@series.mistake
def never_cut_short(J: Array, n_terms: int) -> Any:
    """This is the exact log determinant. The task asks for the first n_terms terms only."""
    return np.linalg.slogdet(np.eye(len(J)) + J)[1]


trace = Exercise(
    worksheet,
    ref.hutchinson_trace,
    equation="16.24",
    hints=[
        "Each column e gives one number: the dot product of e with A e.",
        "Average these numbers over the I columns.",
    ],
)


@trace.cases
def generate_matrix_cases(rng: Rng) -> Iterator[Case]:
    A = np.array([[1.0, 2.0], [0.0, 3.0]])
    yield Case(partial(np.matmul, A), np.array([[1.0, 1.0, -1.0], [1.0, -1.0, -1.0]]))
    for D, column_count in (3, 5), (4, 2):
        yield Case(
            partial(np.matmul, draw_coefficients(rng, D, D)), rng.normal(size=(D, column_count))
        )


@trace.mistake
def mean_over_entries(times_A: Function, epsilon: Array) -> float:
    """You average over the D dimensions too. A dot product sums over them."""
    return ref.hutchinson_trace(times_A, epsilon) / len(epsilon)


@trace.mistake
def all_pairs(times_A: Function, epsilon: Array) -> Any:
    """You average over every pair of columns. Each e should multiply only its own A e."""
    return np.mean(epsilon.T @ times_A(epsilon))


@trace.mistake
def exact_trace(times_A: Function, epsilon: Array) -> Any:
    """This is the exact trace, which costs D products. The task asks for the estimate."""
    return np.trace(times_A(np.eye(len(epsilon))))
