"""An answer earns credit only for the student's own work, whatever else the submission holds."""

import json

import pytest

from support import RELU, WRONG_RELU, get_statuses
from udl_grader import UsageError, grade

PLUGIN_HEADER = """
import functools
import numpy as np
from udl_grader import *
sheet = Worksheet("w", "W")
"""
DEPENDENT_LIKELIHOOD = "def compute_likelihood(y, p): return bernoulli_distribution(y, p).prod()\n"
BANNING_COURSE = """
version = 1
[assignments.week1]
selection = ["3.1/ReLU"]
banned_imports = ["numpy.maximum"]
[assignments.week2]
selection = ["3.3"]
hidden_details = ["values"]
"""
NUMPY_RELU = "import numpy as np\ndef ReLU(z): return np.maximum(z, 0)\n"


@pytest.fixture
def grade_with_plugin(write_file):
    def grade_with_plugin(plugin, code, selection="w"):
        plugins = [write_file("plugin.py", PLUGIN_HEADER + plugin)]
        return grade(selection, write_file("answer.py", code), plugins=plugins)

    return grade_with_plugin


@pytest.mark.parametrize("body", ["pass", "raise NotImplementedError", "return np.zeros_like(y)"])
def test_stub_helper_is_not_replaced_by_its_reference(grade_exercise, body):
    code = f"def bernoulli_distribution(y, p): {body}\n{DEPENDENT_LIKELIHOOD}"
    likelihood = grade_exercise("5.2/compute_likelihood", code)
    assert likelihood.score == 0


def test_failure_names_the_unattempted_helper(grade_exercise):
    code = f"def bernoulli_distribution(y, p): pass\n{DEPENDENT_LIKELIHOOD}"
    remarks = grade_exercise("5.2/compute_likelihood", code).remarks
    assert [remark.exercise_id for remark in remarks] == ["5.2/bernoulli_distribution"]


@pytest.mark.parametrize("body", ["pass", "return z"])
def test_helper_of_another_worksheet_is_not_replaced(grade_exercise, body):
    code = f"def sigmoid(z): {body}\ndef logistic_sigmoid(z): return sigmoid(z / 10)\n"
    assert grade_exercise("3.activations/logistic_sigmoid", code).status == "failed"


def test_timeouts_do_not_shorten_the_limit_of_other_answers(write_file):
    """The limit is 0.5 s, so a shortened one would be 0.05 s, which `gelu` sleeps past."""
    names = "logistic_sigmoid", "tanh", "leaky_relu", "softplus", "elu"
    code = "import math, time\ndef identity(z):\n    return [z for _ in range(999)][0]\n"
    code += "".join(f"def {name}(z, *a):\n    while True: identity(z)\n" for name in names)
    code += (
        "is_first_call = [True]\n"
        "def gelu(z):\n"
        "    time.sleep(0.4 if is_first_call and is_first_call.pop() else 0)\n"
        "    return identity(z) * (1 + np.vectorize(math.erf)(z / 2**0.5)) / 2\n"
    )
    course = write_file("course.toml", "version = 1\nlimits.seconds = 0.5")
    results = {
        r.id: r for r in grade("3.activations", write_file("a.py", code), course=course).exercises
    }
    assert {results[f"3.activations/{name}"].error_kind for name in names} == {"timeout"}
    assert results["3.activations/gelu"].status == "passed"


@pytest.mark.parametrize(
    ("code", "other_file", "graded_path"),
    [
        ("def ReLU(z): return open('table.json').read()", "table.json", ""),
        ("def ReLU(z): return np.loadtxt('data/' + 'x.txt')", "data/x.txt", ""),
        ("def ReLU(z): return open('TABLE').read()", "TABLE", ""),
        ("import os\ndef ReLU(z): return os.listdir(os.path.dirname(__file__))", "x.bin", ""),
        ("import table\ndef ReLU(z): return table.VALUE", "table.py", "a.py"),
        ("def ReLU(z):\n    from data.table import VALUE", "data/table.py", "a.py"),
    ],
)
def test_seed_covers_what_the_answer_can_read(write_file, tmp_path, code, other_file, graded_path):
    write_file("a.py", code)
    seeds = set()
    for value in 1, 2, 2:
        write_file(other_file, f"VALUE = {value}")
        seeds.add(grade("3.1/ReLU", tmp_path / graded_path).seed)
    assert len(seeds) == 2


