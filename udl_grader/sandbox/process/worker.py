"""The grader process's side of one worker process."""

import errno
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from udl_grader.protocol import limits, serialization
from udl_grader.protocol.messages import (
    CELL_PREFIX,
    IMPORT_FINISHED,
    IMPORT_STARTED,
    Arguments,
    Fault,
    Frame,
    Outcome,
    Script,
)
from udl_grader.sandbox.backend import MachineError
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.process import exit_faults, scratch
from udl_grader.sandbox.process.callback_router import CallbackRouter
from udl_grader.sandbox.process.launcher import ExitStatus, WorkerProcess, create_start_error
from udl_grader.sandbox.process.reference_process import CallbackAborted
from udl_grader.sandbox.process.watchdog import SCRATCH_FAULT, Watchdog
from udl_grader.sandbox.replies import parse_outcome
from udl_grader.sandbox.usage import ResourceUsage

_DUMPED_FRAME = re.compile(rf'File "({CELL_PREFIX}\d{{1,9}}>)", line (\d{{1,9}}) in ')
_EXIT_POLL_SECONDS = 0.005
_MIN_MEASURED_SECONDS = 0.005
"""A request that is answered sooner cannot have used much, and is measured with the next one."""


class _InvalidReply(BaseException):
    """The worker sent invalid bytes. It is no `Exception`, so that a callback does not catch it."""


class _PipeClosed(BaseException):
    """The worker's pipe is closed. It is no `Exception`, so that a callback does not catch it."""


