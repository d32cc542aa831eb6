"""The set-up and the sign-ins: run once for every check that rests on them, and again if one of those ends them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.claim_run import ClaimRun, see_through
from probant_core._claims.prepared_claim import PreparedClaim, lines_of
from probant_core._claims.run_context import RunContext
from probant_core._claims.saved_sign_ins import lapsed, read_state
from probant_core._claims.sign_in_check import doubt_about, knock
from probant_core._errors import BlockedError
from probant_core._plan import Claim, State
from probant_core._plan.needs import needs_app, needs_of, users_of
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished, ChecksFound
from probant_core._schema.sign_in import SignIn
from probant_core._steps.base import BrowserlessStep, PlacedStep, Step
from probant_core._steps.shell import Cmd
from probant_core._verdict.outcome import as_blocker
from probant_core._verdict.sign_ins import Doubt, must_sign_in_again

_FAILED = "setup_failed"


@dataclass
class _Footing:
    """The plan's set-up, if it has no user, or a user's sign-in."""

    user: str | None
    steps: tuple[PlacedStep, ...]
    state: State | None
    sign_in: SignIn = field(default_factory=SignIn)
    captured: dict[str, str] = field(default_factory=dict)
    obstacle: Blocker | None = None
    laid: bool = False
    context: ClaimContext | None = None

    @property
    def id(self) -> str:
        return f"_user-{self.user}" if self.user else "_setup"

    @property
    def name(self) -> str:
        return f"Signing in as {self.user}" if self.user else "The plan's setup"

    @property
    def seeds(self) -> bool:
        """Whether it looks to do more than sign in."""
        errands = [
            placed.step for placed in self.steps if isinstance(placed.step, BrowserlessStep) and placed.step.is_check
        ]
        return len(errands) > 1 or any(isinstance(step, Cmd) for step in errands)


class SharedSetup:
    """Each is a check of its own only if it fails."""

    def __init__(self, failures: list[CheckResult]) -> None:
        self._failures = failures
        self._footings: dict[str | None, _Footing] = {}
        self._scenes: list[ClaimContext] = []
        self._lock = asyncio.Lock()

    async def lay(self, venue: RunContext) -> None:
        """Runs the set-up, even for fresh claims, which may rest on the data that it puts in place."""
        async with self._lock:
            await self._ensure(self._footing(None, venue), [], venue)

    async def prepare(self, claim: Claim, venue: RunContext) -> PreparedClaim | Blocker:
        """The claim with the state and the values that it starts from, or why it cannot begin."""
        async with self._lock:
            if _only_waits_for_app(claim, venue) and (hang := await venue.target.hang()):
                return as_blocker(hang)
            footings = self._rests_on(claim, venue)
            for footing in footings:
                if not self._obstacle(claim, footings, venue):
                    await self._ensure(footing, [placed.step for placed in claim.steps], venue)
            if obstacle := self._obstacle(claim, footings, venue):
                return obstacle
            script = self._script(claim, venue)
            for footing in footings if venue.plan.setup_each else ():
                footing.laid = False
            return script

    def foresee(self, claim: Claim, venue: RunContext) -> PreparedClaim | None:
        """What `prepare` would give now, if that takes no work."""
        footings = self._rests_on(claim, venue)
        ready = all(footing.laid for footing in footings) and not self._obstacle(claim, footings, venue)
        return self._script(claim, venue) if ready else None

    async def review(self, context: ClaimContext, script: PreparedClaim, venue: RunContext) -> None:
        """After a check: a sign-in that it has ended is made again for the next one that needs it."""
        steps = [line.step for line in script.lines]
        for user, began, session in context.users:
            footing = self._footings.get(user)
            if (
                footing is None
                or not footing.laid
                or began != footing.sign_in
                or (began == SignIn() and not footing.captured)
            ):
                continue
            doubt = Doubt.TOUCHED
            with suppress(Exception):  # Its page may have frozen or crashed.
                async with asyncio.timeout(2):
                    doubt = await doubt_about(began, await context.cookies_of(user), session, steps)
            if doubt is not Doubt.NONE:
                let_in, footing.sign_in = await knock(began, steps, venue)
                footing.laid = not must_sign_in_again(doubt, let_in, seeds=footing.seeds)

    async def close(self) -> None:
        """What their commands started, such as a helper service, has lived as long as the checks that rest on it."""
        await asyncio.gather(*(context.stop_commands() for context in self._scenes))

    def _footing(self, user: str | None, venue: RunContext) -> _Footing:
        plan = venue.plan
        steps, state = (plan.users[user], plan.user_states.get(user)) if user else (plan.setup, plan.state)
        return self._footings.setdefault(user, _Footing(user, steps, state))

    def _rests_on(self, claim: Claim, venue: RunContext) -> list[_Footing]:
        needs = needs_of(venue.plan, [claim])
        users: list[str | None] = [*[None] * (needs.setup or not claim.fresh), *needs.users]
        return [self._footing(user, venue) for user in users]

    def _obstacle(self, claim: Claim, footings: list[_Footing], venue: RunContext) -> Blocker | None:
        if death := venue.target.death():
            return as_blocker(death)
        for footing in footings:
            # A failed set-up is reported itself, and a fresh claim may not need it. A blocked one is not reported.
            spared = claim.fresh and footing.user is None and footing.obstacle and footing.obstacle.cause == _FAILED
            if footing.obstacle and not spared:
                return footing.obstacle
        return None

    def _script(self, claim: Claim, venue: RunContext) -> PreparedClaim:
        plan, setup = venue.plan, self._footing(None, venue)
        users = {user: self._footing(user, venue) for user in users_of(plan, claim)}
        return PreparedClaim(
            id=claim.id,
            name=claim.says,
            source=claim.source,
            lines=[*lines_of(plan.before_each, "before_each"), *lines_of(claim.steps)],
            screen=claim.screen,
            timeout=claim.timeout,
            allow=claim.allow,
            browser=claim.browser,
            trace=venue.options.trace,
            sign_in=SignIn() if claim.fresh else setup.sign_in,
            users={user: footing.sign_in for user, footing in users.items()},
            captured={name: value for each in (setup, *users.values()) for name, value in each.captured.items()},
        )

    async def _ensure(self, footing: _Footing, claim_steps: list[Step], venue: RunContext) -> None:
        if footing.laid or footing.obstacle:
            return
        setup = self._footing(None, venue)
        if footing.user and setup.obstacle and setup.obstacle.cause == _FAILED:
            footing.obstacle = setup.obstacle
            return
        try:
            footing.sign_in = await _restore(footing, claim_steps, venue)
        except BlockedError as error:
            footing.obstacle = as_blocker(error)
            return
        if footing.steps:
            await self._play(footing, setup.captured if footing.user else {}, venue)
        footing.laid = True
        # The users signed in on top of the last set-up's data and values.
        for other in self._footings.values() if footing.user is None else ():
            other.laid = other is footing

    async def _play(self, footing: _Footing, captured: dict[str, str], venue: RunContext) -> None:
        plan, lines = venue.plan, lines_of(footing.steps)
        script = PreparedClaim(footing.id, footing.name, lines[0].source, lines, plan.screen, plan.timeout, plan.allow)
        script = replace(
            script, browser=plan.browser, trace=venue.options.trace, sign_in=footing.sign_in, captured=captured
        )
        if footing.context and venue.parallel == 1:  # With more at once, a claim may still be using what it started.
            await footing.context.stop_commands()
        take = ClaimRun(script, venue, signs_in=True)
        self._scenes = [context for context in self._scenes if context.has_commands]
        self._scenes.append(take.context)
        footing.context = take.context

        def finish(result: CheckResult) -> None:
            footing.sign_in, footing.captured, footing.obstacle = take.sign_in, take.context.captured, result.blocker
            if result.status == "failed":
                self._failures.append(result)
                venue.emit(ChecksFound(1))
                venue.emit(CheckFinished(footing.id, result.status, result.duration_ms))
                remedy = f"Fix {footing.id} first: these rest on it."
                footing.obstacle = Blocker(cause=_FAILED, reason=f"{footing.name} failed.", remedy=remedy)

        await see_through(take, take.run(), take.result, finish)


def _only_waits_for_app(claim: Claim, venue: RunContext) -> bool:
    """A command may be what brings the app back."""
    steps = venue.plan.before_each + claim.steps
    return needs_app(steps) and not any(isinstance(placed.step, Cmd) for placed in steps)


async def _restore(footing: _Footing, claim_steps: list[Step], venue: RunContext) -> SignIn:
    """The saved state that the steps start from. Without this check, one that has lapsed would turn every claim red."""
    if footing.state is None:
        return SignIn()
    root = Path(venue.environment.get("PROBANT_HEAD_DIR") or venue.plan.root)
    origin = venue.address.origin if venue.address else None
    saved = read_state(footing.state, footing.user, root, venue.environment, origin, venue.redactor)
    let_in, saved = await knock(saved, [*(placed.step for placed in footing.steps), *claim_steps], venue)
    if let_in is False and not footing.steps:
        raise lapsed(footing.state, footing.user, "state_expired", "has expired, or a claim has signed it out")
    return saved
