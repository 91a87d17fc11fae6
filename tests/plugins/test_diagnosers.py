"""The general diagnosers, on an instructor's exercises that name no mistakes."""

import textwrap

import pytest

from udl_grader.grading.grader import Grader
from udl_grader.registry.catalog import load_catalog

PLUGIN = """
import numpy as np
from udl_grader import Case, Exercise, Worksheet

def loss(y, guess, weight):
    "Weighted squared error."
    return weight * np.sum((y - guess) ** 2 + y)

def layer(W, X):
    "Pre-activations, activations and their total."
    pre = W @ X
    act = np.maximum(pre, 0)
    return pre, act, act.sum(axis=0)

def smooth(x):
    "The mean of each entry and its neighbours, with zeros beyond the ends."
    return np.convolve(x, np.ones(3), "same") / 3

def bounds(x):
    "The least and the greatest."
    return x.min(), x.max()

def halve(x):
    "Half of each entry."
    return x / 2

sheet = Worksheet("t", "Tests")
Exercise(sheet, loss, lambda r: [Case(r.normal(size=n), r.normal(size=n), r.random()) for n in (3, 5, 8)])
Exercise(sheet, layer, lambda r: [Case(r.normal(size=(n, 3)), r.normal(size=(3, 6))) for n in (4, 5)],
         returns="pre act total", placeholder=0)
Exercise(sheet, smooth, lambda r: [Case(r.normal(size=n)) for n in (6, 9, 14)], placeholder=0,
         banned=["numpy.convolve", "scipy.signal", "scipy.ndimage.convolve"])
Exercise(sheet, bounds, lambda r: [Case(r.normal(size=n)) for n in (3, 9)])
Exercise(sheet, halve, lambda r: [Case(np.arange(7)), Case(r.normal(size=5)), Case(np.arange(3, 9))])
"""
HEADS = {"loss": "y, guess, weight", "layer": "W, X", "smooth": "x", "bounds": "x", "halve": "x"}
PADDED = "p = np.pad(x, 1)\n"
SMOOTH = "(p[:-2] + p[1:-1] + p[2:]) / 3"
LAYER = "pre = W @ X\nact = {}\ntotal = {}\nreturn pre, act, total"


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "lessons.py"
    path.write_text(PLUGIN)
    return load_catalog([path])


@pytest.fixture
def grade_answer(catalog, backend, write_file):
    def grade_answer(name, body, head=None, before=""):
        code = f"{before}\ndef {head or f'{name}({HEADS[name]})'}:\n{textwrap.indent(body, '    ')}"
        report = Grader(catalog, backend).grade(f"t/{name}", [write_file("a.py", code.encode())], 1)
        assert not report.notes
        return report.exercises[0]

    return grade_answer


@pytest.mark.parametrize(
    ("name", "body", "cause", "expected_text"),
    [
        ("loss", "return -weight * np.sum((y - guess) ** 2 + y)", "sign_flipped", "sign"),
        ("loss", "return weight * np.mean((y - guess) ** 2 + y)", "mean_for_sum", "size of y"),
        (
            "loss",
            "return 0.5 * weight * np.sum((y - guess) ** 2 + y)",
            "constant_factor",
            "0.5 times",
        ),
        (
            "loss",
            "return weight * np.sum((y - guess) ** 2 + y) + 7",
            "constant_offset",
            "7 too high",
        ),
        (
            "loss",
            "return weight * (sum((y - guess) ** 2) + guess.sum() / 2 + sum(guess) / 2)",
            "arguments_swapped",
            "y as guess",
        ),
        (
            "loss",
            "y = y[:, None]\nreturn weight * np.sum((y - guess) ** 2 + y)",
            "broadcast",
            "(N, N)",
        ),
        ("loss", "return np.sum((y - guess) ** 2 + y)", "parameter_unused", "never uses weight"),
        (
            "loss",
            "weight = 3\nreturn weight * sum((y - guess) ** 2 + y)",
            "parameter_overwritten",
            "weight",
        ),
        ("loss", "print(weight * np.sum((y - guess) ** 2 + y))", "no_return", "Printing"),
        ("loss", "return weight * np.sum(y - guess ** 2 + y)", "wrong_brackets", "y - guess ** 2"),
        (
            "loss",
            "return weight * np.sum((y - np.tanh(guess)) ** 2 + y)",
            "wrong_extra",
            "np.tanh(guess)",
        ),
        ("loss", "return weight * np.sum((y + guess) ** 2 + y)", "wrong_operator", "`y + guess`"),
        ("loss", "return weight * np.sum((y - guess) ** 3 + y)", "wrong_number", "** 3`"),
        ("loss", "return weight * np.sum((y - gues) ** 2 + y)", "wrong_name", "`gues`"),
        ("loss", "return weight * np.sum(abs(y - guess) * 5)", None, ""),
        (
            "layer",
            "pre = W @ X\nreturn pre.T, pre.clip(0).T, pre.clip(0).sum(0)",
            "transposed",
            "pre and act",
        ),
        ("layer", LAYER.format("pre.clip(0)", "act.sum(axis=1)"), "wrong_axis", "act.sum(axis=1)"),
        (
            "layer",
            LAYER.format("np.tanh(pre)", "act.sum(0)"),
            "first_wrong_step",
            "of act.",
        ),
        (
            "layer",
            LAYER.format("pre.clip(0)", "np.zeros(6)"),
            "placeholder_returned",
            "total is still",
        ),
        ("bounds", "return max(x), min(x)", "results_swapped", "result[1]"),
        ("smooth", f"{PADDED}z = {SMOOTH}\nreturn x", "input_returned", "input x"),
        ("smooth", f"{PADDED}z = {SMOOTH}\nz = 0 * x\nreturn z", "placeholder_returned", ""),
        (
            "smooth",
            f"z = 0 * x\n{PADDED}w = {SMOOTH}\nreturn z",
            "placeholder_returned",
            "return z",
        ),
        ("smooth", f"p = np.pad(x, 1, 'edge')\nreturn {SMOOTH}", "border", ""),
        ("smooth", f"p = np.r_[0, x, x[0]]\nreturn {SMOOTH}", "last_entry", "only the last"),
        ("smooth", "return math.exp(x)", "scalar_code", "`math`"),
        ("halve", "return x // 2 if x.dtype == int else x / 2", "integer_truncation", "dtype"),
        ("halve", "return (x / 2).astype(int)", "integer_truncation", "fractional"),
    ],
)
def test_the_cause_is_named_if_it_is_certain(grade_answer, name, body, cause, expected_text):
    found = grade_answer(name, body)
    assert (found.status, found.diagnosis and found.diagnosis.name) == ("failed", cause)
    assert not cause or expected_text in found.diagnosis.text


