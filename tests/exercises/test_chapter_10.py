"""Tests of chapter 10 that `verify` does not cover: notebook-style answers and combined flaws."""

import pytest

from support import IMPORTS, create_notebook, get_outcome, get_statuses
from udl_exercises import ch10, ch11
from udl_exercises.ch10 import networks
from udl_grader.checks.in_process import check_function


def create_convolution_source(name, term, pad=1, outputs="range(len(x_in))"):
    """Return the source of a function `name` that sums omega[k] * `term` for each output."""
    return f"""
    def {name}(x_in, omega):
        p = [0] * {pad} + x_in + [0] * {pad}
        return [sum(omega[k] * {term} for k in range(len(omega))) for i in {outputs}]
    """


@pytest.mark.parametrize(
    ("name", "source_args", "expected"),
    [
        ("conv_5_1_1_zp", ["p[i + k]", 2], "passed"),
        ("conv_5_1_1_zp", ["p[i + k]", 2, "range(12)"], "remarked"),
        ("conv_3_2_1_zp", ["p[2 * i + k]", 1, "range(len(x_in) // 2)"], "remarked"),
        ("conv_3_2_1_zp", ["p[i + k]"], "stride_ignored"),
        ("conv_5_1_1_zp", ["p[i + 4 - k]", 3], "kernel_flipped+window_too_far_left"),
        ("conv_3_1_2_zp", ["p[i + k]", 2], "not_dilated+window_too_far_left"),
        (
            "conv_5_1_1_zp",
            ["(x_in[i + k - 2] if i < 10 else 0)"],
            "ends_left_at_zero+wraps_around",
        ),
    ],
)
def test_1d_convolution_outcomes(grade_exercise, name, source_args, expected):
    source = create_convolution_source(name, *source_args)
    assert get_outcome(grade_exercise(f"10.1/{name}", source)) == expected


def test_1d_convolution_may_require_arrays(grade_exercise):
    source = """
    def conv_3_1_1_zp(x, omega):
        return omega[0] * np.r_[0, x[:-1]] + omega[1] * x + omega[2] * np.r_[x[1:], 0]
    """
    assert get_outcome(grade_exercise("10.1/conv_3_1_1_zp", source)) == "passed"


@pytest.mark.parametrize(
    "body",
    [
        "return np.convolve(x_in, omega[::-1], 'same')",
        "return np.correlate(x_in, omega, 'same')",
        "from scipy import signal; return signal.correlate(x_in, omega, 'same')",
        "import scipy.ndimage as s; return s.correlate1d(x_in, omega, mode='constant')",
    ],
)
def test_library_convolutions_are_forbidden(grade_exercise, body):
    graded = grade_exercise("10.1/conv_5_1_1_zp", f"def conv_5_1_1_zp(x_in, omega): {body}")
    assert graded.status == "failed"
    assert graded.error_kind == "forbidden"


def test_tasks_with_banned_libraries_state_the_ban():
    exercises = [e for sheet in ch10.WORKSHEETS + ch11.WORKSHEETS for e in sheet.exercises]
    tasks = [" ".join(exercise.task.split()) for exercise in exercises if exercise.banned]
    assert tasks
    assert all("Do not use" in task for task in tasks)


def test_old_names_that_count_dilation_from_zero_pass(grader, write_file):
    old_notebook = create_notebook(
        IMPORTS,
        create_convolution_source("conv_3_1_0_zp", "p[i + k]"),
        create_convolution_source("conv_3_2_0_zp", "p[i + k]", 1, "range(0, len(x_in), 2)"),
        create_convolution_source("conv_5_1_0_zp", "p[i + k]", 2),
        create_convolution_source("conv_3_1_1_zp", "p[i + 2 * k]", 2),
        "def get_conv_mat_3_1_0_zp(n, w): return sum(w[k] * np.eye(n, k=k - 1) for k in range(3))",
    )
    report = grader.grade("10.1", [write_file("old.ipynb", old_notebook)])
    assert set(get_statuses(report).values()) == {"passed"}


