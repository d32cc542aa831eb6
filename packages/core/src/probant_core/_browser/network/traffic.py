"""Which requests a settling page waits for. It is told the time, and has no clock or browser of its own."""

import re
from collections import Counter
from dataclasses import dataclass

from probant_core._schema.facts import Request

_NEVER_WAITED_FOR = ("media", "eventsource", "websocket", "texttrack", "manifest")
_READ_TO_THE_END = ("document", "script", "stylesheet", "xhr")
_DECORATION = ("image", "font")
_CODE = ("document", "script", "stylesheet")
_TIMESTAMP = re.compile(r"\d{10,}|0\.\d{6,}|\d{4}-\d\d-\d\dT[\w:.%]+|(?<=[?&])(?:_|t|ts)=[^&]*")
_OPERATION = re.compile(r'\b(?:query|mutation)\b\s*\w*(?=\s*[({]|$)|"(?:operationName|method|action)":\s*"[^"]*"')
_SCRIPT_RUNS = 0.02
_POLL_AFTER = 3
_AT_ONCE = 0.1
_MAY_YET_END = 2.4
"""Seconds for which a poll that an action started is taken to be asking after a job that will end."""

_Key = int
"""A hash, since one is kept of every request, whose address and body may be long."""


@dataclass(eq=False)
class _Flight:
    request: Request
    key: _Key
    """What makes it the same request again."""
    route: _Key
    """The same, whatever its cursor. One address may serve many operations, as with GraphQL."""
    began: float
    by_user: bool
    background: bool
    answered: float | None = None
    long: bool = False
    lingers: bool = False


class Traffic:
    """The requests in flight in one browser context, with polls and long polls told apart from the rest."""

    def __init__(self) -> None:
        self.changes = 0
        """Goes up whenever a request that is waited for begins or ends."""
        self._flights: dict[Request, _Flight] = {}
        self._latest: dict[_Key, _Flight] = {}
        """The last of each kind to leave, while it is in flight."""
        self._repeats: Counter[_Key] = Counter()
        self._route_repeats: Counter[_Key] = Counter()
        self._polls: set[_Key] = set()
        self._long_polls: set[_Key] = set()
        self._busy_routes: set[_Key] = set()
        self._long_poll_ended: dict[_Key, float] = {}
        self._started_by_user: dict[_Key, float] = {}
        self._known: set[_Key] = set()
        self._by_user = False
        self._script_ended = float("-inf")

    def acted(self) -> None:
        """The user is doing something, so what comes next may be its effect even if it has been seen before."""
        self._by_user = True
        self._known = {key for key, count in self._repeats.items() if count > 1} | self._polls
        self._started_by_user.clear()
        self._repeats.clear()
        self._route_repeats.clear()
        self._long_poll_ended.clear()

    def loaded(self) -> None:
        """A new document is there, and what it asks for is its own doing."""
        self._by_user = False

    def began(self, request: Request, now: float) -> None:
        """A request has left."""
        key = hash((request.method, _TIMESTAMP.sub("", request.url), _TIMESTAMP.sub("", request.sent)))
        route = hash((request.method, request.url.partition("?")[0], "".join(_OPERATION.findall(request.sent))))
        flight = _Flight(request, key, route, now, self._by_user, background=request.kind in _NEVER_WAITED_FOR)
        if request.kind not in _CODE:
            twin = self._latest.get(key)
            if twin is None or now - twin.began >= _AT_ONCE:
                self._repeats[key] += 1
                self._route_repeats[flight.route] += 1
            if self._repeats[key] > _POLL_AFTER:
                self._polls.add(key)
            flight.long = key in self._long_polls or now - self._long_poll_ended.pop(flight.route, -1e9) < 1
            polled = key in self._polls and self._repeats[key] > 1
            busy = flight.route in self._busy_routes and self._route_repeats[flight.route] > 1
            if self._by_user and key not in self._known and not flight.background:
                flight.lingers = polled and now - self._started_by_user.get(key, now) < _MAY_YET_END
                self._started_by_user.setdefault(key, now)
            flight.background |= flight.long or polled or busy
        self._flights[request] = self._latest[key] = flight
        self.changes += not flight.background or flight.lingers

    def answered(self, request: Request, now: float) -> None:
        """Its headers have come. A page need never read a `fetch`'s body, so that is the end of one."""
        if flight := self._flights.get(request):
            flight.answered = now
            if request.kind not in _READ_TO_THE_END:
                self.ended(request, now)

    def ended(self, request: Request, now: float) -> None:
        """It has finished or failed, or its page has gone."""
        if flight := self._flights.pop(request, None):
            self.changes += not flight.background or flight.lingers
            if self._latest.get(flight.key) is flight:
                del self._latest[flight.key]
            if flight.long:
                self._long_poll_ended[flight.route] = now
            if request.kind == "script":
                self._script_ended = now

    def awaited(self, now: float, *, to_the_end: bool = False) -> list[Request]:
        """What a settling page waits for. Pictures get a second, unless it is their faults that are waited for."""
        return [flight.request for flight in self._flights.values() if self._holds(flight, now, to_the_end)]

    def _holds(self, flight: _Flight, now: float, to_the_end: bool) -> bool:
        if flight.request.kind == "xhr" and now - (flight.answered or now) > 1:
            return False
        if flight.background:
            return to_the_end and flight.lingers
        return to_the_end or flight.request.kind not in _DECORATION or now - flight.began < 1

    def lingering(self) -> bool:
        """Whether a poll that an action started is in flight, and may yet come to an end."""
        return any(flight.lingers for flight in self._flights.values())

    def script_may_start(self, now: float) -> bool:
        """Whether a script has only just come: it is compiled off the main thread, and runs a moment later."""
        return now - self._script_ended < _SCRIPT_RUNS

    def by_user(self, request: Request) -> bool:
        """Whether it followed an action, as opposed to the loading of a page."""
        return request in self._flights and self._flights[request].by_user

    def write_off(self, requests: list[Request]) -> None:
        """These outlasted a whole wait. Neither they, nor the requests that take their place, are waited for again."""
        self._busy_routes |= {route for route, count in self._route_repeats.items() if count > _POLL_AFTER}
        for flight in filter(None, map(self._flights.get, requests)):
            flight.background, flight.lingers = True, False
            flight.long = flight.request.kind not in _CODE
            if flight.long and not flight.by_user:
                self._long_polls.add(flight.key)

    def unanswered(self) -> list[Request]:
        """The requests that have had no answer yet, streams, media and the latest turn of a poll aside."""
        return [
            request
            for request, flight in self._flights.items()
            if request.status is None and (flight.long or not flight.background or request.kind in _CODE)
        ]

    def in_flight(self) -> list[Request]:
        """Every request that has not ended."""
        return list(self._flights)
