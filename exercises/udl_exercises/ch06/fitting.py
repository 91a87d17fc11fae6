"""Inputs and the loss exercise for the notebooks that fit a model to points."""

from collections.abc import Iterator

import numpy as np

from udl_exercises.shared import squared_errors
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch06.descent import Model, compute_loss
from udl_solutions.ch06.gradients import gabor_loss_gradient, predict_gabor

GABOR_GLOBALS = {"model": predict_gabor, "compute_gradient": gabor_loss_gradient}
GABOR_NOTEBOOK_SIZE = 30
THREE_POINTS = np.array([[-2.0, 1.0, 4.0], [-1.0, 0.5, 0.25]])
FIXED_DATA_REMARK = (
    "Your function works only for the notebook's data. It, or a function that it calls, reads the "
    "global variable data or hard-codes its size. Use the arguments instead."
)


def make_column(*entries: float) -> Array:
    """Return `entries` as a float array of shape (len(entries), 1)."""
    return np.array(entries, float)[:, None]


def draw_gabor_points(rng: Rng, point_count: int) -> Array:
    """Return random data of shape (2, point_count), with x in row 0 and y in row 1.

    x is near the center of the Gabor function, where every point has a significant gradient.
    """
    return np.array([rng.uniform(-6, 6, point_count), rng.uniform(-1, 1, point_count)])


def draw_gabor_parameters(rng: Rng) -> Array:
    """Return a random phi for the Gabor model, shape (2, 1)."""
    return make_column(rng.uniform(-2, 2), rng.uniform(5, 12))


def repeat_point(point_count: int) -> Array:
    """Return data with `point_count` identical points, so all batches of one size are equal."""
    return np.tile(make_column(4, -0.5), point_count)


def predict_parabola(phi: Array, x: Array) -> Array:
    """Return the predictions of a model that no notebook uses."""
    return np.asarray(phi[0] + phi[1] * x**2)


def add_loss_exercise(
    worksheet: Worksheet, notebook_model: Model, notebook_size: int, equation: str
) -> None:
    """Add `compute_loss` to `worksheet`, which fits `notebook_model` to `notebook_size` points.

    The notebook never varies the model or the data, so an answer may hard-code either.
    """

    def draw_global_data_case(rng: Rng, model: Model) -> Case:
        data = draw_gabor_points(rng, notebook_size)
        return Case(*data, model, draw_coefficients(rng, 2, 1), globals={"data": data})

    loss = Exercise(
        worksheet,
        compute_loss,
        equation=equation,
        placeholder=0,
        checks=[
            allow_narrow_answer(
                Close(),
                Close(lambda rng: [draw_global_data_case(rng, notebook_model) for _ in range(2)]),
                FIXED_DATA_REMARK,
            ),
            Advice(
                Close(lambda rng: [draw_global_data_case(rng, predict_parabola)]),
                "You hard-code the notebook's model. "
                "Call the argument `model`, and your function will work for any model.",
            ),
        ],
        hints=[
            "Predict, subtract the targets, square each error, and sum.",
            "The model takes the parameters first: model(phi, data_x).",
        ],
    )
    squared_errors.add_mistakes(loss, lambda x, y, model, phi: model(phi, x) - y)

    @loss.cases
    def generate_loss_cases(rng: Rng) -> Iterator[Case]:
        yield Case(*THREE_POINTS, notebook_model, make_column(-0.25, 2))  # errors of both signs
        for point_count in 12, 7:
            data = draw_gabor_points(rng, point_count)
            yield Case(*data, notebook_model, draw_coefficients(rng, 2, 1))

    @loss.mistake
    def difference_of_squares(x: Array, y: Array, model: Model, phi: Array) -> float:
        """You square the predictions and the targets, and then subtract. Square the difference."""
        return float(np.sum(model(phi, x) ** 2 - y**2))
