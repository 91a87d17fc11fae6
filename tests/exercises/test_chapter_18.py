"""Tests of chapter 18 beyond `verify`: other generators, signatures and interpretations."""

import re

import pytest

from support import IMPORTS, create_notebook, get_outcome
from udl_exercises.ch18.marginal import marginal
from udl_grader.checks.in_process import check_function

NOISE_STEP = "(z - beta * g / np.sqrt(1 - (1 - beta) ** t)) / np.sqrt(1 - beta)"
NOISE = "sigma_t * rng.standard_normal(n_samples)"


def create_sampler_notebook(
    step=NOISE_STEP, noise=NOISE, models="model", parameters="sigma_t, n_samples"
):
    return create_notebook(
        IMPORTS,
        "from IPython.display import clear_output",
        "n_sample = 100000\nbeta = 0.01511\nall_models = train_for_an_hour()\nrng = np.random.default_rng(1)",
        f"""
        def sample_18_3(model, T, {parameters}):
            path = [rng.standard_normal(n_samples)]
            for t in range(T, 0, -1):
                clear_output(wait=True)
                z = path[0]
                g = {models}[t - 1].predict(zt=z)
                path.insert(0, {step} + {noise})
            return np.array(path)
        """,
    )


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"noise": f"(t > 1) * {NOISE}"}, "passed"),
        ({"step": NOISE_STEP.replace("** t", "** (t + 1)").replace("beta", "0.01511")}, "passed"),
        ({"parameters": "sigma_t, n_samples, beta"}, "passed"),
        (
            {"parameters": "beta_t, sigma_t, n_samples", "step": NOISE_STEP.replace("ta", "ta_t")},
            "passed",
        ),
        ({"models": "all_models"}, "remarked"),
        ({"noise": "beta**0.5 * rng.standard_normal(n_samples)"}, "remarked"),
        ({"step": NOISE_STEP.replace("beta", "sigma_t**2")}, "remarked"),
        ({"step": NOISE_STEP + " + np.zeros(T + 1)[100]"}, "remarked"),
        ({"step": "g"}, "noise_taken_for_mean"),
        ({"models": "model[::-1]"}, "models_reversed"),
        ({"noise": "rng.normal(0, sigma_t)"}, "shared_noise"),
        ({"noise": f"sigma_t * {NOISE}"}, "noise_scaled_by_variance"),
        ({"noise": "rng.normal(sigma_t, size=n_samples)"}, "unscaled_noise"),
        ({"noise": f"(t == 1) * {NOISE}"}, "no_noise"),
        ({"noise": "sigma_t * path[-1]"}, "same_noise_each_step"),
    ],
)
def test_sampler_is_checked_against_its_own_path(grade_exercise, changes, expected):
    assert (
        get_outcome(grade_exercise("18.3/sample", create_sampler_notebook(**changes))) == expected
    )


@pytest.mark.parametrize(
    ("noise", "expected"),
    [
        ("np.array([random.gauss(0, b**0.5) for _ in z])", "passed"),
        ("np.random.default_rng().normal(0, b, len(z))", "noise_scaled_by_variance"),
        ("np.random.default_rng().random(len(z)) * b**0.5", "uniform_noise"),
        ("np.random.default_rng(4).normal(0, b**0.5, len(z))", "same_noise_each_step"),
    ],
)
def test_wrong_noise_is_diagnosed_with_any_generator(grade_exercise, noise, expected):
    code = f"import random\ndef diffuse_one_step(z, b):\n    return (1 - b) ** 0.5 * z + {noise}"
    assert get_outcome(grade_exercise("18.1/diffuse_one_step", code)) == expected


