"""Chapter 14: unsupervised learning. The book has no notebook for it."""

from udl_exercises.ch14 import fitting, metrics

WORKSHEETS = [fitting.worksheet, metrics.worksheet]
