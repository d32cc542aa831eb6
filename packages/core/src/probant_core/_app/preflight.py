"""Requests the base URL to learn whether the app is there, and which build it is."""

import time
from dataclasses import dataclass

import httpx

from probant_core._app.address import Address
from probant_core._app.build import PAGE_LIMIT, ReportedCommit, reported_commit
from probant_core._app.cookies import CookieJar
from probant_core._app.http import Client, NoAnswer, Reply
from probant_core._app.interstitials import find_interstitial
from probant_core._app.redirects import MAX_REDIRECTS, REDIRECTS
from probant_core._errors import BlockedError

# Hosts choose between a login page and JSON by this header, and apps between a page and a 404.
_AS_A_BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
_BODY_TIMEOUT = 3.0


@dataclass(frozen=True)
class PreflightResult:
    """What one preflight found. With no blocker, the app answered."""

    blocker: BlockedError | None = None
    reported: ReportedCommit | None = None


async def preflight(client: Client, address: Address, timeout: float) -> PreflightResult:
    """Requests the base URL, and checks each hop for a host's page. A redirect to another origin is not followed."""
    deadline = time.monotonic() + timeout
    url: str | None = address.with_query(address.join(""))
    jar = CookieJar()
    replies: list[Reply] = []
    while url and len(replies) <= MAX_REDIRECTS:
        try:
            reply = await client.send(
                "GET",
                url,
                headers=_AS_A_BROWSER,
                cookies=jar,
                follow=(),
                timeout=max(round(deadline - time.monotonic(), 1), 0.1),
                body_limit=PAGE_LIMIT,
                body_timeout=_BODY_TIMEOUT,
            )
        except NoAnswer as error:
            remedy = "Check the URL, and start the app or give the plan a `start:` command."
            return PreflightResult(BlockedError("unreachable", f"{address.base} did not answer: {error}.", remedy))
        if page := find_interstitial(reply):
            reason = f"{address.base} answered {reply.status}, which is {page.what}."
            return PreflightResult(BlockedError(page.cause, reason, page.remedy))
        replies.append(reply)
        url = _next_hop(reply, address)
    return PreflightResult(reported=reported_commit(replies))


def poll_interval(waited: float, longest: float) -> float:
    """The pause between tries. It starts short, so that a quick app is seen at once, and grows with the wait."""
    return min(max(waited / 40, longest / 25), longest)


def _next_hop(reply: Reply, address: Address) -> str | None:
    if reply.status not in REDIRECTS or "location" not in reply.headers:
        return None
    try:
        url = str(httpx.URL(reply.url).join(reply.headers.get_list("location")[0]))
    except (httpx.InvalidURL, ValueError):
        return None
    return url if address.owns(url) else None
