"""Which gradebook cell gets which score."""

import pytest

from support import RELU, WRONG_RELU
from udl_grader import ExerciseGrade, Grade, Grades, Student, UsageError
from udl_grader.course.roster import assign_unique_names
from udl_plugins.lms.gradebooks import fill_gradebook

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Week 3 (71),Final Score
    Points Possible,,,,,5.00,10.00,(read only)
"Lee, Sam",1201,007,sam@example.org,A,4.50,{},90
"Lee, Sam",1202,008,lee@example.org,A,EX,{},
"Öberg, Åsa",1203,009,asa@example.org,B,,{},
"""
GERMAN_MOODLE = """\
ID;Vollständiger Name;E-Mail-Adresse;Status;Gruppe;Bewertung;Bestwertung;Zuletzt geändert\r
Teilnehmer/in31;Sam Lee;sam@example.org;Abgegeben;Standard;{};100,00;-\r
Teilnehmer/in32;Åsa Öberg;asa@example.org;Abgegeben;Rot;{};100,00;-\r
"""
EMPTY = ("", "", "")


def create_grade(name, id="", score=1, is_unreadable=False, review_reasons=(), **fields):
    student = Student(name, (), id, **fields)
    result = ExerciseGrade("failed", score, "unreadable_submission" if is_unreadable else None)
    return Grade(student, {"3.1/ReLU": result}, review_reasons)


def create_grades(platform, *grades, points=4):
    """Return a class whose students have unique names, as those of a download do."""
    by_identity = {(grade.student.name, grade.student.id): grade for grade in grades}
    students = assign_unique_names([grade.student for grade in grades])
    named = [by_identity[s.original_name, s.id]._replace(student=s) for s in students]
    return Grades("week3", {"3.1/ReLU": points}, platform, named, [])


def fill_text(export, platform, *grades, column=None):
    return fill_gradebook(
        export.encode(), create_grades(platform, *grades), column
    ).content.decode()


def create_worksheet(*people):
    rows = [f"Participant {id},{name},Submitted,{group},{{}},4\n" for id, name, group in people]
    return "Identifier,Full name,Status,Group,Grade,Maximum Grade\n" + "".join(rows)


def test_canvas_is_matched_by_id_and_only_its_column_changes():
    grades = [
        create_grade("leesam", "1202", 3),
        create_grade("leesam", "9"),
        create_grade("team", "1203"),
    ]
    filled = fill_gradebook(
        CANVAS.format("", "1", "").encode(), create_grades("Canvas", *grades), None
    )
    assert filled.content.decode() == CANVAS.format("", "7.50", "2.50")
    subjects = [note.rpartition(": ")[2] for note in filled.notes[1:]]
    assert subjects == ["Lee, Sam (1201)", "Lee, Sam (1202)", "leesam (9)"]


@pytest.mark.parametrize(
    ("old_cell", "grade_fields", "expected"),
    [
        ("EX", {}, "EX"),
        ("N/A", {}, "N/A"),
        ("8", {"score": None}, "8"),
        ("8", {"score": 0, "is_unreadable": True}, "8"),
        ("", {"score": 0, "is_unreadable": True}, "0.00"),
        ("8", {"score": 0, "review_reasons": ["Any reason."]}, "0.00"),
        ("", {"identity_problem": "any reason"}, ""),
    ],
)
def test_when_an_earlier_cell_is_kept(old_cell, grade_fields, expected):
    grade = create_grade("leesam", "1201", **grade_fields)
    assert fill_text(CANVAS.format(old_cell, "", ""), "Canvas", grade) == CANVAS.format(
        expected, "", ""
    )


@pytest.mark.parametrize(
    "grades",
    [[create_grade("öbergåsa", "1201")], [create_grade("a", "1201"), create_grade("a", "1201", 2)]],
    ids=["another row's name", "in two sections"],
)
def test_uncertain_canvas_match_is_left_empty(grades):
    assert fill_text(CANVAS.format(*EMPTY), "Canvas", *grades) == CANVAS.format(*EMPTY)


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        ("LastName,FirstName,ID,Section,W (7)\n  Points Possible,,,,10\nA,B,11,S,{}\n", "2.50"),
        ("Estudiante,ID,Section,W (7)\n,,,Publicación manual\nPuntos,,,10\nA,11,S,{}\n", "2.50"),
        ("Student;ID;Section;W (7)\nPoints Possible;;;10,00\nA;11;S;{}\n", "2,50"),
        ("Student,ID,Section,W (7)\nA,11,S,{0}\nA,11,T,{0}\n", "1.00"),
    ],
    ids=["split names", "translated", "decimal comma", "no maximum and two sections"],
)
def test_forms_of_a_canvas_export(export, expected):
    assert fill_text(export.format(""), "Canvas", create_grade("x", "11")) == export.format(
        expected
    )


@pytest.mark.parametrize(
    ("platform", "grades", "expected"),
    [
        ("", [create_grade("åsa-öberg"), create_grade("sam_lee")], ("", "", "2.50")),
        ("", [create_grade("Åsa Öberg"), create_grade("åsa öberg")], EMPTY),
        ("", [create_grade("008"), create_grade("B")], ("", "2.50", "")),
        ("Moodle", [create_grade("Anyone", "1201")], EMPTY),
        ("Gradescope", [create_grade("Sam Lee", email="LEE@example.org")], ("", "2.50", "")),
        ("Gradescope", [create_grade("Sam Lee", "007")], ("2.50", "", "")),
        ("Gradescope", [create_grade("Anyone", "1201")], EMPTY),
        ("Gradescope", [create_grade("Åsa Öberg", email="other@example.org")], EMPTY),
        ("Gradescope", [create_grade("Sam Lee", "007", email="lee@example.org")], EMPTY),
    ],
)
def test_work_from_elsewhere_needs_a_unique_match(platform, grades, expected):
    assert fill_text(CANVAS.format(*EMPTY), platform, *grades) == CANVAS.format(*expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize(
    ("name", "id"), [("Åsa Öberg", "32"), ("Rot", "31"), ("Teilnehmerin", "32")]
)
def test_moodle_keeps_its_language_decimal_mark_and_encoding(encoding, name, id):
    grades = create_grades("Moodle", create_grade(name, id))
    filled = fill_gradebook(GERMAN_MOODLE.format("", "").encode(encoding), grades, None)
    assert filled.content == GERMAN_MOODLE.format("", "25,00").encode(encoding)


TEAMS = [
    (1, "Ada Roy", "Group 1"),
    (2, "Bo Ek", "R&D_2"),
    (3, "Cy Ng", "R&D_2"),
    (4, "Di Wu", "Default group"),
]
INDIVIDUALS = [(1, "A O'Brien", ""), (2, "Sam Lee", ""), (3, "Sam Lee", ""), (4, "Di Wu", "")]
# The rows, the owners in the download, and the score that each row gets. Owner n scores n.
MOODLE_CASES = {
    "teams": (TEAMS, [("Group 1", "3"), ("RD 2", "1"), ("Default group", "")], [1, 2, 2, 3]),
    "a group with its participant's id": (TEAMS, [("RD 2", "2")], [0, 1, 1, 0]),
    "an unknown group": (TEAMS, [("Group 1", "9"), ("Group 7", "2")], [1, 0, 0, 0]),
    "an unknown group alone": (TEAMS, [("Bo", "2")], [0, 0, 0, 0]),
    "an entry for each member": (TEAMS, [("RD 2-Bo Ek", "2")], [0, 1, 0, 0]),
    "groups with one cleaned name": ([(1, "A", "x/y"), (2, "B", "xy")], [("xy", "7")], [0, 0]),
    "a group named after a member": ([(1, "A", "A"), (2, "B", "A")], [("A", "1")], [0, 0]),
    "that group among teams": (
        [(1, "A", "A"), (2, "B", "A"), (3, "C", "G")],
        [("A", "1"), ("G", "2")],
        [1, 1, 2],
    ),
    "punctuation": (INDIVIDUALS, [("A OBrien", "1")], [1, 0, 0, 0]),
    "namesakes": (INDIVIDUALS, [("Sam Lee", "3"), ("Sam Lee", "2")], [0, 2, 1, 0]),
    "blind marking": (INDIVIDUALS, [("Participant", "4"), ("Participant", "1")], [2, 0, 0, 1]),
    "a changed name": (INDIVIDUALS, [("Sam Lee", "2"), ("Di Smith", "4")], [0, 1, 0, 2]),
    "another row's name": (INDIVIDUALS, [("Sam Lee", "2"), ("Di Wu", "1")], [0, 1, 0, 0]),
}


@pytest.mark.parametrize("title", MOODLE_CASES)
def test_moodle_keeps_participants_and_groups_apart(title):
    people, owners, scores = MOODLE_CASES[title]
    grades = [create_grade(name, id, score) for score, (name, id) in enumerate(owners, 1)]
    worksheet = create_worksheet(*people)
    expected = worksheet.format(*(f"{score:.2f}" if score else "" for score in scores))
    assert fill_text(worksheet.replace("{}", ""), "Moodle", *grades) == expected


@pytest.mark.parametrize(
    ("export", "column", "points"),
    [
        (CANVAS.replace("Week 3", "Other").encode(), None, 4),
        (CANVAS.encode(), "Week 4", 4),
        (CANVAS.encode(), None, 0),
        (CANVAS.replace("10.00", '"1,000"').encode(), None, 4),
        (CANVAS.encode("utf-16"), None, 4),
        (b"name,mark\na,1", None, 4),
    ],
    ids=["no column", "unknown column", "zero points", "unclear maximum", "UTF-16", "other CSV"],
)
def test_unusable_export_is_refused(export, column, points):
    with pytest.raises(UsageError):
        fill_gradebook(export, create_grades("Canvas", points=points), column)


def test_command_fills_a_copy(create_download, grade_class, write_file, output_directory):
    export = write_file("export.csv", CANVAS.format("", "", "10"))
    course = write_file("course.toml", "version = 1\nlimits.seconds = 0.5")
    source = create_download(
        {
            "group_1201_5001_a.py": RELU,
            "leesam_1202_5001_a.py": RELU,
            "öbergåsa_1203_5002_a.py": "def ReLU(z):\n    while True: pass",
            "anon_12345_5003_a.py": WRONG_RELU,
        }
    )
    assert (grade_class(source, "--gradebook", export).exit_code, output_directory.exists()) == (
        2,
        False,
    )
    grade_class(source, "--gradebook", export, "--column", "Week 3", "--course", course)
    assert (output_directory / "gradebook.csv").read_text("utf-8") == CANVAS.format(
        "10.00", "10.00", "0.00"
    )
    assert export.read_text("utf-8") == CANVAS.format("", "", "10")
