"""Decides whether the answer or the machine is to blame for a process that ended."""

import signal

from udl_grader.protocol import limits
from udl_grader.protocol.messages import Fault, FaultCategory
from udl_grader.sandbox.backend import MachineError
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.process.guards.signals import EXTERNAL_SIGNALS
from udl_grader.sandbox.process.launcher import ExitStatus

CHANNEL_FAULT = Fault(
    FaultCategory.STOPPED, "It closed or wrote junk to a file descriptor that the grader uses."
)
RESULT_SIZE_FAULT = Fault(FaultCategory.STOPPED, "Its results are too large.")


def create_memory_fault(config: SandboxConfig) -> Fault:
    """Return the fault of an answer that exceeded the memory limit."""
    message = f"It ran out of memory ({config.memory_bytes // limits.MB} MB)."
    return Fault(FaultCategory.STOPPED, message, kind="MemoryError")


def get_exit_fault(status: ExitStatus | None, config: SandboxConfig) -> Fault:
    """Return the answer's fault for a process that ended without being stopped by the grader.

    Raises `MachineError` if it was ended from outside while it was within its limits. The guards
    keep a worker from sending itself those signals.
    """
    if status is None:
        raise _create_killed_error("The sandbox's fork server was killed")
    if status.code == limits.EXIT_CHANNEL_LOST:
        return CHANNEL_FAULT
    if status.code >= 0:
        message = f"It ended the process, with exit code {status.code}, instead of returning."
        return Fault(FaultCategory.STOPPED, message)
    if status.peak_memory_bytes > config.memory_bytes:
        return create_memory_fault(config)
    if status.cpu_seconds + 1 >= config.max_process_cpu_seconds:
        return Fault(FaultCategory.TIMEOUT, "It ran out of time. Is there an endless loop?")
    if -status.code in EXTERNAL_SIGNALS:
        name = signal.Signals(-status.code).name
        raise _create_killed_error(f"The process that ran this answer was killed by {name}")
    message = f"It crashed the process: {signal.strsignal(-status.code)}."
    return Fault(FaultCategory.STOPPED, message)


def _create_killed_error(event: str) -> MachineError:
    return MachineError(
        f"{event}, from outside the grader. The machine may be out of memory. Grade it again."
    )
