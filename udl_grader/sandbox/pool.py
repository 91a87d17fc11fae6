"""Gives each answer a worker that no other answer has altered."""

import copy
import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from udl_grader.errors import GraderError
from udl_grader.protocol import limits
from udl_grader.protocol.messages import Arguments, Outcome, Script
from udl_grader.sandbox.backend import Backend, MachineError, Worker
from udl_grader.sandbox.config import LANDLOCK, SECCOMP, SandboxConfig
from udl_grader.sandbox.usage import ResourceUsage

_UNPROTECTED_WITHOUT = {LANDLOCK: "your files (no Landlock)", SECCOMP: "the network (no seccomp)"}
_STORAGE_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)
_SECONDS_PER_EDIT = 0.1
"""The CPU time that each edited version of an answer may use outside the shared time limit."""


class Sandbox:
    """The workers of one submission. Answers without side effects share one, to save a start."""

    def __init__(self, backend: Backend, config: SandboxConfig) -> None:
        self.guards: list[str] = []
        """The guards that held in the workers."""
        self._backend, self._config = backend, config
        self._worker: Worker | None = None

    def get_worker(self) -> Worker:
        """Return the current worker, or start one. A start that fails is tried once more."""
        if self._worker is None or not self._worker.is_alive:
            try:
                self._worker = self._backend.start_worker(self._config)
            except MachineError:
                self._worker = self._backend.start_worker(self._config)
            self.guards = list(self._worker.guards)
        return self._worker

    def require_confinement(self) -> None:
        """Raise `GraderError` unless the workers are kept from the user's files and the network."""
        guards = self.get_worker().guards
        if gaps := [gap for guard, gap in _UNPROTECTED_WITHOUT.items() if guard not in guards]:
            raise GraderError(
                f"This system cannot keep student code from {' or '.join(gaps)}. "
                "To accept the risk and grade anyway, add --accept-risk."
            )

    @contextmanager
    def open_runner(
        self, script: Script, use_short_timeout: bool, package_count: int
    ) -> Iterator["AnswerRunner"]:
        """Yield a runner for the answer in `script`. All of its calls share one time limit.

        `package_count` is the number of large packages that the exercise requires.
        """
        factor: float = 1 if script.function_name else limits.TOP_LEVEL_TIMEOUT_FACTOR
        if use_short_timeout:
            factor = limits.SHORT_TIMEOUT_FACTOR
        extra_seconds = package_count * limits.SECONDS_PER_REQUIRED_PACKAGE
        usage = ResourceUsage(self._config.timeout_seconds * factor + extra_seconds)
        try:
            yield AnswerRunner(self, script, usage)
        finally:
            if not (script.is_side_effect_free and self._worker and self._worker.reset()):
                self.close()

    def close(self) -> None:
        """End the current worker, if there is one."""
        if self._worker:
            self._worker.close()


class AnswerRunner:
    """Calls one answer in the sandbox."""

    def __init__(self, sandbox: Sandbox, script: Script, usage: ResourceUsage) -> None:
        self.usage = usage
        self._sandbox, self._script = sandbox, script
        self._loaded_worker: Worker | None = None

    def load(self, script: Script) -> None:
        """Replace the answer with an edited version of it."""
        self._script, self._loaded_worker = script, None
        self.usage.refund_cpu(_SECONDS_PER_EDIT)

    def __call__(self, calls: Sequence[Arguments]) -> list[Outcome]:
        """Return the outcomes of `calls`. The list ends early if the worker ends.

        After a fault of the machine, the calls are repeated once in a new worker, and a second
        such fault raises `MachineError`. A storage error that only the answer reports is also
        retried, since the disk may have been full for a moment, but then it stands.
        """
        usage_before = copy.copy(self.usage)
        worker = self._sandbox.get_worker()
        with suppress(MachineError):
            outcomes = self._call_in(worker, calls)
            if not any(each.fault and each.fault.errno in _STORAGE_ERRNOS for each in outcomes):
                return outcomes
        self._sandbox.close()
        self.usage = usage_before
        return self._call_in(self._sandbox.get_worker(), calls)

    def _call_in(self, worker: Worker, calls: Sequence[Arguments]) -> list[Outcome]:
        script = None if worker is self._loaded_worker else self._script
        self._loaded_worker = worker
        return worker.call(script, calls, self.usage)
