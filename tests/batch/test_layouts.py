"""Which entries of a download belong to which student."""

import pickle
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from downloads import create_zip, list_files_by_student, read_download
from support import LOSS, RELU, WRONG_RELU, create_notebook
from udl_grader import AmbiguousLayoutError, DownloadEntry, Student, UsageError
from udl_grader.batch.student_files import StudentFiles
from udl_grader.course.roster import assign_unique_names

NOTEBOOK = create_notebook(RELU)
IMPORTER = "from helper import clip\ndef ReLU(z): return clip(z)\n"
HELPER = "def clip(z): return z.clip(0)\n"
MOODLE = "_assignsubmission_file"
UUID = "0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f"
METADATA = """---
submission_11:
  :submitters:
  - :name: Åsa Öberg
    :sid: '007'
    :email: asa@example.org
  - :name: Partner
    :sid:
    :email: partner@example.org
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2027-01-01 10:00:00.000000000 Z
    time: *1
  :history:
  - :id: 10
submission_12:
  :submitters:
submission_13:
  :submitters:
  - :name: No Files
"""


def create_answers(*names):
    return dict.fromkeys(names, RELU)


def expect_own_files(*names):
    return {name.rpartition(".")[0]: [name] for name in names}


NUMBERED = {
    "one prefix": ["hw_3_1001_a.py", "hw_3_1002_b.py", "hw_3_1003_c.py"],
    "one prefix, many numbers": ["hw_101_2001_a.py", "hw_102_2002_a.py", "hw_103_2003_a.py"],
    "a repeated file id": ["hw_10_12_a.py", "hw_10_12_b.py", "c_2027123_3_1_x.py"],
    "a repeated user id": ["ann_2026_1001_a.py", "bo_2026_1002_a.py"],
    "dates": ["ann_2026_10_05_a.py", "bo_2025_11_06_a.py", "cy_10_12_2026_a.py"],
    "one Canvas name": ["a.py", "b.py", "cy_101_5001_a.py"],
}
# The files, the expected platform, each student's expected files, and the unmatched entries.
LAYOUTS = {
    **{
        title: (create_answers(*names), "", expect_own_files(*names), [])
        for title, names in NUMBERED.items()
    },
    "files": (
        {"a.py": RELU, "a.csv": "", "m.lopez": NOTEBOOK, "m.garcia": NOTEBOOK, "bo.pdf": "%PDF"},
        "",
        {"a": ["a.csv", "a.py"], "m.lopez": ["m.lopez"], "m.garcia": ["m.garcia"]},
        ["bo.pdf"],
    ),
    "leading dots": (
        create_answers(".ann.py", ".bo/a.py", "._cy.py", "cy.py", "__MACOSX/._cy.py")
        | {".DS_Store": "", ".ipynb_checkpoints/cy.py": RELU, ".notes": ""},
        "",
        {".ann": ["ann.py"], ".bo": ["a.py"], "cy": ["cy.py"]},
        [".notes"],
    ),
    "a Canvas name in one directory": (
        create_answers("a/w.py", "b/w.py", "c/udl_2026_10_05.py", "d/di_101_5001_w.py"),
        "",
        {"a": ["w.py"], "b": ["w.py"], "c": ["udl_2026_10_05.py"], "d": ["di_101_5001_w.py"]},
        [],
    ),
    "drafts": (
        create_answers("ann/hw.py", "ann/hw_old.py", "bo/3_1.py", "bo/Copy of 3_1 (2).py"),
        "",
        {"ann": ["hw.py", "hw_old.py"], "bo": ["3_1.py", "Copy of 3_1 (2).py"]},
        [],
    ),
    "different exercises": (
        {"ann/relu.py": RELU, "ann/loss.py": LOSS, "bo.py": RELU},
        "",
        {"ann": ["loss.py", "relu.py"], "bo": ["bo.py"]},
        [],
    ),
    "repositories": (
        create_answers("all/one/src/a.py", "all/two/a.py", "all/two/env/b.py")
        | {"all/two/env/pyvenv.cfg": "", "all/two/.ipynb_checkpoints/a.ipynb": NOTEBOOK},
        "",
        {"one": ["src/a.py"], "two": ["a.py"]},
        [],
    ),
    "one repository": (
        {"solo/a.py": RELU, "solo/b.py": "", "solo/.git/HEAD": ""},
        "",
        {"solo": ["a.py", "b.py"]},
        [],
    ),
    "one student with a module": (
        {"ann/relu.py": IMPORTER, "ann/helper.py": HELPER},
        "",
        {"ann": ["helper.py", "relu.py"]},
        [],
    ),
    "one student in a wrapper": (create_answers("week3/ann/hw.py"), "", {"ann": ["hw.py"]}, []),
    "nested zips": (
        {"all/x.zip": create_zip({"y.zip": create_zip({"a.py": RELU, "b.py": ""})}), "e.csv": ""},
        "",
        {"a": ["a.py"], "b": ["b.py"]},
        ["e.csv"],
    ),
    "Canvas sections": (
        {
            "A.zip": create_zip(create_answers("ann_101_501_a.py", "bo_102_502_a.py")),
            **create_answers("B/cy_103_503_a.py", "template.py"),
        },
        "Canvas",
        {"ann": ["a.py"], "bo": ["a.py"], "cy": ["a.py"]},
        ["template.py"],
    ),
    "Canvas": (
        {
            "leesam_1201_55001_10_1_Convolution-2.ipynb": NOTEBOOK,
            "leesam_1201_55002_notes.pdf": "%PDF",
            "leesam_LATE_1202_55003_2027123_a.py": RELU,
            "team_101_1203_55004_work.zip": create_zip({"work/a.py": RELU}),
            "иванова_1204_text.html": "<p>See my email.</p>",
            "LATE_anon_qZ3x9_55005_a.py": RELU,
            f"di_1205_55006_x_7{MOODLE}_a.py": RELU,
            "rubric.txt": "",
        },
        "Canvas",
        {
            "leesam (1201)": ["10_1_Convolution-2.ipynb", "notes.pdf"],
            "leesam (1202)": ["2027123_a.py"],
            "team_101": ["work/a.py"],
            "иванова": ["text.html"],
            "anon_qZ3x9": ["a.py"],
            "di": [f"x_7{MOODLE}_a.py"],
        },
        ["rubric.txt"],
    ),
    "Canvas resubmissions": (
        {
            "ann_101_501_hw.py": IMPORTER + "open('table.csv')",
            "ann_101_502_helper.py": "",
            f"ann_101_1003_helper-{UUID}.py": HELPER,
            "ann_101_504_table-1.csv": "",
            "bo_102_505_hw-1.ipynb": NOTEBOOK,
            "bo_102_506_hw-2.ipynb": NOTEBOOK,
            "cy_103_507_part-1.py": RELU,
            "cy_103_508_part-2.py": LOSS + "open('fold-1.csv')",
            "cy_103_509_fold-1.csv": "",
        },
        "Canvas",
        {
            "ann": ["helper.py", "hw.py", "table.csv"],
            "bo": ["hw-2.ipynb"],
            "cy": ["fold-1.csv", "part-1.py", "part-2.py"],
        },
        ["ann_101_502_helper.py", "bo_102_505_hw-1.ipynb"],
    ),
    "one Canvas student": (
        {"ann_101_501_hw.py": IMPORTER, "ann_101_502_helper-1.py": HELPER},
        "Canvas",
        {"ann": ["helper.py", "hw.py"]},
        [],
    ),
    "Moodle": (
        create_answers(
            f"Week 3/Sam Lee_31{MOODLE}_/a.py",
            "Week 3/Sam Lee_31_assignsubmission_onlinetext_/onlinetext.html",
            f"Week 3/Sam Lee_32{MOODLE}/a.py",
            f"Week 3/محمد علي_33{MOODLE}_3_1_a.py",
            f"Week 3/. Wati_34{MOODLE}/a.pdf",
        ),
        "Moodle",
        {
            "Sam Lee (31)": ["a.py", "onlinetext.html"],
            "Sam Lee (32)": ["a.py"],
            "محمد علي": ["3_1_a.py"],
            ". Wati": ["a.pdf"],
        },
        [],
    ),
    "Moodle teams": (
        create_answers(f"Red_3{MOODLE}/a.py", f"Bo_3{MOODLE}/b.py", f"Default group{MOODLE}/c.py"),
        "Moodle",
        {"Red": ["a.py"], "Bo": ["b.py"], "Default group": ["c.py"]},
        [],
    ),
    "Gradescope": (
        create_answers(*(f"export/submission_{id}/{id}.py" for id in (10, 11, 12)))
        | {"export/submission_metadata.yml": METADATA},
        "Gradescope",
        {"Åsa Öberg": ["11.py"], "Partner": ["11.py"], "submission_12": ["12.py"], "No Files": []},
        ["export/submission_10"],
    ),
}
# The files, and the students that each candidate layout gives.
AMBIGUOUS = {
    "one student or one prefix": (
        ["cs_231_1001_ann.py", "cs_231_1002_bo.py"],
        {"canvas": ["cs"], "plain": ["cs_231_1001_ann", "cs_231_1002_bo"]},
    ),
    "versions or student numbers": (
        ["hw_2026_1001_a.py", "hw_2026_1002_a.py"],
        {"canvas": ["hw"], "plain": ["hw_2026_1001_a", "hw_2026_1002_a"]},
    ),
    "half Canvas": (
        ["ann_101_501_a.py", "bo.py"],
        {"canvas": ["ann"], "plain": ["ann_101_501_a", "bo"]},
    ),
    "a directory of students": (
        ["late/dan.py", "late/eve.py", "ann/hw.py", "bo.py"],
        {
            "plain": ["ann", "bo", "late"],
            "sections": ["bo", "dan", "eve", "hw"],
            "mixed": ["ann", "bo", "dan", "eve"],
        },
    ),
    "sections": (
        ["all/s1/s1/hw.py", "all/s1/s2/hw.py", "all/s2/s3/hw.py"],
        {"plain": ["s1", "s2"], "sections": ["s1", "s2", "s3"], "mixed": None},
    ),
    "the handout beside its copies": (
        ["A/relu.py", "A/relu_ann.py", "A/relu_bo.py", "cy.py"],
        {"plain": ["A", "cy"], "sections": None, "mixed": None},
    ),
    "Canvas beside directories": (
        ["A/ann_101_501_a.py", "A/bo_102_502_a.py", "cy/hw.py"],
        {"canvas": ["ann", "bo"], "plain": ["A", "cy"], "mixed": ["ann", "bo", "cy"]},
    ),
    "a class in a repository": (
        ["all/ann.py", "all/bo.py", "all/.git/HEAD"],
        {"plain": ["all"], "mixed": ["ann", "bo"]},
    ),
}
PLUGIN = """
from udl_grader import Roster, Student, hookimpl

@hookimpl
def udl_roster(items):
    return Roster("{0}", [Student("{0}", [(items[0].name, items[0])])])
"""


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("title", LAYOUTS)
def test_layout_is_detected(create_download, title, is_zipped):
    files, platform, expected_files, unmatched = LAYOUTS[title]
    roster = pickle.loads(pickle.dumps(read_download(create_download(files, is_zipped))))
    assert list_files_by_student(roster) == expected_files
    assert (roster.platform, sorted(roster.unmatched_files)) == (platform, unmatched)


