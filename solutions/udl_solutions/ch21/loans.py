"""Notebook 21.1: a threshold on the credit score for each of two populations."""

import numpy as np

from udl_solutions import Array


def compute_probability_get_loan(
    credit_scores: Array, frequencies: Array, threshold: float
) -> float:
    """The probability that a member of a group is given a loan.

    credit_scores is an increasing grid, and frequencies is the number of members with each score.
    Both have shape (N,). Return the fraction of the members whose score is above the threshold.
    """
    return float(frequencies[credit_scores > threshold].sum() / frequencies.sum())


def demographic_parity_thresholds(
    credit_scores: Array, defaulted_0: Array, repaid_0: Array, defaulted_1: Array, repaid_1: Array
) -> tuple[float, float]:
    """Thresholds that give loans to 60% of each population.

    credit_scores is an increasing grid, shape (N,). The other arrays count the people at each score
    who defaulted and who repaid, in populations 0 and 1. A score above the threshold gets a loan.
    Return tau0 and tau1. Each rate may differ from the target by up to 0.05.
    """
    return (
        _find_threshold(credit_scores, defaulted_0 + repaid_0, 0.6),
        _find_threshold(credit_scores, defaulted_1 + repaid_1, 0.6),
    )


def equal_opportunity_thresholds(
    credit_scores: Array, defaulted_0: Array, repaid_0: Array, defaulted_1: Array, repaid_1: Array
) -> tuple[float, float]:
    """Thresholds that give each population a true positive rate of 0.8.

    That is the fraction of those who repay that get a loan. credit_scores is an increasing grid,
    shape (N,). The other arrays count the people at each score who defaulted and who repaid, in
    populations 0 and 1. A score above the threshold gets a loan. Return tau0 and tau1. Each rate
    may differ from the target by up to 0.05.
    """
    return (
        _find_threshold(credit_scores, repaid_0, 0.8),
        _find_threshold(credit_scores, repaid_1, 0.8),
    )


def _find_threshold(credit_scores: Array, frequencies: Array, rate: float) -> float:
    """Return the score above which a fraction `rate` of the people lie."""
    refusal_rates = np.cumsum(frequencies) / frequencies.sum()
    return float(np.interp(1 - rate, refusal_rates, credit_scores))
