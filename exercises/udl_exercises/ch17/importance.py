"""Notebook 17.3: importance sampling."""

from typing import Any

import numpy as np

from udl_exercises.ch17.estimates import EstimateCheck
from udl_grader import Exercise, Worksheet
from udl_solutions import Array
from udl_solutions.ch17 import importance as ref
from udl_solutions.ch17.densities import normal
from udl_solutions.ch17.importance import f, f2, q_y

worksheet = Worksheet(
    "17.3",
    "Importance sampling",
    chapter="ch17",
    not_graded="Explaining why the estimates for the second function vary more.",
)

plain_check = EstimateCheck(f)
plain_estimate = Exercise(
    worksheet,
    ref.compute_expectation,
    plain_check.generate_cases,
    equation="17.22",
    placeholder=0,
    provided={"f": f, "pr_y": lambda y: normal(y)},
    checks=[plain_check],
    hints=[
        "Draw y from the distribution that the expectation is over.",
        "Likely values of y are sampled more often, so the average needs no weights.",
    ],
)


@plain_estimate.mistake
def density_counted_twice(n_samples: int) -> Any:
    """You weight each sample by Pr(y). Sampling from Pr(y) already accounts for that density."""
    y = np.random.normal(size=n_samples)
    return np.mean(f(y) * normal(y))


@plain_estimate.mistake
def f_of_the_average(n_samples: int) -> Any:
    """This is f of the average sample. For a nonlinear f, that is not the average of f."""
    return f(np.random.normal(size=n_samples).mean())


@plain_estimate.mistake
def uniform_draws(n_samples: int) -> Any:
    """Your y is uniform between 0 and 1. It should be standard normal."""
    return f(np.random.random(n_samples)).mean()


@plain_estimate.mistake
def not_averaged(n_samples: int) -> float:
    """The result grows with n_samples. An expectation is estimated by an average, not a sum."""
    return ref.compute_expectation(n_samples) * n_samples


def compute_weights(y: Array) -> Array:
    """Return the importance weight Pr(y) / q(y) of each sample."""
    ratio: Array = normal(y) / q_y(y)
    return ratio


def sample_from_q(n_samples: int) -> Array:
    return np.random.normal(3, 1, n_samples)


weighted_check = EstimateCheck(lambda epsilon: f2(3 + epsilon) * compute_weights(3 + epsilon))
weighted_estimate = Exercise(
    worksheet,
    ref.compute_expectation2b,
    weighted_check.generate_cases,
    equation="17.28",
    placeholder=0,
    provided={"f2": f2, "q_y": q_y},
    checks=[weighted_check],
    hints=[
        "Draw y from q, where f2 is large, and not from Pr(y).",
        "If q samples a y more often than Pr(y) would, reduce its weight in that proportion.",
    ],
)


@weighted_estimate.variant_before("2024-02-23")
def estimate_first_function(n_samples: int) -> Any:
    """Your copy of the notebook says to compute f[y], and that instruction is wrong. This part is
    about f2, which is the function that q was chosen for."""
    return first_function(n_samples)


weighted_check.variant_terms[estimate_first_function] = lambda epsilon: (
    f(3 + epsilon) * compute_weights(3 + epsilon)
)


@weighted_estimate.mistake
def weights_left_out(n_samples: int) -> Any:
    """This is the expectation under q. Weight each sample to convert it to the expectation under
    Pr(y)."""
    return f2(sample_from_q(n_samples)).mean()


@weighted_estimate.mistake
def weights_inverted(n_samples: int) -> Any:
    """Your weights are inverted. A y that q samples too often should have a smaller weight."""
    y = sample_from_q(n_samples)
    return np.mean(f2(y) / compute_weights(y))


@weighted_estimate.mistake
def not_divided_by_q(n_samples: int) -> Any:
    """You weight by Pr(y) alone. The weight must also cancel q, from which y was drawn."""
    y = sample_from_q(n_samples)
    return np.mean(f2(y) * normal(y))


@weighted_estimate.mistake
def weighted_but_drawn_from_pr(n_samples: int) -> Any:
    """Your y is still standard normal. The weights are correct only for samples from q."""
    y = np.random.normal(size=n_samples)
    return np.mean(f2(y) * compute_weights(y))


@weighted_estimate.mistake
def density_for_draws(n_samples: int) -> Any:
    """You use q_y of a standard normal sample as y. q_y returns a density. It does not sample from
    q."""
    y = q_y(np.random.normal(size=n_samples))
    return np.mean(f2(y) * compute_weights(y))


@weighted_estimate.mistake
def plain_sampling(n_samples: int) -> Any:
    """This is plain sampling from Pr(y). Its mean is correct, but few of its samples are where f2
    is large, so its variance is far higher. Sample from q, and weight the samples."""
    return f2(np.random.normal(size=n_samples)).mean()


@weighted_estimate.mistake
def first_function(n_samples: int) -> Any:
    """You estimate the expectation of f, which has nearly the same value. This task asks for the
    expectation of f2."""
    y = sample_from_q(n_samples)
    return np.mean(f(y) * compute_weights(y))


@weighted_estimate.mistake
def divided_by_the_weights(n_samples: int) -> Any:
    """You divide by the sum of the weights, which is biased and, here, very noisy. Both densities
    are normalized, so a plain average of the weighted values is sufficient."""
    y = sample_from_q(n_samples)
    return np.average(f2(y), weights=compute_weights(y))


@weighted_estimate.mistake
def averaged_apart(n_samples: int) -> Any:
    """This is the average of f2 times the average weight. Multiplying a column vector by a
    one-dimensional array has the same effect. Each sample has its own weight."""
    y = sample_from_q(n_samples)
    return f2(y).mean() * compute_weights(y).mean()
