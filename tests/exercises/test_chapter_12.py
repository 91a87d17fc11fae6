"""Tests of chapter 12 with answers in the form that students write in the notebooks."""

import itertools
import re

import numpy as np
import pytest

from support import create_notebook, get_outcome, get_statuses
from udl_grader.checks.in_process import check_function
from udl_grader.registry.catalog import load_catalog

SCALED, MULTIHEAD = "12.1/scaled_dot_product_self_attention", "12.2/multihead_scaled_self_attention"
SETUP = """
    import numpy as np
    N, D = 3, 4
    all_km_qn = dot_product = items_out = None
    all_x = []
    for n in range(N):
        all_x.append(np.random.randn(D, 1))
    omega_q, omega_k, omega_v = np.random.randn(3, D, D)
    beta_q, beta_k, beta_v = np.random.randn(3, D, 1)
"""
PROJECTIONS = """
    all_queries, all_keys, all_values = [], [], []
    for x in all_x:
        query, key, value = omega_q @ x + beta_q, omega_k @ x + beta_k, omega_v @ x + beta_v
        all_queries.append(query)
        all_keys.append(key)
        all_values.append(value)
"""
SOFTMAX = "def softmax(z):\n    return np.exp(z) / np.exp(z).sum()"


def build_loop_cell(product="key.T @ all_queries[n]", start="0", term="weights[m] * all_values[m]"):
    return f"""
        all_x_prime = []
        for n in range(N):
            weights = softmax([{product} for key in all_keys])
            total = {start}
            for m in range(N):
                total = total + {term}
            all_x_prime.append(total)
    """


def build_scaled_attention_source(body):
    return f"""
        def scaled_dot_product_self_attention(X, omega_v, omega_q, omega_k, beta_v, beta_q, beta_k):
            V, Q, K = omega_v @ X + beta_v, omega_q @ X + beta_q, omega_k @ X + beta_k
            return {body}
    """


@pytest.mark.parametrize(
    "cell",
    [
        build_loop_cell(),
        build_loop_cell(start="np.zeros_like(x)"),
        build_loop_cell(start="np.zeros(value.shape)"),
        build_loop_cell(start="np.zeros((4, 1))"),
        build_loop_cell(product="np.sum(key * (omega_q @ all_x[n] + beta_q))"),
        build_loop_cell(term="weights[m].item() * all_values[m].ravel()"),
    ],
)
def test_loop_may_read_globals_of_earlier_cells(grader, write_file, cell):
    path = write_file("work.ipynb", create_notebook(SETUP, PROJECTIONS, SOFTMAX, cell))
    assert list(get_statuses(grader.grade("12.1", [path])).values())[:3] == ["passed"] * 3


def test_loop_passes_with_incorrect_projections_and_softmax(grader, write_file):
    cells = (
        PROJECTIONS.replace("@", "*"),
        "def softmax(z):\n    return np.exp(z)",
        build_loop_cell(),
    )
    report = grader.grade("12.1", [write_file("work.ipynb", create_notebook(SETUP, *cells))])
    assert list(get_statuses(report).values())[:3] == ["failed", "failed", "passed"]


@pytest.mark.parametrize(
    ("cell", "expected_diagnosis"),
    [
        (build_loop_cell(product="key.T @ query"), "last_query_throughout"),
        (build_loop_cell(product="key.T @ all_queries[n] / 2"), "scaled"),
        (build_loop_cell(product="np.dot(key, all_queries[n])"), "product_misfit"),
        (build_loop_cell(term="np.zeros((D, 1))"), "placeholder_returned"),
    ],
)
def test_loop_mistakes_are_diagnosed(grade_exercise, cell, expected_diagnosis):
    graded = grade_exercise("12.1/all_x_prime", create_notebook(SETUP, PROJECTIONS, SOFTMAX, cell))
    assert graded.diagnosis.name == expected_diagnosis


def test_unchanged_loop_is_unattempted(grade_exercise):
    cell = build_loop_cell(product="1", term="np.zeros((D, 1))")
    graded = grade_exercise("12.1/all_x_prime", create_notebook(SETUP, PROJECTIONS, SOFTMAX, cell))
    assert graded.status == "unattempted"


