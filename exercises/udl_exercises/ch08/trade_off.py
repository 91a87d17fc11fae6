"""Exercises for notebook 8.2: the bias-variance trade-off."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from udl_exercises.ch08.model_statistics import (
    check_skewed_statistics,
    diagnose_model_statistics,
    require_model_statistics,
)
from udl_grader import Advice, Case, Cells, Close, Exercise, Property, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch08 import trade_off as ref

worksheet = Worksheet(
    "8.2",
    "Bias-variance trade-off",
    chapter="ch8",
    not_graded="Trying other numbers of data points and hidden units, to see how bias and "
    "variance change.",
)

_data_rng = np.random.RandomState()
"""The generator of the provided `generate_data`. The cases seed it to make reports reproducible."""
PROVIDED = {
    "true_function": ref.true_function,
    "generate_data": partial(ref.generate_data, rng=_data_rng),
    "fit_model_closed_form": ref.fit_model_closed_form,
    "network": ref.network,
}


mean_and_deviation = Exercise(
    worksheet,
    ref.get_model_mean_variance,
    equation="8.4",
    returns="mean_model std_model",
    checks=[
        Property(require_model_statistics, raw=True, cause=diagnose_model_statistics),
        check_skewed_statistics,
    ],
    placeholder=lambda *_: np.zeros((2, len(ref.GRID))),
    provided=PROVIDED,
    hints=[
        "Each step is one call: generate_data, fit_model_closed_form, then network.",
        "generate_data has a default noise level, so sigma_func has to be passed to it.",
    ],
)


@mean_and_deviation.cases
def generate_noise_level_cases(rng: Rng) -> Iterator[Case]:
    """Yield low-noise cases to test the mean, and a high-noise case to test the deviation."""
    _data_rng.seed(rng.integers(2**32))
    noise = int(rng.integers(25, 40)) + 0.5
    for args in (200, 6, 3, 0.01), (200, 4, 6, 0.01), (60, 70, 2, noise), (15, 1, 4, 0.3):
        yield Case(*args, globals={"x_model": ref.GRID})


def compute_fit_statistics(
    datasets: Sequence[tuple[Array, Array]], n_hidden: int, ddof: int = 0
) -> Any:
    """Return the mean and standard deviation on the grid of the models fitted to `datasets`."""
    fits = [ref.network(ref.GRID, *ref.fit_model_closed_form(x, y, n_hidden)) for x, y in datasets]
    return np.mean(fits, axis=0), np.std(fits, axis=0, ddof=ddof if fits[1:] else 0)


@mean_and_deviation.variant
def fit_to_uniform_inputs(n_data: int, n_datasets: int, n_hidden: int, sigma: float) -> Any:
    x = np.random.random((n_datasets, n_data))
    y = np.random.normal(ref.true_function(x), sigma)
    return compute_fit_statistics(list(zip(x, y, strict=True)), n_hidden, ddof=1)


@mean_and_deviation.mistake
def default_noise(n_data: int, n_datasets: int, n_hidden: int, sigma: float) -> Any:
    """The standard deviation does not increase with sigma_func, so your datasets do not use
    sigma_func as their noise level.
    """
    return ref.get_model_mean_variance(n_data, n_datasets, n_hidden, 0.3)


@mean_and_deviation.mistake
def one_dataset_reused(n_data: int, n_datasets: int, n_hidden: int, sigma: float) -> Any:
    """All the fits are the same. Each fit needs a separate dataset."""
    return ref.get_model_mean_variance(n_data, 1, n_hidden, sigma)


@mean_and_deviation.mistake
def one_unit_too_many(n_data: int, n_datasets: int, n_hidden: int, sigma: float) -> Any:
    """Your models have one hidden unit more than n_hidden."""
    return ref.get_model_mean_variance(n_data, n_datasets, n_hidden + 1, sigma)


@mean_and_deviation.mistake
def fixed_capacity(n_data: int, n_datasets: int, n_hidden: int, sigma: float) -> Any:
    """Your models have the same number of hidden units, for every value of n_hidden."""
    return ref.get_model_mean_variance(n_data, n_datasets, 3, sigma)


@mean_and_deviation.mistake
def variance_returned(*args: Any) -> Any:
    """You return the variance. Despite the function's name, the task asks for the standard
    deviation.
    """
    mean, std = ref.get_model_mean_variance(*args)
    return mean, std**2


@mean_and_deviation.mistake
def data_from_a_sine(n_data: int, n_datasets: int, n_hidden: int, sigma: float) -> Any:
    """Your models fit a plain sine wave. generate_data draws from the notebook's true function."""
    x = np.random.random((n_datasets, n_data))
    y = np.random.normal(np.sin(2 * np.pi * x), sigma)
    return compute_fit_statistics(list(zip(x, y, strict=True)), n_hidden)


@mean_and_deviation.mistake
def median_for_mean(
    n_data: int,
    n_datasets: int,
    n_hidden: int,
    sigma: float,
    *,
    generate_data: Any = ref.generate_data,
) -> Any:
    """You return the median of the fitted models. The task asks for their mean."""
    datasets = [generate_data(n_data, sigma) for _ in range(n_datasets)]
    fits = [ref.network(ref.GRID, *ref.fit_model_closed_form(x, y, n_hidden)) for x, y in datasets]
    return np.median(fits, axis=0), np.std(fits, axis=0)


def create_fixed_dataset(n_data: int, sigma: float, index: int) -> tuple[Array, Array]:
    """Return the dataset with `index`, which is the same on every call."""
    return ref.generate_data(n_data, sigma, np.random.default_rng(index))


