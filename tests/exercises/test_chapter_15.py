"""Tests of chapter 15 with answers in the form that students write in the notebooks."""

import pytest

from support import IMPORTS, create_notebook, get_outcome


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("-np.log(real + 1e-6).sum() - np.log(1 - fake + 1e-6).sum()", "passed"),
        ("-np.log(real.clip(1e-7)).sum() - np.log((1 - fake).clip(1e-7)).sum()", "passed"),
        ("-np.log(real * (1 - fake)).sum()", "remarked"),
        ("-np.log(real * (1 - fake)).mean()", "each_batch_averaged"),
        ("-np.log(1 - fake).sum()", "real_examples_left_out"),
    ],
)
def test_discriminator_loss_forms_have_expected_outcomes(grade_exercise, loss, expected):
    answer = f"""
    def compute_discriminator_loss(x_real, x_syn, phi0, phi1):
        real, fake = discriminator(x_real, phi0, phi1), discriminator(x_syn, phi0, phi1)
        return {loss}
    """
    assert get_outcome(grade_exercise("15.1/compute_discriminator_loss", answer)) == expected


ROW_SUMS, COLUMN_SUMS = "np.repeat(np.eye(10), 10, 1)", "np.tile(np.eye(10), 10)"
INDEX_DISTANCES = "abs(x[:, None] - x)"


@pytest.mark.parametrize(
    ("distances", "constraints", "expected"),
    [
        ("np.zeros((10, 10))", "np.zeros((20, 100))", "unattempted unattempted"),
        (f"{INDEX_DISTANCES} / (p.size - 1)", f"np.r_[{ROW_SUMS}, {COLUMN_SUMS}]", "passed passed"),
        (INDEX_DISTANCES, f"np.r_[{COLUMN_SUMS}, {ROW_SUMS}]", "remarked remarked"),
        (
            f"{INDEX_DISTANCES} / 10",
            f"sparse.csr_array(np.r_[{ROW_SUMS}, {COLUMN_SUMS}])",
            "remarked passed",
        ),
        (f"{INDEX_DISTANCES} / x.sum()", f"np.r_[{ROW_SUMS}, {COLUMN_SUMS}]", "remarked passed"),
        (f"{INDEX_DISTANCES} * 9", f"np.r_[{ROW_SUMS}, {COLUMN_SUMS}]", "constant_factor passed"),
        (f"{INDEX_DISTANCES} ** 2", f"np.r_[{ROW_SUMS}, {ROW_SUMS}]", "squared row_sums_twice"),
    ],
)
def test_the_linear_program_is_graded_without_solving_it(
    grader, write_file, distances, constraints, expected
):
    submission = create_notebook(
        f"{IMPORTS}\nfrom scipy import sparse",
        "p = np.ones(10)\nx = np.arange(p.size)\nmy_colormap = my_colormap_vals_hex = None",
        "def draw_2D_heatmap(*args):\n    raise SystemExit",
        "def linprog(*args, **options):\n    raise SystemExit",
        f"dist_mat = {distances}\ndraw_2D_heatmap(dist_mat)",
        f"A = {constraints}\nopt = linprog(dist_mat.ravel(), A_eq=A)",
    )
    report = grader.grade(None, [write_file("work.ipynb", submission)])
    assert " ".join(map(get_outcome, report.exercises)) == expected
