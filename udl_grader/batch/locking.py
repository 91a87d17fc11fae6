"""A lock between processes, which the operating system releases if its holder dies."""

import errno
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from udl_grader.errors import GraderError, UsageError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

LOCK_FILENAME = ".class.lock"


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Create `directory` if needed, and lock it. Raise `UsageError` if another process has it.

    Forked processes do not inherit the lock. The lock file stays, because removing it would let
    two processes lock two different files.
    """
    with ExitStack() as stack:
        try:
            directory.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(open(directory / LOCK_FILENAME, "ab"))
        except OSError as error:
            raise GraderError(f"{directory} cannot be written: {error.strerror}.") from None
        try:
            if sys.platform == "win32":
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EAGAIN):
                raise UsageError(
                    f"Another `udl-grade class` is writing to {directory}. Wait until it has "
                    "finished, or use another output directory."
                ) from None
            raise GraderError(
                f"{directory} cannot be locked: {error.strerror}. Use a directory on a local disk."
            ) from None
        yield