class ProcessWorker:
    """A `Worker` that is a confined process."""

    def __init__(
        self, process: WorkerProcess, config: SandboxConfig, router: CallbackRouter
    ) -> None:
        """Send `config` to the process, and wait until it is confined."""
        self.is_alive = True
        self._process, self._config, self._router = process, config, router
        try:
            self._write(router.pack_message(config))
            self.guards: Sequence[str] = self._read()[0]
            self._watchdog = Watchdog(process, config, router.active_references)
        except (_PipeClosed, _InvalidReply):
            raise create_start_error(self._stop_process()[1]) from None
        except RuntimeError as error:  # no thread could be started
            self._stop_process()
            raise create_start_error(str(error)) from None

    def call(
        self, script: Script | None, calls: Sequence[Arguments], usage: ResourceUsage
    ) -> list[Outcome]:
        """Call the answer once for each of `calls`, as `Worker.call` describes."""
        if script:
            self._router.forget_callbacks()
        request = self._router.pack_message((script, calls))
        outcomes: list[Outcome] = []
        try:
            with self._watchdog.watch(usage):
                fault = self._run_calls(request, calls, usage, outcomes)
        except BaseException:
            self.close()
            self._router.close_idle_references()  # whatever killed the worker may have killed it
            raise
        if self.is_alive and self._watchdog.fault:
            fault = self._end_with_fault(self._watchdog.fault)
        if fault:  # it replaces the last outcome if it was found only after the last call
            outcomes[len(calls) - 1 :] = []
            outcomes.append(Outcome(fault=fault))
        self._router.finish_request()
        return outcomes

    def reset(self) -> bool:
        """Prepare for another answer, and return whether that would have its full limits."""
        self._router.forget_callbacks()
        return self.is_alive and self._watchdog.reset()

    def close(self) -> None:
        """End the worker and delete its files."""
        if self.is_alive:
            self._stop()

    def _run_calls(
        self,
        request: bytes,
        calls: Sequence[Arguments],
        usage: ResourceUsage,
        outcomes: list[Outcome],
    ) -> Fault | None:
        """Append to `outcomes`. If the worker had to be ended, return the answer's fault."""
        start_time = time.monotonic()
        usage.is_importing = False
        try:
            self._write(request)
            for call in calls:
                self._router.start_call(call.seed)
                reply, size = self._receive_reply(usage)
                usage.result_bytes += size
                if usage.result_bytes > limits.MAX_TOTAL_RESULT_BYTES:
                    outcome = Outcome(fault=exit_faults.RESULT_SIZE_FAULT)
                else:
                    outcome = parse_outcome(reply)
                self._router.finish_call()
                outcomes.append(outcome)
        except (serialization.InvalidReplyError, _InvalidReply):
            return self._end_with_fault(exit_faults.CHANNEL_FAULT)
        except CallbackAborted as aborted:
            if self._watchdog.fault:
                return self._wait_for_exit_fault(usage)
            return self._end_with_fault(aborted.get_fault())
        except _PipeClosed:
            return self._wait_for_exit_fault(usage)
        fault = None
        if time.monotonic() - start_time > _MIN_MEASURED_SECONDS or self._router.active_references:
            fault = self._watchdog.find_exceeded_limit(usage)
        error_numbers = {each.fault.errno for each in outcomes if each.fault and each.fault.errno}
        fault = fault or self._check_storage(usage, error_numbers)
        return self._end_with_fault(fault) if fault else None

    def _receive_reply(self, usage: ResourceUsage) -> tuple[Any, int]:
        """Return the next reply and its size, after handling the worker's own requests."""

        def exchange(message: bytes) -> Any:
            self._write(message)
            return self._receive_reply(usage)[0]

        while True:
            start_seconds, relay_seconds = time.thread_time(), usage.relay_seconds
            reply, size = self._read()
            self._watchdog.message_count += 1
            self._watchdog.message_bytes += size.encoded_bytes
            match reply:
                case [int() | str() as key, list(args), dict(keywords), dict(links)]:
                    self._write(self._router.run_callback(key, args, keywords, links, exchange))
                case [str(event)] if event == IMPORT_STARTED:
                    usage.is_importing = True
                case [str(event), float(seconds)] if event == IMPORT_FINISHED and seconds >= 0:
                    usage.import_seconds += seconds
                    usage.is_importing = False
                case _:
                    return reply, size.decoded_bytes
            usage.relay_seconds = relay_seconds + time.thread_time() - start_seconds

    def _check_storage(self, usage: ResourceUsage, error_numbers: set[int]) -> Fault | None:
        """Raise `MachineError` if the answer used files and the temporary directory is unusable.

        Return a fault instead if the answer filled it, by writing more than it may keep. The
        grader process tests the directory itself, since an answer can raise any `OSError`.
        """
        directory = self._process.scratch_directory
        if not error_numbers and scratch.is_unused(directory):
            return None
        if fault := self._watchdog.find_exceeded_limit(usage):
            return fault
        try:
            scratch.require_writable(directory)
            if errno.ENOSPC in error_numbers:  # the answer may have deleted its file since
                scratch.require_free_space(directory)
        except OSError as error:
            if self._watchdog.written_bytes > limits.MAX_SCRATCH_BYTES:
                return SCRATCH_FAULT
            raise MachineError(scratch.describe_storage_error(error)) from None
        return None

    def _wait_for_exit_fault(self, usage: ResourceUsage) -> Fault:
        """Wait until the worker exits or the watchdog ends it, and return the answer's fault.

        Killing it here would make an answer that closed its pipes look killed from outside.
        """
        while not self._process.has_exited():
            time.sleep(_EXIT_POLL_SECONDS)
        fault = self._watchdog.fault or self._check_storage(usage, set())
        status, stack_dump = self._stop()
        fault = fault or self._watchdog.fault or exit_faults.get_exit_fault(status, self._config)
        last_dump = stack_dump.rpartition("Fatal Python error")[2]
        frames = [Frame(cell, int(line)) for cell, line in _DUMPED_FRAME.findall(last_dump)]
        return fault._replace(frames=frames[::-1])

    def _end_with_fault(self, fault: Fault) -> Fault:
        self._stop()
        return fault

    def _stop(self) -> tuple[ExitStatus | None, str]:
        self._watchdog.close()
        self._router.close()
        return self._stop_process()

    def _stop_process(self) -> tuple[ExitStatus | None, str]:
        """End the process, and return its exit status and its stack dump."""
        self.is_alive = False
        process = self._process
        status = process.stop()
        # A process that the answer left behind may hold the pipe open.
        with suppress(AttributeError, OSError):
            os.set_blocking(process.stack_dump.fileno(), False)
        stack_dump = process.stack_dump.read(limits.MB) or b""
        for stream in process.requests, process.replies, process.stack_dump:
            with suppress(OSError):
                stream.close()
        return status, stack_dump.decode(errors="replace")

    def _write(self, message: bytes) -> None:
        try:
            self._process.requests.write(message)
            self._process.requests.flush()
        except OSError:
            raise _PipeClosed from None

    def _read(self) -> tuple[Any, serialization.MessageSize]:
        try:
            return serialization.read_reply(self._process.replies)
        except (OSError, EOFError):
            raise _PipeClosed from None
        except serialization.InvalidReplyError:
            raise _InvalidReply from None