@pytest.mark.parametrize("title", AMBIGUOUS)
def test_ambiguous_layout_is_refused_until_one_is_chosen(create_download, title):
    names, students_by_layout = AMBIGUOUS[title]
    source = create_download(create_answers(*names))
    with pytest.raises(AmbiguousLayoutError) as error:
        read_download(source)
    assert set(error.value.candidates) == set(students_by_layout)
    for layout, expected in students_by_layout.items():
        actual = [student.name for student in read_download(source, layout).students]
        assert actual == expected or (expected is None and len(actual) > 2)


def test_command_takes_a_layout(create_download, grade_class, output_directory):
    source = create_download({"all/a.py": RELU, "all/b.py": WRONG_RELU, "c.py": ""})
    assert (grade_class(source).exit_code, output_directory.exists()) == (2, False)
    rows = grade_class(source, "--layout", "Mixed").rows
    assert {name: row["score"] for name, row in rows.items()} == {"a": "1", "b": "0", "c": "0"}


def test_command_grades_a_nested_canvas_download(create_download, grade_class):
    files = {
        "ann_LATE_101_501_hw.py": IMPORTER,
        "ann_LATE_101_509_helper-1.py": HELPER,
        "bo_102_502_hw.py": RELU,
        "bo_102_503_hw-1.py": WRONG_RELU,
    }
    rows = grade_class(create_download({"inner.zip": create_zip(files)}, as_zip=True)).rows.values()
    actual = [(row["id"], row["score"], bool(row["late"])) for row in rows]
    assert actual == [("101", "1", True), ("102", "0", False)]


