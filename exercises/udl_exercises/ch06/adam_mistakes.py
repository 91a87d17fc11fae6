"""The named mistakes of the Adam exercise in notebook 6.5.

Each replaces one part of `run_modified_adam`. In the replacements, `x` holds m and v as its rows,
`decay` is the column (beta, gamma), `g` is the gradient, and `t` is the index of one of `n` steps.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from udl_exercises.ch06.fitting import make_column
from udl_grader import Exercise, Flaw, Trial, array
from udl_solutions import Array
from udl_solutions.ch06.adaptive import GradientFunction


def run_modified_adam(
    start: Array,
    n_steps: int,
    *hyperparameters: float,
    get_loss_gradient: GradientFunction,
    get_decay: Callable[[float, float], Array] = make_column,
    average: Callable[..., Any] = lambda x, decay, g: decay * x + (1 - decay) * [g, g**2],
    correct: Callable[..., Any] = lambda x, decay, t, n: x / (1 - decay ** (t + 1)),
    step: Callable[..., Any] = lambda m, v, g: m / np.sqrt(v),
    stores_corrected: bool = False,
) -> Array:
    """Return the path of Adam. The keyword parameters with defaults replace its parts."""
    alpha, beta, gamma, _ = hyperparameters
    path, moments, decay = [start[:, 0]], np.zeros((2, 2)), get_decay(beta, gamma)
    for t in range(n_steps):
        gradient = get_loss_gradient(*path[-1])
        moments = average(moments, decay, gradient)
        corrected_moments = correct(moments, decay, t, n_steps)
        if stores_corrected:
            moments = corrected_moments
        path.append(path[-1] - alpha * step(*corrected_moments, gradient))
    return np.column_stack(path)


CORRECTION_FLAWS = [
    Flaw(
        "uncorrected",
        "The update uses m and v without their bias corrections. It needs m_tilde and v_tilde.",
        {"correct": lambda x, decay, t, n: x},
    ),
    Flaw(
        "m_uncorrected",
        "The update uses v with its bias correction, but m without. It needs m_tilde too.",
        {"correct": lambda x, decay, t, n: x / (1 - make_column(0, 1) * decay ** (t + 1))},
    ),
    Flaw(
        "v_uncorrected",
        "The update uses m with its bias correction, but v without. It needs v_tilde too.",
        {"correct": lambda x, decay, t, n: x / (1 - make_column(1, 0) * decay ** (t + 1))},
    ),
    Flaw(
        "power_left_out",
        "Your bias corrections are the same in every step. "
        "Raise beta and gamma to the power of the step number.",
        {"correct": lambda x, decay, t, n: x / (1 - decay)},
    ),
    Flaw(
        "power_from_zero",
        "The first step is not a finite number, as happens if the exponent in the bias "
        "corrections starts at 0. It must start at 1.",
        {"correct": lambda x, decay, t, n: x / (1 - decay**t)},
    ),
    Flaw(
        "power_of_beta_from_zero",
        "The first step is infinite, as happens if the exponent of beta starts at 0. "
        "It must start at 1.",
        {"correct": lambda x, decay, t, n: x / (1 - decay ** make_column(t, t + 1))},
    ),
    Flaw(
        "product_for_power",
        "Your bias corrections multiply beta and gamma by the step number. "
        "The step number is their exponent.",
        {"correct": lambda x, decay, t, n: x / (1 - decay * (t + 1))},
    ),
    Flaw(
        "brackets_left_out",
        "You subtract the powers from m and v. The divisor is 1 minus the power, in parentheses.",
        {"correct": lambda x, decay, t, n: x - decay ** (t + 1)},
    ),
    Flaw(
        "power_from_two",
        "The exponent in your bias corrections starts at 2, expected 1.",
        {"correct": lambda x, decay, t, n: x / (1 - decay ** (t + 2))},
    ),
    Flaw(
        "power_of_all_steps",
        "The exponent in your bias corrections is the total number of steps, "
        "instead of the current step number.",
        {"correct": lambda x, decay, t, n: x / (1 - decay**n)},
    ),
    Flaw(
        "power_of_all_steps_and_one",
        "The exponent in your bias corrections depends on n_steps, "
        "instead of the current step number.",
        {"correct": lambda x, decay, t, n: x / (1 - decay ** (n + 1))},
    ),
    Flaw(
        "power_of_the_difference",
        "Your bias corrections apply the exponent to 1 - beta. Apply it only to beta and to gamma.",
        {"correct": lambda x, decay, t, n: x / ((1 - decay) ** (t + 1))},
    ),
    Flaw(
        "one_share_for_both",
        "You correct v with beta. Correct each average with its own coefficient.",
        {"correct": lambda x, decay, t, n: x / (1 - decay[0] ** (t + 1))},
    ),
    Flaw(
        "correction_kept",
        "You store the corrected values in m and v, so the corrections accumulate.",
        {"stores_corrected": True},
    ),
]
UPDATE_FLAWS = [
    Flaw(
        "shares_swapped",
        "beta and gamma are swapped. beta is the coefficient of m, and gamma is that of v.",
        {"get_decay": lambda beta, gamma: make_column(gamma, beta)},
    ),
    Flaw(
        "gamma_unused",
        "You use beta for v too. The coefficient of v is gamma.",
        {"get_decay": lambda beta, gamma: make_column(beta, beta)},
    ),
    Flaw(
        "weights_swapped",
        "The weights of your averages are swapped. beta and gamma multiply the old values.",
        {"average": lambda x, decay, g: (1 - decay) * x + decay * [g, g**2]},
    ),
    Flaw(
        "gradient_not_weighted",
        "You add the unweighted gradient to m. The book weights it by 1 - beta.",
        {"average": lambda x, decay, g: decay * x + [g, (1 - decay[1]) * g**2]},
    ),
    Flaw(
        "neither_weighted",
        "You add the unweighted gradient and its square. Weight them by 1 - beta and 1 - gamma.",
        {"average": lambda x, decay, g: decay * x + [g, g**2]},
    ),
    Flaw(
        "gradient_not_squared",
        "v averages the gradient itself. It needs the square of the gradient.",
        {"average": lambda x, decay, g: decay * x + (1 - decay) * g},
    ),
    Flaw(
        "momentum_squared",
        "v averages the square of m. It needs the square of the gradient.",
        {
            "average": lambda x, decay, g: (
                decay * x + (1 - decay) * [g, (decay * x + (1 - decay) * g)[0] ** 2]
            )
        },
    ),
    Flaw(
        "vector_length",
        "v averages the squared length of the gradient vector. Square the gradient elementwise.",
        {"average": lambda x, decay, g: decay * x + (1 - decay) * [g, np.full(2, g @ g)]},
    ),
    Flaw(
        "root_left_out",
        "You divide by v_tilde instead of its square root.",
        {"step": lambda m, v, g: m / v},
    ),
    Flaw(
        "momentum_unused",
        "The update uses the current gradient. It needs the corrected average, m_tilde.",
        {"step": lambda m, v, g: g / np.sqrt(v)},
    ),
    Flaw(
        "uphill",
        "You add the step. The gradient points uphill, so subtract it.",
        {"step": lambda m, v, g: -m / v**0.5},
    ),
]
WRONG_CORRECTION = Flaw(
    "wrong_correction",
    "Your m and v are correct, but the factor that corrects them for starting at zero is wrong. "
    "Check its exponents and parentheses against equation 6.16.",
    {"correct": lambda x, decay, t, n: x / (1 - decay ** (2 * t + 1))},
)


def add_mistakes(adam: Exercise) -> None:
    """Add every flaw of this module to the exercise `adam`, as a named mistake."""
    for flaw in *CORRECTION_FLAWS, *UPDATE_FLAWS, WRONG_CORRECTION:
        adam.mistake(flaw.mistake(run_modified_adam))


def diagnose_wrong_correction(trial: Trial) -> str:
    """Return `wrong_correction` if each step is the expected one times a time-dependent factor.

    A wrong bias correction scales both parameters equally, whereas an error in m or v does not.
    """
    case, result = trial.calls[-1].case, trial.calls[-1].value
    _, n_steps, alpha, beta, gamma, _ = case.args
    # Use only the first steps, because the path may diverge with a wrong correction.
    path, m, v, factors = array(result, (2, n_steps + 1))[:, :5].T, 0, 0, []
    for t, (phi, step) in enumerate(zip(path, np.diff(path, axis=0), strict=False), start=1):
        gradient = case.globals["get_loss_gradient"](*phi)
        m, v = beta * m + (1 - beta) * gradient, gamma * v + (1 - gamma) * gradient**2
        factors.append(step / (-alpha * m / (1 - beta**t) / np.sqrt(v / (1 - gamma**t))))
    phi0_factors, phi1_factors = np.transpose(factors)
    is_time_dependent = np.ptp(phi0_factors) > 1e-3 * np.abs(phi0_factors).max()
    is_shared = phi0_factors[1:].all() and np.allclose(
        phi0_factors, phi1_factors, rtol=1e-5, atol=0
    )
    return WRONG_CORRECTION.name if is_time_dependent and is_shared else ""
