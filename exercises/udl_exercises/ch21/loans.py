"""Notebook 21.1: bias mitigation."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from udl_grader import Advice, Case, Cells, Close, Exercise, Property, Rng, Worksheet, Wrong
from udl_solutions import Array
from udl_solutions.ch05.normal import normal_distribution
from udl_solutions.ch21 import loans as ref

SCORES = np.arange(-4, 4, 0.01)
BIN_TOLERANCE = 0.007
"""No score has a larger fraction of a group, so including or excluding the threshold passes."""
RATE_TOLERANCE = 0.05
"""The notebook gives each target rate to one decimal, so any rate that rounds to it passes."""
compute_loan_probability = ref.compute_probability_get_loan
RateFunction = Callable[..., list[float]]

worksheet = Worksheet(
    "21.1",
    "Bias mitigation",
    chapter="ch21",
    not_graded="The questions on one threshold for both populations.",
)


def compute_mixture_frequencies(*components: Sequence[float]) -> Array:
    """Return the number of people at each of `SCORES`, for a mixture of normal distributions.

    Each component is a number of people, their mean score and its standard deviation.
    """
    curves = (
        count * normal_distribution(SCORES, np.array(mu), sigma) for count, mu, sigma in components
    )
    return np.asarray(sum(curves))


POPULATIONS = Case(
    SCORES,
    compute_mixture_frequencies((480, -1.5, 0.8), (320, -2.5, 0.6)),
    compute_mixture_frequencies((200, 0.1, 1.5), (300, 0.7, 0.8)),
    compute_mixture_frequencies((120, 0.2, 0.8), (280, -0.1, 0.6)),
    compute_mixture_frequencies((390, 0.6, 1.2), (260, 1.6, 0.7)),
)


def generate_other_grid_cases(rng: Rng) -> Iterator[Case]:
    """Yield a case whose grid of scores differs from the notebook's."""
    yield Case(SCORES / 2 + 1, compute_mixture_frequencies((500, 0.5, 1.0)), 1.4025)


probability = Exercise(
    worksheet,
    compute_loan_probability,
    placeholder=0.5,
    checks=[
        Close(atol=BIN_TOLERANCE),
        Advice(
            Close(generate_other_grid_cases, atol=BIN_TOLERANCE),
            "The function works only for the notebook's grid of scores.",
        ),
    ],
    hints=[
        "The frequencies are counts, and do not sum to 1.",
        "Comparing credit_scores with the threshold gives a mask for frequencies.",
    ],
)
probability.equivalent("credit_scores >= threshold", because="they differ by one score at most")


@probability.cases
def generate_group_cases(rng: Rng) -> Iterator[Case]:
    """Yield frequencies and thresholds on the notebook's grid of scores.

    A rounded threshold is just above a grid point, so > and >= give the same diagnoses.
    """
    yield Case(SCORES, np.full(len(SCORES), 2.0), 2.0)
    yield Case(SCORES, POPULATIONS.args[2], 0.0)
    for low, high in (-2, -0.5), (0.5, 2):
        frequencies = compute_mixture_frequencies(
            *rng.uniform([200, -1.5, 0.8], [800, 1.5, 1.5], (2, 3))
        )
        yield Case(SCORES, frequencies, round(rng.uniform(low, high), 2))


@probability.mistake
def refusal_rate(scores: Array, frequencies: Array, threshold: float) -> float:
    """This is the probability of being refused. Loans are given for scores above the threshold."""
    return 1 - compute_loan_probability(scores, frequencies, threshold)


@probability.mistake
def not_normalized(scores: Array, frequencies: Array, threshold: float) -> Any:
    """This is the sum of the frequencies above the threshold. A probability is a fraction of the
    total."""
    return frequencies[scores > threshold].sum()


@probability.mistake
def area_not_normalized(scores: Array, frequencies: Array, threshold: float) -> Any:
    """This is the area under the curve above the threshold, which is a number of people.
    The whole curve's area is not 1, so divide by it."""
    return 0.01 * frequencies[scores > threshold].sum()


@probability.mistake
def divided_by_grid_size(scores: Array, frequencies: Array, threshold: float) -> Any:
    """The count is divided by the number of scores. Divide by the number of people."""
    return frequencies[scores > threshold].sum() / len(scores)


@probability.mistake
def share_of_scores(scores: Array, frequencies: Array, threshold: float) -> Any:
    """This is the fraction of the grid above the threshold. Weight each score by its frequency."""
    return np.mean(scores > threshold)


@probability.mistake
def threshold_as_index(scores: Array, frequencies: Array, threshold: float) -> Any:
    """The threshold is used as an index into the array. It is a score."""
    return frequencies[int(threshold) :].sum() / frequencies.sum()


@probability.mistake
def threshold_on_frequencies(scores: Array, frequencies: Array, threshold: float) -> Any:
    """The threshold is compared with the frequencies. It applies to the credit scores."""
    return compute_loan_probability(frequencies, frequencies, threshold)


def compute_loan_rates(taus: Sequence[float], scores: Array, *curves: Array) -> list[float]:
    """Return the fraction of each population whose score is above its threshold in `taus`."""
    population_frequencies = np.add(curves[::2], curves[1::2])
    return [
        compute_loan_probability(scores, *pair)
        for pair in zip(population_frequencies, taus, strict=True)
    ]


