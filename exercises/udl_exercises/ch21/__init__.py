"""Chapter 21: fairness and explanation."""

from udl_exercises.ch21 import explanations, fairness, lime, loans

WORKSHEETS = [loans.worksheet, lime.worksheet, fairness.worksheet, explanations.worksheet]
