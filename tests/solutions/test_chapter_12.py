"""Tests of the chapter 12 references against the notebooks' printed values and torch."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from udl_solutions.ch12 import attention, decoding, models, notebooks, tokenization


def draw_notebook_head(random_state, row_count, D):
    """Return parameters in the order v, q, k, sampled in the notebooks' order q, k, v."""
    q, k, v = (random_state.normal(size=(row_count, D)) for _ in range(3))
    beta_q, beta_k, beta_v = (random_state.normal(size=(row_count, 1)) for _ in range(3))
    return v, q, k, beta_v, beta_q, beta_k


def draw_normal_arrays(*shapes):
    rng = np.random.default_rng(0)
    return [rng.normal(size=shape) for shape in shapes]


def test_loop_and_matrix_self_attention_match_notebook_values():
    all_x = list(np.random.RandomState(3).normal(size=(3, 4, 1)))
    head = draw_notebook_head(np.random.RandomState(0), 4, 4)
    loop_output = np.hstack(notebooks.all_x_prime(*notebooks.queries_keys_values(all_x, *head)))
    assert_allclose(
        loop_output[:, 0], [0.94744244, -0.24348429, -0.91310441, -0.44522983], atol=1e-8
    )
    assert_allclose(loop_output[:, 2], [1.61949281, -0.06641533, 3.96863308, 2.15858316], atol=1e-8)
    assert_allclose(notebooks.self_attention(np.hstack(all_x), *head), loop_output)


def test_multihead_attention_matches_notebook_values():
    X, random_state = np.random.RandomState(3).normal(size=(8, 6)), np.random.RandomState(0)
    heads = *draw_notebook_head(random_state, 4, 8), *draw_notebook_head(random_state, 4, 8)
    result = notebooks.multihead_scaled_self_attention(X, *heads, random_state.normal(size=(8, 8)))
    assert_allclose(result[0], [-21.207, -5.373, -20.933, -9.179, -11.319, -17.812], atol=5e-4)


def test_tokenize_returns_expected_counts_for_short_text():
    tokens, vocab = tokenization.tokenize("sat at at ate", 2)
    assert vocab == {"s at</w>": 1, "at</w>": 2, "at e </w>": 1}
    assert tokens == {"s": 1, "at</w>": 3, "at": 1, "e": 1, "</w>": 1}


def test_overlapping_pairs_merge_from_the_left():
    assert tokenization.merge_pair_in_vocabulary(("a", "a"), {"a a a": 2}) == {"aa a": 2}


def test_causal_attention_is_independent_of_later_tokens():
    Q, K, V = draw_normal_arrays((3, 5), (3, 5), (2, 5))
    prefix_output = attention.causal_attention(Q[:, :3], K[:, :3], V[:, :3])
    assert_allclose(attention.causal_attention(Q, K, V)[:, :3], prefix_output)


def test_cross_attention_of_a_sequence_with_itself_is_self_attention():
    X, *omegas = draw_normal_arrays((4, 3), (4, 4), (4, 4), (4, 4))
    expected = notebooks.scaled_dot_product_self_attention(X, *omegas, 0, 0, 0)
    assert_allclose(attention.cross_attention(X, X, *omegas), expected)


def test_attention_and_its_derivatives_match_torch():
    torch = pytest.importorskip("torch")
    Q, K, V, dl_dY = draw_normal_arrays((3, 5), (3, 5), (2, 5), (2, 5))
    rows = [torch.tensor(matrix.T, requires_grad=True) for matrix in (Q, K, V)]
    apply_torch_attention = torch.nn.functional.scaled_dot_product_attention
    assert_allclose(
        attention.causal_attention(Q, K, V).T, apply_torch_attention(*rows, is_causal=True).detach()
    )
    apply_torch_attention(*rows).backward(torch.tensor(dl_dY.T))
    for actual, tensor in zip(attention.attention_backward(Q, K, V, dl_dY), rows, strict=True):
        assert_allclose(actual.T, tensor.grad)


def test_position_dot_products_depend_only_on_offset():
    encoding = models.sinusoidal_positions(4, 9)
    assert_allclose(encoding[:, 1], [np.sin(1), np.cos(1), np.sin(0.01), np.cos(0.01)])
    assert_allclose(np.diagonal(encoding.T @ encoding, 3), np.cos(3) + np.cos(0.03))


def test_transformer_layer_matches_torch_layer_norm():
    torch = pytest.importorskip("torch")
    (X,) = draw_normal_arrays((4, 3))

    def apply_layer_norm(rows):
        return torch.nn.functional.layer_norm(rows, [4], eps=0.1)

    hidden = apply_layer_norm(torch.tensor(X + np.sin(X)).T)
    assert_allclose(
        models.transformer_layer(X, np.sin, np.abs, 0.1).T, apply_layer_norm(hidden + hidden.abs())
    )


def test_wide_beam_matches_exhaustive_search():
    table = np.random.default_rng(1).dirichlet(np.ones(3), 3).T
    paths = itertools.product([2], *[range(3)] * 3)
    max_log_prob = max(np.log(table[path[1:], path[:-1]]).sum() for path in paths)
    tokens, log_prob = models.bigram_beam_search(table, 2, 3, 9)
    assert log_prob == pytest.approx(max_log_prob)
    assert np.log(table[tokens, [2, *tokens[:-1]]]).sum() == pytest.approx(max_log_prob)


@pytest.mark.parametrize(
    ("decoder", "settings", "expected_tokens"),
    [
        (decoding.sample_next_token, [], {0, 1, 2, 3}),
        (decoding.get_best_next_token, [], {2}),
        (decoding.get_top_k_token, [3], {0, 2, 3}),
        (decoding.get_nucleus_sampling_token, [0.5], {0, 2}),
        (decoding.get_kth_most_likely_token, [1], {0}),
    ],
)
def test_each_decoder_selects_expected_tokens(decoder, settings, expected_tokens):
    torch = pytest.importorskip("torch")
    output = SimpleNamespace(logits=torch.tensor([[[0.3, 0.1, 0.4, 0.2]]]).log())
    tokens = {"input_ids": torch.tensor([[1]]), "attention_mask": None, "log_prob": 0}
    results = [decoder(tokens, lambda **_: output, None, *settings) for _ in range(200)]
    assert {int(result["input_ids"][0, 1]) for result in results} == expected_tokens
