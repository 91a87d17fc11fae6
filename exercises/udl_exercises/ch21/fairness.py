"""Exercises on measuring fairness from individual decisions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch21 import fairness as ref

worksheet = Worksheet("21.fairness", "Measuring fairness", chapter="ch21")


def create_decision_case(rng: Rng, *group_rates: tuple[float, float]) -> Case:
    """Return a case of shuffled outcomes, decisions and groups of random sizes.

    Each of `group_rates` holds the approximate true and false positive rates of one group.
    """
    examples = [
        (y, int(index < rate * count), group)
        for group, rates in enumerate(group_rates)
        for y, rate, count in zip((1, 0), rates, rng.integers(10, 25, 2), strict=True)
        for index in range(count)
    ]
    return Case(*rng.permutation(examples).T)


def generate_decision_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases whose largest gap varies in its rate, its sign and its pair of groups."""
    y, y_hat = np.array([1, 1, 0, 0, 1, 0, 0, 0]), np.array([1, 0, 0, 0, 1, 1, 1, 0])
    yield Case(y, y_hat, np.repeat([0, 1], 4))
    yield create_decision_case(rng, (0.9, 0.4), (0.4, 0.2))
    yield create_decision_case(rng, (0.7, 0.3), (0.85, 0.7), (0.6, 0.05))


rates = Exercise(
    worksheet,
    ref.group_error_rates,
    generate_decision_cases,
    returns="true_positive false_positive",
    hints=[
        "Each rate is the mean of y_hat over some of the examples.",
        "Combine two conditions with &, and put parentheses around each.",
    ],
)


@rates.mistake
def conditioned_on_decision(y: Array, y_hat: Array, group: Array) -> Any:
    """These are fractions of the people with y_hat = 1. The rates should be fractions of the people
    with each y."""
    precision = ref.group_error_rates(y_hat, y, group)[0]
    return precision, 1 - precision


@rates.mistake
def share_of_the_group(y: Array, y_hat: Array, group: Array) -> Any:
    """The counts are divided by the size of the whole group. Divide by the number of its members
    with that y."""
    return tuple(np.bincount(group, y_hat * mask) / np.bincount(group) for mask in (y, 1 - y))


@rates.mistake
def false_negatives(y: Array, y_hat: Array, group: Array) -> Any:
    """The second rate is that of false negatives. False positives have y = 0 and y_hat = 1."""
    true_positive = ref.group_error_rates(y, y_hat, group)[0]
    return true_positive, 1 - true_positive


@rates.mistake
def true_negatives(y: Array, y_hat: Array, group: Array) -> Any:
    """The second rate is that of true negatives. False positives have y = 0 and y_hat = 1."""
    true_positive, false_positive = ref.group_error_rates(y, y_hat, group)
    return true_positive, 1 - false_positive


parity = Exercise(
    worksheet,
    ref.demographic_parity_gap,
    lambda rng: (Case(*case.args[1:]) for case in generate_decision_cases(rng)),
    hints=[
        "The groups differ in size, so compare fractions.",
        "There may be more than two groups.",
    ],
)


@parity.mistake
def counts_compared(y_hat: Array, group: Array) -> Any:
    """This compares the numbers of positive decisions. Divide each by the size of its group."""
    return np.ptp(np.bincount(group, y_hat))


@parity.mistake
def share_of_everyone(y_hat: Array, group: Array) -> Any:
    """Each count is divided by the number of examples. Divide by the size of its own group."""
    return np.ptp(np.bincount(group, y_hat)) / len(group)


@parity.mistake
def two_groups_only(y_hat: Array, group: Array) -> float:
    """Only groups 0 and 1 are compared, but there may be more groups."""
    return ref.demographic_parity_gap(y_hat[group < 2], group[group < 2])


equalized_odds = Exercise(
    worksheet,
    ref.equalized_odds_gap,
    generate_decision_cases,
    hints=[
        "group_error_rates gives both rates for each group.",
        "Compute the range of each rate over the groups, and return the larger range.",
    ],
)


@equalized_odds.mistake
def true_positives_only(*args: Array) -> Any:
    """This is the gap in true positive rates, which measures equal opportunity.
    Equality of odds covers the false positive rates too."""
    return np.ptp(ref.group_error_rates(*args)[0])


@equalized_odds.mistake
def gaps_added(*args: Array) -> Any:
    """The two gaps are added. Return the larger."""
    return np.ptp(ref.group_error_rates(*args), axis=1).sum()


@equalized_odds.mistake
def gaps_averaged(*args: Array) -> Any:
    """The two gaps are averaged. Return the larger."""
    return gaps_added(*args) / 2


@equalized_odds.mistake
def first_two_groups(y: Array, y_hat: Array, group: Array) -> float:
    """Only groups 0 and 1 are compared, but there may be more groups."""
    return ref.equalized_odds_gap(y[group < 2], y_hat[group < 2], group[group < 2])


area = Exercise(
    worksheet,
    ref.area_under_roc,
    hints=[
        "No curve is needed: compare every positive example with every negative one.",
        "Count the pairs in which the positive example scores higher, add half the ties, and "
        "divide by the number of pairs.",
    ],
)


@area.cases
def generate_score_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([0.1, 0.4, 0.3, 0.8]), np.array([0, 0, 1, 1]))
    yield Case(np.array([2.0, 2.0, 2.0, 3.0, 2.0]), np.array([0, 1, 0, 1, 0]))
    yield Case(np.array([0.9, 0.2, 0.5, 0.7]), np.array([0, 1, 0, 1]))
    y = rng.permutation(np.repeat([0, 1], [25, 14]))
    yield Case(rng.normal(y).round(1), y)


def _compute_tied_fraction(scores: Array, y: Array) -> float:
    """Return the fraction of the pairs of a positive and a negative example with equal scores."""
    return float(np.equal.outer(scores[y == 1], scores[y == 0]).mean())


@area.mistake
def ties_lost(scores: Array, y: Array) -> float:
    """A tie counts as 0 in your result. It should count as one half."""
    return ref.area_under_roc(scores, y) - _compute_tied_fraction(scores, y) / 2


@area.mistake
def ties_won(scores: Array, y: Array) -> float:
    """A tie counts as 1 in your result. It should count as one half."""
    return ref.area_under_roc(scores, y) + _compute_tied_fraction(scores, y) / 2


@area.mistake
def ties_broken_by_order(scores: Array, y: Array) -> float:
    """Equal scores are ranked by their index in the array. Each tie should count as one half."""
    return ref.area_under_roc(scores.argsort(kind="stable").argsort(), y)


@area.mistake
def area_above(scores: Array, y: Array) -> float:
    """This is the area above the curve. The examples with y = 1 should score higher."""
    return 1 - ref.area_under_roc(scores, y)
