"""Decides which requests a settling page waits for. It is given the time, and has no clock or browser of its own."""

import re
from collections import Counter
from dataclasses import dataclass

from probant_core._schema.facts import Request

_NEVER_WAITED_FOR = ("media", "eventsource", "websocket", "texttrack", "manifest")
_READ_TO_THE_END = ("document", "script", "stylesheet", "xhr")
_DECORATION = ("image", "font")
CODE_KINDS = ("document", "script", "stylesheet")
_TIMESTAMP = re.compile(r"\d{10,}|0\.\d{6,}|\d{4}-\d\d-\d\dT[\w:.%]+|(?<=[?&])(?:_|t|ts)=[^&]*")
_OPERATION = re.compile(r'\b(?:query|mutation)\b\s*\w*(?=\s*[({]|$)|"(?:operationName|method|action)":\s*"[^"]*"')
_SCRIPT_START_DELAY = 0.02
_REPEATS_BEFORE_POLL = 3
_SAME_BURST = 0.1
_FINITE_POLL_SECONDS = 2.4
"""Seconds for which a poll that an action started is assumed to follow a job that will end."""

_Key = int
"""A hash, since one is kept of every request, whose address and body may be long."""


@dataclass(eq=False)
class _InFlight:
    """A request in flight."""

    request: Request
    key: _Key
    """What makes it the same request again."""
    route: _Key
    """The same without the query, in which a long poll may move on. It keeps the operation, as of GraphQL."""
    began: float
    by_user: bool
    background: bool
    """It is a stream or a poll, so it is not waited for."""
    answered: float | None = None
    long_poll: bool = False
    finite_poll: bool = False
    """It is a poll that an action started, and that may yet end."""


