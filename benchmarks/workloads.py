"""Submissions of the size and shape that students save, made from the project's own answers."""

import ast
import base64
import json
import random
from pathlib import Path

from udl_grader import select_exercises
from udl_grader.analysis import edits

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "submission.py"
_IMAGE_DATA = {"image/png": base64.b64encode(random.Random(0).randbytes(30_000)).decode()}


def create_notebook(sources, image_count=0):
    image_output = {"output_type": "display_data", "metadata": {}, "data": _IMAGE_DATA}
    cells = [
        {
            "cell_type": "code",
            "execution_count": None,
            "metadata": {},
            "outputs": [],
            "source": source.splitlines(True),
        }
        for source in sources
    ]
    cells[-1]["outputs"] = [image_output] * image_count
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps(
        {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 0}, indent=1
    )


def read_sources(path):
    cells = json.loads(Path(path).read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def create_sources_like_3_1(experiment_count=6):
    """Return the cells of a notebook that is recognised as 3.1, and plots as that does."""
    answers = EXAMPLE.read_text().split("# --- 3.2")[0].split("\n\n\n")[1:]
    plot_source = "def plot_neural(x, y, plot_all=False):\n    _, axes = plt.subplots(3, 3)\n"
    plot_source += "".join(f"    axes[{n // 3 % 3}, {n % 3}].plot(x, y, 'r-')\n" for n in range(27))
    experiment_source = (
        "x = np.arange(0, 1, 0.01) + {}\nRelU_z = ReLU(x)\nplot_neural(x, RelU_z, plot_all=True)\n"
    )
    return [
        "import numpy as np\nimport matplotlib.pyplot as plt",
        *answers,
        plot_source,
        *map(experiment_source.format, range(experiment_count)),
    ]


def create_student_copy(student, text):
    """Return a notebook in which every cell that defines a function is unique to `student`."""
    notebook = json.loads(text)
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and "def " in source:
            cell["source"] = f"{source}\nstudent = {student}".splitlines(True)
    return json.dumps(notebook, indent=1)


def generate_worksheet_answers():
    """Yield each worksheet that needs no large package, with correct and wrong answers."""
    worksheets = dict.fromkeys(
        e.worksheet for e in select_exercises("all") if e.worksheet.plugin == "book"
    )
    for worksheet in worksheets:
        if not any(exercise.requires for exercise in worksheet.exercises):
            tree = ast.parse((ROOT / f"tests/answers/{worksheet.chapter}.py").read_text())
            correct_sources = list(map(ast.unparse, tree.body))
            names = {name for exercise in worksheet.exercises for name in exercise.names}
            wrong_sources = [
                _mutate_function(s) if getattr(s, "name", "") in names else ast.unparse(s)
                for s in tree.body
            ]
            yield worksheet, correct_sources, wrong_sources


def _mutate_function(function):
    has_loop = any(isinstance(node, ast.While) for node in ast.walk(function))
    operator_edits = [
        edit
        for edit in edits.generate_token_edits(function)
        if edit.kind == "operator" and not has_loop
    ]
    if not operator_edits:
        return ast.unparse(function)
    with operator_edits[len(operator_edits) // 2].apply_temporarily():
        return ast.unparse(function)
