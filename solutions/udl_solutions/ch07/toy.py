"""Notebook 7.1: backpropagation through a chain of scalars."""

import numpy as np

# fmt: off

def toy_forward_pass(
    x: float, y: float,
    beta0: float, beta1: float, beta2: float, beta3: float,
    omega0: float, omega1: float, omega2: float, omega3: float,
) -> tuple[float, ...]:
    """The forward pass of the toy model.

    Every argument is a number. f0 is beta0 + omega0 * x, and each later fk is betak + omegak * hk.
    h1 is the sine of f0, h2 the exponential of f1, and h3 the cosine of f2. The loss l_i is the
    squared difference of f3 and y. Return (f0, h1, f1, h2, f2, h3, f3, l_i).
    """
    f0 = beta0 + omega0 * x
    h1 = np.sin(f0)
    f1 = beta1 + omega1 * h1
    h2 = np.exp(f1)
    f2 = beta2 + omega2 * h2
    h3 = np.cos(f2)
    f3 = beta3 + omega3 * h3
    return f0, h1, f1, h2, f2, h3, f3, (f3 - y) ** 2


def toy_backward_pass(
    x: float, y: float,
    beta0: float, beta1: float, beta2: float, beta3: float,
    omega0: float, omega1: float, omega2: float, omega3: float,
    f0: float, h1: float, f1: float, h2: float, f2: float, h3: float, f3: float, l_i: float,
) -> tuple[float, ...]:
    """The derivatives of the toy model's loss with respect to its intermediate values.

    The arguments are the inputs and results of the forward pass, and you will not need them all. In
    the forward pass, fk = betak + omegak * hk, h1 = sin(f0), h2 = exp(f1), h3 = cos(f2) and
    l_i = (f3 - y) ** 2. Return (dldf3, dldh3, dldf2, dldh2, dldf1, dldh1, dldf0).
    """
    dldf3 = 2 * (f3 - y)
    dldh3 = dldf3 * omega3
    dldf2 = dldh3 * -np.sin(f2)
    dldh2 = dldf2 * omega2
    dldf1 = dldh2 * np.exp(f1)
    dldh1 = dldf1 * omega1
    dldf0 = dldh1 * np.cos(f0)
    return dldf3, dldh3, dldf2, dldh2, dldf1, dldh1, dldf0


def toy_parameter_derivatives(
    x: float, y: float,
    beta0: float, beta1: float, beta2: float, beta3: float,
    omega0: float, omega1: float, omega2: float, omega3: float,
    f0: float, h1: float, f1: float, h2: float, f2: float, h3: float, f3: float, l_i: float,
    dldf3: float, dldh3: float, dldf2: float, dldh2: float, dldf1: float, dldh1: float,
    dldf0: float,
) -> tuple[float, ...]:
    """The derivatives of the toy model's loss with respect to its parameters.

    The arguments are the inputs and results of both passes, and you will not need them all. In the
    forward pass, f0 = beta0 + omega0 * x, and each later fk = betak + omegak * hk. Return
    (dldbeta3, dldomega3, dldbeta2, dldomega2, dldbeta1, dldomega1, dldbeta0, dldomega0).
    """
    return dldf3, dldf3 * h3, dldf2, dldf2 * h2, dldf1, dldf1 * h1, dldf0, dldf0 * x
