"""Mocks and the target's headers, through one `Fetch` session on the whole browser.

A Playwright route would approve every CORS preflight and carry headers along redirects to other origins.
This pauses only the addresses that a mock or a header is for (adr/0003-interception-on-the-browser.md).
"""

import asyncio
import base64
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright import async_api as pw

from probant_core._schema.facts import ActiveMock
from probant_core._verdict.faults import mock_for

# Chromium routes a page's requests through `Fetch` only if it was on when the page loaded.
_ARMED = "probant://armed"


@dataclass(eq=False)
class Rules:
    """What one browser context wants done with its requests."""

    context_id: str
    has_frame: Callable[[str], bool]
    mocks: list[ActiveMock]
    origin: str | None
    headers: Mapping[str, str]
    holding: Counter[str] = field(default_factory=Counter)
    """The addresses of the requests that a mock is delaying now."""

    def headers_for(self, url: str) -> Mapping[str, str]:
        """The headers to add to a request for this address."""
        return self.headers if self.origin and url.startswith(f"{self.origin}/") else {}


class Interceptor:
    """Applies each context's rules to that context's requests only, its workers' included."""

    def __init__(self, cdp: pw.CDPSession) -> None:
        self._cdp = cdp
        self._rules: list[Rules] = []
        self._patterns: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        cdp.on("Fetch.requestPaused", self._on_paused)

    async def join(self, rules: Rules, *, will_mock: bool) -> None:
        """Starts applying a context's rules. Call it before the context loads anything."""
        self._rules.append(rules)
        if will_mock or rules.headers:
            await self.refresh()

    def leave(self, rules: Rules) -> None:
        """Stops applying them. Their addresses are let through until the next refresh."""
        if rules in self._rules:
            self._rules.remove(rules)

    async def refresh(self) -> None:
        """Tells Chromium which addresses to pause. Its patterns are wider than a mock's own."""
        patterns = {_ARMED}
        for rules in self._rules:
            patterns |= {re.sub(r"[^\w/:.=&-]+", "*", mock.pattern, flags=re.ASCII) for mock in rules.mocks}
            patterns |= {f"{rules.origin}/*"} if rules.origin and rules.headers else set()
        if patterns != self._patterns:
            await self._cdp.send("Fetch.enable", {"patterns": [{"urlPattern": pattern} for pattern in patterns]})
            self._patterns = patterns

    def stop(self) -> None:
        """Drops the requests that are being held."""
        for task in self._tasks:
            task.cancel()

    def _on_paused(self, event: dict[str, Any]) -> None:
        task = asyncio.create_task(self._decide(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _decide(self, event: dict[str, Any]) -> None:
        with suppress(pw.Error):  # The page may have dropped the request, or gone.
            method, params = await self._reply(event["request"], await self._owner(event.get("frameId", "")))
            await self._cdp.send(method, {"requestId": event["requestId"], **params})

    async def _reply(self, request: dict[str, Any], rules: Rules | None) -> tuple[str, dict[str, Any]]:
        url, headers = request["url"], {name.lower(): value for name, value in request["headers"].items()}
        preflight = headers.get("access-control-request-method") if request["method"] == "OPTIONS" else None
        mock = rules and mock_for(preflight or request["method"], url, rules.mocks)
        if mock and preflight and mock.replaces:
            return "Fetch.fulfillRequest", {"responseCode": 204, "responseHeaders": _listed(_cors(headers))}
        if rules and mock and not preflight:
            mock.hits += 1
            rules.holding[url] += 1
            await asyncio.sleep(mock.delay)
            rules.holding[url] -= 1
            if mock.fail:
                return "Fetch.failRequest", {"errorReason": "InternetDisconnected"}
            if mock.status is not None:
                return "Fetch.fulfillRequest", _answer(mock, headers)
        added = rules.headers_for(url) if rules else self._headers_that_all_want(url)
        headers |= {name.lower(): value for name, value in added.items()}
        return "Fetch.continueRequest", {"headers": _listed(headers)} if added else {}

    def _headers_that_all_want(self, url: str) -> Mapping[str, str]:
        wanted = [rules.headers_for(url) for rules in self._rules]
        return wanted[0] if wanted and all(headers == wanted[0] for headers in wanted) else {}

    async def _owner(self, frame_id: str) -> Rules | None:
        """A frame is known to its page; a pop-up or a worker is a target, which knows its context."""
        for attempt in range(5):
            if owner := next((rules for rules in self._rules if rules.has_frame(frame_id)), None):
                return owner
            if attempt == 0:
                with suppress(pw.Error):
                    info = (await self._cdp.send("Target.getTargetInfo", {"targetId": frame_id}))["targetInfo"]
                    return next((r for r in self._rules if r.context_id == info.get("browserContextId")), None)
            await asyncio.sleep(0.025)
        return None


def _answer(mock: ActiveMock, asked: Mapping[str, str]) -> dict[str, Any]:
    is_html = mock.body.lstrip().startswith("<")
    kind = "application/json" if mock.is_json else "text/html" if is_html else "text/plain"
    headers = {"content-type": f"{kind}; charset=utf-8", "cache-control": "no-store", **_cors(asked)}
    body = base64.b64encode(mock.body.encode("utf-8", "replace")).decode()
    return {"responseCode": mock.status, "responsePhrase": "Mocked", "responseHeaders": _listed(headers), "body": body}


def _cors(asked: Mapping[str, str]) -> dict[str, str]:
    """A faked third party lets the page in, whatever it asks for."""
    allowed = {
        "access-control-allow-origin": asked.get("origin"),
        "access-control-allow-credentials": "origin" in asked and "true",
        "access-control-allow-methods": asked.get("access-control-request-method"),
        "access-control-allow-headers": asked.get("access-control-request-headers"),
    }
    return {name: value for name, value in allowed.items() if isinstance(value, str)}


def _listed(headers: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in headers.items()]
