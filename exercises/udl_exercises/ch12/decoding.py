"""Notebook 12.4. Each correct answer and each mistake is a rule that weights the tokens."""

from typing import Any

import numpy as np

from udl_exercises.ch12.mock_gpt2 import INITIAL_LOG_PROB
from udl_exercises.ch12.strategies import add_decoding_exercise
from udl_exercises.ch12.strategies import worksheet as worksheet
from udl_exercises.ch12.token_checks import read_new_tokens
from udl_grader import Property, array, require
from udl_solutions import Array
from udl_solutions.ch12 import decoding as ref


def compute_ranks(p: Array) -> Array:
    """Return the rank of each token, where the most probable token has rank 0."""
    return np.argsort(np.argsort(-p))


def compute_cumulative_probabilities(p: Array) -> Array:
    """Return, for each token, the total probability of it and all more probable tokens."""
    return np.cumsum(np.sort(p)[::-1])[compute_ranks(p)]


def select_token_5000(p: Array, _: Any) -> Any:
    """Return the weights of the notebook's stub, which always selects token 5000."""
    weights = np.zeros_like(p)
    weights[5000] = 1
    return weights


def uniform(p: Array, _: Any) -> Any:
    """All tokens are equally likely. Sample with the model's probabilities."""
    return np.ones_like(p)


def greedy(p: Array, _: Any) -> Any:
    """The most probable token is always selected, but the task asks for a random sample."""
    return compute_ranks(p) == 0


def first_position(p: Array, _: Any) -> Any:
    """The prediction at the first position is used. The last position predicts the next token."""
    return np.roll(p, 1)


add_decoding_exercise(
    ref.sample_next_token,
    [lambda p, _: p],
    [uniform, greedy, first_position],
    placeholder_rule=select_token_5000,
    sample_count=300,
    hints=[
        "np.random.choice(n, p=...) draws from range(n) with the probabilities p.",
        "torch.cat needs the new token to have shape (1, 1), so store it in a list of length one.",
    ],
)


def least_probable(p: Array, _: Any) -> Any:
    """The least probable token is selected."""
    return p == p.min()


def sampled(p: Array, _: Any) -> Any:
    """The token is sampled at random. Greedy decoding always selects the most probable token."""
    return p


add_decoding_exercise(
    ref.get_best_next_token,
    [greedy],
    [least_probable, sampled],
    placeholder_rule=select_token_5000,
    sample_count=30,
    settings=[None] * 3,
    hints=[
        "You need the index of the largest probability, not the probability itself.",
        "torch.cat needs the new token to have shape (1, 1), so store it in a list of length one.",
    ],
)


def keep_top_k_plus_one(p: Array, k: int) -> Any:
    """The token is sampled from k + 1 tokens. The k-th largest probability is at index k - 1."""
    return p * (compute_ranks(p) <= k)


def sorted_upwards(p: Array, k: int) -> Any:
    """The cutoff is the k-th smallest probability. np.sort sorts in ascending order."""
    return p * (p >= np.sort(p)[k - 1])


def sorted_upwards_from_zero(p: Array, k: int) -> Any:
    """The cutoff is counted from the smallest probability. np.sort sorts in ascending order."""
    return sorted_upwards(p, k + 1)


def not_sorted(p: Array, k: int) -> Any:
    """The cutoff is the probability of one fixed token, so the probabilities are not sorted
    first.
    """
    return p * (p >= p[k - 1])


def always_ten(p: Array, k: int) -> Any:
    """The token is sampled from the ten most probable tokens, for every value of k."""
    return p * (compute_ranks(p) < 10)


def uniform_among_the_best(p: Array, k: int) -> Any:
    """The top k tokens are equally likely. They should keep their relative probabilities."""
    return compute_ranks(p) < k


def ranks_for_tokens(p: Array, k: int) -> Any:
    """The result is an index into the sorted probabilities, not the token at that index."""
    return np.sort(p)[::-1] * (np.arange(len(p)) < k)


add_decoding_exercise(
    ref.get_top_k_token,
    [lambda p, k: p * (compute_ranks(p) < k), keep_top_k_plus_one],
    [
        sorted_upwards,
        sorted_upwards_from_zero,
        not_sorted,
        always_ten,
        uniform_among_the_best,
        ranks_for_tokens,
    ],
    placeholder_rule=lambda p, k: p,
    sample_count=250,
    settings=[2, 4, 1],
    hints=[
        "np.sort sorts in ascending order, and [::-1] reverses an array.",
        "Set all probabilities below the k-th largest to zero, and divide the rest by their sum.",
    ],
)


