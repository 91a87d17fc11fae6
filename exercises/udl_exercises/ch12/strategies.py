"""Builds an exercise of notebook 12.4 from its correct and incorrect decoding rules."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from udl_exercises.ch12.mock_gpt2 import probe_decoder
from udl_exercises.ch12.token_checks import DecodingRuleCheck, Rule
from udl_grader import Case, Exercise, Property, Rng, Worksheet
from udl_solutions.ch12 import decoding as ref

worksheet = Worksheet(
    "12.4",
    "Decoding strategies",
    chapter="ch12",
    not_graded="The experiments with text from GPT-2, and reading the beam search code.",
)

PEAKED_DISTRIBUTION = np.array([0.08, 0.13, 0.01, 0.62, 0.05, 0.11])
LONG_TAILED_DISTRIBUTION = np.append([0.33, 0.25, 0.19, 0.16], 0.07 * np.arange(20, 46) / 845)
"""The tail distinguishes a hard-coded k of 10 or 20 from sampling without a cutoff."""


def add_decoding_exercise(
    reference: Callable[..., Any],
    correct_rules: Sequence[Rule],
    mistakes: Sequence[Rule],
    *,
    placeholder_rule: Rule,
    sample_count: int,
    settings: Sequence[Any] = (None, None),
    hints: Sequence[str],
    log_prob_checks: Sequence[Property] = (),
) -> Exercise:
    """Add the exercise for the decoder `reference` to the worksheet, and return it.

    The first of `correct_rules` describes the reference, and the others are variants. `settings`
    has the value of k or thresh for each case, or None if the decoder has no such parameter.
    """

    def create_decoder(rule: Rule) -> Callable[..., Any]:
        @wraps(rule)
        def decode_token(
            tokens: ref.Tokens, model: Any, tokenizer: Any, setting: Any = None
        ) -> Any:
            p = ref.compute_next_token_probabilities(tokens, model)
            token = ref.draw_token(np.asarray(rule(p, setting), float))
            if log_prob_checks:
                tokens["log_prob"] += np.log(p[token])
            return ref.append_token(tokens, token)

        return decode_token

    def generate_cases(rng: Rng) -> list[Case]:
        # The first case tests the frequencies. The others test only which tokens are selected,
        # which needs fewer samples.
        inputs = [
            (PEAKED_DISTRIBUTION, sample_count),
            *((rng.permutation(LONG_TAILED_DISTRIBUTION), sample_count // 2) for _ in settings[1:]),
        ]
        return [
            Case(*args) if setting is None else Case(*args, setting)
            for args, setting in zip(inputs, settings, strict=True)
        ]

    exercise = Exercise(
        worksheet,
        reference,
        generate_cases,
        checks=[DecodingRuleCheck(correct_rules, mistakes), *log_prob_checks],
        placeholder=create_decoder(placeholder_rule),
        probe=probe_decoder,
        requires=["torch"],
        supplied=["model", "tokenizer"],  # prevents the notebook from downloading them
        hints=hints,
    )
    exercise.variants += map(create_decoder, correct_rules[1:])
    exercise.mistakes += map(create_decoder, mistakes)
    return exercise
