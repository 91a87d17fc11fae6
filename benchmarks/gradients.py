"""Time the gradient check on a ReLU network: `python benchmarks/gradients.py`."""

import os
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from udl_grader import check_gradient

WIDTHS, BATCH_SIZE = [100, 250, 250, 50], 16
rng = np.random.default_rng(0)
shapes = list(zip(WIDTHS[1:], WIDTHS, strict=False))
AT = (
    [rng.normal(size=s) * np.sqrt(2 / s[1]) for s in shapes],
    [rng.normal(size=(n, 1)) for n, _ in shapes],
)
X, Y = rng.normal(size=(WIDTHS[0], BATCH_SIZE)), rng.normal(size=(WIDTHS[-1], BATCH_SIZE))


def run_forward(parameters):
    """Return the output errors and the input of each layer."""
    activations = [X]
    for W, b in zip(*parameters, strict=True):
        output = W @ activations[-1] + b
        activations.append(output.clip(0))
    return output - Y, activations[:-1]


def compute_gradient():
    """Return the gradient of the least squares loss at `AT`."""
    error, activations = run_forward(AT)
    delta, weights, biases = 2 * error, [], []
    for W, h in zip(AT[0][::-1], activations[::-1], strict=True):
        weights.insert(0, delta @ h.T)
        biases.insert(0, delta.sum(axis=1, keepdims=True))
        delta = W.T @ delta * (h > 0)
    return weights, biases


one_wrong = compute_gradient()
one_wrong[0][1].flat[np.abs(one_wrong[0][1]).argsort(axis=None)[-20_000]] *= 1.001
CASES = {
    "right": compute_gradient(),
    "one entry wrong by 0.1%": one_wrong,
    "all halved": [[part / 2 for part in parts] for parts in compute_gradient()],
}

print(f"{sum(part.size for parts in AT for part in parts):,} parameters, batch of {BATCH_SIZE}")
for name, claimed in CASES.items():
    start_time = time.process_time()
    report = check_gradient(lambda p: np.sum(run_forward(p)[0] ** 2), claimed, AT)
    print(
        f"{name:<24}{len(report.mismatches)} arrays wrong{time.process_time() - start_time:>8.2f} s"
    )
