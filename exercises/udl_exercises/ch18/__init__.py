"""Chapter 18: diffusion models."""

from udl_exercises.ch18 import guidance, implicit, marginal, means, reparameterized, schedules

WORKSHEETS = [
    marginal.worksheet,
    means.worksheet,
    reparameterized.worksheet,
    implicit.worksheet,
    schedules.worksheet,
    guidance.worksheet,
]
