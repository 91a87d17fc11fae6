"""In any download, each file goes to its own student or group, or is listed as unmatched."""

import itertools
import re
from typing import NamedTuple

from hypothesis import event, given, settings
from hypothesis import strategies as st

from downloads import create_zip, read_download
from support import RELU, create_notebook
from udl_grader import AmbiguousLayoutError
from udl_grader.batch.student_files import StudentFiles

NAMES = ["Ann Lee", "ann lee", "José", "Müller", ". Wati", ".bo", "m.lopez", "Team 1", "2027123"]
NUMBERED_NAMES = ["hw_3_1001_a", "hw_3_1002_b", "udl_2026_10_05", "cy_101_5001_a"]
FILE_NAMES = ["hw.py", "3_1_Shallow.ipynb", "10_12_x.py", "udl_2026_10_05.py", "é.py", "work.zip"]
SYSTEM_FILES = {".DS_Store": "", "__MACOSX/._a.py": RELU, "._b.py": RELU, "Thumbs.db": ""}


class Download(NamedTuple):
    content: bytes
    layout: str
    expected_tags: list
    """For each student, the sorted tags that their files contain."""
    unmatched_count: int


def create_file(name, tag):
    """Return content that suits `name`, and in which `tag` can be found again."""
    code = f"{RELU}# <{tag}>\n"
    if name.endswith(".zip"):
        return create_zip({"inner/hw.py": code})
    if name.endswith(".pdf"):
        return f"%PDF <{tag}>"
    return create_notebook(code) if name.endswith(".ipynb") else code


def draw_plain_student(draw, index, name, file_names):
    if draw(st.booleans()) or file_names[0].endswith(".pdf"):
        prefix = f"{name.lstrip('.')}-{index}/" if file_names[0].endswith(".pdf") else f"{name}/"
        return {prefix + n: create_file(n, f"{index} {n}") for n in file_names}, file_names, 1, 0
    own_name = f"{name}.{file_names[0].rpartition('.')[2]}"
    return {own_name: create_file(own_name, f"{index} {file_names[0]}")}, file_names[:1], 1, 0


def draw_canvas_student(draw, index, name, file_names):
    file_ids, files, superseded_count = itertools.count(55000 + 10 * index), {}, 0
    member_count = draw(st.sampled_from([1, 1, 2]))
    is_resubmitted = member_count == 1 and file_names[0].endswith((".py", ".ipynb"))
    uploads = [(n, f"{index} {n}") for n in file_names]
    if is_resubmitted and draw(st.booleans()):
        first_name, tag = uploads[0]
        uploads[:1] = [(first_name, "superseded"), (first_name.replace(".", "-1."), tag)]
        superseded_count = 1
    user_name = re.sub(r"\W|_", "", name).lower() + draw(st.sampled_from(["", "_LATE"]))
    for (file_name, tag), file_id in zip(uploads, file_ids, strict=False):
        for member in range(member_count):
            entry_name = f"{user_name}_{1200 + 10 * index + member}_{file_id}_{file_name}"
            files[entry_name] = create_file(file_name, tag)
    return files, file_names, member_count, superseded_count


def draw_moodle_student(draw, index, name, file_names):
    # Ids repeat, as those of groups and participants can.
    owner = f"{name.replace('_', ' ')}_{index % 3 + 1}"
    if index == 0 and draw(st.booleans()):
        owner = "Default group"
    prefix = f"{owner}_assignsubmission_file{draw(st.sampled_from(['/', '_/', '_']))}"
    return {prefix + n: create_file(n, f"{index} {n}") for n in file_names}, file_names, 1, 0


GENERATORS = {
    "plain": draw_plain_student,
    "canvas": draw_canvas_student,
    "moodle": draw_moodle_student,
}


@st.composite
def draw_download(draw):
    layout = draw(st.sampled_from(list(GENERATORS)))
    all_names = st.sampled_from(NAMES + NUMBERED_NAMES)
    names = draw(st.lists(all_names, min_size=2, max_size=6, unique=True))
    files, expected_tags, unmatched_count = {}, [], 0
    for index, name in enumerate(names):
        file_names = [draw(st.sampled_from(FILE_NAMES))]
        if draw(st.booleans()):
            file_names.append("notes.pdf")
        if index > 1 and draw(st.integers(0, 4)) == 0:
            file_names = ["scan.pdf"]
        own_files, graded_names, member_count, superseded_count = GENERATORS[layout](
            draw, index, name, file_names
        )
        files |= own_files
        expected_tags += [sorted(f"{index} {n}" for n in graded_names)] * member_count
        unmatched_count += superseded_count
    if draw(st.booleans()):
        files |= SYSTEM_FILES | {"rubric.txt": "<unmatched>"}
        unmatched_count += 1
    encoding = draw(st.sampled_from([None, "utf-8", "cp437", "cp1252"]))
    for wrapper in draw(st.lists(st.sampled_from(["week3", "Course 1", "all.zip"]), max_size=2)):
        if wrapper.endswith(".zip"):
            files = {wrapper: create_zip(files, encoding)}
        else:
            files = {f"{wrapper}/{name}": content for name, content in files.items()}
    return Download(create_zip(files, encoding), layout, sorted(expected_tags), unmatched_count)


@settings(max_examples=150)
@given(draw_download())
def test_each_file_goes_to_its_owner_or_is_unmatched(tmp_path_factory, download):
    source = tmp_path_factory.mktemp("download") / "class.zip"
    source.write_bytes(download.content)
    try:
        roster = read_download(source)
    except AmbiguousLayoutError as error:
        event(f"{download.layout} was refused")
        assert download.layout in error.candidates
        # If the question is about the one directory that encloses the class, it has students.
        is_enclosure = list(error.candidates) == ["plain", "mixed"]
        roster = read_download(source, "mixed" if is_enclosure else download.layout)
    contents = [
        b"".join(StudentFiles(student).files.values()).decode() for student in roster.students
    ]
    actual_tags = sorted(sorted(re.findall("<(.*?)>", c.replace("\\u00e9", "é"))) for c in contents)
    assert (actual_tags, len(roster.unmatched_files)) == (
        download.expected_tags,
        download.unmatched_count,
    )
    assert len({student.name for student in roster.students}) == len(roster.students)
