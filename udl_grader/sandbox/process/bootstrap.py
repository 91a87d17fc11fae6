"""Turns a new process into a confined worker."""

import faulthandler
import gc
import os
import signal
import tempfile
from collections.abc import Callable
from typing import NoReturn

from udl_grader.sandbox.process import scratch
from udl_grader.sandbox.process.guards.confine import apply_guards
from udl_grader.worker import server
from udl_grader.worker.channel import Channel
from udl_grader.worker.console import Console

_DIRECTORY_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")


def run_worker(scratch_directory: str, on_confined: Callable[[], None] = lambda: None) -> NoReturn:
    """Confine this process, and serve the grader process on the three standard descriptors.

    They carry requests, replies and stack dumps, and are moved before student code runs.
    """
    gc.enable()  # it was off while libraries were imported
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or the answer would be blamed for the signal
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    stack_dump = os.dup(2)
    config = channel.receive()
    os.chdir(scratch_directory)
    os.environ.update(dict.fromkeys(_DIRECTORY_VARIABLES, scratch_directory), USERNAME="student")
    tempfile.tempdir = scratch_directory
    output = _open_output_file()
    guards = apply_guards(config, scratch_directory)
    on_confined()
    console = Console(output)
    faulthandler.enable(stack_dump)
    channel.send(guards)
    server.serve_requests(
        channel, console.take_output, config.private_packages, config.banned_names
    )


def _open_output_file() -> int:
    """Return a descriptor for printed output. On Linux it is in memory, and needs no disk space."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("output")
    return os.open(scratch.OUTPUT_FILE_NAME, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0))
