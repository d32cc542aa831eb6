"""A client for GitHub's API, with paging, rate limits, and a token that goes to one origin only."""

import asyncio
import json
import os
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from typing import Any, Final

import httpx

from probant_core._app.address import is_loopback
from probant_core._app.reply import NoAnswer
from probant_core._app.transports import describe_failure, send_once
from probant_core._errors import ProbantError, UsageError
from probant_core._render.escape import clip
from probant_core._version import __version__

_TIMEOUT: Final = 30
_MAX_TOTAL_WAIT: Final = 180
"""Seconds, over all the requests of one command."""
_MAX_TRIES: Final = 6
_REMEDIES: Final = {
    401: "The token is wrong or has expired.",
    403: "Commenting needs a token with `pull-requests: write`.",
    404: "Check the repository and the pull request, and that the token may see them.",
}


class GitHubError(ProbantError):
    """GitHub refused a request, or gave no usable answer."""


class UnavailableError(GitHubError):
    """No answer, or a 5xx. The request may have taken effect all the same."""


class RefusedError(GitHubError):
    """A 4xx that is not a rate limit."""


class ReadOnlyError(RefusedError):
    """The token may not write, as that of a fork's pull request may not."""


def rate_limit_delay(status: int, headers: Mapping[str, str], message: str, *, tries: int, now: float) -> float | None:
    """The seconds that a rate limit asks for, or None if the reply is not one. `tries` counts from 1."""
    if status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(int(reset) - now, 1)
    return 60 * tries if status == 429 or "rate limit" in message.lower() else None


class GitHubClient:
    """Calls the API that the environment names, about one repository. Raises `UsageError` for a bad URL or token."""

    def __init__(self, repository: str, notify: Callable[[str], None]) -> None:
        self._token = _read_token()
        self._rest = (os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        self._origin = _checked_origin(self._rest)
        self._repository = f"{self._rest}/repos/{repository}"
        # On Enterprise Server, REST is at /api/v3 and GraphQL at /api/graphql.
        self._graphql = os.environ.get("GITHUB_GRAPHQL_URL") or f"{self._rest.removesuffix('/v3')}/graphql"
        self._notify = notify
        self._waited = 0.0

    def without_token(self, text: str) -> str:
        """Masks the token in a text. A very short one is no real token, and may be an ordinary word."""
        return text.replace(self._token, "***") if len(self._token) >= 12 else text

    async def call(self, method: str, path: str, body: object = None) -> Any:
        """Calls a path below the repository's, and returns its JSON."""
        return _json(await self._request(method, f"{self._repository}/{path}", body))

    async def items(self, path: str) -> AsyncIterator[Any]:
        """Every item of a list, over any number of pages."""
        url, seen = f"{self._repository}/{path}?per_page=100", set[str]()
        while url not in seen:
            seen.add(url)
            response = await self._request("GET", url)
            for item in _json(response):
                yield item
            if not (following := response.links.get("next")):
                return
            url = _resolve_link(url, following["url"])
        raise GitHubError(f"The pages of {path} lead in a circle. Check GITHUB_API_URL.")

    async def login(self) -> str:
        """The login of the token's owner. Only GraphQL gives it to a workflow or an App."""
        with suppress(RefusedError, LookupError, TypeError):
            response = await self._request("POST", self._graphql, {"query": "{ viewer { login } }"})
            return str(_json(response)["data"]["viewer"]["login"])
        try:
            return str(_json(await self._request("GET", f"{self._rest}/user"))["login"])
        except RefusedError:
            raise GitHubError(
                "GitHub does not say whose token this is, so its comment cannot be told from another author's. "
                "Check GITHUB_GRAPHQL_URL."
            ) from None

    async def _request(self, method: str, url: str, body: object = None) -> httpx.Response:
        for tries in range(1, _MAX_TRIES + 1):
            response = await self._send(method, url, body)
            if response.is_success:
                return response
            status = response.status_code
            message = clip(self.without_token(_error_message(response)), 300)
            detail = f" ({message})" if message else ""
            failure = f"GitHub answered {status} to {method} {httpx.URL(url).path}{detail}."
            delay = rate_limit_delay(status, response.headers, message, tries=tries, now=time.time())
            if response.has_redirect_location:  # As for a repository that was renamed.
                url = _resolve_link(url, response.headers["location"])
            elif delay is not None:
                await self._wait(delay)
            elif status >= 500:
                raise UnavailableError(f"{failure} Try again later.")
            else:
                refusal = ReadOnlyError if status == 403 and "not accessible" in message else RefusedError
                raise refusal(f"{failure} {_REMEDIES.get(status, '')}".rstrip())
        raise GitHubError(f"{failure} That was try {_MAX_TRIES}; try again later.")

    async def _wait(self, seconds: float) -> None:
        self._waited += seconds
        if self._waited > _MAX_TOTAL_WAIT:
            raise GitHubError(f"GitHub's rate limit holds for another {seconds:,.0f} s. Try again after that.")
        self._notify(f"Waiting {seconds:.0f} s for GitHub's rate limit.")
        await asyncio.sleep(seconds)

    async def _send(self, method: str, url: str, body: object) -> httpx.Response:
        if _origin(url) != self._origin:
            raise GitHubError(
                f"A link or redirect leads away from {self._origin}, and the token goes nowhere else. "
                "Check GITHUB_API_URL and GITHUB_GRAPHQL_URL."
            )
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": f"probant/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        content = None if body is None else json.dumps(body).encode()
        try:
            async with asyncio.timeout(_TIMEOUT):
                response = await send_once(method, httpx.URL(url), httpx.Headers(headers), content)
                await response.aread()
                return response
        except TimeoutError:
            cause = f"it was silent for {_TIMEOUT} s"
        except NoAnswer as error:
            cause = str(error)
        except (httpx.HTTPError, OSError) as error:
            cause = describe_failure(error)
        raise UnavailableError(f"{self._origin} gave no answer: {cause}. Check GITHUB_API_URL, or try again later.")


def _read_token() -> str:
    for name in ("GITHUB_TOKEN", "GH_TOKEN"):
        if token := os.environ.get(name, "").strip():
            if not re.fullmatch(r"[!-~]+", token):
                raise UsageError(f"{name} has a space or an odd character in it. Set it to the token alone.")
            return token
    raise UsageError("There is no token. Set GITHUB_TOKEN or GH_TOKEN; in a workflow, to ${{ github.token }}.")


def _origin(url: str) -> str | None:
    try:
        parsed = httpx.URL(url)
        return f"{parsed.scheme}://{parsed.netloc.decode('ascii')}" if parsed.host else None
    except (httpx.InvalidURL, ValueError):
        return None


def _checked_origin(url: str) -> str:
    if origin := _origin(url):
        parsed = httpx.URL(origin)
        if parsed.scheme == "https" or (parsed.scheme == "http" and is_loopback(parsed.host)):
            return origin
    raise UsageError("GITHUB_API_URL is not an https address. Write it like https://HOST/api/v3, or unset it.")


def _resolve_link(url: str, link: str) -> str:
    try:
        return str(httpx.URL(url).join(link))
    except (httpx.InvalidURL, ValueError):
        raise GitHubError("GitHub's answer has a link that is not an address. Check GITHUB_API_URL.") from None


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise GitHubError("The answer is not JSON. Check that GITHUB_API_URL is the API, not the site.") from None


def _error_message(response: httpx.Response) -> str:
    try:
        body = response.json()
        details = [each.get("message", "") if isinstance(each, dict) else each for each in body.get("errors", ())]
        return ": ".join(filter(None, [body["message"], *details]))
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
