"""The start of notebook 12.1: queries, keys and values, and the softmax."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.ch12.random_matrices import draw_head_parameters, draw_matrix
from udl_exercises.ch12.sizes import OTHER_SIZES, CloseAtOtherSizes, create_case_generator
from udl_grader import Advice, Case, Cells, Close, Exercise, Rng, Trial, Worksheet, Wrong
from udl_solutions import Array
from udl_solutions.ch12 import notebooks as ref

worksheet = Worksheet(
    "12.1",
    "Self-attention",
    chapter="ch12",
    not_graded="Printing the attention matrix, and the experiment with permuted inputs.",
)

Columns = list[Array]


def draw_input_case(rng: Rng, D: int, N: int) -> Case:
    """Return a case with N input columns of size D, and the parameters of one head."""
    all_x = [draw_matrix(rng, D, 1) for _ in range(N)]
    return Case(all_x, *draw_head_parameters(rng, D, D), globals={"D": D, "N": N})


projection = Exercise(
    worksheet,
    ref.queries_keys_values,
    create_case_generator(draw_input_case, [(4, 3)] * 2),
    equation="12.4",
    returns="all_queries all_keys all_values",
    cells=Cells(after="all_queries"),
    supplied=["D", "N"],
    checks=[
        Close(squeeze=True),
        CloseAtOtherSizes(create_case_generator(draw_input_case, OTHER_SIZES), squeeze=True),
    ],
    placeholder=1,
    hints=[
        "Each of the three is a linear layer with its own weights and bias, and no activation.",
        "The product of a matrix and a column vector is omega @ x.",
    ],
)


def project_inputs(
    apply_layer: Callable[[Array, Array, Array], Any], all_x: Columns, *parameters: Array
) -> Any:
    """Return the queries, keys and values that `apply_layer(omega, beta, x)` computes."""
    return [[apply_layer(parameters[n], parameters[n + 3], x) for x in all_x] for n in (1, 2, 0)]


@projection.mistake
def elementwise_product(*args: Any) -> Any:
    """The weights multiply x elementwise, as with *, which gives a square matrix instead of a
    column. Use a matrix product.
    """
    return project_inputs(lambda omega, beta, x: beta + omega * x, *args)


@projection.mistake
def weights_transposed(*args: Any) -> Any:
    """The weight matrices are transposed. Each row of omega should multiply the column x."""
    return project_inputs(lambda omega, beta, x: beta + omega.T @ x, *args)


@projection.mistake
def biases_left_out(*args: Any) -> Any:
    """The biases are not added."""
    return project_inputs(lambda omega, beta, x: omega @ x, *args)


@projection.mistake
def bias_before_weights(*args: Any) -> Any:
    """The biases are added before the multiplication by the weights. Add them after it."""
    return project_inputs(lambda omega, beta, x: omega @ (x + beta), *args)


Container = Callable[[Array], Any]
"""Converts a flat array of scores to the form in which the student's loop passes them."""

SCORE_CONTAINERS: list[Container] = [
    list,
    lambda scores: list(scores.reshape(-1, 1, 1)),
    lambda scores: list(scores.reshape(-1, 1)),
    np.asarray,
    lambda scores: scores.reshape(-1, 1),
    lambda scores: scores.reshape(1, -1),
]


def create_score_case(container: Container, scores: Any) -> Case:
    """Return the case that passes `scores` in `container`."""
    return Case(container(np.array(scores, float)), globals={"N": len(scores)})


def generate_score_cases(container: Container, rng: Rng) -> Iterator[Case]:
    """Yield cases with three scores, as in the notebook."""
    for scores in [1, 2, -0.5], *(3 * rng.normal(size=(3, 3))):
        yield create_score_case(container, scores)


def generate_other_length_cases(container: Container, rng: Rng) -> Iterator[Case]:
    """Yield cases with fewer and more scores than the notebook has."""
    for score_count in 2, 6:
        yield create_score_case(container, 3 * rng.normal(size=score_count))


def generate_overflow_cases(container: Container, rng: Rng) -> Iterator[Case]:
    """Yield scores whose exponentials overflow unless the maximum is subtracted first."""
    yield create_score_case(container, [1000, 999, -1000])


SOFTMAX_REMARKS = {
    generate_other_length_cases: "The softmax works only for three items. Use len(items_in).",
    generate_overflow_cases: "The softmax overflows for items near 1000. To prevent this, subtract "
    "the maximum first.",
}


class CloseForAnyItemType(Close):
    """Passes an answer that is correct for any of `SCORE_CONTAINERS`.

    The student's own loop builds the argument, so its type varies between notebooks.
    """

    kind = "on_any_items"

    def __call__(self, trial: Trial) -> None:
        failures = []
        for container in SCORE_CONTAINERS:
            trial.calls = []
            try:
                Close(partial(generate_score_cases, container), squeeze=True)(trial)
            except Wrong as wrong:
                failures.append((wrong, trial.calls, trial.current))
                continue
            for generate_cases, remark in SOFTMAX_REMARKS.items():
                Advice(Close(partial(generate_cases, container), squeeze=True), remark)(trial)
            return
        # Prefer an incorrect result to an exception from a container that the answer rejects.
        failure_to_report, trial.calls, trial.current = min(
            failures, key=lambda failure: any(call.outcome.fault for call in failure[1])
        )
        raise failure_to_report


softmax = Exercise(
    worksheet,
    ref.softmax,
    partial(generate_score_cases, np.ndarray.tolist),
    equation="12.5",
    checks=[CloseForAnyItemType()],
    placeholder=lambda items_in: items_in,
    hints=[
        "Exponentials make every item positive, and a division makes them sum to one.",
        "np.exp takes a list, and returns an array.",
    ],
)
softmax.equivalent("+ np.max", "np.min", because="adding a constant does not change a softmax")


@softmax.mistake
def not_normalized(items_in: list[float]) -> Any:
    """These are the exponentials, which do not yet sum to one."""
    return np.exp(items_in)


@softmax.mistake
def no_exponential(items_in: list[float]) -> Any:
    """The items are divided by their sum without an exponential, so results can be negative."""
    return np.divide(items_in, np.sum(items_in))


@softmax.mistake
def sum_of_the_items(items_in: list[float]) -> Any:
    """The divisor is the sum of the items. It should be the sum of their exponentials."""
    return np.exp(items_in) / np.sum(items_in)


@softmax.mistake
def exponential_of_the_sum(items_in: list[float]) -> Any:
    """The divisor is the exponential of the sum. It should be the sum of the exponentials."""
    return np.exp(items_in) / np.exp(np.sum(items_in))


@softmax.mistake
def running_total(items_in: list[float]) -> Any:
    """Each exponential is divided by a partial sum. Compute the complete sum first."""
    return np.exp(np.ravel(items_in)) / np.exp(items_in).cumsum()


@softmax.mistake
def each_by_itself(items_in: list[float]) -> Any:
    """Every result is 1, so each exponential is divided by itself instead of the sum of all."""
    return np.ones(len(items_in))
