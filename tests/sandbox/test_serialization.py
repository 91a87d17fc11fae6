import io
import json
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from invariants import is_decoded_safely
from udl_grader.protocol import serialization

arrays = hnp.arrays(
    st.sampled_from([bool, np.uint8, np.int64, np.float32, float, complex]),
    hnp.array_shapes(min_side=0, max_side=3),
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | arrays,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text() | st.integers(), inner, max_size=3)
    ),
    max_leaves=8,
)
tags = st.sampled_from(["array", "dict", "opaque", "<f8", "|b1", "|O"])
trees = st.recursive(
    st.none() | st.integers(-2, 2**70) | st.floats() | tags,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(tags, inner, max_size=2),
)


def create_reply(tree, data=b""):
    return struct.pack("<4sII", b"udl1", len(tree), len(data)) + tree + data


@given(values)
def test_data_comes_through_unchanged(value):
    np.testing.assert_equal(serialization.round_trip(value), value)


@given(values, st.data())
def test_a_damaged_reply_is_rejected_or_safe(value, data):
    reply = bytearray(serialization.encode_reply([value, None, "", [], []]))
    reply[data.draw(st.integers(0, len(reply) - 1))] = data.draw(st.integers(0, 255))
    assert is_decoded_safely(bytes(reply))


@given(trees, st.binary(max_size=16))
def test_any_tree_is_rejected_or_safe(tree, data):
    assert is_decoded_safely(create_reply(json.dumps(tree).encode(), data))


@pytest.mark.parametrize(
    "reply",
    [
        create_reply(b"[" * 10**5 + b"]" * 10**5),
        create_reply(b"[" * 40 + b"]" * 40),
        create_reply(b'{"array":["|O",[1]]}', bytes(8)),
        create_reply(b'{"array":["<f8",[2]]}', bytes(8)),
        create_reply(b'{"array":["<f8",[-1]]}', bytes(8)),
        create_reply(b'{"array":["<f8",[1000000000000,0]]}'),
        create_reply(b"9" * 10**5),
        struct.pack("<4sII", b"udl1", 1, 2**32 - 1),
    ],
    ids=range(8),
)
def test_replies_that_could_exhaust_the_grader_process_are_rejected(reply):
    with pytest.raises(serialization.InvalidReplyError):
        serialization.read_reply(io.BytesIO(reply))
