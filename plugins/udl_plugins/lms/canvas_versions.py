"""Undoes the renaming that Canvas applies when a student uploads a file name again.

Canvas adds `-1`, `-2` and so on, and finally a UUID, before the suffix. Students also write such
names themselves, as in `part-1.py` and `part-2.py`, so the contents decide what is a version.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from udl_grader import DownloadEntry

VERSION_SUFFIX = re.compile(
    r"(?<=.)(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d{1,2})(?=\.[^.]*$|$)"
)
_FUNCTION_NAME = re.compile(r"def +(\w+) *\(")

_File = tuple[str, DownloadEntry]


def select_latest_versions(files: Sequence[_File]) -> tuple[list[_File], list[DownloadEntry]]:
    """Return the files to grade and the superseded entries. `files` are in order of upload.

    A file gets its original name back if the student's code imports or opens it by that name.
    """
    groups = defaultdict(list)
    for name, item in files:
        groups[VERSION_SUFFIX.sub("", name)].append((name, item))
    selected, superseded = [], []
    for original_name, (*earlier_files, (name, item)) in groups.items():
        others = [other for _, other in files if other != item]
        is_restored = name != original_name and _is_used_as(original_name, name, others)
        selected.append((original_name if is_restored else name, item))
        for earlier_name, earlier in earlier_files:
            has_original_name = earlier_name == original_name
            if (is_restored and has_original_name) or (
                earlier_name == name or _is_version_of(earlier, item, has_original_name)
            ):
                superseded.append(earlier)
            else:
                selected.append((earlier_name, earlier))
    return selected, superseded


def _is_used_as(original_name: str, current_name: str, items: Sequence[DownloadEntry]) -> bool:
    """Return whether the code in `items` refers to `original_name` and not to `current_name`."""
    path = PurePosixPath(original_name)
    if path.suffix == ".py":
        return any(path.stem in item.find_imported_names() for item in items)
    code = "\n".join(item.read_code() for item in items)
    return original_name in code and current_name not in code


def _is_version_of(earlier: DownloadEntry, latest: DownloadEntry, has_original_name: bool) -> bool:
    """Return whether `latest` replaces `earlier`, and is not another part of the same work."""
    if earlier.is_zip:
        return has_original_name
    earlier_functions = set(_FUNCTION_NAME.findall(earlier.read_code()))
    latest_functions = set(_FUNCTION_NAME.findall(latest.read_code()))
    if has_original_name:
        return bool(earlier_functions & latest_functions)
    return bool(earlier_functions) and earlier_functions <= latest_functions
