"""Every use of private names of Playwright for Python and its pytest plugin. See ADR 9; a canary test tries each."""

from playwright.sync_api import Browser

ARTIFACTS_FIXTURE = "_pw_artifacts_folder"
"""The fixture in which pytest-playwright makes its temporary folder."""


def driver_has_ended(browser: Browser) -> bool:
    """Whether the Playwright driver behind a browser has gone. `is_connected()` does not notice that."""
    connection = getattr(browser._impl_obj, "_connection", None)
    return bool(getattr(connection, "_closed_error", None))
