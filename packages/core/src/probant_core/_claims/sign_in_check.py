"""Finds out whether a shared sign-in still works: from what a claim did to it, and by asking the app."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from probant_core._app.reply import NoAnswer
from probant_core._claims.cookies import from_jar, to_jar
from probant_core._claims.run_context import RunContext
from probant_core._schema.sign_in import Cookie, SignIn
from probant_core._steps.base import Step
from probant_core._steps.navigation import Goto
from probant_core._steps.network import Http
from probant_core._verdict.sign_ins import Door, Doubt, doubt_after, is_let_in, signs_out
from probant_core._verdict.urls import path_of

if TYPE_CHECKING:
    from probant_core._browser.user_session import UserSession

_PATIENCE = 10.0


async def doubt_about(
    began: SignIn, cookies: list[Cookie], session: UserSession | None, steps: Iterable[Step]
) -> Doubt:
    """What a claim has left of the sign-in that one of its users began with."""
    before, after = _by_name(began.cookies), _by_name(cookies)
    requests = [f"{step.method} {step.path}" for step in steps if isinstance(step, Http)]
    if session is not None:
        requests += [
            f"{r.method} {path_of(r.url).partition('?')[0]}" for r in session.recorder.recent if r.carries_data
        ]
    if session is not None and began.origins and (storage := await session.local_storage()):
        origin, stored = storage
        for each in began.origins:
            if each["origin"] == origin:
                before |= {item["name"]: item["value"] for item in each.get("localStorage", [])}
                after |= stored
    return doubt_after(before, after, requests)


async def knock(sign_in: SignIn, steps: Iterable[Step], venue: RunContext) -> tuple[bool | None, SignIn]:
    """Whether a page that turns strangers away lets this sign-in in, and the sign-in as that request leaves it."""
    for url in dict.fromkeys(_doors(sign_in, steps, venue)) if sign_in.cookies else ():
        with suppress(NoAnswer):
            stranger, _ = await _ask(url, [], venue)
            if is_let_in((200, ""), stranger) is not None:
                member, cookies = await _ask(url, sign_in.cookies, venue)
                changed = _by_name(cookies) != _by_name(sign_in.cookies)
                return is_let_in(member, stranger), replace(sign_in, cookies=cookies) if changed else sign_in
    return None, sign_in


def _doors(sign_in: SignIn, steps: Iterable[Step], venue: RunContext) -> Iterator[str]:
    """Where signing in ended, and the first page that a claim reads. A later one might change something."""
    reads = (step.path for step in steps if isinstance(step, Goto) or (isinstance(step, Http) and step.method == "GET"))
    for path in filter(None, [sign_in.page, next(reads, None)]):
        if venue.address and "${" not in path and not signs_out(path):
            url = venue.address.join(path)
            yield from [venue.address.with_query(url)] * venue.address.owns(url)


async def _ask(url: str, cookies: list[Cookie], venue: RunContext) -> tuple[Door, list[Cookie]]:
    jar = to_jar(cookies)
    reply = await venue.client.send("GET", url, cookies=jar, follow=(301, 308), timeout=_PATIENCE, body_limit=1)
    for cookie in jar.jar:
        venue.redactor.add_cookie(cookie.value or "")
    return (reply.status, reply.headers.get("location", "")), from_jar(jar)


def _by_name(cookies: Iterable[Mapping[str, str]]) -> dict[str, str]:
    return {cookie["name"]: cookie["value"] for cookie in cookies}