@pytest.mark.parametrize("layout", ["moodle", "unknown"])
def test_layout_that_does_not_fit_is_refused(create_download, layout):
    with pytest.raises(UsageError):
        read_download(create_download(create_answers("a.py", "b.py")), layout)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        (None, ["Two"]),
        ("one", ["One"]),
        ("canvas", ["a", "b"]),
        ("plain", ["a_101_501_x", "b_102_502_x"]),
    ],
)
def test_layout_selects_among_plugins(create_download, write_file, layout, expected):
    plugins = [write_file(f"{name}.py", PLUGIN.format(name)) for name in ("One", "Two")]
    roster = read_download(
        create_download(create_answers("a_101_501_x.py", "b_102_502_x.py")), layout, plugins
    )
    assert [student.name for student in roster.students] == expected
    assert len(roster.students) + len(roster.unmatched_files) == 2


def test_unsafe_entries_are_unmatched(create_download):
    inner = create_zip({"../../../escaped.py": "", "a.py": RELU})
    files = {"a.zip": inner, "b.py": "", "../out.py": RELU, "/top.py": RELU}
    roster = read_download(create_download(files, as_zip=True))
    assert list_files_by_student(roster) == {"a": ["a.py"], "b": ["b.py"]}
    assert [stray.split()[0] for stray in roster.unmatched_files] == ["../out.py", "/top.py"]


