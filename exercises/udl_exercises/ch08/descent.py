"""Exercise on double descent that is small enough to run without torch."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch08 import evaluation as ref

worksheet = Worksheet("8.descent", "Double descent with random features", chapter="ch8")

random_features = Exercise(
    worksheet,
    ref.fit_random_features,
    checks=[Close(rtol=1e-4)],
    hints=[
        "The model is linear in omega, with one equation for each example.",
        "The normal equations can be singular. The pseudoinverse gives the solution with the "
        "smallest norm.",
    ],
)


def sample_fitting_case(rng: Rng, n_hidden: int, n_data: int) -> Case:
    """Return a random case whose matrix of hidden activations is well conditioned.

    Every numerically sound method then gives the same result.
    """
    while True:
        x, beta, Omega = (
            rng.normal(size=shape) for shape in [(5, n_data), (n_hidden, 1), (n_hidden, 5)]
        )
        if np.linalg.svd(np.maximum(beta + Omega @ x, 0), compute_uv=False).min() > 0.5:
            return Case(x, rng.normal(size=n_data), beta, Omega)


@random_features.cases
def generate_fitting_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases with fewer, as many and more hidden units than examples."""
    x, y = np.array([[1.0, 2.0, 3.0]]), np.array([1.0, 3.0, 2.0])
    yield Case(x, y, np.array([[0.0], [-2.0]]), np.ones((2, 1)))
    yield from (sample_fitting_case(rng, *sizes) for sizes in [(4, 12), (5, 5), (20, 6)])
    yield Case(x, y, np.array([[0.0], [-5.0]]), np.ones((2, 1)))  # a unit that is never active


@random_features.mistake
def activation_left_out(x: Array, y: Array, beta: Array, Omega: Array) -> Any:
    """You fit the pre-activations. The ReLU is missing."""
    return np.linalg.lstsq((beta + Omega @ x).T, y)[0]


@random_features.mistake
def biases_left_out(x: Array, y: Array, beta: Array, Omega: Array) -> Any:
    """The hidden units lack their biases, beta."""
    return ref.fit_random_features(x, y, 0 * beta, Omega)


@random_features.mistake
def surplus_units_dropped(x: Array, y: Array, beta: Array, Omega: Array) -> Any:
    """You use only as many units as examples. That fits the data, but with a larger norm."""
    omega = ref.fit_random_features(x, y, beta[: len(y)], Omega[: len(y)])
    return np.pad(omega, (0, len(beta) - len(omega)))
