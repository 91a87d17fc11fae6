"""The rules for which files belong to a submission, on disk or in an archive."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Protocol, TypeVar

from udl_grader.analysis import limits
from udl_grader.analysis.document import looks_like_notebook
from udl_grader.errors import UsageError

CODE_SUFFIXES = (".py", ".ipynb")
IGNORED_NAMES = frozenset({"__pycache__", "__MACOSX", "node_modules", "site-packages"})
_ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}
_NOTEBOOK_KEY = re.compile(rb'"(cells|nbformat)"')
_HEADER_SIZE = 2000


class _Named(Protocol):
    @property
    def name(self) -> str: ...


_Entry = TypeVar("_Entry", bound=_Named)


def walk_files(
    root: _Entry,
    list_children: Callable[[_Entry], Iterable[_Entry]],
    is_directory: Callable[[_Entry], bool],
    ignored_names: Collection[str] = IGNORED_NAMES,
) -> Iterator[_Entry]:
    """Yield each entry below `root` that is not a directory. Raise `UsageError` past a limit.

    Hidden names, `ignored_names` and virtual environments are skipped.
    """
    entry_count = 0
    pending = [(root, 0)]
    while pending:
        directory, depth = pending.pop()
        children = list(
            itertools.islice(list_children(directory), limits.MAX_DIRECTORY_ENTRIES + 1)
        )
        if depth and is_environment(children):
            continue
        entry_count += len(children)
        label = root.name or "The directory"
        if entry_count > limits.MAX_DIRECTORY_ENTRIES:
            raise UsageError(f"{label} has over {limits.MAX_DIRECTORY_ENTRIES:,} files.")
        if depth > limits.MAX_DIRECTORY_DEPTH:
            raise UsageError(
                f"{label} has directories nested over {limits.MAX_DIRECTORY_DEPTH} deep."
            )
        for child in children:
            if child.name.startswith(".") or child.name in ignored_names:
                continue
            if is_directory(child):
                pending.append((child, depth + 1))
            else:
                yield child


def is_environment(children: Iterable[_Named]) -> bool:
    """Return whether the directory that has these `children` is a virtual environment."""
    return any(child.name in _ENVIRONMENT_MARKERS for child in children)


def is_code_file(name: str, read_bytes: Callable[[int], bytes]) -> bool:
    """Return whether a file is Python or a notebook. `read_bytes(n)` gives its first `n` bytes.

    Google Drive saves notebooks with no suffix, and browsers add suffixes of their own.
    """
    if name.lower().endswith(CODE_SUFFIXES):
        return True
    header = read_bytes(_HEADER_SIZE)
    return looks_like_notebook(header) and bool(_NOTEBOOK_KEY.search(header))
