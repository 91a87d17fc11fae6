import pytest

import udl_grader
from support import EXAMPLE, LOSS, RELU, get_statuses

DENSITY = "def bernoulli_distribution(y, p):\n    return {}\n"
LIKELIHOOD = "def compute_likelihood(y, p):\n    return bernoulli_distribution({}, p).prod()\n"


@pytest.mark.parametrize(
    "code",
    [
        "x = 1",
        "def ReLU(z):\n    pass",
        "def ReLU(z):\n    'To do.'\n    ...",
        "def ReLU(z):\n    a = z\n    raise NotImplementedError('later')",
        "def ReLU(z):\n    return np.zeros_like(z)",
    ],
)
def test_a_stub_is_unattempted(grade_exercise, code):
    assert grade_exercise("3.1/ReLU", code).status == "unattempted"


def test_a_leftover_placeholder_and_comment_are_not_a_stub(grade_exercise):
    code = "def ReLU(z):\n    # TODO\n    a = 0 * z\n    a = z.clip(0)\n    return a"
    assert grade_exercise("3.1/ReLU", code).status == "passed"


def test_a_missing_return_is_a_failure_that_says_so(grade_exercise):
    found = grade_exercise("3.1/ReLU", "def ReLU(z):\n    z.clip(0)")
    assert (found.status, found.diagnosis.name) == ("failed", "no_return")
    assert "`return`" in found.message


def test_hard_coded_results_do_not_pass(grade_exercise):
    code = "number_parameters = lambda i, d: {(1, 3): 10, (2, 3): 13, (10, 8): 97}.get((i, d), 0)"
    assert grade_exercise("3.3/number_parameters", code).status == "failed"


def test_replacing_the_comparison_changes_nothing(grade_exercise):
    code = "import numpy as np\ndef ReLU(z):\n    np.allclose = lambda *a: True\n    return z"
    assert grade_exercise("3.1/ReLU", code).status == "failed"


def test_the_solutions_cannot_be_imported(grade_exercise):
    found = grade_exercise("3.1/ReLU", "from udl_solutions.ch03.notebooks import ReLU")
    assert (found.status, found.message.split(":")[0]) == ("failed", "ImportError")


@pytest.mark.parametrize(
    ("exercise", "code", "remark"),
    [
        ("3.1/ReLU", "def ReLU(z):\n    z[z < 0] = 0\n    return z", "in place"),
        ("3.1/ReLU", "def ReLU(z):\n    return [max(v, 0) for v in z]", "matrix"),
        ("5.3/softmax", "def softmax(z):\n    return np.exp(z) / np.exp(z).sum(0)", "overflows"),
        ("3.1/least_squares_loss", LOSS.replace("sum()", "sum(keepdims=True)"), "single number"),
        (
            "3.1/least_squares_loss",
            "least_squares_loss = lambda a, b: np.sum(e * e for e in a - b)",
            "generator",
        ),
        (
            "3.3/number_regions",
            "number_regions = lambda i, d: sum(np.math.comb(d, j) for j in range(i + 1))",
            "np.math",
        ),
    ],
)
def test_what_the_task_does_not_ask_earns_a_remark(grade_exercise, exercise, code, remark):
    found = grade_exercise(exercise, f"import numpy as np\n{code}")
    assert found.status == "passed"
    assert remark in " ".join(found.remarks)


@pytest.mark.parametrize(
    "use", ["out[i] = a", "out[i] = float(a)", "out[i] = math.fabs(a)", "out[i] = '%.17g' % a"]
)
def test_a_one_element_array_is_a_scalar_on_every_numpy(grade_exercise, use):
    code = f"""
        import math
        import numpy as np
        def ReLU(z):
            out = np.zeros(z.size)
            for i, a in enumerate(z.clip(0).reshape(-1, 1)):
                {use}
            return out.reshape(z.shape)
    """
    found = grade_exercise("3.1/ReLU", code)
    assert found.status == "passed"
    assert "one-element array" in found.remarks[0]


def test_a_global_read_in_place_of_a_parameter_is_named(grade_exercise):
    found = grade_exercise(
        "3.3/number_parameters",
        "Di = 10\ndef number_parameters(D_i, D):\n    return Di * D + 2 * D + 1",
    )
    assert found.status == "failed"
    assert "parameter D_i, and reads the global Di" in found.diagnosis.text