@pytest.mark.parametrize(
    ("point_count", "bin_width", "expected"),
    [
        ("len(grid)", "0.01", "passed"),
        ("600", "0.01", "remarked"),
        ("len(grid)", "0.01 * 0.01", "bin_width_twice"),
        ("600", "1", "no_bin_width"),
    ],
)
def test_marginal_outcome_for_grid_size_and_bin_width(
    grade_exercise, point_count, bin_width, expected
):
    code = f"""
        def diffusion_marginal(grid, p, t, beta):
            if t == 0:
                return p
            a = (1 - beta) ** t
            bell = lambda d: np.exp(-d * d / (2 - 2 * a)) / np.sqrt(2 * np.pi * (1 - a))
            return {bin_width} * sum(p[i] * bell(grid - a**0.5 * grid[i]) for i in range({point_count}))
    """
    assert get_outcome(grade_exercise("18.1/diffusion_marginal", code)) == expected


def test_marginal_may_read_the_true_dist_global(grade_exercise):
    code = """
        true_dist = a_mixture_of_its_own()
        def diffusion_marginal(grid, p, t, beta):
            a = (1 - beta) ** t
            bells = norm_pdf(grid[:, None], a**0.5 * grid, (1 - a) ** 0.5)
            return 0.01 * bells @ true_dist.pdf(grid) if t else p
    """
    assert get_outcome(grade_exercise("18.1/diffusion_marginal", code)) == "passed"


@pytest.mark.parametrize(
    ("x_weight", "z_weight", "wrong_input"),
    [("a * beta", "(1 - a) * (1 - beta) ** 0.5", "x"), ("a**0.5 * beta", "beta", "z_t")],
)
def test_diagnosis_names_the_wrongly_weighted_input(
    grade_exercise, x_weight, z_weight, wrong_input
):
    code = f"""
        def conditional_diffusion_distribution(x, z, t, beta):
            a = (1 - beta) ** (t - 1)
            return ({x_weight} * x + {z_weight} * z) / (1 - (1 - beta) ** t), beta
    """
    diagnosis = grade_exercise("18.2/conditional_diffusion_distribution", code).diagnosis
    assert diagnosis.name == "one_weight_wrong"
    assert re.findall(r"\b(?:x|z_t)\b", diagnosis.text) == [wrong_input]


@pytest.mark.parametrize(
    ("step", "expected"), [(NOISE_STEP, ("passed", 1)), ("z - beta * g", ("failed", 0))]
)
def test_sampler_may_read_the_n_sample_global(grade_exercise, step, expected):
    noise = "sigma_t * rng.standard_normal(n_sample)"
    graded = grade_exercise("18.3/sample", create_sampler_notebook(step, noise))
    assert (graded.status, len(graded.remarks)) == expected


@pytest.mark.parametrize(
    ("scale", "expected"), [("(1 - beta) ** 0.5", ("passed", 1)), ("(1 - beta)", ("failed", 0))]
)
def test_diffusion_step_may_read_the_beta_global(grade_exercise, scale, expected):
    code = f"""
        beta = 0.01511
        def diffuse_one_step(z, beta_t):
            return np.random.normal({scale} * z, beta**0.5)
    """
    graded = grade_exercise("18.1/diffuse_one_step", code)
    assert (graded.status, len(graded.remarks)) == expected


def test_marginal_may_read_the_x_vals_global(grade_exercise):
    code = """
        x_vals = np.arange(-3, 3, 0.01)
        def diffusion_marginal(grid, p, t, beta):
            a = (1 - beta) ** t
            return 0.01 * norm_pdf(grid[:, None], a**0.5 * x_vals, (1 - a) ** 0.5) @ p if t else p
    """
    assert get_outcome(grade_exercise("18.1/diffusion_marginal", code)) == "remarked"


@pytest.mark.parametrize(
    ("handout_date", "expected"), [("2024-03-03", "passed"), ("2024-03-04", "failed")]
)
def test_second_bin_width_passes_only_in_old_copies(handout_date, expected):
    def compute_marginal(grid, density, t, beta):
        return marginal.reference(grid, density, t, beta) / 100 if t else density

    assert check_function(marginal, compute_marginal, 0, handout_date).status == expected
