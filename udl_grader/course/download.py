"""Presents a directory or a zip archive, and the archives inside it, as one tree of entries."""

import io
import os
import re
import stat
import tempfile
import weakref
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from udl_grader.analysis import limits
from udl_grader.errors import GraderError, UsageError
from udl_grader.submission.traversal import is_code_file

MAX_ARCHIVE_ENTRIES = 500_000
READ_ERRORS = (
    OSError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    NotImplementedError,
)
"""What reading a damaged file or archive raises."""
_MAX_NAME_COMPONENTS = 40
_CHUNK_SIZE = 16 * limits.MB
_ENCRYPTED_FLAG, _UTF8_NAME_FLAG = 0x1, 0x800
# These also match inside a notebook's JSON, where a line break is a backslash and an n.
_IMPORT_STATEMENT = re.compile(r"from +([\w.]{1,200}) +import|import +([\w., ]{1,200})")

_Parts = tuple[str, ...]


class Archive:
    """The index of a zip archive. Nothing is ever extracted under a name that it chooses."""

    def __init__(self, file: str | IO[bytes]) -> None:
        """Index the archive `file`. Of entries with the same name, the last is used."""
        self.zip_file = zipfile.ZipFile(file)
        if len(self.zip_file.filelist) > MAX_ARCHIVE_ENTRIES:
            raise zipfile.BadZipFile(f"it has over {MAX_ARCHIVE_ENTRIES:,} entries")
        self.directories: dict[_Parts, dict[str, zipfile.ZipInfo | None]] = defaultdict(dict)
        """The children of each directory, by name. A subdirectory has the value None."""
        self.rejected_entries: list[str] = []
        """The name of each entry that is not used, with the reason."""
        self.duplicate_paths: set[_Parts] = set()
        """The paths that occur more than once, with different contents."""
        for member in self.zip_file.filelist:
            self._add_member(member)

    def _add_member(self, member: zipfile.ZipInfo) -> None:
        name = _decode_name(member)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if not parts:
            return
        if name.startswith("/") or ".." in parts or len(parts) > _MAX_NAME_COMPONENTS:
            self.rejected_entries.append(f"{name} (its name is unsafe)")
            return
        for depth, part in enumerate(parts):
            siblings = self.directories[parts[:depth]]
            new = member if depth == len(parts) - 1 and not name.endswith("/") else None
            old = siblings.get(part, new)
            if (old is None) != (new is None):
                self.rejected_entries.append(f"{name} (a file and a directory share the name)")
                return
            if old and new and old.CRC != new.CRC:
                self.rejected_entries.append(f"{name} (a later entry has the same name)")
                self.duplicate_paths.add(parts)
            siblings[part] = new


