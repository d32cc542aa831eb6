"""Ctrl-C and the other requests to stop, from the first moment of the process to its last."""

import os
import signal
import time
from collections.abc import Callable

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_ECHO = 0.05
"""A wrapper such as npm passes on the Ctrl-C that the terminal has already sent us."""


class Stop:
    """The first signal is noted, for the run to act on. A Ctrl-C after that quits at once."""

    def __init__(self) -> None:
        self.asked_at: float | None = None
        self.on_first: Callable[[], None] = lambda: None
        self.before_quitting: Callable[[], None] = lambda: None

    def __call__(self, number: int, _frame: object) -> None:
        if self.asked_at is None:
            self.asked_at = time.monotonic()
            self.on_first()
        elif number == signal.SIGINT and time.monotonic() - self.asked_at > _ECHO:
            try:
                self.before_quitting()
            finally:
                os._exit(2)  # The keeper ends the children.


stop = Stop()


def hold() -> None:
    """From now on a signal only sets `stop`."""
    _handle(stop)


def abort_on_any() -> None:
    """For commands with no report to write: each signal acts as Ctrl-C does in Python, and so does one that is held."""
    _handle(lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if stop.asked_at is not None:
        raise KeyboardInterrupt


def ignore() -> None:
    """The exit code is settled. On its way out, Python would let a signal replace it."""
    _handle(signal.SIG_IGN)


def _handle(handler: Callable[[int, object], None] | signal.Handlers) -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN or number == signal.SIGINT:  # Honours nohup.
            signal.signal(number, handler)
