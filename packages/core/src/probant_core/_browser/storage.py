"""Moves a sign-in (cookies, local storage, IndexedDB and session storage) into and out of a browser context."""

import json
from typing import Any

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
