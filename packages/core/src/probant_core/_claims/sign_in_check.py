"""Finds out whether a shared sign-in still works: from what a check did to it, and by asking the app."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from probant_core._app import Address
from probant_core._app.cookies import CookieJar
from probant_core._app.http import send
from probant_core._app.reply import NoAnswer
from probant_core._claims.claim_context import ClaimContext, User
from probant_core._runtime.app_session import AppSession
from probant_core._schema.sign_in import Cookie, SignIn
from probant_core._steps.base import Step
from probant_core._verdict.sign_ins import PageAnswer, SignInChange, is_signed_in, sign_in_change, signs_out
from probant_core._verdict.urls import path_of

_PAGE_TIMEOUT = 2.0
_REQUEST_TIMEOUT = 10.0


async def change_made_by(context: ClaimContext, user: User, steps: Sequence[Step]) -> SignInChange:
    """What a check has done to the sign-in that one of its users began with."""
    with suppress(Exception):  # Its page may have frozen or crashed.
        async with asyncio.timeout(_PAGE_TIMEOUT):
            return await _compare(await context.cookies_of(user), user, steps)
    return SignInChange.TOUCHED


async def ask_app(sign_in: SignIn, steps: Sequence[Step], app: AppSession) -> tuple[bool | None, SignIn]:
    """Whether the sign-in opens a page that is closed without one, or None if no such page is found.

    It also returns the sign-in as that request leaves it, since the app may rotate its cookies.
    """
    if not sign_in.cookies or app.config.address is None:
        return None, sign_in
    for url in _pages_to_try(sign_in, steps, app.config.address):
        with suppress(NoAnswer):
            anonymous = await _get(url, CookieJar(), app)
            if is_signed_in((200, ""), anonymous) is None:
                continue
            jar = CookieJar(sign_in.cookies)
            signed_in = is_signed_in(await _get(url, jar, app), anonymous)
            if _by_name(jar.cookies) != _by_name(sign_in.cookies):
                return signed_in, replace(sign_in, cookies=jar.cookies)
            return signed_in, sign_in
    return None, sign_in


async def _compare(cookies: list[Cookie], user: User, steps: Sequence[Step]) -> SignInChange:
    before, after = _by_name(user.began_with.cookies), _by_name(cookies)
    requests = [f"{s.request_method} {s.app_path}" for s in steps if s.request_method and not s.uses_page]
    if user.session is None:
        return sign_in_change(before, after, requests)
    for request in user.session.recorder.recent:
        if request.carries_data:
            requests.append(f"{request.method} {path_of(request.url).partition('?')[0]}")
    if user.began_with.origins and (storage := await user.session.local_storage()):
        origin, stored = storage
        for each in user.began_with.origins:
            if each["origin"] == origin:
                before |= {item["name"]: item["value"] for item in each.get("localStorage", [])}
                after |= stored
    return sign_in_change(before, after, requests)


def _pages_to_try(sign_in: SignIn, steps: Sequence[Step], address: Address) -> list[str]:
    """Where signing in ended, and the first page that the steps read. A later one might change something."""
    first_read = next((step.app_path for step in steps if step.request_method == "GET"), None)
    paths = [path for path in (sign_in.page, first_read) if path and "${" not in path and not signs_out(path)]
    urls = dict.fromkeys(address.join(path) for path in paths)
    return [address.with_query(url) for url in urls if address.owns(url)]


async def _get(url: str, jar: CookieJar, app: AppSession) -> PageAnswer:
    reply = await send(app.config, "GET", url, cookies=jar, follow=(301, 308), timeout=_REQUEST_TIMEOUT, body_limit=1)
    for cookie in jar.cookies:
        app.redactor.add_cookie(cookie["value"])
    return reply.status, reply.headers.get("location", "")


def _by_name(cookies: Iterable[Cookie]) -> dict[str, str]:
    return {cookie["name"]: cookie["value"] for cookie in cookies}