@pytest.mark.parametrize("item", ["z[m]", "z[m][0]", "z[m][0][0]"])
def test_softmax_may_take_scalars_or_one_element_arrays(grade_exercise, item):
    code = f"def softmax(z):\n    e = np.exp([{item} for m in range(N)])\n    return e / e.sum()"
    assert (
        grade_exercise("12.1/softmax", create_notebook(SETUP, PROJECTIONS, code)).status == "passed"
    )


@pytest.mark.parametrize(
    ("expression", "remark_count"),
    [
        ("(e := np.exp(z - z.max())) / e.sum()", 0),
        ("(e := np.exp(z - z.max(axis=1))) / e.sum()", 0),
        ("(e := np.exp([z[m] - max(z) for m in range(3)])) / e.sum()", 1),
    ],
)
def test_softmax_may_take_an_array_or_three_items(grade_exercise, expression, remark_count):
    graded = grade_exercise("12.1/softmax", f"def softmax(z):\n    return {expression}")
    assert (graded.status, len(graded.remarks)) == ("passed", remark_count)


@pytest.mark.parametrize(
    ("body", "remark_count"),
    [
        ("V @ softmax_cols(K.T @ Q / D**0.5) @ np.eye(N)", 0),
        ("V @ (A := softmax_cols(K.T @ Q / D**0.5)), A", 1),
        ("V @ softmax_cols(K.T @ Q / 2)", 1),
        ("(V @ softmax_cols(K.T @ Q / D**0.5)).T", 1),
        ("(V @ softmax_cols(K.T @ Q / 2)).T", 1),
        ("V @ softmax_cols(K.T @ Q / D**0.5) @ np.eye(3)", 1),
    ],
)
def test_notebook_sizes_and_extra_output_are_accepted(grade_exercise, body, remark_count):
    graded = grade_exercise(SCALED, build_scaled_attention_source(body))
    assert graded.status == "passed"
    assert len(graded.remarks) == remark_count


@pytest.mark.parametrize(
    ("body", "expected_diagnosis"),
    [
        ("V @ softmax_cols(K.T @ Q / (D**1/2))", "half_for_root"),
        ("V @ softmax_cols(K.T @ Q) / np.sqrt(D)", "not_scaled+scaled_after_softmax"),
        ("softmax_cols(K.T @ Q / 2) @ V", "product_misfit"),
        ("V * softmax_cols(K.T @ Q / 2)", "elementwise_misfit"),
        ("V @ (A := softmax_cols(K.T @ Q)), A", "not_scaled"),
        ("np.eye(D, N)", "inputs_ignored"),
        ("np.zeros_like(X)", "placeholder_returned"),
    ],
)
def test_matrix_form_mistakes_are_diagnosed(grade_exercise, body, expected_diagnosis):
    graded = grade_exercise(SCALED, build_scaled_attention_source(body))
    assert (graded.status, graded.diagnosis.name) == ("failed", expected_diagnosis)


def compute_row_major_attention(
    X, parameters, are_roles_swapped=False, axis=1, are_weights_transposed=False, power=0.5
):
    """Return attention with one token in each row. The options add common mistakes."""
    layers = zip(parameters[:3], parameters[3:], strict=True)
    V, Q, K = (
        X.T @ (omega if are_weights_transposed else omega.T) + beta.T for omega, beta in layers
    )
    weights = np.exp((K @ Q.T if are_roles_swapped else Q @ K.T) / Q.shape[1] ** power)
    return weights / weights.sum(axis, keepdims=True) @ V


def get_failure(name, answer):
    """Return the `Wrong` that `answer` causes in the exercise `name`, or None if it passes."""
    (exercise,) = load_catalog().select_exercises(name)
    return check_function(exercise, answer, 0).wrong


MISTAKES_BY_SWAP_AND_AXIS = {
    (False, 1): "",
    (False, 0): "softmax_over_queries",
    (True, 1): "queries_and_keys_swapped",
    (True, 0): "attention_transposed",
}


