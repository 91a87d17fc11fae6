"""Parses Gradescope's "Export Submissions" archive."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from zipfile import BadZipFile

from udl_grader import DownloadEntry, Roster, Student, UsageError

_METADATA_NAME, _MAX_METADATA_SIZE = "submission_metadata.yml", 200 * 2**20


def parse_download(items: Sequence[DownloadEntry]) -> Roster:
    """Return a student for each submitter in the metadata. Members of a group share their work.

    A directory that only a submission's history names is an earlier attempt, and is not graded.
    """
    metadata = next((i for i in items if i.name == _METADATA_NAME and not i.is_directory), None)
    if not metadata:
        return Roster("Gradescope", [])
    import yaml

    entries = {item.name: item for item in items}
    directories: dict[str, Any] = {
        name: {} for name in entries if re.fullmatch(r"submission_\d+", name)
    }
    try:
        # The base loader makes only strings, lists and dicts, whatever tags the file has.
        loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        submissions = yaml.load(metadata.read(_MAX_METADATA_SIZE), loader)
        earlier_names = {
            f"submission_{attempt.get(':id')}"
            for submission in submissions.values()
            for attempt in _get_list(submission, ":history")
        } - submissions.keys()
        students = [
            student
            for name, submission in (directories | submissions).items()
            if name not in earlier_names
            for student in _create_submitters(name, submission, entries.get(name))
        ]
    except (yaml.YAMLError, AttributeError, RecursionError, OSError, BadZipFile) as error:
        raise UsageError(f"{_METADATA_NAME} is damaged: {error}") from None
    strays = sorted(earlier_names & entries.keys())
    return Roster("Gradescope", students, strays, [_METADATA_NAME])


def _create_submitters(name: str, submission: Any, item: DownloadEntry | None) -> Iterator[Student]:
    work = [("", item)] if item else []
    for person in _get_list(submission, ":submitters") or [{}]:
        full_name, id, email = (_get_text(person, key) for key in (":name", ":sid", ":email"))
        yield Student(full_name or email or name, work, id, email)


def _get_list(mapping: Any, key: str) -> list[Any]:
    value = mapping.get(key)
    return value if isinstance(value, list) else []


def _get_text(mapping: Any, key: str) -> str:
    value = mapping.get(key)
    return value if isinstance(value, str) and value not in ("null", "~") else ""
