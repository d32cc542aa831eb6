"""Service workers and shared workers, whose errors Playwright does not report."""

import asyncio
import itertools
import json
import time
from typing import Any

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._browser.network.event_recorder import EventRecorder, stack_top
from probant_core._schema.facts import Request

_FORWARDED = ("TypeError: Failed to fetch", "AbortError")


class OutsideWorker:
    """A worker that belongs to no page, reached through the browser's own DevTools session."""

    def __init__(self, cdp: pw.CDPSession, session_id: str, recorder: EventRecorder, *, shared: bool) -> None:
        self._cdp = cdp
        self._shared = shared
        self._session_id = session_id
        self._recorder = recorder
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._requests: dict[str, Request] = {}

    async def start(self) -> None:
        """Errors thrown before this are told again, but a shared worker's earlier requests are not."""
        if self._shared:
            await self._send("Network.enable")
        await self._send("Runtime.enable")
        await self.evaluate(scripts.worker_script())

    async def evaluate(self, expression: str) -> Any:
        """The value of an expression in the worker."""
        reply = await self._send("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        return reply.get("result", {}).get("value")

    async def _send(self, method: str, **params: object) -> dict[str, Any]:
        number = next(self._ids)
        reply = self._replies[number] = asyncio.Future[dict[str, Any]]()
        message = json.dumps({"id": number, "method": method, "params": params})
        try:
            await self._cdp.send("Target.sendMessageToTarget", {"sessionId": self._session_id, "message": message})
            return await reply
        finally:
            del self._replies[number]

    def receive(self, message: dict[str, Any]) -> None:
        """Takes a reply or an event."""
        params = message.get("params", {})
        request = self._requests.get(params.get("requestId", ""))
        match message.get("method"):
            case None if (reply := self._replies.get(message["id"])) and not reply.done():
                reply.set_result(message.get("result", {}))
            case "Runtime.exceptionThrown":
                details = params["exceptionDetails"]
                thrown = details.get("exception", {})
                stack = str(thrown.get("description") or thrown.get("value") or details["text"])
                # A service worker that forwards a request hands its failure to the page, and that is judged already.
                if self._shared or not stack.startswith(_FORWARDED):
                    self._recorder.page_event("page_error", stack.partition("\n")[0], *stack_top(stack))
            case "Network.requestWillBeSent" if params["request"]["url"].startswith("http"):
                if request:
                    self._recorder.ended(request)
                sent, kind = params["request"], params.get("type", "fetch").lower()
                for name, value in sent["headers"].items():
                    if name.lower() == "authorization":
                        self._recorder.on_header(name, value)
                self._requests[params["requestId"]] = self._recorder.began(sent["method"], sent["url"], kind)
            case "Network.responseReceived" if request:
                self._recorder.answered(request, params["response"]["status"])
            case "Network.loadingFinished" | "Network.loadingFailed" if request:
                self._recorder.ended(self._requests.pop(params["requestId"]), params.get("errorText"))


class OutsideWorkers:
    """Finds them as they start, anywhere in a browser, and hands each to the watch of its context."""

    def __init__(self, cdp: pw.CDPSession) -> None:
        self._cdp = cdp
        self._watches: dict[str, EventRecorder] = {}
        self._workers: dict[str, tuple[str, OutsideWorker]] = {}
        self._starting: dict[str, float] = {}

    async def start(self) -> None:
        """Starts looking."""
        self._cdp.on("Target.targetCreated", self._on_created)
        self._cdp.on("Target.receivedMessageFromTarget", self._on_message)
        self._cdp.on("Target.detachedFromTarget", self._on_detached)
        kinds = [{"type": "service_worker"}, {"type": "shared_worker"}]
        await self._cdp.send("Target.setDiscoverTargets", {"discover": True, "filter": kinds})

    def join(self, context_id: str, recorder: EventRecorder) -> None:
        """Reports this context's workers to the watch."""
        self._watches[context_id] = recorder

    def leave(self, context_id: str) -> None:
        """Forgets a context that is closing."""
        self._watches.pop(context_id, None)
        self._starting.pop(context_id, None)

    def of(self, context_id: str) -> list[OutsideWorker]:
        """The workers that are running in a context."""
        return [worker for owner, worker in self._workers.values() if owner == context_id]

    def starting(self, context_id: str) -> bool:
        """Whether one has appeared in the last second and is not yet being watched."""
        return time.monotonic() - self._starting.get(context_id, -1e9) < 1

    def _on_created(self, event: dict[str, Any]) -> None:
        info = event["targetInfo"]
        if recorder := self._watches.get(info.get("browserContextId", "")):
            self._starting[info["browserContextId"]] = time.monotonic()
            recorder.tasks.start(self._attach(info, recorder))

    async def _attach(self, info: dict[str, Any], recorder: EventRecorder) -> None:
        attached = await self._cdp.send("Target.attachToTarget", {"targetId": info["targetId"], "flatten": False})
        worker = OutsideWorker(self._cdp, attached["sessionId"], recorder, shared=info["type"] == "shared_worker")
        self._workers[attached["sessionId"]] = (info["browserContextId"], worker)
        await worker.start()
        self._starting.pop(info["browserContextId"], None)
        for request in recorder.traffic.in_flight():
            if request.url == info["url"]:  # The request for a shared worker's script is never seen to end.
                recorder.ended(request)

    def _on_detached(self, event: dict[str, Any]) -> None:
        self._workers.pop(event["sessionId"], None)

    def _on_message(self, event: dict[str, Any]) -> None:
        if found := self._workers.get(event["sessionId"]):
            found[1].receive(json.loads(event["message"]))
