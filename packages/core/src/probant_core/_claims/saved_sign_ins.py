"""Reads and writes saved sign-ins: those of `probant login`, and storage states that a plan names."""

import errno
import hashlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from probant_core._app.config import AppConfig
from probant_core._errors import BlockedError, UsageError
from probant_core._git import repository_root
from probant_core._plan import State, parse_state
from probant_core._plan.state import MAX_STATE_MEGABYTES, OWN_KEY
from probant_core._redaction import Redactor
from probant_core._schema.bounded import read_json_text
from probant_core._schema.sign_in import UNTIL_CLOSED, SignIn, is_expired

_VERSION = 1


def login_file(root: Path, user: str | None) -> Path:
    """Where `probant login` keeps a project's sign-in: in the person's own data folder."""
    import platformdirs

    chosen = os.environ.get("PROBANT_HOME")
    home = Path(os.path.expanduser(chosen)) if chosen else platformdirs.user_data_path("probant", appauthor=False)  # noqa: PTH111
    project = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    name = f"user-{user.lower()}.json" if user else "_plan.json"  # Windows has no file called con.json.
    return home.resolve() / "sign-ins" / project / name


def refuse_inside_project(file: Path, root: Path) -> None:
    """Raises `UsageError` if the file could be committed. A home folder that is a repository is no project's."""
    top = repository_root(root) or root.resolve()
    if file.is_relative_to(root.resolve() if top == Path.home().resolve() else top):
        raise UsageError(
            f"The sign-in would be saved in {file.parent}, within the project. Set PROBANT_HOME elsewhere."
        )


def write_login(file: Path, sign_in: SignIn, origin: str) -> None:
    """Writes a Playwright storage state that only its owner can read."""
    own = {"version": _VERSION, "origin": origin, "page": sign_in.page, "session": sign_in.session}
    try:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        descriptor, draft = tempfile.mkstemp(dir=file.parent)
        with os.fdopen(descriptor, "w", encoding="utf-8") as out:
            json.dump({"cookies": sign_in.cookies, "origins": sign_in.origins, OWN_KEY: own}, out)
        Path(draft).replace(file)
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}. Fix that, or set PROBANT_HOME.") from None


def read_saved_sign_in(state: State, user: str | None, root: Path, app: AppConfig, redactor: Redactor) -> SignIn:
    """The sign-in, with its values made secrets. Raises `BlockedError` if it is missing, damaged or has run out."""
    text = _text_of(state, user, root, app.environment)
    try:
        stored = parse_state(text)
    except ValueError as error:
        raise unusable_sign_in(state, user, "bad_state", f"is not a Playwright storage state ({error})") from None
    own = json.loads(text).get(OWN_KEY) or {}
    if isinstance(version := own.get("version"), int) and version > _VERSION:
        reason = f"The saved sign-in ({state.source}) is in format {version}, and this probant reads {_VERSION}."
        raise BlockedError("bad_state", reason, "Upgrade probant, or run `probant login` again.")
    cookies = list(map(_with_defaults, stored["cookies"]))
    for value in _strings_in([[cookie["value"] for cookie in cookies], _stored_values(stored), own.get("session")]):
        redactor.add_cookie(value)
    live = [cookie for cookie in cookies if not is_expired(cookie)]
    if cookies and not live and not stored["origins"]:
        raise unusable_sign_in(state, user, "state_expired", "has expired")
    sign_in = SignIn(live, stored["origins"], own.get("session") or {}, own.get("page"))
    return _on_new_port(sign_in, own.get("origin"), app.origin)


def unusable_sign_in(state: State, user: str | None, cause: str, problem: str) -> BlockedError:
    """The error for a sign-in that is of no use, with the command that makes a new one."""
    command = " ".join(filter(None, ["probant login", user]))
    if state.is_login:
        return BlockedError(cause, f"The saved sign-in ({state.source}) {problem}.", f"Run `{command}`.")
    remedy = f"Run `{command}`, and put the file that it saves, or its text, in {state.given}."
    return BlockedError(cause, f"The sign-in in {state.given} ({state.source}) {problem}.", remedy)


def _text_of(state: State, user: str | None, root: Path, environment: Mapping[str, str]) -> str:
    given = (environment.get(state.variable, "") if state.variable else state.given).strip().removeprefix("\ufeff")
    if given.startswith("{"):
        return given
    try:
        if given:
            file = login_file(root, user) if state.is_login else root / Path(given).expanduser()
            return read_json_text(file, MAX_STATE_MEGABYTES)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
            raise unusable_sign_in(state, user, "bad_state", f"cannot be read: {error.strerror}") from None
    except RuntimeError:  # No such user's home.
        pass
    raise unusable_sign_in(state, user, "no_state", "is missing")


def _with_defaults(cookie: dict[str, Any]) -> dict[str, Any]:
    """The cookie with every field. Playwright also takes one that has only a name, a value and a URL."""
    place = {"domain": urlsplit(cookie.pop("url", "")).hostname, "path": "/"}
    return place | {"expires": UNTIL_CLOSED, "httpOnly": False, "secure": False, "sameSite": "Lax"} | cookie


def _stored_values(stored: dict[str, Any]) -> list[Any]:
    origins = stored["origins"]
    return [[[item["value"] for item in each.get("localStorage", [])], each.get("indexedDB")] for each in origins]


def _strings_in(value: Any) -> Iterator[str]:
    """Every string in a value, also within JSON text, where apps often keep a token."""
    if isinstance(value, str):
        yield value
        with suppress(ValueError, RecursionError):
            yield from _strings_in(json.loads(value) if value.startswith(("{", "[", '"')) else None)
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)


def _on_new_port(sign_in: SignIn, old: str | None, new: str | None) -> SignIn:
    """The sign-in for an app that now has another port. Cookies ignore the port, but storage does not."""
    if not old or not new or old.rpartition(":")[0] != new.rpartition(":")[0] or old.count(":") < 2:
        return sign_in
    return replace(
        sign_in,
        origins=[each | {"origin": new} if each["origin"] == old else each for each in sign_in.origins],
        session={new if origin == old else origin: items for origin, items in sign_in.session.items()},
        page=sign_in.page and sign_in.page.replace(old, new, 1),
    )
