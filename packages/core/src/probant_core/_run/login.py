"""`probant login`: a person signs in, in a window, and what that leaves is saved."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from probant_core._claims.saved_sign_ins import login_file, refuse_inside, write_login
from probant_core._config.run_config import RunConfig, app_inputs
from probant_core._errors import BlockedError, UsageError
from probant_core._evidence import Spool
from probant_core._schema.options import RunOptions
from probant_core._verdict.mismatch import StepFailedError


async def login(
    options: RunOptions, user: str | None = None, *, done: asyncio.Event, notify: Callable[[str], None]
) -> Path:
    """Opens the app, starting it if need be. Once the window is closed or `done` is set, saves the sign-in.

    Returns the file, which is outside the project and which only its owner can read.
    """
    config = app_inputs(options)
    if user is not None and user not in config.plan.users:
        raise UsageError(f"The plan has no user {user}. Add `users: {{ {user}: {{ state: login }} }}` to it first.")
    file = login_file(config.plan.root, user)
    refuse_inside(file, config.plan.root)
    try:
        async with AsyncExitStack() as stack:
            await _sign_in(config, file, done, notify, stack)
    except (BlockedError, StepFailedError) as error:
        raise UsageError(config.redactor.text(f"{error}\n{getattr(error, 'log', '')}".strip())) from None
    return file


async def _sign_in(
    config: RunConfig, file: Path, done: asyncio.Event, notify: Callable[[str], None], stack: AsyncExitStack
) -> None:
    from probant_core._app.http import Client
    from probant_core._app.target import TargetSpec, open_target
    from probant_core._browser.chromium.launch import Launcher
    from probant_core._browser.login_window import open_login_window

    plan, address = config.plan, config.address
    assert address is not None
    if config.start:
        # An app that someone else runs is not asked first: its access wall may be the very thing to sign in to.
        log = stack.enter_context(Spool()).reserve(None, "app.log", "log")[0]
        spec = TargetSpec(address=address, cwd=plan.root, log_path=log, start=config.start, env=config.environment)
        client = Client(address, config.headers, insecure=bool(plan.browser.ignore_https_errors))
        spec = replace(spec, start_timeout=plan.start_timeout, reuse_server=True)
        await stack.enter_async_context(open_target(spec, await stack.enter_async_context(client), notify=notify))
    launcher = Launcher()
    stack.push_async_callback(launcher.close)
    chromium = await launcher.get(headed=True, notify=notify)
    notify("Sign in in the window, and then close it or press Enter here.")
    headers = {**address.auth_headers, **config.headers}
    sign_in = await open_login_window(
        chromium, address.with_query(address.join("")), address.origin, headers, plan.browser, done
    )
    if not (sign_in.cookies or sign_in.origins or sign_in.session):
        raise UsageError("The window left no cookie and nothing in storage, so nothing was saved. Sign in first.")
    write_login(file, sign_in, address.origin)
