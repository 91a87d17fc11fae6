import subprocess
import sys

import pytest

from support import LOSS, WRONG_RELU


@pytest.fixture
def run_pytest(write_file, tmp_path):
    write_file("work.py", f"open('ran', 'w')\n{WRONG_RELU}{LOSS}")

    def run_pytest(*args):
        command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", "-q", *args]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run_pytest


def test_each_exercise_is_a_test_and_the_file_is_never_imported(run_pytest, tmp_path):
    process = run_pytest("--udl", "3.1", "work.py", "-k", "ReLU or loss")
    assert "FAILED work.py::3.1/ReLU" in process.stdout
    assert "1 failed, 1 passed, 2 deselected" in process.stdout
    assert "  why  " in process.stdout
    assert not (tmp_path / "ran").exists()


def test_it_stops_at_the_first_failure(run_pytest):
    assert (
        run_pytest("--udl", "3.1", "work.py", "-x")
        .stdout.splitlines()[-1]
        .startswith("1 failed in")
    )


def test_an_editor_can_run_one_test_by_its_id(run_pytest):
    assert (
        run_pytest("--udl", "3.1", "work.py::3.1/least_squares_loss")
        .stdout.splitlines()[-1]
        .startswith("1 passed in")
    )


def test_wrong_usage_is_pytests_usage_error(run_pytest):
    process = run_pytest("--udl", "ch99", "work.py")
    assert (process.returncode, "ch99" in process.stderr) == (4, True)


def test_an_unrelated_run_loads_none_of_the_grader(run_pytest, write_file):
    write_file(
        "test_it.py",
        "import sys\ndef test(): assert not {'udl_grader', 'numpy'} & set(sys.modules)",
    )
    assert run_pytest().returncode == 0
