"""Measures of fairness, from a record of individual decisions."""

import numpy as np

from udl_solutions import Array


def group_error_rates(y: Array, y_hat: Array, group: Array) -> tuple[Array, Array]:
    """The true and false positive rates of each group.

    All three are integer arrays of shape (N,). The outcomes y and the decisions y_hat are 0 or 1.
    group runs from 0 to G - 1, and every group has both outcomes. Return Pr(y_hat = 1 | y = 1)
    and Pr(y_hat = 1 | y = 0) within each group, as two arrays of shape (G,).
    """
    is_positive = y.astype(bool)
    return (
        _compute_positive_rates(y_hat[is_positive], group[is_positive]),
        _compute_positive_rates(y_hat[~is_positive], group[~is_positive]),
    )


def demographic_parity_gap(y_hat: Array, group: Array) -> float:
    """How far decisions are from demographic parity.

    Both are integer arrays of shape (N,). The decisions y_hat are 0 or 1, and group runs from 0 to
    G - 1, with no group empty. Compute the fraction of each group that has y_hat = 1, and return
    the largest fraction minus the smallest.
    """
    return float(np.ptp(_compute_positive_rates(y_hat, group)))


def equalized_odds_gap(y: Array, y_hat: Array, group: Array) -> float:
    """How far decisions are from equality of odds.

    All three are integer arrays of shape (N,). The outcomes y and the decisions y_hat are 0 or 1.
    group runs from 0 to G - 1, and every group has both outcomes. Return the largest difference
    between any two groups in either the true positive rate or the false positive rate.
    """
    true_positive, false_positive = group_error_rates(y, y_hat, group)
    return float(max(np.ptp(true_positive), np.ptp(false_positive)))


def area_under_roc(scores: Array, y: Array) -> float:
    """The area under the ROC curve.

    scores and the outcomes y, which are 0 or 1, have shape (N,), and both outcomes occur. The area
    is the probability that a random example with y = 1 scores higher than a random one with y = 0,
    where a tie counts as one half.
    """
    is_positive = y.astype(bool)
    margins = np.subtract.outer(scores[is_positive], scores[~is_positive])
    return float(np.mean(np.heaviside(margins, 0.5)))


def _compute_positive_rates(y_hat: Array, group: Array) -> Array:
    """Return the fraction of each group that has y_hat = 1."""
    return np.asarray(np.bincount(group, y_hat) / np.bincount(group))
