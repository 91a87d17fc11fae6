"""Finds the files that student code may read: Python and its libraries, without the exercises."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy

import udl_grader

_PACKAGE_DIRECTORY_NAMES = ("site-packages", "dist-packages")
_NATIVE_LIBRARY_DIRECTORIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
_SYSTEM_FILES = ("/etc/ld.so.cache", "/dev/urandom", "/proc/cpuinfo", "/sys/devices/system/cpu")


class PathSet(NamedTuple):
    """Some directory trees, without some of their top-level entries."""

    roots: frozenset[str]
    excluded: frozenset[str]
    """Entries directly below a root that are left out of it, unless they are roots too."""

    def includes(self, path: str) -> bool:
        """Return whether `path`, which must be a real path, is in one of the trees."""
        while path not in self.roots:
            if path in self.excluded or path == os.path.dirname(path):
                return False
            path = os.path.dirname(path)
        return True

    def list_grants(self) -> Iterator[tuple[str, bool]]:
        """Yield the paths to grant, each with whether its files are included or only its names."""
        partial_roots = {os.path.dirname(path) for path in self.excluded}
        for root in self.roots:
            yield root, root not in partial_roots
            for name in _list_directory(root) if root in partial_roots else ():
                if (path := os.path.join(root, name)) not in self.excluded:
                    yield path, True


@cache
def find_library_paths(private_packages: frozenset[str]) -> PathSet:
    """Return the paths of Python, its libraries and the engine, without `private_packages`."""
    python_directories, native_directories = _find_python_directories(), _find_native_directories()
    # Other Pythons, and the caches of one-file modules, may hold a copy of what is private.
    excluded_names = {*private_packages, *_PACKAGE_DIRECTORY_NAMES}
    excluded = {
        os.path.join(root, name)
        for root in python_directories
        for name in _list_directory(root)
        if name.partition(".")[0] in excluded_names
        or (name == "__pycache__" and "os.py" not in _list_directory(root))
    }
    excluded |= {
        os.path.join(root, name)
        for root in native_directories
        for name in _list_directory(root)
        if name.startswith(("python", "pypy"))
    }
    engine_directory = os.path.realpath(os.path.dirname(udl_grader.__file__))
    roots = {*python_directories, *native_directories, *_SYSTEM_FILES, engine_directory}
    return PathSet(frozenset(roots), frozenset(excluded))


@cache
def _find_python_directories() -> frozenset[str]:
    """Return the directories of the standard library and of installed packages.

    A project that an editable install puts on the path is not a library, and is left out.
    """
    standard = [sysconfig.get_path("stdlib"), os.path.dirname(os.path.dirname(numpy.__file__))]
    installed = [
        directory
        for directory in sys.path
        if os.path.basename(directory) in (*_PACKAGE_DIRECTORY_NAMES, "lib-dynload", "DLLs")
        or any(name.endswith(".dist-info") for name in _list_directory(directory))
    ]
    return frozenset(map(os.path.realpath, standard + installed))


@cache
def _find_native_directories() -> frozenset[str]:
    directories = [*_NATIVE_LIBRARY_DIRECTORIES, os.path.join(sys.base_prefix, "lib")]
    return frozenset(map(os.path.realpath, directories if sys.platform == "linux" else ()))


@cache
def _list_directory(directory: str) -> list[str]:
    try:
        return os.listdir(directory)
    except OSError:
        return []
