"""Exercises on the evidence lower bound, its gradient, and the likelihood."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch17 import bound as ref

compute_kl, compute_elbo = ref.kl_to_standard_normal, ref.single_sample_elbo

worksheet = Worksheet("17.elbo", "The evidence lower bound", chapter="ch17")

discrete_bound = Exercise(
    worksheet,
    ref.discrete_elbo,
    equation="17.17",
    returns="elbo gap",
    hints=[
        "Pr(x, z) is the likelihood times the prior, and Pr(x) is its sum over z.",
        "The gap is never negative. It is the KL divergence of q from the posterior.",
    ],
)


@discrete_bound.cases
def generate_distribution_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([0.5, 0.5]), np.array([0.25, 0.75]), np.array([0.8, 0.1]))
    for size in 3, 6:
        yield Case(*rng.dirichlet(np.full(size, 3), 2), rng.uniform(0.05, 2, size))


@discrete_bound.mistake
def gap_from_the_prior(q: Array, prior: Array, likelihood: Array) -> Any:
    """Your gap is the divergence of q from the prior, which is part of the ELBO. The bound is
    tight when q is the posterior."""
    return ref.discrete_elbo(q, prior, likelihood)[0], q @ np.log(q / prior)


@discrete_bound.mistake
def log_outside(q: Array, prior: Array, likelihood: Array) -> Any:
    """Your bound is log Pr(x) itself. In the ELBO, the log is inside the expectation."""
    return np.log(likelihood @ prior), 0.0


@discrete_bound.mistake
def divergence_reversed(q: Array, prior: Array, likelihood: Array) -> Any:
    """Your gap is an expectation under the posterior. It should be an expectation under q."""
    posterior = likelihood * prior / (likelihood @ prior)
    return ref.discrete_elbo(q, prior, likelihood)[0], posterior @ np.log(posterior / q)


divergence = Exercise(
    worksheet,
    compute_kl,
    equation="17.24",
    hints=[
        "The divergence should be zero when mu is zero and Sigma is the identity.",
        "Sigma is not diagonal, so its determinant needs np.linalg.det or np.linalg.slogdet.",
    ],
)


@divergence.cases
def generate_normal_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 2.0]), np.diag([4.0, 0.5]))
    for size in 1, 3, 5:
        factor = draw_coefficients(rng, size, size)
        yield Case(draw_coefficients(rng, size), factor @ factor.T + np.eye(size) / 4)


@divergence.mistake
def diagonal_only(mu: Array, Sigma: Array) -> float:
    """You use only the diagonal of Sigma. The determinant depends on the other entries too."""
    return compute_kl(mu, np.diag(np.diag(Sigma)))


@divergence.mistake
def dimension_left_out(mu: Array, Sigma: Array) -> float:
    """The term for the dimension D is missing, so the divergence of the prior from itself would not
    be zero."""
    return compute_kl(mu, Sigma) + len(mu) / 2


@divergence.mistake
def log_left_out(mu: Array, Sigma: Array) -> Any:
    """You subtract the determinant itself. Subtract its logarithm."""
    determinant = np.linalg.det(Sigma)
    return compute_kl(mu, Sigma) + (np.log(determinant) - determinant) / 2


sampled_bound = Exercise(
    worksheet,
    compute_elbo,
    equation="17.30",
    hints=[
        "The noise is scaled by q's standard deviations, and then shifted by its mean.",
        "log Pr(x | z) is the sum of D_x normal log densities.",
        "np.diag(variances) is the covariance that your kl_to_standard_normal takes.",
    ],
)


@sampled_bound.cases
def generate_autoencoder_cases(rng: Rng) -> Iterator[Case]:
    ones = np.ones(1)
    yield Case(np.array([1.0, 2.0]), ones, 4 * ones, ones / 2, lambda z: np.repeat(z, 2), 0.5, 1.0)
    for D_x, D_z in (3, 2), (5, 3):
        omega, (mu, epsilon) = (
            draw_coefficients(rng, D_x, D_z),
            draw_coefficients(rng, 2, D_z),
        )
        encoding = mu, rng.uniform(0.1, 0.7, D_z), epsilon
        sigma_sq, beta = rng.uniform(0.2, 0.7), rng.uniform(2, 4)
        yield Case(
            rng.normal(size=D_x), *encoding, lambda z, w=omega: np.tanh(w @ z / 3), sigma_sq, beta
        )


@sampled_bound.mistake
def noise_times_variances(
    x: Array, mu: Array, variances: Array, epsilon: Array, *rest: Any
) -> float:
    """Your z scales the noise by the variances. It should scale the noise by their square roots."""
    return compute_elbo(x, mu, variances, epsilon * np.sqrt(variances), *rest)


@sampled_bound.mistake
def mean_decoded(x: Array, mu: Array, variances: Array, epsilon: Array, *rest: Any) -> float:
    """You decode the mean of q. The estimate needs a sample from q, computed from epsilon."""
    return compute_elbo(x, mu, variances, 0 * epsilon, *rest)


@sampled_bound.mistake
def divergence_added(*args: Any) -> float:
    """You add the KL divergence. A larger divergence from the prior should lower the bound."""
    return compute_elbo(*args[:-1], -args[-1])  # type: ignore[call-arg]


@sampled_bound.mistake
def constant_left_out(x: Array, *rest: Any) -> float:
    """log Pr(x | z) lacks the normalizing constant of the normal density."""
    return compute_elbo(x, *rest) + len(x) * math.log(2 * math.pi * rest[-2]) / 2


@sampled_bound.mistake
def constant_of_one_dimension(x: Array, *rest: Any) -> float:
    """The normalizing constant appears only once in your log Pr(x | z). It should appear once for
    each dimension of x."""
    return constant_left_out(x, *rest) - math.log(2 * math.pi * rest[-2]) / 2


def compute_encoder_loss(mu: Array, log_variances: Array, epsilon: Array, dl_dz: Array) -> float:
    """Return a loss whose reconstruction term has the gradient `dl_dz` with respect to z."""
    z = mu + np.exp(log_variances / 2) * epsilon
    return float(dl_dz @ z) + compute_kl(mu, np.diag(np.exp(log_variances)))


gradients = Exercise(
    worksheet,
    ref.encoder_gradients,
    equation="17.25",
    returns="dl_dmu dl_dlog_variances",
    checks=[Gradient(compute_encoder_loss, "mu log_variances")],
    hints=[
        "Each parameter affects the loss in two ways: through z and through the divergence.",
        "The divergence is half the sum of exp(log_variances) + mu^2 - 1 - log_variances.",
    ],
)


@gradients.cases
def generate_encoder_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*np.array([[1.0, -2.0], [0.0, 2.0], [0.5, -1.0], [3.0, 1.0]]))
    for size in 3, 5:
        yield Case(*draw_coefficients(rng, 4, size))


@gradients.mistake
def divergence_left_out(mu: Array, log_variances: Array, epsilon: Array, dl_dz: Array) -> Any:
    """These are the gradients of the reconstruction loss alone. Add the gradients of the KL
    divergence."""
    return dl_dz, dl_dz * np.exp(log_variances / 2) * epsilon / 2


@gradients.mistake
def draw_held_fixed(mu: Array, log_variances: Array, epsilon: Array, dl_dz: Array) -> Any:
    """These are the gradients of the divergence alone. With epsilon fixed, z still depends on both
    mu and log_variances."""
    return ref.encoder_gradients(mu, log_variances, epsilon, 0 * dl_dz)


@gradients.mistake
def half_left_out(mu: Array, log_variances: Array, epsilon: Array, dl_dz: Array) -> Any:
    """The term of the gradient that passes from log_variances through z is twice as large as it
    should be. Check the factor 1/2 in the exponent."""
    return ref.encoder_gradients(mu, log_variances, 2 * epsilon, dl_dz)


@gradients.mistake
def by_the_variances(mu: Array, log_variances: Array, epsilon: Array, dl_dz: Array) -> Any:
    """Your second gradient is with respect to the variances. It should be with respect to
    log_variances, which the encoder returns."""
    dl_dmu, dl_dlog_variances = ref.encoder_gradients(mu, log_variances, epsilon, dl_dz)
    return dl_dmu, dl_dlog_variances / np.exp(log_variances)


def create_log_density_case(rng: Rng, sample_count: int, mean_log_likelihood: float) -> Case:
    """Return a case whose log likelihoods are close to `mean_log_likelihood`."""
    return Case(
        mean_log_likelihood + 2 * rng.normal(size=sample_count),
        *rng.uniform(-4, -1, (2, sample_count)),
    )


def generate_underflow_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases with log likelihoods as low as those of images, where exp underflows."""
    yield create_log_density_case(rng, 6, -2000)
    yield Case(np.array([-3000.0, -1000.0, -1001.0]), -np.ones(3), -2 * np.ones(3))