class Traffic:
    """The requests in flight in one browser context, with polls and long polls told apart from the rest."""

    def __init__(self) -> None:
        self.changes = 0
        """Goes up whenever a request that is waited for begins or ends."""
        self._in_flight: dict[Request, _InFlight] = {}
        self._latest: dict[_Key, _InFlight] = {}
        """The last of each kind to leave, while it is in flight."""
        self._repeats: Counter[_Key] = Counter()
        self._route_repeats: Counter[_Key] = Counter()
        self._polls: set[_Key] = set()
        self._long_polls: set[_Key] = set()
        self._busy_routes: set[_Key] = set()
        self._long_poll_ended: dict[_Key, float] = {}
        self._started_by_user: dict[_Key, float] = {}
        self._repeated_before_action: set[_Key] = set()
        self._by_user = False
        self._script_ended = float("-inf")

    def action_started(self) -> None:
        """Notes an action. What comes next may be its effect, even if the same request has been seen before."""
        self._by_user = True
        self._repeated_before_action = {key for key, count in self._repeats.items() if count > 1} | self._polls
        self._started_by_user.clear()
        self._repeats.clear()
        self._route_repeats.clear()
        self._long_poll_ended.clear()

    def document_loaded(self) -> None:
        """Notes a new document. Its requests are not the effect of an action."""
        self._by_user = False

    def request_started(self, request: Request, now: float) -> None:
        """Notes a request, and decides whether it is background traffic, such as a poll."""
        key = hash((request.method, _TIMESTAMP.sub("", request.url), _TIMESTAMP.sub("", request.sent)))
        route = hash((request.method, request.url.partition("?")[0], "".join(_OPERATION.findall(request.sent))))
        entry = _InFlight(request, key, route, now, self._by_user, background=request.kind in _NEVER_WAITED_FOR)
        if request.kind not in CODE_KINDS:
            previous = self._latest.get(key)
            if previous is None or now - previous.began >= _SAME_BURST:
                self._repeats[key] += 1
                self._route_repeats[entry.route] += 1
            if self._repeats[key] > _REPEATS_BEFORE_POLL:
                self._polls.add(key)
            entry.long_poll = key in self._long_polls or self._follows_long_poll(route, now)
            polled = key in self._polls and self._repeats[key] > 1
            busy = entry.route in self._busy_routes and self._route_repeats[entry.route] > 1
            if self._by_user and key not in self._repeated_before_action and not entry.background:
                entry.finite_poll = polled and now - self._started_by_user.get(key, now) < _FINITE_POLL_SECONDS
                self._started_by_user.setdefault(key, now)
            entry.background |= entry.long_poll or polled or busy
        self._in_flight[request] = self._latest[key] = entry
        self._count_change(entry)

    def _follows_long_poll(self, route: _Key, now: float) -> bool:
        """Whether a long poll on this route has just ended. Only the first request after it is its successor."""
        ended = self._long_poll_ended.pop(route, None)
        return ended is not None and now - ended < 1

    def response_received(self, request: Request, now: float) -> None:
        """Notes a response's headers. A page need never read a `fetch`'s body, so that is the end of one."""
        if entry := self._in_flight.get(request):
            entry.answered = now
            if request.kind not in _READ_TO_THE_END:
                self.request_ended(request, now)

    def request_ended(self, request: Request, now: float) -> None:
        """Notes that a request has finished or failed, or that its page has gone."""
        if entry := self._in_flight.pop(request, None):
            self._count_change(entry)
            if self._latest.get(entry.key) is entry:
                del self._latest[entry.key]
            if entry.long_poll:
                self._long_poll_ended[entry.route] = now
            if request.kind == "script":
                self._script_ended = now

    def awaited(self, now: float, *, to_the_end: bool = False) -> list[Request]:
        """The requests to wait for. Images and fonts get one second, unless the wait is `to_the_end`."""
        return [entry.request for entry in self._in_flight.values() if self._is_awaited(entry, now, to_the_end)]

    def _count_change(self, entry: _InFlight) -> None:
        if not entry.background or entry.finite_poll:
            self.changes += 1

    def _is_awaited(self, entry: _InFlight, now: float, to_the_end: bool) -> bool:
        if entry.request.kind == "xhr" and now - (entry.answered or now) > 1:
            return False
        if entry.background:
            return to_the_end and entry.finite_poll
        return to_the_end or entry.request.kind not in _DECORATION or now - entry.began < 1

    def has_finite_poll(self) -> bool:
        """Whether a poll that an action started is in flight, and may yet come to an end."""
        return any(entry.finite_poll for entry in self._in_flight.values())

    def script_may_start(self, now: float) -> bool:
        """Whether a script has only just come: it is compiled off the main thread, and runs a moment later."""
        return now - self._script_ended < _SCRIPT_START_DELAY

    def follows_action(self, request: Request) -> bool:
        """Whether it followed an action, as opposed to the loading of a page."""
        return request in self._in_flight and self._in_flight[request].by_user

    def stop_waiting_for(self, requests: list[Request]) -> None:
        """Gives up on requests that outlasted a whole wait, and on those that will take their place."""
        self._busy_routes |= {route for route, count in self._route_repeats.items() if count > _REPEATS_BEFORE_POLL}
        for entry in filter(None, map(self._in_flight.get, requests)):
            entry.background = True
            entry.finite_poll = False
            entry.long_poll = entry.request.kind not in CODE_KINDS
            if entry.long_poll and not entry.by_user:
                self._long_polls.add(entry.key)

    def unanswered(self) -> list[Request]:
        """The requests that have had no answer yet, streams, media and the latest request of a poll aside."""
        return [
            request
            for request, entry in self._in_flight.items()
            if request.status is None and (entry.long_poll or not entry.background or request.kind in CODE_KINDS)
        ]

    def is_loading_document(self) -> bool:
        """Whether a request for a document is in flight."""
        return any(request.kind == "document" for request in self._in_flight)

    def in_flight(self) -> list[Request]:
        """Every request that has not ended."""
        return list(self._in_flight)
