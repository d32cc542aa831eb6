"""Whether a sign-in that claims share may have ended."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from urllib.parse import urlsplit

_SIGNS_OUT = re.compile(r"(log|sign)[-_]?(out|off)|revoke|^DELETE .*/(sessions?|tokens?|auth)\b", re.IGNORECASE)
_CREDENTIAL = re.compile(r"sess|sid\b|token|auth|jwt|refresh|login|user|rewith_cookies", re.IGNORECASE)
_FORGERY_GUARD = re.compile(r"[cx]srf", re.IGNORECASE)
_SIGN_IN_PAGE = re.compile(r"(log|sign)[-_]?in|auth|sso|session", re.IGNORECASE)

PageAnswer = tuple[int, str]
"""How a page was answered: its status, and where a redirect leads."""


class SignInChange(IntEnum):
    """What a claim seems to have done to the sign-in that it began with."""

    NONE = 0
    TOUCHED = 1
    """A value changed or went, but not one that looks like a credential."""
    ROTATED = 2
    ENDED = 3


def signs_out(request: str) -> bool:
    """Whether a request, as `METHOD /path`, looks like the end of a session."""
    return _SIGNS_OUT.search(request) is not None


def sign_in_change(before: Mapping[str, str], after: Mapping[str, str], requests: Iterable[str]) -> SignInChange:
    """Compares the cookies and stored values, by name, from before and after a claim that made these requests."""
    changed = [name for name, value in before.items() if after.get(name) != value]
    credentials = [name for name in changed if _CREDENTIAL.search(name) and not _FORGERY_GUARD.search(name)]
    if any(map(signs_out, requests)) or any(not after.get(name) for name in credentials):
        return SignInChange.ENDED
    if credentials:
        return SignInChange.ROTATED
    return SignInChange.TOUCHED if changed else SignInChange.NONE


def is_signed_in(with_cookies: PageAnswer, anonymous: PageAnswer) -> bool | None:
    """Whether a sign-in opens a page that is closed without one. None if this page cannot tell."""
    status, location = anonymous
    if not (status in (401, 403) or (300 <= status < 400 and _SIGN_IN_PAGE.search(location.partition("?")[0]))):
        return None
    if with_cookies[0] == 403 == status:
        return None  # It may be closed to this user too.
    return (with_cookies[0], urlsplit(with_cookies[1]).path) != (status, urlsplit(location).path)


def must_sign_in_again(change: SignInChange, signed_in: bool | None, *, adds_data: bool) -> bool:
    """Whether to repeat the sign-in steps. The app's answer outranks a guess, and a weak guess adds no data twice."""
    if signed_in is not None:
        return not signed_in
    return change is SignInChange.ENDED or (change is SignInChange.ROTATED and not adds_data)
