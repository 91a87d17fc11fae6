"""Exercises for notebook 9.4: the Bayesian approach."""

from collections.abc import Callable, Iterator
from functools import partial, wraps
from typing import Any

import numpy as np

from udl_exercises.ch09 import posterior_samples
from udl_grader import Case, Cells, Close, Either, Exercise, Rng, Worksheet, declare_kind
from udl_solutions import Array
from udl_solutions.ch09 import bayesian as ref

worksheet = Worksheet(
    "9.4",
    "Bayesian approach",
    chapter="ch9",
    not_graded="Deriving the posterior on paper, and trying other numbers of hidden units and "
    "prior variances.",
)

PROVIDED = {"compute_H": ref.compute_H}


def generate_regression_problems(rng: Rng) -> Iterator[tuple[Array, Array, int, float, float]]:
    """Yield (x, y, n_hidden, sigma_sq, sigma_p_sq) for several regression problems.

    The notebook's prior is so wide that it hides mistakes, so narrow priors are included.
    """
    yield np.array([0.1, 0.4, 0.6, 0.9]), np.array([1.0, 2.0, 1.5, 0.5]), 2, 0.25, 2.0
    for n_data, n_hidden, sigma_p_sq in (15, 5, 1000), (10, 7, float(rng.uniform(0.2, 0.7))):
        x = (np.arange(n_data) + rng.random(n_data)) / n_data
        y = 1 + np.sin(6 * x) + rng.normal(0, 0.3, n_data)
        yield x, y, n_hidden, float(rng.uniform(0.05, 0.3)), sigma_p_sq


posterior = Exercise(
    worksheet,
    ref.compute_param_mean_covar,
    equation="9.11",
    returns="phi_mean phi_covar",
    checks=[Close(rtol=1e-5, squeeze=True)],
    placeholder=lambda x, y, n_hidden, *_: (np.zeros((n_hidden + 1, 1)), np.eye(n_hidden + 1)),
    provided=PROVIDED,
    hints=[
        "The precision is the inverse covariance. The posterior precision is H @ H.T / sigma_sq "
        "plus the prior precision.",
        "The mean is the covariance times H @ y_data / sigma_sq.",
    ],
)
# The notebook's n_data is the length of its data, so an answer may read that global.
posterior.cases(
    lambda rng: [
        Case(*problem, globals={"n_data": len(problem[0])})
        for problem in generate_regression_problems(rng)
    ]
)


@posterior.variant
def return_column_mean(*args: Any) -> Any:
    mean, covariance = ref.compute_param_mean_covar(*args)
    return mean[:, None], covariance


@posterior.mistake
def variances_squared(x: Array, y: Array, n_hidden: int, sigma_sq: float, sigma_p_sq: float) -> Any:
    """You square sigma_sq and sigma_p_sq, which are already variances."""
    return ref.compute_param_mean_covar(x, y, n_hidden, sigma_sq**2, sigma_p_sq**2)


@posterior.mistake
def prior_not_inverted(
    x: Array, y: Array, n_hidden: int, sigma_sq: float, sigma_p_sq: float
) -> Any:
    """You add the prior's variance instead of its inverse. A wide prior should add little."""
    return ref.compute_param_mean_covar(x, y, n_hidden, sigma_sq, 1 / sigma_p_sq)


@posterior.mistake
def mean_not_scaled(x: Array, y: Array, n_hidden: int, sigma_sq: float, sigma_p_sq: float) -> Any:
    """The covariance is correct, but the mean lacks its factor of 1 / sigma_sq."""
    return ref.compute_param_mean_covar(x, y * sigma_sq, n_hidden, sigma_sq, sigma_p_sq)


@posterior.mistake
def precision_returned(*args: Any) -> Any:
    """You return the precision. The covariance is its inverse."""
    mean, covariance = ref.compute_param_mean_covar(*args)
    return mean, np.linalg.inv(covariance)


@posterior.mistake
def examples_by_examples(
    x: Array, y: Array, n_hidden: int, sigma_sq: float, sigma_p_sq: float
) -> Any:
    """Your covariance has a row for each example, not each parameter. Check the transposes."""
    H = ref.compute_H(x, n_hidden)
    covariance = np.linalg.inv(H.T @ H / sigma_sq + np.eye(len(x)) / sigma_p_sq)
    return H @ covariance @ y / sigma_sq, covariance


@posterior.mistake
def identity_left_out(x: Array, y: Array, n_hidden: int, sigma_sq: float, sigma_p_sq: float) -> Any:
    """You add 1 / sigma_p_sq to every entry of the matrix. Add it only to the diagonal."""
    H = ref.compute_H(x, n_hidden)
    covariance = np.linalg.inv(H @ H.T / sigma_sq + 1 / sigma_p_sq)
    return covariance @ H @ y / sigma_sq, covariance


samples = Exercise(
    worksheet,
    ref.posterior_samples,
    returns="phi_sample1 phi_sample2",
    placeholder=0,
    checks=[posterior_samples.check_posterior_samples],
    cells=Cells(after="phi_sample1"),
    hints=[
        "The parameters are correlated, so they must be drawn together.",
        "np.random.multivariate_normal takes a one-dimensional mean and the whole covariance "
        "matrix.",
    ],
)
samples.cases(posterior_samples.LARGE_CASES[0])
samples.equivalent("- noise.T", because="the noise is symmetric about zero")