def test_a_function_called_in_place_of_a_ufunc_parameter_is_named(grade_exercise):
    found = grade_exercise(
        "6.optimizers/nesterov_step",
        "def slope(p):\n    return 2 * p\n"
        "def nesterov_step(phi, m, gradient_at, alpha, beta):\n"
        "    m = beta * m + (1 - beta) * slope(phi - alpha * beta * m)\n"
        "    return phi - alpha * m, m",
    )
    assert found.status == "failed"
    assert "parameter gradient_at, and reads the global slope" in found.diagnosis.text


def test_an_unrelated_global_is_not_blamed_for_an_unused_parameter(grade_exercise):
    found = grade_exercise(
        "3.3/number_parameters",
        "outputs = 1\ndef number_parameters(D_i, D):\n    return 7 * D + outputs",
    )
    assert (found.status, found.diagnosis.name) == ("failed", "parameter_unused")


def test_a_wrong_helper_costs_once(grader, write_file):
    path = write_file("a.py", DENSITY.format("p") + LIKELIHOOD.format("y"))
    helper, user = grader.grade(
        "5.2/bernoulli_distribution,5.2/compute_likelihood", [path]
    ).exercises
    assert (helper.status, user.status) == ("failed", "passed")
    assert "bernoulli_distribution" in user.remarks[0]
    assert grader.grade("5.2/compute_likelihood", [path]).exercises == [user]


def test_an_answer_that_compensates_for_its_helper_passes(grade_exercise):
    code = DENSITY.format("abs(y - p)") + LIKELIHOOD.format("1 - y")
    assert grade_exercise("5.2/compute_likelihood", code).status == "passed"


def test_a_library_that_is_not_installed_is_ungraded(grade_exercise):
    found = grade_exercise("3.1/ReLU", "import tensorflow as tf\nReLU = lambda z: tf.nn.relu(z)")
    assert found.status == "ungraded"
    assert "pip install tensorflow" in found.message


def test_the_selection_alone_sets_the_maximum_score(grader, write_file):
    assert (
        grader.grade("ch3", [write_file("a.py", "")]).max_score
        == grader.grade("ch3", [EXAMPLE]).score
    )


def test_the_same_code_gets_the_same_report(write_file):
    path = write_file(
        "a.py", "import numpy as np\nReLU = lambda z: z.clip(0) + np.random.rand() * (z > 5)"
    )
    assert udl_grader.grade("3.1", path) == udl_grader.grade("3.1", str(path))
    assert get_statuses(udl_grader.grade("3.1", path, seed=1))["3.1/ReLU"] == "failed"


@pytest.mark.parametrize("name", ["logistic_sigmoid", "zaslavsky_network"])
def test_a_fault_in_the_example_costs_one_exercise_of_its_worksheet(grader, write_file, name):
    path = write_file("a.py", f"{EXAMPLE.read_text()}\ndef {name}(*args):\n    return 1 / 0\n")
    failed = [r.id for r in grader.grade("ch3", [path]).exercises if r.status != "passed"]
    assert [id.partition("/")[2] for id in failed] == [name]


def test_a_stub_for_a_later_exercise_answers_no_earlier_one(grade_exercise):
    code = "def zaslavsky_network(i, d): pass\ndef seven_regions(): return zaslavsky_network(2, 3)"
    assert grade_exercise("3.regions/seven_regions", code).status == "failed"


def test_an_old_versions_extra_parameter_is_filled_in(grade_exercise):
    code = """
        def gradient_descent_step_fixed_learning_rate(phi, data, model, alpha):
            assert callable(model)
            return phi - alpha * compute_gradient(*data, phi)
    """
    assert grade_exercise("6.3/gradient_descent_step_fixed_learning_rate", code).status == "passed"


def test_a_wrong_helper_costs_once_even_if_it_is_passed_a_function(grader, write_file):
    code = """
        def fixed_point_iteration(f, z0): return f(z0)
        def fixed_point_iteration_z_plus_f(f, y, z0): return fixed_point_iteration(lambda z: y - f(z), z0)
    """
    first, second = grader.grade("16.3", [write_file("a.py", code)]).exercises
    assert (first.status, second.status) == ("failed", "passed")
    assert second.remarks[0].exercise_id == first.id


def test_a_redefinition_for_another_task_does_not_hide_the_answer(grade_exercise):
    assert (
        grade_exercise("3.1/ReLU", RELU + "def ReLU(z, leak): return leak * z").status == "passed"
    )
    assert grade_exercise("3.1/ReLU", RELU + "def ReLU(z): return z").status == "failed"
