"""A loopback server that answers with the bytes it is told to, and records what it was asked."""

import asyncio
import inspect
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field


@dataclass
class Asked:
    method: str
    path: str
    headers: dict
    body: bytes


@dataclass
class Wire:
    """`routes` maps a path, or `*`, to bytes or to a function of the request that returns or yields them."""

    routes: dict
    port: int = 0
    url: str = ""
    asked: list = field(default_factory=list)


def response(status=200, body=b"", headers=()):
    lines = [f"HTTP/1.1 {status} Status", f"Content-Length: {len(body)}", *headers, "", ""]
    return "\r\n".join(lines).encode() + body


def redirect(location, status=302, headers=()):
    return response(status, headers=[f"Location: {location}", *headers])


@asynccontextmanager
async def serve(routes, *, host="127.0.0.1", port=0, ssl=None):
    wire, handlers = Wire(routes), set()

    async def answer(reader, writer):
        handlers.add(asyncio.current_task())
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
            body = await reader.readexactly(int(headers.get("content-length", 0)))
            wire.asked.append(asked := Asked(*first.split()[:2], headers, body))
            route = routes.get(asked.path.partition("?")[0], routes.get("*", response(404)))
            reply = route(asked) if callable(route) else route
            if inspect.isasyncgen(reply):
                async for chunk in reply:
                    writer.write(chunk)
                    await writer.drain()
            else:
                writer.write(reply)
        writer.close()

    server = await asyncio.start_server(answer, host, port, ssl=ssl)
    wire.port = server.sockets[0].getsockname()[1]
    wire.url = f"http{'s' if ssl else ''}://{f'[{host}]' if ':' in host else host}:{wire.port}"
    try:
        yield wire
    finally:
        server.close()
        for handler in handlers:
            handler.cancel()
        await asyncio.gather(*handlers)
