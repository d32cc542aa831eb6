"""Ctrl-C and the other requests to stop, from the first moment of the process to its last."""

import os
import signal
import time
from collections.abc import Callable

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_DUPLICATE_WINDOW_S = 0.05
"""A second Ctrl-C within this time is ignored: a wrapper such as npm passes on the one that the terminal sent us."""


class StopRequest:
    """A signal handler that notes the first signal, for the run to act on. A Ctrl-C after that quits at once."""

    def __init__(self) -> None:
        self.requested_at: float | None = None
        self.on_first: Callable[[], None] = lambda: None
        self.before_quitting: Callable[[], None] = lambda: None

    def __call__(self, number: int, _frame: object) -> None:
        if self.requested_at is None:
            self.requested_at = time.monotonic()
            self.on_first()
        elif number == signal.SIGINT and time.monotonic() - self.requested_at > _DUPLICATE_WINDOW_S:
            try:
                self.before_quitting()
            finally:
                os._exit(2)  # The watchdog ends the children.


stop = StopRequest()


def defer() -> None:
    """Makes each signal only set `stop`, to be acted on later."""
    _handle(stop)


def interrupt_on_any() -> None:
    """Makes each signal raise `KeyboardInterrupt`, a deferred one too. For commands with no report to write."""
    _handle(lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if stop.requested_at is not None:
        raise KeyboardInterrupt


def ignore() -> None:
    """Ignores all signals once the exit code is settled. On its way out, Python would let one replace that code."""
    _handle(signal.SIG_IGN)


def _handle(handler: Callable[[int, object], None] | signal.Handlers) -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN or number == signal.SIGINT:  # Honours nohup.
            signal.signal(number, handler)
