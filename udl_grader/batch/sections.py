"""Replaces the directories of a roster that are sections by their students."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from udl_grader.batch.listing import open_container
from udl_grader.course.download import DownloadEntry
from udl_grader.course.roster import Roster, Student
from udl_grader.errors import UsageError

PLAIN, SECTIONS, MIXED = "plain", "sections", "mixed"
DIRECTORY_LAYOUTS = (PLAIN, SECTIONS, MIXED)
_MAX_LISTED_NAMES = 3


class AmbiguousLayoutError(UsageError):
    """A download fits several layouts, so the user must choose one."""

    def __init__(self, reason: str, candidates: Mapping[str, str]) -> None:
        """Report `reason`, and what each layout name in `candidates` would mean."""
        self.candidates = candidates
        options = "".join(f" With --layout {name}, {text}." for name, text in candidates.items())
        super().__init__(f"The layout of the download is ambiguous: {reason}.{options}")


def open_containers(roster: Roster) -> Iterator[tuple[int, DownloadEntry]]:
    """Yield the index and the contents of each student that is a directory or a zip archive."""
    for index, student in enumerate(roster.students):
        if container := open_container(student):
            yield index, container


def is_platform_download(
    roster: Roster, sections: Mapping[int, Roster], other_containers: Collection[int]
) -> bool:
    """Return whether `sections` are the class and the rest of `roster` is not. Raise if unclear."""
    students = [student for section in sections.values() for student in section.students]
    other_count = len(roster.students) - len(sections)
    if len(students) == len(sections):
        # One student per directory: the plain layout has the same students, and drops none.
        names = {student.name for student in students}
        return not other_count and len(names) == len(students) and _has_one_platform(sections)
    if _has_one_platform(sections) and not other_containers and len(students) >= 2 * other_count:
        return True
    candidates = {
        section.platform.casefold(): f"only entries with {section.platform}'s names are graded"
        for section in sections.values()
    }
    candidates[PLAIN] = _describe_layout(PLAIN)
    if _has_one_platform(sections):
        candidates[MIXED] = _describe_layout(MIXED)
    names_text = _format_names([roster.students[index] for index in sections])
    reason = f"there is a platform's download in {names_text}, beside work in another layout"
    raise AmbiguousLayoutError(reason, candidates)


def _has_one_platform(sections: Mapping[int, Roster]) -> bool:
    return len({section.platform for section in sections.values()}) == 1


def expand_sections(
    roster: Roster, sections: Mapping[int, Roster], keep_others: bool = True
) -> Roster:
    """Return `roster` with the student at each index in `sections` replaced by that section."""
    platforms = {section.platform for section in sections.values()} - {""}
    if len(platforms) > 1:
        raise UsageError(
            f"The download mixes {' and '.join(sorted(platforms))}, whose ids cannot be told "
            "apart. Grade each platform's download separately."
        )
    students, unmatched_files = list[Student](), list(roster.unmatched_files)
    for index, student in enumerate(roster.students):
        items = [item for _, item in student.work]
        if index in sections:
            students += sections[index].students
            unmatched_files += sections[index].unmatched_files
            unmatched_files += [
                "/".join(i.full_parts) for i in items if not (i.is_directory or i.is_zip)
            ]
        elif keep_others:
            students.append(student)
        else:
            unmatched_files += ["/".join(item.full_parts) for item in items]
    return Roster(next(iter(platforms), ""), students, unmatched_files)


def create_section_error(
    directories: Sequence[Student], entries: Sequence[Student], layouts: Sequence[str]
) -> AmbiguousLayoutError:
    """Return the error that asks whether `directories` are students or contain students."""
    reason = (
        f"{_format_names(directories)} may contain one student's files or several students, "
        f"such as {_format_names(entries)}"
    )
    return AmbiguousLayoutError(reason, {layout: _describe_layout(layout) for layout in layouts})


def _describe_layout(layout: str) -> str:
    return {
        PLAIN: "each file, directory or zip is one student",
        SECTIONS: "every directory or zip contains students",
        MIXED: "only the directories or zips in question contain students",
    }[layout]


def _format_names(students: Sequence[Student]) -> str:
    text = ", ".join(student.name for student in students[:_MAX_LISTED_NAMES])
    remaining_count = len(students) - _MAX_LISTED_NAMES
    return f"{text} and {remaining_count} more" if remaining_count > 0 else text
