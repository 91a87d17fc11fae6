"""Tests of chapter 21 beyond `verify`: tuned variables, plotted curves and top-level fits."""

import pytest

from support import IMPORTS, create_notebook, get_outcome

RATES = "pr_get_loan_p0 = rate(tau0)\npr_get_loan_p1 = rate(tau1)"
ROC = "plot_roc(tau0, tau1)"
PARITY, OPPORTUNITY = "tau0 = -1.65\ntau1 = 0.25", "tau0, tau1 = -0.4, 0.05"


@pytest.mark.parametrize(
    ("experiment", "parity", "opportunity", "expected"),
    [
        ("", PARITY, OPPORTUNITY, "passed passed"),
        ("", "tau0 = 0.3\ntau1 = -0.1", "tau0 = -0.1\ntau1 = -0.7", "unattempted unattempted"),
        ("", PARITY, "tau0 = -0.1\ntau1 = -0.7", "passed unattempted"),
        (f"tau0 = tau1 = 1\n{RATES}\n{ROC}", PARITY, OPPORTUNITY, "remarked passed"),
        ("", "tau0 = -1.8\ntau1 = 0.15", "tau0 = -0.25\ntau1 = 0.2", "remarked remarked"),
        ("", "tau0 = -1.9\ntau1 = 0", "tau0 = -0.4\ntau1 = -0.1", "equal_at_another_rate remarked"),
    ],
)
def test_each_pair_of_thresholds_is_read_in_its_own_cell(
    grader, write_file, experiment, parity, opportunity, expected
):
    submission = create_notebook(
        "class FreqCurve: ...\ncredit_scores = freq_y0_p0 = freq_y0_p1 = freq_y1_p0 = None",
        f"tau0 = tau1 = 0.0\n{RATES}",
        f"def plot_roc(tau0, tau1): ...\n{ROC}",
        experiment,
        f"{parity}\n{RATES}\n{ROC}",
        f"{opportunity}\n{ROC}\n{RATES}",
    )
    _, *threshold_results = grader.grade("21.1", [write_file("work.ipynb", submission)]).exercises
    assert list(map(get_outcome, threshold_results)) == expected.split()


@pytest.mark.parametrize(
    "expression",
    [
        "f[np.abs(c - t).argmin() :].sum() / f.sum()",
        "np.trapezoid(f[c > t], c[c > t]) / np.trapezoid(f, c)",
        "f[int((t + 4) * 100) :].sum() / f.sum()",
    ],
)
def test_score_at_threshold_may_be_included_or_excluded(grade_exercise, expression):
    code = f"def compute_probability_get_loan(c, f, t):\n    return {expression}"
    assert grade_exercise("21.1/compute_probability_get_loan", code).status == "passed"


@pytest.mark.parametrize(
    ("last_statement", "expected"),
    [
        ("_, ax = plt.subplots(); ax.plot(v, y[0], 'r-'); ax.plot([0, 1], [0, 0])", "passed"),
        ("plt.plot(x[k], 0, 'o'); plt.scatter(v[::10], y.T[::10])", "passed"),
        ("return y", "passed"),
        ("x[k] = 1; plt.plot(v, y[0])", "remarked"),
        ("plt.plot(v, np.zeros(1000))", "unattempted"),
        ("plt.plot(v, model.get_output(np.tile(x, 1000))[0])", "feature_unchanged"),
    ],
)
def test_the_curve_is_read_from_the_plot(grade_exercise, last_statement, expected):
    code = f"""
        import matplotlib.pyplot as plt

        def ice_plot(model, x, k):
            v = np.arange(0, 1, 0.001)
            y = model.get_output(np.where(np.arange(4)[:, None] == k, v, x))
            {last_statement}
    """
    assert get_outcome(grade_exercise("21.2/ice_plot", code)) == expected


FIT = "beta, *phi = np.linalg.lstsq(np.c_[np.ones(100), x_lime_train.T], y_lime_train[0])[0]"


@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        (FIT, "passed"),
        (FIT + "\nbeta += 0.004 * np.dot(phi, x)[0]\nphi = 0.996 * np.array(phi)", "passed"),
        (
            """
            from types import SimpleNamespace
            model = SimpleNamespace()
            x_lime_train = np.vstack([x_lime_train, np.ones(100)]).T
            y_lime_train = y_lime_train.T
            model.fit = np.linalg.pinv(x_lime_train) @ y_lime_train
            phi = model.fit[:4]
            beta = model.fit[4]
            """,
            "passed",
        ),
        ("beta = 0\n" + FIT.replace("beta", "beta_0"), "passed"),
        ("beta = 0; phi = np.zeros((1, 4))", "unattempted"),
        ("beta = 0; phi = y_lime_train @ np.linalg.pinv(x_lime_train)", "no_offset"),
        (FIT.replace("x_lime_train", "(x_lime_train - x)"), "offset_at_x"),
        ("beta = -3; phi = [-23.5, 14, -6.5, -2.4]", "failed"),
    ],
)
def test_fit_is_checked_on_its_own_points(grade_exercise, fit, expected):
    submission = create_notebook(
        IMPORTS,
        "class BlackBoxModel:\n    def get_output(self, x):\n        raise SystemExit",
        "def draw_2D_slice(): ...\nmodel = BlackBoxModel()\nx = np.full((4, 1), 0.5)",
        "x_lime_train = np.random.default_rng().uniform(x - 0.05, x + 0.05, (4, 100))",
        "y_lime_train = model.get_output(x_lime_train)",
        fit,
    )
    assert get_outcome(grade_exercise("21.2/lime_explanation", submission)) == expected


def test_in_place_ice_plot_does_not_fail_the_fit(grade_exercise):
    submission = create_notebook(
        "class BlackBoxModel: ...\ndef draw_2D_slice(): ...\nmodel = BlackBoxModel()",
        "def ice_plot(model, x, k):\n    x[k] = 0.999",
        "for k in range(4):\n    ice_plot(model, x, k)",
        "x_lime_train = x + np.random.uniform(-0.05, 0.05, (4, 100))",
        f"y_lime_train = model.get_output(x_lime_train)\n{FIT}",
    )
    assert get_outcome(grade_exercise("21.2/lime_explanation", submission)) == "remarked"