def compute_true_positive_rates(
    taus: Sequence[float], scores: Array, *curves: Array
) -> list[float]:
    """Return, for each population, the fraction of those who repay that get a loan."""
    return [
        compute_loan_probability(scores, *pair) for pair in zip(curves[1::2], taus, strict=True)
    ]


def get_other_rate_function(compute_rates: RateFunction) -> RateFunction:
    """Return whichever of the two rate functions is not `compute_rates`."""
    if compute_rates is compute_loan_rates:
        return compute_true_positive_rates
    return compute_loan_rates


def create_rate_check(
    compute_rates: RateFunction, rate_name: str, target: float, tolerance: float
) -> Property:
    """Return a check that the rates of both populations are within `tolerance` of `target`.

    It diagnoses a failure from the rates that the thresholds achieve instead.
    """
    compute_other_rates = get_other_rate_function(compute_rates)

    def is_near(values: Sequence[float], expected: float = target) -> bool:
        return np.allclose(values, expected, rtol=0, atol=tolerance)

    def require_target_rates(taus: list[float], *data: Array) -> None:
        if is_near(rates := compute_rates(taus, *data)):
            return
        mistake_matches = {
            "populations_swapped": is_near(compute_rates(taus[::-1], *data)),
            "other_rate_tuned": is_near(compute_other_rates(taus, *data)),
            "refusals_tuned": is_near(rates, 1 - target),
            "one_threshold": taus[0] == taus[1],
            "equal_at_another_rate": abs(rates[0] - rates[1]) <= tolerance,
            "one_population_tuned": is_near(rates[:1]) or is_near(rates[1:]),
        }
        raise Wrong(
            f"With tau0 = {taus[0]:g} and tau1 = {taus[1]:g}, the {rate_name} are "
            f"{rates[0]:.3f} and {rates[1]:.3f}. Expected both within {tolerance} of {target}.",
            mistake=next(filter(mistake_matches.get, mistake_matches), ""),
        )

    return Property(require_target_rates)


def add_threshold_exercise(
    reference: Callable[..., Any],
    compute_rates: RateFunction,
    rate_name: str,
    target: float,
    **options: Any,
) -> Exercise:
    """Add an exercise on tuning both thresholds to a `target` rate, and return it."""
    exercise = Exercise(
        worksheet,
        reference,
        lambda rng: [POPULATIONS],
        returns="tau0 tau1",
        checks=[
            create_rate_check(compute_rates, rate_name, target, RATE_TOLERANCE),
            Advice(
                create_rate_check(compute_rates, rate_name, target, 0.015),
                f"The {rate_name} could be closer to {target}.",
            ),
        ],
        hints=[
            "Each threshold affects only its own population, so tune one at a time.",
            f"Print the {rate_name} after each change. Lowering a threshold raises its rate.",
        ],
        **options,
    )

    def find_thresholds(compute_tuned_rates: RateFunction, *expected: float) -> list[float]:
        """Return the threshold for each population whose rate is closest to its `expected` one."""
        grid = SCORES[::4]
        rates = np.array([compute_tuned_rates([tau, tau], *POPULATIONS.args) for tau in grid])
        return list(grid[np.abs(rates - expected).argmin(axis=0)])

    @exercise.mistake
    def populations_swapped(*data: Array) -> Any:
        """Each threshold would be correct for the other population."""
        return reference(*data)[::-1]

    @exercise.mistake
    def other_rate_tuned(*data: Array) -> Any:
        """These thresholds bring the other rate to the target. The loan rate counts everyone in
        a population, and the true positive rate only those who repay."""
        return find_thresholds(get_other_rate_function(compute_rates), target, target)

    @exercise.mistake
    def refusals_tuned(*data: Array) -> Any:
        """The target is met by the fraction that is refused, not by the fraction that gets a
        loan."""
        return find_thresholds(compute_rates, 1 - target, 1 - target)

    @exercise.mistake
    def one_threshold(*data: Array) -> Any:
        """The thresholds are equal. The populations' scores differ, so each needs its own
        threshold."""
        return 0.0, 0.0

    @exercise.mistake
    def equal_at_another_rate(*data: Array) -> Any:
        """The two rates agree with each other, but not with the rate that the task asks for."""
        return find_thresholds(compute_rates, 0.7, 0.7)

    @exercise.mistake
    def one_population_tuned(*data: Array) -> Any:
        """One population meets the target. Keep its threshold, and tune the other."""
        return reference(*data)[0], 2.0

    return exercise


# Three cells set the same two variables. The first rates are printed, and the second only plotted.
add_threshold_exercise(
    ref.demographic_parity_thresholds,
    compute_loan_rates,
    "loan rates",
    target=0.6,
    placeholder=lambda *_: (0.3, -0.1),
    cells=Cells(after="def plot_roc", before=["pr_get_loan_p1 =", "plot_roc("], or_later=True),
)
add_threshold_exercise(
    ref.equal_opportunity_thresholds,
    compute_true_positive_rates,
    "true positive rates",
    target=0.8,
    placeholder=lambda *_: (-0.1, -0.7),
    cells=Cells(after=["def plot_roc", "tau1 =", "tau1"]),
)
