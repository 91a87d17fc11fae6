"""Exercises of notebook 5.1: least squares from the normal distribution."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch05 import likelihoods
from udl_exercises.ch05.likelihoods import NOTEBOOK_SIZE
from udl_exercises.shared import squared_errors
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05 import normal as ref

worksheet = Worksheet(
    "5.1",
    "Least squares loss",
    chapter="ch5",
    not_graded="The predictions of how mu and sigma change the plotted density.",
)

BANNED_NORMAL_DISTRIBUTIONS = [
    "numpy.random.normal",
    "scipy.stats.Normal",
    "scipy.stats.multivariate_normal",
    "scipy.stats.norm",
    "statistics.NormalDist",
    "torch.distributions",
]
SMALL_CASE = Case(np.array([1.0, 0.0, 2.0]), np.array([[0.5, 1.0, 2.25]]), 0.8)
IMPROBABLE_CASE = Case(np.full(NOTEBOOK_SIZE, 2.0), np.zeros((1, NOTEBOOK_SIZE)), 0.2)


def draw_dataset(rng: Rng, size: int) -> Case:
    """Return a case with `size` random targets and means, and a random sigma.

    Every density is below 1, so the logarithms all have the same sign and never cancel.
    """
    mu, sigma = rng.normal(size=(1, size)), rng.uniform(0.6, 0.9)
    return Case(mu[0] + sigma * rng.uniform(-2.5, 2.5, size), mu, sigma)


def generate_scalar_mean_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases with one mean, which is how the notebook itself calls the density."""
    yield Case(1, -1, 2.3)
    yield Case(np.array([-0.5, 0.0, 0.25]), 0, 0.2)
    yield Case(rng.uniform(-5, 5, 10), rng.uniform(-1, 1), rng.uniform(1.2, 3))


density = Exercise(
    worksheet,
    ref.normal_distribution,
    equation="5.7",
    placeholder=0,
    checks=[
        allow_narrow_answer(
            Close(rtol=1e-4),
            Close(generate_scalar_mean_cases, rtol=1e-4),
            "Your function works only if mu is a single number. "
            "With NumPy operations on whole arrays, each y can have its own mean.",
        )
    ],
    banned=BANNED_NORMAL_DISTRIBUTIONS,
    hints=[
        "Compute the normalizing constant and the exponential separately, then multiply them.",
        "np.exp works on arrays, but math.exp does not.",
        "Put parentheses around the whole of 2 * sigma**2.",
    ],
)


@density.cases
def generate_density_cases(rng: Rng) -> Iterator[Case]:
    yield from generate_scalar_mean_cases(rng)
    yield draw_dataset(rng, NOTEBOOK_SIZE)


@density.mistake
def sigma_as_variance(y: Array, mu: Array, sigma: float) -> Array:
    """You treat sigma as the variance. It is the standard deviation, so it must be squared."""
    return ref.normal_distribution(y, mu, sigma**0.5)


@density.mistake
def normalizer_left_out(y: Array, mu: Array, sigma: float) -> Any:
    """The normalizing constant is missing, so the density does not integrate to 1."""
    return np.exp(-((y - mu) ** 2) / (2 * sigma**2))


@density.mistake
def exponent_misbracketed(y: Array, mu: Array, sigma: float) -> Any:
    """Your exponent is multiplied by sigma**2. Dividing by 2 * sigma**2 needs parentheses."""
    return np.exp(-((y - mu) ** 2) / 2 * sigma**2) / np.sqrt(2 * np.pi * sigma**2)


@density.mistake
def sigma_under_the_root(y: Array, mu: Array, sigma: float) -> Any:
    """The normalizing constant has sigma under the square root, instead of sigma**2."""
    return ref.normal_distribution(y, mu, sigma) * sigma**0.5


@density.mistake
def sigma_on_top(y: Array, mu: Array, sigma: float) -> Any:
    """The normalizing constant multiplies by sigma, and should divide by it.
    Check its parentheses."""
    return ref.normal_distribution(y, mu, sigma) * sigma**2


@density.mistake
def sigma_squared_outside_the_root(y: Array, mu: Array, sigma: float) -> Any:
    """The normalizing constant divides by sigma**2. That belongs under the square root."""
    return ref.normal_distribution(y, mu, sigma) / sigma


@density.mistake
def root_left_out(y: Array, mu: Array, sigma: float) -> Any:
    """The normalizing constant is missing its square root."""
    return ref.normal_distribution(y, mu, sigma) / np.sqrt(2 * np.pi * sigma**2)


