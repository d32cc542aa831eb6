"""A running browser, and the news that it has crashed or hangs."""

import asyncio
from collections.abc import Callable

from playwright import async_api as pw

from probant_core._browser.chromium.driver import PlaywrightDriver
from probant_core._browser.chromium.interceptor import Interceptor
from probant_core._browser.chromium.workers import OutsideWorkers

_PULSE = 2.0
_SILENT_SECONDS = 20
_SECONDS_TO_CLOSE = 3.0


class Chromium:
    """Many of Playwright's calls have no time limit, so a browser that falls silent is killed, which fails them."""

    def __init__(self, browser: pw.Browser, cdp: pw.CDPSession, driver: PlaywrightDriver) -> None:
        self.browser = browser
        self.cdp = cdp
        self.interceptor = Interceptor(cdp)
        self.workers = OutsideWorkers(cdp)
        self.is_dead = False
        self.on_death: set[Callable[[], None]] = set()
        self._driver = driver
        self._networks: set[int | None] = set()
        """The processes that have made its requests. When one crashes, its requests fail and another takes over."""
        self._pulse = asyncio.create_task(self._take_pulse())
        driver.on_stop = self._mourn
        browser.on("disconnected", lambda _: self._give_up())

    @classmethod
    async def recorder(cls, browser: pw.Browser, driver: PlaywrightDriver) -> "Chromium":
        """Starts what watches the browser as a whole."""
        chromium = cls(browser, await browser.new_browser_cdp_session(), driver)
        await chromium.workers.start()
        return chromium

    @property
    def version(self) -> str:
        """The browser's version number."""
        return self.browser.version

    async def is_alive(self) -> bool:
        """Whether it is sound. After a crash, calls fail a moment before Playwright says why."""
        if not self.is_dead and (
            self._driver.process.suspended() or not await self._answers() or len(self._networks) > 1
        ):
            self._give_up()
        return not self.is_dead

    async def close(self) -> None:
        await self._driver.stop(_SECONDS_TO_CLOSE)

    async def _take_pulse(self) -> None:
        while await self._answers():  # noqa: ASYNC110 - silence sets no event.
            await asyncio.sleep(_PULSE)
        self._give_up()

    async def _answers(self) -> bool:
        asking = asyncio.create_task(self._ask())
        asking.add_done_callback(lambda done: done.cancelled() or done.exception())
        # Second by second, so that a pause of our own, as by Ctrl-Z or a closed lid, counts as only one.
        for _ in range(_SILENT_SECONDS):
            if (await asyncio.wait([asking], timeout=1))[0]:
                return not (asking.cancelled() or asking.exception())
        return False

    async def _ask(self) -> None:
        processes = (await self.cdp.send("SystemInfo.getProcessInfo"))["processInfo"]
        network = next((process["id"] for process in processes if process["type"].startswith("network")), None)
        if network or self._networks:
            self._networks.add(network)

    def _give_up(self) -> None:
        self._driver.stop()

    def _mourn(self) -> None:
        self.is_dead = True
        self._pulse.cancel()
        self.interceptor.stop()
        for emit in list(self.on_death):
            emit()
