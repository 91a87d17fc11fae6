"""Exercises on comparing distributions, including the last task of notebook 15.2."""

from collections.abc import Iterator

import numpy as np

from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05.losses import kl_divergence
from udl_solutions.ch15 import distances as ref

worksheet = Worksheet("15.distances", "Distances between distributions", chapter="ch15")


def generate_histogram_cases(rng: Rng) -> Iterator[Case]:
    """Yield pairs with bins that are empty in neither, one or both, and a pair with no overlap."""
    yield Case(np.array([0.5, 0.5]), np.array([0.25, 0.75]))
    yield Case(np.array([0.5, 0.25, 0.25]), np.array([0.25, 0.75, 0.0]))
    yield Case(np.array([0.0, 0.0, 0.0, 1.0]), np.array([1.0, 0.0, 0.0, 0.0]))
    yield Case(np.array([0.25, 0.5, 0.25]), np.array([0.5, 0.0, 0.5]))
    for empty_in_p, empty_in_q in ([], []), ([2], [2]), ([0, 4], [4]):
        p, q = rng.uniform(0.1, 1, (2, 7))
        p[empty_in_p] = q[empty_in_q] = 0
        yield Case(p / p.sum(), q / q.sum())


kl = Exercise(
    worksheet,
    ref.forward_and_reverse_kl,
    generate_histogram_cases,
    returns="forward reverse",
    hints=[
        "Write one direction as a helper, and call it twice.",
        "0 * log(0) is NaN in NumPy, so select the bins where the first distribution is positive.",
    ],
)


@kl.mistake
def infinite_terms_skipped(p: Array, q: Array) -> tuple[float, float]:
    """Bins where only the second distribution is empty are skipped. They make the divergence
    infinite.
    """
    is_nonzero_in_both = (p > 0) & (q > 0)
    return ref.forward_and_reverse_kl(p[is_nonzero_in_both], q[is_nonzero_in_both])


@kl.mistake
def empty_bins_give_nan(p: Array, q: Array) -> tuple[float, float]:
    """An empty bin gives NaN, because 0 * log(0) is NaN. Such a bin should contribute 0."""
    return np.sum(p * np.log(p / q)), np.sum(q * np.log(q / p))


@kl.mistake
def any_empty_bin_infinite(p: Array, q: Array) -> tuple[float, float]:
    """A bin that is empty in both distributions makes the result infinite. It should contribute
    0.
    """
    forward, reverse = ref.forward_and_reverse_kl(p, q)
    return forward if q.all() else np.inf, reverse if p.all() else np.inf


jensen_shannon = Exercise(
    worksheet,
    ref.jensen_shannon_of_histograms,
    generate_histogram_cases,
    equation="15.9",
    hints=[
        "The mixture is positive wherever either distribution is, so the result is finite.",
        "Each of the two sums excludes the empty bins of its own distribution.",
    ],
)


@jensen_shannon.mistake
def no_mixture(p: Array, q: Array) -> float:
    """This averages the divergences between p and q. Compare each with the mixture."""
    return sum(ref.forward_and_reverse_kl(p, q)) / 2


@jensen_shannon.mistake
def mixture_first(p: Array, q: Array) -> float:
    """The mixture is the first argument of the divergences. It should be the second in both."""
    return sum(ref.forward_and_reverse_kl((p + q) / 2, other)[0] for other in (p, q)) / 2


@jensen_shannon.mistake
def mixture_not_halved(p: Array, q: Array) -> float:
    """The mixture sums to two. It should be the average of p and q."""
    return (kl_divergence(p, p + q) + kl_divergence(q, p + q)) / 2


@jensen_shannon.mistake
def nan_for_empty_bins(p: Array, q: Array) -> float:
    """An empty bin gives NaN, because 0 * log(0) is NaN. Such a bin should contribute 0."""
    return ref.jensen_shannon_of_histograms(p, q) if p.all() and q.all() else np.nan


wasserstein = Exercise(
    worksheet,
    ref.wasserstein_of_histograms,
    generate_histogram_cases,
    equation="15.10",
    hints=[
        "How much mass has to cross the gap between bin k and bin k + 1?",
        "It is the difference between the total mass of p and of q in bins 0 to k, in either "
        "direction.",
    ],
)


@wasserstein.mistake
def bin_by_bin(p: Array, q: Array) -> float:
    """Each bin is compared separately, so the result ignores how far the mass must move."""
    return float(np.abs(p - q).sum())


@wasserstein.mistake
def flows_cancel(p: Array, q: Array) -> float:
    """This is the distance between the means: mass moving left cancels mass moving right."""
    return float(abs(np.cumsum(p - q).sum()))


@wasserstein.mistake
def unit_interval(p: Array, q: Array) -> float:
    """The bins are placed between 0 and 1, as in the notebook. In this task, adjacent bins have
    distance 1.
    """
    return ref.wasserstein_of_histograms(p, q) / (len(p) - 1)


optimal_discriminator = Exercise(
    worksheet,
    ref.optimal_discriminator_output,
    generate_histogram_cases,
    equation="15.7",
    hints=[
        "Use Bayes' rule. The two priors are equal, so they cancel.",
        "What fraction of the probability in a bin comes from the real data?",
    ],
)


@optimal_discriminator.mistake
def probability_of_generated(p_real: Array, p_syn: Array) -> Array:
    """This is the probability of being generated. The discriminator gives the probability of being
    real.
    """
    return 1 - ref.optimal_discriminator_output(p_real, p_syn)


@optimal_discriminator.mistake
def empty_bins_divided(p_real: Array, p_syn: Array) -> Array:
    """A bin that is empty in both gives 0 / 0, which is NaN. The task asks for 0.5 there."""
    return np.asarray(p_real / (p_real + p_syn))
