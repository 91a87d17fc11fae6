"""The scratch directory, which is the only one that a worker may write to."""

import errno
import itertools
import os

from udl_grader.protocol import limits

OUTPUT_FILE_NAME = ".out"
"""The file that holds printed output, on systems without files in memory."""
_WRITE_TEST_BYTES = 64 * 1024


def create_directory() -> str:
    """Create a scratch directory and return its path. Raises `OSError` if it cannot be written."""
    import tempfile

    # Left to itself, `tempfile` would skip a full TMPDIR for a directory that nobody chose.
    parent = os.environ.get("TMPDIR", "")
    directory = tempfile.mkdtemp(prefix="udl-grade-", dir=parent if os.path.isdir(parent) else None)
    try:
        require_writable(directory)
    except OSError:
        os.rmdir(directory)
        raise
    return os.path.realpath(directory)


def require_writable(directory: str) -> None:
    """Raise `OSError` unless a small file can be written in `directory`."""
    import tempfile

    with tempfile.TemporaryFile(dir=directory) as file:
        file.write(bytes(_WRITE_TEST_BYTES))


def require_free_space(directory: str) -> None:
    """Raise `OSError` unless the disk has room for a full scratch directory."""
    import shutil

    if shutil.disk_usage(directory).free < limits.MAX_SCRATCH_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def describe_storage_error(error: OSError) -> str:
    """Return the message for a temporary directory that is full or cannot be written."""
    return (
        f"The temporary directory is full or cannot be written: {error}. "
        "Free some space in it, or set TMPDIR to another directory."
    )


def is_unused(directory: str) -> bool:
    """Return whether `directory` exists and student code has left nothing in it."""
    try:
        with os.scandir(directory) as entries:
            return all(entry.name == OUTPUT_FILE_NAME for entry in entries)
    except OSError:
        return False


def exceeds_limits(directory: str) -> bool:
    """Return whether `directory` holds too many bytes or entries, or cannot be measured."""
    byte_count = entry_count = 0
    pending = [directory]
    while pending:
        path = pending.pop()
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    entry_count += 1
                    byte_count += entry.stat(follow_symlinks=False).st_size
                    if (
                        byte_count > limits.MAX_SCRATCH_BYTES
                        or entry_count > limits.MAX_SCRATCH_ENTRIES
                    ):
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:  # a subdirectory that student code made unreadable could hold anything
            return path != directory
    return False


def empty_directory(directory: str) -> None:
    """Delete everything in `directory`.

    Unlike `shutil.rmtree`, this handles any depth, by moving each level up to the top.
    """
    unique_names = (f".{os.urandom(8).hex()}" for _ in itertools.count())
    while entries := list(os.scandir(directory)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
                continue
            os.chmod(entry.path, 0o700)
            for child in list(os.scandir(entry.path)):
                if child.is_dir(follow_symlinks=False):
                    os.chmod(child.path, 0o700)
                    os.rename(child.path, os.path.join(directory, next(unique_names)))
                else:
                    os.unlink(child.path)
            os.rmdir(entry.path)


def remove_directory(directory: str) -> None:
    """Delete `directory` and everything in it."""
    empty_directory(directory)
    os.rmdir(directory)
