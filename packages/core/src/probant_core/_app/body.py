"""Reads a response's body within limits of size and time."""

import asyncio
import zlib

import httpx

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


async def read_body(response: httpx.Response, *, limit: int, deadline: float) -> tuple[bytes, bool]:
    """The body's first `limit` bytes, decompressed, and whether there was more. The deadline is on the loop's clock."""
    # httpx would inflate each chunk whole, and 64 KB can hold 64 MB.
    packed = response.headers.get("content-encoding", "").strip().lower() in ("gzip", "x-gzip", "deflate")
    inflater = _Inflater() if packed else None
    body = bytearray()
    try:
        async with asyncio.timeout_at(deadline):
            async for chunk in response.aiter_raw():
                body += inflater.inflate(chunk, limit + 1 - len(body)) if inflater else chunk
                if len(body) > limit:
                    return bytes(body[:limit]), True
    except TimeoutError:
        return bytes(body), True
    return bytes(body), False


class _Inflater:
    """Inflates gzip, zlib, and the bare deflate that some servers send in its place."""

    def __init__(self) -> None:
        self._stream: zlib._Decompress | None = None

    def inflate(self, chunk: bytes, room: int) -> bytes:
        if self._stream is None:
            has_header = chunk[0] == 0x1F or chunk[0] & 0x0F == zlib.DEFLATED
            self._stream = zlib.decompressobj(_GZIP_OR_ZLIB if has_header else -zlib.MAX_WBITS)
        # Browsers ignore what follows the stream, and zlib would hoard it.
        return b"" if self._stream.eof else self._stream.decompress(chunk, room)
