import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from udl_grader.report.snippets import create_snippet
from udl_grader.report.values import format_value

leaves = st.one_of(
    st.floats(),
    st.integers(),
    st.text(max_size=5),
    arrays.arrays(st.sampled_from(["f8", "f4", "i8", "u1", "?"]), arrays.array_shapes(max_side=2)),
)


@given(
    st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.tuples(inner), max_leaves=3)
)
def test_a_value_is_written_exactly(value):
    if code := create_snippet("same", [("x", value)], [], ()):
        with np.printoptions(floatmode="unique"):
            assert repr(eval(code, {"np": np, "same": lambda x: x})) == repr(value)


@pytest.mark.parametrize(
    ("exercise", "code"),
    [
        ("5.3/softmax", "def softmax(scores): return np.exp(scores)"),
        ("6.1/line_search", "def line_search(loss, *rest): return loss(0.123) + len(rest)"),
        (
            "5.1/compute_negative_log_likelihood",
            "def compute_negative_log_likelihood(y, mu, s): return y.sum()",
        ),
    ],
)
def test_the_snippet_gives_what_the_grader_saw(grade_exercise, exercise, code):
    failure = grade_exercise(exercise, code).failure
    *before, last = failure.snippet.replace(",\n", ",").split("\n")
    scope = {"np": np}
    exec("\n".join([code, *before]), scope)
    value = eval(last, scope)
    assert failure.actual is None or format_value(value) == failure.actual
    assert np.isfinite(value).all()
