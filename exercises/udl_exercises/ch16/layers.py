"""Exercises on invertible layers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch16 import layers as ref
from udl_solutions.ch16.layers import Network

worksheet = Worksheet("16.layers", "Invertible layers", chapter="ch16")


def draw_network(rng: Rng, width: int) -> Network:
    """Return a random tanh layer with `width` inputs and outputs."""
    beta, omega = draw_coefficients(rng, width, 1) / 2, draw_coefficients(rng, width, width) / 2
    return lambda h: np.tanh(beta + omega @ h)


linear_flow = Exercise(
    worksheet,
    ref.lu_linear_flow,
    equation="16.9",
    returns="h_prime log_determinant",
    banned=["numpy.linalg.det", "numpy.linalg.slogdet", "scipy.linalg.det"],
    hints=[
        "The determinant of a product is the product of the determinants.",
        "The determinant of a triangular matrix is the product of its diagonal. For a permutation "
        "matrix it is 1 or -1.",
    ],
)


@linear_flow.cases
def generate_lu_cases(rng: Rng) -> Iterator[Case]:
    L, U = np.array([[1.0, 0.0], [2.0, 1.0]]), np.array([[0.0, 3.0], [0.0, 0.0]])
    yield Case(np.eye(2), np.array([[1.0], [0.0]]), np.eye(2)[::-1], L, U, np.array([2.0, 4.0]))
    for n, example_count in (3, 5), (4, 2):
        square_matrix, d = (
            draw_coefficients(rng, n, n),
            np.abs(draw_coefficients(rng, n)) * [-1, *[1] * (n - 1)],
        )
        P, L = np.roll(np.eye(n), 1, axis=0), np.eye(n) + np.tril(square_matrix, -1)
        yield Case(
            rng.normal(size=(n, example_count)),
            draw_coefficients(rng, n, 1),
            P,
            L,
            np.triu(square_matrix, 1),
            d,
        )


@linear_flow.mistake
def sign_kept(*args: Array) -> Any:
    """A negative entry of d makes your log NaN. Use the absolute value of the determinant."""
    return ref.lu_linear_flow(*args)[0], np.log(args[-1]).sum()


@linear_flow.mistake
def log_left_out(*args: Array) -> Any:
    """This is the absolute determinant itself. The task asks for its log."""
    return ref.lu_linear_flow(*args)[0], np.abs(args[-1]).prod()


@linear_flow.mistake
def d_added_to_every_row(h: Array, beta: Array, P: Array, L: Array, U: Array, d: Array) -> Any:
    """d is added to every row of U. Add it only to the diagonal."""
    return beta + P @ L @ (U + d) @ h, np.log(np.abs(d)).sum()


@linear_flow.mistake
def factors_in_reverse(h: Array, beta: Array, P: Array, L: Array, U: Array, d: Array) -> Any:
    """The factors are applied in the wrong order. In Omega h, the factor next to h is applied
    first.
    """
    return beta + (U + np.diag(d)) @ L @ P @ h, np.log(np.abs(d)).sum()


def generate_coupling_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, -2.0], [3.0, 5.0]]), lambda h1: h1 / 2, lambda h1: h1 + 1)
    for n, example_count in (2, 3), (3, 5):
        yield Case(
            rng.normal(size=(2 * n, example_count)), draw_network(rng, n), draw_network(rng, n)
        )


coupling = Exercise(
    worksheet,
    ref.affine_coupling,
    generate_coupling_cases,
    equation="16.13",
    returns="h_prime log_determinant",
    hints=[
        "The first half of the output does not depend on h2, so the Jacobian is triangular.",
        "Its diagonal contains ones for the first half, and the scales for the second.",
    ],
)


@coupling.mistake
def conditioned_on_itself(h: Array, log_scale: Network, shift: Network) -> Any:
    """Your networks receive h2. They must receive only the unchanged half, or the layer cannot be
    inverted.
    """
    h2 = np.split(h, 2)[1]
    return ref.affine_coupling(h, lambda _: log_scale(h2), lambda _: shift(h2))


@coupling.mistake
def shifted_then_scaled(h: Array, log_scale: Network, shift: Network) -> Any:
    """Your shift is scaled too. Scale h2 first, and then shift it."""
    return ref.affine_coupling(h, log_scale, lambda h1: shift(h1) * np.exp(log_scale(h1)))


@coupling.mistake
def scales_added(h: Array, log_scale: Network, shift: Network) -> Any:
    """You sum the scales. The determinant is their product, and the task asks for its log."""
    scales = np.exp(log_scale(np.split(h, 2)[0]))
    return ref.affine_coupling(h, log_scale, shift)[0], scales.sum(axis=0)


@coupling.mistake
def one_for_the_batch(h: Array, log_scale: Network, shift: Network) -> Any:
    """You give one log determinant for the whole batch. Each example has its own Jacobian."""
    h_prime, log_determinants = ref.affine_coupling(h, log_scale, shift)
    return h_prime, log_determinants.sum()


coupling_inverse = Exercise(
    worksheet,
    ref.affine_coupling_inverse,
    generate_coupling_cases,
    equation="16.14",
    hints=[
        "h1 is unchanged, so you can compute the same scale and shift again.",
        "Undo the two steps in reverse order.",
    ],
)


@coupling_inverse.mistake
def undone_in_the_same_order(h_prime: Array, log_scale: Network, shift: Network) -> Array:
    """You undo the scale before the shift. The shift was applied last, so undo it first."""
    h1, h2 = np.split(h_prime, 2)
    return np.vstack([h1, h2 * np.exp(-log_scale(h1)) - shift(h1)])


@coupling_inverse.mistake
def scaled_again(h_prime: Array, log_scale: Network, shift: Network) -> Array:
    """You apply the scale a second time instead of undoing it."""
    return ref.affine_coupling_inverse(h_prime, lambda h1: -log_scale(h1), shift)


@coupling_inverse.mistake
def divided_by_the_log(h_prime: Array, log_scale: Network, shift: Network) -> Array:
    """You divide by the network's output. That is the log of the scale."""
    h1, h2 = np.split(h_prime, 2)
    return np.vstack([h1, (h2 - shift(h1)) / log_scale(h1)])


reversible_block = Exercise(
    worksheet,
    ref.reversible_block_inverse,
    equation="16.19",
    returns="h1 h2",
    hints=[
        "Which of the two networks received an input that you still have?",
        "Recover h2 first. It is the input of f1.",
    ],
)


@reversible_block.cases
def generate_block_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[2.0, 1.0]]), np.array([[7.0, -1.0]]), np.abs, np.square)
    for n, example_count in (2, 3), (4, 2):
        yield Case(
            *rng.normal(size=(2, n, example_count)), draw_network(rng, n), draw_network(rng, n)
        )


@reversible_block.mistake
def both_at_once(h1_prime: Array, h2_prime: Array, f1: Network, f2: Network) -> Any:
    """f1 is given h2_prime. In the block it was given h2, which you have to recover first."""
    return h1_prime - f1(h2_prime), h2_prime - f2(h1_prime)


@reversible_block.mistake
def first_step_first(h1_prime: Array, h2_prime: Array, f1: Network, f2: Network) -> Any:
    """You undo the steps in the order of the forward pass. Undo the last step first."""
    h1 = h1_prime - f1(h2_prime)
    return h1, h2_prime - f2(h1)


@reversible_block.mistake
def branches_added(h1_prime: Array, h2_prime: Array, f1: Network, f2: Network) -> Any:
    """You add each network's output again instead of subtracting it."""
    return ref.reversible_block_inverse(h1_prime, h2_prime, lambda h: -f1(h), lambda h: -f2(h))
