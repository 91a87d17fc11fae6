"""Waits for the files of a submission to change, for `--watch`."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from udl_grader.errors import UsageError
from udl_grader.submission.files import list_watched_files

_POLL_SECONDS = 0.02
_IDLE_TO_SCAN_RATIO = 10
"""The wait between scans is this many times their duration, so a large directory costs little."""


def watch_paths(paths: Sequence[str]) -> Iterator[None]:
    """Yield once at the start, and again whenever a file below `paths` has changed.

    It polls, which also works on network drives and with editors that replace the file.
    """
    while True:
        previous = current = _get_file_states(paths)
        yield
        while current == previous:
            start_time = time.monotonic()
            current = _get_file_states(paths)
            scan_seconds = time.monotonic() - start_time if current == previous else 0
            time.sleep(_POLL_SECONDS + _IDLE_TO_SCAN_RATIO * scan_seconds)


def _get_file_states(paths: Sequence[str]) -> set[tuple[Path, int, int]]:
    states = set()
    with suppress(OSError, UsageError):
        for file in (file for path in paths for file in list_watched_files(Path(path))):
            with suppress(OSError):
                status = file.stat()
                states.add((file, status.st_mtime_ns, status.st_size))
    return states
