"""The fork server: a process that has imported NumPy and forks one worker at a time.

It never receives student code. It sends each worker's pid and pipes to the grader process, and
then answers `poll` with whether the worker has exited, and `stop` with its exit status.
"""

import gc
import marshal
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from udl_grader.discovery import find_entry_points, get_private_packages
from udl_grader.sandbox.process import bootstrap, scratch
from udl_grader.sandbox.process.guards import confine
from udl_grader.worker import server


def main() -> NoReturn:
    """Serve the grader process on the socket that is standard input, until it disconnects."""
    connection = socket.socket(fileno=os.dup(0))
    server.prepare_interpreter()
    server.warm_up_worker()
    try:
        directory = scratch.create_directory()
    except OSError as error:
        sys.exit(scratch.describe_storage_error(error))
    try:
        confine.prepare_guards(get_private_packages(find_entry_points()), directory)
        gc.freeze()  # or a worker's first collection would copy every page
        with suppress(ConnectionError):
            while _serve_worker(connection, directory):
                scratch.empty_directory(directory)
    finally:
        scratch.remove_directory(directory)
    os._exit(0)


def _serve_worker(connection: socket.socket, directory: str) -> bool:
    """Fork a worker ahead of need and reap it. Return False once the grader process has gone."""
    requests, replies, stack_dump = os.pipe(), os.pipe(), os.pipe()
    worker_ends = [requests[0], replies[1], stack_dump[1]]
    grader_ends = [requests[1], replies[0], stack_dump[0]]
    try:
        pid = os.fork()
    except OSError as error:
        sys.exit(f"A new process could not be created: {error}.")
    if not pid:
        connection.close()
        _become_worker(worker_ends, grader_ends, directory)
    try:
        socket.send_fds(connection, [marshal.dumps((pid, directory))], grader_ends)
        for descriptor in worker_ends + grader_ends:
            os.close(descriptor)
        while (command := connection.recv(16)) == b"poll":
            exit_info = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            connection.send(marshal.dumps(exit_info is not None))
    finally:
        os.kill(pid, signal.SIGKILL)
        _, status, usage = os.wait4(pid, 0)
    if command:
        exit_code, cpu_seconds = os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime
        connection.send(marshal.dumps((exit_code, cpu_seconds, 1024 * usage.ru_maxrss)))
    return bool(command)


def _become_worker(worker_ends: list[int], grader_ends: list[int], directory: str) -> NoReturn:
    try:
        for target, descriptor in enumerate(worker_ends):
            os.dup2(descriptor, target)
        for descriptor in worker_ends + grader_ends:
            os.close(descriptor)
        bootstrap.run_worker(directory)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    os._exit(1)
