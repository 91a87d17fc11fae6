"""An answer runs with whatever bound its names in the student's notebook."""

import json
import sys

import pytest

from support import IMPORTS, RELU, WRONG_RELU, create_notebook
from udl_grader import UsageError, grade

FLOOR_RELU = "def ReLU(z):\n    return np.maximum(z, floor)\n"
USE = "ReLU(np.ones(2))"
CLIP = "def clip_below(z):\n    return z.clip(0)\n"


@pytest.mark.parametrize(
    "cells",
    [
        ["print(floor := 0)", FLOOR_RELU],
        ["match [0, 1]:\n    case [floor, *_]:\n        pass", FLOOR_RELU],
        ["exec('floor = 0')", FLOOR_RELU],
        ["async def read_floor(): return 0", "floor = await read_floor()", FLOOR_RELU],
        ["while True: pass", "1 / 0", "exit()", "globals().update(floor=0)", FLOOR_RELU],
        ["ReLU, identity = lambda z: z.clip(0), np.positive"],
        ["globals()['ReLU'] = lambda z: z.clip(0)"],
        [
            "table = {}\ndef register(f): table['clip'] = f",
            f"@register\n{CLIP}",
            "def ReLU(z): return table['clip'](z)",
        ],
        [f"%%writefile tools.py\n{CLIP}", "import tools\nReLU = tools.clip_below"],
        [f"%%writefile tools.py\n{RELU}", "%run tools.py"],
        [RELU, USE, WRONG_RELU],
        [RELU, "def ReLU(z): raise NotImplementedError"],
        [CLIP, "def ReLU(z): return clip_below(z)", USE, "def clip_below(z, floor): return floor"],
        ["def ReLU(*, values): return values.clip(0)"],
        [
            "def ReLU(z, floor): return z.clip(floor)",
            "least = 0\nReLU(np.ones(2), least)",
        ],
        ["def ReLU(z): return z.clip(0, np.infty)"],
    ],
)
def test_right_answer_passes(grade_exercise, cells):
    assert grade_exercise("3.1/ReLU", create_notebook(IMPORTS, *cells)).status == "passed"


@pytest.mark.parametrize(
    "cells",
    [
        [RELU + WRONG_RELU],
        ["exec('floor = 1')", FLOOR_RELU],
        [FLOOR_RELU],
        ["def ReLU(z, floor): return z.clip(floor)"],
        ["def ReLU(z, floor): return z.clip(floor)", "ReLU(np.ones(2), 1)"],
    ],
)
def test_wrong_answer_fails(grade_exercise, cells):
    assert grade_exercise("3.1/ReLU", create_notebook(IMPORTS, *cells)).status == "failed"


@pytest.mark.parametrize(
    "source",
    [
        f"get_ipython().run_cell_magic('time', '', {RELU!r})",
        f"get_ipython().run_cell_magic('writefile', 'tools.py', {RELU!r})\nfrom tools import ReLU",
        f"# ---\n# jupyter:\n# ---\n\n# %%\n# %matplotlib inline\nfloor = 0\n\n# %%\n{FLOOR_RELU}",
        "import marimo\napp = marimo.App()\n"
        "@app.cell\ndef _(floor):\n    def ReLU(z):\n        return z.clip(floor)\n    return (ReLU,)\n"
        "@app.cell(hide_code=True)\ndef _():\n    floor = 0\n    return (floor,)\n",
        f"import marimo\napp = marimo.App()\nwith app.setup:\n    floor = 0\n@app.function\n{FLOOR_RELU}",
        json.dumps(
            {
                "metadata": {"name": ""},
                "nbformat": 3,
                "nbformat_minor": 0,
                "worksheets": [
                    {"cells": [{"cell_type": "code", "input": RELU, "metadata": {}, "outputs": []}]}
                ],
            }
        ),
    ],
    ids=["time", "writefile", "jupytext", "marimo cells", "marimo functions", "format 3"],
)
def test_exported_notebook_passes(grade_exercise, source):
    assert grade_exercise("3.1/ReLU", source).status == "passed"


def test_line_number_is_that_of_the_exported_file(grade_exercise):
    source = f"get_ipython().run_cell_magic('time', '', {CLIP!r})\n{WRONG_RELU}"
    assert grade_exercise("3.1/ReLU", source).location.line in (2, 3)


def test_run_magic_reads_a_sibling_notebook(grader, write_file):
    write_file("tools.ipynb", create_notebook(CLIP))
    path = write_file("a.ipynb", create_notebook("%run ./tools.ipynb", "ReLU = clip_below"))
    assert grader.grade("3.1/ReLU", [path]).score == 1


def test_several_attempts_are_reported(grade_exercise):
    assert len(grade_exercise("3.1/ReLU", create_notebook(RELU, WRONG_RELU)).remarks) == 1
    assert not grade_exercise("3.1/ReLU", create_notebook(WRONG_RELU, RELU)).remarks


def test_starter_answer_can_be_a_lambda(grade_exercise):
    source = "# udl-grade: 9.3\ny_model_mean = lambda rows: sum(rows) / len(rows)"
    assert grade_exercise("9.3/y_model_mean", source).status == "passed"


def test_merge_conflict_is_named(grade_exercise):
    conflict = "<<<<<<< HEAD\n    return z\n=======\n    return -z\n>>>>>>> main\n"
    assert "merge conflict" in grade_exercise("3.1/ReLU", f"def ReLU(z):\n{conflict}").message
    with pytest.raises(UsageError, match="merge conflict"):
        grade_exercise("3.1/ReLU", '{"cells": [\n' + conflict)


@pytest.mark.parametrize(
    "source",
    [RELU.replace("ReLU(", "ReLU[T]("), RELU.replace("return", "f'{dict(a=1)['a']}'\n    return")],
)
def test_newer_syntax_never_fails(grade_exercise, source):
    expected = "passed" if sys.version_info >= (3, 12) else "ungraded"
    assert grade_exercise("3.1/ReLU", source).status == expected


def test_subprocess_is_named_as_forbidden(grade_exercise):
    source = "import subprocess\ndef ReLU(z):\n    subprocess.run(['true'])"
    assert grade_exercise("3.1/ReLU", source).error_kind == "forbidden"


def test_plugin_exercise_can_have_the_name_of_an_answer_in_the_book(write_file):
    plugin = write_file(
        "own.py",
        """
        from udl_grader import Case, Exercise, Worksheet
        def f(x):
            "Double x."
            return 2 * x
        worksheet = Worksheet("own", "")
        Exercise(worksheet, f, lambda rng: [Case(rng.normal())])
        """,
    )
    assert grade("own", write_file("a.py", "def f(x): return x + x"), plugins=[plugin]).score == 1
