"""Exercises for notebook 9.2: implicit regularization."""

import inspect
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from udl_grader import (
    Case,
    Cells,
    Close,
    Exercise,
    Rng,
    Trajectory,
    Trial,
    Worksheet,
    array,
    is_close,
)
from udl_solutions import Array
from udl_solutions.ch09 import implicit as ref

worksheet = Worksheet("9.2", "Implicit regularization", chapter="ch9")

START = np.array([[-0.7], [-0.75]])
MAX_STEPS = 100_000
"""The limit on `n_steps`.

The descents run in the grader process, where an answer's timeout cannot interrupt them.
"""


def diagnose_unsquared_norm(trial: Trial) -> str:
    """Return the mistake `norm_not_squared` if the results are proportional to the gradient norm.

    The constant of proportionality may have any value, and may include alpha.
    """
    points = [call.case.args for call in trial.calls]
    gradient_norms = [np.linalg.norm(ref.get_loss_gradient(phi0, phi1)) for phi0, phi1, _ in points]
    ratios = np.array([array(call.value, ()) for call in trial.calls]) / gradient_norms
    constants = ratios, ratios / [alpha for *_, alpha in points]
    is_proportional = any(np.ptp(constant) < 1e-4 * abs(constant[0]) for constant in constants)
    return "norm_not_squared" if is_proportional else ""


penalty = Exercise(
    worksheet,
    ref.get_reg_term,
    equation="9.8",
    placeholder=0,
    checks=[Close(rtol=1e-4, squeeze=True, cause=diagnose_unsquared_norm)],
    provided={"loss": ref.loss, "get_loss_gradient": ref.get_loss_gradient},
    hints=[
        "The penalty is large where the loss is steep, so start from get_loss_gradient.",
        "The squared norm of the gradient is the sum of its squared entries.",
    ],
)


@penalty.cases
def generate_penalty_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*START[:, 0], 0.1)
    for sign in 1, -1, 1, -1:
        phi0, phi1, alpha = rng.uniform([-0.6, 0.1, 0.01], [0.5, 0.5, 0.5])
        yield Case(phi0, sign * phi1, float(alpha))


@penalty.mistake
def norm_not_squared(phi0: float, phi1: float, alpha: float) -> Any:
    """You use the norm of the gradient. The penalty uses the squared norm."""
    return alpha / 4 * np.linalg.norm(ref.get_loss_gradient(phi0, phi1))


@penalty.mistake
def entries_not_squared(phi0: float, phi1: float, alpha: float) -> Any:
    """You add the gradient's entries without squaring them. The squared norm adds their squares."""
    return alpha / 4 * ref.get_loss_gradient(phi0, phi1).sum()


@penalty.mistake
def sizes_not_squared(phi0: float, phi1: float, alpha: float) -> Any:
    """You sum the absolute values of the gradient. The squared norm sums the squared entries."""
    return alpha / 4 * np.abs(ref.get_loss_gradient(phi0, phi1)).sum()


@penalty.mistake
def norm_of_the_squares(phi0: float, phi1: float, alpha: float) -> Any:
    """You square the entries and then take the norm. Take the norm first, and then square it."""
    return alpha / 4 * np.linalg.norm(ref.get_loss_gradient(phi0, phi1) ** 2)


@penalty.mistake
def factor_squared(phi0: float, phi1: float, alpha: float) -> float:
    """You square the factor alpha / 4 as well. Only the norm is squared."""
    return alpha / 4 * ref.get_reg_term(phi0, phi1, alpha)


@penalty.mistake
def loss_included(phi0: float, phi1: float, alpha: float) -> float:
    """You add the loss as well. This function returns only the second term."""
    return ref.loss(phi0, phi1) + ref.get_reg_term(phi0, phi1, alpha)


@penalty.mistake
def parameters_for_gradient(phi0: float, phi1: float, alpha: float) -> float:
    """You penalize the norm of the parameters. This penalty uses the norm of the gradient of the
    loss.
    """
    return alpha / 4 * (phi0**2 + phi1**2)


@penalty.mistake
def first_entry_only(phi0: float, phi1: float, alpha: float) -> Any:
    """You use only the derivative with respect to phi0. The norm includes both entries of the
    gradient.
    """
    return alpha / 4 * ref.get_loss_gradient(phi0, phi1)[0] ** 2


@penalty.mistake
def sum_squared(phi0: float, phi1: float, alpha: float) -> Any:
    """You add the gradient's entries and then square. Square each one first."""
    return alpha / 4 * ref.get_loss_gradient(phi0, phi1).sum() ** 2


@penalty.mistake
def entries_not_summed(phi0: float, phi1: float, alpha: float) -> Any:
    """You square the gradient's entries but do not sum them. The penalty is one number."""
    return alpha / 4 * ref.get_loss_gradient(phi0, phi1) ** 2


@penalty.mistake
def half_for_quarter(phi0: float, phi1: float, alpha: float) -> float:
    """This is twice the penalty. Check what alpha is divided by."""
    return 2 * ref.get_reg_term(phi0, phi1, alpha)


@lru_cache(maxsize=64)
def _compute_path(phi0: float, phi1: float, n_steps: int, alpha: float, alpha_reg: float) -> Array:
    """Return the path of gradient descent on the modified loss, shape (2, `n_steps` + 1)."""
    path = [phi0, phi1]
    for _ in range(n_steps):
        g0, g1 = ref.compute_modified_gradient(phi0, phi1, alpha_reg)
        phi0, phi1 = phi0 - alpha * g0, phi1 - alpha * g1
        path += phi0, phi1
    return np.reshape(path, (-1, 2)).T


