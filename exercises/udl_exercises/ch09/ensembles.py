"""Exercises for notebook 9.3: ensembling."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.causes import attribute_failure_to
from udl_grader import (
    Advice,
    Case,
    Cells,
    Close,
    Exercise,
    Property,
    Rng,
    Trial,
    Worksheet,
    array,
    require,
    require_frequencies,
)
from udl_solutions import Array
from udl_solutions.ch09 import ensembles as ref

worksheet = Worksheet("9.3", "Ensembling", chapter="ch9")


def probe_without_seeds(answer: Callable[[int], Any], n_data: int) -> Any:
    """Return `answer(n_data)`, with any seeds that the answer sets ignored.

    Its samples are then independent, even if it creates a seeded generator on each call.
    """
    import random

    create_generator = np.random.default_rng

    class UnseededRandomState(np.random.RandomState):
        """A legacy generator that takes its seed from the global generator."""

        def __init__(self, seed: Any = None) -> None:
            super().__init__(random.getrandbits(32))

    replacements = [
        (np.random, "default_rng", lambda seed=None: create_generator(random.getrandbits(32))),
        (np.random, "RandomState", UnseededRandomState),
        (np.random, "seed", lambda *_, **__: None),
        (random, "seed", lambda *_, **__: None),
    ]
    originals = [(module, name, getattr(module, name)) for module, name, _ in replacements]
    try:
        for replacement in replacements:
            setattr(*replacement)
        return answer(n_data)
    finally:
        for original in originals:
            setattr(*original)


def require_bootstrap_sample(result: Any, n_data: int) -> None:
    """Require indices that are drawn uniformly and with replacement from range(`n_data`).

    The notebook does not specify how many to draw, so `n_data` / 2 or more is acceptable.
    """
    indices = array(result, [None])
    n_drawn, n_distinct = len(indices), len(np.unique(indices))
    require(
        2 * n_drawn >= n_data,
        f"The result has {n_drawn} indices for {n_data} examples, expected one for each example.",
        "too_few_drawn",
    )
    require(
        np.asarray(result).dtype.kind in "iu" and indices.min() >= 0 and indices.max() < n_data,
        f"The indices should be integers from 0 to {n_data - 1}.",
    )
    if n_data <= 100:
        return  # one small sample may lack repeats by chance, so `require_every_index` decides
    require_repeated_index([indices])
    fifths = np.arange(n_data) * 5 // n_data
    counts = np.bincount(fifths[indices.astype(int)], minlength=5)
    probabilities = np.bincount(fifths, minlength=5) / n_data
    with attribute_failure_to("from_part_of_the_data"):
        require(indices.max() >= n_data // 2, "No index is in the second half of the data.")
        require_frequencies(counts, n_drawn, probabilities, "Indices in one fifth of the data")
    # Whether examples are drawn is negatively associated, so the same tail bound holds.
    require_frequencies(
        n_distinct, n_data, 1 - (1 - 1 / n_data) ** n_drawn, "Examples that are drawn"
    )


def require_repeated_index(samples: list[Array]) -> None:
    """Require an index that occurs twice in one of `samples`."""
    require(
        any(len(np.unique(sample)) < len(sample) for sample in samples),
        "No index occurs twice, expected repeated indices.",
        "without_replacement",
    )


def generate_small_dataset_cases(rng: Rng) -> list[Case]:
    """Return a case with the notebook's 15 examples."""
    return [Case(15)]


def require_every_index(results: list[Any], n_data: int) -> None:
    """Require that every index occurs in at least one of `results`, and that some index repeats.

    An index that is never drawn is detectable only with few examples and many samples.
    """
    samples = [array(result, [None]) for result in results]
    require_repeated_index(samples)
    if len({sample.tobytes() for sample in samples}) < len(samples) // 2:
        return  # the probe did not intercept the answer's seed, so the samples are not independent
    indices = np.concatenate(samples)
    missing = np.setdiff1d(np.arange(n_data), indices)
    endpoint_mistakes = {(0,): "first_left_out", (n_data - 1,): "last_left_out"}
    require(
        not missing.size,
        f"Index {min(missing, default=0)} of {n_data} is never drawn.",
        endpoint_mistakes.get(tuple(missing), "from_part_of_the_data"),
    )


def require_full_size(result: Any, n_data: int) -> None:
    """Require exactly `n_data` indices."""
    array(result, [n_data])


