"""Exercise for notebook 7.3: a weight variance that keeps a deep network stable.

The notebook asks for a variance twice, for the activations and for the gradients. Its layers are
square, so one value is correct for both. The exercise grades the second experiment.
"""

import itertools
import math
from typing import Any

import numpy as np

from udl_grader import (
    ANYTHING,
    Advice,
    Cells,
    Exercise,
    Property,
    Worksheet,
    Wrong,
    array,
    items,
    require,
)
from udl_solutions.ch07 import notebooks as ref

worksheet = Worksheet(
    "7.3",
    "Initialization",
    chapter="ch7",
    not_graded="The experiment on the forward pass. The experiment on the gradients, which needs "
    "the same variance, is graded.",
)


def require_full_size(K: float, D: float) -> None:
    """Require at least 50 hidden layers (`K`) of at least 80 units (`D`)."""
    require(
        K >= 50 and D >= 80,
        f"The network has {K:g} hidden layers of {D:g} units, expected 50 layers of 80 units. "
        "In the notebook, set them in the experiment on the gradients too.",
        "network_still_small",
    )


def predict_log_growth(*values: Any) -> float:
    """Return log10 of the activations' growth that equation 7.31 gives for K, D and a variance."""
    named_values = zip(values, stable_variance.returns, strict=False)
    K, D, variance = (array(value, (1,), name).item() for value, name in named_values)
    require_full_size(K, D)
    require(variance > 0, f"sigma_sq_omega is {variance:g}, expected a value above zero.")
    return float((K - 1) / 2 * math.log10(D * variance / 2))


def measure_log_growth(all_weights: Any) -> float:
    """Return log10 of the activations' growth in a forward pass through `all_weights`."""
    require(
        isinstance(all_weights, list) and len(all_weights) > 2,
        "all_weights should be a list of 3 or more matrices.",
    )
    D = len(array(all_weights[1], (None, None)))
    require_full_size(len(all_weights) - 1, D)
    first_activations = H = np.random.default_rng(0).normal(size=(D, 10)).clip(0)
    for Omega in all_weights[1:-1]:
        H = (array(Omega, (D, D)) @ H).clip(0)
    return float(np.log10(H.std() / first_activations.std()))


def create_growth_check(min_growth: float, max_growth: float) -> Property:
    """Return a check that log10 of the activations' growth is in [`min_growth`, `max_growth`].

    Some students store the variance under another name. If the predicted growth is out of range,
    the check therefore measures the growth with their weights.
    """

    def require_growth_in_range(growth: float) -> None:
        change = "explode, growing" if growth > 0 else "vanish, shrinking"
        require(
            min_growth <= growth <= max_growth,
            f"The activations {change} by a factor of about 1e{abs(growth):.0f} across the layers.",
            "variance_too_large" if growth > 0 else "variance_too_small",
        )

    def require_stable_activations(result: Any) -> None:
        *settings, all_weights = items(result, stable_variance.returns)
        try:
            require_growth_in_range(predict_log_growth(*settings))
        except Wrong as wrong:
            try:
                require_growth_in_range(measure_log_growth(all_weights))
            except Wrong:
                raise wrong from None

    return Property(require_stable_activations, raw=True)


def return_stub_settings() -> Any:
    """Return the variables of the unmodified notebook."""
    layers = itertools.pairwise([1, 8, 8, 8, 8, 8, 1])
    return 5, 8, 1.0, [np.full((n_out, n_in), ANYTHING) for n_in, n_out in layers]


stable_variance = Exercise(
    worksheet,
    ref.stable_variance,
    equation="7.32",
    returns="K D sigma_sq_omega all_weights",
    checks=[
        # The notebook asks only that the activations do not explode, so the lower bound is loose.
        create_growth_check(-12, 4),
        Advice(
            create_growth_check(-3, 4),
            "The activations no longer explode, but they shrink. A larger variance keeps their "
            "magnitude constant.",
        ),
    ],
    placeholder=return_stub_settings,
    cells=Cells(after="def backward_pass"),
    hints=[
        "A small change in the variance is compounded 50 times, so change it in small steps.",
        "Each unit sums D terms, and the ReLU then halves the mean square.",
        "To keep the magnitude constant, D times the variance must compensate for that factor of "
        "1/2.",
    ],
)

stable_variance.equivalent("(51, 80)", "(50, 81)", because="a larger network is no easier")
stable_variance.equivalent(
    "1 / D", because="the activations do not explode, which is all that the notebook asks"
)


@stable_variance.variant
def return_tuned_variance() -> Any:
    return 50, 80, 0.03, None


@stable_variance.mistake
def variance_too_large() -> Any:
    """The variance is too large for layers this wide, so the activations grow in each layer."""
    return 50, 80, 1.0, None


@stable_variance.mistake
def network_still_small() -> Any:
    """The network is smaller than the task asks. Set K and D first, and then tune the variance."""
    return 5, 8, 0.25, None


@stable_variance.mistake
def variance_too_small() -> Any:
    """The variance is too small for layers this wide, so the activations shrink in each layer."""
    return 50, 80, (2 / 80) ** 2, None
