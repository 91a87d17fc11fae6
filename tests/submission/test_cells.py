"""Answers that are top-level code."""

import pytest

from support import IMPORTS, create_notebook

NAMES = ["phi_0", "phi_1", "phi_2", "phi_3", *(f"theta_{d}{i}" for d in "123" for i in "01")]
VALUES = {
    "n1": [1.0, -2.0, -3.0, 9.3, 0.0, -1.0, 0, 1.0, -0.67, 1.0],
    "n2": [0.5, -1.0, -1.5, 2.0, -0.6, -1.0, 0.2, 1.0, -0.5, 1.0],
}
SET = {
    n: "; ".join(f"{n}_{a} = {v}" for a, v in zip(NAMES, VALUES[n], strict=True)) for n in VALUES
}
N1, N2 = (", ".join(f"{n}_{name}" for name in NAMES) for n in VALUES)
NET = """
def net(x, *p):
    return p[0] + sum(p[d] * np.maximum(p[2 * d + 2] + p[2 * d + 3] * x, 0) for d in (1, 2, 3))
def plot_neural_two_components(*curves):
    raise SystemExit
"""


def create_composition_cells(*answer):
    return [
        IMPORTS,
        NET,
        f"{SET['n1']}\n{SET['n2']}\nx = np.linspace(-1, 1, 9)",
        f"net1_out = net(x, {N1})\nnet2_out = net(x, {N2})",
        *(f"{cell}\nplot_neural_two_components(net12_out)" for cell in answer),
        f"net2_out = net(x, {N2.replace('phi_1', 'phi_1 * -1')})",
        f"net12_out = net(net1_out, {N2})\nplot_neural_two_components(net12_out)",
    ]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ([f"net12_out = net(net1_out, {N2})"], "passed"),
        ([f"x = net(x, {N1})\nnet12_out = net(x, {N2})"], "passed"),
        ([f"{SET['n2']}\nnet12_out = net(net1_out, {N2})"], "passed"),
        (["net12_out = 0 * x", f"net12_out = net(net1_out, {N2})"], "passed"),
        ([f"net12_out = net(net1_out, {N2})", "net12_out = net2_out"], "passed"),
        (
            [f"net12_out = []\nfor y in net1_out: net12_out.append(net(y, {N2}))"],
            "passed",
        ),
        ([f"net12_out = net(net2_out, {N1})"], "failed"),
        (["net12_out = 0 * x", "net12_out = net2_out"], "failed"),
        ([f"net12_out = net(net(x, *{VALUES['n1']}), *{VALUES['n2']})"], "passed"),
        (["net12_out = net(net1_out"], "failed"),
        (["net12_out = 0 * x"], "unattempted"),
    ],
)
@pytest.mark.parametrize(
    "saved", [lambda cells: create_notebook(*cells), "\n".join], ids=["ipynb", "py"]
)
def test_the_answer_is_read_before_later_cells_assign_it(grade_exercise, answer, status, saved):
    assert (
        grade_exercise("4.1/net12_out", saved(create_composition_cells(*answer))).status == status
    )


def create_matrix_notebook(first, sizes="D_i = 4; D_1 = 5; D_2 = 2; D_3 = 4; D_o = 1", shapes=None):
    shapes = shapes or [(1, 1)] * 8
    names = [f"{kind}_{k}" for k in range(4) for kind in ("beta", "Omega")]
    pictures = "\n".join(f"{n} = np.random.rand(*{s})" for n, s in zip(names, shapes, strict=True))
    return create_notebook(
        IMPORTS,
        f"{SET['n1']}\nn1_in = n1_in_mat = n1_out = n_dim_in = None",
        "beta_0, Omega_0 = np.zeros((2, 3, 1))\n"
        "beta_1 = np.zeros((1, 1)); Omega_1 = np.zeros((1, 3))\n"
        f"beta_0[0] = n1_theta_10; Omega_0[0] = n1_theta_11\n{first}\nplt.plot(beta_0)",
        SET["n2"],
        f"{sizes}\n{pictures}\nprint(Omega_0 @ np.ones(99))",
    )


