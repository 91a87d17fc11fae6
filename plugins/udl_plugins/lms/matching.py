"""Finds each student's rows in an export, or the reason why they are uncertain."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from udl_grader import Student
from udl_plugins.lms.exports import Export, Person, get_cell, normalize_text


class Match(NamedTuple):
    """The rows of one student or team."""

    indices: Collection[int] = ()
    """Indices into `Export.people`. Empty if there is a problem."""
    problem: str = ""


def match_students(export: Export, platform: str, students: Sequence[Student]) -> list[Match]:
    """Return a match for each of `students`, whose ids come from `platform`.

    A row that several students match is given to none of them.
    """
    students = [s._replace(name=s.original_name or s.name) for s in students]
    if platform != export.platform:
        matches = _match_by_details(export, students, has_school_ids=platform == "Gradescope")
    elif platform == "Canvas":
        matches = _match_canvas_users(export, students)
    else:
        matches = _match_moodle_owners(export, students)
    claim_counts = Counter(index for match in matches for index in match.indices)
    for index, (student, match) in enumerate(zip(students, matches, strict=True)):
        if student.identity_problem:
            matches[index] = Match(problem=student.identity_problem)
        elif any(claim_counts[row_index] > 1 for row_index in match.indices):
            matches[index] = Match(problem="other work matches the same row")
    return matches


def _match_canvas_users(export: Export, students: Sequence[Student]) -> list[Match]:
    """Match by user id. A group's entry has the group's name, so names need not agree."""
    by_id = _index_people(export, lambda person: [person.id])
    by_name = _index_people(export, lambda person: [_remove_punctuation(person.name)])
    matches = _match_by_details(export, students, has_school_ids=False)
    for index, student in enumerate(students):
        rows, namesakes = by_id[student.id], by_name[_remove_punctuation(student.name)]
        if not student.id:
            continue
        if not rows or student.name == f"anon_{student.id}":
            matches[index] = Match(problem=f"no row has the id {student.id}")
        elif namesakes and not namesakes & rows:
            matches[index] = Match(problem="the id and the name belong to different rows")
        else:
            matches[index] = Match(rows)
    return matches


def _match_moodle_owners(export: Export, students: Sequence[Student]) -> list[Match]:
    """Match participants by id and teams by name.

    A team's id comes from another counter, and the worksheet does not have it. So an id is used
    only if the name agrees, or if the other entries show that the work is individual.
    """
    by_id = _index_people(export, lambda person: [person.id])
    by_name = _index_people(export, lambda person: [_remove_punctuation(person.name)])
    groups = _index_groups(export, students)
    owners = []
    for student in students:
        rows = by_id[student.id]
        is_participant = any(_is_named(export, export.people[i], student.name) for i in rows)
        owners.append((rows if is_participant else set(), groups[_clean_group_name(student.name)]))
    has_teams = any(team and not participant for participant, team in owners)
    has_participants = any(participant and not team for participant, team in owners)
    is_individual = not has_teams and (
        has_participants
        or any(
            _may_be_misencoded(export.people[index].name, student.name)
            for student in students
            for index in by_id[student.id]
        )
    )
    matches = []
    for student, (participant, teams) in zip(students, owners, strict=True):
        members = set().union(*teams.values())
        if participant and teams and participant != members and has_teams == has_participants:
            matches.append(Match(problem="it could be a participant's work or a team's"))
        elif participant and not (teams and has_teams):
            matches.append(Match(participant))
        elif len(teams) > 1:
            matches.append(Match(problem="several groups have this name"))
        elif teams:
            matches.append(Match(members))
        elif not by_id[student.id]:
            matches.append(Match(problem="no row has this participant id or group name"))
        elif is_individual and not by_name[_remove_punctuation(student.name)]:
            matches.append(Match(by_id[student.id]))
        else:
            matches.append(Match(problem=f"participant {student.id} has another name"))
    return matches


def _index_groups(
    export: Export, students: Sequence[Student]
) -> defaultdict[str, dict[str, set[int]]]:
    """Return the rows of each group, by its name in a download and then by its exact name."""
    names = {_clean_group_name(student.name) for student in students}
    best: defaultdict[str, dict[str, set[int]]] = defaultdict(dict)
    for column in export.group_columns:
        groups: defaultdict[str, dict[str, set[int]]] = defaultdict(dict)
        for index, person in enumerate(export.people):
            group = get_cell(person.row, column)
            if group and _clean_group_name(group) in names:
                groups[_clean_group_name(group)].setdefault(group, set()).add(index)
        best = max(best, groups, key=len)
    return best


def _is_named(export: Export, person: Person, name: str) -> bool:
    """Return whether `name`, from a Moodle download, is that of `person`."""
    # Older versions of Moodle write GROUP-NAME with the participant id for team work.
    names = [person.name, *person.aliases]
    names += [f"{get_cell(person.row, column)} {person.name}" for column in export.group_columns]
    return sorted(_remove_punctuation(name)) in (sorted(_remove_punctuation(n)) for n in names)


def _may_be_misencoded(first: str, second: str) -> bool:
    """Return whether two names differ only outside ASCII, as one name in two encodings does."""
    if first.isascii() or second.isascii():
        return False
    return re.findall("[A-Za-z0-9]", first) == re.findall("[A-Za-z0-9]", second)


def _match_by_details(
    export: Export, students: Sequence[Student], has_school_ids: bool
) -> list[Match]:
    """Match work from elsewhere by email or school id or, failing those, by name."""
    by_school_id = _index_people(export, lambda person: map(normalize_text, person.school_ids))
    by_any_detail = _index_people(
        export, lambda person: map(_sort_words, [person.name, *person.school_ids])
    )
    if export.platform == "Canvas":  # an instructor may name each file by the ID column
        for index, person in enumerate(export.people):
            by_any_detail[person.id].add(index)
    matches = []
    for student in students:
        rows = set(by_school_id[normalize_text(student.email)])
        if has_school_ids:
            rows |= by_school_id[normalize_text(student.id)]
        is_name_match = not rows
        rows = rows or by_any_detail[_sort_words(student.name)]
        people = [export.people[index] for index in rows]
        if not people:
            matches.append(Match(problem="no row has this name, email or school id"))
        elif len({person.id for person in people}) > 1:
            matches.append(Match(problem="several rows match"))
        elif is_name_match and _has_other_identity(people[0], student, has_school_ids):
            matches.append(Match(problem="the row with this name has another email or school id"))
        else:
            matches.append(Match(rows))
    return matches


def _has_other_identity(person: Person, student: Student, has_school_id: bool) -> bool:
    """Return whether both have an email or both a student number, given that none agree."""
    if student.email and any("@" in value for value in person.school_ids):
        return True
    return has_school_id and student.id.isdigit() and any(map(str.isdigit, person.school_ids))


def _index_people(
    export: Export, get_keys: Callable[[Person], Iterable[str]]
) -> defaultdict[str, set[int]]:
    """Return the indices of the people that have each key. An empty key has none."""
    indices = defaultdict(set)
    for index, person in enumerate(export.people):
        for key in filter(None, get_keys(person)):
            indices[key].add(index)
    return indices


def _clean_group_name(name: str) -> str:
    """Return `name` without the characters that Moodle removes from file names."""
    name = re.sub(r"""&?amp;|['"`/\\&<>|:]""", "", unicodedata.normalize("NFC", name))
    return " ".join(name.replace("_", " ").split())


def _remove_punctuation(name: str) -> str:
    return re.sub(r"[^\w\udc80-\udcff]|_", "", normalize_text(name))


def _sort_words(text: str) -> str:
    """Return the same key for "Lovelace, Ada" and "ada_lovelace". An email keeps its order."""
    text = normalize_text(text)
    if "@" in text:
        return text
    words = re.findall(r"(?:[^\W_]|[^\0-\x7f])+", re.sub("['\u2019]", "", text))
    return " ".join(words if any(map(str.isdigit, words)) else sorted(words))
