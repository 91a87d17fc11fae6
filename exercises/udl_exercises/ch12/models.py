"""Exercises on positional encodings, the transformer layer and beam search."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch12.random_matrices import draw_matrix
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch12 import models as ref
from udl_solutions.ch12.attention import causal_attention
from udl_solutions.ch12.models import Block

worksheet = Worksheet("12.models", "Positions, layers and beam search", chapter="ch12")

positions = Exercise(
    worksheet,
    ref.sinusoidal_positions,
    hints=[
        "Rows 2i and 2i + 1 share one frequency, so there are D/2 frequencies.",
        "The slices [0::2] and [1::2] select the even and the odd rows.",
    ],
)


@positions.cases
def generate_size_cases(rng: Rng) -> Iterator[Case]:
    yield Case(2, 3)
    yield Case(4, 4)
    yield Case(2 * int(rng.integers(3, 9)), int(rng.integers(17, 40)))


@positions.mistake
def sines_then_cosines(D: int, N: int) -> Any:
    """All the sines come before all the cosines. Their rows should alternate."""
    encoding = ref.sinusoidal_positions(D, N)
    return np.vstack([encoding[::2], encoding[1::2]])


@positions.mistake
def positions_from_one(D: int, N: int) -> Any:
    """The positions are counted from 1. They should start at 0."""
    return ref.sinusoidal_positions(D, N + 1)[:, 1:]


def compute_sinusoids(get_exponent: Callable[[Array], Array], D: int, N: int) -> Any:
    """Return a positional encoding in which each row has the exponent `get_exponent(row) / D`."""
    row, position = np.indices((D, N))
    return np.sin(position / 10000 ** (get_exponent(row) / D) + row % 2 * np.pi / 2)


@positions.mistake
def frequency_for_each_row(D: int, N: int) -> Any:
    """Each row has a different frequency. A cosine should have the frequency of the sine above
    it.
    """
    return compute_sinusoids(lambda row: row, D, N)


@positions.mistake
def exponent_doubled(D: int, N: int) -> Any:
    """The exponent is too large by a factor of 2. In 2i / D, i is the index of a pair of rows, so
    2i is the row index.
    """
    return compute_sinusoids(lambda row: 4 * (row // 2), D, N)


layer = Exercise(
    worksheet,
    ref.transformer_layer,
    equation="12.13",
    hints=[
        "The second residual connection starts from the normalized result of the first.",
        "Tokens are columns, so the mean and variance are computed along axis 0.",
        "X[:, [n]] is column n with the shape (D, 1).",
    ],
)


def draw_blocks(rng: Rng, D: int) -> tuple[Block, Block]:
    """Return a random attention block and a random MLP block for tokens of size D."""
    omegas, beta = [draw_matrix(rng, D, D) for _ in range(5)], draw_matrix(rng, D, 1)

    def apply_attention(X: Array) -> Array:
        return causal_attention(omegas[0] @ X, omegas[1] @ X, omegas[2] @ X)

    def apply_mlp(x: Array) -> Any:
        """Apply the MLP to a column, a flat vector, or a matrix of columns."""
        hidden = np.maximum(beta + omegas[3] @ np.reshape(x, (D, -1)), 0)
        return np.reshape(omegas[4] @ hidden + beta, np.shape(x))

    return apply_attention, apply_mlp


@layer.cases
def generate_layer_cases(rng: Rng) -> Iterator[Case]:
    X = np.array([[1.0, 0.0], [2.0, -1.0], [0.0, 3.0]])
    yield Case(X, *draw_blocks(np.random.default_rng(0), 3), 0.01)
    for D, N, epsilon in (4, 4, 0.1), (5, 3, 1e-5):
        yield Case(draw_matrix(rng, D, N), *draw_blocks(rng, D), epsilon)


def apply_layer_norm(X: Array, epsilon: float, axis: int | None = 0, ddof: int = 0) -> Any:
    """Return X with zero mean and unit variance along `axis`."""
    variance = X.var(axis, ddof=ddof, keepdims=True)
    return (X - X.mean(axis, keepdims=True)) / np.sqrt(variance + epsilon)


def apply_transformer_layer(normalize: Block, X: Array, attend: Block, mlp: Block) -> Array:
    """Return the output of a transformer layer that uses `normalize` as its normalization."""
    X = normalize(X + attend(X))
    return normalize(X + mlp(X))


@layer.mistake
def normalized_across_tokens(X: Array, attend: Block, mlp: Block, epsilon: float) -> Any:
    """Each row is normalized across the tokens. Normalize each token's column separately."""
    return apply_transformer_layer(lambda X: apply_layer_norm(X, epsilon, 1), X, attend, mlp)


@layer.mistake
def normalized_as_a_whole(X: Array, attend: Block, mlp: Block, epsilon: float) -> Any:
    """One mean and one variance are used for the whole matrix. Compute them for each column."""
    return apply_transformer_layer(lambda X: apply_layer_norm(X, epsilon, None), X, attend, mlp)


