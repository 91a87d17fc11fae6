"""Tests of chapter 6: unusual right answers pass, and nearly right wrong answers fail."""

import pytest

from support import get_outcome

SEARCH_TEMPLATE = """
def line_search(f, thresh, max_iter, draw_flag):
    a, b, c, d = 0, 1 / 3, 2 / 3, 1
    for _ in range(max_iter):
        if abs(c - b) <= thresh:
            break
        if f(a) < min(f(b), f(c), f(d)):
            b, c, d = (a + b) / 2, (a + c) / 2, (a + d) / 2
            continue
        if f(b) < f(c):
            d = c
            b, c = {left_points}
        {keyword} f(c) <= f(b):
            a = b
            b, c = {right_points}
    return {result}
"""
THIRDS = "a + (d - a) / 3, d - (d - a) / 3"
ROUNDED_THIRDS = "a + 0.33 * (d - a), a + 0.67 * (d - a)"
SEARCH_DEFAULTS = {
    "left_points": THIRDS,
    "right_points": THIRDS,
    "keyword": "elif",
    "result": "(b + c) / 2",
}
GLOBAL_DATA_CODE = """
data = np.ones((2, 12))
def compute_loss(x, y, model, phi):
    return np.sum((model(phi, data[0]) - data[1]) ** 2)
def compute_gradient(x, y, phi):
    errors = phi[0] + phi[1] * data[0] - data[1]
    return 2 * np.array([[errors.sum()], [errors @ data[0]]])
def gradient_descent_step(phi, points, model):
    gradient = compute_gradient(*points, phi)
    ends = [phi - alpha * gradient for alpha in np.linspace(0, 0.1, 101)]
    return min(ends, key=lambda end: compute_loss(*points, model, end))
"""
DIFFERENCES_TEMPLATE = """
def compute_gradient(x, y, phi):
    def compute_loss(point):
        return np.sum((point[0] + point[1] * x - y) ** 2)
    steps = {delta} * np.eye(2)[:, :, None]
    changes = [[compute_loss(phi + step) - compute_loss(phi - {backward} * step)] for step in steps]
    return np.array(changes) / {delta} / (1 + {backward})
"""
STOCHASTIC_STEP_TEMPLATE = """
def stochastic_gradient_descent_step(phi, data, alpha, size{parameters}):
    gradient = compute_gradient(*data[:, np.random.permutation({point_count})[:size]], phi)
    return {result}
"""
STEP_DEFAULTS = {"parameters": "", "point_count": "len(data.T)", "result": "phi - alpha * gradient"}
MOMENTUM_TEMPLATE = """
def momentum_path(data, n_steps, size, alpha, beta):
    path, m = [np.array([[-1.5], [6.5]])], 0
    for _ in range(n_steps):
        batch = data[:, np.random.permutation(len(data.T))[:size]]
        m = {weight} * m + (1 - {weight}) * compute_gradient(*batch, path[-1])
        path.append(path[-1] - alpha * m)
    return np.hstack(path)
"""


@pytest.fixture
def grade_answer(grade_exercise):
    def grade_code(exercise_id, code):
        return grade_exercise(exercise_id, f"# udl-grade: {exercise_id.split('/')[0]}\n{code}\n")

    return grade_code


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "passed"),
        ({"keyword": "if"}, "passed"),
        ({"left_points": ROUNDED_THIRDS, "right_points": ROUNDED_THIRDS}, "passed"),
        ({"result": "(a + d) / 2"}, "passed"),
        ({"right_points": "a + (d - a) / 3, d + (d - a) / 3"}, "failed"),
        ({"right_points": "a + (d - a) / 3, a + 4 * (d - a) / 3"}, "failed"),
        ({"left_points": "a + (d - a) / 3, a + (d - a) / 2"}, "failed"),
        ({"result": "b"}, "failed"),
    ],
)
def test_line_search_must_follow_the_rules(grade_answer, changes, status, monkeypatch):
    monkeypatch.setattr("udl_grader.diagnosis.edit_runner.MAX_EDIT_COUNT", 0)  # no diagnosis
    code = SEARCH_TEMPLATE.format(**SEARCH_DEFAULTS | changes)
    assert grade_answer("6.1/line_search", code).status == status


@pytest.mark.parametrize(
    "exercise_id",
    ["6.2/compute_loss", "6.2/compute_gradient", "6.2/gradient_descent_step", "6.3/compute_loss"],
)
def test_answer_may_read_the_global_data(grade_answer, exercise_id):
    assert get_outcome(grade_answer(exercise_id, GLOBAL_DATA_CODE)) == "remarked"


@pytest.mark.parametrize(("sheet_id", "status"), [("6.2", "passed"), ("6.3", "failed")])
def test_loss_may_hard_code_only_the_notebook_model(grade_answer, sheet_id, status):
    code = "def compute_loss(x, y, model, phi):\n    return sum((phi[0] + phi[1] * x - y) ** 2)"
    assert grade_answer(f"{sheet_id}/compute_loss", code).status == status


@pytest.mark.parametrize(("delta", "backward"), [(1e-4, 0), (1e-6, 0), (1e-2, 1), (1e-5, 1)])
def test_finite_differences_are_not_a_derivative_formula(grade_answer, delta, backward):
    code = DIFFERENCES_TEMPLATE.format(delta=delta, backward=backward)
    assert get_outcome(grade_answer("6.2/compute_gradient", code)) == "finite_differences"


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"point_count": 30}, "remarked"),
        ({"result": "phi - alpha * gradient / np.linalg.norm(gradient)"}, "remarked"),
        ({"parameters": ", decay=0.9", "result": "phi - alpha * decay * gradient"}, "passed"),
        ({"parameters": ", decay", "result": "phi - alpha * gradient, alpha * decay"}, "passed"),
        ({"result": "phi - alpha * (gradient + 1e-4)"}, "passed"),
        ({"point_count": "len(data.T) - 1"}, "last_point_never_drawn"),
    ],
)
def test_stochastic_step_readings(grade_answer, changes, outcome):
    code = STOCHASTIC_STEP_TEMPLATE.format(**STEP_DEFAULTS | changes)
    assert get_outcome(grade_answer("6.3/stochastic_gradient_descent_step", code)) == outcome


@pytest.mark.parametrize(
    ("weight", "status"), [(0.6, "passed"), (0.9, "failed"), ("alpha", "failed")]
)
def test_momentum_may_hard_code_only_the_notebook_beta(grade_answer, weight, status):
    code = MOMENTUM_TEMPLATE.format(weight=weight)
    assert grade_answer("6.4/momentum_path", code).status == status
