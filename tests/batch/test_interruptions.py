"""Faults of the machine, signals, and two runs at once."""

import errno
import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from support import RELU, WRONG_RELU, create_scale_plugin, restore_interrupt_signal, wait_until
from udl_grader import GraderError
from udl_grader.batch import student_grading

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="relies on forked processes")

ENDLESS = "import time\ndef ReLU(z):\n    open('started', 'w').close()\n    time.sleep(500)\n"


def raise_disk_full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def temporary_directory(tmp_path):
    (tmp_path / "temporary").mkdir()
    return tmp_path / "temporary"


@pytest.fixture
def start_class(create_download, output_directory, temporary_directory, write_file):
    """Return a context manager that runs `class`, and enters once ann is stored and bo is stuck."""

    @contextmanager
    def start_class():
        source = create_download({"ann.py": RELU, "bo.py": ENDLESS})
        course = write_file("c.toml", "version = 1\nlimits.seconds = 600")
        options = ["-o", output_directory, "--course", course, "--accept-risk", "--jobs=1"]
        command = [sys.executable, "-m", "udl_grader", "class", "3.1/ReLU", source, *options]
        environment = os.environ | {"TMPDIR": str(temporary_directory)}
        with subprocess.Popen(
            command, env=environment, start_new_session=True, preexec_fn=restore_interrupt_signal
        ) as process:
            try:
                wait_until((output_directory / "reports/ann.json").exists, process)
                wait_until(lambda: list_started_files(temporary_directory), process)
                yield process, psutil.Process(process.pid).children(recursive=True)
            finally:
                process.kill()

    return start_class


def list_started_files(directory):
    return [Path(root, "started") for root, _, names in os.walk(directory) if "started" in names]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("send_signal", [os.kill, os.killpg])
def test_signal_leaves_no_process_or_temporary_file(
    start_class, temporary_directory, signal_number, send_signal
):
    with start_class() as (process, descendants):
        send_signal(process.pid, signal_number)
        assert process.wait(60) == 128 + signal_number
    assert [child for child in descendants if child.is_running()] == []
    assert list(temporary_directory.iterdir()) == []


def test_second_run_is_refused_until_first_is_killed(
    start_class, create_download, grade_class, read_output_files, temporary_directory, tmp_path
):
    with start_class() as (_, descendants):
        expected = read_output_files()
        source, options = create_download({"bo.py": RELU}), ["--course", tmp_path / "c.toml"]
        assert (grade_class(source, *options).exit_code, read_output_files()) == (2, expected)
    run = grade_class(source, *options)
    assert (run.scores, run.graded_names) == ({"ann": "1", "bo": "1"}, ["bo"])
    wait_until(lambda: not any(map(is_alive, descendants)))
    assert list(temporary_directory.iterdir()) == []


@pytest.mark.parametrize("fails_to_write", [False, True])
def test_finished_run_leaves_no_process_or_temporary_file(
    create_download, grade_class, monkeypatch, temporary_directory, fails_to_write
):
    monkeypatch.setenv("TMPDIR", str(temporary_directory))
    monkeypatch.setattr("tempfile.tempdir", str(temporary_directory))
    if fails_to_write:
        monkeypatch.setattr("udl_grader.batch.store.ResultStore._save_record", raise_grader_error)
    children = set(psutil.Process().children())
    run = grade_class(create_download({f"{name}.py": RELU for name in "abc"}), "--jobs=2")
    assert run.exit_code == (3 if fails_to_write else 0)
    assert set(psutil.Process().children()) <= children
    assert list(temporary_directory.iterdir()) == []


def raise_grader_error(*_):
    raise GraderError("The disk is full.")


def test_killed_grader_process_is_ungraded_and_retried(create_download, grade_class, monkeypatch):
    source = create_download({"ann.py": RELU, "bo.py": RELU, "cy.py": WRONG_RELU})
    grade_student = student_grading.grade_student

    def kill_or_grade(student, context):
        if student.name == "bo":
            os.kill(os.getpid(), signal.SIGKILL)
        return grade_student(student, context)

    with monkeypatch.context() as patch:
        patch.setattr("udl_grader.batch.process_pool.grade_student", kill_or_grade)
        run = grade_class(source, "--jobs=1")
    assert (run.exit_code, run.scores) == (3, {"ann": "1", "bo": "", "cy": "0"})
    run = grade_class(source)
    assert (run.exit_code, run.scores["bo"], run.graded_names) == (0, "1", ["bo"])


def test_killed_worker_is_ungraded(start_class, output_directory, temporary_directory):
    with start_class() as (process, descendants):
        grader_process = descendants[0]

        def kill_workers():  # the sandbox tries again in a new worker
            with suppress(psutil.NoSuchProcess):
                for fork_server in grader_process.children():
                    for worker in fork_server.children():
                        if list_started_files(temporary_directory):
                            worker.kill()
            return process.poll() is not None

        wait_until(kill_workers)
        assert process.returncode == 3
    assert (output_directory / "grades.csv").read_text().splitlines()[2].startswith("bo,,1,,")


def test_full_temporary_directory_is_ungraded_and_retried(
    create_download, grade_class, monkeypatch
):
    source = create_download({"ann.py": RELU, "bo.py": RELU})
    write_bytes = Path.write_bytes

    def fail_or_write(path, content):
        return raise_disk_full() if path.name == "ann.py" else write_bytes(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fail_or_write)
        run = grade_class(source)
    assert (run.exit_code, run.scores) == (3, {"ann": "", "bo": "1"})
    run = grade_class(source)
    assert (run.exit_code, run.scores["ann"], run.graded_names) == (0, "1", ["ann"])


def test_machine_fault_while_reading_work_is_ungraded(create_download, grade_class, monkeypatch):
    monkeypatch.setattr(student_grading, "StudentFiles", raise_grader_error)
    run = grade_class(create_download({"ann.py": RELU}))
    assert (run.exit_code, run.scores) == (3, {"ann": ""})


@pytest.mark.parametrize("name", ["records/bo.json", "feedback/bo.html", "reports/bo.json"])
def test_run_continues_after_full_output_disk(
    create_download, grade_class, monkeypatch, read_output_files, name
):
    source = create_download({"ann.py": RELU, "bo.py": WRONG_RELU})
    grade_class(source, "--feedback")
    create_download({"bo.py": RELU})
    replace = Path.replace

    def fail_or_replace(path, target):
        return raise_disk_full() if target.match(name) else replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_or_replace)
        assert grade_class(source, "--feedback").exit_code == 3
    run = grade_class(source, "--feedback")
    assert (run.scores["bo"], run.graded_names) == ("1", ["bo"])
    assert [name for name in read_output_files() if "edited" in name or "partial" in name] == []


def test_spawned_processes_grade_like_forked_ones(
    create_download, grade_class, monkeypatch, write_file
):
    spawn_context = multiprocessing.get_context("spawn")
    monkeypatch.setattr(multiprocessing, "get_context", lambda method=None: spawn_context)
    source = create_download({"ann.py": "def scale(x): return 3 * x\n"})
    plugin = write_file("p.py", create_scale_plugin("np.loadtxt(DIRECTORY / ('k' + '.txt'))"))
    for value, expected in ("2", "0"), ("3", "1"):
        write_file("k.txt", value)
        assert grade_class(source, "--plugin", plugin, selection="own").scores == {"ann": expected}
