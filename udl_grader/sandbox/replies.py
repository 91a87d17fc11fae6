"""Validates the outcomes that a worker reports. Student code can forge any of them."""

from typing import Any

from udl_grader.protocol import limits
from udl_grader.protocol.messages import Fault, FaultCategory, Frame, Outcome
from udl_grader.protocol.serialization import InvalidReplyError

_MAX_REMARKS = 5
_MAX_NAME_LENGTH = 80


def parse_outcome(reply: Any) -> Outcome:
    """Return the `Outcome` in `reply`, with its texts shortened, or raise `InvalidReplyError`."""
    match reply:
        case [value, fault, str(printed), list(changed), list(remarks)]:
            if set(map(type, changed)) <= {int} and set(map(type, remarks)) <= {str}:
                remarks = [
                    remark[: limits.MAX_SHOWN_CHARACTERS] for remark in remarks[:_MAX_REMARKS]
                ]
                printed = printed[: limits.MAX_SHOWN_CHARACTERS]
                return Outcome(value, _parse_fault(fault), printed, changed, remarks)
    raise InvalidReplyError


def _parse_fault(reply: Any) -> Fault | None:
    match reply:
        case None:
            return None
        case [int(category), str(message), list(frames), str(kind), int(errno), str(module_name)]:
            if 0 <= category < FaultCategory.TIMEOUT:
                return Fault(
                    FaultCategory(category),
                    message[: limits.MAX_SHOWN_CHARACTERS],
                    [_parse_frame(frame) for frame in frames],
                    kind[:_MAX_NAME_LENGTH],
                    errno,
                    module_name[:_MAX_NAME_LENGTH],
                )
    raise InvalidReplyError


def _parse_frame(reply: Any) -> Frame:
    match reply:
        case [str(cell), line] if type(line) is int:
            return Frame(cell, line)
    raise InvalidReplyError
