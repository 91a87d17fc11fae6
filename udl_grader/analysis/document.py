"""Reads a .py file or a notebook as a list of cells."""

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any, NamedTuple

from udl_grader.analysis import exports, limits
from udl_grader.errors import UsageError
from udl_grader.protocol.messages import CELL_PREFIX
from udl_grader.report.model import Location
from udl_grader.report.text import truncate_text

_STRING = r"""(?s:\"\"\".*?\"\"\"|'''.*?''')|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
_STRING_OR_LAYOUT = re.compile(rf"({_STRING})|#.*|\s+")
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|#.*")
_OTHER_FILE_TYPES = {
    b"%PDF": "a PDF",
    b"PK\3\4": "a zip archive or Word file",
    b"\x89PNG": "an image",
}
_MAX_LOCATION_LENGTH = 200
RUN_INDEX_KEY = "udl_run_index"
"""The key in a cell's metadata under which `check` records `Cell.run_index`."""


class Cell(NamedTuple):
    """One cell of a notebook, or the whole of a .py file."""

    file: str
    number: int | None
    """Its position in the notebook, from 1, counting cells of every type. None for a .py file."""
    text: str
    key: str = ""
    """The file name under which its code is compiled. It is the same in every copy of the cell."""
    type: str = "code"
    """As in the notebook format: "code", "markdown" or "raw"."""
    id: str | None = None
    metadata: Mapping[str, Any] = {}
    line_numbers: Sequence[int] = ()
    """The number in the file of each line of `text`, if exported magics were expanded."""

    @property
    def run_index(self) -> int:
        """When the running notebook last ran it, counting from 1, or 0 if it has not."""
        index = self.metadata.get(RUN_INDEX_KEY)
        return index if isinstance(index, int) else 0

    def get_location(self, line: int) -> Location:
        """Return the location of `line`, which counts from 1 within this cell."""
        code = "".join(self.text.split("\n", line)[line - 1 : line]).strip()
        line = self.line_numbers[line - 1] if 0 < line <= len(self.line_numbers) else line
        return Location(self.file, self.number, line, truncate_text(code, _MAX_LOCATION_LENGTH))


class Document:
    """A .py file or a notebook. Outputs are not kept."""

    def __init__(self, path: Path, root: Path | None = None, data: bytes | None = None) -> None:
        """Read the file `path`, or `data` in its place. Raise `UsageError` if it is invalid."""
        self.path = path
        self.root = root
        """The submitted directory in which the file was found, if any."""
        self.label = str(path)
        self.metadata: Mapping[str, Any] = {}
        """The metadata of a notebook."""
        self.is_live = False
        """Whether it is a running notebook, in which the definition that ran last is the answer."""
        self._exported_cells: list[str] = []
        self.cells = self._read_cells(_read_file(path) if data is None else data)
        """All cells, including Markdown."""
        self.code_cells = [cell for cell in self.cells if cell.type == "code"]
        self.code = "\n".join(cell.text for cell in self.code_cells)
        if len(self.code) > limits.MAX_CODE_LENGTH:
            raise UsageError(f"{path} has over {limits.MAX_CODE_LENGTH // limits.MB} MB of code.")

    @cached_property
    def identifiers(self) -> frozenset[str]:
        """Every name in the code. Finding them is much faster than parsing it."""
        # An unclosed string may hide the names of functions.
        return self.function_names.union(*(_find_cell_identifiers(c.text) for c in self.code_cells))

    @cached_property
    def function_names(self) -> frozenset[str]:
        """The names of the top-level functions."""
        return frozenset(re.findall(r"(?m)^def +(\w+)", self.code))

    @cached_property
    def written_files(self) -> dict[str, str]:
        """The content of each file that its `%%writefile` cells write, by name."""
        sources = [*(cell.text for cell in self.code_cells), *self._exported_cells]
        return exports.find_written_files(sources)

    def _read_cells(self, data: bytes) -> list[Cell]:
        for signature, file_type in _OTHER_FILE_TYPES.items():
            if data.startswith(signature):
                raise UsageError(f"{self.path} is {file_type}. Submit the .ipynb or .py file.")
        if re.match(rb"\W{0,9}<(!doctype html|html)", data[:40], re.IGNORECASE):
            raise UsageError(f"{self.path} is a web page. Download the raw .ipynb or .py file.")
        if looks_like_notebook(data) or (self.path.suffix.lower() == ".ipynb" and not data):
            notebook = _parse_notebook(self.path, data)
            self.metadata = _get_metadata(notebook)
            return [self._read_cell(n, cell) for n, cell in enumerate(notebook["cells"], 1)]
        try:
            text = decode_source(data)
        except (SyntaxError, UnicodeDecodeError, LookupError):
            text = "\0"
        if "\0" in text:
            raise UsageError(f"{self.path} is not a notebook or UTF-8 text. Save it as UTF-8.")
        text, line_numbers, self._exported_cells = exports.restore_magics(text)
        key = _compute_key(self.path.name, text)
        return [Cell(self.label, None, text, key, line_numbers=line_numbers)]

    def _read_cell(self, number: int, cell: Mapping[str, Any]) -> Cell:
        cell_type, metadata = str(cell.get("cell_type")), _get_metadata(cell)
        try:
            text = re.sub("\r\n?", "\n", "".join(cell.get("source", ""))).removeprefix("\ufeff")
        except TypeError:
            if cell_type == "code":
                message = f"{self.path} is damaged: the source of cell {number} is not text."
                raise UsageError(message) from None
            text = ""
        key = _compute_key(number, text) if cell_type == "code" else ""
        cell_id = cell.get("id") or metadata.get("id")  # Colab keeps it in the metadata
        cell_id = cell_id if isinstance(cell_id, str) else None
        return Cell(self.label, number, text, key, cell_type, cell_id, metadata)


