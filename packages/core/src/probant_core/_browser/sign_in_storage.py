"""Moves a sign-in (cookies, local storage, IndexedDB and session storage) into and out of a browser context."""

import json
from typing import Any

from playwright import async_api as pw

from probant_core._browser.open_tabs import OpenTabs
from probant_core._schema.sign_in import SignIn


def storage_state(sign_in: SignIn) -> Any:
    """The `storage_state` argument of Playwright's `new_context`, or None if there is nothing to restore."""
    if sign_in.cookies or sign_in.origins:
        return {"cookies": sign_in.cookies, "origins": sign_in.origins}
    return None


def session_storage_script(sign_in: SignIn) -> str:
    """A script that restores session storage, which Playwright does not. It is for a tab's first visit only."""
    items = f"Object.entries({json.dumps(sign_in.session)}[origin] ?? {{}})"
    return f"for (const [key, value] of {items}) sessionStorage[key] ??= value"


async def read_sign_in(context: pw.BrowserContext, tabs: OpenTabs) -> SignIn:
    """The cookies and storage that the context has now. Session storage is the current tab's."""
    state: Any = await context.storage_state(indexed_db=True)
    if not _shows_web_page(tabs):
        return SignIn(state["cookies"], state["origins"])
    page = tabs.current.page.url.partition("?")[0]
    origin, items = await tabs.evaluate("[origin, { ...sessionStorage }]")
    return SignIn(state["cookies"], state["origins"], {origin: items} if items else {}, page)


async def read_local_storage(tabs: OpenTabs) -> tuple[str, dict[str, str]] | None:
    """The current page's origin and local storage, if it is a web page."""
    if not _shows_web_page(tabs):
        return None
    origin, items = await tabs.current.evaluate("[origin, { ...localStorage }]")
    return origin, items


def _shows_web_page(tabs: OpenTabs) -> bool:
    return bool(tabs.all) and tabs.current.page.url.startswith("http")
