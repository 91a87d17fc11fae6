"""Times otter-grader, nbgrader and bare pytest on the same submissions and cases.

They get only the exercises whose results can be compared, so they do less work than udl-grade.
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from timing import ENVIRONMENT, report_timing, run_command
from workloads import EXAMPLE, ROOT, create_notebook, create_student_copy, read_sources

from udl_grader import Close, select_exercises

PACKAGES = [
    "otter-grader",
    "nbgrader",
    "pytest",
    "ipykernel",
    "matplotlib",
    f"numpy=={np.__version__}",
]
STUDENT_COUNT = 10
COMPARE_MODULE = """
import pickle
import numpy as np

def flatten(value):
    nested = isinstance(value, (list, tuple))
    return np.concatenate([flatten(v) for v in value]) if nested else np.ravel(value)

def compare(answer, name):
    with open(f"{DIRECTORY}/{name}.pickle", "rb") as file:
        for args, expected in pickle.load(file):
            actual = flatten(answer(*args))
            np.testing.assert_allclose(actual, flatten(expected), rtol=1e-5, atol=1e-8)
"""
OTTER_TEST = """
from otter.test_files import test_case
from compare import compare
OK_FORMAT, name = False, "{0}"

@test_case()
def test({0}):
    compare({0}, "{0}")
"""


def time_peers(directory, text):
    venv_directory = Path(os.environ.get("PEERS_VENV", directory / "venv"))
    if not venv_directory.exists():
        subprocess.run([sys.executable, "-m", "venv", venv_directory], check=True)
        subprocess.run([venv_directory / "bin/pip", "install", "--quiet", *PACKAGES], check=True)
    paths = {
        "PATH": f"{venv_directory}/bin:{os.environ['PATH']}",
        "PYTHONPATH": f"{directory}:{ROOT}/solutions",
    }

    def create_job(tool, *args):
        return lambda: run_command(
            [venv_directory / "bin" / tool, *args], (0,), cwd=directory, env=ENVIRONMENT | paths
        )

    (directory / "compare.py").write_text(f"DIRECTORY = {str(directory)!r}{COMPARE_MODULE}")
    chapter_names, worksheet_names = _write_cases(directory, "ch3"), _write_cases(directory, "3.1")
    shutil.copy(EXAMPLE, directory)
    tests = (f"def test_{name}(): compare(submission.{name}, '{name}')\n" for name in chapter_names)
    (directory / "test_it.py").write_text(
        "import submission\nfrom compare import compare\n" + "".join(tests)
    )
    report_timing(
        f"pytest, {len(chapter_names)} of ch3's exercises", create_job("pytest", "-q", "test_it.py")
    )
    report_timing(
        "otter check, the same", create_job("otter", "check", "submission.py", "-t", "ch3"), 3
    )
    (directory / "work.ipynb").write_text(text)
    report_timing(
        "otter check, notebook 3.1", create_job("otter", "check", "work.ipynb", "-t", "3.1"), 3
    )

    graded_notebook = json.loads(
        create_notebook(
            [
                *read_sources(directory / "work.ipynb"),
                *(f"from compare import compare\ncompare({n}, '{n}')" for n in worksheet_names),
            ]
        )
    )
    for cell, name in zip(graded_notebook["cells"][::-1], worksheet_names, strict=False):
        grading_metadata = {"grade": True, "locked": True, "solution": False, "points": 1}
        cell["metadata"] = {"nbgrader": {"grade_id": name, "schema_version": 3, **grading_metadata}}
    (directory / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'udl'")
    for student, subdirectory in enumerate(
        ["source", *(f"submitted/s{n}" for n in range(STUDENT_COUNT))]
    ):
        (directory / subdirectory / "week").mkdir(parents=True)
        (directory / subdirectory / "week/work.ipynb").write_text(
            create_student_copy(student, json.dumps(graded_notebook))
        )
    create_job("nbgrader", "generate_assignment", "week")()
    report_timing(
        "nbgrader autograde, notebook 3.1",
        create_job("nbgrader", "autograde", "week", "--force", "--student", "s0"),
        3,
    )
    report_timing(
        f"nbgrader autograde, each of {STUDENT_COUNT}",
        create_job("nbgrader", "autograde", "week", "--force"),
        1,
        STUDENT_COUNT,
    )


def _write_cases(directory, selection):
    (directory / selection).mkdir()
    names = []
    for exercise in select_exercises(selection):
        if not exercise.checks or isinstance(exercise.checks[0], Close):
            cases = list(exercise.generate_cases(np.random.default_rng(0)))
            try:
                data = pickle.dumps(
                    [(c.args, exercise.evaluate(exercise.reference, c)) for c in cases]
                )
            except (AttributeError, pickle.PicklingError):
                continue
            if b"udl_exercises" not in data:
                (directory / f"{exercise.name}.pickle").write_bytes(data)
                (directory / selection / f"{exercise.name}.py").write_text(
                    OTTER_TEST.format(exercise.name)
                )
                names.append(exercise.name)
    return names