@lru_cache(maxsize=64)
def get_model_mean_variance(n_data: int, n_datasets: int, n_hidden: int, sigma_func: float) -> Any:
    """Return the mean and standard deviation of the fits to the first `n_datasets` fixed datasets.

    This replaces the student's function if the answer does not pass with that one.
    """
    datasets = [create_fixed_dataset(n_data, sigma_func, index) for index in range(n_datasets)]
    return compute_fit_statistics(datasets, n_hidden)


def create_periodic_globals(period: int) -> dict[str, Any]:
    """Return notebook globals whose `generate_data` cycles through `period` fixed datasets.

    Bias and variance are then deterministic, even for an answer that fits the models itself.
    """
    dataset_indices = itertools.cycle(range(period))

    def generate_data(n_data: int, sigma_y: float = 0.3) -> tuple[Array, Array]:
        return create_fixed_dataset(n_data, sigma_y, next(dataset_indices))

    return {
        "generate_data": generate_data,
        "x_model": ref.GRID,
        "x_func": ref.GRID,
        "y_func": ref.true_function(ref.GRID),
    }


def generate_other_capacity_cases(rng: Rng) -> list[Case]:
    """Return a case whose numbers of hidden units differ from the notebook's 1 to 12."""
    return [Case([2, 5, 4], 40, 2, 0.3, globals=create_periodic_globals(2))]


bias_and_variance = Exercise(
    worksheet,
    ref.bias_and_variance,
    equation="8.7",
    returns="bias variance",
    cells=Cells(after="bias ="),
    supplied=list(create_periodic_globals(1)),
    checks=[
        Close(rtol=1e-3, squeeze=True),  # accepts pi instead of the notebook's 3.1413
        Advice(
            Close(generate_other_capacity_cases, rtol=1e-3, squeeze=True),
            "The code works only for 1 to 12 hidden units. Take the widths from hidden_variables.",
        ),
    ],
    placeholder=0,
    provided={"get_model_mean_variance": get_model_mean_variance},
    hints=[
        "std_model is a standard deviation at each point of x_model.",
        "Both are means of squares. Compare mean_model with the true function, not with data.",
    ],
)


@bias_and_variance.cases
def generate_capacity_cases(rng: Rng) -> Iterator[Case]:
    for n_datasets, sigma in (2, 0.3), (3, rng.uniform(0.4, 0.8)):
        case_globals = create_periodic_globals(n_datasets)
        yield Case(list(range(1, 13)), 40, n_datasets, sigma, globals=case_globals)


@bias_and_variance.variant
def compute_with_bessel_correction(*args: Any, generate_data: Any) -> Any:
    bias, variance = ref.bias_and_variance(*args, generate_data=generate_data)
    _, _, n_datasets, _ = args
    return bias, variance * n_datasets / (n_datasets - 1)


def add_formula_mistake(compute_terms: Callable[[Array, Array, int], Any]) -> None:
    """Add a mistake with the name and docstring of `compute_terms`.

    `compute_terms(error, std, n_datasets)` returns the bias and the variance for one capacity.
    """

    def compute_bias_and_variance(
        widths: list[int], n_data: int, n_datasets: int, sigma: float
    ) -> Any:
        fits = (get_model_mean_variance(n_data, n_datasets, width, sigma) for width in widths)
        y_true = ref.true_function(ref.GRID)
        rows = [compute_terms(mean - y_true, std, n_datasets) for mean, std in fits]
        return tuple(np.hsplit(np.array(rows), 2))

    name, diagnosis = compute_terms.__name__, str(compute_terms.__doc__)
    bias_and_variance.add_mistake(name, diagnosis, compute_bias_and_variance)


@add_formula_mistake
def deviation_not_squared(error: Array, std: Array, n_datasets: int) -> Any:
    """You average std_model. It is a standard deviation, so square it first."""
    return np.mean(error**2), np.mean(std)


@add_formula_mistake
def squared_after_averaging(error: Array, std: Array, n_datasets: int) -> Any:
    """You square the average of std_model. Square it at each point, and then average."""
    return np.mean(error**2), np.mean(std) ** 2


@add_formula_mistake
def bias_not_squared(error: Array, std: Array, n_datasets: int) -> Any:
    """You average the absolute error of the mean model. The book's bias is the squared error."""
    return np.mean(np.abs(error)), np.mean(std**2)


@add_formula_mistake
def mean_model_for_bias(error: Array, std: Array, n_datasets: int) -> Any:
    """You average mean_model itself. The bias is its squared distance from the true function."""
    return np.mean(error + ref.true_function(ref.GRID)), np.mean(std**2)


@add_formula_mistake
def summed(error: Array, std: Array, n_datasets: int) -> Any:
    """You sum over the points of x_model. Both terms are averages."""
    return np.sum(error**2), np.sum(std**2)


@add_formula_mistake
def divided_by_datasets(error: Array, std: Array, n_datasets: int) -> Any:
    """You divide by n_datasets, but the sums are over the points of x_model. In the notebook, both
    counts are 100.
    """
    return np.sum(error**2) / n_datasets, np.sum(std**2) / n_datasets


@add_formula_mistake
def sine_for_true_function(error: Array, std: Array, n_datasets: int) -> Any:
    """You measure the bias from a plain sine wave. That is not the notebook's true function."""
    mean = error + ref.true_function(ref.GRID)
    return np.mean((mean - np.sin(2 * np.pi * ref.GRID)) ** 2), np.mean(std**2)
