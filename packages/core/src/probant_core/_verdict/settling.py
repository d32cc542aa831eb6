"""What a wait for the page to settle includes, and when a click must not wait for all of it."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from enum import Enum

from probant_core._schema.facts import Request
from probant_core._schema.manifest import Mismatch
from probant_core._verdict.elements import Element

SETTLE_TIMEOUT = 3.0
"""Seconds that a page is given to settle."""

_CANCELS = re.compile(r'^[^"]*"\W*(cancel|stop|abort|pause|skip)\b', re.IGNORECASE)
_UNDOES = re.compile(r'^[^"]*"\W*(undo|dismiss|close|restore|revert)\b', re.IGNORECASE)
_GOES_ON = re.compile(
    r'^[^"]*"\W*(next|continue|proceed|done|finish|back|go to|check ?out|submit|reload|refresh|(sign|log) ?out)\b',
    re.IGNORECASE,
)
_SPINNER_LINGERS = 1.1
_LONG_WAITS = ("pause", "socket", "stream")


class WaitPolicy(Enum):
    """How much of the page's pending work a click waits for."""

    FULL = "full"
    SKIP_TIMERS = "timers"
    """A timer may take the target away, as with the Undo of a toast. Requests are still waited for."""
    SKIP_REQUESTS = "requests"
    """The target is there only while something is going on, as with the Cancel of an upload."""


@dataclass(frozen=True)
class WaitOptions:
    """The limits of one wait for the page to settle."""

    write_timeout: float = SETTLE_TIMEOUT
    """Seconds for a request that an action sent and that is not a GET."""
    read_timeout: float = SETTLE_TIMEOUT
    """Seconds for any other request that an action sent."""
    to_the_end: bool = False
    """Also wait for pictures, and for a loop that an action started and that may yet end."""
    while_busy: Callable[[], Awaitable[WaitPolicy | None]] | None = None
    """Called now and then while the page is busy. It may cut the wait short."""


def wait_policy_for(target: Element | None, *, appeared: bool, after_typing: bool, timer_due: bool) -> WaitPolicy:
    """How a click waits, given its target. `appeared` means that the last action brought it up, on the same page.

    A timer after typing is most often a save, and leaving the page would cut one off, so neither is hurried.
    """
    if target is None or not target.visible or after_typing:
        return WaitPolicy.FULL
    if _UNDOES.match(target.summary) and appeared:
        return WaitPolicy.SKIP_REQUESTS if timer_due else WaitPolicy.SKIP_TIMERS
    if _CANCELS.match(target.summary) and appeared:
        return WaitPolicy.SKIP_REQUESTS
    if target.navigates or _GOES_ON.match(target.summary):
        return WaitPolicy.FULL
    passing = appeared or _UNDOES.match(target.summary) or _CANCELS.match(target.summary)
    return WaitPolicy.SKIP_TIMERS if passing else WaitPolicy.FULL


class Sightings:
    """What was seen, while the page was busy, of something that a negative check rules out."""

    def __init__(self) -> None:
        self.last: Mismatch | None = None
        self.timed_out = False
        """Its own timer removed it, and only because the wait was longer than that."""
        self._there = False
        self._changes = 0
        self._changed_at = float("-inf")

    def went_by_itself(self, seen: Mismatch | None, now: float, changes: int | None) -> bool:
        """Records one observation, and says whether the subject has just gone with no request to explain that.

        `changes` counts the requests that have begun or ended. It is None beside a poll, which accounts for nothing.
        """
        if changes is None:
            changes, self._changed_at = self._changes, float("-inf")
        if self._there and changes != self._changes:
            self._changed_at = now
        gone = self._there and seen is None
        self.last, self._there, self._changes = seen or self.last, seen is not None, changes
        return gone and now - self._changed_at > _SPINNER_LINGERS


def is_polling(requests: Iterable[Request]) -> bool:
    """Whether these, the requests since an action, ask the same thing again."""
    asked = [(r.method, r.url.partition("?")[0]) for r in requests if r.kind in ("fetch", "xhr")]
    return len(set(asked)) < len(asked)


def waits_for_work(kind: str, policy: WaitPolicy, *, to_the_end: bool) -> bool:
    """Whether a wait includes this kind of work in the page."""
    if kind == "loop":
        return to_the_end
    return policy is WaitPolicy.FULL or kind not in _LONG_WAITS


def waits_for_request(request: Request, policy: WaitPolicy) -> bool:
    """Whether it includes this request. A script may be bringing the target's handler."""
    return policy is not WaitPolicy.SKIP_REQUESTS or request.kind in ("document", "script", "stylesheet")
