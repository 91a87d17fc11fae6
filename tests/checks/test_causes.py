import numpy as np
import pytest

from udl_grader import Case, Close, Either, Exercise, Flaw, Flaws, Property, Worksheet, require
from udl_grader.checks.in_process import check_function


def line(x, slope=2, offset=1, power=1):
    return slope * x**power + offset


def check_answer(answer, *checks):
    def reference(x):
        """A line."""
        return line(x)

    exercise = Exercise(Worksheet("a", "A"), reference, generate_arrays, checks=checks)
    return check_function(exercise, answer, 0)


def generate_arrays(rng):
    return [Case(np.array([0.0, 1.0])), Case(np.array([2.0, 3.0, 5.0]))]


def generate_numbers(rng):
    return [Case(2.0), Case(3.0)]


def is_positive(result, x):
    require(result.min() > 0, "It is not positive.", "negative", "It dips.")


FLAWS = [
    Flaw("slope", "The slope.", {"slope": 0}, {"slope": 3}),
    Flaw("offset", "The offset.", {"offset": 0}),
    Flaw("power", "The power.", {"power": 2}),
    Flaw("falling", "It falls.", {"slope": -2}),
]


@pytest.mark.parametrize(
    ("switches", "most", "named"),
    [
        ({"slope": 3}, 2, "slope"),
        ({"slope": 3, "offset": 0}, 2, "slope+offset"),
        ({"slope": 3, "power": 2}, 2, "slope+power"),
        ({"slope": 3, "offset": 0, "power": 2}, 2, ""),
        ({"slope": 3, "offset": 0, "power": 2}, 3, "slope+offset+power"),
        ({"slope": 4}, 3, ""),
        ({"slope": 0, "offset": 0}, 2, ""),
    ],
)
def test_the_fewest_flaws_that_fit_every_call_are_named(switches, most, named):
    wrong = check_answer(lambda x: line(x, **switches), Close(cause=Flaws(line, FLAWS, most))).wrong
    assert wrong.mistake == named
    assert wrong.why == " ".join(f"The {name}." for name in named.split("+") if name)


def test_a_flaw_as_a_mistake_has_its_name_text_and_first_form():
    mistake = FLAWS[0].mistake(line)
    assert (mistake.__name__, mistake.__doc__, mistake(5)) == ("slope", "The slope.", 1)


@pytest.mark.parametrize(
    ("cause", "found"),
    [
        (lambda trial: "named", ("named", "")),
        (lambda trial: ("named", "Why."), ("named", "Why.")),
        (lambda trial: None, ("negative", "It dips.")),
        (lambda trial: require(False, "Unreadable."), ("negative", "It dips.")),
        (lambda trial: list(trial.results()) and "named", ("named", "")),
    ],
)
def test_a_cause_changes_only_the_explanation(cause, found):
    assert check_answer(line, Property(is_positive, cause=cause)).status == "passed"
    verdict = check_answer(np.negative, Property(is_positive, cause=cause))
    assert (verdict.wrong.mistake, verdict.wrong.why) == found
    assert str(verdict.wrong) == "It is not positive."
    assert verdict.trial.current is verdict.trial.calls[0]


@pytest.mark.parametrize(
    ("answer", "status", "remarks", "judged_on"),
    [
        (line, "passed", [], np.ndarray),
        (lambda x: line(float(x)), "passed", ["Numbers only."], float),
        (np.negative, "failed", [], np.ndarray),
        (lambda x: -float(x), "failed", [], float),
        (lambda x: x.missing, "failed", [], np.ndarray),
    ],
)
def test_either_reports_on_the_cases_that_the_answer_takes(answer, status, remarks, judged_on):
    verdict = check_answer(answer, Either(Close(), Close(generate_numbers), "Numbers only."))
    assert (verdict.status, verdict.trial.remarks) == (status, remarks)
    assert [type(call.case.args[0]) for call in verdict.trial.calls] == [judged_on] * 2


def test_either_keeps_the_calls_that_its_checks_share():
    either = Either(Close(), Property(is_positive))
    passed, failed = check_answer(np.exp, either), check_answer(np.negative, either)
    assert (passed.status, len(passed.trial.calls)) == ("passed", 2)
    assert failed.wrong.comparison
    assert len(failed.trial.calls) == 2
