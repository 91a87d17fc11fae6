"""Notebook 21.2: the ICE plot. The notebook's model is slow, so a faster one replaces it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Property, Rng, Worksheet, array, require
from udl_solutions import Array
from udl_solutions.ch21 import explanations as ref

CUSTOMER = np.array([[0.3], [0.8], [0.6], [0.3]])
WEIGHTS = np.array([[2.0, -1.0, 1.5, 3.0]])
FEATURE_VALUES = np.arange(0, 1, 0.001)

worksheet = Worksheet(
    "21.2",
    "Explainability",
    chapter="ch21",
    not_graded="Sampling the points for LIME, which the notebook already does.",
)


def probe_first_curve(answer: Callable[..., Any], model: Array, x: Array, k: int) -> Any:
    """Return the first line that `answer` plots, or otherwise its return value.

    `model` holds the weights of the black box, whose output is sin(model @ x).
    """
    import sys
    from types import SimpleNamespace

    black_box = SimpleNamespace(n_dim=4, get_output=lambda x: np.sin(model @ np.asarray(x)))
    plots = vars(sys)["udl_plots"] = []
    try:
        returned = answer(black_box, x, k)
    finally:
        del vars(sys)["udl_plots"]
    lines = [args[:2] for args in plots if len(args) > 1 and np.size(args[0]) > 2]
    return lines[0] if lines else returned


def require_ice_curve(curve: Any, weights: Array, x: Array, k: int) -> None:
    """Raise `Wrong` unless `curve` shows the model's output as feature `k` goes from 0 to 1.

    The curve is checked at the answer's own feature values, because a coarser grid is acceptable.
    """
    require(curve is not None, "The function does not plot a curve or return one.")
    if not (isinstance(curve, list) and len(curve) == 2):
        curve = FEATURE_VALUES, curve
    values = array(curve[0], [None], "The curve's array of feature values")
    outputs = array(curve[1], [len(values)], "The curve's array of outputs")
    min_value, max_value = values.min(initial=np.inf), values.max(initial=-np.inf)
    require(
        len(values) >= 20 and -0.001 <= min_value <= 0.02 and 0.95 <= max_value <= 1.001,
        f"The curve has {len(values)} feature values, from {min_value:.3g} to {max_value:.3g}. "
        "Expected at least 20 values, from 0 to 1.",
    )
    expected = np.sin(weights @ x + weights[0, k] * (values - x[k]))[0]
    is_wrong = np.abs(outputs - expected) > 1e-5
    index = is_wrong.argmax()
    require(
        not is_wrong.any(),
        f"The curve is wrong at {is_wrong.sum()} of {len(values)} points. With feature {k} at "
        f"{values[index]:.3g} its output is {outputs[index]:.6g}, expected {expected[index]:.6g} "
        "from the model sin(model @ x).",
    )


ice = Exercise(
    worksheet,
    ref.ice_plot,
    probe=probe_first_curve,
    placeholder=lambda *_: (FEATURE_VALUES, np.zeros_like(FEATURE_VALUES)),
    checks=[Property(require_ice_curve, raw=True)],
    hints=[
        "The model takes many inputs at once, one in each column.",
        "Repeat x once for each value, and overwrite row k.",
    ],
)


@ice.cases
def generate_customer_cases(rng: Rng) -> Iterator[Case]:
    yield Case(WEIGHTS, CUSTOMER, 1)
    for k in 0, 2, 3:
        yield Case(draw_coefficients(rng, 1, 4), rng.uniform(0.2, 0.9, (4, 1)), k)


@ice.mistake
def values_added(model: ref.BlackBox, x: Array, k: int) -> Any:
    """The values are added to feature k. They should replace it."""
    return FEATURE_VALUES, model.get_output(x + np.eye(4)[:, [k]] * FEATURE_VALUES)


@ice.mistake
def other_features_left_out(model: ref.BlackBox, x: Array, k: int) -> Any:
    """The other features are zero. They should keep the values that they have in x."""
    return ref.ice_plot(model, np.zeros_like(x), k)


@ice.mistake
def every_feature_swept(model: ref.BlackBox, x: Array, k: int) -> Any:
    """All four features take each value. Only feature k should."""
    return FEATURE_VALUES, model.get_output(np.tile(FEATURE_VALUES, (4, 1)))


@ice.mistake
def feature_unchanged(model: ref.BlackBox, x: Array, k: int) -> Any:
    """The curve is constant at the output for x, so the new values are never passed to the
    model."""
    return FEATURE_VALUES, model.get_output(np.tile(x, len(FEATURE_VALUES)))


@ice.mistake
def last_value_throughout(model: ref.BlackBox, x: Array, k: int) -> Any:
    """Every point shows the output for the last value, as when all the inputs are the same array
    object."""
    return FEATURE_VALUES, np.full_like(FEATURE_VALUES, ref.ice_plot(model, x, k)[1][-1])


@ice.mistake
def feature_before(model: ref.BlackBox, x: Array, k: int) -> Any:
    """You vary feature k - 1. k is already a zero-based index."""
    return ref.ice_plot(model, x, k - 1)
