"""Runs the command as `python -m udl_grader`."""

import os
import sys

# `python -m` puts the current directory on the path, and it may contain a student's numpy.py.
if sys.path[0] in ("", os.getcwd()):
    del sys.path[0]

from udl_grader.cli import run

run()
