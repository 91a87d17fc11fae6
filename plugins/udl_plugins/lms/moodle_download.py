"""Parses the names in Moodle's "Download all submissions" archive."""

import re
from collections.abc import Sequence

from udl_grader import DownloadEntry, Roster, Student

_ENTRY_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext|comments|[a-z0-9]+)"
    r"_?(?P<file_name>.*)",
    re.DOTALL,
)


def parse_download(items: Sequence[DownloadEntry]) -> Roster:
    """Return the participants or teams that `items` name.

    Group ids and participant ids are separate counters, and the default group has no id, so the
    name and the id identify an owner only together.
    """
    work: dict[tuple[str, str], list[tuple[str, DownloadEntry]]] = {}
    for item in items:
        if match := _ENTRY_NAME.fullmatch(item.name):
            owner = match["name"], match["id"] or ""
            work.setdefault(owner, []).append((match["file_name"], item))
    return Roster("Moodle", [Student(name, files, id) for (name, id), files in work.items()])
