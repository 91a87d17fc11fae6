"""Additional exercises on the parts of a training loop."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch06.epochs import read_epoch_order, require_uniform_shuffle
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Property, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch06 import optimizers as ref

GradientFunction = Callable[[Array], Array]

worksheet = Worksheet("6.optimizers", "The parts of a training loop", chapter="ch6")
PHI, M, GRADIENT = np.array([[1.0, -2.0], [0.5, 1.0], [4.0, -3.0]])
SHAPES = (2, 1), (3, 4)


def draw_hyperparameters(rng: Rng) -> tuple[float, float]:
    """Return a random learning rate, and a random decay factor such as beta."""
    return rng.uniform(0.1, 0.4), rng.uniform(0.6, 0.8)


momentum = Exercise(
    worksheet,
    ref.momentum_step,
    equation="6.11",
    returns="phi m",
    hints=[
        "Update the momentum first, and move phi with its new value.",
        "The weights of the old momentum and of the gradient sum to 1.",
    ],
    banned=["torch.optim"],
)


@momentum.cases
def generate_momentum_cases(rng: Rng) -> Iterator[Case]:
    yield Case(PHI, M, GRADIENT, 0.1, 0.75)
    for shape in SHAPES:
        yield Case(*draw_coefficients(rng, 3, *shape), *draw_hyperparameters(rng))


@momentum.mistake
def gradient_not_weighted(phi: Array, m: Array, g: Array, alpha: float, beta: float) -> Any:
    """You add the unweighted gradient, as some libraries do. The book weights it by 1 - beta."""
    return ref.momentum_step(phi, m, g / (1 - beta), alpha, beta)


@momentum.mistake
def weights_swapped(phi: Array, m: Array, g: Array, alpha: float, beta: float) -> Any:
    """The weights are swapped. beta is the weight of the old momentum."""
    return ref.momentum_step(phi, m, g, alpha, 1 - beta)


@momentum.mistake
def moves_with_old_momentum(phi: Array, m: Array, g: Array, alpha: float, beta: float) -> Any:
    """You move phi with the old momentum, so the gradient takes effect one step late."""
    return phi - alpha * m, ref.momentum_step(phi, m, g, alpha, beta)[1]


nesterov = Exercise(
    worksheet,
    ref.nesterov_step,
    equation="6.12",
    returns="phi m",
    hints=[
        "It is the momentum update, with the gradient evaluated at a different point.",
        "The look-ahead point is used only to evaluate the gradient. The step starts from phi.",
    ],
    banned=["torch.optim"],
)


@nesterov.cases
def generate_nesterov_cases(rng: Rng) -> Iterator[Case]:
    yield Case(PHI, M, np.square, 0.1, 0.75)
    for shape in SHAPES:
        yield Case(*draw_coefficients(rng, 2, *shape), np.sinh, *draw_hyperparameters(rng))


@nesterov.variant
def look_ahead_without_beta(
    phi: Array, m: Array, gradient_at: GradientFunction, alpha: float, beta: float
) -> Any:
    """You look ahead by alpha * m, as early printings of the book do.
    The errata correct this to alpha * beta * m."""
    return ref.momentum_step(phi, m, gradient_at(phi - alpha * m), alpha, beta)


@nesterov.mistake
def no_look_ahead(
    phi: Array, m: Array, gradient_at: GradientFunction, alpha: float, beta: float
) -> Any:
    """You evaluate the gradient at phi, which is ordinary momentum."""
    return ref.momentum_step(phi, m, gradient_at(phi), alpha, beta)


@nesterov.mistake
def looks_behind(
    phi: Array, m: Array, gradient_at: GradientFunction, alpha: float, beta: float
) -> Any:
    """Your look-ahead has the wrong sign.
    The update subtracts the momentum, so the look-ahead must subtract it too."""
    return ref.momentum_step(phi, m, gradient_at(phi + alpha * beta * m), alpha, beta)


@nesterov.mistake
def steps_from_ahead(
    phi: Array, m: Array, gradient_at: GradientFunction, alpha: float, beta: float
) -> Any:
    """Your step starts from the look-ahead point, so the old momentum is applied twice."""
    look_ahead_phi = phi - alpha * beta * m
    return ref.momentum_step(look_ahead_phi, m, gradient_at(look_ahead_phi), alpha, beta)


adam = Exercise(
    worksheet,
    ref.adam_step,
    equation="6.17",
    returns="phi m v",
    hints=[
        "Update both averages, apply the bias corrections to copies of them, then update phi.",
        "After t + 1 updates from zero, the weights in m sum to 1 - beta**(t + 1).",
    ],
    banned=["torch.optim"],
)


@adam.cases
def generate_adam_cases(rng: Rng) -> Iterator[Case]:
    yield Case(PHI, np.zeros(2), np.zeros(2), GRADIENT, 0, 0.1, 0.9, 0.99, 1e-8)
    for t, shape in zip((1, 5), SHAPES, strict=True):
        phi, m, v, gradient = draw_coefficients(rng, 4, *shape)
        yield Case(
            phi, m, v**2, gradient, t, *draw_hyperparameters(rng), rng.uniform(0.85, 0.99), 0.1
        )


@adam.mistake
def uncorrected(
    phi: Array, m: Array, v: Array, gradient: Array, t: int, *hyperparameters: float
) -> Any:
    """You update phi with the uncorrected m and v. Both started at zero, so they are too small."""
    return ref.adam_step(phi, m, v, gradient, 10**6, *hyperparameters)


@adam.mistake
def corrections_returned(*args: Any) -> Any:
    """You return the corrected m and v, which the next update would correct again."""
    t, _, beta, gamma, _ = args[4:]
    phi, m, v = ref.adam_step(*args)
    return phi, m / (1 - beta ** (t + 1)), v / (1 - gamma ** (t + 1))


@adam.mistake
def epsilon_under_the_root(*args: Any) -> Any:
    """epsilon is inside your square root. Add it after taking the square root."""
    t, alpha, beta, gamma, epsilon = args[4:]
    _, m, v = ref.adam_step(*args)
    denominator = np.sqrt(v / (1 - gamma ** (t + 1)) + epsilon)
    return args[0] - alpha * m / (1 - beta ** (t + 1)) / denominator, m, v


epoch = Exercise(
    worksheet,
    ref.epoch_batches,
    checks=[
        Property(read_epoch_order, raw=True),
        Property(require_uniform_shuffle, lambda rng: [Case(6, 2)], raw=True, times=200),
    ],
    hints=[
        "Shuffle all the indices once, then split them into batches.",
        "A slice that extends past the end is shorter, which gives the last batch.",
    ],
)
epoch.cases(lambda rng: [Case(6, 2), Case(7, 3), Case(3, 5), Case(int(rng.integers(21, 30)), 10)])


@epoch.mistake
def not_shuffled(n_data: int, batch_size: int) -> Any:
    """The indices are in the same order every time.
    Shuffle them in every call, before splitting."""
    return np.split(np.arange(n_data), range(batch_size, n_data, batch_size))


@epoch.mistake
def only_batches_shuffled(n_data: int, batch_size: int) -> Any:
    """Some indices share a batch too often or too rarely.
    Shuffle the indices themselves, not the batches."""
    batches, full_batch_count = not_shuffled(n_data, batch_size), n_data // batch_size
    order = np.random.permutation(full_batch_count)
    return [batches[index] for index in order] + batches[full_batch_count:]


@epoch.mistake
def remainder_dropped(n_data: int, batch_size: int) -> Any:
    """A batch is missing. The remaining indices form a shorter last batch."""
    return ref.epoch_batches(n_data, batch_size)[: n_data // batch_size]


@epoch.mistake
def each_batch_drawn_afresh(n_data: int, batch_size: int) -> Any:
    """An index occurs twice in one epoch. All the batches must come from a single shuffle."""
    return [
        np.random.permutation(n_data)[: len(batch)]
        for batch in ref.epoch_batches(n_data, batch_size)
    ]


decay = Exercise(
    worksheet,
    ref.step_decay_rates,
    hints=[
        "Each rate is alpha times a power of factor.",
        "Integer division counts the periods that are complete before a step.",
    ],
)


@decay.cases
def generate_schedule_cases(rng: Rng) -> Iterator[Case]:
    yield Case(0.8, 0.5, 2, 5)
    yield Case(*draw_hyperparameters(rng), 1, 4)
    yield Case(*draw_hyperparameters(rng), int(rng.integers(3, 7)), 19)


@decay.mistake
def decays_at_once(alpha: float, factor: float, period: int, n_steps: int) -> Array:
    """The rate already decreases at step 0, which is a multiple of the period too."""
    return ref.step_decay_rates(alpha * factor, factor, period, n_steps)


@decay.mistake
def a_step_early(alpha: float, factor: float, period: int, n_steps: int) -> Array:
    """The rate decreases one step too early. The last step of a period still has the old rate."""
    return ref.step_decay_rates(alpha, factor, period, n_steps + 1)[1:]


@decay.mistake
def decays_smoothly(alpha: float, factor: float, period: int, n_steps: int) -> Array:
    """The rate decreases in every step. It must be constant for a whole period."""
    return alpha * factor ** (np.arange(n_steps) / period)
