"""A claim in progress: its users, their tabs and cookies, its values and its commands."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from probant_core import _process
from probant_core._app.reply import NoAnswer
from probant_core._browser.session_options import ClaimState, ContextOptions
from probant_core._claims.cookies import changes, from_jar, to_jar
from probant_core._claims.prepared_claim import PreparedClaim
from probant_core._claims.run_context import RunContext
from probant_core._schema.manifest import Mismatch, Transcript
from probant_core._schema.sign_in import Cookie, SignIn
from probant_core._steps.base import HttpResponse
from probant_core._steps.network import Mock
from probant_core._verdict.claim import has_fault
from probant_core._verdict.mismatch import StepFailedError
from probant_core._verdict.settling import Settling

if TYPE_CHECKING:
    from probant_core._browser.chromium.browser import Chromium
    from probant_core._browser.user_session import UserSession


@dataclass
class _User:
    """Its cookies live in its tab if it has one, and else here."""

    sign_in: SignIn
    cookies: list[Cookie] = field(default_factory=list)
    session: UserSession | None = None
    has_visited: bool = False


class ClaimContext:
    """Gives steps what `StepContext` promises, and keeps what they leave behind."""

    def __init__(self, script: PreparedClaim, venue: RunContext) -> None:
        self.root = venue.head_root or venue.plan.root
        self.last_output: str | None = None
        self.last_response: HttpResponse | None = None
        self._state = ClaimState(lambda: self.step, self.has_fault, venue.redactor.add_header, script.allow)
        self.frames = self._state.frames
        self.captured = dict(script.captured)
        self.step: int | None = None
        """The index of the step that is running, or ran last."""
        self.transcripts: dict[int | None, Transcript] = {}
        self.last_words: list[tuple[int | None, Callable[[], Mismatch | None]]] = []
        self.crashed = self._state.crashed
        self._statuses: list[int | None] = []
        """Of the `http` steps."""
        self._chromium: Chromium | None = None
        self._script = script
        self._venue = venue
        self._unique = venue.unique()
        self._children: list[_process.Child] = []
        self._user = _User(script.sign_in, script.sign_in.cookies)
        self._users: dict[str | None, _User] = {None: self._user}

    @property
    def values(self) -> dict[str, str]:
        """What `${NAME}` stands for."""
        return {**self._venue.environment, "PROBANT_UNIQUE": self._unique, **self.captured}

    @property
    def sessions(self) -> list[UserSession]:
        """Every user's tab that is open."""
        return [user.session for user in self._users.values() if user.session]

    @property
    def users(self) -> list[tuple[str | None, SignIn, UserSession | None]]:
        """Each user's name, what it began with, and its tab."""
        return [(name, user.sign_in, user.session) for name, user in self._users.items()]

    async def cookies_of(self, name: str | None) -> list[Cookie]:
        """A user's cookies as they are now."""
        return await self._cookies(self._users[name])

    @property
    def open_session(self) -> UserSession | None:
        """The current user's tab, if a step has needed one."""
        return self._user.session

    @property
    def session(self) -> UserSession:
        assert self._user.session is not None, "the runner opens it before a step that uses the page"
        return self._user.session

    async def ensure_session(self) -> UserSession:
        """Opens the current user's context, unless it is open."""
        venue, user = self._venue, self._user
        if user.session is None:
            from probant_core._browser.user_session import UserSession

            options = ContextOptions(
                screen=self._script.screen,
                settings=self._script.browser,
                sign_in=SignIn(user.cookies, user.sign_in.origins, user.sign_in.session),
                origin=venue.address.origin if venue.address else None,
                headers={**(venue.address.auth_headers if venue.address else {}), **venue.headers},
                will_mock=any(isinstance(line.step, Mock) for line in self._script.lines),
                trace=self._script.trace,
            )
            self._chromium = await venue.browser()
            user.session = await UserSession.open(self._chromium, options, self._state)
        return user.session

    def has_fault(self) -> bool:
        """Whether a fault has already decided the claim."""
        return any(
            has_fault(session.recorder.bad_requests, session.recorder.page_events, self._script.allow)
            for session in self.sessions
        )

    def contact(self) -> list[int | None]:
        """How the app has answered the claim's requests. None stands for no answer."""
        address = self._venue.address
        requests = [request for session in self.sessions for request in session.recorder.recent if not request.mocked]
        over = [
            r for r in requests if (r.status or r.failure or r.kind == "document") and address and address.owns(r.url)
        ]
        return [*self._statuses, *(request.status for request in over)]

    async def browser_is_alive(self) -> bool:
        """False only if the claim used a browser and that no longer answers."""
        return self._chromium is None or await self._chromium.is_alive()

    async def drop_crashed_tab(self) -> None:
        """Starts over if the tab that was opened ahead of the claim has since been lost."""
        if self.crashed.is_set() or (self._chromium and self._chromium.is_dead):
            await self.close()
            self._user.session = self._chromium = None
            self.crashed.clear()

    def url(self, path: str) -> str:
        address = self._venue.address
        return path if address is None or path.startswith("**") else address.join(path)

    async def visit(self, path: str, timeout: float) -> None:
        url, address = self.url(path), self._venue.address
        if address and address.owns(url) and not self._user.has_visited:
            url, self._user.has_visited = address.with_query(url), True
        await self.session.goto(url, timeout)

    async def switch_user(self, user: str) -> None:
        await self.settle()
        sign_in = self._script.users[user]
        self._user = self._users.setdefault(user, _User(sign_in, sign_in.cookies))

    async def pause(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def settle(self) -> None:
        if session := self.open_session:
            await session.settler.settle(Settling(slow_saves=session.timeout))

    async def send(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        follow: Container[int],
        timeout: float,
    ) -> HttpResponse:
        await self.settle()
        venue, user = self._venue, self._user
        for name, value in headers.items():
            venue.redactor.add_header(name, value)
        if venue.address and not user.has_visited:
            url = venue.address.with_query(url)
        jar = to_jar(await self._cookies(user))
        before = from_jar(jar)
        try:
            reply = await venue.client.send(
                method, url, headers=headers, content=body, cookies=jar, follow=follow, timeout=timeout
            )
        except NoAnswer as error:
            self._statuses.append(None)
            raise StepFailedError.saying(f"no answer: {error}") from None
        self._statuses.append(reply.status)
        for hop in reply.hops:
            venue.redactor.add_header("set-cookie", "\n".join(hop.headers.get_list("set-cookie")))
        user.cookies = from_jar(jar)
        for cookie in changes(before, user.cookies):
            venue.redactor.add_cookie(cookie["value"])
            if user.session:
                await user.session.set_cookie(cookie)
        return HttpResponse(reply.status, reply.reason, dict(reply.headers), reply.text, reply.cut)

    async def run_command(
        self, run: str, stdin: str | None, timeout: float, read: Callable[[bytes], None]
    ) -> int | None:
        await self.settle()
        data = None if stdin is None else stdin.encode("utf-8", "replace")
        try:
            child = await _process.start(run, cwd=self._venue.plan.root, env=self.values, stdin=data, output=read)
        except (OSError, ValueError) as error:
            raise StepFailedError.saying(f"the command could not be started: {error}") from None
        self._children.append(child)
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                return await child.wait()
        await child.stop(grace=1)
        return None

    async def cookies(self) -> dict[str, str]:
        return {cookie["name"]: cookie["value"] for cookie in await self._cookies(self._user)}

    async def _cookies(self, user: _User) -> list[Cookie]:
        cookies = await user.session.cookies() if user.session else user.cookies
        for cookie in cookies:
            self._venue.redactor.add_cookie(cookie["value"])
        return cookies

    def set_variable(self, name: str, value: str, *, secret: bool) -> None:
        self.captured[name] = value
        if secret:
            self._venue.redactor.add(value)

    def record_transcript(self, transcript: Transcript) -> None:
        self.transcripts[self.step] = transcript

    def check_at_end(self, judge: Callable[[], Mismatch | None]) -> None:
        self.last_words.append((self.step, judge))

    async def sign_in(self) -> SignIn:
        """What the steps have left the first user with."""
        user = self._users[None]
        return await user.session.read_sign_in() if user.session else replace(user.sign_in, cookies=user.cookies)

    @property
    def has_commands(self) -> bool:
        """Whether a command may have left something running."""
        return bool(self._children)

    async def stop_commands(self) -> None:
        """Ends what the claim's commands left running."""
        await asyncio.gather(*(child.stop() for child in self._children))
        self._children.clear()

    async def close(self) -> None:
        """Closes the contexts, once their cookies are known as secrets."""
        for user in self._users.values():
            if user.session:
                with suppress(Exception):  # The browser may be gone.
                    async with asyncio.timeout(2):
                        await self._cookies(user)
                await user.session.close()
