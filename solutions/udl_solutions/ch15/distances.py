"""Distances between the distributions of generated and real data."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch05.losses import kl_divergence


def forward_and_reverse_kl(p: Array, q: Array) -> tuple[float, float]:
    """The Kullback-Leibler divergence of two histograms, in both directions.

    p and q have shape (K,), sum to 1, and may have empty bins. KL[p || q] is the sum of p log(p /
    q), with natural logarithms. A bin where p is zero contributes 0, and a bin where only q is zero
    makes the divergence infinite. Return forward, reverse: KL[p || q] and KL[q || p].
    """
    with np.errstate(divide="ignore"):
        return kl_divergence(p, q), kl_divergence(q, p)


def jensen_shannon_of_histograms(p: Array, q: Array) -> float:
    """The Jensen-Shannon divergence of two histograms.

    p and q have shape (K,), sum to 1, and may have empty bins. With m = (p + q) / 2, return the
    mean of KL[p || m] and KL[q || m]. KL[p || m] is the sum of p log(p / m) over the bins where p
    is above zero, with natural logarithms.
    """
    mixture = (p + q) / 2
    return (kl_divergence(p, mixture) + kl_divergence(q, mixture)) / 2


def wasserstein_of_histograms(p: Array, q: Array) -> float:
    """The Wasserstein distance between two histograms on a line, with no linear program.

    p and q have shape (K,) and sum to 1. Moving a unit of mass from bin i to bin j costs |i - j|.
    Return the least total cost of transforming p into q.
    """
    return float(np.abs(np.cumsum(p - q)).sum())


def optimal_discriminator_output(p_real: Array, p_syn: Array) -> Array:
    """The probability of being real that the best discriminator gives to each bin.

    p_real and p_syn have shape (K,), and are the distributions of real and generated data. An
    example is equally likely to come from either. Return, with shape (K,), the probability that an
    example in each bin is real. Where both bins are empty, return 0.5.
    """
    total = p_real + p_syn
    probabilities: Array = np.divide(p_real, total, out=np.full_like(total, 0.5), where=total > 0)
    return probabilities
