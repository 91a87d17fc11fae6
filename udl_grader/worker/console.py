"""The standard streams of student code: an empty input, and an output file of limited size."""

import builtins
import errno
import os
import sys
from typing import NoReturn

from udl_grader.protocol import limits


class OutputError(Exception):
    """The answer closed its standard output, or wrote too much or invalid text to it."""


class Console:
    """Captures what student code prints, including what C libraries write."""

    def __init__(self, output_descriptor: int) -> None:
        """Redirect the standard streams. `output_descriptor` is an empty file, which is closed."""
        for target, source in enumerate([os.open(os.devnull, os.O_RDONLY), output_descriptor]):
            os.dup2(source, target)
            os.close(source)
        os.dup2(1, 2)
        self._stream = os.fdopen(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)
        sys.stdout = sys.stderr = self._stream
        builtins.input = _deny_input

    def take_output(self) -> str:
        """Return the start of what was printed since the previous call, or raise `OutputError`."""
        try:
            self._stream.flush()
            size = os.lseek(1, 0, os.SEEK_CUR)
        except (OSError, ValueError) as error:
            # A full disk is not the answer's fault, and its output is not graded.
            size = 0 if getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT) else -1
        if not size:
            return ""
        try:
            os.lseek(1, 0, os.SEEK_SET)
            data = os.read(1, limits.MAX_FILE_BYTES)
            os.lseek(1, 0, os.SEEK_SET)
            os.ftruncate(1, 0)
        except OSError:
            data = b""
        if len(data) >= limits.MAX_FILE_BYTES:
            raise OutputError(f"It printed over {limits.MAX_FILE_BYTES // limits.MB} MB of output.")
        if size < 0:
            raise OutputError("It closed its standard output.")
        text = data[:size].decode(errors="replace")
        if "\0" in text or text.count("\ufffd") > data.count("\ufffd".encode()):
            raise OutputError("It wrote junk to its output: NUL or bytes that are not UTF-8 text.")
        return text[: limits.MAX_SHOWN_CHARACTERS]


def _deny_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() waits for a keyboard, and there is none while grading")
