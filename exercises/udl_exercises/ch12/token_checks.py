"""Checks which tokens a decoder of notebook 12.4 selects."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from udl_exercises.ch12.mock_gpt2 import PROMPT
from udl_grader import StaticText, Trial, Wrong, array, require, require_frequencies
from udl_solutions import Array

Rule = Callable[[Array, Any], Any]
"""Maps the model's probabilities, and k or the threshold, to a sampling weight for each token."""

_PROBABILITY_ATOL = 1e-3
"""Allows float32 arithmetic, and a small constant in a denominator."""
_DIAGNOSES_BY_ERROR_MESSAGE = {
    "Tensors must have same number of dimensions": (
        "token_nested_wrongly",
        "The new token must have shape (1, 1) when it is passed to torch.cat. In "
        "torch.tensor([next_token]), next_token must be a list or flat array of one integer.",
    ),
    "do not sum to 1": (
        "not_renormalized",
        "The sampling probabilities do not sum to one. Divide the probabilities that you keep by "
        "their sum.",
    ),
}


def read_new_tokens(result: Any, sample_count: int) -> Array:
    """Validate the result of the probe, and return the new token of each sample."""
    require(isinstance(result, dict), "The result is not a dict. Return the dict of tokens.")
    shape, tensors = (1, len(PROMPT) + 1), []
    for name in "input_ids", "attention_mask":
        require(isinstance(result.get(name), list), f"The result has no key {name!r}.")
        array(result[name][:1] and result[name][0], shape, f"After a prompt of 2 tokens, {name}")
        tensors.append(array(result[name], (sample_count, *shape), name)[:, 0])
    ids, mask = tensors
    require(
        np.all(ids[:, :-1] == PROMPT),
        "input_ids does not start with the prompt. Append the new token after the prompt.",
    )
    require(np.all(mask == 1), "attention_mask has an entry that is not 1. Expected all ones.")
    return ids[:, -1]


class DecodingRuleCheck:
    """Checks that all selected tokens are consistent with one of `correct_rules`.

    The docstring of each rule after the first is a remark. If exactly one of `mistakes` is
    consistent with a failure, it is the diagnosis, however the answer uses the random generator.
    """

    kind = "follows"

    def __init__(self, correct_rules: Sequence[Rule], mistakes: Sequence[Rule]) -> None:
        self._correct_rules, self._mistakes = correct_rules, mistakes

    def __call__(self, trial: Trial) -> None:
        failures = []
        for rule in self._correct_rules:
            try:
                _require_rule(trial, rule)
            except Wrong as wrong:
                failures.append((wrong, trial.current))
                continue
            if failures and rule.__doc__:
                trial.remark(" ".join(rule.__doc__.split()))
            return
        matching_mistakes = [
            rule for rule in self._mistakes if _is_consistent_with_rule(trial, rule)
        ]
        first_failure, trial.current = failures[0]
        first_failure.mistake = matching_mistakes[0].__name__ if len(matching_mistakes) == 1 else ""
        fault = trial.current and trial.current.outcome.fault
        for error_message, (name, text) in _DIAGNOSES_BY_ERROR_MESSAGE.items():
            if fault and error_message in fault.message:
                first_failure.mistake, first_failure.why = name, StaticText(text)
        raise first_failure


def _is_consistent_with_rule(trial: Trial, rule: Rule) -> bool:
    try:
        _require_rule(trial, rule)
    except Wrong:
        return False
    return True


def _require_rule(trial: Trial, rule: Rule) -> None:
    """Raise `Wrong` unless the tokens of every call have the distribution that `rule` gives."""
    for call in trial.results():
        probabilities, sample_count, *setting = call.case.args
        weights = np.asarray(rule(probabilities, setting[0] if setting else None), float)
        _require_token_distribution(read_new_tokens(call.value, sample_count), weights)
        _require_choice_probabilities(call.value["choice_probabilities"], probabilities, weights)


def _require_choice_probabilities(recorded: Any, probabilities: Array, weights: Array) -> None:
    """Raise `Wrong` unless the probabilities passed to np.random.choice are the expected ones.

    This detects distortions that are too small for the frequencies to show. An answer that passes
    the model's unchanged `probabilities` may be rejection sampling, so only its frequencies count.
    """
    actual = array(recorded, [None])
    if not len(actual) or not _find_difference(actual, probabilities):
        return
    if difference := _find_difference(actual, weights / weights.sum()):
        raise Wrong(difference)


def _find_difference(actual: Array, expected: Array) -> str:
    """Return a message on the largest difference between two sorted distributions, or ""."""
    size = max(len(actual), len(expected))
    actual, expected = (np.sort(np.pad(p, (0, size - len(p))))[::-1] for p in (actual, expected))
    rank = np.abs(actual - expected).argmax()
    if abs(actual[rank] - expected[rank]) <= _PROBABILITY_ATOL:
        return ""
    return (
        f"The token of rank {rank} is drawn with probability {actual[rank]:.3f}, expected "
        f"{expected[rank]:.3f}."
    )


def _require_token_distribution(tokens: Array, weights: Array) -> None:
    """Raise `Wrong` unless the frequencies of `tokens` are proportional to `weights`."""
    allowed_tokens: Sequence[int] = np.flatnonzero(weights).tolist()
    if unexpected_tokens := np.setdiff1d(tokens, allowed_tokens).tolist():
        expected = (
            f"one of the tokens {allowed_tokens}"
            if allowed_tokens[1:]
            else f"token {allowed_tokens[0] if allowed_tokens else ''}"
        )
        raise Wrong(f"The selected token is {unexpected_tokens[0]:g}, expected {expected}.")
    for token in allowed_tokens:
        count, probability = np.sum(tokens == token), weights[token] / weights.sum()
        try:
            require_frequencies(count, len(tokens), probability, f"Frequency of token {token}")
        except Wrong as wrong:
            if np.ptp(tokens):
                raise
            raise Wrong(
                f"{wrong} All calls select the same token. The function must draw at random, "
                "and must not reset the seed."
            ) from None
