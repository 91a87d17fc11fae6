"""The interface between the sandbox and a runtime that executes student code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from udl_grader.errors import GraderError

if TYPE_CHECKING:  # the command imports this module before it starts the fork server
    from udl_grader.protocol.messages import Arguments, Outcome, Script
    from udl_grader.sandbox.config import SandboxConfig
    from udl_grader.sandbox.usage import ResourceUsage


class MachineError(GraderError):
    """The machine failed to run an answer, for a reason that student code cannot cause."""


class Worker(Protocol):
    """An isolated interpreter that runs the answers of one submission, one at a time."""

    guards: Sequence[str]
    """The names of the guards that confine it."""
    is_alive: bool

    def call(
        self, script: Script | None, calls: Sequence[Arguments], usage: ResourceUsage
    ) -> list[Outcome]:
        """Call the answer in `script`, or the previous answer if it is None, once for each call.

        The resources that the calls use are added to `usage`. If the answer exceeds a limit or
        ends the worker, the list ends early with that fault. Raises `MachineError` if the machine
        is at fault.
        """

    def reset(self) -> bool:
        """Prepare for another answer, and return whether that would have its full limits."""

    def close(self) -> None:
        """End the worker. Closing it again has no effect."""


class Backend(Protocol):
    """A source of workers. It can serve many submissions, with one worker at a time."""

    def start_worker(self, config: SandboxConfig) -> Worker:
        """Return a new worker that is confined as `config` says, or raise `MachineError`."""

    def close(self) -> None:
        """Release everything that the backend keeps between workers."""