class DownloadEntry(NamedTuple):
    """A file or a directory in a download. It can be sent to another process."""

    source: "str | DownloadEntry"
    """The path of a directory or an archive, or the entry that is the enclosing archive."""
    parts: _Parts = ()
    is_directory: bool = True
    is_link: bool = False
    """Whether it is a symbolic link or a special file, which is not read."""
    in_archive: bool = False

    @property
    def name(self) -> str:
        """The last component of the path. Empty for the root of a download or an archive."""
        return self.parts[-1] if self.parts else ""

    @property
    def full_parts(self) -> _Parts:
        """The path from the root of the download, through any archives."""
        if isinstance(self.source, DownloadEntry):
            return (*self.source.full_parts, *self.parts)
        return self.parts

    @property
    def path(self) -> Path | None:
        """The path on disk, or None inside an archive."""
        return None if self.in_archive else Path(str(self.source), *self.parts)

    @property
    def archive(self) -> Archive:
        """The archive that contains this entry."""
        outermost: str | DownloadEntry = self.source
        while isinstance(outermost, DownloadEntry):
            outermost = str(outermost.path) if outermost.path else outermost.source
        return _open_archive(self.source, os.getpid(), os.stat(outermost).st_mtime_ns)

    @property
    def size(self) -> int:
        """The size of the file in bytes."""
        return self.path.stat().st_size if self.path else self._member.file_size

    @property
    def is_zip(self) -> bool:
        """Whether it is a file that is named like a zip archive."""
        return not (self.is_directory or self.is_link) and self.name.lower().endswith(".zip")

    @property
    def is_code(self) -> bool:
        """Whether it is a Python file or a notebook."""
        try:
            return not self.is_directory and is_code_file(self.name, self.read)
        except READ_ERRORS:
            return False

    def list_children(self) -> "list[DownloadEntry]":
        """Return the entries of this directory, hidden ones included, in order of name."""
        return sorted(self.iterate_children(), key=lambda child: child.name)

    def iterate_children(self) -> "Iterator[DownloadEntry]":
        """Yield the entries of this directory, in no particular order."""
        if self.path:
            with os.scandir(self.path) as entries:
                for entry in entries:
                    # Links at the top are the instructor's. A student's could lead anywhere.
                    is_link = bool(self.parts) and entry.is_symlink()
                    is_link = is_link or not (entry.is_dir() or entry.is_file())
                    yield self._create_child(entry.name, not is_link and entry.is_dir(), is_link)
            return
        for name, member in self.archive.directories.get(self.parts, {}).items():
            is_link = member is not None and stat.S_ISLNK(member.external_attr >> 16)
            yield self._create_child(name, member is None, is_link)

    def open_directory(self) -> "DownloadEntry":
        """Return this directory, or the root directory of this zip archive."""
        return self if self.is_directory else DownloadEntry(self, in_archive=True)

    def read(self, max_size: int) -> bytes:
        """Return at most `max_size` bytes of the file, whatever size an archive claims for it."""
        with self._open_file() as file:
            return file.read(min(max_size, self.size))

    def read_code(self) -> str:
        """Return the raw text of a Python file or a notebook, or "" for any other entry."""
        try:
            return self.read(limits.MAX_FILE_BYTES).decode(errors="replace") if self.is_code else ""
        except READ_ERRORS:
            return ""

    def find_imported_names(self) -> set[str]:
        """Return the components of the module names that the file seems to import."""
        statements = _IMPORT_STATEMENT.finditer(self.read_code())
        return {name for match in statements for name in re.findall(r"\w+", match[1] or match[2])}

    @property
    def _member(self) -> zipfile.ZipInfo:
        member = self.archive.directories[self.parts[:-1]][self.name]
        assert member
        return member

    def _create_child(self, name: str, is_directory: bool, is_link: bool) -> "DownloadEntry":
        return DownloadEntry(
            self.source, (*self.parts, name), is_directory, is_link, self.in_archive
        )

    def _open_file(self) -> IO[bytes]:
        if self.is_link:
            raise OSError("it is a link or a special file")
        if self.path:
            return self.path.open("rb")
        if self._member.flag_bits & _ENCRYPTED_FLAG:
            raise zipfile.BadZipFile("it needs a password")
        # zipfile does not bound the memory that the other methods use.
        if self._member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("its compression method is not Deflate")
        return self.archive.zip_file.open(self._member)


def open_download(path: Path) -> DownloadEntry:
    """Return the root of the directory or zip archive `path`, or raise `UsageError`."""
    if not (path.is_dir() or path.is_file()):
        raise UsageError(f"There is no directory or zip archive {path}.")
    root = DownloadEntry(str(path.resolve()), in_archive=path.is_file())
    try:
        root.list_children()
    except READ_ERRORS as error:
        raise UsageError(f"{path} is not a readable directory or zip archive: {error}.") from None
    return root


@lru_cache(maxsize=16)
def _open_archive(source: str | DownloadEntry, process_id: int, modification_time: int) -> Archive:
    """Open an archive once per process, since forked processes would share a file position."""
    if isinstance(source, str):
        return Archive(source)
    if source.path:
        return Archive(str(source.path))
    # An archive hardly compresses, so a large ratio means a decompression bomb.
    if source.size > max(limits.MAX_TOTAL_BYTES, 2 * source._member.compress_size):
        raise zipfile.BadZipFile(f"it expands to {source.size // limits.MB} MB")
    if source.size <= _CHUNK_SIZE:
        return Archive(io.BytesIO(source.read(_CHUNK_SIZE)))
    return _open_temporary_copy(source)


def _open_temporary_copy(source: DownloadEntry) -> Archive:
    """Open a large nested archive from a temporary file, because zipfile needs fast seeks."""
    with ExitStack() as stack, source._open_file() as original:
        with _report_temporary_file_error(source):
            copy = stack.enter_context(tempfile.TemporaryFile())
        while chunk := original.read(_CHUNK_SIZE):
            with _report_temporary_file_error(source):
                copy.write(chunk)
                copy.flush()
        archive = Archive(copy)
        weakref.finalize(archive, stack.pop_all().close)
        return archive


@contextmanager
def _report_temporary_file_error(source: DownloadEntry) -> Iterator[None]:
    """Raise `GraderError` for an `OSError`, so that it is not taken for a damaged archive."""
    try:
        yield
    except OSError as error:
        raise GraderError(
            f"{source.name} cannot be copied to the temporary directory: {error.strerror}. "
            "Free some space there, or set TMPDIR."
        ) from None


def _decode_name(member: zipfile.ZipInfo) -> str:
    """Return the path of `member` with forward slashes."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAME_FLAG:
        try:
            name = name.encode("cp437").decode()  # macOS writes UTF-8 without the flag
        except UnicodeError:
            # In Shift JIS and GBK, the second byte of a character can be a backslash.
            return re.sub(r"(?<![^\0-\x7f])\\", "/", name)
    return name.replace("\\", "/")
