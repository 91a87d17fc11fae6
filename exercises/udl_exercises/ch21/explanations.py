"""Exercises on explaining a model over a data set, and near one point."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch21 import explanations as ref

Model = Callable[[Array], Array]

worksheet = Worksheet("21.explanations", "Explaining a model", chapter="ch21")

dependence = Exercise(
    worksheet,
    ref.partial_dependence_curves,
    returns="curves mean",
    hints=[
        "For one value, set row k of a copy of X to it. One call of f then gives the output for "
        "every example.",
        "Each such call gives one column of the curves.",
    ],
)


@dependence.cases
def generate_model_cases(rng: Rng) -> Iterator[Case]:
    def multiply_features(X: Array) -> Any:
        return X.prod(axis=0)

    def evaluate_network(X: Array) -> Any:
        return np.tanh(weights @ X).sum(axis=0)

    weights = draw_coefficients(rng, 3, 4)
    yield Case(multiply_features, np.array([[1.0, 2.0], [3.0, 5.0]]), 0, np.array([0.0, 1.0, 2.0]))
    for k in 1, 3:
        yield Case(
            evaluate_network, draw_coefficients(rng, 4, 6), k, np.sort(draw_coefficients(rng, 5))
        )


@dependence.mistake
def curve_of_the_mean(f: Model, X: Array, k: int, values: Array) -> Any:
    """The second result is the curve of the mean example. Average the outputs, not the inputs."""
    curves = ref.partial_dependence_curves(f, X, k, values)[0]
    return curves, ref.partial_dependence_curves(f, X.mean(axis=1)[:, None], k, values)[1]


@dependence.mistake
def mean_over_values(f: Model, X: Array, k: int, values: Array) -> Any:
    """The mean is taken along each curve. Take it over the examples, at each value."""
    curves = ref.partial_dependence_curves(f, X, k, values)[0]
    return curves, curves.mean(axis=1)


@dependence.mistake
def values_added(f: Model, X: Array, k: int, values: Array) -> Any:
    """The values are added to feature k. They should replace it."""
    curves = np.column_stack([f(X + value * np.eye(len(X))[:, [k]]) for value in values])
    return curves, curves.mean(axis=0)


weighted_lime = Exercise(
    worksheet,
    ref.distance_weighted_lime,
    returns="beta phi",
    checks=[Close(rtol=1e-5, squeeze=True)],
    hints=[
        "A feature that is always 1 lets you fit beta as one more slope.",
        "Scaling a point's features and output by s scales its squared error by s ** 2.",
    ],
)


@weighted_lime.cases
def generate_neighborhood_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[0.0, 1, 2, 4]]), np.array([0.0, 1, 4, 16]), np.array([[1.0]]), 1.5)
    for D in 2, 4:
        x = draw_coefficients(rng, D, 1)
        X = x + rng.uniform(-1, 1, (D, 30))
        yield Case(X, 2 + np.sin(draw_coefficients(rng, D) @ X), x, rng.uniform(0.5, 0.8))


@weighted_lime.mistake
def unweighted(X: Array, y: Array, x: Array, width: float) -> Any:
    """This is the ordinary fit, in which all points have the same weight."""
    return ref.distance_weighted_lime(X, y, x, np.inf)


@weighted_lime.mistake
def weights_squared(X: Array, y: Array, x: Array, width: float) -> Any:
    """The fit uses the squares of the weights. Either the 2 in the exponent is missing, or each
    error is multiplied by w before it is squared."""
    return ref.distance_weighted_lime(X, y, x, width / np.sqrt(2))


@weighted_lime.mistake
def distance_not_squared(X: Array, y: Array, x: Array, width: float) -> Any:
    """The weights decrease with the distance. They should decrease with the squared distance."""
    return ref.fit_least_squares_plane(
        X, y, np.exp(-np.linalg.norm(X - x, axis=0) / (2 * width**2))
    )


@weighted_lime.mistake
def offset_at_x(X: Array, y: Array, x: Array, width: float) -> Any:
    """beta is the value of the linear model at x. It should be the value at the origin."""
    return ref.distance_weighted_lime(X - x, y, np.zeros_like(x), width)
