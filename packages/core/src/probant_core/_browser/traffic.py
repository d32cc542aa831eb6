"""Which requests a settling page waits for. It is told the time, and has no clock or browser of its own."""

import re
from collections import Counter
from dataclasses import dataclass

from probant_core._verdict.facts import Request

_NEVER_WAITED_FOR = ("media", "eventsource", "websocket", "texttrack", "manifest")
_READ_TO_THE_END = ("document", "script", "stylesheet", "xhr")
_DECORATION = ("image", "font")
_CODE = ("document", "script", "stylesheet")
_TIMESTAMP = re.compile(r"\d{10,}|0\.\d{6,}|\d{4}-\d\d-\d\dT[\w:.%]+|(?<=[?&])(?:_|t|ts)=[^&]*")
_SCRIPT_RUNS = 0.02
_POLL_AFTER = 3


@dataclass(eq=False)
class _Flight:
    request: Request
    key: tuple[str, str, str]
    began: float
    by_user: bool
    background: bool
    answered: float | None = None
    long: bool = False

    @property
    def route(self) -> tuple[str, str]:
        return self.request.method, self.request.url.partition("?")[0]


class Traffic:
    """The requests in flight in one browser context, with polls and long polls told apart from the rest."""

    def __init__(self) -> None:
        self.changes = 0
        """Goes up whenever a request that is waited for begins or ends."""
        self._flights: dict[Request, _Flight] = {}
        self._repeats: Counter[tuple[str, str, str]] = Counter()
        self._route_repeats: Counter[tuple[str, str]] = Counter()
        self._polls: set[tuple[str, str, str]] = set()
        self._long_polls: set[tuple[str, str, str]] = set()
        self._busy_routes: set[tuple[str, str]] = set()
        self._long_poll_ended: dict[tuple[str, str], float] = {}
        self._by_user = False
        self._script_ended = float("-inf")

    def acted(self) -> None:
        """The user is doing something, so what comes next may be its effect even if it has been seen before."""
        self._by_user = True
        self._repeats.clear()
        self._route_repeats.clear()
        self._long_poll_ended.clear()

    def loaded(self) -> None:
        """A new document is there, and what it asks for is its own doing."""
        self._by_user = False

    def began(self, request: Request, now: float) -> None:
        """A request has left."""
        key = (request.method, _TIMESTAMP.sub("", request.url), _TIMESTAMP.sub("", request.sent))
        flight = _Flight(request, key, now, self._by_user, background=request.kind in _NEVER_WAITED_FOR)
        if request.kind not in _CODE:
            if not any(other.key == key for other in self._flights.values()):
                self._repeats[key] += 1
                self._route_repeats[flight.route] += 1
            if self._repeats[key] > _POLL_AFTER:
                self._polls.add(key)
            flight.long = key in self._long_polls or now - self._long_poll_ended.pop(flight.route, -1e9) < 1
            polled = key in self._polls and self._repeats[key] > 1
            busy = flight.route in self._busy_routes and self._route_repeats[flight.route] > 1
            flight.background |= flight.long or polled or busy
        self._flights[request] = flight
        self.changes += not flight.background

    def answered(self, request: Request, now: float) -> None:
        """Its headers have come. A page need never read a `fetch`'s body, so that is the end of one."""
        if flight := self._flights.get(request):
            flight.answered = now
            if request.kind not in _READ_TO_THE_END:
                self.ended(request, now)

    def ended(self, request: Request, now: float) -> None:
        """It has finished or failed, or its page has gone."""
        if flight := self._flights.pop(request, None):
            self.changes += not flight.background
            if flight.long:
                self._long_poll_ended[flight.route] = now
            if request.kind == "script":
                self._script_ended = now

    def awaited(self, now: float, *, to_the_end: bool = False) -> list[Request]:
        """What a settling page waits for. Pictures get a second, unless it is their faults that are waited for."""
        return [flight.request for flight in self._flights.values() if self._holds(flight, now, to_the_end)]

    def _holds(self, flight: _Flight, now: float, to_the_end: bool) -> bool:
        if flight.background or (flight.request.kind == "xhr" and now - (flight.answered or now) > 1):
            return False
        return to_the_end or flight.request.kind not in _DECORATION or now - flight.began < 1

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
            flight.background = True
            flight.long = flight.request.kind not in _CODE
            if flight.long and not flight.by_user:
                self._long_polls.add(flight.key)

    def unanswered(self) -> list[Request]:
        """The requests that have had no answer yet, streams and media aside."""
        return [r for r in self._flights if r.status is None and r.kind not in _NEVER_WAITED_FOR]

    def in_flight(self) -> list[Request]:
        """Every request that has not ended."""
        return list(self._flights)
