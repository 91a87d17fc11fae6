"""Builds each bundle, and runs its real entry script in a copy of the platform's layout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from support import RELU, ROOT, WRONG_RELU, run_cli

pytestmark = pytest.mark.installs

CRASH = "def ReLU(z):\n    print('::error::forged\\n##[error]forged')\n    import ctypes; ctypes.string_at(0)\n"
SUBMISSIONS = {"right": RELU, "wrong": WRONG_RELU, "crashing": CRASH, "empty": None}
SIDE_EFFECT = "open('executed', 'w')"
CLASSROOM = {
    name: name.lower()
    for name in ("CLASSROOM", "ASSIGNMENT", "SUBMISSION_TAG", "COMMIT_URL", "RELEASE_URL")
}
WITHOUT_LANDLOCK = """
import os, struct, sys
from udl_grader.sandbox.process.guards import linux
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50026), (0x06, 0, 0, 0x7FFF0000)]
linux.restrict_syscalls(b"".join(struct.pack("HBBI", *step) for step in steps))
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Return the environment of a CI job. All platforms share one home and one installation."""
    return os.environ | {"HOME": str(tmp_path_factory.mktemp("home")), **CLASSROOM}


@pytest.fixture(params=SUBMISSIONS)
def kind(request):
    return request.param


@pytest.fixture
def repository(kind, write_file, tmp_path):
    """Yield a repository with files that the grader must not run, read or trust."""
    if SUBMISSIONS[kind]:
        write_file("repo/work.py", SUBMISSIONS[kind])
        for name in (
            "conftest",
            "numpy",
            "pip",
            "venv",
            "hashlib",
            "sitecustomize",
            "udl_plugins/__init__",
        ):
            write_file(f"repo/{name}.py", SIDE_EFFECT)
    write_file("repo/course.toml", 'version = 1\npoints."3.1" = 99')
    write_file("repo/result.json/ready", "{}")
    (tmp_path / "repo/udl-grade.xml").symlink_to(write_file("link_target", "intact"))
    yield tmp_path / "repo"
    assert not list(tmp_path.rglob("executed"))
    assert (tmp_path / "link_target").read_text() == "intact"


def run_script(script, directory, environment):
    environment = environment | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    }
    return subprocess.run(
        ["bash", "-ec", script], cwd=directory, env=environment, capture_output=True, text=True
    )


def test_github(kind, repository, environment, tmp_path):
    assert run_cli("setup", "github", "3.1/ReLU", "-o", repository).returncode == 0
    workflow = yaml.safe_load((repository / ".github/workflows/udl-grade.yml").read_text())
    action = repository / workflow["jobs"]["grade"]["steps"][-1]["uses"]
    script = yaml.safe_load((action / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    summary = tmp_path / "summary.md"
    process = run_script(
        script,
        repository,
        environment
        | {
            "GITHUB_ACTION_PATH": str(action),
            "GITHUB_STEP_SUMMARY": str(summary),
            "GITHUB_WORKSPACE": str(repository),
        },
    )
    assert process.returncode == (kind != "right"), process.stderr
    commands = re.findall(
        r"(?m)^\s*::(error|warning)(.*?)(?:,title|::)", process.stdout + process.stderr
    )
    expected = {
        "right": [],
        "wrong": [("error", " file=work.py,line=1")],
        "crashing": [("error", " file=work.py,line=3")],
    }
    assert commands == expected.get(kind, [("warning", " title=3.1/ReLU unattempted")])
    assert summary.read_text().startswith(f"## Score: {int(kind == 'right')} of 1")


def test_workflows_satisfy_actionlint(tmp_path):
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint")
    run_cli("setup", "github", "ch3", "-o", tmp_path)
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    for directory in tmp_path, ROOT:
        process = subprocess.run(["actionlint"], cwd=directory, capture_output=True, text=True)
        assert (process.returncode, process.stdout + process.stderr) == (0, "")


def test_gitlab(kind, repository, environment):
    assert run_cli("setup", "gitlab", "3.1/ReLU", "-o", repository).returncode == 0
    job = yaml.safe_load((repository / ".gitlab-ci.yml").read_text())["udl-grade"]
    process = run_script("\n".join(job["script"]), repository, environment)
    assert process.returncode == (kind != "right"), process.stderr
    (case,) = ElementTree.parse(repository / job["artifacts"]["reports"]["junit"]).iter("testcase")
    assert [(child.tag, bool(child.get("message") and child.text)) for child in case] == (
        [] if kind == "right" else [("failure", True)]
    )


def test_classroom50(kind, repository, environment, tmp_path):
    bundle = tmp_path / "classroom/autograders/week3"
    assert run_cli("setup", "classroom50", "3.1/ReLU", "-o", bundle).returncode == 0
    process = run_script(f"python {bundle}/autograder.py", repository, environment)
    assert process.returncode == 0, process.stderr
    result = json.loads((repository / "result.json").read_text())
    (test,), score = result.pop("tests"), int(kind == "right")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result.pop("datetime"))
    assert result == {
        "schema": "classroom50/result/v1",
        "classroom": "classroom",
        "assignment": "assignment",
        "submission": "submission_tag",
        "commit": "commit_url",
        "release": "release_url",
        "review": "commit_url",
        "score": score,
        "max-score": 1,
    }
    assert (test["test-name"], test["passed"], test["score"], test["max-score"]) == (
        "3.1/ReLU",
        bool(score),
        score,
        1,
    )


@pytest.fixture(scope="module")
def autograder():
    """Yield an autograder, built as on Gradescope. GRADESCOPE_PATH has a world-readable Python."""
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        root.chmod(0o755)
        (root / "own.py").write_text(
            "from udl_grader import Exercise, Worksheet\ndef word():\n 'A word.'\n return 'swordfish'\n"
            "sheet = Worksheet('own', '')\nExercise(sheet, word)"
        )
        (root / "c.toml").write_text(
            'version = 1\nplugins = ["own.py"]\nreveal = "after_due_date"\n[assignments.week3]\n'
            'selection = "3.1/ReLU,3.regions/seven_regions,own"\nhidden = "own"'
        )
        assert (
            run_cli("setup", "gradescope", "week3", "--course", "c.toml", cwd=root).returncode == 0
        )
        with zipfile.ZipFile(root / "autograder.zip") as archive:
            archive.extractall(root / "source")
        for name in "own.py", "c.toml", "autograder.zip":
            (root / name).unlink()
        shutil.copy(root / "source/run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        path = os.environ.get("GRADESCOPE_PATH", os.environ["PATH"])
        subprocess.run(
            ["bash", root / "source/setup.sh"], env=os.environ | {"PATH": path}, check=True
        )
        yield root


def submit_code(root, code, *wrapper):
    for name in "submission", "results":
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    if code:
        (root / "submission/work.py").write_text(code)
    subprocess.run([*wrapper, root / "run_autograder"], cwd=root, check=True)
    return json.loads((root / "results/results.json").read_text())


def test_gradescope(kind, autograder):
    lines = (
        "def seven_regions(): return [[[1, 0], [0, 1], [1, 1]], [[1, 1, 1]]], [[0, 0, -1], [0]]\n"
    )
    results = submit_code(autograder, SUBMISSIONS[kind] and SUBMISSIONS[kind] + lines)
    scores = [int(kind == "right"), int(kind != "empty"), 0]
    assert (results["score"], [test["score"] for test in results["tests"]]) == (sum(scores), scores)
    assert [test["status"] for test in results["tests"]] == [
        "passed" if n else "failed" for n in scores
    ]
    assert [test["visibility"] for test in results["tests"]] == [
        "visible",
        "visible",
        "after_due_date",
    ]
    assert results["leaderboard"] == (
        [] if kind == "empty" else [{"name": "3.regions/seven_regions", "value": 7}]
    )
    assert results["output_format"] == results["test_output_format"] == "text"


def test_gradescope_timeout_keeps_earlier_scores(autograder):
    with pytest.raises(subprocess.CalledProcessError):
        submit_code(
            autograder,
            RELU + "def seven_regions():\n    while True: pass",
            "timeout",
            "-s",
            "KILL",
            "4",
        )
    assert json.loads((autograder / "results/results.json").read_text())["score"] == 1


@pytest.mark.skipif("GRADESCOPE_PATH" not in os.environ or os.geteuid(), reason="needs root")
def test_gradescope_secrets_are_unreadable_without_landlock(autograder):
    (library,) = autograder.glob("venv/lib/python3.*/site-packages")
    paths = [
        library / "numpy/version.py",
        library / "udl_solutions/__init__.py",
        autograder / "source/job.json",
        autograder / "results/results.json",
        autograder / "run_autograder",
    ]
    attempts = [(bytes(path), os.O_RDWR if path.name == "run_autograder" else 0) for path in paths]
    code = f"import ctypes\ndef ReLU(z): raise OSError([ctypes.CDLL(None).open(*args) > 0 for args in {attempts}])"
    output = submit_code(autograder, code, sys.executable, "-c", WITHOUT_LANDLOCK)["tests"][0][
        "output"
    ]
    assert "[True, False, False, False, False]" in output
