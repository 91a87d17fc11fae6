"""Notebook 17.2: the expectation, and its derivative by reparameterization."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch17.estimates import EstimateCheck
from udl_exercises.shared.fallback_check import CloseWithFallback
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch17 import reparameterization as ref
from udl_solutions.ch17.reparameterization import f, reparameterize

compute_df_dx, compute_dx_dphi = ref.compute_df_dx_star, ref.compute_dx_star_dphi

worksheet = Worksheet("17.2", "Reparameterization trick", chapter="ch17")


def generate_phi_values(rng: Rng) -> list[tuple[float]]:
    """Return the values of phi to test.

    The noise dominates at the first value, and the mean at the others.
    """
    return [
        (0.5,),
        (rng.uniform(1.2, 1.4),),
        (rng.uniform(-0.4, -0.2),),
        (rng.uniform(-1.4, -1.2),),
    ]


def add_estimator_exercise(
    reference: Callable[..., float], compute_term: Callable[..., Array], **options: Any
) -> Exercise:
    """Add an exercise that estimates the mean of `compute_term(epsilon, phi)`, and return it."""
    check = EstimateCheck(compute_term, generate_phi_values)
    exercise = Exercise(
        worksheet, reference, check.generate_cases, placeholder=0, checks=[check], **options
    )

    @exercise.mistake
    def not_averaged(phi: float, n_samples: int) -> float:
        """The result grows with n_samples. An expectation is estimated by an average, not a sum."""
        return reference(phi, n_samples) * n_samples

    @exercise.mistake
    def one_result_for_each_draw(phi: float, n_samples: int) -> Array:
        """You return a value for each sample. The estimate is their average."""
        return compute_term(np.random.normal(size=n_samples), phi)

    return exercise


def add_derivative_exercise(reference: Callable[..., Array], **options: Any) -> Exercise:
    """Add an exercise for an elementwise derivative, and return it.

    The notebook never calls these functions itself, so an answer that takes only scalars is
    acceptable.
    """

    def create_case(values: Array, phi: float) -> Case:
        return Case(values) if reference is compute_df_dx else Case(values, phi)

    def generate_column_cases(rng: Rng) -> Iterator[Case]:
        yield create_case(np.array([[0.0], [1.0], [-2.0]]), 0.5)
        for phi in rng.uniform(-1.4, -0.6), rng.uniform(0.7, 1.4):
            yield create_case(rng.normal(size=(5, 1)), phi)

    def generate_scalar_cases(rng: Rng) -> Iterator[Case]:
        return (
            Case(x, *case.args[1:])
            for case in generate_column_cases(rng)
            for x in case.args[0].flat
        )

    # The tolerance allows finite differences.
    check = CloseWithFallback(
        generate_scalar_cases,
        "The function accepts only one number at a time. Processing a whole array would be far "
        "faster.",
        rtol=1e-3,
    )
    return Exercise(
        worksheet, reference, generate_column_cases, placeholder=0, checks=[check], **options
    )


def sample_with_variance_as_deviation(phi: float, n_samples: int) -> Array:
    return np.random.normal(phi**3, np.exp(2 * phi), n_samples)


expectation = add_estimator_exercise(
    ref.compute_expectation,
    lambda epsilon, phi: f(reparameterize(epsilon, phi)),
    equation="17.22",
    hints=[
        "np.random.normal takes the mean, the standard deviation and the number of samples.",
        "Apply f to every sample first, and average afterwards.",
    ],
)


@expectation.mistake
def variance_as_deviation(phi: float, n_samples: int) -> Any:
    """Your samples have the standard deviation exp(phi)^2. That should be their variance."""
    return f(sample_with_variance_as_deviation(phi, n_samples)).mean()


@expectation.mistake
def deviation_as_variance(phi: float, n_samples: int) -> Any:
    """Your samples have the variance exp(phi). That should be their standard deviation."""
    return f(np.random.normal(phi**3, np.exp(phi / 2), n_samples)).mean()


@expectation.mistake
def f_of_the_average(phi: float, n_samples: int) -> Any:
    """This is f of the average sample. For a nonlinear f, that is not the average of f."""
    return f(reparameterize(np.random.normal(size=n_samples), phi).mean())


@expectation.mistake
def f_left_out(phi: float, n_samples: int) -> Any:
    """This is the average of the samples themselves. Apply f to them first."""
    return reparameterize(np.random.normal(size=n_samples), phi).mean()


outer_derivative = add_derivative_exercise(
    compute_df_dx,
    hints=[
        "Differentiate the two terms of f one at a time.",
        "The derivative of the sine at zero is one.",
    ],
)


@outer_derivative.mistake
def f_itself(x_star: Array) -> Array:
    """This is f itself. The task asks for its derivative."""
    return f(x_star)


@outer_derivative.mistake
def sine_left_out(x_star: Array) -> Array:
    """This is the derivative of x^2 alone. f has a second term."""
    return 2 * x_star


inner_derivative = add_derivative_exercise(
    compute_dx_dphi,
    equation="17.25",
    hints=[
        "Treat epsilon_star as a constant.",
        "phi is in the standard deviation and in the mean, so there are two terms.",
    ],
)


@inner_derivative.mistake
def mean_held_fixed(epsilon_star: Array, phi: float) -> Any:
    """Only the noise term is differentiated. The mean depends on phi too."""
    return epsilon_star * np.exp(phi)


@inner_derivative.mistake
def draw_itself(epsilon_star: Array, phi: float) -> Array:
    """The mean phi^3 is not differentiated, so this is x_star itself. Differentiate both terms."""
    return reparameterize(epsilon_star, phi)


@inner_derivative.mistake
def power_rule_for_exp(epsilon_star: Array, phi: float) -> Any:
    """The noise term has an extra factor of phi. The exponential is its own derivative."""
    return epsilon_star * phi * np.exp(phi) + 3 * phi**2


@inner_derivative.mistake
def noise_left_out(epsilon_star: Array, phi: float) -> Any:
    """The result is the same for every epsilon_star. epsilon_star is a constant factor, so it
    remains in its term."""
    return np.exp(phi) + 3 * phi**2


reparameterized = add_estimator_exercise(
    ref.compute_derivative_of_expectation,
    lambda epsilon, phi: (
        compute_df_dx(reparameterize(epsilon, phi)) * compute_dx_dphi(epsilon, phi)
    ),
    equation="17.25",
    hints=[
        "With epsilon fixed, f depends on phi only through x. Use the chain rule.",
        "Multiply your two derivatives elementwise, for the same epsilon, and then average.",
    ],
)


@reparameterized.mistake
def slope_at_epsilon(phi: float, n_samples: int) -> Any:
    """The derivative of f is evaluated at epsilon. f is a function of x, so evaluate it at x."""
    epsilon = np.random.normal(size=n_samples)
    return np.mean(compute_df_dx(epsilon) * compute_dx_dphi(epsilon, phi))


@reparameterized.mistake
def x_for_epsilon(phi: float, n_samples: int) -> Any:
    """You pass x to the derivative of x with respect to phi. It takes the noise epsilon."""
    x = reparameterize(np.random.normal(size=n_samples), phi)
    return np.mean(compute_df_dx(x) * compute_dx_dphi(x, phi))


@reparameterized.mistake
def product_of_averages(phi: float, n_samples: int) -> Any:
    """This is the product of the two derivatives' averages. Multiplying a column vector by a
    one-dimensional array has the same effect. The derivatives are correlated, so multiply them
    elementwise before you average."""
    epsilon = np.random.normal(size=n_samples)
    return compute_df_dx(reparameterize(epsilon, phi)).mean() * compute_dx_dphi(epsilon, phi).mean()


@reparameterized.mistake
def fresh_noise_for_x(phi: float, n_samples: int) -> Any:
    """x is computed from a second sample of the noise. Both derivatives must be evaluated at the
    same epsilon."""
    epsilon, other_epsilon = np.random.normal(size=(2, n_samples))
    return np.mean(
        compute_df_dx(reparameterize(other_epsilon, phi)) * compute_dx_dphi(epsilon, phi)
    )


@reparameterized.mistake
def by_the_score_function(phi: float, n_samples: int) -> float:
    """This is the score function estimate. It has the same mean, but a larger variance."""
    return ref.compute_derivative_of_expectation_score_function(phi, n_samples)