@pytest.mark.parametrize(
    ("pixel", "kernel", "expected"),
    [
        ("b, c, stride * y + m, stride * x + n", "weights.shape[2:]", "passed"),
        ("b, c, stride * y + m, stride * x + n", "(3, 3)", "remarked"),
        ("0, c, y + m, x + n", "(3, 3)", "first_image"),
        ("b, c, y + m, x + n", "weights.shape[2:]", "remarked"),
        ("b, c, stride * y + m + pad - 1, stride * x + n", "weights.shape[2:]", "remarked"),
        ("b, 0, y + m, x + n", "(3, 3)", "first_input_channel"),
    ],
)
def test_2d_convolution_outcomes(grade_exercise, pixel, kernel, expected):
    source = f"""
    def conv_numpy_4(image, weights, stride=1, pad=1):
        image = np.pad(image, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
        size = (np.array(image.shape[2:]) - {kernel}) // stride + 1
        out = np.zeros((len(image), len(weights), *size), np.float32)
        for b, o, y, x, c, m, n in np.ndindex(*out.shape, image.shape[1], *{kernel}):
            out[b, o, y, x] += image[{pixel}] * weights[o, c, m, n]
        return out
    """
    assert get_outcome(grade_exercise("10.3/conv_numpy_4", source)) == expected


INTERPOLATE_ROWS = "def interpolate_rows(x): return (np.repeat(x, 2, 0) + np.repeat([*x, 0 * x[0]], 2, 0)[1:-1]) / 2"
BLOCK_SUMS = "(x[::2, ::2] + x[1::2, ::2] + x[::2, 1::2] + x[1::2, 1::2])"
DUPLICATED = "np.kron(x, np.ones((2, 2)))"


@pytest.mark.parametrize(
    ("signature", "value", "expected"),
    [
        ("subsample(x)", "x[::2, ::2]", "passed"),
        ("subsample(x)", "x[::3, ::2]", "wrong_step"),
        ("maxpool(x)", "x.reshape(len(x) // 2, 2, -1, 2).max((1, 3))", "remarked"),
        ("maxpool(x)", "x.reshape(len(x) // 2, -1, 4).max(2)", "wrong_pixels_grouped"),
        ("meanpool(x)", f"{BLOCK_SUMS} / 4", "remarked"),
        ("meanpool(x)", f"{BLOCK_SUMS} // 4", "fraction_left_out"),
        ("max_unpool(x, high)", f"high * (high == {DUPLICATED})", "remarked"),
        ("max_unpool(x, high)", DUPLICATED, "whole_block_filled"),
        ("bilinear(x)", "np.ceil(interpolate_rows(interpolate_rows(x).T).T)", "passed"),
        ("bilinear(x)", "interpolate_rows(interpolate_rows(x).T).T", "remarked"),
        ("bilinear(x)", "np.ceil(interpolate_rows(np.ceil(interpolate_rows(x)).T).T)", "remarked"),
        ("bilinear(x)", "np.round(interpolate_rows(interpolate_rows(x).T).T)", "rounded_down"),
    ],
)
def test_resampling_outcomes(grade_exercise, signature, value, expected):
    source = f"{INTERPOLATE_ROWS}\ndef {signature}: return {value}"
    assert get_outcome(grade_exercise(f"10.4/{signature.partition('(')[0]}", source)) == expected


@pytest.fixture
def nn():
    return pytest.importorskip("torch.nn")


def grade_model(exercise, model):
    """Return the mistake or status of `model`, or "remarked" if it passes with a remark."""
    verdict = check_function(exercise, lambda: model, 0)
    if verdict.wrong:
        return verdict.wrong.mistake or verdict.status
    return "remarked" if verdict.trial.remarks else "passed"


