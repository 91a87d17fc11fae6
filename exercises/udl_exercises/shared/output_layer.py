"""Checks and mistakes that the networks of notebooks 3.1, 3.2 and 4.2 have in common.

Each network returns its outputs, then its last three pre-activations and activations, then three
weighted activations for each output.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from udl_grader import ANYTHING, Advice, Case, Cases, Close, Exercise, Rng
from udl_solutions import Array

WIDE_INPUTS = np.linspace(-8, 8, 9)
"""Inputs on both sides of the joint of any unit whose parameters come from `draw_coefficients`."""


def create_activation_advice(generate_cases: Cases) -> Advice:
    """Return advice for a network that ignores `activation_fn`. The notebooks pass only ReLU."""

    def generate_tanh_cases(rng: Rng) -> Iterator[Case]:
        *_, case = generate_cases(rng)
        yield Case(*(np.tanh if callable(arg) else arg for arg in case.args))

    return Advice(
        Close(generate_tanh_cases, squeeze=True),
        "Your network is correct only if activation_fn is ReLU. "
        "Apply activation_fn once to each pre-activation, and it will work for any activation.",
    )


def fill_with_wildcards(*parts: Array) -> list[Array]:
    """Return arrays with the shapes of `parts` that match any value.

    Use them for results that are computed from a wrong one, so that a mistake matches however the
    answer computes them.
    """
    return [np.full(part.shape, ANYTHING) for part in parts]


def add_mistakes(exercise: Exercise, phi: Callable[[Sequence[Any]], Any]) -> None:
    """Add the mistakes in the activations and the output layer to `exercise`.

    `phi(args)` returns the offset and the three weights of each output, in order.
    """

    def compute_stages(args: Sequence[Any]) -> tuple[Array, Array, Array, Array]:
        """Return the rows of phi, pre-activations, activations and weighted activations."""
        rows = np.reshape(phi(args), (-1, 4))
        parts = np.array(exercise.reference(*args)[len(rows) :])
        return rows, parts[:3], parts[3:6], parts[6:]

    def replace_weighting(
        compute_term: Callable[[Array, int, Array, Array], Any], args: Sequence[Any]
    ) -> Any:
        """Return the results when `compute_term` computes each weighted activation."""
        rows, pre, act, _ = compute_stages(args)
        weighted = [compute_term(row, d, pre, act) for row in rows for d in range(3)]
        return *fill_with_wildcards(*pre[: len(rows)]), *pre, *act, *weighted

    def replace_sum(
        compute_output: Callable[[Array, Array, Array], Any], args: Sequence[Any]
    ) -> Any:
        """Return the results when `compute_output` computes each output."""
        rows, pre, act, weighted = compute_stages(args)
        outputs = [compute_output(row, act, weighted[3 * j :][:3]) for j, row in enumerate(rows)]
        return *outputs, *pre, *act, *weighted

    @exercise.mistake
    def no_activation(*args: Any) -> Any:
        """Your activations equal the pre-activations, so the network is linear."""
        return exercise.reference(*(np.positive if callable(arg) else arg for arg in args))

    @exercise.mistake
    def output_weights_shifted(*args: Any) -> Any:
        """The weights phi are shifted by one index, so the offset multiplies the first unit.
        Index 0 is the offset, and the weights on the three units are 1 to 3."""
        return replace_weighting(lambda row, d, pre, act: row[d] * act[d], args)

    @exercise.mistake
    def first_unit_throughout(*args: Any) -> Any:
        """Every weighted activation uses the first hidden unit. Each must use its own unit."""
        return replace_weighting(lambda row, d, pre, act: row[d + 1] * act[0], args)

    @exercise.mistake
    def preactivations_weighted(*args: Any) -> Any:
        """You weight the pre-activations. The weights phi apply after the activation function."""
        return replace_weighting(lambda row, d, pre, act: row[d + 1] * pre[d], args)

    @exercise.mistake
    def offset_in_every_term(*args: Any) -> Any:
        """Each weighted activation includes the offset. Add it only once, in the output."""
        return replace_weighting(lambda row, d, pre, act: row[0] + row[d + 1] * act[d], args)

    @exercise.mistake
    def weights_added(*args: Any) -> Any:
        """You add each weight phi to its activation. Multiply them instead."""
        return replace_weighting(lambda row, d, pre, act: row[d + 1] + act[d], args)

    @exercise.mistake
    def offset_left_out(*args: Any) -> Any:
        """You sum the weighted activations, but omit the offset: the phi with index 0."""
        return replace_sum(lambda row, act, weighted: sum(weighted), args)

    @exercise.mistake
    def offset_multiplies(*args: Any) -> Any:
        """You multiply the sum of the weighted activations by the offset. Add it instead."""
        return replace_sum(lambda row, act, weighted: row[0] * sum(weighted), args)

    @exercise.mistake
    def unweighted_sum(*args: Any) -> Any:
        """The output sums the unweighted activations. It must sum the weighted ones."""
        return replace_sum(lambda row, act, weighted: row[0] + sum(act), args)

    @exercise.mistake
    def weighted_twice(*args: Any) -> Any:
        """The output applies the weights a second time.
        The weighted activations already include them."""
        return replace_sum(
            lambda row, act, weighted: row[0] + np.tensordot(row[1:], weighted, 1), args
        )

    @exercise.mistake
    def output_activated(*args: Any) -> Any:
        """You also apply the activation function to the output.
        Apply it only to the hidden units."""
        activation_fn = next(filter(callable, args))
        return replace_sum(lambda row, act, weighted: activation_fn(row[0] + sum(weighted)), args)
