"""Uses source maps to rewrite a stack trace so that it names the app's source files, not the bundled ones."""

import asyncio
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any
from urllib.parse import urljoin, urlsplit

from playwright import async_api as pw

from probant_core._schema.base import shorten

_TIMEOUT = 2.0
_MAX_BYTES = 16_000_000
_BASE64 = f"{ascii_uppercase}{ascii_lowercase}{digits}+/"
_PLACE = re.compile(r"(https?://\S+?):(\d{1,9}):(\d{1,9})(?=\)?$)", re.MULTILINE)
_LINK = re.compile(rb"//[#@] ?sourceMappingURL=(\S+)[ \t\r]*$", re.MULTILINE)
_HEADERS_NOT_RESENT = (":", "if-", "accept-encoding", "connection", "cookie", "host", "range")

Position = tuple[int, int]
"""A line and a column, both from 1, as a stack gives them."""


@dataclass(frozen=True)
class Origin:
    """A place in the source as it was written."""

    source: str
    line: int
    column: int
    code: str = ""


async def mapped_stacks(
    stacks: Collection[str], scripts: Mapping[str, pw.Request], client: pw.APIRequestContext
) -> dict[str, str]:
    """Each stack with its original places. Only these scripts, which the page has loaded, are asked for again."""
    wanted: dict[str, set[Position]] = {}
    for url, line, column in _PLACE.findall("\n".join(stacks)):
        if url in scripts:
            wanted.setdefault(url, set()).add((int(line), int(column)))
    found = await asyncio.gather(*(_origins(scripts[url], places, client) for url, places in wanted.items()))
    origins = {place: origin for some in found for place, origin in some.items()}
    return {stack: _rewritten(stack, origins) for stack in stacks}


def _rewritten(stack: str, origins: Mapping[str, Origin]) -> str:
    """The stack with original places, and the line of code under the innermost frame that is the app's own."""
    lines = []
    has_code = False
    for frame in stack.split("\n"):
        place = _PLACE.search(frame)
        if place is None or (origin := origins.get(place[0])) is None:
            lines.append(frame)
            continue
        lines.append(frame.replace(place[0], f"{shorten(origin.source, 200)}:{origin.line}:{origin.column}"))
        if origin.code and not has_code and "node_modules/" not in origin.source:
            lines.append(f"  {origin.line} | {shorten(origin.code, 160)}")
            has_code = True
    return "\n".join(lines)


async def _origins(script: pw.Request, places: set[Position], client: pw.APIRequestContext) -> dict[str, Origin]:
    def look_up(address: str, content: bytes) -> dict[str, Origin]:
        source_map = json.loads(content.removeprefix(b")]}'"))
        found = {f"{script.url}:{at[0]}:{at[1]}": origin_of(source_map, address, *at) for at in places}
        return {place: origin for place, origin in found.items() if origin}

    with suppress(Exception):  # A map may hold anything, and the browser may be gone: neither may touch the verdict.
        async with asyncio.timeout(_TIMEOUT):
            if found := await _map_of(script, client):
                return await asyncio.to_thread(look_up, *found)
    return {}


async def _map_of(script: pw.Request, client: pw.APIRequestContext) -> tuple[str, bytes] | None:
    """Fetches a script's map with the script's own headers. Returns the base URL of its sources, and the map."""
    headers = {k: v for k, v in (await script.all_headers()).items() if not k.startswith(_HEADERS_NOT_RESENT)}
    code, link = await _get(script.url, headers, client)
    if not link and (comments := _LINK.findall(code)):
        link = comments[-1].decode()
    if not link:
        return None
    if link.startswith("data:"):
        from w3lib.url import parse_data_uri

        return script.url, parse_data_uri(link).data
    address = urljoin(script.url, link)
    if urlsplit(address)[:2] != urlsplit(script.url)[:2]:
        return None
    return address, (await _get(address, headers, client))[0]


async def _get(url: str, headers: dict[str, str], client: pw.APIRequestContext) -> tuple[bytes, str | None]:
    """The body, empty unless it is there and of a size to read, and the map that the answer's headers name."""
    response = await client.get(url, headers=headers, max_redirects=0, timeout=_TIMEOUT * 1000)
    fits = response.ok and int(response.headers.get("content-length", 0)) <= _MAX_BYTES
    body = await response.body() if fits else b""
    await response.dispose()
    return body if len(body) <= _MAX_BYTES else b"", response.headers.get("sourcemap")


def origin_of(source_map: Mapping[str, Any], address: str, line: int, column: int) -> Origin | None:
    """Where a place in the generated code came from, if the map at this address says."""
    for section in reversed(source_map.get("sections", ())):
        first_line, first_column = section["offset"]["line"], section["offset"]["column"]
        if (first_line, first_column) < (line - 1, column):
            shift = first_column if line - first_line == 1 else 0
            return origin_of(section["map"], address, line - first_line, column - shift)
    if (found := _segment_at(source_map.get("mappings", ""), line - 1, column - 1)) is None or min(found) < 0:
        return None
    index, row, offset = found
    root = source_map.get("sourceRoot")
    source = urljoin(address, (f"{root.rstrip('/')}/" if root else "") + source_map["sources"][index])
    try:
        code = source_map["sourcesContent"][index].split("\n")[row].strip()
    except (LookupError, TypeError, AttributeError):  # The list, or any entry of it, may be missing or null.
        code = ""
    return Origin(source, row + 1, offset + 1, code)


def _segment_at(mappings: str, line: int, column: int) -> tuple[int, int, int] | None:
    """The source, line and column of the last segment that starts at or before a place. All count from 0."""
    found = None
    source = row = offset = 0
    for number, segments in enumerate(mappings.split(";", line + 1)[: line + 1]):
        start = 0
        for segment in filter(None, segments.split(",")):
            advance, *deltas = decode_vlq(segment)
            start += advance
            if number == line and start > column:
                break
            if deltas:
                source, row, offset = source + deltas[0], row + deltas[1], offset + deltas[2]
            if number == line:
                found = (source, row, offset) if deltas else None
    return found


@lru_cache(maxsize=4096)
def decode_vlq(segment: str) -> tuple[int, ...]:
    """A segment's numbers. Each letter holds five bits, the lowest first, and a sixth that says if more follow."""
    numbers = []
    value = shift = 0
    for digit in map(_BASE64.index, segment):
        value |= (digit & 31) << shift
        shift += 5
        if shift > 35:
            raise ValueError("a number in the map is too long")
        if not digit & 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return tuple(numbers)
