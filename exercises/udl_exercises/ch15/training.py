"""Exercises on training a GAN and sampling from it."""

from collections.abc import Callable, Iterator

import numpy as np

from udl_exercises.ch15.toy import draw_batch_case, draw_latent_case
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import (
    Case,
    Close,
    Exercise,
    Gradient,
    Property,
    Rng,
    Worksheet,
    normal_cdf,
    require,
    require_distribution,
)
from udl_solutions import Array
from udl_solutions.ch15 import toy
from udl_solutions.ch15 import training as ref

Critic = Callable[[Array], Array]
Pair = tuple[float, float]

worksheet = Worksheet("15.training", "Training and sampling", chapter="ch15")

discriminator_gradient = Exercise(
    worksheet,
    toy.toy_discriminator_gradient,
    equation="15.3",
    returns="dl_dphi0 dl_dphi1",
    checks=[Gradient(toy.compute_discriminator_loss, "phi0 phi1")],
    hints=[
        "With f = phi0 + phi1 x, the derivative of sig(f) with respect to f is sig(f) (1 - "
        "sig(f)).",
        "For each example, the derivative with respect to f is its probability minus its label.",
    ],
)


@discriminator_gradient.cases
def generate_unequal_batch_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[3.0]]), np.array([[1.0, 2.0]]), -2.0, 1.0)
    for batch_sizes in (5, 5), (7, 3):
        yield draw_batch_case(rng, *batch_sizes)


@discriminator_gradient.mistake
def labels_swapped(x_real: Array, x_syn: Array, *phi: float) -> Pair:
    """This is the gradient with the labels swapped. Real examples have label 1."""
    return toy.toy_discriminator_gradient(x_syn, x_real, *phi)


@discriminator_gradient.mistake
def input_factor_left_out(x_real: Array, x_syn: Array, *phi: float) -> Pair:
    """Both derivatives are the same. phi1 multiplies x, so its derivative has a factor of x."""
    dl_dphi0, _ = toy.toy_discriminator_gradient(x_real, x_syn, *phi)
    return dl_dphi0, dl_dphi0


generator_gradients = Exercise(
    worksheet,
    toy.toy_generator_gradients,
    equation="15.5",
    returns="original non_saturating",
    checks=[Close(rtol=2e-4)],
    hints=[
        "Backpropagate through the logarithm, the sigmoid, the discriminator's linear function and "
        "the generator.",
        "The derivative of the sigmoid is D (1 - D), and each logarithm cancels one factor.",
    ],
)


@generator_gradients.cases
def generate_latent_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[-1.0, 0.5]]), 1.0, -2.0, 2.0)
    yield Case(np.array([[0.0]]), 1.0, -12.0, 2.0)
    for batch_size in 3, 8:
        yield draw_latent_case(rng, batch_size)


@generator_gradients.mistake
def slope_left_out(z: Array, theta: float, phi0: float, phi1: float) -> Pair:
    """A factor of the chain rule is missing: theta affects the sigmoid through the discriminator's
    linear function.
    """
    original, non_saturating = toy.toy_generator_gradients(z, theta, phi0, phi1)
    return original / phi1, non_saturating / phi1


@generator_gradients.mistake
def sign_of_the_notebook(z: Array, *parameters: float) -> Pair:
    """The first derivative has the sign of the notebook's loss, which is maximized. The loss in
    this task is minimized.
    """
    original, non_saturating = toy.toy_generator_gradients(z, *parameters)
    return -original, non_saturating


def run_critic(x: Array) -> Array:
    """Return the score of each column of x under a fixed nonlinear critic."""
    return np.asarray(np.sum(x + np.sin(2 * x), axis=0, keepdims=True) - 0.5)


critic_loss = Exercise(
    worksheet,
    ref.wasserstein_critic_loss,
    equation="15.16",
    hints=[
        "The scores are not probabilities, so there is no sigmoid and no logarithm.",
        "Minimizing the loss should raise the scores of the real examples.",
    ],
)


@critic_loss.cases
def generate_critic_loss_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[2.0, 3.0]]), np.array([[0.0, 1.0]]), run_critic)
    for D, real_count, synthesized_count in (2, 5, 3), (3, 4, 6):
        yield Case(
            draw_coefficients(rng, D, real_count),
            draw_coefficients(rng, D, synthesized_count),
            run_critic,
        )


@critic_loss.mistake
def scores_averaged(x_real: Array, x_syn: Array, f: Critic) -> float:
    """You average each batch's scores. The book's loss sums them."""
    return float(f(x_syn).mean() - f(x_real).mean())