@density.mistake
def normalizer_upside_down(y: Array, mu: Array, sigma: float) -> Any:
    """You multiply by the square root, and should divide by it."""
    return ref.normal_distribution(y, mu, sigma) * 2 * np.pi * sigma**2


def compute_density(exponent: Any, sigma: float) -> Any:
    """Return the normal density with its correct normalizing constant and this `exponent`."""
    return np.exp(exponent) / np.sqrt(2 * np.pi * sigma**2)


@density.mistake
def exponent_sign_left_out(y: Array, mu: Array, sigma: float) -> Any:
    """Your density grows away from the mean.
    The exponent needs a minus sign, outside the square."""
    return compute_density((y - mu) ** 2 / (2 * sigma**2), sigma)


@density.mistake
def two_left_out(y: Array, mu: Array, sigma: float) -> Any:
    """Your exponent is twice as large as it should be. Its denominator has a factor of 2."""
    return compute_density(-((y - mu) ** 2) / sigma**2, sigma)


@density.mistake
def two_squared(y: Array, mu: Array, sigma: float) -> Any:
    """Your exponent is half the expected value, as happens if the 2 is squared together with
    sigma."""
    return compute_density(-((y - mu) ** 2) / (2 * sigma) ** 2, sigma)


@density.mistake
def exponent_has_plain_sigma(y: Array, mu: Array, sigma: float) -> Any:
    """Your exponent divides by sigma, instead of the variance sigma**2."""
    return compute_density(-((y - mu) ** 2) / (2 * sigma), sigma)


@density.mistake
def distance_not_squared(y: Array, mu: Array, sigma: float) -> Any:
    """y - mu is not squared, so your density is not symmetric about the mean."""
    return compute_density(-(y - mu) / (2 * sigma**2), sigma)


@density.mistake
def divided_outside_the_exponent(y: Array, mu: Array, sigma: float) -> Any:
    """You divide the exponential by 2 * sigma**2. That division belongs inside the exponent."""
    return compute_density(-((y - mu) ** 2), sigma) / (2 * sigma**2)


@density.mistake
def only_the_mean_squared(y: Array, mu: Array, sigma: float) -> Any:
    """Only mu is squared. Square the whole difference y - mu."""
    return compute_density(-(y - mu**2) / (2 * sigma**2), sigma)


def add_mistakes(exercise: Exercise) -> None:
    """Add the mistakes that apply to both the likelihood and the negative log-likelihood."""

    @exercise.mistake
    def every_pair(y: Array, mu: Array, sigma: float) -> Any:
        """You evaluate each example with every mean, as happens with a loop over y only or a column
        minus a row. Each example has its own mean."""
        return exercise.reference(y, mu.T, sigma)

    @exercise.mistake
    def variance_for_sigma(y: Array, mu: Array, sigma: float) -> Any:
        """Your densities have standard deviation sigma**2. sigma is squared one time too many."""
        return exercise.reference(y, mu, sigma**2)

    @exercise.mistake
    def means_averaged(y: Array, mu: Array, sigma: float) -> Any:
        """You evaluate every example with the average of mu. Each example has its own mean."""
        return exercise.reference(y, mu.mean(), sigma)


likelihood, loss = likelihoods.add_exercises(
    worksheet, ref, ref.normal_distribution, SMALL_CASE, IMPROBABLE_CASE, draw_dataset, "5.4"
)
add_mistakes(likelihood)
add_mistakes(loss)


@loss.mistake
def normalizer_dropped(y: Array, mu: Array, sigma: float) -> Any:
    """The normalizing constant is missing. It depends on sigma, so the loss needs it."""
    return np.sum((y - mu) ** 2) / (2 * sigma**2)


def generate_notebook_size_cases(rng: Rng) -> Iterator[Case]:
    """Yield targets and predictions of the notebook's size."""
    for _ in range(2):
        yield Case(*draw_dataset(rng, NOTEBOOK_SIZE).args[:2])


sum_of_squares = Exercise(
    worksheet,
    ref.compute_sum_of_squares,
    equation="5.11",
    placeholder=0,
    checks=[allow_narrow_answer(Close(), Close(generate_notebook_size_cases))],
    hints=[
        "This is the least squares loss of chapter 2, and it does not depend on sigma.",
        "Shapes (I,) and (1, I) broadcast together, so the arrays can be subtracted directly.",
    ],
)
squared_errors.add_mistakes(sum_of_squares)
squared_errors.add_pairing_mistakes(sum_of_squares)


@sum_of_squares.cases
def generate_prediction_cases(rng: Rng) -> Iterator[Case]:
    for case in SMALL_CASE, draw_dataset(rng, 7), draw_dataset(rng, 20):
        yield Case(*case.args[:2])
