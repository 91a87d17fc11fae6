"""Two ways to differentiate an expectation with respect to a parameter of its distribution."""

import numpy as np

from udl_solutions import Array


def compute_expectation(phi: float, n_samples: int) -> float:
    """Estimate the expectation of f(x) = x^2 + sin(x) by sampling.

    x is normal, with mean phi^3 and standard deviation exp(phi). Return the average of f over
    n_samples new samples.
    """
    return float(f(np.random.normal(phi**3, np.exp(phi), n_samples)).mean())


def compute_df_dx_star(x_star: Array) -> Array:
    """The derivative of f(x) = x^2 + sin(x).

    Return its value at each entry of x_star, shape (N, 1).
    """
    derivative: Array = 2 * x_star + np.cos(x_star)
    return derivative


def compute_dx_star_dphi(epsilon_star: Array, phi: float) -> Array:
    """The derivative of x_star = epsilon_star * exp(phi) + phi^3 with respect to phi.

    The noise epsilon_star, shape (N, 1), stays fixed. Return the derivative for each entry.
    """
    derivative: Array = epsilon_star * np.exp(phi) + 3 * phi**2
    return derivative


def compute_derivative_of_expectation(phi: float, n_samples: int) -> float:
    """Estimate the derivative of E[f(x)] with respect to phi, by reparameterization.

    f(x) = x^2 + sin(x), and x = epsilon * exp(phi) + phi^3 for a standard normal epsilon. Draw
    n_samples values of epsilon, and return the average of the derivative of f(x) with respect to
    phi.
    """
    epsilon = np.random.normal(size=n_samples)
    df_dx = compute_df_dx_star(reparameterize(epsilon, phi))
    return float(np.mean(df_dx * compute_dx_star_dphi(epsilon, phi)))


def d_log_pr_x_given_phi(x: Array, phi: float) -> Array:
    """The derivative of log Pr(x | phi) with respect to phi.

    The distribution is normal, with mean phi^3 and standard deviation exp(phi). Return the
    derivative at each entry of x, shape (N, 1).
    """
    residual, variance = x - phi**3, np.exp(2 * phi)
    mean_term = residual / variance * 3 * phi**2
    deviation_term = residual**2 / variance - 1
    score: Array = mean_term + deviation_term
    return score


def compute_derivative_of_expectation_score_function(phi: float, n_samples: int) -> float:
    """Estimate the derivative of E[f(x)] with respect to phi, by the score function method.

    f(x) = x^2 + sin(x), and x is normal with mean phi^3 and standard deviation exp(phi). Draw
    n_samples values of x. Return the average of f(x) times the derivative of log Pr(x | phi).
    """
    x = np.random.normal(phi**3, np.exp(phi), n_samples)
    return float(np.mean(f(x) * d_log_pr_x_given_phi(x, phi)))


def f(x: Array) -> Array:
    """Evaluate the function whose expectation is differentiated."""
    values: Array = x**2 + np.sin(x)
    return values


def reparameterize(epsilon: Array, phi: float) -> Array:
    """Convert standard normal noise `epsilon` to samples from Pr(x | phi)."""
    x: Array = epsilon * np.exp(phi) + phi**3
    return x
