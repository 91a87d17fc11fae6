"""Properties that every exercise of the book must have."""

from collections import Counter
from importlib.util import find_spec

import pytest

from support import EXAMPLE, ROOT
from udl_exercises import CHAPTERS
from udl_exercises.handouts import HANDOUTS
from udl_grader.authoring import starter
from udl_grader.authoring.verification import find_problems
from udl_grader.registry.catalog import load_catalog

EXERCISES = load_catalog().select_exercises("all")


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.id)
def test_every_exercise_verifies_and_has_hints_and_mistakes(grader, exercise):
    for package in exercise.requires:
        pytest.importorskip(package)
    assert find_problems(grader, exercise, seed_count=3) == []
    assert exercise.hints
    assert exercise.mistakes


@pytest.mark.parametrize(
    "path", [EXAMPLE, *sorted(ROOT.glob("tests/answers/*.py"))], ids=lambda p: p.name
)
@pytest.mark.parametrize("seed", range(3))
def test_independently_written_answers_pass(grader, path, seed):
    ungradable_ids = {
        exercise.id for exercise in EXERCISES if not all(map(find_spec, exercise.requires))
    }
    results = grader.grade(None, [path], seed).exercises
    assert results
    assert {result.id: result.status for result in results} == {
        result.id: "ungraded" if result.id in ungradable_ids else "passed" for result in results
    }


@pytest.mark.parametrize("selection", ["all", *(f"ch{n}" for n in CHAPTERS)])
@pytest.mark.parametrize(
    "render_starter", [starter.create_python_starter, starter.create_notebook_starter]
)
def test_starter_defines_every_exercise_once_as_unattempted(
    grader, write_file, selection, render_starter
):
    exercises = load_catalog().select_exercises(selection)
    report = grader.grade(
        None, [write_file("starter", render_starter(selection, exercises).encode())]
    )
    assert {result.status for result in report.exercises} == {"unattempted"}
    assert len({result.location for result in report.exercises} - {None}) == len(exercises)


def test_every_function_that_a_notebook_asks_for_is_an_exercise():
    names = {f"{e.worksheet.id}/{name}" for e in EXERCISES for name in (e.name, *e.aliases)}
    handouts = [h for h in HANDOUTS if int(h.worksheet.split(".")[0]) in CHAPTERS]
    assert {f"{h.worksheet}/{name}" for h in handouts for name in h.answers.split()} <= names


def test_additional_exercise_names_are_unique_and_not_in_any_handout():
    handout_names = {name for h in HANDOUTS for name in f"{h.answers} {h.provides}".split()}
    name_counts = Counter(e.name for e in EXERCISES if not e.worksheet.id[-1].isdigit())
    assert [name for name, count in name_counts.items() if count > 1 or name in handout_names] == []


@pytest.mark.parametrize("chapter", range(1, 22))
def test_each_chapter_has_five_exercises_including_three_additional_ones(chapter):
    exercises = load_catalog().select_exercises(f"ch{chapter}")
    assert len(exercises) >= 5
    assert len([e for e in exercises if not (e.worksheet.id[-1].isdigit() or e.requires)]) >= 3
