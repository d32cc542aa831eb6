"""What signing in leaves behind."""

import json
from dataclasses import dataclass, field
from typing import Any

Cookie = dict[str, Any]
"""As Playwright has it: name, value, domain, path, expires, httpOnly, secure and sameSite."""


@dataclass(frozen=True)
class SignIn:
    """Cookies, local storage and IndexedDB as Playwright saves them, and session storage by origin."""

    cookies: list[Cookie] = field(default_factory=list)
    origins: list[dict[str, Any]] = field(default_factory=list)
    session: dict[str, dict[str, str]] = field(default_factory=dict)

    def for_playwright(self) -> dict[str, Any] | None:
        """A storage state, unless there is nothing to restore."""
        return {"cookies": self.cookies, "origins": self.origins} if self.cookies or self.origins else None

    def session_script(self) -> str | None:
        """Restores session storage, which Playwright does not. It is for a tab's first visit only."""
        if not self.session:
            return None
        items = f"Object.entries({json.dumps(self.session)}[origin] ?? {{}})"
        return f"for (const [key, value] of {items}) sessionStorage[key] ??= value"
