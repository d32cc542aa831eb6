"""What a context starts with: its settings, and what signing in has left behind."""

import json
from dataclasses import dataclass, field
from typing import Any

from probant_core._schema.browser import BrowserSettings

Cookie = dict[str, Any]
"""As Playwright has it: name, value, domain, path, expires, httpOnly, secure and sameSite."""


@dataclass(frozen=True)
class SignIn:
    """Cookies, local storage and IndexedDB as Playwright saves them, and session storage by origin."""

    cookies: list[Cookie] = field(default_factory=list)
    origins: list[dict[str, Any]] = field(default_factory=list)
    session: dict[str, dict[str, str]] = field(default_factory=dict)
    page: str | None = None
    """Where signing in ended."""

    def for_playwright(self) -> dict[str, Any] | None:
        """A storage state, unless there is nothing to restore."""
        return {"cookies": self.cookies, "origins": self.origins} if self.cookies or self.origins else None

    def session_script(self) -> str | None:
        """Restores session storage, which Playwright does not. It is for a tab's first visit only."""
        if not self.session:
            return None
        items = f"Object.entries({json.dumps(self.session)}[origin] ?? {{}})"
        return f"for (const [key, value] of {items}) sessionStorage[key] ??= value"


def context_options(settings: BrowserSettings) -> dict[str, Any]:
    """The settings, for Playwright's `new_context`."""
    return {
        "locale": settings.locale,
        "timezone_id": settings.timezone,
        "color_scheme": settings.color_scheme,
        "ignore_https_errors": settings.ignore_https_errors,
        # Any browser with a window lets a page write to the clipboard without asking.
        "permissions": list(dict.fromkeys(["clipboard-write", *(settings.permissions or ())])),
    }
