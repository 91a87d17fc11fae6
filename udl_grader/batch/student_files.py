"""Collects one student's files, as grading them alone would find them."""

import itertools
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from udl_grader.analysis import limits
from udl_grader.course.download import READ_ERRORS, DownloadEntry
from udl_grader.course.roster import RESERVED_FILE_NAME, Student
from udl_grader.errors import UsageError
from udl_grader.submission.files import is_within
from udl_grader.submission.traversal import walk_files

_MAX_ARCHIVE_DEPTH = 2
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 240, 900
_MAX_REJECTED_ENTRY_NOTES = 5

_File = tuple[PurePosixPath, DownloadEntry]


class StudentFiles:
    """The files of one student, in memory.

    Zip archives are unpacked only if there is no code outside them. Otherwise they are data
    files, as they are when a directory is graded alone.
    """

    def __init__(self, student: Student) -> None:
        """Read the files of `student`. Raise `UsageError` if they exceed a limit."""
        self.files: dict[str, bytes] = {}
        """The content of each file, by relative path."""
        self.notes: list[str] = []
        """Which files were left out, and why."""
        self._remaining_bytes, self._copy_numbers = limits.MAX_TOTAL_BYTES, itertools.count(2)
        self._stored_directories: dict[PurePosixPath, PurePosixPath] = {}
        self._used_paths: set[str] = set()
        files: list[_File] = []
        for name, item in student.work:
            # A file that is named explicitly is graded even if it is hidden.
            path = PurePosixPath((name or item.name).replace("/", "_").lstrip(".") or "file")
            if item.is_directory:
                files += self._list_files(item, path if name else PurePosixPath())
            else:
                files.append((path, item))
        for _ in range(_MAX_ARCHIVE_DEPTH):
            if not any(item.is_code for _, item in files):
                files = self._unpack_archives(files)
        self._read_files(sorted(files, key=lambda file: file[0]))

    def _list_files(self, root: DownloadEntry, destination: PurePosixPath) -> Iterator[_File]:
        for item in walk_files(root, self._list_children, lambda entry: entry.is_directory):
            path = destination.joinpath(*item.parts[len(root.parts) :])
            if item.path and root.path and item.is_link:
                is_usable = os.path.isfile(item.path) and is_within(item.path, root.path)
                yield path, item._replace(is_link=not is_usable)
            else:
                yield path, item

    def _list_children(self, directory: DownloadEntry) -> Iterator[DownloadEntry]:
        try:
            yield from directory.iterate_children()
        except READ_ERRORS as error:
            self._note_read_error(directory.full_parts[-1], error)

    def _unpack_archives(self, files: list[_File]) -> list[_File]:
        """Return `files` with each archive replaced by its contents.

        A single archive is unpacked in place, so that imports from its top level work.
        """
        archives = [(path, item) for path, item in files if item.is_zip]
        unpacked = [(path, item) for path, item in files if not item.is_zip]
        for path, item in archives:
            self._charge_bytes(item.size)
            root = item.open_directory()
            try:
                rejected_entries = root.archive.rejected_entries[:_MAX_REJECTED_ENTRY_NOTES]
            except READ_ERRORS as error:
                self._note_read_error(path, error)
                continue
            self.notes += [f"Left out of {path}: {entry!r:.200}." for entry in rejected_entries]
            unpacked += self._list_files(root, path.parent if len(archives) == 1 else path)
            if len(unpacked) > limits.MAX_DIRECTORY_ENTRIES:
                raise UsageError(f"The archives have over {limits.MAX_DIRECTORY_ENTRIES:,} files.")
        return unpacked

    def _read_files(self, files: list[_File]) -> None:
        """Read the code, and then the data files, starting with the types that the code names."""
        data_files = []
        for path, item in files:
            if item.is_code:
                self._read_file(path, item, is_code=True)
            else:
                data_files.append((path, item))
        code = b"".join(self.files.values()) if data_files else b""
        is_named = cache(lambda suffix: suffix.encode(errors="replace") in code)
        data_files.sort(key=lambda file: not is_named(file[0].suffix or file[0].name))
        for path, item in data_files:
            if item.is_zip and not is_named(path.name):
                self.notes.append(
                    f"{path} was not unpacked: it is beside other code, or nested too deep."
                )
            self._read_file(path, item, is_code=False)

    def _read_file(self, path: PurePosixPath, item: DownloadEntry, is_code: bool) -> None:
        try:
            size = 0 if item.is_link else item.size
            if not is_code and size > min(limits.MAX_DATA_BYTES, self._remaining_bytes):
                return
            if size > limits.MAX_FILE_BYTES:
                raise OSError(f"it is over {limits.MAX_FILE_BYTES // limits.MB} MB")
            stored_path = str(self._allocate_path(path, is_directory=False))
            if len(os.fsencode(stored_path)) > _MAX_PATH_BYTES:
                raise OSError(f"its path is over {_MAX_PATH_BYTES} bytes long")
            self._charge_bytes(size)
            self.files[stored_path] = item.read(size)
        except READ_ERRORS as error:
            self._note_read_error(path, error)

    def _charge_bytes(self, size: int) -> None:
        self._remaining_bytes -= size
        if self._remaining_bytes < 0:
            raise UsageError(f"The submission is over {limits.MAX_TOTAL_BYTES // limits.MB} MB.")

    def _note_read_error(self, path: PurePosixPath | str, error: Exception) -> None:
        self.notes.append(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.")

    def _allocate_path(self, path: PurePosixPath, is_directory: bool) -> PurePosixPath:
        """Return `path`, changed only if this system cannot store it or another file has it."""
        if not path.parts:
            return path
        if is_directory and path in self._stored_directories:
            return self._stored_directories[path]
        parent = self._allocate_path(path.parent, is_directory=True)
        name = _sanitize_file_name(path.name)
        stored_path = parent / name
        while _normalize_path(stored_path) in self._used_paths:
            stored_path = parent / f"{next(self._copy_numbers)}-{name}"
        self._used_paths.add(_normalize_path(stored_path))
        if is_directory:
            self._stored_directories[path] = stored_path
        return stored_path


def _sanitize_file_name(name: str) -> str:
    """Return `name`, without what this system does not allow in a file name."""
    try:
        os.fsencode(name)
    except UnicodeError:
        name = name.encode("ascii", "backslashreplace").decode()
    if sys.platform == "win32":
        name = re.sub(r'[\0-\x1f<>:"\\|?*]|[. ]$', "_", name)
        if RESERVED_FILE_NAME.match(name):
            name = f"_{name}"
    name = name[-_MAX_NAME_BYTES:]
    while len(os.fsencode(name)) > _MAX_NAME_BYTES:
        name = name[1:]
    return name.replace("\0", "_").lstrip(".") or "file"


def _normalize_path(path: PurePosixPath) -> str:
    """Return the same text for all paths that are one file on this system."""
    if sys.platform == "linux":
        return str(path)
    return unicodedata.normalize("NFC", str(path)).casefold()
