"""Notebook 15.1: a GAN whose generator has one parameter, and its gradients."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch05.bernoulli import sigmoid


def run_generator(z: Array, theta: float) -> Array:
    """Return the synthesized examples for the latent variables z."""
    return z + theta


def run_discriminator(x: Array, phi0: float, phi1: float) -> Array:
    """Return the probability that each entry of x is real."""
    return sigmoid(phi0 + phi1 * x)


def compute_discriminator_loss(x_real: Array, x_syn: Array, phi0: float, phi1: float) -> float:
    """The binary cross-entropy of a discriminator, summed over real and synthesized examples.

    x_real and x_syn have shape (1, N). The discriminator says that x is real with probability
    sig(phi0 + phi1 x), where sig is the logistic sigmoid. Return the total negative log probability
    that it gives to each example's true label, as a number.
    """
    real, synthesized = run_discriminator(x_real, phi0, phi1), run_discriminator(x_syn, phi0, phi1)
    return float(-np.sum(np.log(real)) - np.sum(np.log(1 - synthesized)))


def compute_generator_loss(z: Array, theta: float, phi0: float, phi1: float) -> float:
    """The total negative log probability that the generated examples are synthesized.

    z has shape (1, N), and the generator computes x = z + theta. The discriminator says that x is
    real with probability sig(phi0 + phi1 x), where sig is the logistic sigmoid. Return a number.
    The generator maximizes this, so it is the negative of the book's loss.
    """
    return float(-np.sum(np.log(1 - run_discriminator(run_generator(z, theta), phi0, phi1))))


def toy_discriminator_gradient(
    x_real: Array, x_syn: Array, phi0: float, phi1: float
) -> tuple[float, float]:
    """The derivatives of the discriminator's loss, in closed form.

    x_real has shape (1, I) and x_syn has shape (1, J). With D(x) = sig(phi0 + phi1 x), the loss
    is -sum(log D(x_real)) - sum(log(1 - D(x_syn))). Return dl_dphi0, dl_dphi1, two numbers.
    """
    x = np.append(x_real, x_syn)
    errors = np.append(
        run_discriminator(x_real, phi0, phi1) - 1, run_discriminator(x_syn, phi0, phi1)
    )
    return float(errors.sum()), float(errors @ x)


def toy_generator_gradients(
    z: Array, theta: float, phi0: float, phi1: float
) -> tuple[float, float]:
    """The derivatives with respect to theta of two losses that a generator may minimize.

    z has shape (1, N), and D = sig(phi0 + phi1 (z + theta)). The original loss is sum(log(1 - D)),
    and the non-saturating loss is -sum(log D). Return the derivative of each, as two numbers:
    original, non_saturating. Only the first vanishes when the discriminator is confident and
    correct.
    """
    D = run_discriminator(run_generator(z, theta), phi0, phi1)
    return float(-phi1 * np.sum(D)), float(-phi1 * np.sum(1 - D))
