import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import WRONG_RELU, create_notebook
from udl_grader import Diagnosis, Location, Report, Result
from udl_grader.report.model import Failure
from udl_plugins.reporters import classroom50, github, gradescope, junit, markdown

ATTACKS = [
    "::error::x",
    "##[error]x",
    "\r",
    "\n",
    "[[ATTACHMENT|/a]]",
    "\0\x1b\ufffe\ud800",
    "]]>",
    "%0A",
    "```",
    "<b>",
    "|",
]
texts = st.lists(st.sampled_from(ATTACKS) | st.text(max_size=3), max_size=5).map("".join)


def create_report_with_text(text):
    location, failure = Location(text, None, 3, text), Failure(text, text, text, text, text, text)
    return Report(
        [
            Result(
                "3.1/ReLU",
                "",
                "failed",
                0,
                1,
                text,
                [text],
                Diagnosis("a", text),
                location,
                failure,
            )
        ],
        0,
        [],
        [text],
    )


@pytest.fixture(autouse=True, scope="module")
def clear_github_environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GITHUB_STEP_SUMMARY", raising=False)
        yield


@given(texts)
def test_junit_is_valid_whatever_the_student_emits(text):
    xml = junit.render_report(create_report_with_text(text), False)
    (case,) = ElementTree.fromstring(xml.encode()).iter("testcase")
    assert (case.get("classname"), case.get("name"), case[0].tag) == ("3.1", "ReLU", "failure")
    assert "[[ATTACHMENT" not in xml


@given(texts)
def test_nothing_of_the_students_is_a_workflow_command(text):
    log = github.render_report(create_report_with_text(text), False)
    stop, resume, annotation = (
        line for line in re.split("[\r\n]", log) if line.lstrip().startswith("::")
    )
    assert resume == f"::{stop.removeprefix('::stop-commands::')}::"
    assert re.match(r"::error file=[^,:]*,line=3,title=3.1/ReLU failed::", annotation)
    assert "##[" not in log


@given(texts)
def test_the_summary_keeps_the_students_text_as_text(text):
    before, _, after = markdown.render_report(create_report_with_text(text)).partition(
        "\n### `3.1/ReLU`\n\n"
    )
    fence = after[: after.index("text")]
    assert after.count(fence) == 2
    assert "<" not in re.sub(r"\\.", "", before)


def test_an_annotation_is_on_the_students_line_within_a_notebook(grader, write_file):
    path = write_file(
        "a.ipynb", create_notebook("x = '\"source\": ['", "# one\n# two\n" + WRONG_RELU)
    )
    line = re.search(r"line=(\d+)", github.render_report(grader.grade("3.1/ReLU", [path]), False))[
        1
    ]
    assert "def ReLU" in path.read_text().splitlines()[int(line) - 1]


def test_githubs_limits_are_kept():
    report = create_report_with_text("%%%%% " * 800)
    report = report._replace(exercises=report.exercises * 40)
    annotations = re.findall("(?m)^::error .*?::(.*)", github.render_report(report, False))
    assert len(annotations) == 10
    assert max(len(text.replace("%25", "%").replace("%0A", "\n")) for text in annotations) <= 4096
    assert len(markdown.render_report(report).encode()) < 2**20


@pytest.mark.parametrize(("points", "scores"), [(3, [(3, 3), (1, 3)]), (0.5, [(5, 5), (3, 5)])])
def test_classroom50_gets_integers(points, scores):
    results = [
        Result("a/b", "", "passed", points, points),
        Result("a/c", "", "failed", 0.66 * points, points),
    ]
    result = json.loads(classroom50.render_report(Report(results, 0, []), False))
    assert [(test["score"], test["max-score"]) for test in result["tests"]] == scores
    assert type(result["score"]) is int


@pytest.mark.parametrize(("reveal", "visibility"), [("never", "hidden"), ("after_due_date",) * 2])
def test_gradescope_hides_as_the_course_says(reveal, visibility):
    results = [
        Result("a/b", "", "passed", 1, 1, measure=7),
        Result("a/c", "", "passed", 1, 1, hidden=True, measure=9),
    ]
    output = json.loads(gradescope.render_report(Report(results, 0, [], reveal=reveal), False))
    assert [test["visibility"] for test in output["tests"]] == ["visible", visibility]
    assert output["leaderboard"] == [{"name": "a/b", "value": 7}]
