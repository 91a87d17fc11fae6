"""Tests of chapter 6 answers that depend on their surrounding code, which `verify` omits."""

import pytest

from support import get_outcome
from udl_grader import grade
from udl_grader.course.job import GradingOptions
from udl_grader.grading.grader import Grader
from udl_grader.registry.catalog import load_catalog
from udl_grader.report.pictures import Plot

DESCENT_TEMPLATE = """
def compute_gradient(x, y, phi):
    errors = model(phi, x) - y
    return 2 * np.array([[errors.sum()], [errors @ x]])

def line_search(data, model, phi, direction):
    alphas = np.linspace(1e-5, 0.1, 401)
    ends = [phi {sign} alpha * direction for alpha in alphas]
    return alphas[np.argmin([np.sum((p[0] + p[1] * data[0] - data[1]) ** 2) for p in ends])]

def gradient_descent_step(phi, data, model):
    slope = compute_gradient(*data, phi)
    return phi - line_search(data, model, phi, {direction_sign}slope) * slope
"""
STOCHASTIC_STEP_TEMPLATE = """
def compute_gradient(x, y, phi):
    return "the answer to notebook 6.2"

def stochastic_gradient_descent_step(phi, data, alpha, size{extra_parameters}):
    x, y = data[:, np.random.choice(data.shape[1], size, replace={replace})]
    return phi - alpha {decay} * compute_gradient(x, y, phi)
"""
MOMENTUM_LOOP_TEMPLATE = """
alpha = 0.6
beta = 0.6
n_steps, batch_size = 81, 5
m = np.zeros((2, 1))
phi_all = np.zeros((2, n_steps + 1))
phi_all[:, 0] = {start}
for t in range(n_steps):
    x, y = data[:, np.random.permutation(data.shape[1])[:batch_size]]
    m = beta * m + (1 - beta) * compute_gradient(x, y, phi_all[:, [t]] - {look_ahead} * m)
    phi_all[:, [t + 1]] = phi_all[:, [t]] - alpha * m
"""
LINE_SEARCH_CODE = """
def line_search(f, thresh=1e-4, max_iter=10, draw_flag=False):
    a, b, c, d = 0, 0.33, 0.66, 1.0
    for _ in range(max_iter):
        if abs(c - b) <= thresh:
            break
        fa, fb, fc, fd = f(a), f(b), f(c), f(d)
        if fa < min(fb, fc, fd):
            b, c, d = b / 2, c / 2, d / 2
            continue
        if fb < fc:
            d = c
        else:
            a = b
        b, c = a + (d - a) / 3, d - (d - a) / 3
    return (b + c) / 2
"""
ADAM_TEMPLATE = """
def adam(start, n, alpha, beta, gamma, epsilon):
    path, m, v = [start[:, 0]], 0, 0
    for t in range(1, n + 1):
        g = get_loss_gradient(*path[-1])
        m, v = m + (1 - beta) * (g - m), v + (1 - gamma) * (g * g - v)
        path.append(path[-1] - alpha * {factor} * m / np.sqrt(v))
    return np.transpose(path)
"""


@pytest.fixture
def grade_code(tmp_path):
    def grade_selection(selection, code):
        """Return the results of `code` on `selection`, by exercise name."""
        path = tmp_path / "answers.py"
        path.write_text(f"# udl-grade: {selection}\n{code}")
        return {r.id.partition("/")[2]: r for r in grade(selection, path).exercises}

    return grade_selection


@pytest.mark.parametrize(
    ("sign", "direction_sign", "status"),
    [("-", "", "passed"), ("+", "-", "passed"), ("+", "", "failed")],
)
def test_descent_step_uses_the_submitted_line_search(grade_code, sign, direction_sign, status):
    code = DESCENT_TEMPLATE.format(sign=sign, direction_sign=direction_sign)
    assert grade_code("6.2", code)["gradient_descent_step"].status == status


@pytest.mark.parametrize(
    ("extra_parameters", "decay", "replace"),
    [("", "", True), (", t, M, beta", "* beta ** (t // M)", False)],
)
def test_stochastic_step_accepts_replacement_and_schedule_parameters(
    grade_code, extra_parameters, decay, replace
):
    code = STOCHASTIC_STEP_TEMPLATE.format(
        extra_parameters=extra_parameters, decay=decay, replace=replace
    )
    result = grade_code("6.3", code)["stochastic_gradient_descent_step"]
    assert (result.status, bool(result.remarks)) == ("passed", replace)


