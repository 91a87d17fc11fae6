"""The checks and mistakes that the samplers of notebooks 18.2 to 18.4 share.

A sampler returns its whole path, so each row t - 1 is checked against the answer's own row t. That
check does not depend on how the noise is generated.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from udl_exercises.ch18.noise import (
    BETA,
    ROUNDING_TOLERANCE,
    Function,
    NoiseSampler,
    add_mistake_from,
    add_noise_mistakes,
    diagnose_noise,
    is_satisfied,
    require_noise,
    require_normal,
    sample_normal_noise,
)
from udl_exercises.ch18.sampler_cases import (
    check_model_parameter_used,
    create_notebook_cases,
    generate_large_cases,
    generate_noiseless_cases,
)
from udl_exercises.shared.retry_check import EitherOnError
from udl_grader import (
    Advice,
    Check,
    Either,
    Exercise,
    Property,
    Trial,
    Worksheet,
    Wrong,
    declare_kind,
    require,
)
from udl_solutions import Array

Models = Sequence[Any]
Step = Callable[[Models, Array, int, float], Any]
"""The mean of z_{t-1}, from the models, z_t, t and sigma_t."""


def create_sampler(
    compute_mean: Step,
    sample_noise: NoiseSampler = sample_normal_noise,
    sample_start: NoiseSampler = sample_normal_noise,
) -> Function:
    """Return a sampler with the given step mean, step noise and initial distribution."""

    def sample_path(model: Models, T: int, sigma_t: float, n_samples: int) -> Array:
        rows = np.zeros((T + 1, n_samples))
        rows[T] = sample_start(n_samples, 1)
        for t in range(T, 0, -1):
            mean = compute_mean(model, rows[t], t, sigma_t)
            rows[t - 1] = mean + sample_noise(n_samples, sigma_t)
        return rows

    return sample_path


def shared_start(sample_count: int, deviation: float) -> float:
    """All the samples start at the same point. Row T needs a separate standard normal value for
    each sample. The first argument of np.random.normal is the mean, and the number of values is its
    size argument."""
    return np.random.normal(sample_count)


def start_left_at_zero(sample_count: int, deviation: float) -> float:
    """Row T is still zero. The samples should start with standard normal values."""
    return 0.0


def uniform_start(sample_count: int, deviation: float) -> Array:
    """Row T is uniform between 0 and 1. It should be standard normal."""
    return np.random.rand(sample_count)


def step_left_at_zero(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The rows below row T contain no prediction. Compute each row t - 1 from row t."""
    return np.zeros_like(z)


