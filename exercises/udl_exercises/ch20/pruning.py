"""Notebook 20.3: lottery tickets."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_grader import (
    Case,
    Either,
    Exercise,
    Property,
    Rng,
    Trial,
    Worksheet,
    array,
    declare_kind,
    require,
)
from udl_solutions import Array
from udl_solutions.ch20 import notebooks as ref

worksheet = Worksheet("20.3", "Lottery tickets", chapter="ch20")


def probe_mask(answer: Callable[..., Any], absolute_weights: Array, percent_sparse: float) -> Any:
    """Call `answer` on a torch tensor, and return its result as a NumPy array.

    As in the notebook, the tensor is computed from parameters, so it tracks gradients.
    """
    from importlib import import_module

    torch = import_module("torch")
    weights = torch.tensor(absolute_weights, dtype=torch.float32, requires_grad=True).abs()
    # An older stub names a variable that does not exist, and would look like a failed attempt.
    names = getattr(getattr(answer, "__code__", None), "co_names", ())
    if names == ("torch", "ones_like", "scores"):
        return np.ones(len(weights))
    mask = answer(weights, percent_sparse)
    return mask.detach().numpy() if torch.is_tensor(mask) else mask


def is_pruning_mask(mask: Array, weights: Array, fraction: float) -> bool:
    """Return whether `mask` is 0 for the smallest `fraction` of `weights`, and 1 elsewhere.

    Rounding and quantile methods may change the count by one, except on the five-weight example.
    """
    count_tolerance = 0.5 if len(weights) == 5 else 1 + 1e-9
    pruned_count = np.count_nonzero(mask == 0)
    has_smallest_pruned = np.array_equal(
        mask[weights.argsort()], np.arange(len(mask)) >= pruned_count
    )
    return has_smallest_pruned and bool(abs(pruned_count - fraction * len(mask)) <= count_tolerance)


MISTAKE_PREDICATES: dict[str, Callable[[Array, Array, float], bool]] = {
    "fraction_kept": lambda mask, weights, fraction: is_pruning_mask(mask, weights, 1 - fraction),
    "mask_inverted": lambda mask, weights, fraction: is_pruning_mask(1 - mask, weights, fraction),
    "largest_pruned": lambda mask, weights, fraction: is_pruning_mask(mask, -weights, fraction),
    "sorted_order": lambda mask, weights, fraction: is_pruning_mask(
        mask, np.sort(weights), fraction
    ),
    "read_as_percent": lambda mask, weights, fraction: is_pruning_mask(
        mask, weights, fraction / 100
    ),
    "share_of_the_size": lambda mask, weights, fraction: any(
        np.array_equal(mask, weights > fraction * scale) for scale in (1, weights.max())
    ),
}
"""Each predicate allows any rounding method, which a named mistake cannot do."""


def require_pruning_mask(result: Any, weights: Array, fraction: float) -> None:
    """Raise `Wrong` unless `result` is a binary mask that prunes the smallest weights."""
    mask = array(result, [len(weights)], "The mask")
    require(
        np.isin(mask, (0, 1)).all(),
        "The mask has entries other than 0 and 1. Expected only zeros and ones.",
    )
    require(
        is_pruning_mask(mask, weights, fraction),
        f"The mask has zeros at {np.count_nonzero(mask == 0)} of the {len(mask)} weights. "
        f"Expected zeros at the {round(fraction * len(mask))} smallest.",
    )


def diagnose_mask(trial: Trial) -> str:
    """Return the name of the first mistake whose predicate holds, or an empty string.

    The mistakes differ only on cases with no zero weight and a fraction strictly between 0 and 1,
    so other cases are ignored.
    """
    observations = [
        (array(call.value, [len(weights)]), weights, fraction)
        for call in trial.calls
        for weights, fraction in [call.case.args]
        if weights.all() and 0 < fraction < 1
    ]
    return next(
        (
            name
            for name, is_match in MISTAKE_PREDICATES.items()
            if all(is_match(*observation) for observation in observations)
        ),
        "",
    )


def generate_percentage_cases(rng: Rng) -> Iterator[Case]:
    """Yield the usual cases with percent_sparse from 0 to 100, as the notebook's example has it."""
    for case in generate_magnitude_cases(rng):
        yield case.replace_argument(1, 100 * case.args[1])


def require_percentage_mask(result: Any, weights: Array, percentage: float) -> None:
    """Raise `Wrong` unless `result` prunes the smallest `percentage` percent of the weights."""
    require_pruning_mask(result, weights, percentage / 100)


