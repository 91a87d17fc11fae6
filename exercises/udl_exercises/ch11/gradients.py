"""Exercises on the backward passes of batch and layer normalization."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from udl_exercises.ch11.normalization import (
    add_epsilon_after_root,
    add_epsilon_before_root,
    generate_layer_cases,
    normalize_with_flaws,
)
from udl_exercises.shared import banned_names
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Either, Exercise, Flaw, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch11 import normalization as ref

worksheet = Worksheet("11.gradients", "Gradients of normalization", chapter="ch11")


def create_either_epsilon_check(axis: int) -> Either:
    """Return a gradient check that accepts epsilon before or after the square root.

    The forward exercises accept both positions, so the backward exercises do too.
    """

    def create_gradient_check(**options: Any) -> Gradient:
        def compute_output(*args: Any) -> Array:
            return normalize_with_flaws(*args[:-1], axis=axis, **options)

        return Gradient(compute_output, "H gamma delta", upstream="dl_dout")

    return Either(
        create_gradient_check(), create_gradient_check(compute_denominator=add_epsilon_after_root)
    )


def generate_backward_cases(rng: Rng) -> Iterator[Case]:
    """Yield the layer cases with an upstream gradient `dl_dout` appended."""
    for case in generate_layer_cases(rng):
        yield Case(*case.args, draw_coefficients(rng, *case.args[0].shape).round(1))


def backpropagate_with_flaws(
    *args: Any,
    axis: int,
    through_mean: bool = True,
    through_variance: bool = True,
    gamma_first: bool = True,
    gamma_last: bool = False,
    standardized: bool = True,
) -> tuple[Array, Array, Array]:
    """Return (dl_dH, dl_dgamma, dl_ddelta), with the flaws that the keyword arguments select."""
    H, gamma, _, epsilon, dl_dout = args
    denominator = add_epsilon_before_root(H.var(axis, keepdims=True), epsilon)
    Z = (H - H.mean(axis, keepdims=True)) / denominator
    dl_dZ = gamma * dl_dout if gamma_first else dl_dout
    dl_dH = dl_dZ
    if through_mean:
        dl_dH = dl_dH - dl_dZ.mean(axis, keepdims=True)
    if through_variance:
        dl_dH = dl_dH - Z * (dl_dZ * Z).mean(axis, keepdims=True)
    if gamma_last:
        dl_dH = gamma * dl_dH
    dl_dgamma = (dl_dout * (Z if standardized else H)).sum(1, keepdims=True)
    return dl_dH / denominator, dl_dgamma, dl_dout.sum(1, keepdims=True)


FLAWS = [
    Flaw(
        "statistics_held_constant",
        "dl_dH treats the mean and the variance as constants. Each depends on H, and adds a term.",
        {"through_mean": False, "through_variance": False},
    ),
    Flaw(
        "variance_held_constant",
        "dl_dH treats the variance as a constant. It depends on H, and adds a term.",
        {"through_variance": False},
    ),
    Flaw(
        "mean_held_constant",
        "dl_dH treats the mean as a constant. It depends on H, and adds a term.",
        {"through_mean": False},
    ),
    Flaw(
        "gamma_left_out",
        "dl_dH lacks gamma, which multiplies the whole upstream gradient.",
        {"gamma_first": False},
    ),
    Flaw(
        "raw_input_for_gamma",
        "dl_dgamma is computed from H, but gamma multiplies the standardized H.",
        {"standardized": False},
    ),
]


def add_backward_exercise(reference: Callable[..., Any], axis: int, *hints: str) -> Exercise:
    """Add and return the backward-pass exercise for normalization along `axis`."""
    exercise = Exercise(
        worksheet,
        reference,
        generate_backward_cases,
        equation="11.10",
        returns="dl_dH dl_dgamma dl_ddelta",
        checks=[create_either_epsilon_check(axis)],
        banned=banned_names.FRAMEWORKS,
        points=2,
        hints=hints,
    )
    exercise.mistakes += [
        flaw.mistake(partial(backpropagate_with_flaws, axis=axis)) for flaw in FLAWS
    ]
    return exercise


add_backward_exercise(
    ref.batch_norm_backward,
    1,
    "Each entry of H affects the output directly, through its mean, and through its variance.",
    "Equation 11.10 splits the layer into small steps. Backpropagate through them one at a time.",
    "Each row of dl_dH sums to zero, since shifting a whole row changes nothing.",
)
layer_norm_backward = add_backward_exercise(
    ref.layer_norm_backward,
    0,
    "The paths are the same as in batch normalization, with the statistics computed over each "
    "column.",
    "gamma now varies among the values that share a mean, so apply it before you average.",
    "All examples still share gamma and delta, so those gradients are summed along the rows.",
)


@layer_norm_backward.mistake
def gamma_applied_last(*args: Any) -> Any:
    """dl_dH is multiplied by gamma at the end. That works for batch normalization, but here
    gamma varies among the values that are averaged, so it must come first."""
    return backpropagate_with_flaws(*args, axis=0, gamma_first=False, gamma_last=True)


@layer_norm_backward.mistake
def batch_statistics(*args: Any) -> Any:
    """This is the gradient of batch normalization. Here the statistics are computed over each
    column.
    """
    return ref.batch_norm_backward(*args)
