"""What a wait for the page to settle includes, and when a click cannot afford all of it."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from enum import Enum

from probant_core._schema.facts import Request
from probant_core._schema.manifest import Mismatch
from probant_core._verdict.elements import Element

PATIENCE = 3.0
"""Seconds that a page is given to settle."""

_CALLS_OFF = re.compile(r'^[^"]*"\W*(cancel|stop|abort|pause|skip)\b', re.IGNORECASE)
_TAKES_BACK = re.compile(r'^[^"]*"\W*(undo|dismiss|close|restore|revert)\b', re.IGNORECASE)
_LEADS_ON = re.compile(
    r'^[^"]*"\W*(next|continue|proceed|done|finish|back|go to|check ?out|submit|reload|refresh|(sign|log) ?out)\b',
    re.IGNORECASE,
)
_SPINNER_LINGERS = 1.1
_LONG_WAITS = ("pause", "socket", "stream")


class WaitPolicy(Enum):
    """How much of a wait a click can afford."""

    NONE = "none"
    BEFORE_TIMERS = "timers"
    """A timer may take the target away, as with the Undo of a toast. Requests are still waited for."""
    BEFORE_ANSWERS = "answers"
    """The target is there only while something is going on, as with the Cancel of an upload."""


@dataclass(frozen=True)
class Settling:
    """What a wait is for."""

    slow_saves: float = PATIENCE
    """Seconds for a request that an action sent and that is not a GET."""
    slow_reads: float = PATIENCE
    """Seconds for any other request that an action sent."""
    to_the_end: bool = False
    """Also wait for pictures, and for a loop that an action started and that may yet end."""
    meanwhile: Callable[[], Awaitable[WaitPolicy | None]] | None = None
    """Called now and then while the page is busy. It may cut the wait short."""


def wait_policy_for(target: Element | None, *, appeared: bool, after_typing: bool, timer_due: bool) -> WaitPolicy:
    """`appeared` means that the last action brought the target up, on the same page.

    A timer after typing is most often a save, and leaving the page would cut one off, so neither is hurried.
    """
    if target is None or not target.visible or after_typing:
        return WaitPolicy.NONE
    if _TAKES_BACK.match(target.summary) and appeared:
        return WaitPolicy.BEFORE_ANSWERS if timer_due else WaitPolicy.BEFORE_TIMERS
    if _CALLS_OFF.match(target.summary) and appeared:
        return WaitPolicy.BEFORE_ANSWERS
    if target.leaves or _LEADS_ON.match(target.summary):
        return WaitPolicy.NONE
    passing = appeared or _TAKES_BACK.match(target.summary) or _CALLS_OFF.match(target.summary)
    return WaitPolicy.BEFORE_TIMERS if passing else WaitPolicy.NONE


class Sightings:
    """What was seen, while the page was busy, of something that a negative check rules out."""

    def __init__(self) -> None:
        self.last: Mismatch | None = None
        self.outwaited = False
        """It went only because the wait was longer than its own timer."""
        self._there = False
        self._changes = 0
        self._changed_at = float("-inf")

    def went_by_itself(self, seen: Mismatch | None, now: float, changes: int | None) -> bool:
        """Takes a look, and says whether it has just gone with no request to account for that, as a spinner has.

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
    return policy is WaitPolicy.NONE or kind not in _LONG_WAITS


def waits_for_request(request: Request, policy: WaitPolicy) -> bool:
    """Whether it includes this request. A script may be bringing the target's handler."""
    return policy is not WaitPolicy.BEFORE_ANSWERS or request.kind in ("document", "script", "stylesheet")
