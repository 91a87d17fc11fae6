"""Logs through the standard `logging` module, which is imported only when there is a record.

Importing it on every run would add about 3 ms to a run in which nothing goes wrong.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logging import Logger

LOGGER_NAME = "udl_grader"


def get_logger() -> "Logger":
    """Return the logger of the whole package."""
    import logging

    return logging.getLogger(LOGGER_NAME)


def log_exception(message: str) -> None:
    """Log `message` and the traceback of the current exception, at the level `DEBUG`."""
    if "logging" in sys.modules:  # otherwise nobody has enabled that level
        get_logger().debug(message, exc_info=True)
