"""Records the files, modules and directory listings that plugins read in this process."""

import ast
import hashlib
import json
import mmap
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from udl_grader.discovery import find_entry_points
from udl_grader.registry import distributions
from udl_grader.submission.traversal import CODE_SUFFIXES

_READ_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "sqlite3.connect", "ctypes.dlopen"})
_SYSTEM_DIRECTORIES = ("/dev", "/proc", "/sys")
_CHUNK_SIZE = 2**20
_SHARED_LOG_SIZE = 2**24
_active_recorders: list["InputRecorder"] = []


class InputRecorder:
    """Collects what plugin code reads, through Python's audit events.

    A plugin may cache what it has read, so a result depends on all that its process has read so
    far. Installed packages are left out, because the environment digest covers them.
    """

    def __init__(self, digests: Mapping[str, str | None] | None = None) -> None:
        """Start from the `digests` of another recorder, if they are given."""
        self._digests = dict(digests or {})
        self._shared_log: mmap.mmap | None = None
        """Receives the reads of forked processes, in which the sandbox runs callbacks."""
        self._owner_pid = os.getpid()
        self._written_paths: set[str] = set()
        self._plugin_packages: set[str] = set()
        directories = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
        directories += [*site.getsitepackages(), site.getusersitepackages(), *_SYSTEM_DIRECTORIES]
        for entry in find_entry_points():
            directories += map(str, distributions.find_package_paths(entry))
            if "udl_grader" not in entry.packages:
                self._plugin_packages |= entry.packages
        self._installed_prefixes = tuple(
            spelling + os.sep for d in directories for spelling in (d, os.path.realpath(d))
        )

    def get_digests(self) -> dict[str, str | None]:
        """Return the digest at the first read of each path, as the plugin spelled the path."""
        log = self._shared_log
        lines = log[: log.find(b"\0", 0)].splitlines() if log else []
        return {**self._digests, **dict(map(json.loads, reversed(lines)))}

    @contextmanager
    def record(self) -> Iterator[None]:
        """Record the reads of this process and of its forks, until the context ends."""
        _install_audit_hook()
        self._digests, self._owner_pid = self.get_digests(), os.getpid()
        self._shared_log = mmap.mmap(-1, _SHARED_LOG_SIZE)
        _active_recorders.append(self)
        try:
            yield
        finally:
            _active_recorders.remove(self)
            self._digests, self._shared_log = self.get_digests(), None

    def add_paths(self, paths: Iterable[str]) -> None:
        """Record `paths` as read now, unless they have been read before."""
        for path in paths:
            if path in self._digests:
                continue
            self._digests[path] = compute_path_digest(path)
            if self._shared_log and os.getpid() != self._owner_pid:
                self._shared_log.seek(self._shared_log.find(b"\0", 0))
                self._shared_log.write(f"{json.dumps([path, self._digests[path]])}\n".encode())

    def _handle_event(self, event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
        target = os.curdir if arguments[0] is None else arguments[0]
        if isinstance(target, int) or not self._is_plugin_call(caller):
            return
        path = os.path.normpath(os.fsdecode(target))
        if (os.path.abspath(path) + os.sep).startswith(self._installed_prefixes):
            return
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT):
            self._written_paths.add(path)
        elif event == "open" and path.endswith(".pyc"):
            self.add_paths([source_from_cache(path)])
        elif path not in self._written_paths:
            # An import lists a directory only to find one module, which it then opens.
            is_import = caller.f_code.co_filename.startswith("<frozen importlib")
            if event == "open" or not is_import:
                self.add_paths([path])

    def _is_plugin_call(self, frame: FrameType | None) -> bool:
        """Return whether the innermost frame that is not a library function is a plugin's."""
        while frame:
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            filename = frame.f_code.co_filename
            if package == "udl_grader":
                return False
            if package in self._plugin_packages:
                return True
            if not filename.startswith(("<", *self._installed_prefixes)):
                return True
            if frame.f_code.co_name == "<module>":  # a library is reading its own configuration
                return False
            frame = frame.f_back
        return False


def compute_path_digest(path: str) -> str | None:
    """Return a digest of a file's content or a directory's names, or None if it is unreadable."""
    with suppress(OSError, ValueError):
        if os.path.isdir(path):
            return hashlib.sha256(ascii(sorted(os.listdir(path))).encode()).hexdigest()
        if os.path.isfile(path):
            digest = hashlib.sha256()
            with open(path, "rb") as file:
                while chunk := file.read(_CHUNK_SIZE):
                    digest.update(chunk)
            return digest.hexdigest()
    return None


def find_named_files(plugin_files: Mapping[str, bytes]) -> list[str]:
    """Return the data files, beside or below a plugin file, that a string literal in it names.

    This finds reads that raise no audit event, such as those of a C library. Code and archives
    are left out: an import does raise one, and the rest may be students' work.
    """
    paths = set()
    for name, source in plugin_files.items():
        directory = Path(name).parent
        with suppress(SyntaxError, ValueError):  # the catalog reports the plugin as broken
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    path = os.path.normpath(directory / node.value)
                    if Path(path).is_relative_to(directory) and os.path.isfile(path):
                        paths.add(path)
    return sorted(path for path in paths if not path.lower().endswith((*CODE_SUFFIXES, ".zip")))


@cache
def _install_audit_hook() -> None:
    def handle_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _READ_EVENTS and _active_recorders:
            # An invalid argument is for the audited function to report.
            with suppress(OSError, TypeError, ValueError):
                _active_recorders[-1]._handle_event(event, arguments, sys._getframe(1))

    sys.addaudithook(handle_event)
