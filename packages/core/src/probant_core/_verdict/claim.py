"""From the facts of a claim to its list of events and its verdict."""

from collections.abc import Iterable, Sequence
from typing import Literal
from urllib.parse import urlsplit

from probant_core._schema.base import shorten
from probant_core._schema.event import Event
from probant_core._schema.facts import PageEvent, Request
from probant_core._schema.manifest import StepResult
from probant_core._verdict.faults import is_broken, page_event_allowed, url_allowed
from probant_core._verdict.mismatch import one_line
from probant_core._verdict.urls import path_of

MOST_EVENTS = 30


def excuse_for(request: Request, allow: Sequence[str]) -> Literal["allow", "mock", "expected"] | None:
    """Why a request that went wrong is not held against the app."""
    if request.mocked:
        return "mock"
    if request.expected:
        return "expected"
    return "allow" if url_allowed(request.url, allow) else None


def is_fault(seen: Request | PageEvent, allow: Sequence[str]) -> bool:
    """Whether it fails the claim: a 5xx, a request with no answer or an uncaught error, that nothing excuses."""
    if isinstance(seen, PageEvent):
        return seen.kind == "page_error" and not page_event_allowed(seen, allow)
    return is_broken(seen) and excuse_for(seen, allow) is None


def has_fault(requests: Iterable[Request], page_events: Iterable[PageEvent], allow: Sequence[str]) -> bool:
    """Whether anything seen so far fails the claim."""
    return any(is_fault(seen, allow) for facts in (requests, page_events) for seen in facts)


def list_events(
    requests: Iterable[Request],
    page_events: Iterable[PageEvent],
    pending: Iterable[Request],
    *,
    allow: Sequence[str],
    origin: str | None,
    began: float,
) -> tuple[tuple[Event, ...], int]:
    """What to list, in order and with repeats folded, and how many were left out. Faults are the last to go."""

    def event(seen: Request | PageEvent, **fields: object) -> Event:
        return Event.model_validate({"step": seen.step, "at_ms": max(0, round((seen.at - began) * 1000)), **fields})

    def named(request: Request) -> str:
        own = "{0.scheme}://{0.netloc}".format(urlsplit(request.url)) == origin
        return f"{request.method} {shorten(path_of(request.url) if own else request.url, 200)}"

    events = [
        event(
            request,
            kind="request",
            text=f"{named(request)} {_fate(request)}",
            detail=request.received,
            fault=is_fault(request, allow),
            excuse=excuse_for(request, allow),
        )
        for request in requests
    ]
    events += [
        event(
            page_event,
            kind=page_event.kind,
            text=page_event.text,
            detail=page_event.detail.replace(f"{origin}/", "/"),
            fault=is_fault(page_event, allow),
            excuse="allow" if page_event_allowed(page_event, allow) else None,
        )
        for page_event in page_events
    ]
    events += [event(request, kind="pending", text=f"{named(request)} had no answer yet") for request in pending]
    folded: dict[tuple[str, bool], Event] = {}
    for new in sorted(events, key=lambda e: e.at_ms):
        old = folded.get((new.text, new.fault))
        folded[new.text, new.fault] = old.model_copy(update={"count": old.count + 1}) if old else new
    ranked = sorted(folded.values(), key=lambda e: not e.fault)
    return tuple(sorted(ranked[:MOST_EVENTS], key=lambda e: e.at_ms)), sum(e.count for e in ranked[MOST_EVENTS:])


def _fate(request: Request) -> str:
    if (request.status or 0) >= 400:
        return f"answered {request.status}"
    return f"{'broke off' if request.status else 'failed'}: {request.failure}"


def why_failed(steps: Sequence[StepResult], events: Sequence[Event]) -> str | None:
    """None if the claim passed. A fault comes first, as it is most often what made a step fail."""
    reasons = [event.text for event in events if event.fault][:1]
    for step in steps:
        if step.mismatch is not None:
            phase = "before_each " * (step.phase == "before_each")
            reasons.append(f"{phase}step {step.number}, {step.text}: {one_line(step.mismatch)}")
            break
    return shorten("; then ".join(reasons), 600) or None
