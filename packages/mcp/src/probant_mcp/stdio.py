"""Serves on stdio until the pipe closes or a signal comes, and then stops whatever it started."""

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

_FLUSH_TIMEOUT_S = 0.1


def serve(root: Path, signals: Sequence[int]) -> None:
    """Serves until stdin ends. After a signal, it ends the process itself."""
    asyncio.run(_serve(root, signals))


async def _serve(root: Path, signals: Sequence[int]) -> None:
    loop = asyncio.get_running_loop()
    stopping = asyncio.Event()
    state = ServerState(Root(root))

    def on_signal(*_: object) -> None:
        # Clients send several in a row, so a second one must not cut the clean-up short.
        if not loop.is_closed():
            loop.call_soon_threadsafe(stopping.set)

    async def serve_stdio() -> None:
        server = make_server(state)
        async with stdio_server() as (incoming, outgoing):
            try:
                await server.run(incoming, outgoing, server.create_initialization_options())
            finally:
                stopping.set()

    for number in signals:
        signal.signal(number, on_signal)
    serving = asyncio.create_task(serve_stdio())
    serving.add_done_callback(lambda _: stopping.set())
    await stopping.wait()
    serving.cancel()
    await state.close()
    await asyncio.wait([serving], timeout=_FLUSH_TIMEOUT_S)
    if not serving.done():
        # The SDK reads stdin in a thread that nothing can interrupt, and Python would wait for it.
        with suppress(OSError, AttributeError):  # It may be closed.
            sys.stderr.flush()
        os._exit(0)
    try:
        if not serving.cancelled():
            serving.result()
    except* ConnectionError:
        pass  # The client went away in the middle of a reply.
