"""Finds the files of a submission."""

import itertools
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from udl_grader.analysis import limits
from udl_grader.analysis.document import Document
from udl_grader.errors import UsageError, suggest_closest
from udl_grader.submission.traversal import CODE_SUFFIXES, IGNORED_NAMES, is_code_file, walk_files


class SubmissionFiles:
    """The documents and data files of one submission."""

    def __init__(
        self,
        paths: Sequence[Path | Document],
        private_packages: Collection[str],
        secret_files: Collection[Path],
    ) -> None:
        """Read `paths`. `private_packages` and `secret_files` are never a student's own."""
        self._ignored_names, self._secret_files = (
            IGNORED_NAMES.union(private_packages),
            secret_files,
        )
        self.documents: list[Document] = []
        self.notes: list[str] = []
        """Which files were skipped, and which were read without being named."""
        self._paths_by_directory: dict[Path, list[Path]] = {}
        self._documents_by_path: dict[Path, Document] = {}
        self._total_size = self._code_size = 0
        for path in paths:
            if isinstance(path, Document):
                self.documents.append(path)
                self._documents_by_path[path.path] = path
                continue
            _require_usable(path, self._ignored_names)
            if self._is_secret(path):
                raise UsageError(f"{path} belongs to the course, and is not a submission.")
            if path.is_dir():
                self._add_directory(path)
            elif path.resolve() not in self._documents_by_path:
                self._count_size(path)
                self.documents.append(self._open_document(path, None))
        if not self.documents:
            examples = ", ".join(
                p.name for found in self._paths_by_directory.values() for p in found[:3]
            )
            contents_text = "It contains no .py file or notebook"
            contents_text += f", only files such as {examples}." if examples else "."
            reason = self.notes[0] if self.notes else contents_text
            raise UsageError(f"Nothing to grade in {paths[0]}. {reason}")

    def find_module(self, name: str, importer: Document) -> Document | None:
        """Return the student's module `name`, from beside `importer` or from the top directory."""
        root = importer.root or importer.path.parent
        if source := importer.written_files.get(f"{name}.py"):
            path = importer.path.with_name(f"{name}.py")
            key = path / str(hash(source))  # a real file of that name may have other content
            if key not in self._documents_by_path:
                module = Document(path, importer.root, source.encode(errors="replace"))
                module.written_files = importer.written_files
                self._documents_by_path[key] = module
            return self._documents_by_path[key]
        for directory in importer.path.parent, root:
            stem = directory.joinpath(*name.split("."))
            for path in stem.with_suffix(".py"), stem / "__init__.py", stem.with_suffix(".ipynb"):
                if (
                    os.path.isfile(path)
                    and is_within(path, root, self._ignored_names)
                    and not self._is_secret(path)
                ):
                    if path.resolve() not in self._documents_by_path:
                        self._count_size(path)
                        self._open_document(path, root)
                        self.notes.append(f"{importer.label} imports {path}.")
                    return self._documents_by_path[path.resolve()]
        return None

    def list_files_beside(self, document: Document) -> dict[str, Path]:
        """Return the files in or below the directory of `document`, by relative name."""
        directory = document.path.parent
        paths = self._paths_by_directory[document.root] if document.root else [document.path]
        return {str(p.relative_to(directory)): p for p in paths if p.is_relative_to(directory)}

    def list_files(self) -> list[Path]:
        """Return every file that was handed in, in order of path."""
        named = [document.path for document in self.documents if not document.root]
        return sorted({*named, *itertools.chain(*self._paths_by_directory.values())})

    def list_documents(self) -> list[Document]:
        """Return every document that has been read, including imported modules."""
        return list(self._documents_by_path.values())

    def _add_directory(self, directory: Path) -> None:
        self._paths_by_directory[directory] = sorted(
            p for p in _walk_directory(directory, self._ignored_names) if not self._is_secret(p)
        )
        paths = [path for path in self._paths_by_directory[directory] if _is_code_path(path)]
        if len(paths) > limits.MAX_CODE_FILES:
            raise UsageError(
                f"{directory} has over {limits.MAX_CODE_FILES:,} .py files and notebooks."
            )
        for path in paths:
            self._count_size(path)
        for path in paths:
            try:
                if path.resolve() not in self._documents_by_path:
                    self.documents.append(self._open_document(path, directory))
            except UsageError as error:
                self.notes.append(str(error))
            if self._code_size > limits.MAX_TOTAL_CODE_LENGTH:
                max_mb = limits.MAX_TOTAL_CODE_LENGTH // limits.MB
                raise UsageError(f"{directory} has over {max_mb} MB of code.")

    def _is_secret(self, path: Path) -> bool:
        return any(map(path.samefile, self._secret_files))

    def _count_size(self, path: Path) -> None:
        size = path.stat().st_size
        self._total_size += size if size <= limits.MAX_FILE_BYTES else 0
        if self._total_size > limits.MAX_TOTAL_BYTES:
            raise UsageError(f"The submission is over {limits.MAX_TOTAL_BYTES // limits.MB} MB.")

    def _open_document(self, path: Path, root: Path | None) -> Document:
        document = self._documents_by_path[path.resolve()] = Document(path, root)
        self._code_size += len(document.code)
        return document


