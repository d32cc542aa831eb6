"""The cookie jar of the HTTP client. It follows a browser's rules, since its cookies pass to and from a browser.

The standard library's rules differ: it renames `localhost`, and withholds Secure cookies from loopback.
As in Playwright, a domain with a leading dot covers its subdomains and any other is one host.
"""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

import httpx

from probant_core._app.address import is_loopback
from probant_core._schema.sign_in import UNTIL_CLOSED, Cookie, is_expired

_LONGEST_LIFE = 400 * 24 * 3600
_LONG_AGO = 1


class CookieJar:
    """The cookies to send with requests, which responses then update."""

    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies = {_key(cookie): cookie for cookie in cookies}
        self.received: list[Cookie] = []
        """What responses have set, in order. A cookie that was removed has expired."""

    @property
    def cookies(self) -> list[Cookie]:
        """The cookies that have not expired."""
        return [cookie for cookie in self._cookies.values() if not is_expired(cookie)]

    def values_for(self, url: httpx.URL) -> list[tuple[str, str]]:
        """The names and values to send to a URL, longest path first."""
        chosen = [cookie for cookie in self.cookies if _is_sent_to(cookie, url)]
        chosen.sort(key=lambda cookie: -len(cookie["path"]))
        return [(cookie["name"], cookie["value"]) for cookie in chosen]

    def store(self, url: httpx.URL, set_cookie_headers: Iterable[str]) -> None:
        """Sets, replaces and removes cookies as a response asks."""
        for header in set_cookie_headers:
            if cookie := _parse(header, url):
                self._cookies[_key(cookie)] = cookie
                self.received.append(cookie)


def _key(cookie: Cookie) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


def _is_sent_to(cookie: Cookie, url: httpx.URL) -> bool:
    host = url.raw_host.decode("ascii")
    if cookie["secure"] and url.scheme != "https" and not is_loopback(host):
        return False
    folder = cookie["path"].removesuffix("/")
    return _covers(cookie["domain"], host) and f"{_path(url)}/".startswith(f"{folder}/")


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
    secure = "secure" in attributes
    same_site = attributes.get("samesite", "").capitalize()
    return {
        "name": name.strip(),
        "value": value.strip(),
        "domain": domain,
        "path": path if path.startswith("/") else _path(url).rpartition("/")[0] or "/",
        "expires": _expiry(attributes),
        "httpOnly": "httponly" in attributes,
        "secure": secure,
        "sameSite": same_site if same_site == "Strict" or (same_site == "None" and secure) else "Lax",
    }


def _expiry(attributes: dict[str, str]) -> int:
    now = int(time.time())
    moment = None
    if re.fullmatch(r"-?[0-9]{1,30}", age := attributes.get("max-age", "")):
        moment = now + int(age)
    else:
        with suppress(ValueError, OverflowError):
            date = parsedate_to_datetime(attributes.get("expires", ""))
            moment = int(date.replace(tzinfo=date.tzinfo or UTC).timestamp())
    if moment is None:
        return UNTIL_CLOSED
    return _LONG_AGO if moment <= now else min(moment, now + _LONGEST_LIFE)


def _covers(domain: str, host: str) -> bool:
    if domain.startswith("."):
        return f".{host}".endswith(domain)
    return domain.strip("[]") == host


def _path(url: httpx.URL) -> str:
    return url.raw_path.partition(b"?")[0].decode("ascii")