@pytest.mark.parametrize(
    ("index", "module", "expected"),
    [
        (0, "nn.Conv1d(1, 15, 3, 2, 'valid')", "passed"),
        (0, "nn.Conv1d(1, 15, 3, 2, 1)", "wrong_stride_or_padding"),
        (0, "nn.Conv1d(1, 15, 4, 2)", "wrong_kernel_size"),
        (2, "nn.MaxPool1d(3, 2)", "wrong_layers"),
        (0, "nn.Conv1d(40, 15, 3, 2)", "wrong_input_channels"),
        (2, "nn.Conv1d(15, 15, 3, 2, groups=3)", "failed"),
        (4, "model[2]", "layer_shared"),
        (6, "nn.Identity()", "wrong_input_size"),
        (3, "nn.Tanh()", "failed"),
        (3, "nn.Sequential(nn.ReLU(), nn.Dropout())", "remarked"),
    ],
)
def test_1d_network_outcomes(nn, index, module, expected):
    model = networks.network_1d.reference()
    model[index] = eval(module)
    assert grade_model(networks.network_1d, model) == expected


@pytest.mark.parametrize(
    ("index", "module", "expected"),
    [
        (-1, "nn.Softmax(1)", "remarked"),
        (-1, "nn.Sigmoid()", "failed"),
        (8, "nn.LazyLinear(50)", "passed"),
        (8, "nn.Linear(338, 50)", "wrong_input_size"),
        (1, "nn.MaxPool2d(3, 2, 1)", "failed"),
        (4, "nn.Dropout2d(0.1)", "passed"),
        (4, "nn.Dropout2d(1)", "wrong_dropout_rate"),
    ],
)
def test_2d_network_outcomes(nn, index, module, expected):
    model = networks.network_2d.reference()
    model[index] = eval(module)
    assert grade_model(networks.network_2d, model) == expected


def test_the_notebooks_initial_dense_network_is_unattempted(nn):
    hidden = nn.Linear(40, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU()
    model = nn.Sequential(nn.Flatten(), *hidden, nn.Linear(100, 10))
    assert grade_model(networks.network_1d, model) == "unattempted"


@pytest.mark.parametrize(
    ("dropout", "expected"),
    [
        ("nn.functional.dropout2d(h, training=layer.training)", "passed"),
        ("nn.functional.dropout2d(h, 0.2, layer.training)", "passed"),
        ("nn.functional.dropout2d(h) if layer.training else h", "passed"),
        ("torch.feature_dropout(h, 0.5, layer.training)", "passed"),
        ("nn.functional.dropout2d(h)", "dropout_in_evaluation"),
        ("nn.Dropout2d()(h)", "dropout_in_evaluation"),
        ("nn.functional.dropout2d(h, training=False)", "wrong_dropout_rate"),
    ],
)
def test_dropout_must_follow_the_mode_of_the_network(nn, dropout, expected):
    model = networks.network_2d.reference()
    namespace = {"nn": nn, "torch": pytest.importorskip("torch"), "layer": model[4]}
    model[4].forward = eval(f"lambda h: {dropout}", namespace)
    assert grade_model(networks.network_2d, model) == expected


def test_2d_network_may_read_its_sizes_from_the_dataset(nn, grade_exercise):
    source = """
    import torch, torchvision
    from torch import nn
    test_loader = torch.utils.data.DataLoader(torchvision.datasets.MNIST("."))
    example_data, example_targets = next(iter(test_loader))
    class Net(nn.Sequential):
        def __init__(self):
            super().__init__(nn.Conv2d(example_data.size(1), 10, 5), nn.MaxPool2d(2), nn.ReLU())
            self.extend([nn.Conv2d(10, 20, 5), nn.Dropout2d(), nn.MaxPool2d(2), nn.ReLU()])
            width = self(next(iter(test_loader))[0])[0].numel()
            self.extend([nn.Flatten(), nn.Linear(width, 50), nn.ReLU(), nn.Linear(50, 10)])
            self.append(nn.LogSoftmax(1))
    """
    assert get_outcome(grade_exercise("10.5/Net", source)) == "passed"