def limit_total_size(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield the paths that are small enough to be data files, up to the total size limit."""
    total_size = 0
    for path in paths:
        with suppress(OSError):
            size = path.stat().st_size
            if size <= limits.MAX_DATA_BYTES and total_size + size <= limits.MAX_TOTAL_BYTES:
                total_size += size
                yield path


def list_watched_files(path: Path) -> list[Path]:
    """Return the files whose change could change the grade of the file or directory `path`."""
    if path.is_dir():
        return [
            file
            for file in _walk_directory(path, IGNORED_NAMES)
            if file.suffix.lower() in (*CODE_SUFFIXES, "")
        ]
    return [path, *path.parent.glob("*.py")]


def _walk_directory(root: Path, ignored_names: Collection[str]) -> Iterator[Path]:
    """Yield the regular files below `root`. A link counts only if its target is below `root`."""
    for path in walk_files(root, _list_directory, _is_real_directory, ignored_names):
        if os.path.isfile(path) and (
            not os.path.islink(path) or is_within(path, root, ignored_names)
        ):
            yield path


def _list_directory(directory: Path) -> Iterator[Path]:
    try:
        with os.scandir(directory) as entries:
            yield from (directory / entry.name for entry in entries)
    except OSError as error:
        raise UsageError(f"{directory} cannot be read: {error.strerror}.") from None


def _is_real_directory(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _is_code_path(path: Path) -> bool:
    try:
        return is_code_file(path.name, partial(_read_header, path))
    except OSError:
        return False


def _read_header(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def is_within(path: Path, root: Path, ignored_names: Collection[str] = IGNORED_NAMES) -> bool:
    """Return whether `path` resolves to a file below `root` that is under no ignored name."""
    real, boundary = Path(os.path.realpath(path)), os.path.realpath(root)
    return real.is_relative_to(boundary) and not any(
        part in ignored_names for part in real.relative_to(boundary).parts
    )


def _require_usable(path: Path, ignored_names: Collection[str]) -> None:
    if not os.path.exists(path):
        try:
            siblings = [str(other) for other in itertools.islice(path.parent.iterdir(), 2000)]
        except (OSError, ValueError):
            siblings = []
        raise UsageError(
            f"There is no file or directory {path}.{suggest_closest(str(path), siblings)}"
        )
    # In a student's repository, the student controls the target of a link.
    if path.is_symlink() and not is_within(path, path.parent, ignored_names):
        raise UsageError(f"{path} links outside its directory. To grade it, name {path.resolve()}.")
    if not (path.is_dir() or path.is_file()):
        raise UsageError(f"{path} is not a regular file.")
