"""Top-level answers that type the length of a long loop in place of its variable."""

import pytest

from support import create_notebook

SETTINGS = """
    def get_samples(n, correlation_coeff=0.8): ...
    n_estimate = 1000000
    N = 5
    rounds = int(1e6)
"""
SUMMARY = "mean_of_estimator_1, std_of_estimator_1 = np.mean(e), np.var(e)"


@pytest.mark.parametrize(
    ("size", "length", "averaged", "expected"),
    [
        ("1000000", "1000000", "[0]", "passed"),
        ("n_estimate", "0, 10**6", "[0]", "passed"),
        ("1_000_000", "n_estimate", "[0]", "passed"),
        ("rounds", "rounds", "[0]", "passed"),
        ("1000000", "1000000", "", "failed"),
    ],
)
def test_the_number_is_read_as_the_variable(grade_exercise, size, length, averaged, expected):
    answer = f"""
        e = np.zeros({size})
        for i in range({length}):
            e[i] = np.mean(get_samples(N){averaged})
    """
    graded = grade_exercise("19.5/standard_estimator", create_notebook(SETTINGS, answer, SUMMARY))
    assert graded.status == expected
    assert expected == "passed" or graded.diagnosis.name == "b_averaged_too"


def test_without_a_loop_the_number_stays(grade_exercise):
    answer = "e = get_samples(1000000)[0].reshape(200000, 5).mean(1)"
    assert (
        grade_exercise("19.5/standard_estimator", create_notebook(SETTINGS, answer, SUMMARY)).status
        == "passed"
    )
