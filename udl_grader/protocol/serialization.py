"""Serializes a worker's replies as plain data, which cannot run code or exhaust the grader process.

A reply is a header, a JSON tree, and the bytes of the arrays that the tree refers to.
"""

import io
import json
import math
import struct
from collections.abc import Iterator, Mapping
from typing import IO, Any, NamedTuple

import numpy as np

from udl_grader.protocol.limits import MAX_RESULT_BYTES, MAX_RESULT_DEPTH, MAX_RESULT_OBJECTS, MB

_HEADER = struct.Struct("<4sII")
_MAGIC = b"udl1"
_MAX_TREE_BYTES = 3 * MB
_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?bBhHiIqQefdFD"}
_MAX_INT_BITS = 8192
_SCALAR_TYPES = frozenset({type(None), bool, float, str})
_encode_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class InvalidReplyError(Exception):
    """The bytes are not a valid reply, so student code wrote them."""


class UnsendableError(Exception):
    """A value is too large or too deep to send. The message completes "The result ..."."""


class Opaque(NamedTuple):
    """Replaces an object that is not plain data. It is equal to no expected value."""

    kind: str
    """The name of the object's class."""


class MessageSize(NamedTuple):
    """The size of a reply in the stream, and an estimate of its size as Python objects."""

    encoded_bytes: int
    decoded_bytes: int


def encode_reply(value: object) -> bytes:
    """Return `value` as a reply. Raises `UnsendableError` if it exceeds a limit."""
    buffers: list[bytes] = []
    object_count = array_bytes = 0

    def encode_node(node: Any, depth: int) -> Any:
        nonlocal object_count, array_bytes
        object_count += 1
        if object_count > MAX_RESULT_OBJECTS:
            raise UnsendableError(f"is too large: it holds over {MAX_RESULT_OBJECTS:,} objects")
        if type(node) in _SCALAR_TYPES:
            return node
        if depth > MAX_RESULT_DEPTH:
            raise UnsendableError(f"contains itself, or is nested over {MAX_RESULT_DEPTH} deep")
        if isinstance(node, np.ndarray | np.generic):
            array = np.asarray(node)
            array_bytes += array.nbytes
            if array_bytes > MAX_RESULT_BYTES:
                raise UnsendableError(f"is too large: over {MAX_RESULT_BYTES // MB} MB")
            if array.dtype.str not in _DTYPES:
                return encode_node(_convert_unsupported_array(array), depth + 1)
            buffers.append(array.tobytes())
            return {"array": [array.dtype.str, array.shape]}
        if isinstance(node, list | tuple):
            return [encode_node(item, depth + 1) for item in node]
        if isinstance(node, int):
            if int.bit_length(node) > _MAX_INT_BITS:
                raise UnsendableError(f"is too large: an integer of over {_MAX_INT_BITS} bits")
            return int.__int__(node)
        if isinstance(node, Mapping):
            return {"dict": encode_node(list(node.items()), depth)}
        converted = _convert_to_data(node)
        return (
            {"opaque": type(node).__name__}
            if converted is None
            else encode_node(converted, depth + 1)
        )

    tree = _encode_json(encode_node(value, 0)).encode()
    if len(tree) > _MAX_TREE_BYTES:
        raise UnsendableError(f"is too large: over {_MAX_TREE_BYTES // MB} MB as text")
    return b"".join([_HEADER.pack(_MAGIC, len(tree), sum(map(len, buffers))), tree, *buffers])


def _convert_unsupported_array(array: Any) -> Any:
    if array.dtype.kind in "fiuc":  # extended precision or a foreign byte order
        return array.astype(complex if array.dtype.kind == "c" else float)
    return array.tolist()


def _convert_to_data(node: Any) -> Any:
    """Return the numbers in a tensor, a fraction, a set or the like, or None for other objects."""
    if hasattr(type(node), "detach"):
        node = node.detach()
    if isinstance(node, complex) or hasattr(type(node), "__array__"):
        return np.asarray(node)
    if hasattr(type(node), "__float__"):
        return float(node)
    if isinstance(node, range | set | frozenset | Iterator):
        return [item for item, _ in zip(node, range(MAX_RESULT_OBJECTS), strict=False)]
    return None


def read_reply(stream: IO[bytes]) -> tuple[Any, MessageSize]:
    """Return the next reply in `stream`, and its size.

    Raises `EOFError` if the stream ends, and `InvalidReplyError` if the bytes are not a reply.
    """
    magic, tree_size, data_size = _HEADER.unpack(_read_exactly(stream, _HEADER.size))
    if magic != _MAGIC or tree_size > _MAX_TREE_BYTES or data_size > MAX_RESULT_BYTES:
        raise InvalidReplyError
    # As Python objects, the tree takes many times the memory of its text.
    size = MessageSize(_HEADER.size + tree_size + data_size, 16 * tree_size + data_size)
    return _decode_tree(_read_exactly(stream, tree_size), _read_exactly(stream, data_size)), size


def round_trip(value: object) -> Any:
    """Return `value` as the grader process would receive it from a worker."""
    return read_reply(io.BytesIO(encode_reply(value)))[0]


def _read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data


def _decode_tree(tree: bytes, data: bytes) -> Any:
    object_count = offset = 0

    def decode_node(node: Any, depth: int) -> Any:
        nonlocal object_count, offset
        object_count += 1
        if object_count > MAX_RESULT_OBJECTS or depth > MAX_RESULT_DEPTH + 1:
            raise InvalidReplyError
        if type(node) is list:
            return [decode_node(item, depth + 1) for item in node]
        if type(node) is not dict:
            return node
        ((tag, body),) = node.items()
        if tag == "array":
            dtype, shape = _DTYPES[body[0]], body[1]
            # An empty array takes no bytes, so only this bounds what looping over it costs.
            if not all(type(n) is int and n >= 0 for n in shape) or len(shape) > MAX_RESULT_DEPTH:
                raise InvalidReplyError
            if math.prod(n or 1 for n in shape) > MAX_RESULT_BYTES:
                raise InvalidReplyError
            array = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape)
            offset += array.nbytes
            return array if shape else array[()]
        if tag == "dict":
            return {_make_hashable(key): value for key, value in decode_node(body, depth)}
        return Opaque(body[:80] + "")

    try:
        return decode_node(json.loads(tree.decode()), 0)
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise InvalidReplyError from error


def _make_hashable(key: Any) -> Any:
    return tuple(map(_make_hashable, key)) if type(key) is list else key
