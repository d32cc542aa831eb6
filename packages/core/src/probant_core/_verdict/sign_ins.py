"""Whether a sign-in that claims share may have ended."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from urllib.parse import urlsplit

_SIGNS_OUT = re.compile(r"(log|sign)[-_]?(out|off)|revoke|^DELETE .*/(sessions?|tokens?|auth)\b", re.IGNORECASE)
_CREDENTIAL = re.compile(r"sess|sid\b|token|auth|jwt|refresh|login|user|remember", re.IGNORECASE)
_FORGERY_GUARD = re.compile(r"[cx]srf", re.IGNORECASE)
_SIGN_IN_PAGE = re.compile(r"(log|sign)[-_]?in|auth|sso|session", re.IGNORECASE)

Door = tuple[int, str]
"""How a page was answered: its status, and where a redirect leads."""


class Doubt(IntEnum):
    """What a claim's doings suggest about the sign-in that it began with."""

    NONE = 0
    TOUCHED = 1
    """A value changed or went, but not one that looks like a credential."""
    ROTATED = 2
    ENDED = 3


def signs_out(request: str) -> bool:
    """Whether a request, as `METHOD /path`, looks like the end of a session."""
    return _SIGNS_OUT.search(request) is not None


def doubt_after(before: Mapping[str, str], after: Mapping[str, str], requests: Iterable[str]) -> Doubt:
    """`before` and `after` are cookies and stored values, by name."""
    changed = [name for name, value in before.items() if after.get(name) != value]
    credentials = [name for name in changed if _CREDENTIAL.search(name) and not _FORGERY_GUARD.search(name)]
    if any(map(signs_out, requests)) or any(not after.get(name) for name in credentials):
        return Doubt.ENDED
    return Doubt.ROTATED if credentials else Doubt.TOUCHED if changed else Doubt.NONE


def is_let_in(member: Door, stranger: Door) -> bool | None:
    """Whether the app takes the holder of a sign-in for more than a stranger. None if this page cannot tell."""
    status, location = stranger
    if not (status in (401, 403) or (300 <= status < 400 and _SIGN_IN_PAGE.search(location.partition("?")[0]))):
        return None
    if member[0] == 403 == status:
        return None  # It may be closed to this user too.
    return (member[0], urlsplit(member[1]).path) != (status, urlsplit(location).path)


def must_sign_in_again(doubt: Doubt, let_in: bool | None, *, seeds: bool) -> bool:
    """The app's own word outranks a guess. Steps that also put data in place are not repeated on a weak one."""
    if let_in is not None:
        return not let_in
    return doubt is Doubt.ENDED or (doubt is Doubt.ROTATED and not seeds)