class SamplerExercise:
    """An exercise whose result is a path. Each of `accepted_steps` is a correct step mean.

    `is_sigma_fixed` says whether the notebook uses only one sigma_t, the square root of beta.
    """

    def __init__(
        self,
        worksheet: Worksheet,
        reference: Function,
        accepted_steps: Sequence[Step],
        is_sigma_fixed: bool = True,
        **options: Any,
    ) -> None:
        self._accepted_steps, self._wrong_steps = accepted_steps, list[Step]()
        self.exercise = Exercise(
            worksheet,
            reference,
            generate_noiseless_cases,
            # Notebook 18.3 has a parameter beta_t since February 2026, and answers often add beta.
            provided={"beta": BETA, "beta_t": BETA},
            supplied=["beta", "all_models"],
            checks=[
                declare_kind(Property.kind)(self._create_path_check(is_sigma_fixed)),
                Advice(
                    check_model_parameter_used,
                    "The function reads the global all_models. Use the parameter model instead.",
                ),
            ],
            **options,
        )
        correct_step = accepted_steps[0]
        for step in accepted_steps[1:]:
            self.exercise.variant(create_sampler(step))
        add_noise_mistakes(
            self.exercise, lambda sample_noise: create_sampler(correct_step, sample_noise)
        )
        for sample_start in shared_start, start_left_at_zero, uniform_start:
            add_mistake_from(
                self.exercise, sample_start, create_sampler(correct_step, sample_start=sample_start)
            )

        @self.add_step_mistake
        def models_reversed(model: Models, z: Array, t: int, sigma_t: float) -> Any:
            """The models are used in the wrong order. The last model in the list is for the first
            reverse step."""
            return correct_step(model[::-1], z, t, sigma_t)

        @self.add_step_mistake
        def one_model_throughout(model: Models, z: Array, t: int, sigma_t: float) -> Any:
            """Every step uses the last model in the list. Each step should use its own model."""
            return correct_step([model[-1]] * len(model), z, t, sigma_t)

        @self.exercise.mistake
        def same_noise_each_step(model: Models, T: int, sigma_t: float, n_samples: int) -> Any:
            """The same noise is used more than once. Every step needs new noise."""
            noise = sample_normal_noise(n_samples, sigma_t)
            return create_sampler(correct_step, lambda *_: noise)(model, T, sigma_t, n_samples)

    def add_step_mistake(self, step: Step) -> Step:
        """Add the wrong step mean `step`, whose docstring diagnoses any path that follows it."""
        self._wrong_steps.append(step)
        add_mistake_from(self.exercise, step, create_sampler(step))
        return step

    def _create_path_check(self, is_sigma_fixed: bool) -> Check:
        """Return a check of the path that accepts, with a remark, the notebook's fixed values."""

        def check_any_arguments(trial: Trial) -> None:
            Property(self._require_path)(trial)
            Property(self._require_path, generate_large_cases)(trial)

        if not is_sigma_fixed:
            return check_any_arguments
        check: Check = EitherOnError(
            check_any_arguments,
            Property(self._require_path, create_notebook_cases(T=3, n_samples=100_000)),
            "ValueError",
            "The function works only for 100,000 samples. Use the parameter n_samples, not the "
            "global n_sample.",
        )
        check = EitherOnError(
            check,
            Property(self._require_path, create_notebook_cases(T=100, n_samples=400)),
            "IndexError",
            "The function works only for 100 steps. Use the parameter T.",
        )
        return Either(
            check,
            Property(self._require_path, create_notebook_cases(T=3, n_samples=4000)),
            "The function works only if sigma_t is the square root of beta, as in the notebook. "
            "Use sigma_t for the added noise, and only for that.",
        )

    def _require_path(
        self, rows: Array, model: Models, T: int, sigma_t: float, n_samples: int
    ) -> None:
        """Raise `Wrong` unless `rows` follow an accepted step mean, with independent noise."""

        def compute_means(step: Step) -> Array:
            return np.array([step(model, rows[t], t, sigma_t) for t in range(1, T + 1)])

        _require_start(rows[T], T)
        nearest_means = min(
            map(compute_means, self._accepted_steps),
            key=lambda means: np.sum((rows[:-1] - means) ** 2),
        )
        try:
            _require_steps(rows, nearest_means, sigma_t)
        except Wrong as wrong:
            matches = (
                step.__name__
                for step in self._wrong_steps
                if is_satisfied(_require_steps, rows, compute_means(step), sigma_t)
            )
            raise Wrong(str(wrong), mistake=next(matches, wrong.mistake)) from None
        if sigma_t:
            noise = np.vstack([(rows[1:-1] - nearest_means[1:]) / sigma_t, rows[T]])
            max_correlation = np.abs(np.corrcoef(noise) - np.eye(T)).max()
            require(
                max_correlation < 0.5,
                f"The noise of two rows has a correlation of magnitude {max_correlation:.2f}, "
                "expected about 0.",
                "same_noise_each_step",
            )


def _require_start(row: Array, T: int) -> None:
    """Raise `Wrong` unless `row`, which is row `T` of a path, is standard normal."""
    expected = "Expected standard normal samples."
    require(row.any(), f"Row {T} is all zeros. {expected}", start_left_at_zero.__name__)
    require(
        np.ptp(row), f"Every entry of row {T} is {row[0]:.6g}. {expected}", shared_start.__name__
    )
    try:
        require_normal(row, 1, f"The entries of row {T}")
    except Wrong as wrong:
        is_uniform = diagnose_noise(row, 1) == "uniform_noise"
        raise Wrong(str(wrong), mistake=uniform_start.__name__ if is_uniform else "") from None


def _require_steps(rows: Array, means: Array, sigma_t: float) -> None:
    """Raise `Wrong` unless each row is its mean plus noise with standard deviation `sigma_t`.

    The notebooks add noise on the last step and the book does not, so both are accepted.
    """
    noise = rows[:-1] - means
    is_exact = np.abs(noise) <= ROUNDING_TOLERANCE * (1 + np.abs(means))
    for row in reversed(range(len(means))):
        if is_exact[row].all() and not (sigma_t and row):
            continue
        if sigma_t:
            description = (
                f"The differences between row {row} and the means computed from row {row + 1}"
            )
            require_noise(noise[row], sigma_t, description)
        else:
            column = is_exact[row].argmin()
            raise Wrong(
                f"With sigma_t = 0 and {rows[row + 1, column]:.6g} in row {row + 1}, the sample in "
                f"row {row} is {rows[row, column]:.6g}, expected {means[row, column]:.6g}.",
                mistake=diagnose_noise(noise[row], 0),
            )
