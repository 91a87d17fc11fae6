"""The likelihood and negative log-likelihood exercises, which notebooks 5.1 to 5.3 all have."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array

NOTEBOOK_SIZE = 20
"""The number of training examples in all three notebooks."""


def add_exercises(
    worksheet: Worksheet,
    ref: ModuleType,
    distribution: Callable[..., Array],
    small_case: Case,
    improbable_case: Case,
    draw_dataset: Callable[[Rng, int], Case],
    equation: str,
) -> tuple[Exercise, Exercise]:
    """Add the likelihood and the negative log-likelihood of `ref` to `worksheet`, and return them.

    `distribution` returns the probability of each example. `draw_dataset(rng, size)` returns a case
    whose probabilities average well below 0.5, so that the product of 1000 of them underflows.
    `improbable_case` has only `NOTEBOOK_SIZE` probabilities, whose product also underflows.
    """

    def generate_dataset_cases(rng: Rng) -> Iterator[Case]:
        yield from (small_case, draw_dataset(rng, 7), draw_dataset(rng, NOTEBOOK_SIZE))

    def generate_notebook_size_cases(rng: Rng) -> Iterator[Case]:
        yield from (draw_dataset(rng, NOTEBOOK_SIZE) for _ in range(2))

    def generate_large_cases(rng: Rng) -> Iterator[Case]:
        yield draw_dataset(rng, 1000)

    # The tolerances allow for a rounded pi, and for an epsilon as in log(p + 1e-7).
    likelihood = Exercise(
        worksheet,
        ref.compute_likelihood,
        equation="5.3",
        placeholder=0,
        checks=[
            allow_narrow_answer(Close(rtol=1e-3), Close(generate_notebook_size_cases, rtol=1e-3))
        ],
        hints=[
            "The examples are independent. How do the probabilities of independent events combine?",
            "Find the probability of each example, then multiply them with np.prod.",
        ],
    )
    likelihood.cases(generate_dataset_cases)
    underflow_note = "Note that a product of this many probabilities underflows to zero."
    loss = Exercise(
        worksheet,
        ref.compute_negative_log_likelihood,
        equation=equation,
        placeholder=0,
        checks=[
            allow_narrow_answer(Close(rtol=1e-4), Close(generate_notebook_size_cases, rtol=1e-4)),
            allow_narrow_answer(
                Close(generate_large_cases, rtol=1e-4, because=underflow_note),
                Close(lambda rng: [improbable_case], rtol=1e-4),
            ),
        ],
        hints=[
            "The logarithm of a product is a sum, so you do not need to compute the product.",
            "Take the logarithm of each example's probability, sum them, and change the sign.",
        ],
    )
    loss.cases(generate_dataset_cases)

    @likelihood.mistake
    def sum_for_product(*args: Any) -> Any:
        """You add the probabilities. The probabilities of independent examples are multiplied."""
        return np.sum(distribution(*args))

    @likelihood.mistake
    def not_multiplied(*args: Any) -> Any:
        """You return the probability of each example. The likelihood is their product."""
        return distribution(*args)

    @likelihood.mistake
    def logarithm_returned(*args: Any) -> Any:
        """This is the logarithm of the likelihood. The task asks for the likelihood itself."""
        return np.sum(np.log(distribution(*args)))

    @likelihood.mistake
    def first_example_only(*args: Any) -> Any:
        """This is the probability of the first example only. Multiply over all examples."""
        return distribution(*args).flat[0]

    @likelihood.mistake
    def last_example_only(*args: Any) -> Any:
        """This is the probability of the last example only. Multiply over all examples."""
        return distribution(*args).flat[-1]

    @loss.mistake
    def log_of_product(*args: Any) -> Any:
        """You take the logarithm of the likelihood, which underflows to zero on a large data set.
        The task asks for a sum of logarithms, which does not underflow."""
        return -np.log(np.prod(distribution(*args)))

    @loss.mistake
    def sign_left_out(*args: Any) -> Any:
        """This is the log-likelihood. The loss is its negative."""
        return np.sum(np.log(distribution(*args)))

    @loss.mistake
    def mean_for_sum(*args: Any) -> Any:
        """You average over the examples. The loss in the book is their sum."""
        return -np.mean(np.log(distribution(*args)))

    @loss.mistake
    def log_of_sum(*args: Any) -> Any:
        """You add the probabilities and then take the logarithm. Take each logarithm first."""
        return -np.log(np.sum(distribution(*args)))

    @loss.mistake
    def last_example_skipped(*args: Any) -> Any:
        """Your sum omits the last example."""
        return -np.sum(np.log(distribution(*args))[..., :-1])

    @loss.mistake
    def truncated_to_integers(*args: Any) -> Any:
        """Each logarithm is truncated, as happens when it is stored in an array of integers.
        np.zeros_like copies the dtype of the labels."""
        return -np.sum(np.trunc(np.log(distribution(*args))))

    @loss.mistake
    def mean_log_likelihood(*args: Any) -> Any:
        """This is the mean log-likelihood. The loss is a sum, with its sign changed."""
        return np.mean(np.log(distribution(*args)))

    @loss.mistake
    def logarithm_left_out(*args: Any) -> Any:
        """You add the probabilities themselves. Add their logarithms instead."""
        return -np.sum(distribution(*args))

    @loss.mistake
    def logarithms_multiplied(*args: Any) -> Any:
        """You multiply the logarithms. Taking logarithms converts the product to a sum."""
        return -np.prod(np.log(distribution(*args)))

    @loss.mistake
    def not_summed(*args: Any) -> Any:
        """You return the loss of each example. The task asks for one number, their sum."""
        return -np.log(distribution(*args))

    @loss.mistake
    def base_ten(*args: Any) -> Any:
        """You use the logarithm to base 10. The book uses the natural logarithm."""
        return -np.sum(np.log10(distribution(*args)))

    @loss.mistake
    def base_two(*args: Any) -> Any:
        """You use the logarithm to base 2. The book uses the natural logarithm."""
        return -np.sum(np.log2(distribution(*args)))

    return likelihood, loss
