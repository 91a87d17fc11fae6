"""Random ReLU networks whose numerical gradients are reliable and expose masking errors."""

import itertools
from collections.abc import Sequence

import numpy as np

from udl_exercises.shared.random_inputs import draw_network
from udl_grader import Rng
from udl_solutions import Array
from udl_solutions.ch04.deep import Network


def sample_mixed_activation_network(rng: Rng, X: Array, widths: Sequence[int]) -> Network:
    """Return random biases and weights for layers of `widths` units, with input `X`.

    Every hidden layer has both active and inactive units on `X`. No pre-activation is near zero,
    where the ReLU is not differentiable.
    """
    betas, Omegas, H = [], [], X
    for sizes in itertools.pairwise([len(X), *widths]):
        while True:
            (beta,), (Omega,) = draw_network(rng, sizes)
            F = beta + Omega @ H
            if np.abs(F).min() > 0.05 and (len(F) == 1 or 0.3 < np.mean(F > 0) < 1):
                break
        betas.append(beta)
        Omegas.append(Omega)
        H = F.clip(0)
    return betas, Omegas
