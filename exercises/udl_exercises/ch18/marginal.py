"""Notebook 18.1: the marginal distribution."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from udl_exercises.ch18.encoder import worksheet as worksheet
from udl_exercises.ch18.noise import BETA
from udl_exercises.shared.fallback_check import CloseWithFallback
from udl_grader import Case, Exercise, Rng
from udl_solutions import Array
from udl_solutions.ch05.normal import normal_distribution
from udl_solutions.ch18 import encoder as ref


def generate_density(rng: Rng, point_count: int) -> tuple[Array, Array]:
    """Return a grid and an asymmetric density on it.

    The density is almost zero at both ends, so that all numerical integration rules agree.
    """
    grid = 0.01 * (np.arange(point_count) - point_count // 2 + rng.integers(3, 9))
    unnormalized = np.hanning(point_count) * np.linspace(1, rng.uniform(3, 6), point_count) + 2e-4
    return grid, unnormalized / (0.01 * unnormalized.sum())


def create_case(grid: Array, density: Array, t: int, beta: float) -> Case:
    """Return a case that also provides `density` as the global `true_dist`.

    The notebook's text asks for weights from the true distribution, so an answer may read it.
    """
    true_dist = SimpleNamespace(pdf=lambda x: np.interp(x, grid, density))
    return Case(grid, density, t, beta, globals={"true_dist": true_dist})


def generate_full_grid_cases(rng: Rng) -> Iterator[Case]:
    """Yield a case with the notebook's grid.

    A nested loop takes seconds on it, so it is used only for answers that hard-code the grid or
    read the global `x_vals`.
    """
    _, density = generate_density(rng, 600)
    yield create_case(np.arange(-3, 3, 0.01), density, 20, BETA)


marginal = Exercise(
    worksheet,
    ref.diffusion_marginal,
    equation="18.10",
    placeholder=lambda grid, density, t, beta: density if t == 0 else np.zeros_like(density),
    provided={"norm_pdf": normal_distribution},
    supplied=["true_dist"],
    checks=[
        CloseWithFallback(
            generate_full_grid_cases,
            "The function works only for the notebook's grid of 600 points.",
            ["IndexError", "ValueError"],
            rtol=1e-5,
        )
    ],
    hints=[
        "Each grid point x has a kernel, which is a normal density over the whole grid.",
        "The probability of a bin is its density times its width.",
    ],
)


@marginal.cases
def generate_density_cases(rng: Rng) -> Iterator[Case]:
    yield create_case(
        np.array([0.98, 0.99, 1.0, 1.01, 1.02]), np.array([0.0, 20, 30, 50, 0]), 2, 0.1
    )
    for t, beta in (0, BETA), (1, BETA), (int(rng.integers(20, 100)), rng.uniform(0.01, 0.02)):
        yield create_case(*generate_density(rng, 40), t, beta)


@marginal.variant
def compute_renormalized(grid: Array, density: Array, t: int, beta: float) -> Any:
    """The function rescales the result to unit area, which hides any probability mass outside the
    grid."""
    result = ref.diffusion_marginal(grid, density, t, beta)
    return result / (0.01 * result.sum())


@marginal.variant_before("2024-03-04")
def compute_with_bin_width_twice(grid: Array, density: Array, t: int, beta: float) -> Array:
    """Your copy of the notebook says to apply the bin width twice, and that instruction is wrong.
    Apply it only once: the second factor makes the density 100 times too small."""
    return bin_width_twice(grid, density, t, beta)


@marginal.mistake
def bin_width_twice(grid: Array, density: Array, t: int, beta: float) -> Array:
    """The result is 100 times too small. Multiply by the bin width of 0.01 only once."""
    return ref.diffusion_marginal(grid, density, t, beta) * (0.01 if t else 1)


@marginal.mistake
def no_bin_width(grid: Array, density: Array, t: int, beta: float) -> Array:
    """The result is 100 times too large. A density becomes a probability only when it is
    multiplied by the width of its bin."""
    return ref.diffusion_marginal(grid, density, t, beta) * (100 if t else 1)


@marginal.mistake
def unweighted(grid: Array, density: Array, t: int, beta: float) -> Array:
    """Every kernel has the same weight. Weight each by the probability of its x."""
    return ref.diffusion_marginal(grid, np.ones_like(grid), t, beta) if t else density


@marginal.mistake
def weighted_at_z(grid: Array, density: Array, t: int, beta: float) -> Any:
    """The kernels are weighted by pr_x_true at the point where they are evaluated.
    Each needs one weight: the density at the x that it starts from."""
    return unweighted(grid, density, t, beta) * density if t else density


@marginal.mistake
def last_kernel_only(grid: Array, density: Array, t: int, beta: float) -> Array:
    """Only the kernel of the last x is in the result. Add each kernel to the running total."""
    return ref.diffusion_marginal(grid, density * (grid == grid[-1]), t, beta) if t else density


@marginal.mistake
def summed_over_z(grid: Array, density: Array, t: int, beta: float) -> Any:
    """Each entry sums one kernel over the grid. It should sum all kernels at one point."""
    means, deviation = ref.diffusion_kernel(grid, t, beta)
    areas = 0.01 * normal_distribution(grid[:, None], means, deviation).sum(axis=0)
    return density * areas if t else density


@marginal.mistake
def variance_as_width(grid: Array, density: Array, t: int, beta: float) -> Any:
    """The normal density is given the kernel's variance, but it takes a standard deviation."""
    means, deviation = ref.diffusion_kernel(grid, t, beta)
    kernels = normal_distribution(grid[:, None], means, deviation**2)
    return 0.01 * kernels @ density if t else density


@marginal.mistake
def root_taken_again(grid: Array, density: Array, t: int, beta: float) -> Any:
    """The kernels are too wide. diffusion_kernel gives a standard deviation, which needs no
    further square root."""
    means, deviation = ref.diffusion_kernel(grid, t, beta)
    kernels = normal_distribution(grid[:, None], means, np.sqrt(deviation))
    return 0.01 * kernels @ density if t else density