@pytest.mark.parametrize(
    ("look_ahead", "status"), [("alpha * beta", "passed"), ("alpha", "passed"), ("beta", "failed")]
)
def test_each_momentum_loop_is_compared_from_its_own_start(grade_code, look_ahead, status):
    momentum_loop = MOMENTUM_LOOP_TEMPLATE.format(start=(1, 9), look_ahead=0)
    nesterov_loop = MOMENTUM_LOOP_TEMPLATE.format(start=(-2, 12), look_ahead=look_ahead)
    results = grade_code("6.4", momentum_loop + nesterov_loop)
    assert results["momentum_path"].status == "passed"
    assert results["nesterov_path"].status == status


@pytest.mark.parametrize(
    ("old_code", "new_code", "diagnosis_name"),
    [
        ("continue", "pass", None),
        ("fb < fc", "b < c", "wrong_rule"),
        ("min(fb, fc, fd)", "fd", "wrong_rule"),
        ("a = b\n", "a = c\n", "wrong_end"),
        ("a + (d - a) / 3", "a * (d - a) / 3", "wrong_thirds"),
        ("d - (d - a) / 3", "a + (d - a) * 0.9", "wrong_thirds"),
        ("b / 2, c / 2, d / 2", "b * 2, c * 2, d * 2", "not_halved"),
        ("<= thresh", "<= 0.2", "stops_early"),
        ("(b + c) / 2", "1", "wrong_result"),
    ],
)
def test_line_search_diagnosis_names_the_first_wrong_step(
    grade_code, old_code, new_code, diagnosis_name
):
    result = grade_code("6.1", LINE_SEARCH_CODE.replace(old_code, new_code))["line_search"]
    assert result.status == ("failed" if diagnosis_name else "passed")
    assert (result.diagnosis and result.diagnosis.name) == diagnosis_name


def test_uphill_search_is_diagnosed_with_a_scaled_step(grade_code):
    code = DESCENT_TEMPLATE.format(sign="+", direction_sign="").replace("1e-5", "0.0495 / 4096")
    code = code.replace("phi - line", "phi - 300 * line").replace("line_search", "best_alpha")
    result = grade_code("6.2", code)["gradient_descent_step"]
    assert result.diagnosis.name == "searches_uphill"


@pytest.mark.parametrize(
    ("factor", "is_diagnosed"),
    [
        ("(1 - gamma**3) ** 0.5 / (1 - beta**3)", True),
        ("3 * (1 - gamma**t) ** 0.5 / (1 - beta**t)", False),
    ],
)
def test_wrong_bias_correction_is_distinguished_from_wrong_learning_rate(
    grade_code, factor, is_diagnosed
):
    result = grade_code("6.5", ADAM_TEMPLATE.format(factor=factor))["adam"]
    assert result.status == "failed"
    assert (get_outcome(result) == "wrong_correction") == is_diagnosed


@pytest.mark.parametrize(
    ("sheet", "code", "picture_count"),
    [
        ("6.4", MOMENTUM_LOOP_TEMPLATE.format(start=(-1.5, 6.5), look_ahead=1) * 2, 2),
        ("6.4", MOMENTUM_LOOP_TEMPLATE.format(start=(1, 9), look_ahead=1) * 2, 0),
        ("6.5", ADAM_TEMPLATE.format(factor=1), 1),
        ("9.2", "def grad_path_typical_lr(start): return grad_descent(start, 100, 0.04)", 1),
    ],
    ids=["6.4", "6.4 from another start", "6.5", "9.2"],
)
def test_wrong_path_gets_a_contour_plot(backend, write_file, sheet, code, picture_count):
    path = write_file("answers.py", f"# udl-grade: {sheet}\n{code}")
    report = Grader(load_catalog(), backend, options=GradingOptions(include_pictures=True)).grade(
        sheet, [path]
    )
    pictures = [picture for result in report.exercises for picture in result.pictures]
    contour_plots = [
        picture for picture in pictures if isinstance(picture, Plot) and picture.contours
    ]
    assert len(contour_plots) == picture_count
