"""Notebook 17.1: latent variable models."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch17.latent_sampler import add_sampler_exercise
from udl_exercises.shared.fallback_check import CloseWithFallback
from udl_grader import (
    Case,
    Cells,
    Close,
    Either,
    Exercise,
    Property,
    Rng,
    Trial,
    Worksheet,
    array,
    items,
    require,
)
from udl_solutions import Array
from udl_solutions.ch17 import latent as ref
from udl_solutions.ch17.densities import normal
from udl_solutions.ch17.latent import SIGMA_SQ, STEP, Z, compute_likelihood, f

RTOL = 5e-3
"""Allows the trapezoidal rule, and a grid that includes slightly more of the tails."""
X1_VALUES, X2_VALUES = np.arange(-0.5, 2.5, STEP), np.arange(-1.5, 1.5, STEP)
"""The axes of the notebook's mesh."""
REQUIRED_PACKAGES = ["scipy"]
"""The notebook's helpers import SciPy, and that import must not count toward the time limit."""

worksheet = Worksheet(
    "17.1",
    "Latent variable models",
    chapter="ch17",
    not_graded="Experimenting with the likelihood at different values of z.",
)


class NonScalarLatentError(ValueError):
    """`get_likelihood` was called with several values of z."""


def get_likelihood(x1_mesh: Array, x2_mesh: Array, z_val: Any) -> Any:
    """Return Pr(x1, x2 | z) for a single z, without axes of length one, as the notebook does."""
    if np.size(z_val) != 1:
        raise NonScalarLatentError(f"z_val has {np.size(z_val)} values, expected a single number")
    return np.squeeze(compute_likelihood(x1_mesh, x2_mesh, z_val))[()]


def get_prior(z: Array) -> Any:
    """Return Pr(z), without axes of length one, as the notebook does."""
    return np.squeeze(normal(z))[()]


def all_z_at_once(x1: Array, x2: Array) -> Any:
    """You pass the whole grid of z to get_likelihood. It takes one value of z at a time."""
    return get_likelihood(x1, x2, Z)


def diagnose_non_scalar_z(trial: Trial) -> str:
    """Return `all_z_at_once` if `get_likelihood` rejected an array of z."""
    fault = trial.current and trial.current.outcome.fault
    if not fault:
        return ""
    # A worker reports the exception type of a provided function inside the fault's message.
    is_from_grader = NonScalarLatentError.__name__ in f"{fault.kind}: {fault.message}"
    # The notebook's own get_likelihood calls SciPy, which raises a plain ValueError.
    is_from_scipy = "vector of length 1200" in fault.message
    return all_z_at_once.__name__ if is_from_grader or is_from_scipy else ""


def generate_full_mesh_cases(rng: Rng) -> list[Case]:
    """Return a case with the notebook's 300 by 300 mesh.

    It takes seconds, so it is used only for answers that hard-code the size of the mesh.
    """
    return [Case(*np.meshgrid(X1_VALUES, X2_VALUES))]


marginal = Exercise(
    worksheet,
    ref.pr_x1_x2,
    equation="17.7",
    returns="pr_x1_x2",
    placeholder=0,
    cells=Cells(),
    requires=REQUIRED_PACKAGES,
    provided={
        "f": f,
        "sigma_sq": SIGMA_SQ,
        "get_likelihood": get_likelihood,
        "get_prior": get_prior,
    },
    checks=[
        CloseWithFallback(
            generate_full_mesh_cases,
            "Your code works only for a mesh of 300 by 300 points.",
            ["TypeError", "ValueError", "IndexError", NonScalarLatentError.__name__],
            rtol=RTOL,
            cause=diagnose_non_scalar_z,
        )
    ],
    hints=[
        "Loop over the values of z, and keep a running total in the shape of the mesh.",
        "Each z adds its likelihood, weighted by its prior density and by the width of its step.",
    ],
)


@marginal.cases
def generate_mesh_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*np.meshgrid([0.25, 0.75, 1.25], [-0.9, 0.9]))
    x1, x2 = np.arange(3) * 0.5 + rng.uniform(0.1, 0.3), np.arange(4) * 0.6 - rng.uniform(0.8, 1)
    yield Case(*np.meshgrid(x1, x2))


@marginal.variant
def normalize_on_notebook_mesh(x1_mesh: Array, x2_mesh: Array) -> Any:
    """Normalizing the result is not needed, and is correct only on a mesh like the notebook's."""
    return sums_to_one(x1_mesh, x2_mesh) / STEP**2


@marginal.variant
def normalize_on_given_mesh(x1_mesh: Array, x2_mesh: Array) -> Any:
    """Normalizing the result is not needed, and is correct only on a fine mesh that covers the
    whole distribution."""
    area = (x1_mesh[0, 1] - x1_mesh[0, 0]) * (x2_mesh[1, 0] - x2_mesh[0, 0])
    return sums_to_one(x1_mesh, x2_mesh) / area


@marginal.variant
def rebuild_notebook_mesh(x1_mesh: Array, x2_mesh: Array) -> Any:
    """Your code builds the notebook's mesh again. Use x1_mesh and x2_mesh to support any mesh."""
    mean_1, mean_2 = f(Z)
    x1_likelihoods = normal(X1_VALUES[:, None], mean_1, SIGMA_SQ)
    x2_likelihoods = normal(X2_VALUES[:, None], mean_2, SIGMA_SQ)
    return (x2_likelihoods * normal(Z) * STEP) @ x1_likelihoods.T


@marginal.variant_before("2025-08-26")
def divide_by_step(x1_mesh: Array, x2_mesh: Array) -> Array:
    """Your copy of the notebook says to divide by the step of 0.01, and that instruction is wrong.
    Multiply by the step: dividing makes the density 10,000 times too large."""
    return divided_by_the_step(x1_mesh, x2_mesh)