def grad_descent_reg(start_posn: Array, n_steps: int, alpha: float, alpha_reg: float) -> Array:
    """Return the path of `n_steps` steps of size `alpha`, with the penalty for `alpha_reg`.

    This replaces the notebook's function, whose nested finite differences take almost a second.
    """
    if not 0 <= operator.index(n_steps) <= MAX_STEPS:
        raise ValueError(f"n_steps is {n_steps}, expected a value from 0 to {MAX_STEPS}")
    phi0, phi1 = map(float, np.ravel(start_posn))
    return _compute_path(phi0, phi1, int(n_steps), float(alpha), float(alpha_reg)).copy()


def grad_descent(start_posn: Array, n_steps: int, step_size: float) -> Array:
    """Return the path of `n_steps` steps of size `step_size` on the loss with no penalty."""
    return grad_descent_reg(start_posn, n_steps, step_size, 0)


def accept_renamed_keywords(descend: Callable[..., Array]) -> Callable[..., Array]:
    """Return a version of `descend` that accepts the keywords of a student's rewritten function.

    If a keyword is unknown, the keywords are taken in the order of the call, with the weight of the
    penalty last.
    """
    parameter_names = inspect.signature(descend).parameters.keys()

    def call_descent(*args: Any, **keywords: Any) -> Array:
        if keywords.keys() <= parameter_names:
            return descend(*args, **keywords)
        return descend(*args, *map(keywords.get, sorted(keywords, key=lambda name: "reg" in name)))

    return call_descent


DESCENT_FUNCTIONS = {
    "grad_descent": accept_renamed_keywords(grad_descent),
    "grad_descent_reg": accept_renamed_keywords(grad_descent_reg),
}


def generate_start_cases(rng: Rng) -> Iterator[Case]:
    yield Case(START, globals=DESCENT_FUNCTIONS)
    yield Case(rng.integers(-6, -3, (2, 1)) / 10, globals=DESCENT_FUNCTIONS)


def diagnose_added_penalty(trial: Trial) -> str:
    """Return the mistake `penalty_added` if the path includes a penalty with any small weight.

    The first step is linear in the weight of the penalty, so it determines which weight to test.
    """
    path, (start,) = array(trial.calls[0].value, (2, 101)), trial.calls[0].case.args
    plain_step, penalized_step = (
        grad_descent_reg(start, 1, 0.05, weight)[0, 1] for weight in (0, 1)
    )
    weight = (path[0, 1] - plain_step) / (penalized_step - plain_step)
    is_match = 1e-6 < weight < 0.5 and is_close(path, grad_descent_reg(start, 100, 0.05, weight))
    return "penalty_added" if is_match else ""


def add_descent_exercise(
    reference: Callable[..., Array], alpha_reg: float, *hints: str
) -> Exercise:
    """Add and return an exercise for a descent path, plotted on the loss for `alpha_reg`."""
    name = reference.__name__
    exercise = Exercise(
        worksheet,
        reference,
        equation="9.7",
        returns=name,
        placeholder=lambda *_: None,
        checks=[Close(rtol=1e-5)],
        # A provided cell assigns the same variable earlier in the notebook.
        cells=Cells(
            after=["def grad_descent_reg", name], typed=Case(START, globals=DESCENT_FUNCTIONS)
        ),
        hints=hints,
        picture=Trajectory(
            lambda phi, _: ref.loss(*phi) + ref.get_reg_term(phi[0], phi[1], alpha_reg)
        ),
    )
    exercise.cases(generate_start_cases)
    return exercise


continuous_descent = add_descent_exercise(
    ref.grad_path_tiny_lr,
    0.05,
    "One call of grad_descent_reg gives the whole path.",
    "alpha is the actual step size, and alpha_reg is the step size that the penalty imitates.",
)
discrete_descent = add_descent_exercise(
    ref.grad_path_typical_lr,
    0,
    "This path needs no explicit penalty, because its finite steps add one implicitly.",
    "One call of grad_descent gives the whole path.",
)
discrete_descent.checks = [Close(rtol=1e-5, cause=diagnose_added_penalty)]


def add_modified_loss_variant(alpha_reg: float) -> None:
    """Accept a second path with the penalty for `alpha_reg`, in copies whose TODO asks for one."""

    @discrete_descent.variant_before("2024-01-25")
    def descend_modified_loss(start_posn: Array) -> Array:
        """Your copy of the notebook asks for this path on the modified loss, which is a misprint.
        Use grad_descent on the unmodified loss, and the two paths will align.
        """
        return grad_descent_reg(start_posn, 100, 0.05, alpha_reg)


# That TODO gives no alpha_reg, so each step size that the notebook uses is a reasonable choice.
for step_size in 0.05, 0.1, 0.001:
    add_modified_loss_variant(step_size)


@continuous_descent.mistake
def rates_swapped(start_posn: Array) -> Array:
    """The two step sizes are swapped. The step size alpha comes before alpha_reg."""
    return grad_descent_reg(start_posn, 10000, 0.05, 0.001)


@continuous_descent.mistake
def penalty_left_out(start_posn: Array) -> Array:
    """You descend the original loss. This path is on the loss with the penalty added."""
    return grad_descent(start_posn, 10000, 0.001)


@discrete_descent.mistake
def penalty_added(start_posn: Array) -> Array:
    """You descend the loss with the penalty added. This path is on the original loss."""
    return grad_descent_reg(start_posn, 100, 0.05, 0.05)
