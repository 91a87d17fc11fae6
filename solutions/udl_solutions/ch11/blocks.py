"""Residual blocks: the forward pass, the backward pass, and their effect on the variance."""

import numpy as np

from udl_solutions import Array


def residual_stack_forward(H: Array, betas: list[Array], Omegas: list[Array]) -> Array:
    """Run a batch through a stack of residual blocks.

    H has shape (D, I). betas and Omegas list the biases (D, 1) and weights (D, D) of the blocks.
    Each block in turn adds beta + Omega @ ReLU(H) to its input H. Return the output of the last
    block, shape (D, I).
    """
    for beta, Omega in zip(betas, Omegas, strict=True):
        H = H + beta + Omega @ np.maximum(H, 0)
    return H


def residual_block_backward(
    H: Array, Omega1: Array, Omega2: Array, dl_dout: Array
) -> tuple[Array, Array, Array]:
    """Pass a gradient back through a residual block with two layers.

    The block computes out = H + Omega2 @ ReLU(Omega1 @ ReLU(H)) from H (D, I), Omega1 (M, D) and
    Omega2 (D, M). dl_dout, shape (D, I), is the gradient of a loss with respect to out. Return the
    gradients of that loss (dl_dH, dl_dOmega1, dl_dOmega2), shaped like H, Omega1 and Omega2. Do not
    use a deep learning framework.
    """
    F = Omega1 @ np.maximum(H, 0)
    dl_dF = (Omega2.T @ dl_dout) * (F > 0)
    dl_dH = dl_dout + (Omega1.T @ dl_dF) * (H > 0)
    return dl_dH, dl_dF @ np.maximum(H, 0).T, dl_dout @ np.maximum(F, 0).T


def residual_stack_variances(
    variance: float, n_blocks: int, scale: float, normalized: bool
) -> list[float]:
    """Predict the variance after each block of a residual network at initialization.

    The input has this variance. Each block maps h to scale * (h + branch(h)), and the two terms are
    uncorrelated. With He initialization, a branch preserves the variance of its input. If
    `normalized`, each branch starts with a batch normalization, whose gamma is 1. Return a list of
    n_blocks variances, which does not include the variance of the input.
    """
    variances = []
    for _ in range(n_blocks):
        variance = scale**2 * (variance + (1 if normalized else variance))
        variances.append(variance)
    return variances
