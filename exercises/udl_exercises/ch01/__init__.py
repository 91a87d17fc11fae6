"""Chapter 1: background mathematics."""

from udl_exercises.ch01 import maths, notebook

WORKSHEETS = [notebook.worksheet, maths.worksheet]