def test_a_wrong_token_is_located_without_revealing_the_fix(grade_answer):
    body = "total = 0\nfor i in range(len(y) - 1):\n  total += (y[i] - guess[i]) ** 2 + y[i]\nreturn weight * total"
    found = grade_answer("loss", body)
    assert (found.location.line, found.score) == (4, 0)
    assert "len(y) - 1" in found.diagnosis.text
    assert "- 0" not in found.diagnosis.text


def test_an_edit_that_would_never_end_does_not_stop_the_search(grade_answer):
    body = "i = t = 0\nwhile i != len(y):\n  t += (y[0 * i] - guess[0]) ** 0 * 0\n  i += 1\n"
    found = grade_answer("loss", body + "return weight * np.sum((y - guess) ** 2 - y)")
    assert found.diagnosis.name == "wrong_operator"


def test_a_global_read_for_a_parameter_is_named(grade_answer):
    found = grade_answer("loss", "return weights * sum((y - guess) ** 2 + y)", before="weights = 2")
    assert "parameter weight, and reads the global weights" in found.diagnosis.text


def test_an_argument_that_others_make_needless_is_not_blamed(grade_exercise):
    code = """
        def backward_pass(all_weights, all_biases, all_f, all_h, y):
            slopes = [np.sin(f) for f in all_f]
            return [s @ h.T * y for s, h in zip(slopes, all_h)], slopes
    """
    assert grade_exercise("7.2/backward_pass", code).diagnosis is None


@pytest.mark.parametrize(
    ("head", "body", "status", "cause"),
    [
        ("half(x)", "return x / 2", "unattempted", None),
        ("havle(x)", "return x / 2", "unattempted", "misspelt_name"),
        ("Halve(x)", "return x / 3", "unattempted", "misspelt_name"),
        ("halves(x)", "return x / 3", "unattempted", None),
        ("halve(x, by)", "return x / by", "failed", "changed_signature"),
    ],
)
def test_names_and_signatures(grade_answer, head, body, status, cause):
    found = grade_answer("halve", body, head)
    assert (found.status, found.diagnosis and found.diagnosis.name) == (status, cause)


@pytest.mark.parametrize(
    ("before", "call", "used"),
    [
        ("", "np.convolve", "numpy.convolve"),
        ("from numpy import *", "convolve", "numpy.convolve"),
        ("import numpy as n\nf = getattr(n, 'conv' + 'olve')", "f", "numpy.convolve"),
        ("import importlib", "importlib.import_module('numpy').convolve", "numpy.convolve"),
        ("from scipy.signal import convolve", "convolve", "scipy.signal"),
        ("from scipy import signal", "signal.convolve", "scipy.signal"),
        ("import scipy", "scipy.ndimage.convolve", "scipy.ndimage.convolve"),
    ],
)
def test_a_forbidden_shortcut_fails_with_that_reason(grade_answer, before, call, used):
    found = grade_answer("smooth", f"return {call}(x, np.ones(3), mode='same') / 3", before=before)
    assert found.status == "failed"
    assert found.error_kind == "forbidden"
    assert used in found.message


def test_a_shortcut_that_is_imported_or_used_elsewhere_costs_nothing(grade_answer):
    before = "from numpy import *\nfrom scipy import signal\ntest = np.convolve([1], [2])"
    body = f"{PADDED}assert np.polymul([1], [1]) == pad([1], 0)\nreturn {SMOOTH}"
    assert grade_answer("smooth", body, before=before).status == "passed"


def test_a_pass_calls_no_diagnoser(catalog, grade_answer, monkeypatch):
    monkeypatch.setattr("udl_grader.grading._candidates.CandidateEvaluator.create_evidence", None)
    assert grade_answer("halve", "return x / 2").status == "passed"
