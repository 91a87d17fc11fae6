"""Exercises of notebook 5.3: multiclass cross-entropy from the categorical distribution."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch05 import likelihoods
from udl_exercises.ch05.likelihoods import NOTEBOOK_SIZE
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05 import bernoulli
from udl_solutions.ch05 import categorical as ref

worksheet = Worksheet("5.3", "Multiclass cross-entropy loss", chapter="ch5")

# As in the notebook, there are more examples than classes. An answer may rely on that.
SMALL_CASE = Case(
    np.array([2, 0, 1, 0]),
    np.array([[0.2, 0.6, 0.1, 0.25], [0.5, 0.3, 0.7, 0.35], [0.3, 0.1, 0.2, 0.4]]),
)
IMPROBABLE_CASE = Case(
    np.zeros(NOTEBOOK_SIZE, int), np.tile([[1e-20], [0.5], [0.5]], NOTEBOOK_SIZE)
)


def draw_dataset(rng: Rng, size: int) -> Case:
    """Return a case with `size` random labels and probabilities, for three classes."""
    return Case(rng.integers(0, 3, size), ref.softmax(rng.uniform(-1.5, 1.5, (3, size))))


def generate_notebook_size_cases(rng: Rng) -> Iterator[Case]:
    """Yield logits of the two shapes that the notebook uses."""
    for example_count in NOTEBOOK_SIZE, 100:
        yield Case(rng.uniform(-4, 4, (3, example_count)))


def generate_five_class_cases(rng: Rng) -> Iterator[Case]:
    yield Case(rng.normal(size=(5, 8)))


def generate_extreme_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.tile([[1000.0, -1000.0], [999.0, -1001.0], [0.0, -1002.0]], 2))


softmax = Exercise(
    worksheet,
    ref.softmax,
    equation="5.22",
    placeholder=lambda z: np.ones_like(z) / len(z),
    checks=[
        allow_narrow_answer(
            Close(rtol=1e-5),
            Close(generate_notebook_size_cases, rtol=1e-5),
            "Your function works only if there are more examples than classes. "
            "The classes are always the rows.",
        ),
        Advice(
            Close(generate_five_class_cases, rtol=1e-5),
            "Your function works for three classes only.",
        ),
        Advice(
            Close(generate_extreme_cases, rtol=1e-5),
            "Your function overflows for inputs near 1000. Subtracting each column's largest entry "
            "first prevents this, and does not change the result.",
        ),
    ],
    hints=[
        "Each column must become positive numbers that sum to one.",
        "Exponentiate, then divide each column by its own sum.",
        "axis=0 sums down the columns.",
    ],
)


softmax.equivalent(
    "model_out + model_out.max",
    "model_out.min",
    because="any shift of a column cancels, and the task does not ask to avoid overflow",
)


@softmax.cases
def generate_logit_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 0.0], [2.0, 0.0], [3.0, -1.0]]))
    for example_count in 3, 20:
        yield Case(rng.uniform(-4, 4, (3, example_count)))


@softmax.mistake
def over_examples(z: Array) -> Array:
    """Your rows sum to one. Each column is one example, so each column should."""
    return ref.softmax(z.T).T


@softmax.mistake
def over_everything(z: Array) -> Array:
    """Your whole array sums to one. Each column is one example, and needs its own sum."""
    return ref.softmax(z.ravel()).reshape(z.shape)


@softmax.mistake
def divided_by_raw_total(z: Array) -> Any:
    """You divide by the total of all the inputs. Use each column's sum of exponentials."""
    return np.exp(z) / z.sum()


@softmax.mistake
def divided_by_raw_columns(z: Array) -> Any:
    """You divide by the sum of the inputs, instead of the sum of their exponentials."""
    return np.exp(z) / z.sum(axis=0)


@softmax.mistake
def not_exponentiated(z: Array) -> Any:
    """You divide the raw inputs by their sum. Exponentiate first, so that all are positive."""
    return z / z.sum(axis=0)


@softmax.mistake
def raw_numerator(z: Array) -> Any:
    """The denominator is correct, but the numerator is the input instead of its exponential."""
    return z / np.exp(z).sum(axis=0)


@softmax.mistake
def numerator_is_one(z: Array) -> Any:
    """The denominator is correct, but the numerator is 1 instead of each class's exponential."""
    return np.ones_like(z) / np.exp(z).sum(axis=0)


@softmax.mistake
def divided_by_class_count(z: Array) -> Any:
    """You divide by the number of classes. Divide by each column's sum of exponentials."""
    return np.exp(z) / len(z)


@softmax.mistake
def exponential_of_sum(z: Array) -> Any:
    """You divide by the exponential of each column's sum. Exponentiate first, and then sum."""
    return np.exp(z - z.sum(axis=0))


@softmax.mistake
def applied_twice(z: Array) -> Array:
    """This is the softmax of the softmax. Exponentiate and normalize once only."""
    return ref.softmax(ref.softmax(z))


@softmax.mistake
def exponentiated_twice(z: Array) -> Array:
    """You exponentiate twice before you normalize. Once is enough."""
    return ref.softmax(np.exp(z))


@softmax.mistake
def not_normalized(z: Array) -> Any:
    """You return only the exponentials. Each column must also be normalized to sum to one."""
    return np.exp(z)


@softmax.mistake
def exponent_negated(z: Array) -> Array:
    """The smallest input gets the largest probability.
    Unlike the sigmoid's, this exponent has no minus sign."""
    return ref.softmax(-z)


@softmax.mistake
def sigmoid_instead(z: Array) -> Array:
    """This is the sigmoid of each entry.
    In a softmax, the classes of a column share one denominator."""
    return bernoulli.sigmoid(z)


def add_mistakes(exercise: Exercise) -> None:
    """Add the mistakes that apply to both the likelihood and the negative log-likelihood."""

    @exercise.mistake
    def softmax_applied_again(y: Array, lambda_param: Array) -> Any:
        """You apply the softmax to lambda_param, which already holds probabilities."""
        return exercise.reference(y, ref.softmax(lambda_param))

    @exercise.mistake
    def softmax_of_the_chosen(y: Array, lambda_param: Array) -> Any:
        """You apply the softmax to the labels' probabilities, which need no further
        normalization."""
        label_probabilities = ref.softmax(ref.categorical_distribution(y, lambda_param))
        return exercise.reference(0 * y, label_probabilities[None])

    @exercise.mistake
    def labels_counted_from_one(y: Array, lambda_param: Array) -> Any:
        """You read the row before each label's own. The labels already start at 0."""
        return exercise.reference(y - 1, lambda_param)

    @exercise.mistake
    def whole_rows_taken(y: Array, lambda_param: Array) -> Any:
        """Each label selects a whole row of lambda_param. Example i needs only its own column."""
        return exercise.reference(np.repeat(y, len(y)), np.tile(lambda_param, len(y)))


likelihood, loss = likelihoods.add_exercises(
    worksheet, ref, ref.categorical_distribution, SMALL_CASE, IMPROBABLE_CASE, draw_dataset, "5.24"
)
add_mistakes(likelihood)
add_mistakes(loss)


@loss.mistake
def labels_as_weights(y: Array, lambda_param: Array) -> Any:
    """You multiply by the labels, as if they were one-hot. Each is the index of a row."""
    return -np.sum(y * np.log(lambda_param))