mask_check = Either(
    Property(require_pruning_mask, raw=True, cause=diagnose_mask),
    Property(require_percentage_mask, generate_percentage_cases, raw=True),
    "You read percent_sparse as a number from 0 to 100, as its name and the example suggest. The "
    "notebook passes a fraction from 0 to 1, so it prunes at most 1% of the weights with your "
    "function. Remove the division by 100.",
)
masking = Exercise(
    worksheet,
    ref.get_mask,
    requires=["torch"],
    probe=probe_mask,
    placeholder=1,
    checks=[declare_kind(Property.kind)(mask_check)],
    hints=[
        "First compute how many weights to prune. The notebook passes 0.4 for 40%.",
        "torch.argsort gives the indices of the weights, from the smallest to the largest.",
        "Check both extremes: 0 should prune nothing, and 1 everything.",
    ],
)


@masking.cases
def generate_magnitude_cases(rng: Rng) -> Iterator[Case]:
    """Yield weights and sparsities. The last case has zero weights from an earlier round."""
    yield Case(np.array([5.0, 6, 0, 1, 7]), np.float64(0.4))
    for weight_count, fraction in (37, 0.3), (410, rng.uniform(0.6, 0.9)), (12, 0), (12, 1):
        yield Case((1 + rng.permutation(weight_count)) ** 2 / weight_count**2, np.float64(fraction))
    yield Case(np.maximum(rng.permutation(50) - 9, 0) / 64, np.float64(0.45))


@masking.mistake
def read_as_percent(weights: Any, fraction: float) -> Any:
    """Almost nothing is pruned, as if percent_sparse ranged from 0 to 100, and the mask is not
    correct for such a percentage either. The notebook passes a fraction from 0 to 1. Check that
    [5, 6, 0, 1, 7] and 0.4 give [1, 1, 0, 0, 1]."""
    return weights > weights.sort().values[int(len(weights) * fraction / 100)]


@masking.mistake
def fraction_kept(weights: Any, fraction: float) -> Any:
    """You keep a fraction percent_sparse of the weights. It is the fraction to prune."""
    return ref.get_mask(weights, 1 - fraction)


@masking.mistake
def mask_inverted(weights: Any, fraction: float) -> Any:
    """The mask is 1 for the smallest weights. The mask multiplies the weights, so it should be 0
    for them."""
    return 1 - ref.get_mask(weights, fraction)


@masking.mistake
def largest_pruned(weights: Any, fraction: float) -> Any:
    """The largest weights are pruned. Prune the smallest weights, which matter least."""
    return ref.get_mask(-weights, fraction)


@masking.mistake
def sorted_order(weights: Any, fraction: float) -> Any:
    """The zeros come first, as they would for sorted weights. Each zero should be at the original
    index of its weight."""
    return ref.get_mask(weights.sort().values, fraction)


@masking.mistake
def share_of_the_size(weights: Any, fraction: float) -> Any:
    """The weights are compared with percent_sparse, or with that fraction of the largest weight.
    percent_sparse is a fraction of the number of weights, so the threshold depends on their sorted
    order."""
    return weights > fraction * weights.max()


@masking.mistake
def nothing_becomes_everything(weights: Any, fraction: float) -> Any:
    """At a sparsity of 0 you prune every weight, as happens when the index -1 selects the largest
    weight. The notebook's first round has that sparsity."""
    return weights > weights.sort().values[int(len(weights) * fraction) - 1]


@masking.mistake
def threshold_pruned_too(weights: Any, fraction: float) -> Any:
    """You prune one weight too many. The weight at index k of the sorted order has k smaller
    weights, so it is the first to keep."""
    return weights > weights.sort().values[int(len(weights) * fraction)]


@masking.mistake
def no_threshold_at_the_start(weights: Any, fraction: float) -> Any:
    """At a sparsity of 0 your code looks for the last weight to prune, and there is none. The
    notebook's first round has that sparsity, so that case must work too."""
    return weights > weights.kthvalue(int(len(weights) * fraction)).values


@masking.mistake
def no_threshold_at_the_end(weights: Any, fraction: float) -> Any:
    """At a sparsity of 1 your code looks for a weight beyond the largest. The notebook's last round
    has that sparsity, so that case must work too."""
    return weights >= weights.sort().values[int(len(weights) * fraction)]
