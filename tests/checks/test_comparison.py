import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from udl_grader import Wrong, array
from udl_grader.checks.comparison import Comparator, Tolerance
from udl_grader.protocol.serialization import Opaque, round_trip

V = np.array([1.0, -2.0, 3.0])


def is_match(actual, expected, **tolerance):
    with np.errstate(all="ignore"):
        return Comparator(Tolerance(**tolerance)).is_match(round_trip(actual), expected)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (V * (1 + 1e-9), V),
        ((V / 3).astype(np.float32), V / 3),
        (V.tolist(), V),
        ([1, np.array([-2.0]), 3], V),
        (V[None], V),
        (V + 0j, V),
        (np.array([[2.0]]), 2.0),
        (1e-17, 0.0),
        ([1e-17, 1.0], np.array([0.0, 1.0])),
        (np.inf, np.inf),
        (V > 0, np.array([1.0, 0.0, 1.0])),
        (7.0, 7),
        (float(3**100), 3**100),
        (np.stack([V, V]), (V, V)),
        ({"a": [V, 1]}, {"a": (V, 1)}),
    ],
)
def test_matches(actual, expected):
    assert is_match(actual, expected)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (V * 1.0001, V),
        (0, 1e-30),
        (2e-30, 1e-30),
        (1.0, np.ones(3)),
        (np.ones(1), np.ones(3)),
        (np.ones((3, 3)), np.ones(3)),
        (V[:, None], V),
        (np.ones((2, 3)), np.ones((3, 2))),
        (np.nan, np.nan),
        (np.inf, 1e300),
        (1e300, np.inf),
        (V + 1j, V),
        (13432735555, 13432735556),
        (np.uint8(255), -1),
        (None, 0.0),
        ("1.0", 1.0),
        ([], 0.0),
        (object(), 1.0),
        ((V, V, V), (V, V)),
        ({"b": 1}, {"a": 1}),
    ],
)
def test_does_not_match(actual, expected):
    assert not is_match(actual, expected)


def test_a_column_stands_for_a_vector_only_where_the_exercise_says_so():
    assert is_match(V[:, None], V, squeeze=True)


def test_the_message_names_the_part_the_entry_and_the_other_parts():
    with pytest.raises(Wrong) as wrong:
        Comparator(Tolerance(), ["a", "b", "c"]).require_match([V, np.abs(V), None], (V, V, V))
    assert (
        str(wrong.value)
        == "b is wrong in 1 of 3 entries: entry [1] is 2, expected -2. Also wrong: c."
    )


finite = hnp.arrays(
    float, hnp.array_shapes(min_dims=0), elements=st.floats(-1e100, 1e100, allow_subnormal=False)
)
anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**200), 2**200)
    | st.floats()
    | st.text(max_size=3)
    | st.just(Opaque("thing"))
    | hnp.arrays(hnp.scalar_dtypes(), hnp.array_shapes(min_dims=0, min_side=0, max_side=3)),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=1), inner, max_size=2)
    ),
    max_leaves=6,
)


@given(finite)
def test_rounding_error_passes_and_a_tenth_of_a_percent_does_not(expected):
    assert is_match(expected * (1 + 1e-12), expected)
    assert is_match(expected * 1.001, expected) == (not expected.any())


@given(anything, st.sampled_from([1.0, 3, V, (V, 2.0), [[V], [V]], {"": V}]))
def test_any_result_is_checked_without_a_grader_error(actual, expected):
    actual = round_trip(actual)
    comparer = Comparator(Tolerance())
    with np.errstate(all="ignore"):
        assert comparer.is_match(actual, expected) in (True, False)
        try:
            assert np.isfinite(array(actual, (None, 1))).all()
        except Wrong as wrong:
            assert str(wrong)
