"""The cases for the samplers of notebooks 18.2 to 18.4, with linear functions as the models."""

from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from udl_exercises.ch18.noise import BETA
from udl_grader import Case, Cases, Rng, Trial, Wrong
from udl_solutions import Array


class LinearPredictor(NamedTuple):
    """A linear function that replaces a trained model's `predict` method."""

    slope: float
    offset: float

    def __call__(self, zt: Array) -> Any:
        """Return the prediction for each entry of `zt`."""
        return self.slope * np.asarray(zt) + self.offset


def _create_case(predictors: Sequence[LinearPredictor], sigma_t: float, n_samples: int) -> Case:
    """Return a case with one model for each of `predictors`.

    beta keeps the notebook's value: it is not a parameter, so an answer may hard-code it.
    """
    models = [SimpleNamespace(predict=predictor) for predictor in predictors]
    return Case(
        models, len(predictors), sigma_t, n_samples, globals={"beta": BETA, "all_models": models}
    )


def _generate_predictors(rng: Rng, T: int, scale: float = 1) -> list[LinearPredictor]:
    """Return `T` random predictors whose outputs are several times `scale` away from zero.

    A wrong weight on a prediction is then distinguishable from the noise.
    """
    slopes, offsets = rng.uniform(0.3, 0.9, T), scale * rng.uniform(2, 4, T) * (-1) ** np.arange(T)
    return list(map(LinearPredictor, slopes.round(2).tolist(), offsets.round(2).tolist()))


def generate_noiseless_cases(rng: Rng) -> Iterator[Case]:
    """Yield a fixed case with sigma_t = 0, in which each row determines the next."""
    yield _create_case(
        [LinearPredictor(0.5, 2.0), LinearPredictor(0.8, -3.0), LinearPredictor(0.3, 4.0)], 0.0, 400
    )


def generate_large_cases(rng: Rng) -> Iterator[Case]:
    """Yield a case with many samples, and a case with many steps."""
    yield _create_case(_generate_predictors(rng, 3), rng.uniform(0.1, 0.12), 4000)
    yield _create_case(_generate_predictors(rng, 100), 0.0, 2)


def create_notebook_cases(T: int, n_samples: int) -> Cases:
    """Return a generator of one case with the notebook's sigma_t, the square root of beta.

    No noiseless case goes with it, so its predictions are large enough to reveal any wrong weight.
    """
    return lambda rng: [_create_case(_generate_predictors(rng, T, 300), BETA**0.5, n_samples)]


def check_model_parameter_used(trial: Trial) -> None:
    """Raise `Wrong` if the answer raises only when the global `all_models` is empty."""
    try:
        case = next(trial.results()).case
    except Wrong:
        return  # it hard-codes a size, and would raise for that reason too
    next(trial.results(lambda rng: [Case(*case.args, globals={"beta": BETA, "all_models": []})]))