def test_seed_covers_comments_only_if_the_code_reads_itself(write_file):
    def count_seeds(code):
        return len({grade("3.1/ReLU", write_file("a.py", f"{code}\n# {n}")).seed for n in range(2)})

    assert count_seeds("def ReLU(z): return open(__file__).read()") == 2
    assert count_seeds(f"import matplotlib.pyplot\n{RELU}") == 1


def test_seed_ignores_files_that_the_answer_cannot_read(write_file, tmp_path):
    write_file("a.py", RELU)
    seed = grade("3.1/ReLU", tmp_path).seed
    write_file("report.html", "<p>")
    assert grade("3.1/ReLU", tmp_path).seed == seed


def test_pasted_expected_values_never_pass(write_file, tmp_path):
    write_file(
        "a.py",
        "import json\nnumber_regions = lambda i, d: json.load(open('t.json')).get(f'{i}, {d}', -1)",
    )
    table = {}
    for _ in range(25):
        write_file("t.json", json.dumps(table))
        (result,) = grade("3.3/number_regions", tmp_path).exercises
        assert result.status == "failed"
        table[result.failure.call.partition("(")[2][:-1]] = float(result.failure.expected)
    assert len(table) > 10


@pytest.mark.parametrize(
    "other", ["print(1)", "def heaviside(z): 1\ndef lin(z): 2", "# udl-grade: 3.4"]
)
def test_other_files_do_not_change_the_declared_assignment(write_file, tmp_path, other):
    write_file("work/a.py", f"# udl-grade: week1\n{NUMPY_RELU}")
    write_file("work/other.py", other)
    report = grade(None, tmp_path / "work", course=write_file("c.toml", BANNING_COURSE))
    assert [(r.id, r.error_kind) for r in report.exercises] == [("3.1/ReLU", "forbidden")]


def test_other_files_do_not_change_the_hidden_details(write_file, tmp_path):
    write_file("work/a.py", f"# udl-grade: 3.1/ReLU\n{WRONG_RELU}")
    write_file("work/other.py", "print(1)")
    assert not grade(
        None, tmp_path / "work", course=write_file("c.toml", BANNING_COURSE)
    ).hidden_details


def test_two_declared_assignments_are_refused(write_file, tmp_path):
    write_file("work/a.py", f"# udl-grade: week1\n{NUMPY_RELU}")
    write_file("work/b.py", "# udl-grade: week2")
    with pytest.raises(UsageError, match=r"week1.*week2"):
        grade(None, tmp_path / "work", course=write_file("c.toml", BANNING_COURSE))


CREDIT_PLUGIN = """
def double(x):
    "Double each entry."
    return 2 * x

def require_entries(result, x):
    if not (is_right := np.isclose(result, 2 * x)).all():
        raise Wrong("An entry is wrong.", credit=is_right.mean())

def check_entries(trial):
    for call, start in zip(trial.results(), (0, 4, 8)):
        require_entries(call.value, start + np.arange(4.0))

def check_type(trial):
    for call in trial.results():
        if call.value.dtype != float:
            raise Wrong("The type is wrong.", credit=0.125)

cases = lambda rng: [Case(start + np.arange(4.0)) for start in (0, 4, 8)]
Exercise(sheet, double, cases, points=8, checks=[{}, check_type])
"""


@pytest.mark.parametrize("check", ["Property(require_entries)", "check_entries"])
@pytest.mark.parametrize(
    ("expression", "expected_score"),
    [
        ("2 * x", 8),
        ("2 * x * ~np.isin(x, [1])", 6),
        ("2 * x * ~np.isin(x, [1, 9, 10, 11])", 2),
        ("2 * x * ~np.isin(x, [1, 2, 9])", 4),
        ("2 * x * (x < 3)", 0),
        ("2 * x * (x != 1) if x[0] < 8 else 1 / 0", 0),
        ("(2 * x * (x != 1)).astype(int)", 1),
    ],
)
def test_partial_credit_is_least_over_all_cases(
    grade_with_plugin, check, expression, expected_score
):
    report = grade_with_plugin(CREDIT_PLUGIN.format(check), f"def double(x): return {expression}")
    assert report.score == expected_score


