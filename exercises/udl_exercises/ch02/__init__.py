"""Chapter 2: supervised learning."""

from udl_exercises.ch02 import notebook, regression

WORKSHEETS = [notebook.worksheet, regression.worksheet]
