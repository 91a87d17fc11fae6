"""Notebook 21.2: the local linear model."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from udl_exercises.ch21.black_box import CUSTOMER, FEATURE_VALUES, WEIGHTS
from udl_exercises.ch21.black_box import worksheet as worksheet
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import (
    ANYTHING,
    Advice,
    Case,
    Cells,
    Exercise,
    Property,
    Rng,
    Wrong,
    array,
    items,
    require,
    require_distribution,
)
from udl_solutions import Array
from udl_solutions.ch21 import explanations as ref

RESULT_NAMES = ["beta", "phi", "x_lime_train", "y_lime_train"]


class SinusoidalModel(NamedTuple):
    """A model that is nonlinear enough for its best linear fit to depend on the points."""

    weights: Array

    def __call__(self, x: Array) -> Array:
        """Return the output for each column of `x`."""
        return np.asarray(3 + 5 * np.sin(self.weights @ np.asarray(x)))


def create_customer_case(weights: Array, x: Array) -> Case:
    """Return a case that explains a `SinusoidalModel` near `x`.

    It replaces the class `BlackBoxModel`, not the variable `model`, which answers reuse for their
    regression.
    """
    black_box = SimpleNamespace(n_dim=4, get_output=SinusoidalModel(weights))

    def get_black_box() -> SimpleNamespace:
        return black_box

    return Case(black_box, x, globals={"BlackBoxModel": get_black_box})


def read_points_and_outputs(result: Any) -> tuple[Array, Array]:
    """Return the answer's points, shape (4, N), and their outputs, shape (N,).

    An answer may leave its points transposed, or with an added row of ones.
    """
    *_, points, outputs = items(result, RESULT_NAMES)
    points = array(points, [None, None], RESULT_NAMES[2])
    points = min(points, points.T, key=len)
    points = points[points.std(axis=1) > 1e-12] if len(points) == 5 else points
    points = array(points, [4, None], RESULT_NAMES[2])
    return points, array(outputs, [points.shape[1]], RESULT_NAMES[3])


def require_local_fit(result: Any, black_box: ref.BlackBox, x: Array) -> None:
    """Raise `Wrong` unless `result` is the least squares fit to the model at points near `x`."""
    points, outputs = read_points_and_outputs(result)
    # An ice_plot that works in place leaves x at the last feature value, which earns only a remark.
    max_offset = np.abs(points - x).max()
    is_near = max_offset <= 0.2 or np.abs(points - FEATURE_VALUES[-1]).max() <= 0.2
    require(
        is_near,
        f"x_lime_train differs from x by up to {max_offset:.3g}. Expected points close to x.",
    )
    require(
        np.linalg.matrix_rank(np.cov(points), 1e-8) == 4 and len(outputs) >= 20,
        f"x_lime_train has {len(outputs)} points. Expected at least 20 points that vary "
        "independently in each of the 4 features.",
    )
    require(
        np.allclose(outputs, black_box.get_output(points), atol=1e-4),
        "y_lime_train differs from the model's outputs for x_lime_train.",
    )
    beta, phi = array(result[0], [1], "beta")[0], array(result[1], [4], "phi")
    expected_beta, expected_phi = ref.fit_least_squares_plane(
        points, outputs, np.ones_like(outputs)
    )
    # The tolerance allows gradient descent, which converges slowly on points so close together.
    tolerance = 1e-2 * np.abs(expected_phi).max()
    if np.abs(phi - expected_phi).max() > tolerance:
        phi_without_offset = np.linalg.lstsq(points.T, outputs)[0]
        raise Wrong(
            f"phi is {phi.round(3)}, expected {expected_phi.round(3)} "
            "(least squares on your points).",
            mistake="no_offset" if np.abs(phi - phi_without_offset).max() <= tolerance else "",
        )
    if abs(beta - expected_beta) > tolerance * x.sum():
        is_centered = abs(beta - expected_beta - expected_phi @ x[:, 0]) <= tolerance
        raise Wrong(
            f"phi is correct. beta is {beta:.4g}, expected {expected_beta:.4g}.",
            credit=0.5,
            mistake="offset_not_stored" if beta == 0 else "offset_at_x" if is_centered else "",
        )


def require_uniform_points(result: Any, black_box: ref.BlackBox, x: Array) -> None:
    """Raise `Wrong` unless there are 100 points, uniformly distributed within 0.05 of `x`."""
    noise = array(read_points_and_outputs(result)[0], [4, 100]) - x
    require(
        np.abs(noise).max() <= 0.0501, "A point differs from x by more than 0.05 in one feature."
    )
    require_distribution(noise, lambda u: np.clip(10 * u + 0.5, 0, 1), "The offsets")


lime = Exercise(
    worksheet,
    ref.lime_explanation,
    returns=" ".join(RESULT_NAMES),
    cells=Cells(after="x_lime_train", aliases={"beta": "beta_0"}),
    supplied=["BlackBoxModel"],
    placeholder=lambda *_: (0, np.zeros(4), np.full((4, 100), ANYTHING), np.full(100, ANYTHING)),
    checks=[
        Property(require_local_fit, raw=True),
        Advice(
            Property(require_uniform_points, raw=True),
            "The task asks for 100 points, uniform within 0.05 of the original x.",
        ),
    ],
    hints=[
        "A fifth feature that is always 1 lets you fit beta as one more slope.",
        "np.linalg.lstsq takes one example in each row, and the points are in columns.",
    ],
)
lime.equivalent("x - np.random", because="the noise is symmetric")


@lime.cases
def generate_customer_cases(rng: Rng) -> Iterator[Case]:
    yield create_customer_case(WEIGHTS, CUSTOMER)
    yield create_customer_case(3 * draw_coefficients(rng, 1, 4), rng.uniform(0.3, 0.7, (4, 1)))


@lime.mistake
def no_offset(black_box: ref.BlackBox, x: Array) -> Any:
    """These are the slopes of the best plane through the origin. Fit beta together with the
    slopes."""
    *_, points, outputs = ref.lime_explanation(black_box, x)
    return 0, np.linalg.lstsq(points.T, outputs[0])[0], points, outputs


@lime.mistake
def offset_not_stored(black_box: ref.BlackBox, x: Array) -> Any:
    """The slopes come from a fit with an offset, but beta is still 0. Store the offset in it."""
    return 0, *ref.lime_explanation(black_box, x)[1:]


@lime.mistake
def offset_at_x(black_box: ref.BlackBox, x: Array) -> Any:
    """beta is the value of the linear model at x. In beta + phi @ x, it should be the value at the
    origin."""
    beta, phi, points, outputs = ref.lime_explanation(black_box, x)
    return beta + (phi @ x).item(), phi, points, outputs


@lime.mistake
def one_feature_at_a_time(black_box: ref.BlackBox, x: Array) -> Any:
    """Each slope comes from a fit to that feature alone. Fit all four together."""
    beta, _, points, outputs = ref.lime_explanation(black_box, x)
    return beta, [np.polyfit(row, outputs[0], 1)[0] for row in points], points, outputs
