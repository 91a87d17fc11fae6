"""Writes the files that commands create, and prints their errors."""

import os
import sys
from pathlib import Path

from udl_grader.errors import UsageError
from udl_grader.log import get_logger, log_exception
from udl_grader.report.text import escape_control_characters


def should_use_color() -> bool:
    """Return whether standard output is a terminal that accepts ANSI colors."""
    is_disabled = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not is_disabled


def write_file(path: Path, content: str | bytes, overwrite: bool = False) -> None:
    """Write `content` to `path`, or raise `UsageError`."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb" if overwrite else "xb") as file:
            file.write(data)
    except FileExistsError as error:
        raise UsageError(f"{error.filename} already exists. Choose another name.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None


def enable_debug_log() -> None:
    """Print the traceback of each error from now on, as `--debug` asks."""
    _log_to_standard_error()
    get_logger().setLevel("DEBUG")


def log_error(error: Exception | str) -> None:
    """Print `error` on one line of standard error, after its traceback if that is enabled."""
    _log_to_standard_error()
    if isinstance(error, Exception):
        log_exception("The command failed.")
    get_logger().error("%s", escape_control_characters(str(error)))


def _log_to_standard_error() -> None:
    import logging

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("udl-grade: %(message)s"))
    logger = get_logger()
    logger.handlers, logger.propagate = [handler], False
