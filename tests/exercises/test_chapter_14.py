"""Tests of chapter 14 with answers in the form that students write."""

import pytest

FRECHET = """
    def frechet_distance(a, b):
        one, other = (np.cov(points) + 1e-6 * np.eye(len(a)) for points in (a, b))
        values, vectors = np.linalg.eig(one @ other)
        root = vectors * np.sqrt(values + 0j) @ np.linalg.inv(vectors)
        return np.sum((a.mean(1) - b.mean(1)) ** 2) + np.trace(one + other - 2 * root).real
"""
INCEPTION = """
    def inception_score(p):
        logs = np.log(p + 1e-8) - np.log(p.mean(1, keepdims=True) + 1e-8)
        return np.exp(np.sum(p * logs, 0).mean())
"""
LOSS = """
    def mixture_negative_log_likelihood(x, w, mu, sigma):
        bells = np.exp(-0.5 * ((x[:, None] - mu) / sigma) ** 2) / sigma / np.sqrt(2 * np.pi)
        return -np.log(bells @ w).sum()
"""


@pytest.mark.parametrize(
    ("name", "code"), [("frechet_distance", FRECHET), ("inception_score", INCEPTION)]
)
def test_small_stabilizing_constants_pass(result, name, code):
    assert result(f"14.metrics/{name}", code).status == "passed"


def test_underflowing_density_passes_with_remark(result):
    graded = result("14.fitting/mixture_negative_log_likelihood", LOSS)
    assert graded.status == "passed"
    assert len(graded.remarks) == 1
