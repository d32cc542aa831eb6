"""One page, with a DevTools session of its own for what Playwright tells too late or not at all."""

import time
from collections.abc import Callable
from typing import Any

from playwright import async_api as pw

from probant_core._browser.network.event_recorder import EventRecorder
from probant_core._schema.facts import Document

_STARTS_WITHIN = 1.0


class TrackedPage:
    """Knows whether the page is on its way to another document, and how it came to the one it shows."""

    def __init__(
        self, page: pw.Page, cdp: pw.CDPSession, recorder: EventRecorder, on_window_open: Callable[[], None]
    ) -> None:
        self.page = page
        self.cdp = cdp
        self.context_id = ""
        self.frame_ids: set[str] = set()
        self.moved_on = False
        """Since the document loaded, an action has led to another path within it, as single-page apps do."""
        self._recorder = recorder
        self._id = ""
        self._loaded_url = page.url
        self.was_acted_on = False
        """An action has been taken on this very document."""
        self._submitted = False
        self._leaving: dict[str, Any] | None = None
        self._leaving_at = 0.0
        cdp.on("Page.windowOpen", lambda _: on_window_open())
        cdp.on("Page.frameAttached", lambda event: self.frame_ids.add(event["frameId"]))
        cdp.on("Page.frameRequestedNavigation", self._on_requested)
        cdp.on("Page.frameNavigated", self._on_navigated)
        cdp.on("Page.navigatedWithinDocument", self._on_navigated_within)
        cdp.on("Page.frameStoppedLoading", self._on_stopped)

    async def start(self, *, popup: bool) -> None:
        """Turns its events on. A pop-up may have frames already."""
        info = (await self.cdp.send("Target.getTargetInfo"))["targetInfo"]
        self._id, self.context_id = info["targetId"], info.get("browserContextId", "")
        self.frame_ids.add(self._id)
        await self.cdp.send("Page.enable")
        trees = [(await self.cdp.send("Page.getFrameTree"))["frameTree"]] if popup else []
        for tree in trees:
            self.frame_ids.add(tree["frame"]["id"])
            trees.extend(tree.get("childFrames", ()))

    async def evaluate(self, expression: str) -> Any:
        """Like Playwright's, but with no script to inject first and no pretence of a user's gesture."""
        reply = await self.cdp.send(
            "Runtime.evaluate", {"expression": expression, "awaitPromise": True, "returnByValue": True}
        )
        if "exceptionDetails" in reply:
            raise pw.Error(reply["result"].get("description", "a script failed"))
        return reply["result"].get("value")

    @property
    def leaving(self) -> bool:
        """Whether the page has asked for another document, which has neither come nor been called off."""
        if self._leaving is None or self.page.is_closed():
            return False
        asking = any(request.kind == "document" for request in self._recorder.traffic.in_flight())
        return asking or time.monotonic() - self._leaving_at < _STARTS_WITHIN

    def stay(self) -> None:
        """What looked like a navigation was a download."""
        self._leaving = None

    @property
    def document(self) -> Document | None:
        """The request that brought the document, unless it came from no server."""
        address = self._loaded_url.partition("#")[0]
        for request in (*reversed(self._recorder.recent), *reversed(self._recorder.bad_requests)):
            if request.kind == "document" and request.url == address and (request.status or request.failure):
                return Document(request, submitted=self._submitted and not request.redirected)
        return None

    @property
    def refusal(self) -> Document | None:
        """An error answer that a script fetched and then showed under its address, as Turbo does with a link."""
        address = self.page.url.partition("#")[0]
        request = next((r for r in reversed(self._recorder.recent) if (r.method, r.url) == ("GET", address)), None)
        if self.moved_on and request and request.kind in ("fetch", "xhr") and (request.status or 0) >= 400:
            return Document(request, submitted=False)
        return None

    def _on_requested(self, event: dict[str, Any]) -> None:
        here = event["frameId"] == self._id and event["disposition"] == "currentTab"
        if here and event["url"].startswith("http"):
            self._leaving, self._leaving_at = event, time.monotonic()

    def _on_navigated(self, event: dict[str, Any]) -> None:
        frame = event["frame"]
        if frame["id"] != self._id:
            return
        self._submitted = self._leaving is not None and self._leaving["reason"].startswith("formSubmission")
        self._loaded_url = frame.get("unreachableUrl") or frame["url"]
        self._leaving, self.was_acted_on, self.moved_on = None, False, False
        self._recorder.traffic.loaded()
        if document := self.document:
            self._recorder.forget(self.page, before=document.request.at)

    def _on_navigated_within(self, event: dict[str, Any]) -> None:
        if event["frameId"] != self._id:
            return
        if self._leaving is not None and self._leaving["url"] == event["url"]:
            self._leaving = None
        self.moved_on = self.was_acted_on and _path(event["url"]) != _path(self._loaded_url)

    def _on_stopped(self, event: dict[str, Any]) -> None:
        # The old document may finish loading just after it has asked for the next.
        asked = any(r.kind == "document" and r.at >= self._leaving_at for r in self._recorder.recent)
        if event["frameId"] == self._id and asked:
            self._leaving = None


def _path(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]
