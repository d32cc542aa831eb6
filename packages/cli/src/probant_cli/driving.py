"""Sees one run through on the command line: its progress, and Ctrl-C."""

import asyncio
import gc
import os
import signal
from types import FrameType

from probant_cli.progress import show_progress
from probant_core import Notice, Run, RunOptions, Session

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def drive(options: RunOptions) -> Run:
    """The first signal ends the run with a report. A second Ctrl-C quits at once, and the children end all the same."""

    async def run() -> Run:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        signalled = False

        def on_signal(number: int, _frame: FrameType | None) -> None:
            nonlocal signalled
            if signalled and number == signal.SIGINT:
                os._exit(2)
            signalled = True
            if not loop.is_closed():
                loop.call_soon_threadsafe(stop.set)
                loop.call_soon_threadsafe(show, Notice("Stopping, and writing the report. Ctrl-C again quits at once."))

        with show_progress() as show:
            for number in _SIGNALS:
                if signal.getsignal(number) is not signal.SIG_IGN or number == signal.SIGINT:  # Honours nohup.
                    signal.signal(number, on_signal)
            async with Session() as session:
                return await session.run(options, on_progress=show, stop=stop)

    # A run makes little garbage, and searching its imports for some costs a fifth of a second, again at exit.
    gc.set_threshold(50_000, 20, 100)
    try:
        return asyncio.run(run())
    finally:
        gc.freeze()