def exclude_crossing_token(p: Array, thresh: float) -> Any:
    """The token that crosses the threshold is excluded. Usually it is included."""
    return p * ((compute_cumulative_probabilities(p) <= thresh) | (compute_ranks(p) == 0))


def index_wraps_around(p: Array, thresh: float) -> Any:
    """The nucleus ends one token before the threshold is crossed. If the most probable token alone
    exceeds the threshold, every token is kept, as with an index of -1.
    """
    return p if p.max() > thresh else exclude_crossing_token(p, thresh)


def one_past_the_threshold(p: Array, thresh: float) -> Any:
    """One token too many is kept. The nucleus ends with the token that crosses the threshold."""
    return p * (compute_ranks(p) <= np.sum(compute_cumulative_probabilities(p) <= thresh) + 1)


def summed_upwards(p: Array, thresh: float) -> Any:
    """The cumulative sum starts from the least probable token. np.sort sorts in ascending order."""
    sorted_p = np.sort(p)
    return p * (p >= sorted_p[np.argmax(np.cumsum(sorted_p) > thresh)])


def total_for_cut_off(p: Array, thresh: float) -> Any:
    """Individual probabilities are compared with a cumulative sum, which can exclude every token.
    The cutoff is the probability of the last token in the nucleus.
    """
    return p * (
        p >= compute_cumulative_probabilities(p)[compute_cumulative_probabilities(p) > thresh].min()
    )


def cut_off_from_unsorted(p: Array, thresh: float) -> Any:
    """The index at which the cumulative sum crosses the threshold is applied to the unsorted
    probabilities, so the cutoff is the probability of an arbitrary token.
    """
    return p * (p >= p[np.sum(compute_cumulative_probabilities(p) <= thresh)])


def threshold_for_cut_off(p: Array, thresh: float) -> Any:
    """Only tokens whose own probability is at least thresh are kept, and there may be none. The
    threshold applies to the cumulative sum of the probabilities.
    """
    return p * (p >= thresh)


def uniform_in_the_nucleus(p: Array, thresh: float) -> Any:
    """The tokens in the nucleus are equally likely. They should keep their relative
    probabilities.
    """
    return compute_cumulative_probabilities(p) - p <= thresh


add_decoding_exercise(
    ref.get_nucleus_sampling_token,
    [
        lambda p, thresh: p * (compute_cumulative_probabilities(p) - p <= thresh),
        exclude_crossing_token,
    ],
    [
        index_wraps_around,
        one_past_the_threshold,
        summed_upwards,
        total_for_cut_off,
        cut_off_from_unsorted,
        threshold_for_cut_off,
        uniform_in_the_nucleus,
    ],
    placeholder_rule=lambda p, thresh: p * (p >= 0.5),
    sample_count=250,
    settings=[0.7, 0.2, 0.65, 0.85],
    hints=[
        "Sort the probabilities in descending order, and apply np.cumsum.",
        "The cutoff is the sorted probability at the first index where the cumulative sum exceeds "
        "thresh.",
    ],
)


def counted_from_one(p: Array, k: int) -> Any:
    """The ranks are counted from 1. In this task, k = 0 is the most probable token."""
    return compute_ranks(p) == (k - 1) % len(p)


def counted_from_the_bottom(p: Array, k: int) -> Any:
    """The ranks start at the least probable token. np.sort sorts in ascending order."""
    return compute_ranks(-p) == k


def token_k(p: Array, k: int) -> Any:
    """The token with index k is selected regardless of its probability, so the tokens are not
    ranked.
    """
    return np.arange(len(p)) == k


def require_log_prob_update(result: Any, p: Array, sample_count: int, k: int) -> None:
    """Require that log_prob has increased by the log probability of the selected token."""
    actual = array(result.get("log_prob"), [], "log_prob")
    expected = INITIAL_LOG_PROB + np.log(p[int(read_new_tokens(result, sample_count)[0])])
    require(
        abs(actual - expected) < 1e-4,
        f"log_prob is {actual:.4g}, expected {expected:.4g}. "
        f"Its input value was {INITIAL_LOG_PROB}.",
    )


add_decoding_exercise(
    ref.get_kth_most_likely_token,
    [lambda p, k: compute_ranks(p) == k],
    [counted_from_one, counted_from_the_bottom, token_k],
    placeholder_rule=lambda p, k: token_k(p, 0),
    sample_count=4,
    settings=[1, 0, 2, 5],
    log_prob_checks=[Property(require_log_prob_update, raw=True)],
    hints=[
        "np.sort sorts in ascending order, and [::-1] reverses an array.",
        "Then use k, unchanged, as an index into the sorted probabilities.",
    ],
)
