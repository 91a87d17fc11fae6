"""Exercises of notebook 5.2: binary cross-entropy from the Bernoulli distribution."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch05 import likelihoods
from udl_exercises.ch05.likelihoods import NOTEBOOK_SIZE
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05 import bernoulli as ref

worksheet = Worksheet("5.2", "Binary cross-entropy loss", chapter="ch5")

SMALL_CASE = Case(np.array([1, 0, 1]), np.array([[0.9, 0.2, 0.25]]))
IMPROBABLE_CASE = Case(np.ones(NOTEBOOK_SIZE, int), np.full((1, NOTEBOOK_SIZE), 1e-20))


def draw_dataset(rng: Rng, size: int) -> Case:
    """Return a case with `size` random labels and probabilities.

    The probabilities are not near 0 or 1, where correct answers give different results.
    """
    return Case(rng.integers(0, 2, size), rng.uniform(0.03, 0.97, (1, size)))


sigmoid = Exercise(
    worksheet,
    ref.sigmoid,
    equation="5.18",
    placeholder=0,
    hints=[
        "It is 0.5 at zero, and tends to 1 as its input grows.",
        "This sigmoid has no factor of 10. Put parentheses around the whole denominator.",
    ],
)


@sigmoid.cases
def generate_logit_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[-2.0, 0.0, 1.0]]))
    yield Case(rng.uniform(-12, 12, (1, 20)))


@sigmoid.mistake
def exponent_sign_left_out(z: Array) -> Array:
    """Your curve decreases instead of increasing: the exponent needs a minus sign."""
    return ref.sigmoid(-z)


@sigmoid.mistake
def factor_of_ten_kept(z: Array) -> Array:
    """This is the steep sigmoid of notebook 3.4. The standard one has no factor of 10."""
    return ref.sigmoid(10 * z)


@sigmoid.mistake
def brackets_left_out(z: Array) -> Any:
    """This is the denominator itself, as happens if you divide by its 1 only.
    Put parentheses around the whole denominator."""
    return 1 + np.exp(-z)


@sigmoid.mistake
def doubled_exponential(z: Array) -> Any:
    """This is 2 exp(z), which equals exp(z) / 1 + exp(z).
    Put parentheses around the whole denominator."""
    return 2 * np.exp(z)


def generate_scalar_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases with one label, which is how the notebook itself calls the distribution."""
    for lambda_param in 0.2, rng.uniform(0.6, 0.9):
        yield from (Case(0, lambda_param), Case(1, lambda_param))


distribution = Exercise(
    worksheet,
    ref.bernoulli_distribution,
    equation="5.17",
    placeholder=0,
    checks=[
        allow_narrow_answer(
            Close(rtol=1e-5),
            Close(generate_scalar_cases, rtol=1e-5),
            "Your function works only for one label at a time. "
            "Written with powers, as in equation 5.17, it also works for an array of labels.",
        )
    ],
    hints=[
        "The label 1 has probability lambda_param, and the label 0 has the remaining probability.",
        "Anything to the power 0 is 1, so powers can choose between the two cases without `if`.",
    ],
)


@distribution.cases
def generate_label_cases(rng: Rng) -> Iterator[Case]:
    yield from (Case(0, 0.2), Case(1, 0.2), SMALL_CASE, draw_dataset(rng, 20))


@distribution.mistake
def classes_swapped(y: Array, lambda_param: Array) -> Array:
    """The two classes are swapped. lambda_param is the probability of y = 1."""
    return ref.bernoulli_distribution(1 - y, lambda_param)


@distribution.mistake
def exponent_unbracketed(y: Array, lambda_param: Array) -> Any:
    """The y of the exponent 1 - y is subtracted after the power is taken.
    Put parentheses around 1 - y."""
    return 1 - lambda_param - y * lambda_param**y


@distribution.mistake
def label_ignored(y: Array, lambda_param: Array) -> Any:
    """You return 1 - lambda_param for both labels, as happens if that base has no parentheses."""
    return 1 - lambda_param


@distribution.mistake
def factors_added(y: Array, lambda_param: Array) -> Any:
    """Your result is always 1 too large, as happens if the two powers are added. Multiply them."""
    return ref.bernoulli_distribution(y, lambda_param) + 1


def add_mistakes(exercise: Exercise) -> None:
    """Add the mistakes that apply to both the likelihood and the negative log-likelihood."""

    @exercise.mistake
    def sigmoid_applied_again(y: Array, lambda_param: Array) -> Any:
        """You apply the sigmoid to lambda_param, which already holds probabilities."""
        return exercise.reference(y, ref.sigmoid(lambda_param))

    @exercise.mistake
    def classes_swapped(y: Array, lambda_param: Array) -> Any:
        """The two classes are swapped. lambda_param is the probability of y = 1."""
        return exercise.reference(1 - y, lambda_param)


likelihood, loss = likelihoods.add_exercises(
    worksheet, ref, ref.bernoulli_distribution, SMALL_CASE, IMPROBABLE_CASE, draw_dataset, "5.20"
)
add_mistakes(likelihood)
add_mistakes(loss)


@loss.mistake
def zeros_left_out(y: Array, lambda_param: Array) -> Any:
    """Only the examples labeled 1 contribute to your sum. Those labeled 0 have a term too."""
    return -np.sum(y * np.log(lambda_param))


@loss.mistake
def sign_lost_for_zeros(y: Array, lambda_param: Array) -> Any:
    """The examples labeled 0 have the wrong sign. The minus sign applies to both terms."""
    return np.sum((1 - y) * np.log(1 - lambda_param) - y * np.log(lambda_param))


@loss.mistake
def sign_lost_for_ones(y: Array, lambda_param: Array) -> Any:
    """The examples labeled 1 have the wrong sign. The minus sign applies to both terms."""
    return -sign_lost_for_zeros(y, lambda_param)


@loss.mistake
def one_minus_y_unbracketed(y: Array, lambda_param: Array) -> Any:
    """In the term for the label 0, only y multiplies the logarithm. 1 - y needs parentheses."""
    return -np.sum(1 - y * np.log(1 - lambda_param) + y * np.log(lambda_param))
