"""The files that `udl-grade setup` writes, and the entry point that runs them."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import create_scale_plugin, run_cli
from udl_grader import Job
from udl_grader.cli import main

GIT_URL = "https://example.org/a/b.git@v1"
PUBLIC_PLATFORMS = ["github", "gitlab", "classroom50"]


@pytest.fixture
def run_setup(tmp_path):
    def run_setup(*arguments):
        return main(["setup", "--git", GIT_URL, *map(str, arguments), "-o", str(tmp_path / "out")])

    return run_setup


def read_job(directory):
    if (directory / "autograder.zip").exists():
        shutil.unpack_archive(directory / "autograder.zip", directory)
    (path,) = directory.rglob("job.json")
    return Job.from_json(path.read_bytes())


def run_platform(platform, job_path, directory, **environment):
    command = [sys.executable, "-m", "udl_plugins.platforms", platform, job_path]
    return subprocess.run(command, cwd=directory, env=os.environ | environment, capture_output=True)


def test_existing_file_is_not_overwritten(run_setup, write_file):
    path = write_file("out/.gitlab-ci.yml", "mine")
    assert run_setup("gitlab", "3.1") == 2
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "mine")


@pytest.mark.parametrize("platform", PUBLIC_PLATFORMS)
def test_publishing_plugin_requires_flag(run_setup, write_file, platform):
    arguments = platform, "own", "--plugin", write_file("own.py", create_scale_plugin("2"))
    assert (run_setup(*arguments), run_setup(*arguments, "--publish-solutions")) == (2, 0)


def test_public_files_have_no_secret_and_no_path(run_setup, write_file, tmp_path):
    course = write_file("c.toml", 'version = 1\nhidden = "3.1/ReLU"')
    run_setup("classroom50", "3.1", "--course", course)
    job = (tmp_path / "out/job.json").read_text()
    assert (str(tmp_path) in job, json.loads(job)["salt"]) == (False, 0)
    assert "3.1/ReLU" not in Job.from_json(job).assignment.points
    assert (tmp_path / "out/requirements.txt").read_text() == f"udl-grade @ git+{GIT_URL}\n"


@pytest.mark.parametrize(
    ("platform", "selection", "expected"),
    [
        ("github", "3.1,secret", []),
        ("github", "own,secret", ["own.py", "own.txt"]),
        ("gradescope", "own,secret", ["own.py", "own.txt", "secret.py", "secret.txt"]),
    ],
)
def test_plugin_of_hidden_exercises_is_not_published(
    run_setup, write_file, tmp_path, platform, selection, expected
):
    for name in "own", "secret":
        header = f"K = np.loadtxt(DIRECTORY / '{name}.txt')"
        write_file(f"{name}.py", create_scale_plugin("K", header, sheet=name))
        write_file(f"{name}.txt", "2")
    course = write_file(
        "c.toml", 'version = 1\nplugins = ["own.py", "secret.py"]\nhidden = "secret"'
    )
    assert run_setup(platform, selection, "--course", course, "--publish-solutions") == 0
    job = read_job(tmp_path / "out")
    assert sorted([*job.plugin_files, *job.data_files]) == expected


def test_data_of_hidden_exercise_in_published_plugin_is_left_out(run_setup, write_file, tmp_path):
    hidden_exercise = "def other():\n    'A number.'\n    return np.loadtxt(DIRECTORY / 'k.txt')\nExercise(sheet, other)\n"
    write_file("own.py", create_scale_plugin("2") + hidden_exercise)
    write_file("k.txt", "2")
    course = write_file("c.toml", 'version = 1\nplugins = ["own.py"]\nhidden = "own/other"')
    assert run_setup("github", "own", "--course", course, "--publish-solutions") == 0
    assert read_job(tmp_path / "out").data_files == {}


def test_bundle_grades_without_the_original_plugin_inputs(write_file, tmp_path):
    header = "sys.path.append(str(DIRECTORY))\nimport helper\nUNUSED = 'submissions.zip'"
    factor = "helper.read() * np.loadtxt(DIRECTORY.parent / 'data' / 'b') * np.loadtxt('c.txt')"
    write_file("course/plugins/own.py", create_scale_plugin(factor, header))
    helper = "import numpy as np\ndef read(): return np.loadtxt(__file__.replace('.py', '.txt'))"
    inputs = {"plugins/helper.py": helper, "plugins/helper.txt": "2", "data/b": "3", "c.txt": "5"}
    unrelated = dict.fromkeys(["plugins/submissions.zip", "plugins/ann.py", "data/grades.csv"], "")
    for name, content in (inputs | unrelated).items():
        write_file(f"course/{name}", content)
    options = "--plugin", "plugins/own.py", "--git", GIT_URL, "-o", tmp_path / "out"
    assert run_cli("setup", "gradescope", "own", *options, cwd=tmp_path / "course").returncode == 0
    shutil.rmtree(tmp_path / "course")
    assert set(read_job(tmp_path / "out").data_files) == set(inputs)
    write_file("repo/a.py", "def scale(x): return 30 * x")
    write_file("repo/c.txt", "0")
    assert run_platform("gitlab", tmp_path / "out/job.json", tmp_path / "repo").returncode == 0
    assert (tmp_path / "repo/udl-grade.xml").exists()


def test_file_read_by_absolute_path_is_reported_and_left_out(
    run_setup, write_file, tmp_path, capsys
):
    path = write_file("elsewhere/k.txt", "2")
    plugin = write_file("course/own.py", create_scale_plugin(f"np.loadtxt({str(path)!r})"))
    assert run_setup("gradescope", "own", "--plugin", plugin) == 0
    assert str(path) in capsys.readouterr().out
    job = read_job(tmp_path / "out")
    assert [*job.plugin_files, *job.data_files] == ["own.py"]


@pytest.mark.parametrize("platform", ["github", "gitlab"])
def test_platform_output_is_utf8_in_any_locale(run_setup, write_file, tmp_path, platform):
    run_setup("classroom50", "3.1/ReLU")
    directory = write_file("repo/a.py", "def ReLU(z):\n    raise ValueError('é φ')\n").parent
    process = run_platform(
        platform, tmp_path / "out/job.json", directory, PYTHONIOENCODING="cp1252"
    )
    assert (process.returncode, "é φ" in process.stdout.decode("utf-8")) == (1, True)


def test_platform_refuses_newer_job_without_writing_results(write_file, tmp_path):
    process = run_platform("gradescope", write_file("job.json", '{"version": 2}'), tmp_path)
    assert (process.returncode, (tmp_path / "results").exists()) == (3, False)


@pytest.mark.parametrize("platform", [*PUBLIC_PLATFORMS, "gradescope"])
def test_torch_comes_from_cpu_index(run_setup, tmp_path, platform):
    assert run_setup(platform, "20.4") == 0
    read_job(tmp_path / "out")
    (path,) = (tmp_path / "out").rglob("requirements.txt")
    first_line, *_, last_line = path.read_text().splitlines()
    assert (first_line.endswith("/whl/cpu"), last_line) == (True, "torch")


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org/a.git",
        "https://example.org/a.git@main",
        "ssh://git@example.org/a.git",
        "https://u:secret@example.org/a.git@v1",
    ],
)
def test_git_url_must_be_pinned_and_have_no_password(run_setup, url):
    assert run_setup("github", "3.1", "--git", url) == 2


def test_gradescope_zip_has_executable_script_and_wheel(tmp_path):
    assert main(["setup", "gradescope", "3.1", "-o", str(tmp_path)]) == 0
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        wheel_name = archive.read("requirements.txt").decode().strip().removeprefix("./")
        assert {"setup.sh", wheel_name} <= set(archive.namelist())
