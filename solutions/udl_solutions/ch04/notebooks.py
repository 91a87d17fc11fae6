"""Reference solutions for notebooks 4.1 to 4.3.

Names with the prefix n1_ belong to the first network, and those with n2_ to the second.
"""

import numpy as np

from udl_solutions import Activation, Array
from udl_solutions.ch03.notebooks import ReLU, shallow_1_1_3
from udl_solutions.ch04.deep import compose_networks


def net12_out(
    x: Array,
    n1_phi_0: float, n1_phi_1: float, n1_phi_2: float, n1_phi_3: float,
    n1_theta_10: float, n1_theta_11: float, n1_theta_20: float, n1_theta_21: float,
    n1_theta_30: float, n1_theta_31: float,
    n2_phi_0: float, n2_phi_1: float, n2_phi_2: float, n2_phi_3: float,
    n2_theta_10: float, n2_theta_11: float, n2_theta_20: float, n2_theta_21: float,
    n2_theta_30: float, n2_theta_31: float,
) -> Array:  # fmt: skip
    """Feed one shallow network into another.

    Each has one input, three ReLU units and one output. The first has the n1_ parameters, and the
    second the n2_ ones. x has shape (N,). Return the second network's output when its input is the
    first network's output, shape (N,).
    """
    theta_1 = n1_theta_10, n1_theta_11, n1_theta_20, n1_theta_21, n1_theta_30, n1_theta_31
    theta_2 = n2_theta_10, n2_theta_11, n2_theta_20, n2_theta_21, n2_theta_30, n2_theta_31
    y = shallow_1_1_3(x, ReLU, n1_phi_0, n1_phi_1, n1_phi_2, n1_phi_3, *theta_1)[0]
    return shallow_1_1_3(y, ReLU, n2_phi_0, n2_phi_1, n2_phi_2, n2_phi_3, *theta_2)[0]


def shallow_1_1_3_3(
    x: Array, activation_fn: Activation, phi: Array, psi: Array, theta: Array
) -> tuple[Array, ...]:
    """A network with one input, two hidden layers of three units, and one output.

    x has shape (N,). The parameters are indexed as in the book: theta (4, 2) and psi (4, 4) have
    a row of padding at 0 and biases in column 0, and phi has shape (4, 1). Both layers apply
    activation_fn. Return ten arrays of shape (N,): the output y, then the second layer's three
    pre-activations, its three activations, and those weighted by phi[1], phi[2] and phi[3].
    """
    h = activation_fn(theta[1:, :1] + theta[1:, 1:] * x)
    pre = psi[1:, :1] + psi[1:, 1:] @ h
    h_prime = activation_fn(pre)
    weighted = phi[1:] * h_prime
    return phi[0] + weighted.sum(axis=0), *pre, *h_prime, *weighted


def matrix_form(
    n1_phi_0: float, n1_phi_1: float, n1_phi_2: float, n1_phi_3: float,
    n1_theta_10: float, n1_theta_11: float, n1_theta_20: float, n1_theta_21: float,
    n1_theta_30: float, n1_theta_31: float,
) -> tuple[Array, ...]:  # fmt: skip
    """Write a shallow network with three ReLU units in matrix form.

    Return beta_0 (3, 1), Omega_0 (3, 1), beta_1 (1, 1) and Omega_1 (1, 3), such that
    beta_1 + Omega_1 @ ReLU(beta_0 + Omega_0 @ x) is the network with the n1_ parameters.
    """
    return (
        np.array([[n1_theta_10], [n1_theta_20], [n1_theta_30]]),
        np.array([[n1_theta_11], [n1_theta_21], [n1_theta_31]]),
        np.array([[n1_phi_0]]),
        np.array([[n1_phi_1, n1_phi_2, n1_phi_3]]),
    )


def composition_matrix_form(
    n1_phi_0: float, n1_phi_1: float, n1_phi_2: float, n1_phi_3: float,
    n1_theta_10: float, n1_theta_11: float, n1_theta_20: float, n1_theta_21: float,
    n1_theta_30: float, n1_theta_31: float,
    n2_phi_0: float, n2_phi_1: float, n2_phi_2: float, n2_phi_3: float,
    n2_theta_10: float, n2_theta_11: float, n2_theta_20: float, n2_theta_21: float,
    n2_theta_30: float, n2_theta_31: float,
) -> tuple[Array, ...]:  # fmt: skip
    """Write one shallow network fed into another as a single deep network.

    Return beta_0 (3, 1), Omega_0 (3, 1), beta_1 (3, 1), Omega_1 (3, 3), beta_2 (1, 1) and
    Omega_2 (1, 3): a ReLU network with two hidden layers that applies the n2_ network to the output
    of the n1_ network.
    """
    theta_1 = n1_theta_10, n1_theta_11, n1_theta_20, n1_theta_21, n1_theta_30, n1_theta_31
    theta_2 = n2_theta_10, n2_theta_11, n2_theta_20, n2_theta_21, n2_theta_30, n2_theta_31
    net_1 = matrix_form(n1_phi_0, n1_phi_1, n1_phi_2, n1_phi_3, *theta_1)
    net_2 = matrix_form(n2_phi_0, n2_phi_1, n2_phi_2, n2_phi_3, *theta_2)
    betas, Omegas = compose_networks([*net_1[::2]], [*net_1[1::2]], [*net_2[::2]], [*net_2[1::2]])
    return tuple(part for layer in zip(betas, Omegas, strict=True) for part in layer)


def random_parameters(D_i: int, D_1: int, D_2: int, D_3: int, D_o: int) -> tuple[Array, ...]:
    """Parameters of the correct shapes for a network with three hidden layers.

    It has D_i inputs, layers of D_1, D_2 and D_3 units, and D_o outputs. Return random arrays
    beta_0, Omega_0, beta_1, Omega_1, beta_2, Omega_2, beta_3, Omega_3. Each beta is a column.
    """
    rng = np.random.default_rng()
    layers = (D_i, D_1), (D_1, D_2), (D_2, D_3), (D_3, D_o)
    shapes = [shape for n_in, n_out in layers for shape in ((n_out, 1), (n_out, n_in))]
    return tuple(rng.normal(size=shape) for shape in shapes)
