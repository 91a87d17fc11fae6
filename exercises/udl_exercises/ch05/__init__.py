"""Chapter 5: loss functions."""

from udl_exercises.ch05 import bernoulli, categorical, losses, normal

WORKSHEETS = [normal.worksheet, bernoulli.worksheet, categorical.worksheet, losses.worksheet]