@critic_loss.mistake
def distance_for_loss(x_real: Array, x_syn: Array, f: Critic) -> float:
    """This is what the critic maximizes. The loss is low when real examples have high scores."""
    return -ref.wasserstein_critic_loss(x_real, x_syn, f)


penalty = Exercise(
    worksheet,
    ref.critic_gradient_penalty,
    equation="15.17",
    hints=[
        "The gradient is with respect to x, not the parameters. It has D entries for each example.",
        "Backpropagate through omega, then the derivative of tanh, 1 - tanh ** 2, and then Omega.",
    ],
)


@penalty.cases
def generate_penalty_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[0.0, 1.0]]), np.zeros((1, 1)), np.array([[1.0]]), np.array([[-1.5]]))
    for D, H, N in (2, 3, 5), (3, 3, 3), (4, 2, 6):
        shapes = (H, 1), (H, D), (1, H)
        yield Case(
            draw_coefficients(rng, D, N) / 2, *(draw_coefficients(rng, *shape) for shape in shapes)
        )


def compute_input_gradients(x: Array, beta: Array, Omega: Array, omega: Array) -> Array:
    """Return the gradient of the critic with respect to each column of x."""
    return np.asarray(Omega.T @ (omega.T / np.cosh(beta + Omega @ x) ** 2))


@penalty.mistake
def one_norm_for_the_batch(*args: Array) -> float:
    """One norm is taken over the whole batch. Each example has its own gradient and norm."""
    return float((np.linalg.norm(compute_input_gradients(*args)) - 1) ** 2)


@penalty.mistake
def squared_norm(*args: Array) -> float:
    """The squared norm is compared with one. The penalty is on the norm itself."""
    return float(np.sum((np.sum(compute_input_gradients(*args) ** 2, axis=0) - 1) ** 2))


@penalty.mistake
def steep_slopes_only(*args: Array) -> float:
    """Only norms above one are penalized. This penalty also applies to norms below one."""
    return float(
        np.sum(np.maximum(np.linalg.norm(compute_input_gradients(*args), axis=0) - 1, 0) ** 2)
    )


def require_truncated_normal(z: Array, D: int, N: int, threshold: float) -> None:
    """Require that the entries of z are independent samples of the truncated standard normal."""
    max_magnitude = np.abs(z).max()
    require(
        max_magnitude <= threshold,
        f"The largest absolute entry is {max_magnitude:.3g}, expected at most {threshold:.3g}.",
    )
    clipped_count, zero_count = np.sum(np.abs(z) == threshold), np.sum(z == 0)
    require(
        clipped_count < 2,
        f"{clipped_count} entries are exactly at the threshold, expected none.",
        "clipped",
    )
    require(zero_count < 2, f"{zero_count} entries are exactly zero, expected none.", "zeroed")
    distinct_count = len(np.unique(z))
    require(
        2 * distinct_count > z.size,
        f"The {z.size} entries have only {distinct_count} distinct values, so they are not "
        "independent.",
    )
    low, high = normal_cdf([-threshold, threshold])
    require_distribution(z, lambda value: (normal_cdf(value) - low) / (high - low), "The entries")


truncation = Exercise(
    worksheet,
    ref.truncated_latents,
    lambda rng: [Case(2, 3, 1.0), Case(3, 2000, 0.5), Case(2, 3000, rng.uniform(1.8, 2.2))],
    checks=[Property(require_truncated_normal)],
    hints=[
        "Draw the whole array, and find the entries that are too large.",
        "A new sample may also be too large, so repeat until no entry is too large.",
    ],
)
truncation.equivalent(">= threshold", because="no sample equals the threshold exactly")


@truncation.mistake
def clipped(D: int, N: int, threshold: float) -> Array:
    """Large entries are clipped to the threshold. They should be drawn again."""
    return np.random.normal(size=(D, N)).clip(-threshold, threshold)


@truncation.mistake
def zeroed(D: int, N: int, threshold: float) -> Array:
    """Large entries are set to zero. They should be drawn again."""
    z = np.random.normal(size=(D, N))
    return np.where(np.abs(z) > threshold, 0, z)


@truncation.mistake
def drawn_again_once(D: int, N: int, threshold: float) -> Array:
    """Large entries are drawn again only once, and the new sample can also be too large."""
    z = np.random.normal(size=(D, N))
    is_outside = np.abs(z) > threshold
    z[is_outside] = np.random.normal(size=is_outside.sum())
    return z


@truncation.mistake
def uniform(D: int, N: int, threshold: float) -> Array:
    """The entries are uniform. Within the threshold they should follow the normal distribution."""
    return np.random.uniform(-threshold, threshold, (D, N))
