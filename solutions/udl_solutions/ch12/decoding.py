"""Notebook 12.4: selecting the next token. torch is optional, so it is imported lazily."""

from importlib import import_module
from typing import Any

import numpy as np

from udl_solutions import Array

Tokens = dict[str, Any]


def sample_next_token(input_tokens: Tokens, model: Any, tokenizer: Any) -> Tokens:
    """Extend a sequence by a token that is drawn with the model's probabilities.

    input_tokens is a dict of two torch tensors of shape (1, L): "input_ids", and an
    "attention_mask" of ones. model(input_ids=..., attention_mask=...).logits has shape (1, L, V),
    and the softmax of its last row gives the probability that each of the V tokens is the next
    token. Return the dict with both tensors one entry longer. The tokenizer is not needed.
    """
    return append_token(
        input_tokens, draw_token(compute_next_token_probabilities(input_tokens, model))
    )


def get_best_next_token(input_tokens: Tokens, model: Any, tokenizer: Any) -> Tokens:
    """Extend a sequence by the most probable token.

    The arguments and the result are as for sample_next_token.
    """
    return append_token(
        input_tokens, np.argmax(compute_next_token_probabilities(input_tokens, model))
    )


def get_top_k_token(input_tokens: Tokens, model: Any, tokenizer: Any, k: int = 20) -> Tokens:
    """Extend a sequence by one of the k most probable tokens.

    Draw among them in proportion to their probabilities. The other arguments and the result are
    as for sample_next_token.
    """
    probabilities = compute_next_token_probabilities(input_tokens, model)
    cutoff = np.sort(probabilities)[-k]
    return append_token(input_tokens, draw_token(probabilities * (probabilities >= cutoff)))


def get_nucleus_sampling_token(
    input_tokens: Tokens, model: Any, tokenizer: Any, thresh: float = 0.25
) -> Tokens:
    """Extend a sequence by a token from the nucleus of the distribution.

    Take tokens in descending order of probability, up to and including the first token at which
    their total probability exceeds thresh. Draw among them in proportion to their probabilities.
    The other arguments and the result are as for sample_next_token.
    """
    probabilities = compute_next_token_probabilities(input_tokens, model)
    sorted_probabilities = np.sort(probabilities)[::-1]
    cutoff = sorted_probabilities[
        np.searchsorted(np.cumsum(sorted_probabilities), thresh, side="right")
    ]
    return append_token(input_tokens, draw_token(probabilities * (probabilities >= cutoff)))


def get_kth_most_likely_token(input_tokens: Tokens, model: Any, tokenizer: Any, k: int) -> Tokens:
    """Extend a sequence by the token of rank k, where 0 is the most probable.

    input_tokens also has a number "log_prob". Add the log of the chosen token's probability to
    it. The other arguments and the result are as for sample_next_token.
    """
    probabilities = compute_next_token_probabilities(input_tokens, model)
    token = np.argsort(-probabilities)[k]
    log_prob = input_tokens["log_prob"] + np.log(probabilities[token])
    return {**append_token(input_tokens, token), "log_prob": log_prob}


def compute_next_token_probabilities(tokens: Tokens, model: Any) -> Array:
    """Return the model's probability distribution over the token that follows `tokens`."""
    logits = model(input_ids=tokens["input_ids"], attention_mask=tokens["attention_mask"]).logits
    return np.asarray(logits[0, -1].softmax(0).detach())


def draw_token(weights: Array) -> int:
    """Return a random token index, with probabilities proportional to `weights`."""
    return int(np.random.choice(len(weights), p=weights / weights.sum()))


def append_token(tokens: Tokens, token: int | np.integer[Any]) -> Tokens:
    """Return a copy of `tokens` with `token` appended and the attention mask extended."""
    torch = import_module("torch")
    ids = torch.cat([tokens["input_ids"], torch.tensor([[int(token)]])], dim=1)
    return {**tokens, "input_ids": ids, "attention_mask": torch.ones_like(ids)}
