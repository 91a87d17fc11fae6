"""The process backend.

This module imports nothing heavy. The command creates the backend first, so that the fork server
imports NumPy at the same time as the grader process.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from udl_grader.sandbox.backend import MachineError, Worker
from udl_grader.sandbox.process.launcher import ForkLauncher, Launcher, SpawnLauncher

if TYPE_CHECKING:
    from udl_grader.sandbox.config import SandboxConfig
    from udl_grader.sandbox.process.reference_process import ReferenceProcess


class ProcessBackend:
    """Runs each worker as a confined process, and callbacks in a process with the same limits."""

    def __init__(self, use_fork: bool = sys.platform == "linux") -> None:
        """Start the fork server, or without `use_fork` the interpreter of the first worker."""
        self._launcher: Launcher = ForkLauncher() if use_fork else SpawnLauncher()
        self._idle_references: list[ReferenceProcess] | None = [] if use_fork else None

    def start_worker(self, config: SandboxConfig) -> Worker:
        """Return a new worker that is confined as `config` says, or raise `MachineError`."""
        from udl_grader.sandbox.process.callback_router import CallbackRouter
        from udl_grader.sandbox.process.worker import ProcessWorker

        router = CallbackRouter(config, self._idle_references)
        try:
            return ProcessWorker(self._launcher.start_process(), config, router)
        except MachineError:
            self.close()  # the next attempt then shares nothing with this one
            raise

    def close(self) -> None:
        """End and reap every process that the backend has started."""
        for reference in self._idle_references or ():
            reference.kill()  # it exits while the launcher cleans up
        self._launcher.close()
        while self._idle_references:
            self._idle_references.pop().close()
