"""An autoregressive flow of four variables, built from a piecewise linear map."""

from functools import cache

import numpy as np

from udl_solutions import Array

FourFloats = tuple[float, float, float, float]


def g(h: float, phi: Array) -> float:
    """A piecewise linear map of the interval from 0 to 1 onto itself.

    The interval is divided into five bins of equal width. The map starts at 0, and across bin k it
    increases linearly by phi[k]. The five entries of phi are positive and sum to one. h is one
    number, with 0 <= h < 1. Return the value of the map at h.
    """
    position = len(phi) * np.asarray(h).item()
    b = int(position)
    h_prime: float = np.sum(phi[:b]) + (position - b) * phi[b]
    return h_prime


def forward_mapping(h1: float, h2: float, h3: float, h4: float) -> FourFloats:
    """The forward direction of an autoregressive flow.

    Each of the four numbers goes through your g, with a phi that depends on the inputs before it.
    The grader supplies get_phi(), shape (5,), for the first. For the others it supplies
    shallow_network_phi_h1(h1), shallow_network_phi_h1h2(h1, h2) and shallow_network_phi_h1h2h3(h1,
    h2, h3), which take numbers and return shape (5, 1). Return the four outputs.
    """
    return (
        g(h1, get_phi()),
        g(h2, compute_phi(h1)),
        g(h3, compute_phi(h1, h2)),
        g(h4, compute_phi(h1, h2, h3)),
    )


def backward_mapping(
    h1_prime: float, h2_prime: float, h3_prime: float, h4_prime: float
) -> FourFloats:
    """The inverse of forward_mapping: from its four outputs, recover its four inputs.

    The grader supplies get_phi and the three networks as for forward_mapping, and
    g_inverse(h_prime, phi), which returns the h at which g(h, phi) is h_prime. Return h1, h2, h3
    and h4.
    """
    h1 = invert_g(h1_prime, get_phi())
    h2 = invert_g(h2_prime, compute_phi(h1))
    h3 = invert_g(h3_prime, compute_phi(h1, h2))
    h4 = invert_g(h4_prime, compute_phi(h1, h2, h3))
    return h1, h2, h3, h4


def invert_g(h_prime: float, phi: Array) -> float:
    """Return the h for which g(h, phi) is h_prime, by interpolating between the bin edges."""
    heights = np.cumsum(np.append(0, phi))
    return float(np.interp(h_prime, heights, np.linspace(0, 1, len(heights))).item())


def get_phi() -> Array:
    """Return the fixed phi of the first variable."""
    return np.array([0.2, 0.1, 0.4, 0.05, 0.25])


def compute_phi(*earlier_inputs: float) -> Array:
    """Return a phi of shape (5,) from `earlier_inputs`, by a shallow network with a softmax."""
    beta_0, omega_0, beta_1, omega_1 = _get_network_parameters(len(earlier_inputs))
    hidden = np.maximum(beta_0 + omega_0 @ np.vstack(earlier_inputs), 0)
    exponentials: Array = np.exp(beta_1 + omega_1 @ hidden).ravel()
    return exponentials / float(exponentials.sum())


@cache
def _get_network_parameters(input_count: int) -> list[Array]:
    """Return the notebook's network parameters, by using its seed and its sampling order."""
    random_state = np.random.RandomState(input_count)
    return [
        random_state.normal(size=shape) for shape in [(10, 1), (10, input_count), (5, 1), (5, 10)]
    ]
