"""Nothing outlives the grader process."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from support import restore_interrupt_signal

GRADER_SOURCE = """
import sys
from udl_grader import cli
from udl_grader.sandbox.process import backend
if sys.argv.pop(1) == "spawn":
    backend.ForkLauncher = backend.SpawnLauncher
cli.run()
"""
BUSY_ANSWER = """
import time
def shallow_1_1_3(x, activation, *parameters):
    activation(x)
    while True:
        open('log', 'a').write('x')
        time.sleep(0.01)
"""


def wait_until(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("start_method", ["fork", "spawn"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_process_and_no_growing_directory_is_left(write_file, tmp_path, start_method, name):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    command = [
        sys.executable,
        "-c",
        GRADER_SOURCE,
        start_method,
        "3.1/shallow_1_1_3",
        write_file("a.py", BUSY_ANSWER),
    ]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        preexec_fn=restore_interrupt_signal,
    ) as grader:
        assert wait_until(lambda: list(temporary.glob("*/log")))
        descendants = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(getattr(signal, name))
        assert grader.communicate()[1] == b""
    assert wait_until(lambda: not any(map(is_running, descendants)))
    if start_method == "fork" or name == "SIGINT":
        assert list(temporary.iterdir()) == []
