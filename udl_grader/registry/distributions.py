"""The installed code that a job depends on: its files and their digests."""

import hashlib
import os
import platform
import sys
from collections.abc import Collection, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from udl_grader.discovery import EntryPoint, find_entry_points


def find_distributions(plugin_names: Collection[str]) -> list[EntryPoint]:
    """Return an entry point of the engine's distribution, then one of each other plugin's."""
    entries = (
        e for e in find_entry_points() if "udl_grader" in e.packages or e.name in plugin_names
    )
    return list({entry.metadata_directory: entry for entry in entries}.values())


def find_package_paths(entry: EntryPoint) -> list[Path]:
    """Return the directory or file of each top-level package in the distribution of `entry`."""
    specs = filter(None, map(find_spec, sorted(entry.packages)))
    return [
        Path(path)
        for spec in specs
        for path in spec.submodule_search_locations or filter(None, [spec.origin])
    ]


def compute_code_digest(entries: Iterable[EntryPoint]) -> str:
    """Return a digest of the files in these distributions, ignoring their line endings."""
    digest = hashlib.sha256()
    for name, content in (file for entry in entries for file in read_distribution_files(entry)):
        digest.update(b"%s\0%s\0" % (name.encode(), content.replace(b"\r\n", b"\n")))
    return digest.hexdigest()


def compute_environment_digest() -> str:
    """Return a digest of the Python version, the engine, and all installed plugins and libraries.

    An answer can import any library, so every one counts. The name of a library's metadata
    directory contains its version.
    """
    libraries = {
        name
        for directory in filter(os.path.isdir, sys.path)
        for name in os.listdir(directory)
        if name.endswith((".dist-info", ".egg-info"))
    }
    code_digest = compute_code_digest(find_distributions([e.name for e in find_entry_points()]))
    environment = sys.version, sys.platform, platform.machine(), sorted(libraries), code_digest
    return hashlib.sha256(ascii(environment).encode()).hexdigest()


def read_distribution_files(entry: EntryPoint) -> Iterator[tuple[str, bytes]]:
    """Yield the relative path and the content of each file in the distribution of `entry`."""
    for root in find_package_paths(entry):
        paths = {p.relative_to(root.parent).as_posix(): p for p in [root, *root.rglob("*")]}
        for name, path in sorted(paths.items()):
            if "__pycache__" not in name and "/." not in name and path.is_file():
                yield name, path.read_bytes()
