"""Replaces the kernel's guards where they are missing, through Python's audit events.

It stops accidents and plain attempts. Code can bypass it deliberately, through ctypes.
"""

import errno
import os
import signal
import sys
from typing import Any

from udl_grader.sandbox.process.guards.libraries import PathSet
from udl_grader.sandbox.process.guards.signals import EXTERNAL_SIGNALS

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_PATH_ARGUMENT_COUNTS = {"os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.rename": 2}
"""The events that change a directory, and how many of their first arguments are paths."""
_DENIED_EVENT_PREFIXES = (
    *("socket.", "subprocess.", "winreg.Create", "winreg.Delete", "winreg.Set", "_winapi.Create"),
    *("os.system", "os.exec", "os.fork", "os.spawn", "os.posix_spawn", "os.startfile"),
    *("os.chmod", "os.chown", "os.chflags", "os.utime", "os.setxattr", "os.removexattr"),
    *("os.link", "os.symlink", "os.truncate", "os.killpg"),
)
_RLIMIT_CPU = 0


def install_hook(readable: PathSet, scratch_directory: str) -> None:
    """Deny access to all files but `readable` and `scratch_directory`, and to other processes."""
    writable = PathSet(frozenset({scratch_directory, os.path.realpath(os.devnull)}), frozenset())

    def require_access(path: Any, is_write: bool, is_removal: bool = False) -> None:
        if isinstance(path, int):
            return
        real_path = os.path.realpath(os.fsdecode(path or os.curdir))
        is_allowed = writable.includes(real_path) or (not is_write and readable.includes(real_path))
        if not is_allowed or (is_removal and real_path == scratch_directory):
            raise PermissionError(errno.EACCES, "Permission denied", path)

    def check_event(event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            require_access(args[0], is_write=bool(args[2] & _WRITE_FLAGS))
        elif event in ("os.listdir", "os.scandir"):
            require_access(args[0], is_write=False)
        elif event in _PATH_ARGUMENT_COUNTS:
            for path in args[: _PATH_ARGUMENT_COUNTS[event]]:
                require_access(path, is_write=True, is_removal=event != "os.mkdir")
        elif _is_denied(event, args):
            raise PermissionError(errno.EPERM, "Operation not permitted")

    sys.addaudithook(check_event)
    # The original raises no audit event.
    vars(signal)["raise_signal"] = lambda number: os.kill(os.getpid(), number)


def _is_denied(event: str, args: tuple[Any, ...]) -> bool:
    match event:
        case "os.kill":
            return args[0] != os.getpid() or args[1] in EXTERNAL_SIGNALS
        case "signal.pthread_kill":
            return args[1] in EXTERNAL_SIGNALS
        case "resource.prlimit":
            return bool(args[0] != os.getpid() or args[1] == _RLIMIT_CPU)
        case "resource.setrlimit":  # the kernel enforces the limit on CPU time with SIGKILL
            return bool(args[0] == _RLIMIT_CPU)
        case "os.truncate":
            return type(args[0]) is not int
    return event.startswith(_DENIED_EVENT_PREFIXES)
