"""Tests of chapter 8 that `verify` does not cover: torch answers and notebook-style answers."""

import subprocess
import sys

import pytest

from support import create_notebook, get_outcome
from udl_exercises.ch08 import mnist
from udl_grader import grade
from udl_grader.checks.in_process import check_function


@pytest.fixture
def nn():
    return pytest.importorskip("torch.nn")


def grade_function(exercise, answer):
    """Return the status of `answer`, or "remarked" if it passes with a remark."""
    verdict = check_function(exercise, answer, 0)
    return "remarked" if verdict.status == "passed" and verdict.trial.remarks else verdict.status


def test_a_layer_that_is_used_twice_fails(nn):
    def build_model():
        return nn.Sequential(
            nn.Linear(40, 100), *[nn.ReLU(), nn.Linear(100, 100)] * 2, nn.Linear(100, 10)
        )

    assert grade_function(mnist.model, build_model) == "failed"


@pytest.mark.parametrize(
    ("layer_spec", "expected"),
    [
        ("100 ReLU 100 ReLU 10", "passed"),
        ("100 ReLU 10", "remarked"),
        ("200 Tanh 50 Dropout GELU 50 ReLU 10", "remarked"),
        ("100 ReLU 100 ReLU 10 LogSoftmax", "remarked"),
        ("100 ReLU 100 ReLU 10 Tanh", "failed"),
        ("100 ReLU 100 ReLU 10 LogSigmoid", "failed"),
        ("100 ReLU 100 ReLU 10 Softmax", "failed"),
        ("100 ReLU 100 ReLU 10 ReLU", "failed"),
        ("100 ReLU 100", "failed"),
        ("100 100 10", "failed"),
        ("10", "unattempted"),
    ],
)
@pytest.mark.filterwarnings("ignore:Implicit dimension")
def test_architecture_outcomes(nn, layer_spec, expected):
    modules, width = [], 40
    for token in layer_spec.split():
        modules.append(nn.Linear(width, int(token)) if token.isdigit() else getattr(nn, token)())
        width = int(token) if token.isdigit() else width
    assert grade_function(mnist.model, lambda: nn.Sequential(*modules)) == expected


@pytest.mark.parametrize(
    ("method", "options", "expected"),
    [
        ("kaiming_normal_", {}, "passed"),
        ("kaiming_uniform_", {}, "passed"),
        ("kaiming_normal_", {"mode": "fan_out"}, "remarked"),
        ("kaiming_normal_", {"nonlinearity": "linear"}, "failed"),
        ("xavier_normal_", {}, "failed"),
        ("normal_", {"std": 0.02**0.5}, "failed"),
        ("zeros_", {}, "failed"),
    ],
)
def test_initializer_outcomes(nn, method, options, expected):
    def weights_init(layer):
        if isinstance(layer, nn.Linear):
            getattr(nn.init, method)(layer.weight, **options)
            nn.init.zeros_(layer.bias)

    assert grade_function(mnist.initialization, weights_init) == expected


def test_grader_process_does_not_import_torch_for_correct_answers(nn, tmp_path):
    answer = tmp_path / "answer.py"
    answer.write_text(
        "from torch import nn\n"
        "def mnist1d_model():\n"
        "    return nn.Sequential(nn.Linear(40, 9), nn.ReLU(), nn.Linear(9, 10))\n"
        "def weights_init(layer):\n"
        "    if type(layer) is nn.Linear: nn.init.kaiming_normal_(layer.weight)\n"
    )
    script = (
        "import sys, udl_grader\n"
        "print(*(e.status for e in udl_grader.grade('8.1', sys.argv[1]).exercises))\n"
        "print('torch' in sys.modules)"
    )
    stdout = subprocess.check_output([sys.executable, "-c", script, answer], text=True)
    assert stdout.split() == ["passed", "passed", "False"]


