"""Follows the tutorial's own commands, in a fresh virtual environment."""

import os
import re
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.installs


def test_from_an_empty_directory_to_a_graded_answer(tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    environment = os.environ | {"PATH": f"{tmp_path / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"}
    (directory := tmp_path / "empty").mkdir()

    def run_shell(command):
        return subprocess.run(
            ["bash", "-c", command], cwd=directory, env=environment, capture_output=True, text=True
        )

    assert run_shell(f"pip install --quiet '{ROOT}' pytest").returncode == 0
    steps = re.findall(r"(?m)^\$ (.*)\n((?:[^$`].*\n)*)", text)
    assert len(steps) > 6
    for command, output in steps:
        process = run_shell(command)
        assert process.returncode == ("failed" in output), process.stdout + process.stderr
        assert all(line in process.stdout for line in output.splitlines() if line != "..."), (
            process.stdout
        )

    (directory / "cheat.py").write_text("from my_course.solutions import mean_squared_error")
    assert "belongs to the grader" in run_shell("udl-grade my-course cheat.py").stdout
