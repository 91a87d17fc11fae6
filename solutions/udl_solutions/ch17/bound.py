"""The evidence lower bound, and the likelihood that it bounds."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array
from udl_solutions.ch17.densities import compute_log_normal_density


def discrete_elbo(q: Array, prior: Array, likelihood: Array) -> tuple[float, float]:
    """The evidence lower bound for one example, when the latent variable takes N values.

    q and prior are distributions over z, and likelihood holds Pr(x | z). All are positive, with
    shape (N,). Return the ELBO, which is the expectation under q of log(Pr(x, z) / q(z)), and the
    gap, which is log Pr(x) minus the ELBO.
    """
    joint = likelihood * prior
    posterior = joint / joint.sum()
    return float(q @ np.log(joint / q)), float(q @ np.log(q / posterior))


def kl_to_standard_normal(mu: Array, Sigma: Array) -> float:
    """The divergence KL[q || Pr(z)] of a normal distribution q from the standard normal prior.

    q has the mean mu, shape (D,), and the full covariance Sigma, shape (D, D). Return half of
    trace(Sigma) + mu^T mu - D - log det(Sigma).
    """
    return float(np.trace(Sigma) + mu @ mu - len(mu) - np.log(np.linalg.det(Sigma))) / 2


def single_sample_elbo(
    x: Array,
    mu: Array,
    variances: Array,
    epsilon: Array,
    decoder: Callable[[Array], Array],
    sigma_sq: float,
    beta: float,
) -> float:
    """The ELBO of a variational autoencoder for one example x, estimated from one sample.

    The encoder's q is normal, with the mean mu and a diagonal covariance that holds the variances.
    Convert the standard normal noise epsilon to a sample z from q. These all have shape (D_z,).
    Pr(x | z) is normal, with the mean decoder(z), shape (D_x,), and the variance sigma_sq in each
    dimension. Return log Pr(x | z), constants included, minus beta times the exact KL divergence of
    q from the standard normal prior.
    """
    z = mu + np.sqrt(variances) * epsilon
    reconstruction = float(compute_log_normal_density(x, decoder(z), sigma_sq).sum())
    return reconstruction - beta * kl_to_standard_normal(mu, np.diag(variances))


def encoder_gradients(
    mu: Array, log_variances: Array, epsilon: Array, dl_dz: Array
) -> tuple[Array, Array]:
    """Backpropagate the loss of a variational autoencoder to the outputs of its encoder.

    The sample is z = mu + exp(log_variances / 2) * epsilon. The loss is a reconstruction loss,
    whose gradient with respect to z is dl_dz, plus the KL divergence of q from the standard normal
    prior. q has the mean mu and a diagonal covariance, exp(log_variances). Every array has shape
    (D,). Return the gradients of the total loss with respect to mu and log_variances.
    """
    dz_dlog = np.exp(log_variances / 2) * epsilon / 2
    return dl_dz + mu, dl_dz * dz_dlog + (np.exp(log_variances) - 1) / 2


def importance_log_likelihood(log_likelihood: Array, log_prior: Array, log_q: Array) -> float:
    """Estimate log Pr(x) by importance sampling, working in the log domain.

    The arguments hold log Pr(x | z), log Pr(z) and log q(z) for N samples from q, shape (N,).
    Return the log of the average of Pr(x | z) Pr(z) / q(z). For an image, log Pr(x | z) can be
    -2000, where exp underflows to zero, and your result must still be correct.
    """
    log_terms = log_likelihood + log_prior - log_q
    max_log_term = log_terms.max()
    return float(max_log_term + np.log(np.mean(np.exp(log_terms - max_log_term))))
