"""Exercises for notebook 9.1: L2 regularization."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch09 import l2 as ref

worksheet = Worksheet(
    "9.1",
    "L2 regularization",
    chapter="ch9",
    not_graded="Predicting and trying the effect of other regularization weights.",
)

CENTER = np.array([0, 12.5])


def sample_parameters(rng: Rng) -> list[Array]:
    """Return six values of phi around `CENTER`. The first and the last are fixed."""
    return [
        np.array([3.0, 8.5]),
        *(CENTER + 4 * draw_coefficients(rng, 4, 2)),
        np.array([-1.0, 15.0]),
    ]


penalty = Exercise(
    worksheet,
    ref.compute_reg_term,
    equation="9.5",
    placeholder=0,
    checks=[Close(squeeze=True)],
    hints=[
        "The penalty is zero where phi0 is 0 and phi1 is 12.5.",
        "Square the distance of each parameter from its preferred value, and add the two squares.",
    ],
)
penalty.cases(lambda rng: [Case(*phi) for phi in sample_parameters(rng)])


@penalty.mistake
def centred_on_zero(phi0: float, phi1: float) -> float:
    """Your penalty has its minimum at (0, 0). The minimum should be where phi1 is 12.5."""
    return phi0**2 + phi1**2


@penalty.mistake
def centre_added(phi0: float, phi1: float) -> float:
    """Your penalty has its minimum where phi1 is -12.5. Check the sign."""
    return phi0**2 + (phi1 + 12.5) ** 2


@penalty.mistake
def centre_on_phi0(phi0: float, phi1: float) -> float:
    """Your penalty has its minimum at (12.5, 0). The value 12.5 applies to phi1."""
    return ref.compute_reg_term(phi1, phi0)


@penalty.mistake
def centre_on_both(phi0: float, phi1: float) -> float:
    """Your penalty has its minimum at (12.5, 12.5). The preferred value of phi0 is 0."""
    return ref.compute_reg_term(phi0 - 12.5, phi1)


@penalty.mistake
def centre_outside_the_square(phi0: float, phi1: float) -> float:
    """You square phi1 and then subtract 12.5. Subtract first, and then square the difference."""
    return phi0**2 + phi1**2 - 12.5


@penalty.mistake
def sum_squared(phi0: float, phi1: float) -> float:
    """You add the two distances and then square. Square each one first."""
    return (phi0 + phi1 - 12.5) ** 2


@penalty.mistake
def root_taken(phi0: float, phi1: float) -> Any:
    """This is the distance from (0, 12.5). The penalty is its square."""
    return np.sqrt(ref.compute_reg_term(phi0, phi1))


@penalty.mistake
def distance_not_squared(phi0: float, phi1: float) -> float:
    """The distance of phi1 from 12.5 is not squared."""
    return phi0**2 + phi1 - 12.5


@penalty.mistake
def doubled_for_squared(phi0: float, phi1: float) -> float:
    """You double the distances instead of squaring them. The power operator is **."""
    return 2 * (phi0 + phi1 - 12.5)


@penalty.mistake
def weight_included(phi0: float, phi1: float) -> float:
    """You multiply by the notebook's lambda. The loss already does that, so lambda would be applied
    twice.
    """
    return 0.2 * ref.compute_reg_term(phi0, phi1)


def generate_weighted_cases(rng: Rng) -> Iterator[Case]:
    """Yield values of phi with a penalty weight, starting with the notebook's 0.2."""
    for phi, lambda_ in zip(
        sample_parameters(rng), [0.2, *rng.uniform(0.01, 2, 5).tolist()], strict=True
    ):
        yield Case(phi, lambda_)


