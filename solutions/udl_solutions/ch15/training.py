"""The Wasserstein GAN's losses, and the truncation of latent variables."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array


def wasserstein_critic_loss(x_real: Array, x_syn: Array, critic: Callable[[Array], Array]) -> float:
    """The loss that the critic of a Wasserstein GAN minimizes.

    x_real has shape (D, I) and x_syn has shape (D, J). critic maps shape (D, N) to a score for each
    example, of shape (1, N). Return the total score of the synthesized examples, minus the total
    score of the real ones.
    """
    return float(np.sum(critic(x_syn)) - np.sum(critic(x_real)))


def critic_gradient_penalty(x: Array, beta: Array, Omega: Array, omega: Array) -> float:
    """How far a critic's slope is from one, which a Wasserstein GAN penalizes.

    The critic is f(x) = omega tanh(beta + Omega x). x has shape (D, N), beta (H, 1), Omega (H, D)
    and omega (1, H). For each example, take the Euclidean norm of the gradient of f with respect to
    x. Return the sum over the examples of (norm - 1) ** 2.
    """
    gradients = (omega.T * Omega).T @ (1 - np.tanh(beta + Omega @ x) ** 2)
    return float(np.sum((np.linalg.norm(gradients, axis=0) - 1) ** 2))


def truncated_latents(D: int, N: int, threshold: float) -> Array:
    """Draw latent variables by the truncation trick, which trades variety for quality.

    Return shape (D, N). Each entry is an independent standard normal sample, which is drawn again
    for as long as its absolute value is above the threshold.
    """
    z = np.random.normal(size=(D, N))
    while (is_outside := np.abs(z) > threshold).any():
        z[is_outside] = np.random.normal(size=is_outside.sum())
    return z