resample = Exercise(
    worksheet,
    ref.resampled_indices,
    returns="resampled_indices",
    placeholder=lambda n_data: np.arange(n_data),
    checks=[
        Property(require_bootstrap_sample, raw=True),
        Property(require_every_index, generate_small_dataset_cases, raw=True, times=60),
        Advice(
            Property(require_full_size, raw=True), "It is usual to draw exactly n_data indices."
        ),
    ],
    cells=Cells(typed=Case(15)),
    probe=probe_without_seeds,
    hints=[
        "Each model gets as many examples as the dataset has, so some will occur twice.",
        "np.random.choice(n, size) draws from range(n), with replacement by default.",
    ],
)
resample.cases(lambda rng: [Case(int(rng.integers(300, 340)))])


@resample.variant
def return_sorted_indices(n_data: int) -> Array:
    return np.sort(np.random.randint(0, n_data, n_data))


@resample.mistake
def without_replacement(n_data: int) -> Array:
    """You draw without replacement. It must be possible to draw an example more than once."""
    return np.random.choice(n_data, n_data, replace=False)


@resample.mistake
def too_few_drawn(n_data: int) -> Array:
    """You draw far fewer indices than there are examples. Each model needs a whole dataset."""
    return np.random.choice(n_data, 4)


@resample.mistake
def from_part_of_the_data(n_data: int) -> Array:
    """You draw mostly or only from a part of the data. Every index must be equally likely."""
    return np.random.choice(3 * n_data // 4, n_data)


@resample.mistake
def last_left_out(n_data: int) -> Array:
    """The last example is never drawn. NumPy already excludes the upper bound."""
    return np.random.randint(0, n_data - 1, n_data)


@resample.mistake
def first_left_out(n_data: int) -> Array:
    """The first example is never drawn. Indices start at 0."""
    return np.random.randint(1, n_data, n_data)


def generate_prediction_cases(rng: Rng, n_model: int = 4) -> Iterator[Case]:
    """Yield the predictions of `n_model` models at 100 inputs.

    The number of inputs is fixed, because an answer may loop over the notebook's own grid.
    """
    yield Case(
        np.arange(100.0) + np.arange(n_model, 0, -1)[:, None] ** 2, globals={"n_model": n_model}
    )
    yield Case(rng.normal(size=(n_model, 100)), globals={"n_model": n_model})


def diagnose_scalar_result(trial: Trial) -> str:
    """Return the mistake `over_everything` if the answer returned a single number."""
    return "over_everything" if isinstance(trial.calls[0].value, float) else ""


def add_ensemble_exercise(
    reference: Callable[..., Array], reduce_array: Callable[..., Any]
) -> Exercise:
    """Add and return an exercise that combines the models' predictions with `reduce_array`."""
    name = reference.__name__
    other_size_check = Close(lambda rng: generate_prediction_cases(rng, 7), squeeze=True)
    exercise = Exercise(
        worksheet,
        reference,
        returns=name,
        placeholder=lambda all_y_model: all_y_model[0],
        checks=[
            Close(squeeze=True, cause=diagnose_scalar_result),
            Advice(other_size_check, "The code works only for four models."),
        ],
        cells=Cells(after=name),
        supplied=["n_model"],
        hints=["Combine the models at each input.", "Axis 0 of all_y_model indexes the models."],
    )
    exercise.cases(generate_prediction_cases)

    @exercise.mistake
    def over_the_inputs(all_y_model: Array) -> Any:
        """You combine along each row, which gives a number for each model, not for each input."""
        return reduce_array(all_y_model, axis=1)

    @exercise.mistake
    def over_everything(all_y_model: Array) -> Any:
        """You reduce to one number. Each input needs its own value, computed from its column of
        all_y_model.
        """
        return reduce_array(all_y_model)

    return exercise


median = add_ensemble_exercise(ref.y_model_median, np.median)
mean = add_ensemble_exercise(ref.y_model_mean, np.mean)


@median.mistake
def mean_for_median(all_y_model: Array) -> Any:
    """This is the mean of the models, but the task asks for their median."""
    return np.mean(all_y_model, axis=0)


@median.mistake
def upper_middle(all_y_model: Array) -> Any:
    """With an even number of models, the median lies halfway between the two middle values."""
    return np.sort(all_y_model, axis=0)[len(all_y_model) // 2]


@mean.mistake
def median_for_mean(all_y_model: Array) -> Any:
    """This is the median of the models, but the task asks for their mean."""
    return np.median(all_y_model, axis=0)
