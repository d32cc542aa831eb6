"""One user's browser: a fresh context, and whichever of its pages is the current one (rule 11)."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar, cast

from playwright import async_api as pw

from probant_core._browser import scripts
from probant_core._browser.capture.page_capture import PageCapture
from probant_core._browser.capture.stable_screenshot import StableScreenshots
from probant_core._browser.chromium.browser import Chromium
from probant_core._browser.chromium.interceptor import Rules
from probant_core._browser.chromium.page import TrackedPage
from probant_core._browser.dialogs import answer
from probant_core._browser.downloads import Downloads
from probant_core._browser.errors import page_moved, plain_error
from probant_core._browser.locate.page_reader import PageReader
from probant_core._browser.navigation import navigate
from probant_core._browser.network.event_recorder import EventRecorder
from probant_core._browser.network.secret_headers import report_headers
from probant_core._browser.page_actions import PageActions
from probant_core._browser.session_options import ClaimState, ContextOptions, context_arguments
from probant_core._browser.storage import session_storage_script, storage_state
from probant_core._browser.waiting.settler import Settler
from probant_core._process.load import load_factor
from probant_core._schema.facts import ActiveMock, DialogPlan, Document, Request
from probant_core._schema.sign_in import Cookie, SignIn
from probant_core._verdict.mismatch import StepFailedError

T = TypeVar("T")

_NAVIGATION = 30.0
_POPUP_APPEARS = 2.0


class UserSession:
    """Steps see one tab. A tab that opens becomes it, and when that closes, the one before is it again."""

    def __init__(
        self, chromium: Chromium, context: pw.BrowserContext, options: ContextOptions, claim: ClaimState
    ) -> None:
        self.chromium = chromium
        self.browser_context = context
        self.recorder = recorder = EventRecorder(claim)
        self.claim = claim
        self.reader = PageReader(self)
        self.actions = PageActions(self)
        self.settler = Settler(self)
        self.capture = PageCapture(self, claim.frames)
        self.stable_screenshots = StableScreenshots(self)
        self.downloads = Downloads(recorder)
        self.dialogs: list[DialogPlan] = []
        self.crashed = claim.crashed
        self.frozen = False
        self.timeout = 5.0
        """Seconds that the page may stay silent. The runner sets it for each step."""
        self.rules = Rules("", self._has_frame, recorder.mocks, options.origin, options.headers)
        self._options = options
        self._pages: list[TrackedPage] = []
        self._popups_due: list[float] = []
        self._adopting = 0
        self._acted_at = 0.0
        self._restore_script: str | None = None

    @classmethod
    async def open(cls, chromium: Chromium, options: ContextOptions, claim: ClaimState) -> "UserSession":
        """A new context with one blank page."""
        screen = options.screen
        context = await chromium.browser.new_context(
            viewport={"width": screen.width, "height": screen.height},
            is_mobile=screen.phone,
            has_touch=screen.phone,
            storage_state=storage_state(options.sign_in),
            **context_arguments(options.settings),
        )
        session = cls(chromium, context, options, claim)
        try:
            await session._start()
        except BaseException:
            await session.close()
            raise
        return session

    async def _start(self) -> None:
        self.recorder.listen(self.browser_context)
        self.chromium.on_death.add(self._on_crash)
        self.browser_context.on(
            "dialog", lambda dialog: self.recorder.tasks.start(answer(dialog, self.dialogs, self.recorder))
        )
        await self.browser_context.add_init_script(scripts.page_script())
        if self._options.trace:
            await self.browser_context.tracing.start(
                snapshots=True
            )  # Its own filmstrip would repeat the video, at great size.
        first = await self._adopt(await self.browser_context.new_page(), popup=False)
        self.browser_context.on("page", self._on_popup)
        self.rules.context_id = first.context_id
        self.chromium.workers.join(first.context_id, self.recorder)
        await self.chromium.interceptor.join(self.rules, will_mock=self._options.will_mock)
        report_headers(self.browser_context, self.claim.on_header, self.recorder.tasks)
        if self._options.sign_in.session:
            source = session_storage_script(self._options.sign_in)
            added = await first.cdp.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
            self._restore_script = added["identifier"]

    async def close(self) -> None:
        """Closes the context, and with it any page that has frozen."""
        self.recorder.tasks.cancel()
        self.chromium.on_death.discard(self._on_crash)
        for tracked in self._pages:
            tracked.page.remove_listener("crash", self._on_crash)
        self.chromium.workers.leave(self.rules.context_id)
        with suppress(Exception):  # The browser or its driver may be gone.
            async with asyncio.timeout(10):
                await self.browser_context.close()
        self.chromium.interceptor.leave(self.rules)

    async def check_for_crash(self) -> None:
        """Returns once the page has answered, or its crash is known. News of a crash can be slow to come."""
        tasks = [asyncio.ensure_future(wait) for wait in (self.current.evaluate("0"), self.crashed.wait())]
        try:
            await next(asyncio.as_completed(tasks, timeout=self.timeout))
        except (pw.Error, TimeoutError):
            self.crashed.set()
        finally:
            for task in tasks:
                task.cancel()

    @property
    def pages(self) -> list[TrackedPage]:
        """Those that are open, oldest first."""
        return [tracked for tracked in self._pages if not tracked.page.is_closed()]

    @property
    def current(self) -> TrackedPage:
        """The page that steps act on."""
        if not (pages := self.pages):
            raise StepFailedError.saying("the page has closed itself, and no other is open")
        return pages[-1]

    @property
    def document(self) -> Document | None:
        """The answer that the current page still shows."""
        if not self.pages:
            return None
        return self.current.refusal if self.current.moved_on else self.current.document

    @property
    def moving(self) -> bool:
        """Whether another document, or another tab, is about to be the page."""
        asking = any(request.kind == "document" for request in self.recorder.traffic.in_flight())
        patience = _NAVIGATION if asking else _POPUP_APPEARS
        self._popups_due = [due for due in self._popups_due if time.monotonic() - due < patience]
        return bool(self._popups_due or self._adopting or (self.pages and self.current.leaving))

    def begin_action(self) -> None:
        """Marks the start of an action."""
        self._acted_at = time.monotonic()
        self.recorder.traffic.acted()
        self.downloads.clear()
        for tracked in self.pages:
            tracked.was_acted_on = True

    def requests_since_action(self) -> list[Request]:
        """Those made since the last action began."""
        return [request for request in self.recorder.recent if request.at >= self._acted_at]

    async def add_mock(self, mock: ActiveMock) -> None:
        """Puts a mock in force, in every context of the claim."""
        self.recorder.mocks.append(mock)
        await self.chromium.interceptor.refresh()

    async def goto(self, url: str, timeout: float) -> None:
        """Opens an address, and ends when its document is ready."""
        await navigate(self, partial(self.current.page.goto, url), timeout)
        if self._restore_script and self.pages:
            script, self._restore_script = self._restore_script, None
            with suppress(pw.Error):
                await self.pages[0].cdp.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": script})

    async def reload(self, timeout: float) -> None:
        """Loads the page again."""
        await navigate(self, self.current.page.reload, timeout)

    async def go_back(self, timeout: float) -> None:
        """Goes back in the page's history."""
        history = await self.current.cdp.send("Page.getNavigationHistory")
        if all(entry["url"] == "about:blank" for entry in history["entries"][: history["currentIndex"]]):
            raise StepFailedError.saying("there is no earlier page to go back to")
        await navigate(self, self.current.page.go_back, timeout)

    async def close_tab(self) -> None:
        """Closes the current page."""
        if len(self.pages) < 2:
            raise StepFailedError.saying("only one tab is open")
        await self.current.page.close()

    async def wait_for_navigation(self) -> None:
        """Waits until a navigation or a new tab that was just set off has a document that is ready."""
        deadline = time.monotonic() + _NAVIGATION
        while self.pages:
            if not self.moving:
                with suppress(pw.Error):
                    async with self.patiently():
                        ready = await self.current.evaluate(scripts.call("ready"))
                    if ready is not False and not self.moving:
                        return
            if time.monotonic() > deadline:
                raise StepFailedError.saying(f"the page that it leads to was not ready within {_NAVIGATION:g} s")
            await asyncio.sleep(0.005)

    @asynccontextmanager
    async def patiently(self, seconds: float | None = None) -> AsyncIterator[None]:
        """Fails the step if the page stays silent for longer than the step may take, unless it is navigating.

        On an overloaded machine a page that works can be that silent, so there it gets longer.
        """
        loop = asyncio.get_running_loop()
        began, patience = loop.time(), max(seconds or 0, self.timeout)
        timer: asyncio.TimerHandle

        def look() -> None:
            nonlocal timer
            allowed = _NAVIGATION if self.moving else patience * (load_factor() - 1)
            if loop.time() - began < allowed and not limit.expired():
                limit.reschedule(loop.time() + patience)
            timer = loop.call_later(patience / 2, look)

        try:
            async with asyncio.timeout(patience) as limit:
                timer = loop.call_later(patience / 2, look)
                try:
                    yield
                finally:
                    timer.cancel()
        except TimeoutError:
            self.frozen = True
            raise StepFailedError.saying(f"the page froze: it did not answer for {loop.time() - began:.0f} s") from None

    async def steadily(self, look: Callable[[], Awaitable[T]]) -> T:
        """Takes a look at the page, again if the page is replaced meanwhile."""
        for _ in range(100):
            if self.moving:
                await self.wait_for_navigation()
            try:
                async with self.patiently():
                    return await look()
            except pw.Error as error:
                if not page_moved(error) or self.crashed.is_set():
                    raise StepFailedError.saying(plain_error(error)) from None
            await asyncio.sleep(0.02)
        raise StepFailedError.saying("the page keeps being replaced")

    async def set_cookie(self, cookie: Cookie) -> None:
        """Sets a cookie, unless it is one that a browser refuses."""
        with suppress(pw.Error):
            await self.browser_context.add_cookies([cast("Any", cookie)])

    async def read_sign_in(self) -> SignIn:
        """The cookies and storage that the context has now."""
        state = await self.browser_context.storage_state(indexed_db=True)
        session_storage, page = {}, None
        if self.pages and self.current.page.url.startswith("http"):
            page = self.current.page.url.partition("?")[0]
            origin, items = await self.steadily(lambda: self.current.evaluate("[origin, { ...sessionStorage }]"))
            session_storage = {origin: items} if items else {}
        return SignIn(cast("Any", state["cookies"]), cast("Any", state["origins"]), session_storage, page)

    async def cookies(self) -> list[Cookie]:
        """The context's cookies."""
        return cast("list[Cookie]", await self.browser_context.cookies())

    async def local_storage(self) -> tuple[str, dict[str, str]] | None:
        """The current page's origin and local storage, if it shows a web page."""
        if not (self.url or "").startswith("http"):
            return None
        origin, items = await self.current.evaluate("[origin, { ...localStorage }]")
        return origin, items

    async def add_init_script(self, source: str) -> None:
        """Runs a script at the start of every later document."""
        await self.browser_context.add_init_script(source)

    def add_dialog_plan(self, plan: DialogPlan) -> None:
        """Says how to answer a later dialog."""
        self.dialogs.append(plan)

    def set_timeout(self, seconds: float) -> None:
        """Sets how long the page may stay silent before it counts as frozen."""
        self.timeout = seconds

    @property
    def context_id(self) -> str:
        """The browser's id for this context."""
        return self.rules.context_id

    @property
    def url(self) -> str | None:
        """The current page's address, or None if no page is open."""
        return self.current.page.url if self.pages else None

    @property
    def last_document(self) -> Document | None:
        """Like `document`, but still given after a single-page app has changed its route."""
        return self.document or self.current.document

    @property
    def was_acted_on(self) -> bool:
        """Whether an action has been taken on the very document that is shown."""
        return self.current.was_acted_on

    def _has_frame(self, frame_id: str) -> bool:
        return any(frame_id in tracked.frame_ids for tracked in self._pages)

    async def _adopt(self, page: pw.Page, *, popup: bool) -> TrackedPage:
        page.on("crash", self._on_crash)
        page.on("close", lambda _: self.recorder.forget(page))
        page.on("worker", self.settler.add_worker)
        page.on("download", self._on_download)
        cdp = await self.browser_context.new_cdp_session(page)
        tracked = TrackedPage(page, cdp, self.recorder, lambda: self._popups_due.append(time.monotonic()))
        self._pages.append(tracked)
        async with asyncio.timeout(self.timeout if popup else None):
            await tracked.start(popup=popup)
            await self.capture.roll(tracked)
        return tracked

    def _on_popup(self, page: pw.Page) -> None:
        async def adopt() -> None:
            try:
                await self._adopt(page, popup=True)
            finally:
                self._adopting -= 1

        del self._popups_due[:1]
        if not page.url:  # It led to a download or to no content, and a browser with a window would close it.
            return
        self._adopting += 1
        self.recorder.traffic.loaded()
        self.recorder.tasks.start(adopt())

    def _on_download(self, download: pw.Download) -> None:
        self._popups_due.clear()
        for tracked in self._pages:
            tracked.stay()
        self.downloads.add(download)

    def _on_crash(self, _: object = None) -> None:
        self.crashed.set()
