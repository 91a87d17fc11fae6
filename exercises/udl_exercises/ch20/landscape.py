"""Exercises on loss barriers, curvature and iterated adversarial attacks."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch20 import landscape as ref

Loss = Callable[[Array], float]
GradientFunction = Callable[[Array], Array]

worksheet = Worksheet("20.landscape", "The loss landscape", chapter="ch20")

barrier = Exercise(
    worksheet,
    ref.linear_path_barrier,
    returns="losses barrier",
    checks=[Close(atol=1e-9)],
    hints=[
        "The points are (1 - t) * phi_a + t * phi_b, for t from np.linspace(0, 1, n_points).",
        "The same t, applied to the first and last loss, gives the line to measure from.",
    ],
)


@barrier.cases
def generate_path_cases(rng: Rng) -> Iterator[Case]:
    def compute_multimodal_loss(phi: Array) -> float:
        """Return a loss with a minimum of a different depth near each corner of a cube."""
        return float(np.sum((np.square(phi) - 1) ** 2 + np.divide(phi, 4)))

    def compute_quadratic_loss(phi: Array) -> float:
        return float(np.sum(np.square(phi)))

    yield Case(compute_multimodal_loss, np.array([-1.0]), np.array([1.0]), 5)
    for size, n_points in (3, 8), (6, 11):
        yield Case(
            compute_multimodal_loss,
            rng.uniform(0.8, 1.2, size),
            -rng.uniform(0.8, 1.2, size),
            n_points,
        )
    yield Case(compute_quadratic_loss, draw_coefficients(rng, 4), draw_coefficients(rng, 4), 6)


@barrier.mistake
def highest_loss(*args: Any) -> Any:
    """The barrier is the highest loss itself. Measure from the line between the two end losses."""
    losses, _ = ref.linear_path_barrier(*args)
    return losses, losses.max()


@barrier.mistake
def above_the_higher_end(*args: Any) -> Any:
    """The barrier is measured from the higher end. Measure each loss from the sloping line that
    joins the two ends."""
    losses, _ = ref.linear_path_barrier(*args)
    return losses, losses.max() - losses[[0, -1]].max()


@barrier.mistake
def from_b_to_a(loss: Loss, phi_a: Array, phi_b: Array, n_points: int) -> Any:
    """The path is reversed. It should start at phi_a."""
    return ref.linear_path_barrier(loss, phi_b, phi_a, n_points)


@barrier.mistake
def stops_short(loss: Loss, phi_a: Array, phi_b: Array, n_points: int) -> Any:
    """The path ends one step before phi_b. n_points points have n_points - 1 intervals between
    them."""
    return ref.linear_path_barrier(loss, phi_a, phi_b - (phi_b - phi_a) / n_points, n_points)


curvature = Exercise(
    worksheet,
    ref.positive_curvature_share,
    hints=[
        "The diagonal gives the curvature along the axes only. The eigenvalues can differ in sign.",
        "np.linalg.eigvalsh gives the eigenvalues of a symmetric matrix.",
    ],
)
curvature.equivalent(">= 1e-08", because="rounding decides an eigenvalue that is at the threshold")


@curvature.cases
def generate_hessian_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 3], [3, 1]]))
    for eigenvalues in [3, 1, 2], [4, 0.01, -1, -2, -3], [2, 1, 1.3e-8, 0.7e-8, 1e-10, 0, -1]:
        eigenvectors = np.linalg.qr(rng.normal(size=(len(eigenvalues), len(eigenvalues)))).Q
        hessian = eigenvectors * eigenvalues @ eigenvectors.T
        yield Case((hessian + hessian.T) / 2)


@curvature.mistake
def diagonal_only(hessian: Array) -> Any:
    """You count the positive entries on the diagonal. A loss can curve upward along every axis and
    still curve downward in a direction between them, which only the eigenvalues show."""
    return np.mean(np.diag(hessian) > 1e-8)


@curvature.mistake
def flat_directions_counted(hessian: Array) -> Any:
    """You count eigenvalues that are almost zero. Only those above 1e-8 are positive."""
    return np.mean(np.linalg.eigvalsh(hessian) > 0)


@curvature.mistake
def sizes_for_eigenvalues(hessian: Array) -> Any:
    """Negative eigenvalues are counted too, as with singular values, which have no sign."""
    return np.mean(np.abs(np.linalg.eigvalsh(hessian)) > 1e-8)


@curvature.mistake
def count_for_share(hessian: Array) -> float:
    """This is the number of positive eigenvalues. Divide it by the total number of eigenvalues."""
    return len(hessian) * ref.positive_curvature_share(hessian)


attack = Exercise(
    worksheet,
    ref.iterated_sign_attack,
    hints=[
        "Keep the original x, since the limits stay centered on it.",
        "Each step needs a new gradient, np.sign and np.clip.",
    ],
)


@attack.cases
def generate_attack_cases(rng: Rng) -> Iterator[Case]:
    def compute_quadratic_gradient(x: Array) -> Any:
        """Return the gradient of a loss that is highest at all ones, which the steps overshoot."""
        return 3 * (1 - np.asarray(x))

    def compute_coupled_gradient(x: Array) -> Any:
        """Return a gradient whose signs depend on the previous entries.

        An entry can therefore reverse direction after it has been clipped.
        """
        return np.cos(5 * np.roll(x, 1))

    yield Case(compute_quadratic_gradient, np.array([0.0, 0.875, 1, 3]), 0.625, 0.25, 4)
    for size, n_steps in (40, 9), (5, 2):
        yield Case(
            compute_coupled_gradient,
            draw_coefficients(rng, size),
            rng.uniform(0.42, 0.5),
            0.2,
            n_steps,
        )


@attack.mistake
def stale_gradient(
    gradient: GradientFunction, x: Array, epsilon: float, alpha: float, n_steps: int
) -> Array:
    """Every step uses the gradient at the original input, which is equivalent to a single large
    step."""
    return ref.iterated_sign_attack(gradient, x, epsilon, n_steps * alpha, 1)


@attack.mistake
def unbounded(gradient: GradientFunction, x: Array, epsilon: float, *rest: Any) -> Array:
    """The input moves further than epsilon from x. The limits should stay centered on the original
    x."""
    return ref.iterated_sign_attack(gradient, x, np.inf, *rest)


@attack.mistake
def clipped_at_the_end(gradient: GradientFunction, x: Array, epsilon: float, *rest: Any) -> Array:
    """You clip only once, so some gradients are evaluated outside the limits. Clip after every
    step."""
    return unbounded(gradient, x, epsilon, *rest).clip(x - epsilon, x + epsilon)


@attack.mistake
def downhill(
    gradient: GradientFunction, x: Array, epsilon: float, alpha: float, n_steps: int
) -> Array:
    """You step against the gradient, which decreases the loss. An attack should increase it."""
    return ref.iterated_sign_attack(gradient, x, epsilon, -alpha, n_steps)