@pytest.mark.parametrize(
    ("name", "mistakes_by_power"),
    [
        ("12.1/self_attention", {0: "", 0.5: "scaled"}),
        (SCALED, {0: "not_scaled", 0.5: "", 1: "wrong_scale"}),
        (MULTIHEAD, {0: "not_scaled", 0.5: "", 1: "wrong_scale"}),
    ],
)
def test_every_combination_of_common_mistakes_is_diagnosed(name, mistakes_by_power):
    weight_transpositions = [False] if name == MULTIHEAD else [False, True]
    for swap_and_axis, are_weights_transposed, power, is_output_transposed in itertools.product(
        MISTAKES_BY_SWAP_AND_AXIS, weight_transpositions, mistakes_by_power, [False, True]
    ):

        def compute_attention(
            X,
            *parameters,
            options=(*swap_and_axis, are_weights_transposed, power),
            is_output_transposed=is_output_transposed,
        ):
            rows = compute_row_major_attention(X, parameters[:6], *options)
            if parameters[6:]:
                rows = (
                    np.hstack([rows, compute_row_major_attention(X, parameters[6:12], *options)])
                    @ parameters[12].T
                )
            return rows if is_output_transposed else rows.T

        expected = {MISTAKES_BY_SWAP_AND_AXIS[swap_and_axis], mistakes_by_power[power]} - {""}
        if are_weights_transposed:
            expected.add("weights_transposed")
        if is_output_transposed and (expected or name == MULTIHEAD):
            expected.add("transposed")
        failure = get_failure(name, compute_attention)
        assert set(failure.mistake.split("+") if failure else ()) == expected


def test_diagnosis_identifies_the_incorrect_head():
    def compute_attention(X, *parameters):
        heads = (
            compute_row_major_attention(X, parameters[:6], axis=0),
            compute_row_major_attention(X, parameters[6:12], axis=0, power=0),
        )
        return (np.hstack(heads[::-1]) @ parameters[12]).T

    failure = get_failure(MULTIHEAD, compute_attention)
    assert failure.mistake == "softmax_over_queries+not_scaled+heads_swapped+omega_c_transposed"
    integers = [number for number in re.findall(r"\d+(?:\.\d+)?", failure.why) if number.isdigit()]
    assert integers == ["2"]


def test_partial_match_has_no_diagnosis():
    failure = get_failure(
        SCALED, lambda X, *parameters: compute_row_major_attention(X, parameters, axis=0).T + 0.01
    )
    assert not failure.why


TOKENIZE = """
    from collections import Counter

    def tokenize(text, num_merges):
        words = [" ".join(word) + " </w>" for word in text.split()]
        for _ in range(num_merges):
            pairs = Counter(p for word in words for p in zip(word.split(), word.split()[1:]))
            left, right = {choice}
            apart, joined = f" {{left}}  {{right}} ", f" {{left}}{{right}} "
            spaced = [f" {{word}} ".replace(" ", "  ") for word in words]
            words = [" ".join(word.replace(apart, joined).split()) for word in spaced]
        return Counter(" ".join(words).split()), Counter(words)
"""


@pytest.mark.parametrize("order", ["pairs", "reversed(pairs)", "sorted(pairs)"])
def test_pair_ties_may_be_broken_in_any_order(grade_exercise, order):
    code = TOKENIZE.format(choice=f"max({order}, key=pairs.get)")
    assert grade_exercise("12.3/tokenize", code).status == "passed"


def test_tokenizer_returning_stale_globals_is_unattempted(grade_exercise):
    code = "tokens, vocab = {'a': 1}, {'a': 1}\ndef tokenize(text, n):\n    return tokens, vocab"
    assert grade_exercise("12.3/tokenize", code).status == "unattempted"


