"""Seeded families of functions with known gradients, and ways to make a gradient wrong.

A family takes a generator and a dtype, and returns a function that computes in that dtype, its
gradient, and the parameters. The gradient and the parameters are lists of arrays.
"""

import numpy as np


def create_relu_network(rng, dtype, widths=(3, 6, 5, 2), batch_size=4):
    shapes = list(zip(widths[1:], widths, strict=False))
    at = [rng.normal(size=shape) * np.sqrt(2 / shape[1]) for shape in shapes]
    at = [x.astype(dtype) for x in at + [rng.normal(0, 0.3, (rows, 1)) for rows, _ in shapes]]
    X, Y = (rng.normal(size=(n, batch_size)).astype(dtype) for n in (widths[0], widths[-1]))

    def run_forward(parameters):
        activations = [X]
        for W, b in zip(parameters, parameters[len(shapes) :], strict=False):
            output = W.astype(dtype) @ activations[-1] + b.astype(dtype)
            activations.append(output.clip(0))
        return output - Y, activations[:-1]

    error, activations = run_forward(at)
    delta, weights, biases = 2 * error, [], []
    for W, activation in zip(at[len(shapes) - 1 :: -1], activations[::-1], strict=True):
        weights.insert(0, delta @ activation.T)
        biases.insert(0, delta.sum(axis=1, keepdims=True))
        delta = W.T @ delta * (activation > 0)
    return lambda p: np.sum(run_forward(p)[0] ** 2), weights + biases, at


def create_quadratic(rng, dtype):
    x = (rng.normal(size=rng.choice([1, 7, 300])) * 10.0 ** rng.integers(-2, 2)).astype(dtype)
    return lambda p: np.sum(p[0].astype(dtype) ** 2), [2 * x], [x]


def create_sine(rng, dtype):
    x, frequency = rng.normal(size=5).astype(dtype), 2.0 ** int(rng.integers(-2, 6))
    gradient = frequency * np.cos(frequency * x)
    return lambda p: np.sin(frequency * p[0].astype(dtype)).sum(), [gradient], [x]


def create_log_sum_exp(rng, dtype):
    x = rng.normal(0, 2, 12).astype(dtype)
    return lambda p: np.log(np.exp(p[0].astype(dtype)).sum()), [np.exp(x) / np.exp(x).sum()], [x]


def create_offset(rng, dtype):
    x = rng.normal(size=6).astype(dtype)
    offset = dtype(np.finfo(dtype).eps ** -rng.uniform(0.3, 1.3))
    removed = offset if rng.random() < 0.5 else 0
    return lambda p: offset + np.sin(p[0].astype(dtype)).sum() - removed, [np.cos(x)], [x]


def create_quantized(rng, dtype):
    # With a quantum above 1, a parameter may have no effect at all, and its true gradient is 0.
    x, quantum = rng.normal(size=4).astype(dtype), 10 ** rng.uniform(-8, 0)

    def compute_value(p):
        return np.round(float(np.sin(p[0].astype(dtype)).sum()) / quantum) * quantum

    return compute_value, [np.cos(x)], [x]


def create_unequal_terms(rng, dtype):
    x, y = rng.normal(size=(2, 4)).astype(dtype)
    factor = dtype(np.finfo(dtype).eps ** rng.uniform(0.2, 1.2))
    term, derivative = [(np.square, 2 * y), (np.abs, np.sign(y)), (np.positive, y**0)][
        rng.integers(3)
    ]

    def compute_value(p):
        return np.sum(p[0].astype(dtype) ** 2) + factor * term(p[1].astype(dtype)).sum()

    return compute_value, [2 * x, factor * derivative], [x, y]


def create_noisy(rng, dtype):
    x, deviation = rng.normal(size=4).astype(dtype), 10 ** rng.uniform(-12, 0)
    return lambda p: np.sum(p[0].astype(dtype) ** 2) + rng.normal(0, deviation), [2 * x], [x]


MEASURABLE_FAMILIES = [create_relu_network, create_quadratic, create_sine, create_log_sum_exp]
ILL_CONDITIONED_FAMILIES = [create_offset, create_quantized, create_unequal_terms, create_noisy]


def zero_largest_entry(array, rng):
    return np.where(np.abs(array) == np.abs(array).max(), 0, array)


def add_noise(array, rng):
    noise = rng.choice([-0.2, 0.2], array.shape) * np.sqrt(np.mean(array.astype(float) ** 2))
    return (array + noise).astype(array.dtype)


CORRUPTIONS = {
    "zero": lambda array, rng: 0 * array,
    "negate": lambda array, rng: -array,
    "double": lambda array, rng: 2 * array,
    "scale_by_5_percent": lambda array, rng: 1.05 * array,
    "zero_largest_entry": zero_largest_entry,
    "add_noise": add_noise,
}


def corrupt_gradient(gradient, corruption, rng):
    """Return `gradient` with one nonzero array made wrong, or None if all arrays are zero."""
    indices = [index for index, array in enumerate(gradient) if array.any()]
    if not indices:
        return None
    index = rng.choice(indices)
    return [
        *gradient[:index],
        CORRUPTIONS[corruption](gradient[index], rng),
        *gradient[index + 1 :],
    ]
