# udl-grade: ch12
import math

import numpy as np


def queries_keys_values(all_x, omega_v, omega_q, omega_k, beta_v, beta_q, beta_k):
    queries, keys, values = [], [], []
    for x in all_x:
        queries.append(np.dot(omega_q, x) + beta_q)
        keys.append(np.dot(omega_k, x) + beta_k)
        values.append(np.dot(omega_v, x) + beta_v)
    return queries, keys, values


def softmax(items_in):
    top = max(items_in)
    powers = [math.exp(item - top) for item in items_in]
    return [power / sum(powers) for power in powers]


def all_x_prime(all_queries, all_keys, all_values):
    outputs = []
    for query in all_queries:
        total = 0
        for m, weight in enumerate(softmax([np.sum(key * query) for key in all_keys])):
            total = total + weight * all_values[m]
        outputs.append(total)
    return outputs


def head(X, parameters, divisor):
    queries, keys, values = queries_keys_values([x[:, None] for x in X.T], *parameters)
    return np.hstack(all_x_prime([query / divisor for query in queries], keys, values))


def self_attention(X, *parameters):
    return head(X, parameters, 1)


def scaled_dot_product_self_attention(X, *parameters):
    return head(X, parameters, len(parameters[1]) ** 0.5)


def multihead_scaled_self_attention(X, *parameters):
    half, omega_c = len(X) // 2, parameters[12]
    first = omega_c[:, :half] @ head(X, parameters[:6], half**0.5)
    return first + omega_c[:, half:] @ head(X, parameters[6:12], half**0.5)


def tokenize(text, num_merges):
    words = [[*word, "</w>"] for word in text.split()]
    for _ in range(num_merges):
        pairs = [word[n : n + 2] for word in words for n in range(len(word) - 1)]
        best = max(sorted(pairs), key=pairs.count)
        for word in words:
            for n in range(len(word)):
                if word[n : n + 2] == best:
                    word[n : n + 2] = ["".join(best)]
    pieces = [piece for word in words for piece in word]
    spelt = [" ".join(word) for word in words]
    return {p: pieces.count(p) for p in pieces}, {w: spelt.count(w) for w in spelt}


def ranked(input_tokens, model):
    output = model(input_ids=input_tokens["input_ids"], attention_mask=None)
    return output.logits[0, -1].softmax(-1).sort(descending=True)


def extended(input_tokens, token):
    import torch

    input_tokens["input_ids"] = torch.hstack([input_tokens["input_ids"], token.reshape(1, 1)])
    input_tokens["attention_mask"] = torch.ones(input_tokens["input_ids"].shape)
    return input_tokens


def sample_next_token(input_tokens, model, tokenizer):
    return get_top_k_token(input_tokens, model, tokenizer, None)


def get_best_next_token(input_tokens, model, tokenizer):
    return extended(input_tokens, ranked(input_tokens, model).indices[0])


def get_top_k_token(input_tokens, model, tokenizer, k=20):
    chances, tokens = ranked(input_tokens, model)
    return extended(input_tokens, tokens[chances[:k].multinomial(1)])


def get_nucleus_sampling_token(input_tokens, model, tokenizer, thresh=0.25):
    chances, _ = ranked(input_tokens, model)
    count = 1
    while chances[:count].sum() <= thresh:
        count += 1
    return get_top_k_token(input_tokens, model, tokenizer, count)


def get_kth_most_likely_token(input_tokens, model, tokenizer, k):
    chances, tokens = ranked(input_tokens, model)
    input_tokens["log_prob"] += chances[k].log()
    return extended(input_tokens, tokens[k])


def attention_matrix(Q, K):
    return np.array([softmax([k @ q / math.sqrt(len(q)) for k in K.T]) for q in Q.T]).T


def causal_attention(Q, K, V):
    ends = range(1, Q.shape[1] + 1)
    return np.hstack([V[:, :n] @ attention_matrix(Q[:, [n - 1]], K[:, :n]) for n in ends])


def cross_attention(X_dec, X_enc, omega_v, omega_q, omega_k):
    weights = attention_matrix(omega_q @ X_dec, omega_k @ X_enc)
    return np.einsum("vd,dm,mn->vn", omega_v, X_enc, weights)


def column_softmax_backward(scores, dl_dA):
    result = np.zeros(scores.shape)
    for n in range(scores.shape[1]):
        a = softmax(scores[:, n])
        result[:, n] = (np.diag(a) - np.outer(a, a)) @ dl_dA[:, n]
    return result


def attention_backward(Q, K, V, dl_dY):
    dQ, dK, dV = np.zeros(Q.shape), np.zeros(K.shape), np.zeros(V.shape)
    A = attention_matrix(Q, K)
    for m, n in np.ndindex(A.shape):
        slope = A[m, n] * (V[:, m] - V @ A[:, n]) @ dl_dY[:, n] / math.sqrt(len(Q))
        dQ[:, n] += slope * K[:, m]
        dK[:, m] += slope * Q[:, n]
        dV[:, m] += A[m, n] * dl_dY[:, n]
    return dQ, dK, dV


def sinusoidal_positions(D, N):
    rows = []
    for i in range(D // 2):
        rate = math.exp(-2 * i / D * math.log(10000))
        rows += [[wave(n * rate) for n in range(N)] for wave in (math.sin, math.cos)]
    return np.array(rows)


def transformer_layer(X, attend, mlp, epsilon):
    def normalize(x):
        centered = x - sum(x) / len(x)
        return centered / math.sqrt(centered @ centered / len(x) + epsilon)

    columns = [normalize(x) for x in (X + attend(X)).T]
    return np.column_stack([normalize(x + mlp(x.reshape(-1, 1)).ravel()) for x in columns])


def bigram_beam_search(table, start, length, n_beam):
    paths, chances = [(start,)], np.ones(1)
    for _ in range(length):
        joint = chances * table[:, [path[-1] for path in paths]]
        best = np.argsort(-joint, axis=None)[:n_beam]
        paths = [(*paths[n % len(paths)], n // len(paths)) for n in best]
        chances = joint.ravel()[best]
    return paths[0][1:], math.log(chances[0])