def test_provided_functions_are_available_in_a_python_file(tmp_path):
    answer = tmp_path / "answer.py"
    answer.write_text(
        "def get_model_mean_variance(n, m, units, sigma):\n"
        "    fits = [fit_model_closed_form(*generate_data(n, sigma_y=sigma), units)\n"
        "            for _ in range(m)]\n"
        "    y = np.array([network(x_model, *fit) for fit in fits])\n"
        "    return y.mean(0), y.std(0, ddof=1)\n"
        "def bias_and_variance(sizes, n, m, sigma):\n"
        "    y = np.array([[network(x_model, *fit_model_closed_form(*generate_data(n, sigma), k))\n"
        "                   for _ in range(m)] for k in sizes])\n"
        "    return ((y.mean(1) - true_function(x_model)) ** 2).mean(1), y.var(1).mean(1)\n"
    )
    assert [result.status for result in grade("8.2", answer).exercises] == ["passed"] * 2


def test_wrong_volume_does_not_fail_the_shell_exercise(tmp_path):
    answer = tmp_path / "answer.py"
    answer.write_text(
        "def volume_of_hypersphere(diameter, n): return diameter * n\n"
        "def get_prop_of_volume_in_outer_1_percent(n):\n"
        "    return 1 - volume_of_hypersphere(0.99, n) / volume_of_hypersphere(1.0, n)\n"
    )
    for seed in range(3):
        _, volume, shell = grade("8.4", answer, seed=seed).exercises
        assert (volume.status, shell.status) == ("failed", "passed")


def test_initializer_may_hard_code_the_notebooks_sizes(nn):
    def weights_init(layer):
        if isinstance(layer, nn.Linear):
            nn.init.normal_(layer.weight, std={40: 0.05, 100: 0.02}[layer.in_features] ** 0.5)
            nn.init.zeros_(layer.bias)

    assert grade_function(mnist.initialization, weights_init) == "passed"


def test_model_may_read_its_sizes_from_the_dataset(nn, grade_exercise):
    source = """
    # udl-grade: 8.1
    import mnist1d
    from torch import nn
    data = mnist1d.data.get_dataset(mnist1d.data.get_dataset_args())
    sizes = data["x_test"].shape[1], 100, 100, data["y"].max() + 1
    first, second, third = map(nn.Linear, sizes, sizes[1:])
    model = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), third)
    """
    assert get_outcome(grade_exercise("8.1/mnist1d_model", source)) == "passed"


FIT_MODELS = """
def get_model_mean_variance(n, m, units, sigma):
    fits = [fit_model_closed_form(*generate_data(n, sigma), units) for _ in range(m)]
    y = np.array([network(x_model, *fit) for fit in fits])
    return {}
"""


@pytest.mark.parametrize(
    ("statistics", "expected"),
    [
        ("y.mean(0), y.std(0), y", "passed"),
        ("np.median(y, 0), y.std(0)", "median_for_mean"),
        ("y.mean(0), np.abs(y - y.mean(0)).mean(0)", "failed"),
    ],
)
def test_model_statistics_outcomes(grade_exercise, statistics, expected):
    outcome = get_outcome(
        grade_exercise("8.2/get_model_mean_variance", FIT_MODELS.format(statistics))
    )
    assert outcome == expected


@pytest.mark.parametrize("statistics", ["y.mean(0), y.std(0), y", "y[0], y[1]"])
def test_bias_and_variance_pass_with_an_extended_or_a_wrong_helper(grade_exercise, statistics):
    source = f"""
# udl-grade: 8.2
{FIT_MODELS.format(statistics)}
bias = np.zeros(len(hidden_variables))
variance = bias.copy()
for k, units in enumerate(hidden_variables):
    parts = get_model_mean_variance(n_data, n_datasets, units, sigma_func)
    bias[k] = np.mean((parts[0] - y_func) ** 2)
    variance[k] = np.mean({"parts[2].var(0)" if statistics.endswith("y") else "parts[1] ** 2"})
"""
    assert grade_exercise("8.2/bias_and_variance", create_notebook(source)).status == "passed"


def test_distance_ratio_may_hard_code_the_number_of_points(grade_exercise):
    source = """
    def distance_ratio(x):
        rows = [np.linalg.norm(x[:, :i] - x[:, [i]], axis=0) for i in range(1, 1000)]
        return max(map(np.max, rows)) / min(map(np.min, rows))
    """
    assert get_outcome(grade_exercise("8.4/distance_ratio", source)) == "remarked"
