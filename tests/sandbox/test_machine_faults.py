"""A fault of the machine is retried, and never fails an answer."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from sandbox_support import linux_only
from support import RELU, run_cli
from udl_grader.protocol.messages import FaultCategory
from udl_grader.sandbox.backend import MachineError
from udl_grader.sandbox.process.backend import ProcessBackend

pytestmark = linux_only

REPORT_PIDS = "import os\ndef f(callback): return callback(os.getpid(), os.getppid())"
PLUGIN = """
import os, pathlib
from udl_grader import Case, Exercise, Worksheet
def interfere(pid):
    {}
def add_one(interfere, x):
    "Call interfere, and add one to x."
    return x + 1
sheet = Worksheet("w", "W")
Exercise(sheet, add_one, lambda rng: [Case(interfere, 1.0)])
"""
ANSWER = (
    "import os\ndef add_one(interfere, x):\n    interfere(os.getpid())\n    {}\n    return x + 1"
)
FILL_DISK = "os.system('cat /dev/zero >> $TMPDIR/filler')"
SMALL_DISK = 'mount -t tmpfs -o size={} none "$TMPDIR" && {}; exec "$@"'


@pytest.fixture
def backend():
    """Return a backend of its own, whose processes the test may kill."""
    with closing(ProcessBackend()) as backend:
        yield backend


def create_killer(log_path, targets, signal_number, kill_count):
    """Return a callback that signals `victims` on its first `kill_count` calls, and returns 1."""

    def kill_processes(worker_pid, server_pid):
        with log_path.open("a") as log:
            log.write("x")
        pids = {"worker": worker_pid, "server": server_pid, "reference": os.getpid()}
        for target in targets if log_path.stat().st_size <= kill_count else ():
            os.kill(pids[target], signal_number)
            if target == "server":  # the kernel kills its worker
                while is_running(worker_pid):
                    os.sched_yield()
        return 1

    return kill_processes


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, 9])
@pytest.mark.parametrize("targets", ["worker", "server", "reference", "worker server reference"])
def test_a_killed_process_is_retried_once(run_answer, backend, tmp_path, targets, signal_number):
    kill_once = create_killer(tmp_path / "once", targets.split(), signal_number, 1)
    assert run_answer(REPORT_PIDS, kill_once, backend=backend).value == 1
    kill_always = create_killer(tmp_path / "always", targets.split(), signal_number, 99)
    with pytest.raises(MachineError):
        run_answer(REPORT_PIDS, kill_always, backend=backend)
    assert (tmp_path / "always").read_text() == "xx"
    assert run_answer("def f(): return 2", backend=backend).value == 2


def test_a_worker_killed_while_over_its_memory_limit_fails(run_answer, tmp_path):
    source = "import os\ndef f(kill):\n    data = b'x' * 2**27\n    kill(os.getpid(), 0)"
    kill = create_killer(tmp_path / "log", ["worker"], 9, 99)
    fault = run_answer(source, kill, memory_bytes=2**27).fault
    assert (fault.category, fault.kind) == (FaultCategory.STOPPED, "MemoryError")


def test_a_worker_killed_from_outside_is_not_a_stored_zero(write_file, tmp_path):
    marker = write_file("kill", "")
    plugin = write_file(
        "p.py", PLUGIN.format(f"os.path.exists({str(marker)!r}) and os.kill(pid, 9)")
    )
    answer = write_file("class/a.py", ANSWER.format(""))
    command = "class", "w", answer.parent, "-o", tmp_path / "out", "--plugin", plugin
    statuses = []
    for _ in range(2):
        run_cli(*command, "--accept-risk")
        (report,) = (tmp_path / "out/reports").glob("*.json")
        statuses.append(json.loads(report.read_text())["exercises"][0]["status"])
        marker.unlink(missing_ok=True)
    assert statuses == ["ungraded", "passed"]


@pytest.mark.parametrize("function_name", ["os.fork", "subprocess.Popen"])
def test_a_process_that_cannot_be_created_is_a_machine_error(
    run_answer, monkeypatch, function_name
):
    def fail(*args, **keywords):
        raise BlockingIOError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(function_name, fail)
    with closing(ProcessBackend()) as backend, pytest.raises(MachineError):
        run_answer("def f(callback): return callback()", lambda: 1, backend=backend)


def test_a_deleted_scratch_directory_is_replaced(run_answer, backend):
    shutil.rmtree(run_answer("import os\nf = os.getcwd", backend=backend).value)
    assert run_answer("def f(): return open('a', 'w').write('x')", backend=backend).value == 1


@pytest.fixture
def grade_on_small_disk(tmp_path):
    """Return a function that runs the command with a private, small temporary directory."""
    (tmp_path / "disk").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "disk")}

    def run_with_disk(size, setup, *command):
        shell = ["unshare", "-rm", "sh", "-c", SMALL_DISK.format(size, setup), "sh", *command]
        return subprocess.run(shell, env=environment, capture_output=True, text=True)

    if not shutil.which("unshare") or run_with_disk("1m", "exit 0", "false").returncode:
        pytest.skip("needs a mount namespace")
    command = sys.executable, "-m", "udl_grader"
    return lambda size, setup, *args: run_with_disk(size, setup, *command, *args, "--format=json")


def test_a_disk_that_is_full_at_the_start_gives_exit_code_3(grade_on_small_disk, write_file):
    process = grade_on_small_disk(
        "1m", "cat /dev/zero > $TMPDIR/x", "3.1/ReLU", write_file("a.py", RELU)
    )
    assert (process.returncode, "Traceback" in process.stderr) == (3, False)


@pytest.mark.parametrize(
    ("size", "interference", "statement", "expected_status"),
    [
        ("1m", FILL_DISK, "print('x')", "passed"),
        # Long output needs the disk only if this build of Python has no files in memory.
        (
            "1m",
            FILL_DISK,
            "print('x' * 999999)",
            "passed" if hasattr(os, "memfd_create") else "ungraded",
        ),
        ("1m", FILL_DISK, "np.save('a', np.ones(999))", "ungraded"),
        ("1m", FILL_DISK, "open('a', 'w').write('1'); x = len(open('a').read())", "ungraded"),
        ("1m", "pass", "import tempfile; tempfile.TemporaryFile().write(bytes(2**21))", "ungraded"),
        ("80m", "pass", "[open(str(n), 'wb').write(bytes(2**23)) for n in range(99)]", "failed"),
    ],
)
def test_a_disk_that_fills(
    grade_on_small_disk, write_file, size, interference, statement, expected_status
):
    plugin, answer = (
        write_file("p.py", PLUGIN.format(interference)),
        write_file("a.py", ANSWER.format(statement)),
    )
    process = grade_on_small_disk(size, "true", "w", answer, "--plugin", plugin)
    assert json.loads(process.stdout)["exercises"][0]["status"] == expected_status