def test_different_entries_with_one_name_are_flagged(write_file):
    entries = [("a/x.py", RELU), ("a/x.py", WRONG_RELU), ("b.py", RELU), ("b.py", RELU)]
    roster = read_download(write_file("work.zip", create_zip(entries)))
    assert [bool(student.identity_problem) for student in roster.students] == [True, False]
    assert StudentFiles(roster.students[0]).files == {"x.py": WRONG_RELU.encode()}
    assert [stray.split()[0] for stray in roster.unmatched_files] == ["a/x.py"]


@pytest.mark.parametrize(
    ("name", "encoding", "expected"),
    [("Zoe\u0308", "utf-8", "Zoë"), ("José", "cp437", "José"), ("表", "cp932", "ò\\")],
)
def test_name_without_the_utf8_flag_is_one_student(write_file, name, encoding, expected):
    source = write_file("work.zip", create_zip({f"{name}.py": RELU}, encoding))
    assert [student.name for student in read_download(source).students] == [expected]


def test_names_that_differ_in_case_or_unicode_form_are_different_students(create_download):
    names = ["all/Ann.py", "all/ann.py", "all/Zoë.py", "all/Zoe\u0308.py"]
    students = read_download(create_download(create_answers(*names), as_zip=True)).students
    assert len({s.name for s in students}) == len({s.key.casefold() for s in students}) == 4


def test_large_nested_archive_is_read_from_a_temporary_file(create_download, monkeypatch):
    monkeypatch.setattr(sys.modules[DownloadEntry.__module__], "_CHUNK_SIZE", 64)
    source = create_download({"inner.zip": create_zip(create_answers("a.py", "b.py"))}, as_zip=True)
    assert list_files_by_student(read_download(source)) == expect_own_files("a.py", "b.py")


NAMES = st.text(max_size=4) | st.sampled_from(["a", "A", "a (1)", "a-1", "nul", ".."])


@given(st.lists(st.tuples(NAMES, st.sampled_from(["", "1"])), min_size=2, max_size=6))
def test_names_and_keys_are_unique_and_keys_are_safe(people):
    students = assign_unique_names([Student(name, [], id) for name, id in people])
    keys = {student.key.casefold() for student in students}
    assert len(keys) == len({student.name for student in students}) == len(people)
    assert not [k for k in keys if set(k) & set('/\\:*?"<>|\0') or k[0] == "." or k == "nul"]