def add_derivative_exercise(reference: Callable[[Array, float], float], old_name: str) -> Exercise:
    """Add and return an exercise on one partial derivative, with `old_name` as its alias."""
    exercise = Exercise(
        worksheet,
        reference,
        aliases=[old_name],
        equation="9.5",
        placeholder=0,
        checks=[Close(squeeze=True)],
        hints=[
            "Only one of the two squares depends on this parameter.",
            "Differentiate that square, and keep lambda_, which multiplies the whole penalty.",
        ],
    )
    exercise.cases(generate_weighted_cases)

    @exercise.mistake
    def weight_left_out(phi: Array, lambda_: float) -> float:
        """lambda_ is missing. Unlike the penalty itself, its derivative is not multiplied by
        lambda_ later.
        """
        return reference(phi, 1)

    @exercise.mistake
    def weight_counted_twice(phi: Array, lambda_: float) -> float:
        """lambda_ is applied twice. It is outside the square, so it multiplies only once."""
        return reference(phi, lambda_**2)

    @exercise.mistake
    def factor_of_two_left_out(phi: Array, lambda_: float) -> float:
        """This is half the derivative. Differentiating a square gives a factor of 2."""
        return reference(phi, lambda_) / 2

    @exercise.mistake
    def weight_and_two_left_out(phi: Array, lambda_: float) -> float:
        """Two factors are missing: lambda_, and the 2 that comes from the square."""
        return reference(phi, 0.5)

    @exercise.mistake
    def not_differentiated(phi: Array, lambda_: float) -> float:
        """This is the parameter's own term of the penalty. The task asks for its derivative."""
        return reference(phi, 0.5) ** 2 * lambda_

    @exercise.mistake
    def both_terms(phi: Array, lambda_: float) -> float:
        """You add the derivatives with respect to both parameters. The other square is a constant
        here.
        """
        return ref.dregdphi0(phi, lambda_) + ref.dregdphi1(phi, lambda_)

    @exercise.mistake
    def other_term_kept(phi: Array, lambda_: float) -> float:
        """The other parameter's square is still included. It is a constant here, so its derivative
        is zero.
        """
        other_term = ref.compute_reg_term(*phi) - reference(phi, 0.5) ** 2
        return reference(phi, lambda_) + lambda_ * other_term

    @exercise.mistake
    def both_entries(phi: Array, lambda_: float) -> Any:
        """You apply the formula to the whole of phi. This derivative needs one entry of it."""
        return [reference(np.full(2, entry), lambda_) for entry in phi]

    @exercise.mistake
    def other_parameter(phi: Array, lambda_: float) -> float:
        """You read the other entry of phi."""
        return reference(phi[::-1], lambda_)

    return exercise


offset_derivative = add_derivative_exercise(ref.dregdphi0, "dldphi0")
frequency_derivative = add_derivative_exercise(ref.dregdphi1, "dldphi1")


@offset_derivative.mistake
def power_for_product(phi: Array, lambda_: float) -> Any:
    """You raise 2 to the power of phi[0]. The multiplication operator is *, not **."""
    return lambda_ * 2 ** phi[0]


@offset_derivative.mistake
def centre_borrowed(phi: Array, lambda_: float) -> Any:
    """You subtract 12.5 from phi[0]. Only phi[1] has the preferred value 12.5."""
    return 2 * lambda_ * (phi[0] - 12.5)


@frequency_derivative.mistake
def centre_left_out(phi: Array, lambda_: float) -> Any:
    """The 12.5 is missing. The derivative should be zero at the minimum of the penalty."""
    return 2 * lambda_ * phi[1]


@frequency_derivative.mistake
def centre_and_weight_left_out(phi: Array, lambda_: float) -> Any:
    """Both the 12.5 and lambda_ are missing. Differentiate the whole weighted penalty."""
    return 2 * phi[1]


@frequency_derivative.mistake
def centre_and_two_left_out(phi: Array, lambda_: float) -> Any:
    """The 12.5 is missing, and so is the 2 that comes from the square."""
    return lambda_ * phi[1]


@frequency_derivative.mistake
def centre_not_weighted(phi: Array, lambda_: float) -> Any:
    """lambda_ multiplies phi[1] but not the center. Check the parentheses."""
    return 2 * lambda_ * phi[1] - 25


@frequency_derivative.mistake
def centre_not_doubled(phi: Array, lambda_: float) -> Any:
    """The 2 multiplies phi[1] but not the 12.5. Check the parentheses."""
    return lambda_ * (2 * phi[1] - 12.5)


@frequency_derivative.mistake
def brackets_left_out(phi: Array, lambda_: float) -> Any:
    """You subtract 12.5 last. The factors multiply the whole difference, so use parentheses."""
    return 2 * lambda_ * phi[1] - 12.5
