"""Learns the cookies that a page holds only for a while, such as a session that signing in or out replaces."""

from __future__ import annotations

from typing import TYPE_CHECKING

from probant_core._redaction import Redactor

if TYPE_CHECKING:
    from playwright import async_api as pw

    from probant_core._browser.user_session import UserSession


def learn_cookies(session: UserSession, redactor: Redactor) -> None:
    """Full headers cost a round trip, so they are fetched only of what tends to change a session: pages and saves."""

    async def learn(response: pw.Response) -> None:
        for message in (response.request, response):
            for header in await message.headers_array():
                redactor.add_header(header["name"], header["value"])

    def on_response(response: pw.Response) -> None:
        if response.request.method != "GET" or response.request.is_navigation_request():
            session.recorder.spawn(learn(response))

    session.browser_context.on("response", on_response)
