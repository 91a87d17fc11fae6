"""Copies of a handout are recognized by their content, and graded by their version and code."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sample_handouts import (
    CELLS,
    FUNCTION_STUB,
    OLD_CELLS,
    OTHER_CELLS,
    PLOT,
    SETUP,
    SOLVED_CELLS,
    TOP_LEVEL_STUB,
    create_copy,
    create_sample_catalog,
)
from support import RELU, get_statuses
from udl_grader import Fingerprint, Grader
from udl_grader.analysis.document import Document
from udl_grader.grading.selection import NotRecognizedError

CATALOG = create_sample_catalog()
ZEROS = "np.zeros_like(values)"


@pytest.fixture
def grade_cells(backend, write_file):
    def grade_cells(*cells, heading="Week 1: Thermometers"):
        path = write_file("copy.ipynb", create_copy(cells, heading))
        return get_statuses(Grader(CATALOG, backend).grade(None, [path]))

    return grade_cells


@pytest.mark.parametrize("heading", ["Week 1: Thermometers", "", "My notes"])
@pytest.mark.parametrize("cell_count", [2, 3, 4])
def test_copy_is_recognized_after_any_task(grade_cells, heading, cell_count):
    assert grade_cells(*CELLS[:cell_count], heading=heading) == {
        "week1/rescale": "unattempted",
        "week1/corrected": "unattempted",
    }


def test_copied_helper_does_not_add_its_worksheet(grade_cells):
    assert "week2/blend" not in grade_cells(*CELLS, "def blend(a, b): return (a + b) / 2")


def test_merged_notebooks_have_both_worksheets(grade_cells):
    assert len(grade_cells(*CELLS, *OTHER_CELLS)) == 3


def test_notebook_on_another_topic_is_not_recognized(grade_cells):
    with pytest.raises(NotRecognizedError):
        grade_cells("def rescale(image, size): pass", heading="Resizing photographs. " * 20)


def test_function_name_is_enough_without_other_text(grader, write_file):
    assert grader.grade(None, [write_file("a.ipynb", create_copy([RELU], "Notes"))]).score == 1


@pytest.mark.parametrize(("cells", "expected"), [(OLD_CELLS, "passed"), (CELLS, "failed")])
def test_old_instruction_counts_only_in_the_old_version(grade_cells, cells, expected):
    answer = cells[1].replace(ZEROS, "values / gain")
    assert grade_cells(SETUP, answer, *cells[2:])["week1/rescale"] == expected


def test_answer_that_a_version_came_with_earns_nothing(grade_cells):
    assert grade_cells(*SOLVED_CELLS)["week1/rescale"] == "unattempted"
    own_answer = FUNCTION_STUB.replace(ZEROS, "values * gain")
    assert grade_cells(SETUP, own_answer, *CELLS[2:])["week1/rescale"] == "passed"


def test_fingerprint_survives_a_round_trip_and_has_no_text(write_file):
    fingerprint = CATALOG.handouts[0].fingerprint
    data = fingerprint.to_dict()
    assert Fingerprint.from_dict(data).to_dict() == data
    assert "readings" not in str(data)
    document = Document(write_file("a.ipynb", create_copy(OLD_CELLS)))
    assert CATALOG.recognizer.match_document(document).dates == {"week1": "2024-01-01"}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (FUNCTION_STUB.replace("result", "output"), "unattempted"),
        (FUNCTION_STUB.replace("return", "print('here', gain)\n    return"), "unattempted"),
        (FUNCTION_STUB.replace("return result", "return result\n    return result"), "unattempted"),
        (FUNCTION_STUB.replace(ZEROS, f"{ZEROS} * gain"), "failed"),
        (FUNCTION_STUB.replace("return", "scaled = abs(gain)\n    return"), "failed"),
        (FUNCTION_STUB.replace(ZEROS, "special_functions.cbrt(values**3) * gain"), "passed"),
    ],
)
def test_status_of_a_function_follows_its_code(grade_cells, code, expected):
    setup = SETUP.replace("import scipy.special as special_functions", "")
    assert grade_cells(setup, code, PLOT, TOP_LEVEL_STUB)["week1/rescale"] == expected


GUESS = "corrected = readings + {} * baseline_offset\n"
DISPLAYED_GUESS = GUESS + "print(corrected)\n"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("corrected = 0 * readings", "failed"),
        ("corrected = []\nfor value in readings:\n    raise NotImplementedError", "unattempted"),
        ("adjusted = readings - baseline_offset\nprint(adjusted)", "passed"),
        ("readings - baseline_offset", "passed"),
        ("print('The answer is', readings - baseline_offset)", "passed"),
        ("(corrected := readings - baseline_offset)", "passed"),
        ("adjusted = readings - baseline_offset\ncorrected = 2 * adjusted", "failed"),
        (GUESS.format(-1) + GUESS.format(1), "failed"),
        (DISPLAYED_GUESS.format(-1) + DISPLAYED_GUESS.format(1), "passed"),
        ("".join(map(DISPLAYED_GUESS.format, range(-3, 4))), "failed"),
    ],
)
def test_status_of_top_level_code(grade_cells, cell, expected):
    assert grade_cells(SETUP, FUNCTION_STUB, PLOT, cell)["week1/corrected"] == expected


def rename_locals(cells, index):
    return [re.sub(r"\bresult\b", f"value_{index}", cell) for cell in cells]


def split_cell(cells, index):
    index %= len(cells)
    return [*cells[:index], *re.split(r"\n(?=[a-z#])", cells[index]), *cells[index + 1 :]]


def merge_cells(cells, index):
    index %= len(cells)
    return [*cells[:index], "\n".join(cells[index : index + 2]), *cells[index + 2 :]]


def add_experiment(cells, index):
    experiments = [
        "trial = rescale(readings[:2], 10)\nprint(trial)",
        "for gain in range(3):\n    print(gain, undefined_name)",
        "readings = np.ones(7)\nbaseline_offset = 0",
        "print(rescale(readings, 1))\ndef plot_readings(values, label, color): pass",
    ]
    return [*cells, experiments[index % len(experiments)]]


def remove_plots(cells, index):
    return [re.sub(r"(?m)^plot_readings\(.*", "", cell) for cell in cells]


EDITS = [rename_locals, split_cell, merge_cells, add_experiment, remove_plots]
STATUSES = st.sampled_from(["passed", "failed", "unattempted"])


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    STATUSES, STATUSES, st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 9)), max_size=5)
)
def test_verdicts_survive_edits_that_preserve_meaning(grade_cells, first, second, edits):
    function_value = {"passed": "gain * values", "failed": "gain + values"}.get(first, ZEROS)
    stub_value = "np.zeros_like(readings)"
    values = {"passed": "readings - baseline_offset", "failed": "readings * baseline_offset"}
    cells = [
        SETUP,
        FUNCTION_STUB.replace(ZEROS, function_value),
        PLOT,
        TOP_LEVEL_STUB.replace(stub_value, values.get(second, stub_value)),
    ]
    for edit, index in edits:
        cells = edit(cells, index)
    assert grade_cells(*cells) == {"week1/rescale": first, "week1/corrected": second}
