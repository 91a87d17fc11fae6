"""Lists the directories of a download above the level of one student's files."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from udl_grader.course.download import READ_ERRORS, DownloadEntry
from udl_grader.course.roster import Student
from udl_grader.submission.traversal import IGNORED_NAMES

_SYSTEM_NAME = re.compile(
    r"\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|Icon\r|\.Trash.*|\.git(hub|lab|ignore|keep|attributes)?"
    r"|\.(hg|svn|idea|vscode|devcontainer|v?env|tox|ipynb_checkpoints|virtual_documents|\w+_cache)"
)
_REPOSITORY_MARKERS = {".git", ".github", ".hg"}


def list_entries(
    directory: DownloadEntry, excluded_paths: Collection[Path]
) -> tuple[list[DownloadEntry], list[str]]:
    """Return the entries of `directory` that may be work, and the names of other hidden entries.

    What operating systems and tools create is in neither list, nor are `excluded_paths`.
    """
    entries, hidden_names = [], []
    for item in directory.list_children():
        is_system_entry = item.name in IGNORED_NAMES or _SYSTEM_NAME.fullmatch(item.name)
        if is_system_entry or item.path in excluded_paths:
            continue
        if item.name.startswith(".") and not _may_be_work(item):
            hidden_names.append(item.name)
        else:
            entries.append(item)
    return entries, hidden_names


def open_container(student: Student) -> DownloadEntry | None:
    """Return the readable directory or zip archive that holds all of the code of `student`."""
    items = [item for _, item in student.work if item.is_directory or item.is_zip or item.is_code]
    if len(items) == 1 and not items[0].is_code:
        with suppress(*READ_ERRORS):
            directory = items[0].open_directory()
            next(directory.iterate_children(), None)
            return directory
    return None


def is_repository(directory: DownloadEntry) -> bool:
    """Return whether `directory` is the root of a repository."""
    return any(child.name in _REPOSITORY_MARKERS for child in directory.iterate_children())


def format_paths(directory: DownloadEntry, names: Iterable[str]) -> list[str]:
    """Return the path from the root of the download of each of the `names` in `directory`."""
    return ["/".join((*directory.full_parts, name)) for name in names]


def _may_be_work(item: DownloadEntry) -> bool:
    """Return whether a hidden entry has code, or an id in its name as platforms write it."""
    if item.is_code or item.is_zip or re.search(r"_\d+_", item.name):
        return True
    with suppress(*READ_ERRORS):
        return item.is_directory and any(c.is_code or c.is_zip for c in item.iterate_children())
    return False
