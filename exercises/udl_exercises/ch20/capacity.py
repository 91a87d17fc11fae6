"""Exercises on fitting, pruning and training overparameterized models."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch20 import capacity as ref

GradientFunction = Callable[[Array], Array]

worksheet = Worksheet("20.capacity", "Overparameterization", chapter="ch20")

fitting = Exercise(
    worksheet,
    ref.random_feature_weights,
    checks=[Close(rtol=1e-4)],  # allows the normal equations, or slight regularization
    hints=[
        "Compute h first. Each example then gives one linear equation in w.",
        "With fewer equations than unknowns, np.linalg.lstsq gives the solution of smallest norm.",
    ],
)


@fitting.cases
def generate_random_label_cases(rng: Rng) -> Iterator[Case]:
    beta, Omega = np.array([[0.0], [1], [1]]), np.array([[1.0], [-1], [2]])
    yield Case(np.array([[-1.0, 2]]), np.array([1.0, -1]), beta, Omega)
    for input_count, example_count, unit_count in (6, 4, 30), (8, 8, 50):
        x, y = (
            draw_coefficients(rng, input_count, example_count),
            rng.choice([-1.0, 1], example_count),
        )
        yield Case(
            x,
            y,
            draw_coefficients(rng, unit_count, 1),
            draw_coefficients(rng, unit_count, input_count),
        )


@fitting.mistake
def no_relu(x: Array, y: Array, beta: Array, Omega: Array) -> Any:
    """The fit is to the pre-activations. The last layer receives the activations, after the
    ReLU."""
    return y @ np.linalg.pinv(beta + Omega @ x)


@fitting.mistake
def no_bias(x: Array, y: Array, beta: Array, Omega: Array) -> Array:
    """The hidden layer lacks its biases, beta."""
    return ref.random_feature_weights(x, y, 0 * beta, Omega)


@fitting.mistake
def transpose_for_inverse(x: Array, y: Array, beta: Array, Omega: Array) -> Any:
    """This is h @ y, which only correlates each unit with the targets. Solve w @ h = y."""
    return np.maximum(beta + Omega @ x, 0) @ y


pruning = Exercise(
    worksheet,
    ref.global_magnitude_masks,
    hints=[
        "Collect the absolute values of all the layers in one sorted vector.",
        "That gives one threshold for all the layers. Check the cases in which nothing or "
        "everything is pruned.",
    ],
)


@pruning.cases
def generate_layer_cases(rng: Rng) -> Iterator[Case]:
    """Yield layers of different scales, so that each has a different fraction pruned."""
    yield Case([np.array([[1.0, -6], [-2, 3]]), np.array([[5.0, -4]])], 3)
    for n_pruned in 9, 17, 0, 26:
        yield Case([rng.normal(0, n, (n, m)) for n, m in ((4, 3), (3, 4), (1, 2))], n_pruned)


@pruning.mistake
def signed_values(weights: list[Array], n_pruned: int) -> list[Array]:
    """The most negative weights are pruned. Rank them by absolute value."""
    min_weight = min(matrix.min() for matrix in weights)
    return ref.global_magnitude_masks([matrix - min_weight for matrix in weights], n_pruned)


@pruning.mistake
def layer_by_layer(weights: list[Array], n_pruned: int) -> list[Array]:
    """You prune n_pruned weights in every layer. n_pruned is the total, from one ranking of all the
    weights."""
    return [ref.global_magnitude_masks([matrix], n_pruned)[0] for matrix in weights]


@pruning.mistake
def mask_inverted(weights: list[Array], n_pruned: int) -> list[Array]:
    """The mask is 1 for the pruned weights. A mask multiplies the weights, so it should be 0 for
    them."""
    return [1 - mask for mask in ref.global_magnitude_masks(weights, n_pruned)]


@pruning.mistake
def weights_for_masks(weights: list[Array], n_pruned: int) -> list[Array]:
    """These are the pruned weights themselves. Return the masks of zeros and ones."""
    return list(map(np.multiply, weights, ref.global_magnitude_masks(weights, n_pruned)))


descent = Exercise(
    worksheet,
    ref.subspace_descent,
    hints=[
        "Only z is updated. Recompute phi from it before each call of gradient.",
        "By the chain rule, the gradient with respect to z is the gradient with respect to phi, "
        "multiplied by basis transposed.",
    ],
)


@descent.cases
def generate_subspace_cases(rng: Rng) -> Iterator[Case]:
    def compute_quadratic_gradient(phi: Array) -> Any:
        return 2 * np.asarray(phi)

    def compute_sinusoidal_gradient(phi: Array) -> Any:
        return np.sin(phi) + np.roll(phi, 1) + np.roll(phi, -1) + 2 * np.asarray(phi)

    yield Case(
        compute_quadratic_gradient, np.array([1.0, 2, 3]), np.array([[1.0], [0], [2]]), 0.125, 2
    )
    for size, rank, n_steps in (6, 2, 5), (4, 4, 3), (5, 3, 1):
        basis = draw_coefficients(rng, size, rank) / 2
        yield Case(
            compute_sinusoidal_gradient,
            draw_coefficients(rng, size),
            basis,
            rng.uniform(0.03, 0.08),
            n_steps,
        )


@descent.mistake
def whole_space(
    gradient: GradientFunction, phi_0: Array, basis: Array, alpha: float, n_steps: int
) -> Array:
    """Every parameter is updated without a constraint. Only z may change."""
    return ref.subspace_descent(gradient, phi_0, np.eye(len(phi_0)), alpha, n_steps)


@descent.mistake
def start_left_out(gradient: GradientFunction, phi_0: Array, basis: Array, *rest: Any) -> Any:
    """The result is the displacement, basis @ z. The parameters are phi_0 plus that."""
    return ref.subspace_descent(gradient, phi_0, basis, *rest) - phi_0


@descent.mistake
def stale_gradient(
    gradient: GradientFunction, phi_0: Array, basis: Array, alpha: float, n_steps: int
) -> Any:
    """Every step uses the gradient at phi_0. Recompute the gradient at the current phi in each
    step."""
    return ref.subspace_descent(gradient, phi_0, basis, n_steps * alpha, 1)


@descent.mistake
def projected(gradient: GradientFunction, phi_0: Array, basis: Array, *rest: Any) -> Array:
    """Each step is the orthogonal projection of the gradient onto the subspace. That is descent on
    z only if the basis is orthonormal. The chain rule gives its transpose, not its inverse."""
    return ref.subspace_descent(gradient, phi_0, np.linalg.qr(basis).Q, *rest)
