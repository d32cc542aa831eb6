"""Leads the frames of a stack back to the source that a bundler or a dev server transformed."""

import asyncio
import base64
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

from playwright import async_api as pw

from probant_core._schema.base import shorten

_PATIENCE = 2.0
_LARGEST = 16_000_000
_BASE64 = f"{ascii_uppercase}{ascii_lowercase}{digits}+/"
_PLACE = re.compile(r"(https?://\S+?):(\d{1,9}):(\d{1,9})(?=\)?$)", re.MULTILINE)
_LINK = re.compile(rb"//[#@] ?sourceMappingURL=(\S+)[ \t\r]*$", re.MULTILINE)
_NOT_REPEATED = (":", "if-", "accept-encoding", "connection", "cookie", "host", "range")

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
    """The code is quoted once: under the innermost frame that is the app's own."""
    lines, has_code = [], False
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
        async with asyncio.timeout(_PATIENCE):
            if found := await _map_of(script, client):
                return await asyncio.to_thread(look_up, *found)
    return {}


async def _map_of(script: pw.Request, client: pw.APIRequestContext) -> tuple[str, bytes] | None:
    """The address that its sources are relative to, and the map. It is asked for with the script's own headers."""
    headers = {k: v for k, v in (await script.all_headers()).items() if not k.startswith(_NOT_REPEATED)}
    code, link = await _get(script.url, headers, client)
    if not (link := link or b"".join(_LINK.findall(code)[-1:]).decode()):
        return None
    if link.startswith("data:"):
        kind, _, content = link.partition(",")
        return script.url, base64.b64decode(content) if kind.endswith(";base64") else unquote_to_bytes(content)
    address = urljoin(script.url, link)
    if urlsplit(address)[:2] != urlsplit(script.url)[:2]:
        return None
    return address, (await _get(address, headers, client))[0]


async def _get(url: str, headers: dict[str, str], client: pw.APIRequestContext) -> tuple[bytes, str | None]:
    """The body, empty unless it is there and of a size to read, and the map that the answer's headers name."""
    response = await client.get(url, headers=headers, max_redirects=0, timeout=_PATIENCE * 1000)
    fits = response.ok and int(response.headers.get("content-length", 0)) <= _LARGEST
    body = await response.body() if fits else b""
    await response.dispose()
    return body if len(body) <= _LARGEST else b"", response.headers.get("sourcemap")


def origin_of(source_map: Mapping[str, Any], address: str, line: int, column: int) -> Origin | None:
    """Where a place in the generated code came from, if the map at this address says."""
    for section in reversed(source_map.get("sections", ())):
        down, across = section["offset"]["line"], section["offset"]["column"]
        if (down, across) < (line - 1, column):
            return origin_of(section["map"], address, line - down, column - across * (line - down == 1))
    if (found := _segment_at(source_map.get("mappings", ""), line - 1, column - 1)) is None or min(found) < 0:
        return None
    index, row, offset = found
    root = source_map.get("sourceRoot")
    source = urljoin(address, (f"{root.rstrip('/')}/" if root else "") + source_map["sources"][index])
    content = next(iter((source_map.get("sourcesContent") or ())[index:]), None) or ""
    return Origin(source, row + 1, offset + 1, "".join(content.split("\n")[row : row + 1]).strip())


def _segment_at(mappings: str, line: int, column: int) -> tuple[int, int, int] | None:
    """The source, line and column of the last segment that starts at or before a place. All count from 0."""
    found, source, row, offset = None, 0, 0, 0
    for number, segments in enumerate(mappings.split(";", line + 1)[: line + 1]):
        start = 0
        for segment in filter(None, segments.split(",")):
            across, *moves = decode_vlq(segment)
            start += across
            if number == line and start > column:
                break
            if moves:
                source, row, offset = source + moves[0], row + moves[1], offset + moves[2]
            if number == line:
                found = (source, row, offset) if moves else None
    return found


@lru_cache(maxsize=4096)
def decode_vlq(segment: str) -> tuple[int, ...]:
    """Its numbers. Each letter holds five bits, the lowest first, and a sixth that says whether more follow."""
    numbers, value, shift = [], 0, 0
    for digit in map(_BASE64.index, segment):
        value, shift = value | (digit & 31) << shift, shift + 5
        if shift > 35:
            raise ValueError("a number in the map is too long")
        if not digit & 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return tuple(numbers)
