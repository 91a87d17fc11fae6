"""Comparison of a gradient with numerical derivatives. The package depends only on NumPy."""

from udl_grader.gradients.checking import check_gradient
from udl_grader.gradients.report import GradientReport, Mismatch, Undecided, UndecidedReason

__all__ = ["GradientReport", "Mismatch", "Undecided", "UndecidedReason", "check_gradient"]
