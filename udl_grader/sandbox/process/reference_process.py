"""The reference process: a fork of the grader process that runs callbacks under resource limits.

It holds the solutions and runs no student code. Student code only chooses the arguments, which
are plain data, so its replies are trusted and it can be kept from one submission to the next.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from enum import IntEnum
from typing import IO, Any

import numpy as np

from udl_grader.protocol import limits
from udl_grader.protocol.messages import Fault
from udl_grader.sandbox.backend import MachineError
from udl_grader.sandbox.callbacks import CallbackExecutor, CallbackRequest, Exchange, Function
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.process import exit_faults, process_stats
from udl_grader.sandbox.process.callback_state import CallbackState
from udl_grader.sandbox.process.launcher import ExitStatus

if sys.platform == "linux":
    import fcntl

    from udl_grader.sandbox.process.guards import linux, rlimits

_REQUEST_DESCRIPTOR, _REPLY_DESCRIPTOR = 3, 4
_MAX_REUSED_CPU_SECONDS = 10.0
_MAX_REUSED_MEMORY_GROWTH = 16 * limits.MB
_PICKLE_PROTOCOL = 4
"""Protocol 5 would keep the arrays from a worker read-only, and a callback may write to them."""


class _Kind(IntEnum):
    """The kinds of message between the grader process and a reference process."""

    CALL = 0
    INVOKE = 1
    RETURN = 2
    GET_STATE = 3
    OUT_OF_MEMORY = 4


class CallbackAborted(BaseException):
    """A callback exceeded a limit, or its process ended.

    It is no `Exception`, so that an enclosing callback does not catch it.
    """

    def __init__(self, get_fault: Callable[[], Fault]) -> None:
        self.get_fault = get_fault
        """Returns the answer's fault, or raises `MachineError`."""


class ReferenceProcess:
    """The grader process's handle on a reference process. Linux only."""

    def __init__(self, functions: dict[Hashable, Function], config: SandboxConfig) -> None:
        """Fork a process that can run `functions`, or raise `MachineError`."""
        self.functions, self._config = functions, config
        self.state = CallbackState(functions.values())
        self.name = os.urandom(8).hex()
        self.has_returned_functions = False
        """Whether a callback returned a function, which only this process can run."""
        self.memory_growth = 0
        self._cpu_seconds = 0.0
        self._exit_status: ExitStatus | None = None
        self._is_killed = False
        self._reap_lock = threading.Lock()
        try:
            self._fork()
        except OSError as error:
            raise MachineError(
                f"A process for the exercise's functions could not be created: {error}. "
                "Check the free memory and the limit on processes, and grade it again."
            ) from None
        self._initial_memory_bytes = process_stats.read_stats(self.pid).peak_memory_bytes

    def can_run(self, functions: Mapping[Hashable, Function], config: SandboxConfig) -> bool:
        """Return whether this process is as good as a new one for `functions` and `config`."""
        return (
            self._is_running()
            and functions.keys() <= self.functions.keys()
            and (config.timeout_seconds, config.memory_bytes)
            == (self._config.timeout_seconds, self._config.memory_bytes)
            and self._cpu_seconds < _MAX_REUSED_CPU_SECONDS
            and self.memory_growth < _MAX_REUSED_MEMORY_GROWTH
            and not self.state.has_changed()
        )

    def execute(self, request: CallbackRequest, exchange: Exchange) -> bytes:
        """Run a callback, and return the packed reply for the worker.

        Raises `MemoryError` if the callback did, and `CallbackAborted` if the process ended.
        """
        kind, data = self._send_and_receive(_Kind.CALL, tuple(request))
        while kind == _Kind.INVOKE:
            kind, data = self._send_and_receive(_Kind.RETURN, exchange(data))
        return data

    def fetch_state_changes(self) -> bytes:
        """Return what the callbacks have changed since the fork, for `state.apply_changes`."""
        if self.state.is_empty:
            return b""
        try:
            return self._send_and_receive(_Kind.GET_STATE, None)[1]
        except MemoryError:
            raise CallbackAborted(lambda: exit_faults.RESULT_SIZE_FAULT) from None

    def measure_usage(self) -> float:
        """Update `memory_growth`, and return the CPU seconds since the previous measurement.

        Other threads are left out. They are those of a BLAS library, and they spin while idle.
        """
        stats = process_stats.read_stats(self.pid, main_thread_only=True)
        self.memory_growth = max(0, stats.peak_memory_bytes - self._initial_memory_bytes)
        seconds = max(0.0, stats.cpu_seconds - self._cpu_seconds)
        self._cpu_seconds += seconds
        return seconds

    def kill(self) -> None:
        """Kill the process without waiting for it. Any thread may call this."""
        with self._reap_lock, suppress(ProcessLookupError):
            if not self._is_killed and os.getpid() == self._parent_pid:
                os.kill(self.pid, signal.SIGKILL)
            self._is_killed = True

    def close(self) -> None:
        """Kill and reap the process. Closing it again has no effect."""
        self.kill()
        self._reap()

    def _is_running(self) -> bool:
        try:
            flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
            return not (self._is_killed or os.waitid(os.P_PID, self.pid, flags))
        except ChildProcessError:
            return False

    def _fork(self) -> None:
        self._parent_pid, descriptors = os.getpid(), list(os.pipe())
        try:
            descriptors += os.pipe()
            with warnings.catch_warnings():  # the child uses no lock that another thread may hold
                warnings.simplefilter("ignore", DeprecationWarning)
                self.pid = os.fork()
        except OSError:
            for descriptor in descriptors:
                os.close(descriptor)
            raise
        request_reader, request_writer, reply_reader, reply_writer = descriptors
        if not self.pid:
            try:
                _detach_from_parent(request_reader, reply_writer)
                rlimits.limit_reference_process(self._config)
                executor = CallbackExecutor(self.functions, self.name, is_limited=True)
                _Server(executor, self.state).serve_until_return()
            finally:
                os._exit(1)
        os.close(request_reader)
        os.close(reply_writer)
        self._requests, self._replies = (
            os.fdopen(request_writer, "wb"),
            os.fdopen(reply_reader, "rb"),
        )

    def _send_and_receive(self, kind: _Kind, body: object) -> tuple[int, bytes]:
        try:
            _write_message(self._requests, (int(kind), body))
            reply_kind, data, self.has_returned_functions = pickle.load(self._replies)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            raise CallbackAborted(self._get_exit_fault) from None
        if reply_kind == _Kind.OUT_OF_MEMORY:
            self.kill()
            raise MemoryError
        return reply_kind, data

    def _get_exit_fault(self) -> Fault:
        self.close()
        assert self._exit_status
        return exit_faults.get_exit_fault(self._exit_status, self._config)

    def _reap(self) -> None:
        if self._exit_status:
            return
        self._exit_status = ExitStatus(-signal.SIGKILL)
        with suppress(ChildProcessError):  # the application may reap its children itself
            _, status, usage = os.wait4(self.pid, 0)
            memory_growth = 1024 * usage.ru_maxrss - self._initial_memory_bytes
            exit_code = os.waitstatus_to_exitcode(status)
            self._exit_status = ExitStatus(
                exit_code, usage.ru_utime + usage.ru_stime, memory_growth
            )
        for stream in self._requests, self._replies:
            with suppress(OSError):
                stream.close()


