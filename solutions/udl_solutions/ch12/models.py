"""Positional encodings, the transformer layer and beam search."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array

Block = Callable[[Array], Array]


def sinusoidal_positions(D: int, N: int) -> Array:
    """A positional encoding made of sines and cosines.

    Return shape (D, N), with a column for each position n from 0 to N - 1. D is even. For i from 0
    to D/2 - 1, row 2i is the sine of n / 10000 ** (2i / D), and row 2i + 1 its cosine.
    """
    row, position = np.indices((D, N))
    angles = position / 10000 ** ((row - row % 2) / D)
    return np.asarray(np.where(row % 2, np.cos(angles), np.sin(angles)))


def transformer_layer(X: Array, attend: Block, mlp: Block, epsilon: float) -> Array:
    """One transformer layer, built from the two blocks that it is given.

    X has shape (D, N), with a token in each column. Add attend(X) to X, and normalize. Then add
    to each column the mlp of that column, and normalize again. attend takes and returns shape
    (D, N), and mlp shape (D, 1). To normalize a column, subtract its mean and divide by
    sqrt(variance + epsilon), where the variance is the mean squared deviation of its D entries.
    There is no learned scale or offset. Return shape (D, N).
    """
    X = _normalize_columns(X + attend(X), epsilon)
    return _normalize_columns(X + np.hstack([mlp(x[:, None]) for x in X.T]), epsilon)


def _normalize_columns(X: Array, epsilon: float) -> Array:
    """Return X with zero mean and unit variance in each column."""
    return np.asarray((X - X.mean(axis=0)) / np.sqrt(X.var(axis=0) + epsilon))


def bigram_beam_search(
    table: Array, start: int, length: int, n_beam: int
) -> tuple[list[int], float]:
    """Beam search in a language model that depends only on the last token.

    table[j, i] is the probability, never zero, that token j follows token i. Begin with one
    sequence, which contains the token start. At each of `length` steps, extend every sequence by
    every token, and keep the n_beam most probable of all these (or all, if there are fewer). Return
    (tokens, log_prob) for the most probable final sequence: a list of its new tokens, without
    start, and the natural log of their joint probability.
    """
    beams = [(0.0, [start])]
    for _ in range(length):
        candidates = [
            (log_prob + np.log(probability), [*tokens, token])
            for log_prob, tokens in beams
            for token, probability in enumerate(table[:, tokens[-1]])
        ]
        beams = sorted(candidates, reverse=True)[:n_beam]
    log_prob, tokens = beams[0]
    return tokens[1:], log_prob