@layer.mistake
def sample_variance(X: Array, attend: Block, mlp: Block, epsilon: float) -> Any:
    """The variance is computed with the divisor D - 1. The expected divisor is D."""
    return apply_transformer_layer(lambda X: apply_layer_norm(X, epsilon, ddof=1), X, attend, mlp)


@layer.mistake
def epsilon_outside_the_root(X: Array, attend: Block, mlp: Block, epsilon: float) -> Any:
    """epsilon is added to the standard deviation. It should be inside the square root."""
    return apply_transformer_layer(lambda X: (X - X.mean(0)) / (X.std(0) + epsilon), X, attend, mlp)


@layer.mistake
def no_residuals(X: Array, attend: Block, mlp: Block, epsilon: float) -> Any:
    """The output of each block replaces its input. It should be added to that input."""
    return apply_layer_norm(mlp(apply_layer_norm(attend(X), epsilon)), epsilon)


@layer.mistake
def residual_from_the_start(X: Array, attend: Block, mlp: Block, epsilon: float) -> Any:
    """The output of mlp is added to the input of the layer. Add it to the input of mlp."""
    return apply_layer_norm(X + mlp(apply_layer_norm(X + attend(X), epsilon)), epsilon)


@layer.mistake
def normalized_first(X: Array, attend: Block, mlp: Block, epsilon: float) -> Any:
    """The input of each block is normalized. Many models do this, but this task normalizes each
    residual sum.
    """
    X = X + attend(apply_layer_norm(X, epsilon))
    return X + mlp(apply_layer_norm(X, epsilon))


beam_search = Exercise(
    worksheet,
    ref.bigram_beam_search,
    equation="12.15",
    returns="tokens log_prob",
    hints=[
        "Keep a list of pairs: a sequence's log probability so far, and its tokens.",
        "Column i of the table is the distribution of the token after token i.",
        "Rank the extensions of all the sequences together, by their total log probability.",
    ],
)

# Starting from token 0, n_beam = 1, 2 and 3 find increasingly probable pairs of tokens.
BEAM_SENSITIVE_TABLE = np.array(
    [
        [0.01, 0.28, 0.42, 0.03],
        [0.38, 0.26, 0.20, 0.90],
        [0.33, 0.24, 0.23, 0.05],
        [0.28, 0.22, 0.15, 0.02],
    ]
)


@beam_search.cases
def generate_table_cases(rng: Rng) -> Iterator[Case]:
    for n_beam in 1, 2, 3, 6:
        yield Case(BEAM_SENSITIVE_TABLE, 0, 2, n_beam)
    # Sequences with the same transitions in another order would tie. That requires a repeated
    # token, so each token is almost always followed by one from the next group, without repeats.
    for group_size, length, n_beam in (3, 3, 2), (4, 4, 2), (4, 3, 3):
        group_index = np.repeat(np.arange(length + 1), group_size)
        table = rng.uniform(0.1, 1, (len(group_index),) * 2) ** 3
        table *= np.where(group_index[:, None] == (group_index + 1) % (length + 1), 1, 1e-15)
        yield Case(table / table.sum(axis=0), int(rng.integers(group_size)), length, n_beam)


@beam_search.mistake
def greedy(table: Array, start: int, length: int, n_beam: int) -> Any:
    """The most probable token is selected at each step, as with n_beam = 1. A less likely token can
    lead to a better sequence.
    """
    return ref.bigram_beam_search(table, start, length, 1)


@beam_search.mistake
def never_pruned(table: Array, start: int, length: int, n_beam: int) -> Any:
    """The result is the most probable of all sequences. Beam search keeps only n_beam sequences, so
    it can miss that one.
    """
    return ref.bigram_beam_search(table, start, length, 4**length)


@beam_search.mistake
def last_step_only(table: Array, start: int, length: int, n_beam: int) -> Any:
    """The tokens are correct, but log_prob is for the last step, not for the whole sequence."""
    tokens, _ = ref.bigram_beam_search(table, start, length, n_beam)
    return tokens, np.log(table[tokens[-1], tokens[-2]])


@beam_search.mistake
def table_transposed(table: Array, *search_args: int) -> Any:
    """The table is read by rows. The distribution of the token after token i is in column i."""
    return ref.bigram_beam_search(table.T, *search_args)


@beam_search.mistake
def start_included(table: Array, start: int, *search_args: int) -> Any:
    """The returned tokens begin with start. Return only the new tokens."""
    tokens, log_prob = ref.bigram_beam_search(table, start, *search_args)
    return [start, *tokens], log_prob


@beam_search.mistake
def probability_for_its_log(table: Array, *search_args: int) -> Any:
    """The tokens are correct, but log_prob is their probability instead of its logarithm."""
    tokens, log_prob = ref.bigram_beam_search(table, *search_args)
    return tokens, np.exp(log_prob)