@pytest.mark.parametrize(("credit", "expected_score"), [("7", 1), ("-1", 0), ("np.nan", 0)])
def test_partial_credit_stays_within_the_points(grade_with_plugin, credit, expected_score):
    plugin = f"def one():\n 'One.'\n return 1\ndef check(trial):\n list(trial.results())\n raise Wrong('No.', credit={credit})\nExercise(sheet, one, checks=[check])"
    assert grade_with_plugin(plugin, "def one(): return 2").score == expected_score


def test_decorated_reference_receives_case_globals(grade_with_plugin):
    plugin = (
        "def scale(x, *, K=1):\n    'Return K * x.'\n    return K * x\n"
        "wrapper = functools.wraps(scale)(lambda *args, **kwargs: scale(*args, **kwargs))\n"
        "Exercise(sheet, wrapper, lambda rng: [Case(2.0, globals={'K': 3})])\n"
    )
    assert grade_with_plugin(plugin, "K = 1\ndef scale(x): return K * x").score == 1


@pytest.mark.parametrize("hook", ["udl_diagnose", "udl_pictures"])
@pytest.mark.parametrize(
    ("options", "body"),
    [
        ("wrapper=True", "return (yield)"),
        ("wrapper=True", "yield; return 'Check the sign.'"),
        ("wrapper=True", "yield; 1 / 0"),
        ("hookwrapper=True", "(yield).force_result(5)"),
        ("", "return 'Check the sign.'"),
        ("", "return Diagnosis(None, 3)"),
        ("", "return Diagnosis('a', 'b', 'line 3')"),
        ("", "raise UsageError('no')"),
        ("", "raise GraderError('no')"),
        ("", "raise SystemExit"),
        (
            "",
            "evidence.wrong.credit = 1; evidence.trial.calls.clear(); evidence.trial.current = None",
        ),
    ],
)
def test_hook_cannot_change_status_or_score(write_file, capsys, hook, options, body):
    from udl_grader.cli import main

    plugin = write_file(
        "p.py", f"{PLUGIN_HEADER}@hookimpl({options})\ndef {hook}(evidence):\n    {body}"
    )
    answer, page = write_file("a.py", WRONG_RELU), plugin.with_name("report.html")
    arguments = ["3.1/ReLU", answer, "--plugin", plugin, "--format=json", f"--report=html={page}"]
    assert main(list(map(str, arguments))) == 1
    (result,) = json.loads(capsys.readouterr().out)["exercises"]
    assert (result["status"], result["score"]) == ("failed", 0)


@pytest.mark.parametrize(
    "body",
    [
        "raise ModuleNotFoundError(\"No module named 'jax'\")",
        "raise ModuleNotFoundError('No module named jax', name='jax')",
        "raise type('timeout', (Exception,), {})",
        "raise OSError(28, 'No space left on device')",
    ],
)
def test_exception_cannot_forge_ungraded_or_timeout(grade_exercise, body):
    relu = grade_exercise("3.1/ReLU", f"def ReLU(z):\n    {body}")
    assert (relu.status, relu.error_kind) == ("failed", "exception")


def test_result_that_breaks_a_check_is_failed(grade_with_plugin):
    plugin = (
        "def word():\n    'A word of three letters.'\n    return 'abc'\n"
        "Exercise(sheet, word, checks=[Property(lambda r: require(len(r) == 3, 'No.'), raw=True)])"
    )
    (result,) = grade_with_plugin(plugin, "def word(): return 3").exercises
    assert (result.status, result.error_kind) == ("failed", "unreadable_result")


def test_check_that_breaks_on_the_reference_is_ungraded(grade_with_plugin):
    plugin = (
        "def one():\n 'One.'\n return 1\nExercise(sheet, one, checks=[Property(lambda r: r.nope)])"
    )
    assert get_statuses(grade_with_plugin(plugin, "def one(): return 1")) == {"w/one": "ungraded"}
