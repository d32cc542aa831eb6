"""Reads and fills a cookie jar by a browser's rules, since its cookies pass to and from a browser context.

The standard library's rules differ: it renames `localhost`, and withholds Secure cookies from loopback.
As in Playwright, a domain with a leading dot covers its subdomains and any other is one host.
"""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.cookiejar import Cookie

import httpx

from probant_core._app.address import is_loopback

_LONGEST_LIFE = 400 * 24 * 3600


def cookies_for(jar: httpx.Cookies, url: httpx.URL) -> list[tuple[str, str]]:
    """The names and values to send, longest path first."""
    host, path = url.raw_host.decode("ascii"), _path(url)
    secure = url.scheme == "https" or is_loopback(host)
    chosen = [
        cookie
        for cookie in jar.jar
        if _covers(cookie.domain, host)
        and f"{path}/".startswith(cookie.path if cookie.path.endswith("/") else f"{cookie.path}/")
        and (secure or not cookie.secure)
        and not cookie.is_expired()
    ]
    return [(cookie.name, cookie.value or "") for cookie in sorted(chosen, key=lambda cookie: -len(cookie.path))]


def store(jar: httpx.Cookies, url: httpx.URL, set_cookie_headers: Iterable[str]) -> None:
    """Sets, replaces and removes cookies as a response asks."""
    for header in set_cookie_headers:
        if cookie := _parse(header, url):
            jar.jar.set_cookie(cookie)
            if cookie.is_expired():
                jar.jar.clear(cookie.domain, cookie.path, cookie.name)


def _parse(header: str, url: httpx.URL) -> Cookie | None:
    (name, equals, value), *rest = (part.partition("=") for part in header.split(";"))
    attributes = {key.strip().lower(): text.strip() for key, _, text in rest}
    domain = host = url.raw_host.decode("ascii")
    if named := attributes.get("domain", "").lstrip(".").lower():
        if "." in named and not host.replace(".", "").isdigit():
            domain = f".{named}"
        elif named != host:
            return None
    if not equals or not name.strip() or not _covers(domain, host):
        return None
    path = attributes.get("path", "")
    flags = {flag: attributes[flag.lower()] for flag in ("HttpOnly", "SameSite") if flag.lower() in attributes}
    expires = _expiry(attributes)
    return Cookie(
        version=0,
        name=name.strip(),
        value=value.strip(),
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=domain != host,
        domain_initial_dot=domain != host,
        path=path if path.startswith("/") else _path(url).rpartition("/")[0] or "/",
        path_specified=True,
        secure="secure" in attributes,
        expires=expires,
        discard=expires is None,
        comment=None,
        comment_url=None,
        rest=flags,
    )


def _expiry(attributes: dict[str, str]) -> int | None:
    now = int(time.time())
    if re.fullmatch(r"-?[0-9]{1,30}", age := attributes.get("max-age", "")):
        return now + min(max(int(age), 0), _LONGEST_LIFE)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(attributes.get("expires", ""))
        return min(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()), now + _LONGEST_LIFE)
    return None


def _covers(domain: str, host: str) -> bool:
    if domain.startswith("."):
        return f".{host}".endswith(domain)
    return domain.strip("[]") == host


def _path(url: httpx.URL) -> str:
    return url.raw_path.partition(b"?")[0].decode("ascii")
