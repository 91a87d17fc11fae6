"""The signals that only something outside the sandbox can send to a worker."""

import signal

EXTERNAL_SIGNALS = frozenset(
    int(getattr(signal, name))
    for name in ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
    if hasattr(signal, name)
)
"""A worker that one of these ends is not the answer's fault, so it may not send them to itself."""
