import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from invariants import is_read_safely
from support import LOSS, RELU, create_notebook
from udl_grader import UsageError
from udl_grader.analysis import limits
from udl_grader.analysis.document import Cell, Document
from udl_grader.analysis.parsing import parse_cell
from udl_plugins.reporters import terminal

PIECES = [
    *("def ReLU(z):", "def compute_loss():", "class A:", "ReLU", "phi0", "phi1", "x", "1", "pass"),
    *(
        "\n",
        "\n",
        "\n    ",
        "\n  ",
        "\t",
        " = ",
        "; ",
        ",",
        "(",
        ")",
        "[",
        "]",
        ":",
        ".",
        "\\",
        "\f",
    ),
    *("'", '"""', "#", "!", "%", "%%time", "@", "return ", "import ", "from . import ", "*", "\0"),
    *("if x:", "else:", "for x in ", "lambda z: ", "global ", "all_losses, x_line", "\ud800", "é"),
]
code = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("any") / "work"


@given(code)
def test_any_python_is_read_or_refused(path, text):
    path.write_bytes(text.encode(errors="ignore"))
    assert is_read_safely(path)


@given(st.lists(code | st.none() | st.lists(code, max_size=2), max_size=4))
def test_any_notebook_is_read_or_refused(path, sources):
    path.write_text(json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]}))
    assert is_read_safely(path)


@given(code.filter(lambda text: not any(piece in text for piece in ("\\", "@", "\0", "\ud800"))))
def test_invalid_code_never_hides_the_definitions_around_it(invalid_text):
    nodes = parse_cell(
        Cell("", None, f"{RELU}x = 1\n{invalid_text}\n{LOSS}"), limits.AnalysisBudget()
    )
    assert (nodes[0].name, nodes[-1].name) == ("ReLU", "least_squares_loss")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("x = 1\n" * 400_000, "MB of code"),
        (json.dumps({"cells": [{}] * 20_001}), "20,000 cells"),
        ('{"cells": ' + "[" * 10**6, "nested|damaged"),
        ("not python at all\n" * 300 + RELU, "200"),
    ],
    ids=["code", "cells", "nesting", "errors"],
)
def test_past_a_limit_a_file_is_refused(grader, write_file, content, reason):
    with pytest.raises(UsageError, match=reason):
        grader.grade("3.1", [write_file("a", content)])


def test_a_huge_file_is_refused_unread(write_file):
    path = write_file("a.ipynb", "")
    os.truncate(path, limits.MAX_FILE_BYTES + 1)
    with pytest.raises(UsageError, match="over 100 MB"):
        Document(path)


def test_directories_are_limited_but_an_environment_does_not_count(
    grader, write_file, tmp_path, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_DIRECTORY_ENTRIES", 50)
    for number in range(60):
        write_file(f"env/lib/{number}.py", "")
    write_file("a.py", RELU)
    with pytest.raises(UsageError, match="over 50 files"):
        grader.grade("3.1/ReLU", [tmp_path])
    write_file("env/pyvenv.cfg", "")
    assert grader.grade("3.1/ReLU", [tmp_path]).score == 1
    write_file("d/" * 40 + "a.py", "")
    with pytest.raises(UsageError, match="nested over 32"):
        grader.grade("3.1/ReLU", [tmp_path])


def test_code_that_would_stall_the_analysis_is_refused(grader, write_file, monkeypatch):
    monkeypatch.setattr(limits.AnalysisBudget, "MAX_UNITS", 10**6)
    with pytest.raises(UsageError, match="too complex"):
        grader.grade(
            "3.1", [write_file("a.py", "x = 0\n" + "x = x + 0\n" * 3000 + "ReLU = lambda z: x")]
        )


@pytest.mark.parametrize(
    "deep",
    [
        "x = " + "(" * 5000,
        "x = " + "-" * 5000 + "1",
        "x = y" + ".a" * 2000,
        "if x: pass\n" + "elif x: pass\n" * 1500,
    ],
    ids=["brackets", "signs", "attributes", "branches"],
)
def test_deeply_nested_code_costs_only_itself(grade_exercise, deep):
    assert grade_exercise("3.1/ReLU", f"{RELU}{deep}\n").status == "passed"


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and pipes")
def test_links_and_pipes_never_lead_the_grader_out(grader, write_file, tmp_path):
    outside, repo = (
        write_file("outside/right.py", RELU),
        write_file("repo/a.py", "from b import ReLU").parent,
    )
    (repo / "b.py").symlink_to(outside)
    (repo / "folder").symlink_to(outside.parent)
    (repo / "loop.py").symlink_to("loop.py")
    os.mkfifo(repo / "pipe.py")
    assert (
        grader.grade("3.1/ReLU", [repo]).score
        == grader.grade("3.1/ReLU", [repo / "a.py"]).score
        == 0
    )
    for name, reason in ("b.py", "links out"), ("folder", "links out"), ("pipe.py", "regular file"):
        with pytest.raises(UsageError, match=reason):
            grader.grade("3.1/ReLU", [repo / name])


def test_a_copy_of_the_graders_solutions_nearby_is_not_the_students(grader, write_file, tmp_path):
    write_file("clone/udl_solutions/right.py", RELU)
    path = write_file("a.py", "from clone.udl_solutions.right import ReLU")
    assert grader.grade("3.1/ReLU", [path]).score == grader.grade("3.1/ReLU", [tmp_path]).score == 0


def test_a_submission_cannot_put_control_sequences_on_the_terminal(grader, write_file):
    hostile_text = "\x1b[2J\x9b1m\x07\u202e"
    source = f"def ReLU(z):\n    print({hostile_text!r})\n    raise ValueError('\\r\\nScore 9' + '{hostile_text}')"
    name = "a.ipynb" if sys.platform == "win32" else "\x1b[31m\nScore 9.ipynb"
    text = terminal.render_report(
        grader.grade("3.1/ReLU", [write_file(name, create_notebook(source))]), False
    )
    assert text.replace("\n", "").isprintable()
    assert "\nScore 9" not in text
    assert text.count("\\x1b[2J") == 3
