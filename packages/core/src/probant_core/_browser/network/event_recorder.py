"""Writes down what happens anywhere in one browser context (rule 1). It judges nothing."""

import asyncio
import re
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from playwright import async_api as pw

from probant_core._browser.background_tasks import BackgroundTasks
from probant_core._browser.network.source_maps import mapped_stacks
from probant_core._browser.network.traffic import Traffic
from probant_core._browser.playwright_internals import release_request
from probant_core._browser.session_options import ClaimState
from probant_core._schema.base import shorten
from probant_core._schema.facts import PageEvent, Request
from probant_core._verdict.bodies import gist
from probant_core._verdict.events import is_fault
from probant_core._verdict.faults import is_mocked, mock_for, went_wrong

_MOST_REMARKS = 200
_MOST_BODIES = 20
_MOST_STACKS = 10
_MOST_SCRIPTS = 5000
_LONGEST_SENT = 100_000
_SENT_IN_FULL = 100
_LONGEST_BODY = 2_000_000
_REFUSED_SOCKET = re.compile(r"WebSocket connection to 'ws(\S+)' failed: .*Unexpected response code: (\d+)")


class EventRecorder:
    """The facts of one context. Its lists are bounded, and the harmless ones can never crowd out a fault."""

    def __init__(self, claim: ClaimState) -> None:
        self.has_fault = claim.has_fault
        self.traffic = Traffic()
        self.mocks = claim.mocks
        self.recent: deque[Request] = deque(maxlen=1000)
        """The latest requests, whatever came of them."""
        self.abandoned: list[Request] = []
        """Saves that their page left behind, and whose answers can no longer be seen."""
        self.left_out = 0
        self._bad_requests: dict[str, list[Request]] = {}
        self._page_events: dict[tuple[str, bool], list[PageEvent]] = {}
        self._allow = claim.allow
        self._step = claim.current_step
        self.on_header = claim.on_header
        self._open: dict[pw.Request, tuple[Request, pw.Frame | None]] = {}
        self._bodies = 0
        self._news = asyncio.Event()
        self._context: pw.BrowserContext | None = None
        self._scripts: dict[str, pw.Request] = {}
        self._mapped: dict[str, str] = {}
        self.tasks = BackgroundTasks()

    def listen(self, context: pw.BrowserContext) -> None:
        """Starts watching."""
        self._context = context
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)
        context.on("weberror", self._on_error)
        context.on("console", self._on_console)

    @property
    def bad_requests(self) -> list[Request]:
        """The requests that were answered 4xx or 5xx, or failed."""
        return [request for group in self._bad_requests.values() for request in group]

    @property
    def page_events(self) -> list[PageEvent]:
        """Uncaught errors, console errors and dialogs."""
        page_events = (page_event for group in self._page_events.values() for page_event in group)
        return [replace(r, detail=self._mapped[r.detail]) if r.detail in self._mapped else r for r in page_events]

    def page_event(
        self, kind: Literal["page_error", "console", "dialog"], text: str, detail: str = "", url: str = ""
    ) -> None:
        """Notes something other than a request."""
        page_event = PageEvent(kind, shorten(text, 500), detail, url, self._step(), time.monotonic())
        group = self._page_events.setdefault((kind, is_fault(page_event, self._allow)), [])
        is_full = len(group) >= _MOST_REMARKS
        if len(group) >= _MOST_REMARKS * 5 or (is_full and any(other.text == page_event.text for other in group)):
            self.left_out += 1
        else:
            group.append(page_event)

    def began(self, method: str, url: str, kind: str, sent: str = "") -> Request:
        """Notes that a request has left."""
        request = Request(method, url, kind, sent=shorten(sent, _LONGEST_SENT), step=self._step(), at=time.monotonic())
        if len(self.recent) >= _SENT_IN_FULL:
            older = self.recent[-_SENT_IN_FULL]
            older.sent = shorten(older.sent, _LONGEST_SENT // 10)
        self.recent.append(request)
        self.traffic.began(request, request.at)
        return request

    def answered(self, request: Request, status: int) -> None:
        """Notes its status."""
        request.status = status
        self.traffic.answered(request, time.monotonic())
        self._news.set()
        self._keep_if_troubled(request)

    def ended(self, request: Request, failure: str | None = None) -> None:
        """Notes that it is over."""
        kept = went_wrong(request)
        request.failure = failure
        self._news.set()
        if failure == "net::ERR_ABORTED" and any(other.kind == "document" for other in self.traffic.in_flight()):
            self._abandon(request)
        self.traffic.ended(request, time.monotonic())
        if not kept:
            self._keep_if_troubled(request)

    def forget(self, page: pw.Page, *, before: float = float("inf")) -> None:
        """Stops waiting for the requests of a document that has gone: Chromium does not always report their end."""
        for request, frame in list(self._open.values()):
            first = frame is None and request.kind == "document" and request.url == page.url.partition("#")[0]
            if (frame.page is page if frame else first) and request.at < before:
                self._abandon(request)
                self.traffic.ended(request, time.monotonic())

    def forget_detached(self) -> None:
        """The same, for frames that have been removed."""
        for request, frame in self._open.values():
            if frame is not None and frame.is_detached():
                self.traffic.ended(request, time.monotonic())

    def unanswered(self) -> list[Request]:
        """The requests that never had an answer: those left behind by their page, and those still in flight."""
        return [*self.abandoned, *self.traffic.unanswered()]

    def has_pending_requests(self) -> bool:
        """Whether a request that a settling page waits for is in flight."""
        return bool(self.traffic.awaited(time.monotonic()))

    @property
    def traffic_changes(self) -> int:
        """A count that goes up whenever such a request begins or ends."""
        return self.traffic.changes

    async def wait_for_traffic(self, seconds: float) -> bool:
        """Pauses, but not past an answer that the page is waiting for. Returns whether one came."""
        changes = self.traffic.changes
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.traffic.changes == changes:
                    self._news.clear()
                    await self._news.wait()
        return self.traffic.changes != changes

    async def collect_error_details(self) -> None:
        """After a failure: leads stacks back to their source, and gives the bodies of errors a moment to arrive."""
        errors = (error for fault in (True, False) for error in self._page_events.get(("page_error", fault), ()))
        stacks = list(dict.fromkeys(error.detail for error in errors if error.detail))
        if stacks and self._context is not None:
            real = {url: raw for url, raw in self._scripts.items() if not mock_for("GET", url, self.mocks)}
            self._mapped = await mapped_stacks(stacks[:_MOST_STACKS], real, self._context.request)
        if self._bad_requests:
            await self.tasks.wait(0.5)

    def _abandon(self, request: Request) -> None:
        if request.method != "GET" and request in self.traffic.unanswered() and len(self.abandoned) < _MOST_REMARKS:
            self.abandoned.append(request)

    def _keep_if_troubled(self, request: Request) -> None:
        if not went_wrong(request):
            return
        request.mocked = is_mocked(request, self.mocks)
        # Grouped by route, so that a page that fails one request without end leaves room for the others.
        harmless = not is_fault(request, self._allow)
        route = f"{request.method} {request.url.partition('?')[0]} {request.status} {request.mocked} {harmless}"
        if route not in self._bad_requests and len(self._bad_requests) >= _MOST_REMARKS * (1 if harmless else 25):
            self.left_out += 1
        elif len(group := self._bad_requests.setdefault(route, [])) < _MOST_REMARKS:
            group.append(request)
        else:
            self.left_out += 1

    def _on_request(self, raw: pw.Request) -> None:
        if not raw.url.startswith("http"):
            return
        if authorization := raw.headers.get("authorization"):
            self.on_header("authorization", authorization)
        sent = (raw.post_data_buffer or b"")[:_LONGEST_SENT].decode("utf-8", "replace")
        frame = None
        with suppress(pw.Error):  # A service worker has no frame, and nor has a pop-up until it is answered.
            frame = raw.frame
        request = self.began(raw.method, raw.url, raw.resource_type, sent)
        request.redirected = raw.redirected_from is not None
        self._open[raw] = (request, frame)

    def _on_response(self, response: pw.Response) -> None:
        if not self._knows(response.request):
            return
        request, _ = self._open[response.request]
        self.answered(request, response.status)
        if request.kind == "script" and response.status < 400 and len(self._scripts) < _MOST_SCRIPTS:
            self._scripts[request.url] = response.request
        if response.status >= 400 and request.carries_data and self._bodies < _MOST_BODIES:
            self._bodies += 1
            self.tasks.start(self._read_body(response, request))

    def _on_end(self, raw: pw.Request) -> None:
        if self._knows(raw):
            self.ended(self._open.pop(raw)[0], raw.failure)
        release_request(raw)

    def _knows(self, raw: pw.Request) -> bool:
        """Playwright drops a request once 10,000 others have followed, and tells its end through a new object."""
        if raw not in self._open and raw.url.startswith("http"):
            for old, (request, _) in self._open.items():
                if request.at < self.recent[0].at and (request.method, request.url) == (raw.method, raw.url):
                    self._open[raw] = self._open.pop(old)
                    break
        return raw in self._open

    async def _read_body(self, response: pw.Response, request: Request) -> None:
        async with asyncio.timeout(5):
            if (await response.request.sizes())["responseBodySize"] <= _LONGEST_BODY:
                request.received = shorten(gist((await response.body()).decode("utf-8", "replace")), 600)

    def _on_error(self, report: pw.WebError) -> None:
        error = report.error
        text = f"{error.name}: {error.message}" if error.name else error.message
        self.page_event("page_error", text, *stack_top(error.stack or ""))

    def _on_console(self, message: pw.ConsoleMessage) -> None:
        if message.type != "error":
            return
        if refusal := _REFUSED_SOCKET.match(message.text):  # Only the console tells a handshake's status.
            self.answered(self.began("GET", f"http{refusal[1]}", "websocket"), int(refusal[2]))
        elif not message.text.startswith("Failed to load resource"):  # Such requests are listed already.
            self.page_event("console", message.text)


def stack_top(stack: str) -> tuple[str, str]:
    """The innermost frames of a stack that have a place in a file, and the address of the first."""
    frames = [line.strip() for line in stack.splitlines() if re.match(r"\s+at .*https?://", line)][:3]
    place = re.search(r"(https?://\S+?):\d+:\d+\)?$", frames[0]) if frames else None
    return shorten("\n".join(frames), 600), place[1] if place else ""
