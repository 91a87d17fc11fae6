"""The worker's connection to the grader process."""

import os
import pickle
from typing import IO, Any

from udl_grader.protocol import limits, serialization
from udl_grader.protocol.messages import Callback, Invocation


class RejectedArgumentsError(ValueError):
    """A function that the grader supplied raised on the arguments that the answer gave it."""


class Channel:
    """Receives pickled requests and sends plain data. The process exits if a stream is lost."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies

    def receive(self) -> Any:
        """Return the next message from the grader process."""
        try:
            return pickle.load(self._requests)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            os._exit(limits.EXIT_CHANNEL_LOST)

    def send(self, message: object) -> None:
        """Send `message` as plain data. Raises `UnsendableError` if it exceeds a limit."""
        data = serialization.encode_reply(message)
        try:
            self._replies.write(data)
            self._replies.flush()
        except (OSError, ValueError):
            os._exit(limits.EXIT_CHANNEL_LOST)

    def run_callback(self, key: int | str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Have the grader process run the callback with `key`, and return the result.

        An argument that is itself a callback is passed by its key. Any other function stays in
        the worker, and the callback invokes it through this channel.
        """
        arguments: dict[int | str, Any] = {**dict(enumerate(args)), **keywords}  # type: ignore[dict-item]
        links = {
            parameter: value.key if isinstance(value, Callback) else None
            for parameter, value in arguments.items()
            if callable(value)
        }
        self.send((key, args, keywords, links))
        while isinstance(reply := self.receive(), Invocation):
            try:
                self.send((True, arguments[reply.parameter](*reply.args)))
            except Exception as error:
                self.send((False, type(error).__name__))
        has_returned, value = reply
        if not has_returned:
            raise RejectedArgumentsError(
                f"the function it was given rejected these arguments ({value})"
            )
        return value
