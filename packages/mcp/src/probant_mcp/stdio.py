"""The life of the process: it serves until the pipe closes or a signal comes, and then leaves nothing behind."""

import asyncio
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mcp.server.stdio import stdio_server

from probant_mcp.root import Root
from probant_mcp.server import make_server
from probant_mcp.state import ServerState

_LAST_WORDS_S = 0.1


def serve(root: Path, signals: Sequence[int]) -> None:
    """Returns when stdin ends. After a signal, it ends the process itself."""
    asyncio.run(_serve(root, signals))


async def _serve(root: Path, signals: Sequence[int]) -> None:
    loop, gone, state = asyncio.get_running_loop(), asyncio.Event(), ServerState(Root(root))

    def on_signal(*_: object) -> None:
        # Clients send several in a row, so a second one must not cut the clean-up short.
        if not loop.is_closed():
            loop.call_soon_threadsafe(gone.set)

    async def speak() -> None:
        server = make_server(state)
        async with stdio_server() as (incoming, outgoing):
            try:
                await server.run(incoming, outgoing, server.create_initialization_options())
            finally:
                gone.set()

    for number in signals:
        signal.signal(number, on_signal)
    speaking = asyncio.create_task(speak())
    speaking.add_done_callback(lambda _: gone.set())
    await gone.wait()
    speaking.cancel()
    await state.close()
    await asyncio.wait([speaking], timeout=_LAST_WORDS_S)
    if not speaking.done():
        # The SDK reads stdin in a thread that nothing can interrupt, and Python would wait for it.
        with suppress(OSError, AttributeError):  # It may be closed.
            sys.stderr.flush()
        os._exit(0)
    try:
        if not speaking.cancelled():
            speaking.result()
    except* ConnectionError:
        pass  # The client went away in the middle of a reply.
