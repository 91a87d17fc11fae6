"""Tests of chapter 11 that `verify` does not cover: alternative answers and wrong blocks."""

import numpy as np
import pytest

from udl_exercises.ch11 import gradients, networks, shattering
from udl_grader.checks.in_process import check_function
from udl_solutions.ch11.notebooks import autocorr


def grade_function(exercise, answer):
    """Return the mistake or status of `answer`, or "remarked" if it passes with a remark."""
    verdict = check_function(exercise, answer, 0)
    if verdict.status == "failed":
        return verdict.wrong.mistake or "failed"
    return "remarked" if verdict.trial.remarks else verdict.status


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda dydx: autocorr(dydx)[:, None] / 256, "passed"),
        (lambda dydx: autocorr(dydx - dydx.mean()), "remarked"),
        (lambda dydx: -autocorr(dydx), "failed"),
        (lambda dydx: np.roll(autocorr(dydx), 1), "failed"),
        (lambda dydx: np.ones((256, 1)), "unattempted"),
    ],
)
def test_autocorrelation_outcomes(answer, expected):
    assert grade_function(shattering.autocorrelation, answer) == expected


def test_gradient_with_epsilon_after_the_square_root_passes():
    def compute_gradients(H, gamma, delta, epsilon, dl_dout):
        centered, deviation = H - H.mean(0), H.std(0)
        dl_dZ = gamma * dl_dout
        deviation_term = centered * (dl_dZ * centered).mean(0) / (deviation * (deviation + epsilon))
        dl_dH = (dl_dZ - dl_dZ.mean(0) - deviation_term) / (deviation + epsilon)
        return dl_dH, (dl_dout * centered / (deviation + epsilon)).sum(1), dl_dout.sum(1)

    assert grade_function(gradients.layer_norm_backward, compute_gradients) == "passed"


def create_network_class(depth, block, initial_expression="h", final_expression="h"):
    """Return a network class whose blocks evaluate `block` with h, the linear layer f and bn."""
    nn = pytest.importorskip("torch.nn")

    class Network(nn.Module):
        def __init__(self, n_in, n_out, width):
            super().__init__()
            self.outer_layers = nn.ModuleList([nn.Linear(n_in, width), nn.Linear(width, n_out)])
            self.linears = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
            self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(depth))

        def forward(self, x):
            h = h0 = eval(initial_expression, {"h": self.outer_layers[0](x)})
            for f, bn in zip(self.linears, self.norms, strict=True):
                h = eval(block, {"h": h, "h0": h0, "f": f, "bn": bn, "nn": nn, "self": self})
            return self.outer_layers[1](eval(final_expression, {"h": h}))

    return Network


@pytest.mark.parametrize(
    ("expressions", "expected"),
    [
        (["h + f(h.relu())"], "passed"),
        (["h + f(h.relu())", "h", "h.relu()"], "remarked"),
        (["h + f(h.relu())", "h.relu()"], "relu_on_main_path"),
        (["f(h.relu_()) + h"], "relu_on_main_path"),
        (["(h + f(h)).relu()", "h.relu()"], "relu_on_main_path"),
        (["h + f(h).relu()"], "relu_after_linear"),
        (["h + f(h).relu()", "h.relu()"], "relu_on_main_path+relu_after_linear"),
        (["h0 + f(h.relu())"], "skip_from_the_start"),
        (["h + f(h)"], "no_activation"),
        (["f(h.relu())"], "no_skip"),
        (["h - f(h.relu())"], "failed"),
        (["f(h).relu()", "h.relu()"], "unattempted"),
    ],
)
def test_residual_network_outcomes(expressions, expected):
    network_class = create_network_class(2, *expressions)
    assert grade_function(networks.residual_network, network_class) == expected


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("h + f(bn(h).relu())", "passed"),
        ("h + self.linears[0](bn(h).relu())", "passed"),
        ("h + f(bn(h.relu()))", "normalized_after_relu"),
        ("h + bn(f(h.relu()))", "normalized_after_linear"),
        ("(z := bn(h)) + f(z.relu())", "skip_normalized"),
        ("bn(h + f(h.relu()))", "skip_normalized"),
        ("h + f(bn(h))", "no_activation"),
        ("h + f(nn.BatchNorm1d(100)(h).relu())", "remarked"),
        ("h + f(self.norms[0](h).relu())", "remarked"),
        ("h + nn.Linear(100, 100)(bn(h).relu())", "layer_rebuilt"),
        ("h + f(nn.BatchNorm1d(40)(h).relu())", "wrong_norm_size"),
        ("h + f(nn.functional.layer_norm(h, [100]).relu())", "failed"),
        ("h + f(h.relu())", "unattempted"),
    ],
)
def test_batch_norm_network_outcomes(block, expected):
    assert grade_function(networks.batch_norm_network, create_network_class(5, block)) == expected
