"""The HTTP client of the preflight and of `http` steps. Redirects are followed here, so that no header strays."""

import asyncio
import ssl
import zlib
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Self

import httpx

from probant_core._app.address import Address
from probant_core._app.body import read_body
from probant_core._app.cookies import CookieJar
from probant_core._app.redirects import MAX_REDIRECTS, REDIRECTS, follow_redirect
from probant_core._app.reply import Hop, NoAnswer, Reply
from probant_core._app.transports import Transports, describe_failure
from probant_core._errors import UsageError

__all__ = ["BODY_LIMIT", "Client", "Hop", "NoAnswer", "Reply"]

BODY_LIMIT = 10_000_000

_DEFAULT_HEADERS = {"User-Agent": "probant", "Accept": "*/*", "Accept-Encoding": "gzip, deflate"}


@dataclass(frozen=True)
class _Request:
    """One hop. Its headers are the caller's own, by their names as given."""

    method: str
    url: httpx.URL
    headers: Mapping[str, str]
    content: bytes | None

    def redirected(self, status: int, location: str) -> "_Request":
        """The next hop, as a browser would make it."""
        url = _parse(location, base=self.url)
        same_origin = _address(url).origin == _address(self.url).origin
        method, headers, keeps_body = follow_redirect(status, self.method, self.headers, same_origin=same_origin)
        return _Request(method, url, headers, self.content if keeps_body else None)


class Client:
    """Sends requests for one run. The target's headers, and the password in its URL, go to its origin alone."""

    def __init__(self, address: Address | None, target_headers: Mapping[str, str], *, insecure: bool = False) -> None:
        self._address = address
        self._target_headers = dict(target_headers)
        self._transports = Transports(insecure=insecure)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transports.close()

    async def send(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        cookies: CookieJar,
        follow: Container[int] = REDIRECTS,
        timeout: float,
        body_limit: int = BODY_LIMIT,
        body_timeout: float | None = None,
    ) -> Reply:
        """Sends a request and follows the redirects whose status is in `follow`, all within `timeout` seconds.

        A body that outlasts a limit is cut. Raises NoAnswer if there is no reply to return.
        """
        clock = asyncio.get_running_loop().time
        deadline = clock() + timeout
        request = _Request(method.upper(), _parse(url), headers or {}, content)
        hops: list[Hop] = []
        try:
            while len(hops) <= MAX_REDIRECTS:
                async with asyncio.timeout_at(deadline):
                    response = await self._open(request, cookies)
                status, shown = response.status_code, str(request.url.copy_with(userinfo=b""))
                try:
                    if status not in REDIRECTS or status not in follow or "location" not in response.headers:
                        last_byte = deadline if body_timeout is None else min(deadline, clock() + body_timeout)
                        body, cut = await read_body(response, limit=body_limit, deadline=last_byte)
                        return Reply(status, response.reason_phrase, shown, response.headers, body, cut, tuple(hops))
                finally:
                    await response.aclose()
                hops.append(Hop(status, shown, response.headers))
                request = request.redirected(status, response.headers.get_list("location")[0])
        except TimeoutError:
            raise NoAnswer(f"no reply came within {timeout:g} s") from None
        except zlib.error:
            raise NoAnswer("the reply's body is not compressed in the way that its Content-Encoding says") from None
        except (httpx.TransportError, ssl.SSLError) as error:
            raise NoAnswer(describe_failure(error)) from None
        raise NoAnswer(f"it was still being redirected after {MAX_REDIRECTS} hops")

    async def _open(self, request: _Request, jar: CookieJar) -> httpx.Response:
        headers = self._headers_for(request, jar)
        response = await self._transports.send(request.method, request.url, headers, request.content)
        jar.store(request.url, response.headers.get_list("set-cookie"))
        return response

    def _headers_for(self, request: _Request, jar: CookieJar) -> httpx.Headers:
        here = _address(request.url)
        layers: list[Mapping[str, str]] = [_DEFAULT_HEADERS]
        if self._address and here.origin == self._address.origin:
            layers += [self._address.auth_headers, self._target_headers]
        layers += [here.auth_headers, request.headers]
        merged = {name.lower(): (name, value.strip()) for layer in layers for name, value in layer.items()}
        merged.pop("content-length", None)  # It is worked out from the body.
        # A cookie that is given as a header overrides the jar's of that name, and no other.
        given = [pair.strip() for layer in reversed(layers) for pair in _cookie_header(layer).split(";") if pair]
        taken = {pair.partition("=")[0] for pair in given}
        kept = [f"{name}={value}" for name, value in jar.values_for(request.url) if name not in taken]
        if given or kept:
            merged["cookie"] = ("Cookie", "; ".join([*given, *kept]))
        return httpx.Headers([(_bytes(name), _bytes(value)) for name, value in merged.values()])


def _cookie_header(headers: Mapping[str, str]) -> str:
    return next((value.strip() for name, value in headers.items() if name.lower() == "cookie"), "")


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _parse(text: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(text) if base else httpx.URL(text)
        _address(url)
    except (httpx.InvalidURL, UsageError, ValueError):
        what = "it redirected to something that" if base else "the URL"
        raise NoAnswer(f"{what} is not a valid http or https address") from None
    return url


def _address(url: httpx.URL) -> Address:
    return Address.parse(str(url))