DECODER = """
    import torch
    from transformers import GPT2Tokenizer
    tokenizer = GPT2Tokenizer.from_pretrained("gpt2")

    def {name}(tokens, model, tokenizer, k=None):
        p = model(**tokens).logits.softmax(-1).numpy()[0, -1]
        best = np.argsort(-p)
        new = torch.tensor([[{choice}]])
        tokens["input_ids"] = torch.cat([tokens.input_ids, new], 1)
        tokens["attention_mask"] = torch.ones(1, 3)
        return tokens
"""


@pytest.mark.parametrize(
    ("name", "choice", "expected_outcome"),
    [
        ("sample_next_token", "np.random.choice(50257, p=p)", "passed"),
        ("get_best_next_token", "5000", "unattempted"),
        ("get_top_k_token", "best[torch.randint(k, ())]", "uniform_among_the_best"),
    ],
)
def test_decoders_are_graded_without_gpt_2(grade_exercise, name, choice, expected_outcome):
    pytest.importorskip("torch")
    graded = grade_exercise(f"12.4/{name}", DECODER.format(name=name, choice=choice))
    assert get_outcome(graded) == expected_outcome


def append_token(tokens, token):
    ids = [[*tokens["input_ids"][0].tolist(), int(token)]]
    return {"input_ids": ids, "attention_mask": np.ones_like(ids)}


def compute_probabilities(tokens, model):
    return model(**tokens).logits[0, -1].double().softmax(0).numpy()


def test_mocks_support_the_hugging_face_interface():
    torch = pytest.importorskip("torch")

    def select_best_token(tokens, model, tokenizer):
        device = next(model.eval().to("cpu").parameters()).device
        text = tokenizer.decode(tokens.input_ids[0], skip_special_tokens=True)
        assert tokenizer.batch_decode(tokens["input_ids"]) == [text]
        assert tokenizer(text)["input_ids"] == tokenizer.encode(text) == [2, 0]
        assert tokenizer.convert_tokens_to_ids(tokenizer.convert_ids_to_tokens([1, 3])) == [1, 3]
        assert len(tokenizer) == tokenizer.vocab_size == model.config.vocab_size
        assert tokenizer.eos_token_id == model.config.eos_token_id
        inputs = tokenizer(text + " word", return_tensors="pt").to(device)
        outputs = model(**inputs)
        assert outputs[0] is outputs["logits"] is outputs.logits
        assert outputs.logits.shape == (1, 3, len(tokenizer))
        assert torch.equal(model(inputs.input_ids, return_dict=False)[0], outputs.logits)
        tensors = {name: tensor.to(device) for name, tensor in tokens.items()}
        return append_token(tensors, outputs.logits[0, -1].argmax())

    assert get_failure("12.4/get_best_next_token", select_best_token) is None


def test_decoder_helper_may_read_the_global_model(grade_exercise):
    pytest.importorskip("torch")
    helper = """
    def predict(tokens):
        return model(**tokens)[0].softmax(-1).numpy()[0, -1]
    """
    decoder = DECODER.format(name="get_best_next_token", choice="predict(tokens).argmax()")
    assert grade_exercise("12.4/get_best_next_token", helper + decoder).status == "passed"


@pytest.mark.parametrize(
    ("distort", "is_correct"),
    [
        (lambda p: p, True),
        (lambda p: p + 1e-10, True),
        (lambda p: p**1.1, False),
        (lambda p: p + 0.005, False),
        (lambda p: p * (p > 0.003), False),
    ],
)
def test_small_distortions_of_the_probabilities_fail(distort, is_correct):
    pytest.importorskip("torch")

    def sample_token(tokens, model, tokenizer):
        weights = distort(compute_probabilities(tokens, model))
        return append_token(tokens, np.random.choice(len(weights), p=weights / weights.sum()))

    assert (get_failure("12.4/sample_next_token", sample_token) is None) == is_correct


def test_top_k_may_use_rejection_sampling():
    pytest.importorskip("torch")

    def sample_token(tokens, model, tokenizer, k):
        p = compute_probabilities(tokens, model)
        while (token := np.random.choice(len(p), p=p)) not in np.argsort(-p)[:k]:
            continue
        return append_token(tokens, token)

    assert get_failure("12.4/get_top_k_token", sample_token) is None
