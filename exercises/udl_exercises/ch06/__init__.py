"""Chapter 6: fitting models."""

from udl_exercises.ch06 import (
    adaptive,
    descent_step,
    gradients,
    momentum,
    optimizers,
    search,
    stochastic,
)

WORKSHEETS = [
    search.worksheet,
    descent_step.worksheet,
    stochastic.worksheet,
    momentum.worksheet,
    adaptive.worksheet,
    gradients.worksheet,
    optimizers.worksheet,
]
