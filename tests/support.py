"""Builds submissions. The notebooks share only names and numbers with the book's."""

import json
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "submission.py"
MISTAKES = ROOT / "examples" / "mistakes.py"

RELU = "def ReLU(z):\n    return (z + abs(z)) / 2\n"
WRONG_RELU = "def ReLU(z):\n    return abs(z)\n"
LOSS = "def least_squares_loss(a, b):\n    return ((a - b) ** 2).sum()\n"
IMPORTS = "import numpy as np\nimport matplotlib.pyplot as plt"


def create_notebook(*sources):
    """Return the JSON of a notebook with one code cell for each source."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# My notes"]}]
    for source in sources:
        lines = textwrap.dedent(source).strip("\n").splitlines(keepends=True)
        cells.append({"cell_type": "code", "metadata": {}, "source": lines, "outputs": []})
    return json.dumps(
        {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 0}, indent=1
    )


def get_statuses(report):
    return {result.id: result.status for result in report.exercises}


def run_cli(*args, **options):
    command = [sys.executable, "-m", "udl_grader", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def get_outcome(result):
    """Return the diagnosis name of `result`, "remarked" for a pass with a remark, or its status."""
    if result.diagnosis:
        return result.diagnosis.name
    return "remarked" if result.status == "passed" and result.remarks else result.status


def restore_interrupt_signal():
    """Undo, in a child process, the ignoring of Ctrl-C that a background test run inherits."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_until(predicate, process=None):
    """Poll until `predicate()` is true. Fail if `process` ends first, or after two minutes."""
    deadline = time.monotonic() + 120
    while not predicate():
        assert time.monotonic() < deadline
        assert process is None or process.poll() is None
        time.sleep(0.01)


def create_scale_plugin(factor, header="", sheet="own"):
    """Return a plugin whose exercise `scale` multiplies its argument by the expression `factor`."""
    return (
        "import functools, sys\nfrom pathlib import Path\nimport numpy as np\n"
        "from udl_grader import Case, Exercise, Worksheet\n"
        f"DIRECTORY = Path(__file__).parent\n{header}\n"
        f"def scale(x):\n    'Scale x.'\n    return x * {factor}\n"
        f"sheet = Worksheet({sheet!r}, '')\n"
        "Exercise(sheet, scale, lambda rng: [Case(1.0), Case(rng.normal())])\n"
    )
