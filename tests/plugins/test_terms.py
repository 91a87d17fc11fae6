"""The diagnosers that say what an entry of the result is made of."""

import pytest

from udl_plugins import diagnosers
from udl_plugins.diagnosers import terms


@pytest.fixture
def diagnose_answer(grade_exercise, monkeypatch):
    """Return a function that diagnoses a convolution whose output i is `entry`."""
    chosen = [
        terms.diagnose_ignored_values,
        terms.diagnose_unfilled_entries,
        terms.diagnose_wrong_terms,
    ]
    monkeypatch.setattr(diagnosers, "DIAGNOSERS", chosen)

    def diagnose_answer(entry, signal="x_in"):
        source = f"""
        x = [1.0] * 12
        def conv_5_1_1_zp(x_in, omega):
            p = np.pad({signal}, 2)
            return [{entry} for i in range(len(x_in))]
        """
        graded = grade_exercise("10.1/conv_5_1_1_zp", source)
        assert graded.status == "failed"
        return graded.diagnosis

    return diagnose_answer


@pytest.mark.parametrize(
    ("entry", "expected_text"),
    [
        ("p[i + 4] * omega[4]", "1e+04 * x_in[2]."),
        ("p[i : i + 5] @ omega - (i == 3) * p[-3]", "- 1 * x_in[11]."),
        ("p[i : i + 5] @ omega + (i == 4) * p[i]", "2 * x_in[2] + 10 * x_in[3]"),
        ("p[i : i + 5] @ omega * (i % 2) * i", "entry [0] does not depend on x_in at all"),
        ("p[i : i + 5] @ omega * (i % 2)", "Every wrong entry is zero"),
        ("p[i : i + 5].mean()", "Doubling omega should double the result"),
    ],
)
def test_diagnosis_name_and_text(diagnose_answer, entry, expected_text):
    assert expected_text in diagnose_answer(entry).text


def test_a_global_is_named_though_the_parameter_gives_the_length(diagnose_answer):
    assert "reads the global x." in diagnose_answer("p[i : i + 5] @ omega", "x").text


@pytest.mark.parametrize("entry", ["(p[i : i + 5] @ omega) ** 2", "p[i : i + 5] @ omega + 1e9"])
def test_an_answer_that_is_not_linear_is_not_described(diagnose_answer, entry):
    assert diagnose_answer(entry) is None
