"""How a `goto`, `reload` or `back` ends (rule 10)."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from playwright import async_api as pw

from probant_core._browser.errors import plain_error
from probant_core._verdict.mismatch import StepFailedError

if TYPE_CHECKING:
    from probant_core._browser.user_session import UserSession

# A download, an error status with no body, and a page that at once leads on are all answers.
_ANSWERED = re.compile("Download is starting|ERR_HTTP_RESPONSE_CODE_FAILURE|interrupted by another navigation")
_STAY_HERE = (204, 205)


async def navigate(session: UserSession, move: Callable[..., Awaitable[object]], timeout: float) -> None:
    """Makes one of Playwright's navigations, and returns when its document is ready."""
    session.recorder.traffic.loaded()
    try:
        await move(wait_until="domcontentloaded", timeout=timeout * 1000)
    except pw.TimeoutError:
        waiting = [
            r.url for r in session.recorder.traffic.in_flight() if r.kind in ("document", "script", "stylesheet")
        ]
        near = tuple(f"still waiting for {url}" for url in waiting[:3])
        raise StepFailedError.saying(f"the page was not ready within {timeout:g} s", near=near) from None
    except pw.Error as error:
        stays = any(
            request.kind == "document" and request.status in _STAY_HERE for request in session.requests_since_action()
        )
        if not (stays or _ANSWERED.search(error.message)):
            raise StepFailedError.saying(f"the page did not open: {plain_error(error)}") from None
    await session.wait_for_navigation()
