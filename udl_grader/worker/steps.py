"""Runs one top-level statement of student code."""

import marshal
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from udl_grader.protocol.messages import Step

_CO_COROUTINE = 0x80
"""The flag of code with a top-level `await`. Importing it from `inspect` would be slow."""


class _StepTimeout(BaseException):
    """An optional step exceeded its CPU time. Student code does not catch it as an `Exception`."""


def run_step(step: Step, namespace: dict[str, Any]) -> None:
    """Run `step`. An optional one is abandoned if it raises or is slow."""
    if not step.optional_seconds:
        _execute_code(step.code, namespace)
        return
    with suppress(BaseException), _limit_cpu_time(step.optional_seconds):
        _execute_code(step.code, namespace)


def _execute_code(marshaled_code: bytes, namespace: dict[str, Any]) -> None:
    code = marshal.loads(marshaled_code)
    result = eval(code, namespace)
    if code.co_flags & _CO_COROUTINE:
        # An event loop needs sockets, which a worker lacks. Awaiting coroutines needs no loop.
        with suppress(StopIteration):
            while True:
                result.send(None)


@contextmanager
def _limit_cpu_time(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer"):  # on Windows, only the answer's own limit applies
        yield
        return

    def raise_timeout(*_: object) -> None:
        raise _StepTimeout

    signal.signal(signal.SIGVTALRM, raise_timeout)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
