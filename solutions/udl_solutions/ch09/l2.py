"""Notebook 9.1: a penalty on the distance of the Gabor model's parameters from (0, 12.5)."""

from udl_solutions import Array


def compute_reg_term(phi0: float, phi1: float) -> float:
    """The L2 penalty on the Gabor model's two parameters.

    Return the squared distance of the point (phi0, phi1) from (0, 12.5), without the factor lambda.
    """
    return phi0**2 + (phi1 - 12.5) ** 2


def dregdphi0(phi: Array, lambda_: float) -> float:
    """The derivative of the weighted penalty with respect to phi[0].

    phi has shape (2,). The weighted penalty is lambda_ times the squared distance of phi from
    (0, 12.5). Return a number.
    """
    return float(2 * lambda_ * phi[0])


def dregdphi1(phi: Array, lambda_: float) -> float:
    """The derivative of the weighted penalty with respect to phi[1].

    phi has shape (2,). The weighted penalty is lambda_ times the squared distance of phi from
    (0, 12.5). Return a number.
    """
    return float(2 * lambda_ * (phi[1] - 12.5))
