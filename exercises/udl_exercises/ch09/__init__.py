"""Chapter 9: regularization."""

from udl_exercises.ch09 import (
    augmentation,
    bayesian,
    ensembles,
    heuristics,
    implicit,
    l2,
    penalties,
)

WORKSHEETS = [
    l2.worksheet,
    implicit.worksheet,
    ensembles.worksheet,
    bayesian.worksheet,
    augmentation.worksheet,
    penalties.worksheet,
    heuristics.worksheet,
]