TYPED = "beta_0[2] = -0.67; Omega_0[1:] = 1; beta_1 += 1; Omega_1[0] = -2, -3, 9.3"
NAMED = """
beta_0[1:, 0] = n1_theta_20, n1_theta_30
Omega_0[1:, 0] = n1_theta_21, n1_theta_31
beta_1 = n1_phi_0
Omega_1 = np.array([n1_phi_1, n1_phi_2, n1_phi_3])
"""


def test_matrices_built_from_the_variables_hold_for_any_values(grade_exercise):
    found = grade_exercise("4.3/matrix_form", create_matrix_notebook(NAMED))
    assert found.status == "passed"
    assert "own values only" not in " ".join(found.remarks)


def test_typed_numbers_pass_with_a_remark_where_the_task_allows_them(grade_exercise):
    found = grade_exercise("4.3/matrix_form", create_matrix_notebook(TYPED))
    assert found.status == "passed"
    assert len(found.remarks) == 1
    assert (
        grade_exercise("4.3/matrix_form", create_matrix_notebook(TYPED.replace("9.3", "9"))).status
        == "failed"
    )


def test_shapes_that_would_not_run_in_the_notebook_fail(grade_exercise):
    flat = grade_exercise(
        "4.3/matrix_form", create_matrix_notebook(f"{NAMED}beta_0 = beta_0.ravel()")
    )
    assert (flat.status, "(3,)" in flat.message, "(3, 1)" in flat.message) == ("failed", True, True)


def test_sizes_that_suit_the_stub_earn_nothing(grade_exercise):
    work = create_matrix_notebook("", "D_i = 1; D_1 = 1; D_2 = 1; D_3 = 1; D_o = 1")
    assert grade_exercise("4.3/random_parameters", work).status == "unattempted"


def test_untouched_cells_are_unattempted(grade_exercise):
    assert grade_exercise("4.3/matrix_form", create_matrix_notebook("")).status == "unattempted"
    assert (
        grade_exercise("4.3/random_parameters", create_matrix_notebook("")).status == "unattempted"
    )


@pytest.mark.parametrize(
    ("written", "used", "status"), [(4, 4, "passed"), (1, 1, "passed"), (4, 1, "failed")]
)
def test_sizes_are_those_of_the_students_own_version(grade_exercise, written, used, status):
    sizes = f"D_i = 4; D_1 = 5; D_2 = 2; D_3 = {written}; D_o = 1"
    shapes = [(5, 1), (5, 4), (2, 1), (2, 5), (used, 1), (used, 2), (1, 1), (1, used)]
    assert (
        grade_exercise("4.3/random_parameters", create_matrix_notebook("", sizes, shapes)).status
        == status
    )


@pytest.mark.parametrize(
    ("tuning", "status"),
    [
        ("phi0 = 0.8; phi1 = 0.53", "passed"),
        (
            "for _ in range(9):\n    phi0 = (phi0 + 0.83) / 2\n    phi1 = (phi1 + 0.52) / 2",
            "passed",
        ),
        ("phi0 = 1", "failed"),
        ("", "unattempted"),
    ],
)
def test_values_tuned_by_hand(grade_exercise, tuning, status):
    cells = "def compute_loss(): pass", f"phi0 = 1.6; phi1 = -0.8\n{tuning}\nprint(phi0)"
    work = create_notebook(*cells, "all_losses = phi0_mesh = phi1_mesh = 0")
    assert grade_exercise("2.1/fitted_line", work).status == status


def test_a_provided_cell_earns_nothing_when_the_exercises_own_is_deleted(grade_exercise):
    provided = "start_posn = 0\ngrad_path_typical_lr = grad_descent(start_posn, 100, 0.05)"
    cells = [provided, "def grad_descent_reg(): loss_reg, get_loss_gradient_reg, get_reg_term"]
    assert (
        grade_exercise("9.2/grad_path_typical_lr", create_notebook(*cells)).status == "unattempted"
    )
    assert (
        grade_exercise("9.2/grad_path_typical_lr", create_notebook(*cells, provided)).status
        == "passed"
    )


def test_value_that_its_own_cell_overwrites_is_no_answer(grade_exercise):
    cells = create_composition_cells(f"net12_out = net(net1_out, {N2})\nnet12_out = 0 * x")
    assert grade_exercise("4.1/net12_out", create_notebook(*cells)).status == "failed"