@marginal.mistake
def step_left_out(x1_mesh: Array, x2_mesh: Array) -> Array:
    """The density is 100 times too large. Each term represents an interval of z with width 0.01."""
    return ref.pr_x1_x2(x1_mesh, x2_mesh) / STEP


@marginal.mistake
def divided_by_the_step(x1_mesh: Array, x2_mesh: Array) -> Array:
    """The density is 10,000 times too large, as when the sum is divided by the step of 0.01. Each
    term represents an interval of that width, so multiply by the step."""
    return ref.pr_x1_x2(x1_mesh, x2_mesh) / STEP**2


@marginal.mistake
def last_term_only(x1_mesh: Array, x2_mesh: Array) -> Array:
    """The result is the term of the last z alone. Add each term to the running total."""
    term: Array = compute_likelihood(x1_mesh, x2_mesh, Z[-1]) * normal(Z[-1]) * STEP
    return term


@marginal.mistake
def prior_left_out(x1_mesh: Array, x2_mesh: Array) -> Any:
    """Every z has the same weight in your sum. Each should be weighted by its prior density."""
    rows = zip(x1_mesh[..., None], x2_mesh[..., None], strict=True)
    return np.array([compute_likelihood(x1, x2, Z).sum(axis=1) * STEP for x1, x2 in rows])


@marginal.mistake
def sums_to_one(x1_mesh: Array, x2_mesh: Array) -> Array:
    """Your entries sum to one over the mesh. A density integrates to one, so its values do not
    depend on the number of mesh points."""
    density = ref.pr_x1_x2(x1_mesh, x2_mesh)
    return density / float(density.sum())


@marginal.mistake
def shrunk_at_every_step(x1_mesh: Array, x2_mesh: Array) -> Any:
    """The running total is multiplied by 0.01 at every z, so the earlier terms become negligible.
    Multiply each term by 0.01 only once."""
    return sum(
        compute_likelihood(x1_mesh, x2_mesh, Z[-k]) * normal(Z[-k]) * STEP**k for k in range(1, 9)
    )


add_sampler_exercise(worksheet, REQUIRED_PACKAGES)


def require_posterior(result: Any, x1: float, x2: float) -> None:
    """Raise `Wrong` unless `result` is the posterior, as probabilities or as a density.

    Any evenly spaced grid is accepted if its range and resolution are close to the notebook's.
    """
    grid, values = items(result, ["z", "pr_z_given_x1_x2"])
    z = array(grid, [None])
    require(
        len(z) >= 100 and z[0] < -2.9 and z[-1] > 2.9,
        f"The grid z has {len(z)} points. Expected at least 100, covering -2.9 to 2.9.",
    )
    actual, joint = array(values, [len(z)]), compute_likelihood(x1, x2, z) * normal(z)
    accepted = [joint / joint.sum() / width for width in (1, z[1] - z[0])]
    require(
        any(np.abs(actual - expected).max() < RTOL * expected.max() for expected in accepted),
        "pr_z_given_x1_x2 differs from the posterior on the grid z.",
    )


posterior = Exercise(
    worksheet,
    ref.get_posterior,
    equation="17.19",
    returns="z pr_z_given_x1_x2",
    placeholder=lambda x1, x2: (Z, np.ones_like(Z)),
    requires=REQUIRED_PACKAGES,
    checks=[
        Either(
            Close(rtol=1e-3, squeeze=True, cause=diagnose_non_scalar_z),
            Property(require_posterior, raw=True),
        )
    ],
    hints=[
        "By Bayes' rule, the posterior is proportional to the likelihood times the prior.",
        "Compute that product for each z of the grid, at the one point (x1, x2).",
        "The denominator is the constant that makes the results sum to one.",
    ],
)


marginal.mistake(all_z_at_once)
posterior.mistake(all_z_at_once)


@posterior.cases
def generate_observation_cases(rng: Rng) -> Iterator[Case]:
    """Yield points of the notebook's mesh, so that an answer may look up their likelihood there."""
    yield Case(0.9, -0.9)
    yield Case(round(rng.uniform(0.2, 0.7), 2), round(rng.uniform(0.1, 0.9), 2))


@posterior.variant
def compute_posterior_density(x1: float, x2: float) -> Any:
    return Z, ref.get_posterior(x1, x2)[1] / STEP


@posterior.mistake
def likelihood_alone(x1: float, x2: float) -> Any:
    """This is the normalized likelihood. The posterior weights it by the prior over z."""
    likelihoods = compute_likelihood(x1, x2, Z)
    return Z, likelihoods / likelihoods.sum()


@posterior.mistake
def not_normalized(x1: float, x2: float) -> Any:
    """This is the numerator of Bayes' rule. Normalize it over z."""
    return Z, compute_likelihood(x1, x2, Z) * normal(Z)


@posterior.mistake
def step_for_normalizer(x1: float, x2: float) -> Any:
    """The values are proportional to the posterior, but they sum to Pr(x1, x2), and not to one."""
    return Z, compute_likelihood(x1, x2, Z) * normal(Z) * STEP


@posterior.mistake
def peak_of_one(x1: float, x2: float) -> Any:
    """The values are proportional to the posterior, but their maximum is one. Their sum should be
    one."""
    probabilities = ref.get_posterior(x1, x2)[1]
    return Z, probabilities / probabilities.max()


@posterior.mistake
def prior_alone(x1: float, x2: float) -> Any:
    """This is the prior, for every point. The likelihood of (x1, x2) must vary with z."""
    return Z, normal(Z) / normal(Z).sum()
