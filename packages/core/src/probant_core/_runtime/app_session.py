"""The app session, which owns what is costly to start: the app, the browser and the sign-ins."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from probant_core._app.config import AppConfig
from probant_core._app.target import Target, open_target
from probant_core._errors import BlockedError
from probant_core._redaction import Redactor
from probant_core._runtime.browser_provider import BrowserProvider
from probant_core._runtime.setup_cache import SetupCache
from probant_core._schema.manifest import Blocker
from probant_core._verdict.outcome import as_blocker


@dataclass(frozen=True, kw_only=True)
class AppSession:
    """An app that is open for checks. A run opens one and closes it, unless its caller keeps one for many runs."""

    config: AppConfig
    target: Target
    blocker: Blocker | None
    """Why the app could not be started or reached. Checks that do not need it can still run."""
    browser: BrowserProvider
    setups: SetupCache
    redactor: Redactor
    """It is the session's, since a sign-in's cookies are still secrets in later runs."""


@asynccontextmanager
async def open_app_session(
    config: AppConfig,
    browser: BrowserProvider,
    redactor: Redactor,
    *,
    log_file: Path,
    expected_commit: str | None,
    notify: Callable[[str], None],
) -> AsyncIterator[AppSession]:
    """Starts or reaches the app. On leaving, all that it started has ended and `log_file` is whole."""
    async with AsyncExitStack() as stack:
        blocker = None
        try:
            target = await stack.enter_async_context(open_target(config, log_file, expected_commit, notify))
        except BlockedError as error:
            blocker = as_blocker(error)
            no_app = replace(config, address=None)
            target = await stack.enter_async_context(open_target(no_app, log_file, None, notify))
        setups = SetupCache()
        stack.push_async_callback(setups.close)
        yield AppSession(
            config=config, target=target, blocker=blocker, browser=browser, setups=setups, redactor=redactor
        )