def _write_message(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message, _PICKLE_PROTOCOL))
    stream.flush()


def _detach_from_parent(request_reader: int, reply_writer: int) -> None:
    """Drop what the child shares with the grader process, which may be a kernel or a server."""
    gc.freeze()  # the parent's objects are never finalized here
    os.setsid()
    linux.set_parent_death_signal(signal.SIGKILL)
    signal.set_wakeup_fd(-1)
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, signal.SIG_DFL)
    null = os.open(os.devnull, os.O_RDWR)
    sources = [null, null, null, request_reader, reply_writer]
    copies = [fcntl.fcntl(source, fcntl.F_DUPFD, len(sources)) for source in sources]
    for target, copy in enumerate(copies):
        os.dup2(copy, target)
    os.closerange(len(sources), 1 + max(map(int, os.listdir("/proc/self/fd"))))
    sys.stdout = sys.stderr = os.fdopen(1, "w", encoding="utf-8", errors="replace", closefd=False)
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    # Another thread may have held the generator's lock, and OpenMP does not survive a fork.
    np.random.mtrand.set_bit_generator(np.random.MT19937(0))
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


class _Server:
    """The main loop of a reference process."""

    def __init__(self, executor: CallbackExecutor, state: CallbackState) -> None:
        self._executor, self._state = executor, state
        self._requests = os.fdopen(_REQUEST_DESCRIPTOR, "rb")
        self._replies = os.fdopen(_REPLY_DESCRIPTOR, "wb")

    def serve_until_return(self) -> Any:
        """Serve requests until the worker returns from an invocation, and return its reply."""
        while True:
            try:
                kind, body = pickle.load(self._requests)
                if kind == _Kind.RETURN:
                    return body
                if kind == _Kind.CALL:
                    data = self._executor.execute(CallbackRequest(*body), self._exchange)
                else:
                    data = self._state.pack_changes()
                if len(data) > limits.MAX_TOTAL_RESULT_BYTES:
                    raise MemoryError
                self._send(_Kind.RETURN, data)
            except MemoryError:
                self._send(_Kind.OUT_OF_MEMORY, b"")
            except (OSError, EOFError):
                os._exit(0)

    def _exchange(self, message: bytes) -> Any:
        self._send(_Kind.INVOKE, message)
        return self.serve_until_return()

    def _send(self, kind: _Kind, data: bytes) -> None:
        _write_message(self._replies, (int(kind), data, self._executor.returned_function_count > 0))
