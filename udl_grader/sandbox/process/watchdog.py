"""Ends a worker that exceeds a limit. It runs in the grader process, out of a student's reach."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from udl_grader.protocol import limits
from udl_grader.protocol.messages import Fault, FaultCategory
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.process import process_stats, scratch
from udl_grader.sandbox.process.exit_faults import create_memory_fault
from udl_grader.sandbox.process.launcher import WorkerProcess, kill_process_tree
from udl_grader.sandbox.process.reference_process import ReferenceProcess
from udl_grader.sandbox.usage import ResourceUsage

SCRATCH_FAULT = Fault(
    FaultCategory.STOPPED,
    f"It filled its scratch directory ({limits.MAX_SCRATCH_BYTES // limits.MB} MB or "
    f"{limits.MAX_SCRATCH_ENTRIES} files).",
)
_POLL_SECONDS = 0.1
_STACK_DUMP_TIMEOUT_SECONDS = 0.5
_SLEEP_WEIGHT_BETWEEN_MESSAGES = 0.02
"""The share of an interval that counts as sleep if the answer made a callback during it.

The processes are sampled one after another, so while they exchange messages, all of them can
appear to sleep although one is always running.
"""
_MAX_REUSED_CPU_SECONDS = 1.0
_MAX_REUSED_MEMORY_GROWTH = 16 * limits.MB
_MAX_REUSED_RESERVED_GROWTH = 256 * limits.MB


class Watchdog:
    """Measures one worker, and the reference processes that serve it, ten times a second."""

    def __init__(
        self, process: WorkerProcess, config: SandboxConfig, references: Sequence[ReferenceProcess]
    ) -> None:
        """`references` is a list that the caller keeps up to date."""
        self.fault: Fault | None = None
        """The limit for which the watchdog ended the worker."""
        self.message_count = 0
        self.message_bytes = 0
        """What the current answer wrote to its pipe, which does not count as writing files."""
        self._process, self._config, self._references = process, config, references
        self._initial = self._baseline = self._latest = process_stats.read_stats(process.pid)
        self._usage: ResourceUsage | None = None
        self._caller_thread_id = 0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._poll_until_closed, daemon=True)
        self._thread.start()

    @property
    def written_bytes(self) -> int:
        """What the current answer had written to files and printed, when it was last measured."""
        return self._latest.written_bytes - self._baseline.written_bytes - self.message_bytes

    @contextmanager
    def watch(self, usage: ResourceUsage) -> Iterator[None]:
        """Add what the worker uses to `usage`, and enforce the limits, within the context."""
        self._usage, self._caller_thread_id = usage, threading.get_native_id()
        try:
            yield
        finally:
            with self._lock:
                self._usage = None

    def find_exceeded_limit(self, usage: ResourceUsage) -> Fault | None:
        """Measure now, add to `usage`, and return the fault for a limit that is exceeded."""
        with self._lock:
            return self._measure(usage)

    def reset(self) -> bool:
        """Count from zero for the next answer, and return whether the worker is as good as new."""
        with self._lock:
            stats = self._baseline = self._latest = process_stats.read_stats(self._process.pid)
        self.message_bytes, initial = 0, self._initial
        reserved_growth = stats.reserved_memory_bytes - initial.reserved_memory_bytes
        return (
            stats.cpu_seconds - initial.cpu_seconds < _MAX_REUSED_CPU_SECONDS
            and stats.peak_memory_bytes - initial.peak_memory_bytes < _MAX_REUSED_MEMORY_GROWTH
            and reserved_growth < _MAX_REUSED_RESERVED_GROWTH
            and scratch.is_unused(self._process.scratch_directory)
        )

    def close(self) -> None:
        """Stop watching."""
        self._closed.set()
        self._thread.join()

    def _poll_until_closed(self) -> None:
        previous_time, previous_count = time.monotonic(), self.message_count
        previous_usage = None
        while not self.fault and not self._closed.wait(_POLL_SECONDS):
            # Time for which the machine or the grader process was suspended is not sleep.
            now = time.monotonic()
            interval = min(now - previous_time, 2 * _POLL_SECONDS)
            if self.message_count != previous_count:
                interval *= _SLEEP_WEIGHT_BETWEEN_MESSAGES
            with self._lock:
                if usage := self._usage:
                    cpu_seconds = usage.cpu_seconds
                    self.fault = self._measure(usage)
                    if usage is previous_usage and self._is_asleep(usage.cpu_seconds - cpu_seconds):
                        usage.sleep_seconds += interval
                    if self.fault:
                        self._kill_references()
            previous_time, previous_count, previous_usage = now, self.message_count, usage
        if self.fault:
            self._kill_worker(dump_stack=self.fault.category == FaultCategory.TIMEOUT)

    def _measure(self, usage: ResourceUsage) -> Fault | None:
        stats = process_stats.read_stats(self._process.pid)
        if stats.thread_count:  # or the process no longer exists
            usage.cpu_seconds += stats.cpu_seconds - self._latest.cpu_seconds
            self._latest = stats
        earlier_answers_bytes = self._baseline.peak_memory_bytes - self._initial.peak_memory_bytes
        memory_bytes = stats.peak_memory_bytes - earlier_answers_bytes
        for reference in list(self._references):
            usage.cpu_seconds += reference.measure_usage()
            memory_bytes += reference.memory_growth
        if memory_bytes > self._config.memory_bytes:
            return create_memory_fault(self._config)
        if stats.thread_count > limits.MAX_THREADS:
            return Fault(FaultCategory.STOPPED, f"It started over {limits.MAX_THREADS} threads.")
        if self.written_bytes > limits.MAX_WRITTEN_BYTES:
            return SCRATCH_FAULT
        if scratch.exceeds_limits(self._process.scratch_directory):
            return SCRATCH_FAULT
        return usage.find_timeout()

    def _is_asleep(self, recent_cpu_seconds: float) -> bool:
        """Return whether nothing is running, or waiting for a core, on the answer's behalf."""
        if sys.platform != "linux":  # only Linux tells sleeping from waiting for a core
            return not recent_cpu_seconds
        pids = [self._process.pid, *(reference.pid for reference in self._references)]
        return not (
            any(map(process_stats.is_process_runnable, pids))
            or process_stats.is_thread_runnable(os.getpid(), self._caller_thread_id)
        )

    def _kill_references(self) -> None:
        for reference in list(self._references):
            reference.kill()

    def _kill_worker(self, dump_stack: bool) -> None:
        if dump_stack and sys.platform != "win32":
            # The worker then writes where it is, even from inside a C function.
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGABRT)
            if self._closed.wait(_STACK_DUMP_TIMEOUT_SECONDS):
                return
        kill_process_tree(self._process.pid)
