"""Estimates whether the entries of a directory are one student's files or several students."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from udl_grader.analysis.document import Document
from udl_grader.batch.student_files import StudentFiles
from udl_grader.course.roster import Student
from udl_grader.errors import UsageError
from udl_grader.model.exercise import Exercise
from udl_grader.submission.recognition import Recognizer
from udl_grader.submission.traversal import is_environment

_SAMPLE_SIZE = 12
"""How many entries of one directory are read."""
_MAX_SECTIONS = 12
"""A name that occurs in more directories than this is a file name, and not a person's."""
_VERSION_MARKER = re.compile(
    r"\(\d+\)|(?<![^\W\d_])(?:v|version|draft|attempt|try|copy(?: of)?|final|old|new|backup|bak"
    r"|fixed|latest|updated|revised|untitled|checkpoint|part)[ _-]?\d*(?![^\W\d_])"
)
_GENERIC_WORD = re.compile(
    r"(?:answer|assignment|class|code|data|doc|download|exercise|helper|homework|hw|init|ipynb|lab"
    r"|lib|main|my|notebook|py|report|scratch|setup|solution|src|starter|submission|template|test"
    r"|util|week|work)s?"
)


class Ownership(Enum):
    """Whose the entries of a directory are."""

    ONE_STUDENT = auto()
    SEVERAL_STUDENTS = auto()
    UNCLEAR = auto()


class OwnershipEstimator:
    """Compares the names and the contents of entries. It runs none of their code.

    Entries suggest several students if they answer the same exercises, under names that are not
    versions of one name.
    """

    def __init__(self, recognizer: Recognizer, exercises: Sequence[Exercise]) -> None:
        """Prepare to compare answers to `exercises`."""
        self._recognizer, self._exercises = recognizer, exercises

    def classify_enclosure(
        self, name: str, entries: Sequence[Student], is_repository: bool
    ) -> Ownership:
        """Return whose `entries` are, given that their directory `name` is the whole download."""
        personal_entries = _select_personal_entries(name, entries)
        if self._has_competing_answers(personal_entries):
            return Ownership.UNCLEAR if is_repository else Ownership.SEVERAL_STUDENTS
        if is_repository or not personal_entries or _has_internal_import(entries):
            return Ownership.ONE_STUDENT
        if len(list(filter(None, map(self._find_topics, entries[:_SAMPLE_SIZE])))) > 1:
            return Ownership.UNCLEAR
        if len(personal_entries) > 1:
            return Ownership.SEVERAL_STUDENTS
        return Ownership.ONE_STUDENT

    def may_be_section(
        self, name: str, entries: Sequence[Student], name_counts: Counter[str]
    ) -> bool:
        """Return whether the directory `name`, which has siblings, may contain several students.

        `name_counts` says in how many of the directories each entry name occurs. The most common
        name is taken for the handout's, if three directories have it.
        """
        entries = [entry for entry in entries if name_counts[entry.name] <= _MAX_SECTIONS]
        personal_entries = _select_personal_entries(name, entries)
        personal_entries.sort(key=lambda entry: -name_counts[entry.name])
        if personal_entries and name_counts[personal_entries[0].name] >= 3:
            del personal_entries[0]
        return self._has_competing_answers(personal_entries)

    def _has_competing_answers(self, entries: Sequence[Student]) -> bool:
        if len(entries) < 2:
            return False
        earlier_topics: list[set[str]] = []
        for topics in map(self._find_topics, entries[:_SAMPLE_SIZE]):
            if any(2 * len(topics & t) > min(len(topics), len(t)) for t in earlier_topics):
                return True
            earlier_topics.append(topics)
        return False

    def _find_topics(self, entry: Student) -> set[str]:
        """Return the ids of the exercises that `entry` defines and the handouts that it copies."""
        topics: set[str] = set()
        with suppress(UsageError, OSError):
            if any(
                item.is_directory and is_environment(item.list_children()) for _, item in entry.work
            ):
                return topics
            for name, content in StudentFiles(entry).files.items():
                with suppress(UsageError):
                    topics |= self._find_document_topics(Document(Path(name), data=content))
        return topics

    def _find_document_topics(self, document: Document) -> set[str]:
        worksheet_ids = {
            signature.handout.worksheet
            for signature in self._recognizer.match_document(document).copies
        }
        if len(worksheet_ids) > 1:
            # A notebook that repeats an earlier one's code does not compete with that one.
            return {",".join(sorted(worksheet_ids))}
        return worksheet_ids | {
            exercise.id
            for exercise in self._exercises
            if (not worksheet_ids or exercise.worksheet.id in worksheet_ids)
            and not document.function_names.isdisjoint({exercise.qualified_name, *exercise.names})
        }


def is_generic_name(name: str) -> bool:
    """Return whether `name` describes work and not a person, as `week3` and `src` do."""
    words, specific_words = _split_words(name), _find_specific_words(name)
    return words != specific_words and all(map(str.isdigit, specific_words))


def _select_personal_entries(directory_name: str, entries: Sequence[Student]) -> list[Student]:
    """Return a sample of the entries whose names could be different people's.

    `hw`, `final_v2` and a name that repeats `directory_name` are nobody's. Of `ann` and
    `ann_edited`, the second stands for both. `Ann` and `ann` are two people.
    """
    owner_words = _find_specific_words(directory_name) if len(directory_name) > 2 else set()
    selected: list[tuple[set[str], Student]] = []
    named_entries = [(_find_specific_words(entry.name), entry) for entry in entries]
    for words, entry in sorted(named_entries, key=lambda pair: -len(pair[0])):
        is_version = any(
            words <= other_words and entry.name.casefold() != other.name.casefold()
            for other_words, other in selected
        )
        if words and words != owner_words and not is_version:
            selected.append((words, entry))
        if len(selected) > _SAMPLE_SIZE:
            break
    return [entry for _, entry in selected]


def _find_specific_words(name: str) -> set[str]:
    return {word for word in _split_words(name) if not _GENERIC_WORD.fullmatch(word)}


def _split_words(name: str) -> set[str]:
    """Return the words and numbers of `name`, without those that mark a version."""
    return set(re.findall(r"\d+|[^\W\d_]+|[^\0-\x7f]", _VERSION_MARKER.sub(" ", name.casefold())))


def _has_internal_import(entries: Sequence[Student]) -> bool:
    """Return whether one of `entries` imports another."""
    names = {entry.name for entry in entries}
    return any(
        item.find_imported_names() & (names - {entry.name})
        for entry in entries[:_SAMPLE_SIZE]
        for _, item in entry.work
    )
