"""Reads a response's body within limits of size and time."""

import asyncio
import zlib

import httpx


async def read_body(response: httpx.Response, *, limit: int, deadline: float) -> tuple[bytes, bool]:
    """The body's first `limit` bytes, decompressed, and whether there was more. The deadline is on the loop's clock."""
    # httpx would inflate each chunk whole, and 64 KB can hold 64 MB.
    compressed = response.headers.get("content-encoding", "").strip().lower() in ("gzip", "x-gzip", "deflate")
    inflater = None
    body = bytearray()
    try:
        async with asyncio.timeout_at(deadline):
            async for chunk in response.aiter_raw():
                if compressed and inflater is None:
                    inflater = zlib.decompressobj(_window_bits(chunk[0]))
                if inflater is None:
                    body += chunk
                elif not inflater.eof:  # Browsers ignore what follows the stream, and zlib would buffer it.
                    body += inflater.decompress(chunk, limit + 1 - len(body))
                if len(body) > limit:
                    return bytes(body[:limit]), True
    except TimeoutError:
        return bytes(body), True
    return bytes(body), False


def _window_bits(first_byte: int) -> int:
    """The zlib setting for gzip or zlib, or else for the bare deflate that some servers send in their place."""
    has_header = first_byte == 0x1F or first_byte & 0x0F == zlib.DEFLATED
    return zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS
