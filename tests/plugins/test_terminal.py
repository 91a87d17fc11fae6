import os
import subprocess
import sys

import pytest

from support import MISTAKES, create_notebook
from udl_plugins.reporters import terminal


def test_a_failure_shows_the_call_both_values_the_cause_and_the_line(grader):
    text = terminal.render_report(grader.grade("3.3/number_regions", [MISTAKES]), False)
    lines = [line.split() for line in text.splitlines()]
    assert ["try", "number_regions(Di=2,", "D=3)"] in lines
    assert lines[lines.index(["expected", "yours"]) + 1] == ["7", "4"]
    assert "Your sum stops at j = Di - 1" in text
    assert "mistakes.py, line 20" in text


def test_an_error_points_at_the_students_cell_and_at_no_grader_frame(grader, write_file):
    work = create_notebook(
        "import numpy as np", "def ReLU(z):\n    print('here')\n    return np.stack([z, 1])"
    )
    text = terminal.render_report(grader.grade("3.1/ReLU", [write_file("a.ipynb", work)]), False)
    assert "a.ipynb, cell 3, line 3" in text
    assert ["printed", "here"] in [line.split() for line in text.splitlines()]
    assert "udl_grader" not in text
    assert "Traceback" not in text


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_color_is_for_terminals_without_no_color(no_colour, coloured):
    own_value, other_value = os.openpty()
    command = [sys.executable, "-m", "udl_grader", "3.1/ReLU", MISTAKES]
    environment = os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"}
    subprocess.run(command, stdout=other_value, env=environment, check=True)
    assert (b"\033[" in os.read(own_value, 9999)) == coloured
    assert b"\033[" not in subprocess.check_output(command, env=environment)
    os.close(own_value)
    os.close(other_value)