likelihood_estimate = Exercise(
    worksheet,
    ref.importance_log_likelihood,
    equation="17.28",
    checks=[
        Close(),
        Close(
            generate_underflow_cases,
            because="For this input, the exp of every term underflows to zero.",
        ),
    ],
    hints=[
        "The log of each weighted term is a sum and a difference of your arguments.",
        "Subtract the largest of those logs before exp, and add it back after log.",
    ],
)


@likelihood_estimate.cases
def generate_small_sample_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-1.0, -3.0]), np.array([-2.0, -1.0]), np.array([-1.0, -2.5]))
    yield from (create_log_density_case(rng, count, -5) for count in (3, 8))


@likelihood_estimate.mistake
def average_of_logs(log_likelihood: Array, log_prior: Array, log_q: Array) -> Any:
    """You average the logs, which estimates the ELBO. The log goes outside the average."""
    return np.mean(log_likelihood + log_prior - log_q)


@likelihood_estimate.mistake
def not_averaged(log_likelihood: Array, log_prior: Array, log_q: Array) -> Any:
    """The result is too large by log N, so the terms are summed instead of averaged."""
    return np.logaddexp.reduce(log_likelihood + log_prior - log_q)


@likelihood_estimate.mistake
def weights_inverted(log_likelihood: Array, log_prior: Array, log_q: Array) -> float:
    """Your weights are inverted. A z that q samples too often should have a smaller weight."""
    return ref.importance_log_likelihood(log_likelihood, log_q, log_prior)


@likelihood_estimate.mistake
def underflow(log_likelihood: Array, log_prior: Array, log_q: Array) -> Any:
    """The formula is correct, but every term underflows to zero. Scale the terms by the largest one
    first."""
    return np.log(np.mean(np.exp(log_likelihood + log_prior - log_q)))
