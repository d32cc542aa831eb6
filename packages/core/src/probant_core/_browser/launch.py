"""One Playwright driver and one Chromium, started when first wanted and again after a crash."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path
from playwright import async_api as pw

from probant_core import _process
from probant_core._browser.find import browser_endpoint, find_browser, install_command, install_remedy
from probant_core._browser.intercept import Interceptor
from probant_core._browser.workers import OutsideWorkers
from probant_core._errors import BlockedError
from probant_core._process.model_keys import environment_for_a_child
from probant_core._schema.base import tail

_DOWNLOAD_SECONDS = 600
_TURNS_TO_SPAWN = 10


@dataclass
class Chromium:
    """A running browser, and what watches it as a whole."""

    browser: pw.Browser
    interceptor: Interceptor
    workers: OutsideWorkers
    cdp: pw.CDPSession
    dead: bool = False

    async def alive(self) -> bool:
        """Whether it still answers. After a crash, calls fail a moment before Playwright says why."""
        try:
            async with asyncio.timeout(5):
                await self.cdp.send("Browser.getVersion")
        except Exception:  # With its driver gone, Playwright raises a bare Exception.
            self.dead = True
        return not self.dead and self.browser.is_connected()


class Launcher:
    """Owns the driver and the browsers, a headless and a headed one at most."""

    def __init__(self) -> None:
        self._driver: pw.Playwright | None = None
        self._running: dict[bool, Chromium] = {}
        self._lock = asyncio.Lock()
        self._launches: set[asyncio.Task[Chromium]] = set()

    async def get(self, *, headed: bool, notify: Callable[[str], None], download: bool = True) -> Chromium:
        """The browser, or `BlockedError`. A caller that is cancelled leaves the launch to finish, for `close`."""
        task = asyncio.create_task(self._get(headed, notify, download))
        self._launches.add(task)
        task.add_done_callback(self._launches.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(task)

    async def close(self) -> None:
        """Ends everything."""
        if self._launches:
            _, late = await asyncio.wait(self._launches, timeout=3)
            for task in late:
                task.cancel()
        async with self._lock:
            await self._shut_down()

    async def _shut_down(self) -> None:
        for chromium in self._running.values():
            chromium.interceptor.stop()
        driver, self._driver, self._running = self._driver, None, {}
        if driver is not None:
            # The driver closes its browsers on the way out.
            with suppress(Exception):
                async with asyncio.timeout(10):
                    await driver.stop()

    async def _get(self, headed: bool, notify: Callable[[str], None], download: bool) -> Chromium:
        async with self._lock:
            if any(chromium.dead or not chromium.browser.is_connected() for chromium in self._running.values()):
                await self._shut_down()  # The driver too, which may be what crashed.
            if headed not in self._running:
                if endpoint := browser_endpoint():
                    self._running[headed] = await self._connect(endpoint)
                else:
                    self._running[headed] = await self._launch(await _find(headed, notify, download), headed)
            return self._running[headed]

    async def _launch(self, path: Path, headed: bool) -> Chromium:
        try:
            self._driver = self._driver or await _start_driver()
            browser = await self._driver.chromium.launch(
                executable_path=path, headless=not headed, handle_sigint=False, timeout=60_000
            )
            return await _watched(browser)
        except Exception as error:
            no_screen = headed and re.search("X ?server|DISPLAY", str(error), re.IGNORECASE)
            remedy = "Drop --headed, or run it where there is a screen." if no_screen else install_remedy(headed=headed)
            said = re.findall(r"\[err\] (.+)", str(error)) or str(error).splitlines()[:1]
            log = tail("\n".join(dict.fromkeys(said)), 600)
            raise BlockedError("no_browser", f"The browser at {path} did not start.", remedy, log=log) from None

    async def _connect(self, endpoint: str) -> Chromium:
        """The server's requests to loopback are tunnelled back here, where the app may have been started."""
        try:
            self._driver = self._driver or await _start_driver()
            browser = await self._driver.chromium.connect(endpoint, expose_network="<loopback>", timeout=30_000)
            return await _watched(browser)
        except Exception as error:
            # The address may hold a token.
            said = re.sub(r"\b(wss?|https?)://\S+", "the endpoint", str(error).partition("Call log")[0])
            remedy = (
                f"Check that it is the ws:// address of a `playwright run-server` of version {version('playwright')}."
            )
            reason = "The browser at PROBANT_BROWSER_ENDPOINT could not be used."
            raise BlockedError("no_browser", reason, remedy, log=tail(said.strip(), 800)) from None


async def _watched(browser: pw.Browser) -> Chromium:
    cdp = await browser.new_browser_cdp_session()
    workers = OutsideWorkers(cdp)
    await workers.start()
    return Chromium(browser, Interceptor(cdp), workers, cdp)


async def _start_driver() -> pw.Playwright:
    """Playwright takes no environment for its driver, but spawns it within a few turns of the loop."""
    starting = asyncio.create_task(pw.async_playwright().start())
    # With its compiled code kept, the driver starts in two thirds of the time.
    with environment_for_a_child(NODE_COMPILE_CACHE=str(user_cache_path("probant", appauthor=False) / "driver")):
        for _ in range(_TURNS_TO_SPAWN):
            await asyncio.sleep(0)
    return await starting


async def _find(headed: bool, notify: Callable[[str], None], download: bool) -> Path:
    try:
        return find_browser(headed=headed)
    except BlockedError:
        if not download or os.environ.get("PROBANT_BROWSER") or os.environ.get("PROBANT_NO_BROWSER_DOWNLOAD") == "1":
            raise
    notify("No browser found: downloading Chromium, once")
    log = bytearray()

    def show(data: bytes) -> None:
        log.extend(data)
        if progress := re.findall(rb"\d+% of [\d.]+ ?\w+", data):
            notify(f"Downloading Chromium: {progress[-1].decode()}")

    child = await _process.start(install_command(headed=headed), cwd=Path.home(), output=show)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(_DOWNLOAD_SECONDS):
                await child.wait()
    finally:
        await child.stop()
    if child.returncode != 0:
        reason = "No Chromium, Chrome or Edge was found, and none could be downloaded."
        said = tail(log.decode("utf-8", "replace").strip(), 400)
        raise BlockedError("no_browser", reason, install_remedy(headed=headed), log=said)
    return find_browser(headed=headed)
