"""Runs the set-up, the sign-ins and then the claims, some at once."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from probant_core._browser.state import SignIn
from probant_core._claims.needs import Needs, users_of
from probant_core._claims.script import Script, lines_of
from probant_core._claims.take import Take
from probant_core._claims.venue import Venue
from probant_core._plan import Claim
from probant_core._schema.manifest import Blocker, CheckResult, ClaimDetail
from probant_core._schema.progress import ChecksFound, CheckStarted
from probant_core._steps.base import Placed
from probant_core._verdict.outcome import as_blocker, blocked

_SETUP = "_setup"


async def run_claims(
    venue: Venue,
    claims: Sequence[Claim],
    needs: Needs,
    record: Callable[[CheckResult], None],
) -> None:
    """Records each result as it comes. If cancelled, it records those that were running as far as they got."""
    await _Schedule(venue, record).run(claims, needs)


class _Schedule:
    def __init__(self, venue: Venue, record: Callable[[CheckResult], None]) -> None:
        self._venue = venue
        self._record = record
        self._prepared: dict[str, Take] = {}
        self._obstacles: dict[str, Blocker] = {}
        self._waiting: deque[Claim] = deque()
        self._ahead: dict[str, Take] = {}
        self._running: set[str] = set()
        self._overlapped: set[str] = set()

    async def run(self, claims: Sequence[Claim], needs: Needs) -> None:
        plan = self._venue.plan
        self._waiting.extend(claims)
        try:
            if needs.setup:
                await self._prepare(_SETUP, "The plan's setup", plan.setup)
            for user in needs.users:
                await self._prepare(_user_id(user), f"Signing in as {user}", plan.users[user])
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._venue.options.parallel or plan.parallel, len(claims))):
                    group.create_task(self._work())
        finally:
            for take in self._ahead.values():
                take.discard()
            # What the set-up started, such as a helper service, lives as long as the claims that rest on it.
            await asyncio.gather(*(take.scene.stop_commands() for take in self._prepared.values()))

    async def _prepare(self, check_id: str, name: str, steps: tuple[Placed, ...]) -> None:
        """It is a check of its own only if it fails."""
        plan, setup = self._venue.plan, self._prepared.get(_SETUP)
        if _SETUP in self._obstacles:
            self._obstacles[check_id] = self._obstacles[_SETUP]
            return
        script = Script(check_id, name, steps[0].source, lines_of(steps), plan.screen, plan.timeout, plan.allow)
        take = Take(replace(script, captured=setup.scene.captured if setup else {}), self._venue, signs_in=True)
        self._prepared[check_id] = take
        await self._see_through(take, self._finish_preparing)

    def _finish_preparing(self, result: CheckResult) -> None:
        if result.status == "failed":
            self._venue.tell(ChecksFound(1))
            self._record(result)
            remedy = f"Mend {result.id} first: these rest on it."
            self._obstacles[result.id] = Blocker(cause="setup_failed", reason=f"{result.name} failed.", remedy=remedy)
        elif result.blocker:
            self._obstacles[result.id] = result.blocker

    async def _work(self) -> None:
        while self._waiting:
            claim = self._waiting.popleft()
            take = self._ahead.pop(claim.id, None)
            if obstacle := self._obstacle(claim):
                self._record(blocked(claim.id, claim.says, claim.source, obstacle))
                if take:
                    take.discard()
                continue
            self._venue.tell(CheckStarted(claim.id))
            take = take or self._take(claim)
            take.warm_up()
            self._look_ahead()
            self._running.add(claim.id)
            self._overlapped |= self._running if len(self._running) > 1 else set()
            await self._see_through(take, self._finish)

    def _finish(self, result: CheckResult) -> None:
        self._running.discard(result.id)
        if result.id in self._overlapped and isinstance(result.detail, ClaimDetail) and result.detail.app_log:
            result = result.model_copy(update={"detail": result.detail.model_copy(update={"app_log_shared": True})})
        self._record(result)

    async def _see_through(self, take: Take, finish: Callable[[CheckResult], None]) -> None:
        """Even when cancelled, the take is judged as far as it got and lets go of what it holds."""
        try:
            await take.run()
        except asyncio.CancelledError:
            take.block(self._venue.why_stopped())
            raise
        finally:
            judging = asyncio.create_task(take.result())
            try:
                await asyncio.shield(judging)
            finally:
                finish(await judging)

    def _look_ahead(self) -> None:
        """Opens the next claim's context while this one runs."""
        if self._waiting and (claim := self._waiting[0]).id not in self._ahead and not self._obstacle(claim):
            self._ahead[claim.id] = self._take(claim)
            self._ahead[claim.id].warm_up()

    def _obstacle(self, claim: Claim) -> Blocker | None:
        if death := self._venue.target.death():
            return as_blocker(death)
        rests_on = [_SETUP] * (not claim.fresh) + [_user_id(user) for user in users_of(self._venue.plan, claim)]
        return next((self._obstacles[check_id] for check_id in rests_on if check_id in self._obstacles), None)

    def _take(self, claim: Claim) -> Take:
        plan, setup = self._venue.plan, self._prepared.get(_SETUP)
        users = {user: self._prepared[_user_id(user)] for user in users_of(plan, claim)}
        before = [take for take in (setup, *users.values()) if take]
        script = Script(
            id=claim.id,
            name=claim.says,
            source=claim.source,
            lines=lines_of(plan.before_each, "before_each") + lines_of(claim.steps),
            screen=claim.screen,
            timeout=claim.timeout,
            allow=claim.allow,
            sign_in=setup.sign_in if setup and not claim.fresh else SignIn(),
            users={user: take.sign_in for user, take in users.items()},
            captured={name: value for take in before for name, value in take.scene.captured.items()},
        )
        return Take(script, self._venue)


def _user_id(user: str) -> str:
    return f"_user-{user}"
