"""Grades students in local grader processes, and leaves no process or temporary file behind.

`ProcessPoolExecutor` cannot do that: it neither stops a busy process nor lets one clean up, and
one death breaks the whole pool.
"""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection, wait
from typing import NoReturn

from udl_grader.batch.student_grading import GradingContext, StudentResult, grade_student
from udl_grader.course.roster import Student
from udl_grader.errors import GraderError
from udl_grader.sandbox.process import scratch

_SHUTDOWN_TIMEOUT_SECONDS = 10
"""How long a grader process may take to clean up before it is killed."""


class Terminated(KeyboardInterrupt):
    """Raised on SIGTERM, so that the process cleans up as it does on Ctrl-C."""


def raise_terminated(signal_number: int, frame: object) -> NoReturn:
    """Handle SIGTERM. Later ones are ignored, so that they do not interrupt the cleanup."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise Terminated


def count_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grade_locally(
    students: Sequence[Student], context: GradingContext, process_count: int
) -> Generator[StudentResult, None, None]:
    """Yield the result of each student, in any order. Closing the generator ends the processes.

    If a grader process dies, its student is tried once more in a new one, and is then ungraded.
    """
    pending, retried_keys = deque(students), set[str]()
    busy: dict[Connection, tuple[_GraderProcess, Student]] = {}

    def submit_next_student(process: _GraderProcess) -> None:
        student = pending.popleft()
        busy[process.connection] = process, student
        with suppress(OSError):  # `receive_result` reports a dead process
            process.connection.send(student)

    gc.freeze()
    with ExitStack() as stack:
        while pending or busy:
            while pending and len(busy) < process_count:
                submit_next_student(stack.enter_context(closing(_GraderProcess(context))))
            ready = wait(list(busy))
            for connection in [connection for connection in busy if connection in ready]:
                process, student = busy.pop(connection)
                if result := process.receive_result():
                    if pending:
                        submit_next_student(process)
                    yield result
                    continue
                process.close()
                if student.key in retried_keys:
                    yield context.create_result(student, context.create_crash_report())
                else:
                    retried_keys.add(student.key)
                    pending.appendleft(student)


class _GraderProcess:
    """A process that grades one student at a time, with a temporary directory of its own."""

    def __init__(self, context: GradingContext) -> None:
        start_context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        with ExitStack() as stack:
            try:
                directory = tempfile.mkdtemp(prefix="udl-grade-class-")
                stack.callback(_remove_directory, directory)
                os.chmod(directory, 0o711)  # workers may run as another user
                self.connection, child_connection = multiprocessing.Pipe()
                stack.enter_context(self.connection)
                with child_connection:
                    self._process = start_context.Process(  # type: ignore[attr-defined]
                        target=_serve_students, args=(child_connection, context, directory)
                    )
                    stack.callback(self._stop)
                    self._process.start()
            except OSError as error:
                raise GraderError(f"A grader process cannot be started: {error}.") from None
            self.close = stack.pop_all().close

    def receive_result(self) -> StudentResult | None:
        """Return the result of the last student, or None if the process has died."""
        try:
            result: StudentResult = self.connection.recv()
        except (EOFError, OSError):
            return None
        return result

    def _stop(self) -> None:
        if self._process.pid is not None:
            self._process.terminate()
            self._process.join(_SHUTDOWN_TIMEOUT_SECONDS)
            self._process.kill()
            self._process.join()


def _serve_students(connection: Connection, context: GradingContext, directory: str) -> None:
    """Grade each student that arrives on `connection`, until SIGTERM or the parent's death."""
    try:
        with suppress(KeyboardInterrupt, EOFError, BrokenPipeError), context.recorder.record():
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
            signal.signal(signal.SIGTERM, raise_terminated)
            threading.Thread(target=_terminate_with_parent, daemon=True).start()
            os.environ["TMPDIR"] = tempfile.tempdir = directory
            while True:
                connection.send(grade_student(connection.recv(), context))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        context.grader.close()
        _remove_directory(directory)


def _terminate_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _remove_directory(directory: str) -> None:
    with suppress(OSError):  # the grader process or its parent may have removed it already
        scratch.remove_directory(directory)
