"""The entry point of a worker that is an interpreter of its own, where there is no fork server."""

import os
import pickle
import threading
import time
from contextlib import suppress

import psutil

from udl_grader.sandbox.process import bootstrap, scratch
from udl_grader.worker import server

_PARENT_POLL_SECONDS = 0.2


def main() -> None:
    """Read the scratch directory from standard input, and then run as a worker.

    The interpreter is started ahead of need, so its input may end before it is used.
    """
    parent_pid = os.getppid()
    server.prepare_interpreter()
    with open(0, "rb", buffering=0, closefd=False) as requests, suppress(EOFError):
        directory = pickle.load(requests)
        monitor = threading.Thread(target=_exit_with_parent, args=(parent_pid, directory))
        bootstrap.run_worker(directory, on_confined=monitor.start)


def _exit_with_parent(parent_pid: int, directory: str) -> None:
    while psutil.pid_exists(parent_pid) if psutil.WINDOWS else os.getppid() == parent_pid:
        time.sleep(_PARENT_POLL_SECONDS)
    with suppress(OSError):
        scratch.remove_directory(directory)
    os._exit(1)
