"""Tests of the chapter 17 references against SciPy and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, special, stats

from udl_solutions.ch17 import bound, importance, latent, mixtures, reparameterization

MIXTURE = np.array([0.3, 0.7]), np.array([-1.0, 2.0]), np.array([0.25, 4.0])


@pytest.fixture(autouse=True)
def seed_global_generator():
    np.random.seed(0)


def compute_exact_expectation(phi):
    variance = np.exp(2 * phi)
    return phi**6 + variance + np.sin(phi**3) * np.exp(-variance / 2)


def compute_central_difference(function, x):
    return (function(x + 1e-6) - function(x - 1e-6)) / 2e-6


def test_data_density_integrates_to_one_and_matches_sampler_covariance():
    mesh = np.meshgrid(np.arange(-1, 2.5, 0.15), np.arange(-2, 2, 0.15))
    probabilities = latent.pr_x1_x2(*mesh) * 0.15**2
    assert probabilities.sum() == pytest.approx(stats.norm.cdf(3) - stats.norm.cdf(-3), abs=1e-4)
    covariance = np.cov(np.reshape(mesh, (2, -1)), aweights=probabilities.ravel(), ddof=0)
    assert_allclose(np.cov(latent.draw_samples(50_000)), covariance, atol=0.01)


def test_the_posterior_follows_bayes_rule():
    z, posterior = latent.get_posterior(0.9, -0.9)
    residuals = np.column_stack(latent.f(z)) - [0.9, -0.9]
    log_joint = stats.multivariate_normal([0, 0], 0.04).logpdf(residuals) + stats.norm.logpdf(z)
    assert_allclose(posterior, special.softmax(log_joint))
    assert z[posterior.argmax()] == pytest.approx(0.17)


@pytest.mark.parametrize(
    ("estimate", "exact", "deviation"),
    [
        (reparameterization.compute_expectation, compute_exact_expectation(0.5), 4),
        (
            reparameterization.compute_derivative_of_expectation,
            compute_central_difference(compute_exact_expectation, 0.5),
            8,
        ),
        (
            reparameterization.compute_derivative_of_expectation_score_function,
            compute_central_difference(compute_exact_expectation, 0.5),
            24,
        ),
    ],
)
def test_estimates_converge_to_closed_form(estimate, exact, deviation):
    assert estimate(0.5, 250_000) == pytest.approx(exact, abs=4 * deviation / 500)


def test_the_derivatives_match_finite_differences():
    x = np.linspace(-2, 2, 7)
    assert_allclose(
        reparameterization.compute_df_dx_star(x),
        compute_central_difference(lambda x: x**2 + np.sin(x), x),
    )
    dx_dphi = compute_central_difference(
        lambda phi: stats.norm(phi**3, np.exp(phi)).ppf(stats.norm.cdf(x)), 0.7
    )
    assert_allclose(reparameterization.compute_dx_star_dphi(x, 0.7), dx_dphi, rtol=1e-6)
    score = compute_central_difference(lambda phi: stats.norm(phi**3, np.exp(phi)).logpdf(x), 0.7)
    assert_allclose(reparameterization.d_log_pr_x_given_phi(x, 0.7), score, rtol=1e-6)


@pytest.mark.parametrize(
    "estimate", [importance.compute_expectation, importance.compute_expectation2b]
)
def test_both_expectations_match_the_notebook_value(estimate):
    assert estimate(100_000) == pytest.approx(0.4316, abs=0.007)


def test_the_mixture_is_a_weighted_sum_of_normals():
    weights, means, variances = MIXTURE
    components, x = stats.norm(means, np.sqrt(variances)), np.linspace(-3, 5, 9)
    density = components.pdf(x[:, None]) @ weights
    assert_allclose(mixtures.gaussian_mixture_density(x, *MIXTURE), density)
    samples = mixtures.draw_from_mixture(2000, *MIXTURE)
    assert stats.kstest(samples, lambda x: components.cdf(x[:, None]) @ weights).pvalue > 0.01


def test_elbo_and_gap_sum_to_log_evidence():
    q, prior, likelihood = np.array([[0.2, 0.5, 0.3], [0.6, 0.1, 0.3], [0.4, 1.5, 0.1]])
    elbo, gap = bound.discrete_elbo(q, prior, likelihood)
    assert gap == pytest.approx(stats.entropy(q, prior * likelihood))
    assert elbo + gap == pytest.approx(np.log(prior @ likelihood))


def test_divergence_is_cross_entropy_minus_entropy():
    mu, Sigma = np.array([1.0, -0.5]), np.array([[2.0, 0.6], [0.6, 0.5]])
    second_moment = np.trace(Sigma + np.outer(mu, mu))
    expected = (
        np.log(2 * np.pi) + second_moment / 2 - stats.multivariate_normal(mu, Sigma).entropy()
    )
    assert bound.kl_to_standard_normal(mu, Sigma) == pytest.approx(expected)


def test_the_elbo_is_tight_when_q_is_the_posterior():
    # With x = z plus unit noise, the posterior at x = 2 has mean 1 and variance 1/2.
    def compute_weighted_elbo(epsilon):
        arrays = np.array([[2.0], [1.0], [0.5], [epsilon]])
        return np.exp(-(epsilon**2) / 2) * bound.single_sample_elbo(*arrays, lambda z: z, 1, 1)

    elbo = integrate.quad(compute_weighted_elbo, -9, 9)[0] / np.sqrt(2 * np.pi)
    assert elbo == pytest.approx(stats.norm(0, np.sqrt(2)).logpdf(2))


def test_encoder_gradients_match_numerical_gradient_of_negative_elbo():
    x, mu, log_variances, epsilon = np.random.normal(size=(4, 3))

    def compute_loss(parameters):
        return -bound.single_sample_elbo(
            x, parameters[:3], np.exp(parameters[3:]), epsilon, lambda z: z, 1, 1
        )

    dl_dz = mu + np.exp(log_variances / 2) * epsilon - x
    gradients = np.ravel(bound.encoder_gradients(mu, log_variances, epsilon, dl_dz))
    assert_allclose(
        gradients, optimize.approx_fprime([*mu, *log_variances], compute_loss), atol=1e-4
    )


def test_importance_estimate_does_not_underflow():
    log_densities = np.random.normal(size=(3, 8)) - [[5000], [2], [1]]
    expected = special.logsumexp(
        log_densities[0], b=np.exp(log_densities[1] - log_densities[2]) / 8
    )
    assert bound.importance_log_likelihood(*log_densities) == pytest.approx(expected)