@samples.variant
def sample_with_column_mean(mean: Array, covariance: Array, n_hidden: int) -> Any:
    return [sample[:, None] for sample in ref.posterior_samples(mean[:, 0], covariance, n_hidden)]


@samples.mistake
def correlations_ignored(mean: Array, covariance: Array, n_hidden: int) -> Any:
    """You draw each parameter independently. The off-diagonal entries of the covariance make the
    parameters correlated.
    """
    return ref.posterior_samples(mean, np.diag(np.diag(covariance)), n_hidden)


@samples.mistake
def variances_as_deviations(mean: Array, covariance: Array, n_hidden: int) -> Any:
    """You draw each parameter independently, and use its variance as its standard deviation."""
    return ref.posterior_samples(mean, np.diag(np.diag(covariance) ** 2), n_hidden)


@samples.mistake
def covariance_as_deviation(mean: Array, covariance: Array, n_hidden: int) -> Any:
    """You multiply the noise by the covariance instead of a square root of the covariance."""
    return tuple(mean.ravel() + np.random.normal(size=(2, n_hidden + 1)) @ covariance)


@samples.mistake
def one_draw_twice(*args: Any) -> Any:
    """Both samples come from one draw. Draw each separately, and do not set a seed between them."""
    return ref.posterior_samples(*args)[:1] * 2


@samples.mistake
def mean_for_a_draw(mean: Array, *_: Any) -> Any:
    """Both samples are the mean itself. They should be drawn at random around it."""
    return mean, mean


def generate_global_posterior_cases(mean_shape: tuple[int, ...], rng: Rng) -> Iterator[Case]:
    """Yield the prediction cases, with their posterior in the notebook's global variables.

    The notebook recomputes those variables whenever it changes an argument of `inference`.
    """
    for case in generate_prediction_cases(rng):
        _, x, y, sigma_sq, sigma_p_sq, n_hidden = case.args
        mean, covariance = ref.compute_param_mean_covar(x, y, n_hidden, sigma_sq, sigma_p_sq)
        posterior_globals = {"phi_mean": mean.reshape(mean_shape), "phi_covar": covariance}
        yield Case(*case.args, globals={**case.globals, **posterior_globals})


prediction_check = Either(
    Close(rtol=1e-5, squeeze=True),
    # The answer has to support only the shape that the student gave the mean.
    Either(
        Close(partial(generate_global_posterior_cases, (-1,)), rtol=1e-5, squeeze=True),
        Close(partial(generate_global_posterior_cases, (-1, 1)), rtol=1e-5, squeeze=True),
    ),
    "The function reads the global phi_mean or phi_covar, so it is correct only while they match "
    "its arguments. Compute the posterior from the arguments.",
)
prediction = Exercise(
    worksheet,
    ref.inference,
    equation="9.12",
    returns="y_star_mean y_star_var",
    checks=[declare_kind("close")(prediction_check)],
    placeholder=lambda *_: (0, 1),
    provided=PROVIDED,
    hints=[
        "Compute the posterior from this function's own arguments.",
        "The prediction is h.T @ phi, a linear function of normally distributed parameters.",
    ],
)


@prediction.cases
def generate_prediction_cases(rng: Rng) -> Iterator[Case]:
    inputs = 0.75, *rng.uniform(0.2, 1, 2)
    for x_star, (x, y, n_hidden, *variances) in zip(
        inputs, generate_regression_problems(rng), strict=True
    ):
        yield Case(np.full((1, 1), x_star), x, y, *variances, n_hidden, globals={"n_data": len(x)})


def add_noise_variance(predict: Callable[..., Any]) -> Callable[..., Any]:
    """Return a version of `predict` that adds `sigma_sq` to the predicted variance.

    The notebook's formula omits the noise, but the integral above the formula includes it.
    """

    @wraps(predict)
    def predict_with_noise(
        x_star: Array, x: Array, y: Array, sigma_sq: float, *other_args: Any
    ) -> Any:
        mean, variance = predict(x_star, x, y, sigma_sq, *other_args)
        return mean, variance + sigma_sq

    return predict_with_noise


@prediction.variant
def include_noise_variance(*args: Any) -> Any:
    return add_noise_variance(ref.inference)(*args)


@prediction.mistake
def standard_deviation(*args: Any) -> Any:
    """You return the standard deviation. The task asks for the variance."""
    mean, variance = ref.inference(*args)
    return mean, np.sqrt(variance)


def noise_factor_left_out(
    x_star: Array, x: Array, y: Array, sigma_sq: float, *other_args: Any
) -> Any:
    """The variance is correct, but the mean lacks its factor of 1 / sigma_sq."""
    return ref.inference(x_star, x, y * sigma_sq, sigma_sq, *other_args)


def one_appended_again(
    x_star: Array, x: Array, y: Array, sigma_sq: float, sigma_p_sq: float, n_hidden: int
) -> Any:
    """You append ones to the result of compute_H, which already has a row of ones. The model then
    has two biases.
    """
    h, H = (
        np.vstack([ref.compute_H(inputs, n_hidden), np.ones(inputs.size)]) for inputs in (x_star, x)
    )
    mean, covariance = ref.compute_posterior(H, y, sigma_sq, sigma_p_sq)
    return (h.T @ mean).item(), (h.T @ covariance @ h).item()


for mistake in noise_factor_left_out, one_appended_again:
    prediction.mistake(mistake)
    prediction.mistake(add_noise_variance(mistake))
