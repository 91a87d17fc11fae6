"""Writes files, and checks the format version of stored ones."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from udl_grader.errors import UsageError

PARTIAL_SUFFIX = ".udl-partial"
"""Ends the name of a file that `write_atomically` has not finished."""


def write_atomically(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write `content` to `path`, so that a reader sees either the old file or the new one.

    A symbolic link at `path` is replaced, and not followed. Missing directories are created.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}{PARTIAL_SUFFIX}")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        partial.replace(path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise


def write_below(directory: Path, name: str, content: bytes) -> None:
    """Write `content` to the relative path `name`. Raise `ValueError` if it leaves `directory`."""
    path = directory / name
    if not Path(os.path.normpath(path)).is_relative_to(directory):
        raise ValueError(f"The path {name!r} is outside its directory.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


@contextmanager
def change_directory(directory: Path | None) -> Iterator[None]:
    """Make `directory` the working directory within the block, unless it is None."""
    with ExitStack() as stack:
        if directory:
            stack.callback(os.chdir, os.getcwd())
            os.chdir(directory)
        yield


def require_format_version(data: Mapping[str, Any], expected: int, filename: str) -> None:
    """Raise `UsageError` unless `data` has the format version `expected`. The default is 1."""
    if (version := data.get("version", 1)) != expected:
        raise UsageError(
            f"{filename} has format version {version!r}, and this udl-grade reads version "
            f"{expected}. Upgrade udl-grade."
        )
