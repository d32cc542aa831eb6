"""The set-up and the sign-ins: run once, for every check that rests on them."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from probant_core._browser.state import SignIn
from probant_core._claims.needs import users_of
from probant_core._claims.script import Script, lines_of
from probant_core._claims.take import Take, see_through
from probant_core._claims.venue import Venue
from probant_core._plan import Claim
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished, ChecksFound
from probant_core._steps.base import Placed
from probant_core._verdict.outcome import as_blocker

_SETUP = "_setup"


class Groundwork:
    """Each is a check of its own only if it fails."""

    def __init__(self, failures: list[CheckResult]) -> None:
        self._failures = failures
        self._takes: dict[str, Take] = {}
        self._obstacles: dict[str, Blocker] = {}

    async def lay(self, venue: Venue, *, setup: bool, users: Iterable[str]) -> None:
        """Runs those that have not run yet."""
        if setup and venue.plan.setup:
            await self._run(_SETUP, "The plan's setup", venue.plan.setup, venue)
        for user in users:
            await self._run(_user_id(user), f"Signing in as {user}", venue.plan.users[user], venue)

    async def close(self) -> None:
        """What their commands started, such as a helper service, has lived as long as the checks that rest on it."""
        await asyncio.gather(*(take.scene.stop_commands() for take in self._takes.values()))

    def obstacle(self, claim: Claim, venue: Venue) -> Blocker | None:
        """Why the claim cannot begin, if it cannot."""
        if death := venue.target.death():
            return as_blocker(death)
        rests_on = [_SETUP] * (not claim.fresh) + [_user_id(user) for user in users_of(venue.plan, claim)]
        return next((self._obstacles[check_id] for check_id in rests_on if check_id in self._obstacles), None)

    def script(self, claim: Claim, venue: Venue) -> Script:
        """The claim, with the state and the values that it starts from."""
        plan, setup = venue.plan, self._takes.get(_SETUP)
        users = {user: self._takes[_user_id(user)] for user in users_of(plan, claim)}
        before = [take for take in (setup, *users.values()) if take]
        return Script(
            id=claim.id,
            name=claim.says,
            source=claim.source,
            lines=[*lines_of(plan.before_each, "before_each"), *lines_of(claim.steps)],
            screen=claim.screen,
            timeout=claim.timeout,
            allow=claim.allow,
            trace=venue.options.trace,
            sign_in=setup.sign_in if setup and not claim.fresh else SignIn(),
            users={user: take.sign_in for user, take in users.items()},
            captured={name: value for take in before for name, value in take.scene.captured.items()},
        )

    async def _run(self, check_id: str, name: str, steps: tuple[Placed, ...], venue: Venue) -> None:
        if _SETUP in self._obstacles:
            self._obstacles[check_id] = self._obstacles[_SETUP]
        if check_id in self._takes or check_id in self._obstacles:
            return
        plan, setup = venue.plan, self._takes.get(_SETUP)
        script = Script(check_id, name, steps[0].source, lines_of(steps), plan.screen, plan.timeout, plan.allow)
        script = replace(script, trace=venue.options.trace, captured=setup.scene.captured if setup else {})
        take = self._takes[check_id] = Take(script, venue, signs_in=True)

        def finish(result: CheckResult) -> None:
            if result.status == "failed":
                self._failures.append(result)
                venue.tell(ChecksFound(1))
                venue.tell(CheckFinished(check_id, result.status, result.duration_ms))
                remedy = f"Mend {check_id} first: these rest on it."
                self._obstacles[check_id] = Blocker(cause="setup_failed", reason=f"{name} failed.", remedy=remedy)
            elif result.blocker:
                self._obstacles[check_id] = result.blocker

        await see_through(take, take.run(), take.result, finish)


def _user_id(user: str) -> str:
    return f"_user-{user}"