def looks_like_notebook(start: bytes) -> bool:
    """Return whether `start` begins a JSON object, in any encoding that JSON allows."""
    return bool(re.match(rb'[\s\0\xef\xbb\xbf\xfe\xff]*\{[\s\0]*("|$)', start[:200]))


def find_identifiers(code: str) -> frozenset[str]:
    """Return the names and numbers in `code`, outside strings and comments."""
    return frozenset(re.findall(r"\w+", _STRING_OR_COMMENT.sub(" ", code)))


def strip_layout(code: str) -> str:
    """Return `code` without comments, and without white space outside strings."""
    return "".join(filter(None, _STRING_OR_LAYOUT.split(code)))


_find_identifiers_cached = lru_cache(limits.CACHED_CELL_COUNT)(find_identifiers)


def _find_cell_identifiers(text: str) -> frozenset[str]:
    is_short = len(text) < limits.MAX_CACHED_CELL_LENGTH
    return _find_identifiers_cached(text) if is_short else find_identifiers(text)


def _compute_key(position: int | str, text: str) -> str:
    checksum = zlib.crc32(f"{position} {text}".encode(errors="replace"))
    return f"{CELL_PREFIX}{checksum % 10**9}>"


def _get_metadata(owner: Mapping[str, Any]) -> Mapping[str, Any]:
    metadata = owner.get("metadata")
    return metadata if isinstance(metadata, dict) else {}


def _read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            max_mb = limits.MAX_FILE_BYTES // limits.MB
            raise UsageError(f"{path} is over {max_mb} MB. Clear its outputs and save it.")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None


def _upgrade_notebook(path: Path, data: bytes) -> Mapping[str, Any]:
    """Return a notebook of format 2 or 3 in format 4."""
    import nbformat

    try:
        return dict(nbformat.convert(nbformat.reader.reads(data), 4))  # type: ignore[no-untyped-call]
    except Exception as error:  # nbformat raises many types for a damaged file
        raise UsageError(f"{path} is a damaged notebook in an old format: {error!r:.100}") from None


def _parse_notebook(path: Path, data: bytes) -> Mapping[str, Any]:
    """Return the JSON of a notebook. Importing nbformat would take longer than grading does."""
    try:
        notebook = json.loads(data)
    except json.JSONDecodeError as error:
        if re.search(rb"(?m)^<{7} ", data):
            raise UsageError(
                f"{path} contains the markers of a merge conflict (<<<<<<<), near line "
                f"{error.lineno}. Resolve the conflict, and save the notebook again."
            ) from None
        raise UsageError(
            f"{path} is truncated or damaged (invalid JSON at line {error.lineno}). "
            "Save or download the notebook again."
        ) from None
    except (ValueError, RecursionError):
        message = f"{path} is not a notebook: it is not UTF-8, or is nested too deeply."
        raise UsageError(message) from None
    if isinstance(notebook, dict) and "worksheets" in notebook:
        notebook = _upgrade_notebook(path, data)
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise UsageError(f"{path} is JSON but not a notebook: it has no list of cells.")
    if len(cells) > limits.MAX_CELL_COUNT:
        raise UsageError(f"{path} has over {limits.MAX_CELL_COUNT:,} cells.")
    return dict(notebook)
