import json
import os
from importlib.resources import files

import jsonschema
import nbformat
import pytest

from support import EXAMPLE, MISTAKES, RELU, run_cli
from udl_grader.cli import main

SCHEMA = json.loads(files("udl_grader.report").joinpath("schema.json").read_text())


@pytest.fixture
def run_main(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return lambda *args: (main(list(map(str, args))), *capsys.readouterr())


def test_the_example_gets_full_points():
    process = run_cli("ch3", EXAMPLE)
    assert (process.returncode, process.stderr) == (0, "")
    assert "failed" not in process.stdout


def test_reports_follow_the_schema(run_main, tmp_path):
    code, out, _ = run_main(
        MISTAKES, "--format", "json", "--report", "json=out/r.json", "--seed", "7"
    )
    report = json.loads(out)
    jsonschema.validate(report, SCHEMA)
    assert (code, report["seed"], report["score"], report["max_score"]) == (1, 7, 1, 8)
    assert json.loads((tmp_path / "out/r.json").read_text()) == report


def test_an_ascii_locale_changes_nothing(write_file):
    path = write_file("año.py", "def ReLU(z):\n    print('π')\n    return z.clip(0) + len('é')")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = run_cli("3.1/ReLU", path, env=os.environ | locale)
    assert (process.returncode, process.stderr) == (1, "")
    assert "entry [0] is 1, expected 0" in process.stdout


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [
        ([], "Name a file"),
        (["ch3"], "udl-grade ch3 submission.py"),
        (["ch3", "wrok.py"], "Did you mean work.py?"),
        (["wrok.py"], "Did you mean work.py?"),
        (["chapter3", "work.py"], "Did you mean ch3?"),
        (["3", "work.py"], "Did you mean ch3?"),
        (["3_1", "work.py"], "Did you mean 3.1?"),
        (["ch99", "work.py"], "ch99"),
        (["3.1/RelLU", "work.py"], "Did you mean 3.1/ReLU?"),
        (["show", "softmax"], "Did you mean 5.3/softmax or 12.1/softmax?"),
        (["work.py", "ch3"], "ch3"),
        (["lsit"], "Did you mean list?"),
        (["work.py", "--format", "pdf"], "Choose from "),
        (["work.py", "--report", "json"], "FORMAT=FILE"),
        (["work.py", "--report", "json=work.py"], "would overwrite"),
        (["work.py", "--seed", "x"], "--seed"),
        (["work.py", "--seed", "-1"], "-1"),
        (["init", "ch3", "-o", "work.py"], "already exists"),
        (["init", "ch3", "-o", "work.txt"], ".py or .ipynb"),
    ],
)
def test_wrong_usage_gets_one_clear_line(run_main, write_file, args, expected_text):
    path = write_file("work.py", RELU)
    code, out, err = run_main(*args)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert expected_text in err
    assert path.read_text() == RELU


def test_a_selection_wins_over_a_directory_of_its_name(run_main, write_file):
    write_file("ch3/work.py", RELU)
    assert "3.4/heaviside" in run_main("ch3", "ch3")[1]
    assert "3.4/heaviside" not in run_main("ch3")[1]


def test_init_writes_starters_that_run(run_main, tmp_path):
    assert run_main("init", "ch5")[0] == run_main("init", "3.1", "-o", "a.ipynb")[0] == 0
    nbformat.validate(nbformat.read(tmp_path / "a.ipynb", 4))
    namespace = {}
    exec((tmp_path / "submission.py").read_text(), namespace)
    assert "equation 5.22" in namespace["softmax"].__doc__
    assert "compute_likelihood_5_2" in namespace


def test_list(run_main):
    listed = json.loads(run_main("list", "3.1/relu,3.1", "--json")[1])
    assert len(listed) == 4
    assert listed[0] == {
        "id": "3.1/ReLU",
        "title": "The rectified linear unit",
        "points": 1,
        "checks": ["close", "advice"],
        "plugin": "book",
    }
    assert "5.3/softmax" in run_main("list")[1]


def test_show_gives_the_task_and_no_answer(run_main):
    code, out, _ = run_main("show", "all")
    assert code == 0
    assert "result = [0, 0, 0.5, 3]" in out
    assert "np.maximum(preactivation" not in out
    assert "Example" not in run_main("show", "2.1/fitted_line")[1]


def test_verify(run_main):
    assert run_main("verify", "3.4", "--seeds", "2")[:2] == (
        0,
        "ok     3.4/sigmoid\nok     3.4/heaviside\n\n2 of 2 exercises are verified with 2 seeds.\n",
    )
