"""Starts and stops worker processes.

A worker descends from a new interpreter with a bare environment, never from the grader process, so
its memory holds no solution and no secret.
"""

import marshal
import os
import pickle
import site
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple, Protocol

import udl_grader
from udl_grader.sandbox.backend import MachineError
from udl_grader.sandbox.process import scratch

SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_INHERITED_VARIABLES = (
    *("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT"),
    *("TMPDIR", "TEMP", "TMP", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"),
)
_POLL_COMMAND, _STOP_COMMAND = b"poll", b"stop"
_MAX_MESSAGE_BYTES = 8192


class ExitStatus(NamedTuple):
    """How a process ended, and what it had used if the system reports that."""

    code: int
    """The exit code, or the negated number of the signal that ended the process."""
    cpu_seconds: float = 0.0
    peak_memory_bytes: int = 0


class WorkerProcess(NamedTuple):
    """The grader process's handle on the process of one worker."""

    pid: int
    scratch_directory: str
    requests: IO[bytes]
    replies: IO[bytes]
    stack_dump: IO[bytes]
    """Receives the worker's stack if it crashes or times out."""
    has_exited: Callable[[], bool]
    stop: Callable[[], ExitStatus | None]
    """Ends the process and deletes its files. Returns None if the fork server has been lost."""


class Launcher(Protocol):
    """Starts one worker process at a time."""

    def start_process(self) -> WorkerProcess:
        """Return a process that waits for its configuration, or raise `MachineError`."""

    def close(self) -> None:
        """End and reap the processes that were started ahead of need."""


class ForkLauncher:
    """Forks each worker from a fork server that has imported NumPy."""

    def __init__(self) -> None:
        self._server: subprocess.Popen[bytes] | None = None
        self._scratch_directory = ""
        with suppress(MachineError):  # `start_process` tries again, and reports the error
            self._start_server()

    def start_process(self) -> WorkerProcess:
        """Return the worker that the fork server has ready. A server that ended is replaced."""
        if self._server is None or self._server.poll() is not None:
            self.close()
            self._start_server()
        try:
            data, descriptors, *_ = socket.recv_fds(self._socket, _MAX_MESSAGE_BYTES, 3)
            pid, self._scratch_directory = marshal.loads(data)
            requests, replies, stack_dump = descriptors
        except (OSError, EOFError, ValueError):
            raise create_start_error(self._stop_failed_server()) from None
        pipes = os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), os.fdopen(stack_dump, "rb")
        return WorkerProcess(pid, self._scratch_directory, *pipes, self._has_exited, self._stop)

    def close(self) -> None:
        """End the fork server, and wait until it has ended its worker and deleted its files."""
        server, self._server = self._server, None
        if server is None:
            return
        self._socket.close()
        with server:
            exit_code = server.wait()
        if exit_code and self._scratch_directory:
            with suppress(OSError):
                scratch.remove_directory(self._scratch_directory)

    def _start_server(self) -> None:
        try:
            self._socket, server_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        except OSError as error:
            raise create_start_error(str(error)) from None
        with server_socket:
            try:
                self._server = _start_interpreter("fork_server", server_socket, subprocess.DEVNULL)
            except MachineError:
                self._socket.close()
                raise

    def _stop_failed_server(self) -> str:
        """End the fork server, and return what it wrote to its standard error."""
        assert self._server and self._server.stderr
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        error_output = self._server.stderr.read().decode(errors="replace")
        self.close()
        return error_output

    def _has_exited(self) -> bool:
        return self._send_command(_POLL_COMMAND) is not False

    def _stop(self) -> ExitStatus | None:
        reply = self._send_command(_STOP_COMMAND)
        if reply is None and self._server:
            self._stop_failed_server()
        return None if reply is None else ExitStatus(*reply)

    def _send_command(self, command: bytes) -> Any:
        """Return the fork server's reply to `command`, or None if the server has been lost."""
        try:
            self._socket.send(command)
            return marshal.loads(self._socket.recv(_MAX_MESSAGE_BYTES))
        except (OSError, EOFError):
            return None


class SpawnLauncher:
    """Starts an interpreter for each worker, where forking is unavailable or unsafe."""

    def __init__(self) -> None:
        self._spare: subprocess.Popen[bytes] | None = None
        self._start_spare()

    def start_process(self) -> WorkerProcess:
        """Return the interpreter that was started ahead of need, and start the next one."""
        try:
            directory = scratch.create_directory()
        except OSError as error:
            raise MachineError(scratch.describe_storage_error(error)) from None
        try:
            worker = self._spare or self._start_worker()
        except MachineError:
            scratch.remove_directory(directory)
            raise
        self._start_spare()
        assert worker.stdin and worker.stdout and worker.stderr
        worker.stdin.write(pickle.dumps(directory))

        def has_exited() -> bool:
            return worker.poll() is not None

        def stop() -> ExitStatus:
            if not has_exited():
                kill_process_tree(worker.pid)
            status = ExitStatus(worker.wait())
            with suppress(OSError):
                scratch.remove_directory(directory)
            return status

        pipes = worker.stdin, worker.stdout, worker.stderr
        return WorkerProcess(worker.pid, directory, *pipes, has_exited, stop)

    def close(self) -> None:
        """End and reap the spare interpreter."""
        spare, self._spare = self._spare, None
        if spare:
            with spare:
                if spare.poll() is None:
                    kill_process_tree(spare.pid)

    def _start_worker(self) -> subprocess.Popen[bytes]:
        return _start_interpreter("spawned_worker", subprocess.PIPE, subprocess.PIPE)

    def _start_spare(self) -> None:
        self._spare = None
        with suppress(MachineError):  # `start_process` tries again, and reports the error
            self._spare = self._start_worker()


def create_start_error(error_output: str) -> MachineError:
    """Return the error for a process that did not start, from the last line that it wrote."""
    lines = error_output.strip().splitlines()
    reason = lines[-1] if lines else "Its process was killed. Check the free memory, and try again."
    return MachineError(f"The sandbox could not start. {reason}")


def kill_process_tree(pid: int) -> None:
    """Kill a process and its children. On Windows, a venv's python runs the real one as a child."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _start_interpreter(module_name: str, stdin: Any, stdout: int) -> subprocess.Popen[bytes]:
    """Run `main` of a module of this package in a new interpreter with a bare environment."""
    import_root = os.path.dirname(os.path.dirname(os.path.abspath(udl_grader.__file__)))
    # Importing NumPy first, and not from deep in a chain of imports, saves a quarter of the
    # process's page faults.
    code = (
        "import gc, sys; gc.disable(); sys.path[:] = [*filter(None, sys.path), sys.argv[1]]; "
        f"import numpy.random; from {__package__}.{module_name} import main; main()"
    )
    environment = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    environment |= SINGLE_THREAD_ENVIRONMENT
    environment |= {"PYTHONHASHSEED": "0", "PYTHONUSERBASE": site.getuserbase()}
    try:
        return subprocess.Popen(
            [sys.executable, "-B", "-X", "utf8", "-c", code, import_root],
            env=environment,
            cwd=os.path.abspath(os.sep),
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that it outlives Ctrl-C long enough to clean up
        )
    except OSError as error:
        raise create_start_error(f"A new process could not be created: {error}.") from None
