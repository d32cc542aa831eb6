"""Runs the plan's setup and its users' sign-ins once for all the checks that need them."""

from collections.abc import Sequence

from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.claim_result import claim_result
from probant_core._claims.claim_run import ClaimRun
from probant_core._claims.collectors.frames import FrameCollector
from probant_core._claims.collectors.sign_in import SignInCollector
from probant_core._claims.prepared_claim import PreparedClaim, StartState, check_settings, number_steps
from probant_core._claims.saved_sign_ins import read_saved_sign_in, unusable_sign_in
from probant_core._claims.sign_in_check import ask_app, change_made_by
from probant_core._errors import BlockedError
from probant_core._plan.needs import data_steps, needs_app, needs_setup, runs_command, users_in
from probant_core._runtime.run_context import RunContext
from probant_core._runtime.setup_cache import SetupState
from probant_core._schema.check_facts import Observations
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished, ChecksFound, Listener
from probant_core._schema.sign_in import SignIn
from probant_core._steps.base import PlacedStep, Step
from probant_core._tasks import run_to_end
from probant_core._verdict.claim import judge_claim
from probant_core._verdict.outcome import as_blocker
from probant_core._verdict.sign_ins import SignInChange, must_sign_in_again

_SETUP_FAILED = "setup_failed"


class SharedSetup:
    """Gives each check its `StartState`, and first runs whatever setup or sign-in that takes.

    Their states live in the app session, so a later run can use them too. One that fails is reported as a check, and
    is not tried again in this run. In the methods, a `user` of None stands for the plan's own setup.
    """

    def __init__(self, emit: Listener) -> None:
        self.failures: list[CheckResult] = []
        self._emit = emit
        self._blockers: dict[str | None, Blocker] = {}

    async def run_setup(self, run: RunContext) -> None:
        """Runs the plan's setup, unless it has run."""
        async with run.app.setups.lock:
            await self._ensure(_state_of(None, run), [], run)

    async def start_state(
        self, run: RunContext, steps: Sequence[PlacedStep], *, before: Sequence[PlacedStep] = (), fresh: bool = False
    ) -> StartState | Blocker:
        """What a check with these steps starts from, or why it cannot begin. `before` is its `before_each`."""
        all_steps = [*before, *steps]
        async with run.app.setups.lock:
            # A command may be what brings a hanging app back.
            if needs_app(all_steps) and not runs_command(all_steps) and (hang := await run.app.target.hang_error()):
                return as_blocker(hang)
            states = _states_needed(all_steps, fresh, run)
            for state in states:
                if not self._blocker(states, fresh, run):
                    await self._ensure(state, [placed.step for placed in steps], run)
            if blocker := self._blocker(states, fresh, run):
                return blocker
            if run.config.plan.setup_each:
                for state in states:
                    state.ready = False
            return _start_state(all_steps, fresh, run)

    def start_state_if_ready(self, run: RunContext, steps: Sequence[PlacedStep], *, fresh: bool) -> StartState | None:
        """What `start_state` would give now, if that takes no work."""
        states = _states_needed(steps, fresh, run)
        if all(state.ready for state in states) and not self._blocker(states, fresh, run):
            return _start_state(steps, fresh, run)
        return None

    async def expire_ended_sign_ins(
        self, run: RunContext, context: ClaimContext, steps: Sequence[Step], observations: Observations
    ) -> None:
        """Looks at what a finished check did, so that a sign-in which it ended is made again for the next."""
        if observations.outage or observations.interruption == run.stop_reason():
            return
        for name, user in context.users.items():
            state = _state_of(name, run)
            has_nothing_to_lose = user.began_with == SignIn() and not state.captured
            if not state.ready or user.began_with != state.sign_in or has_nothing_to_lose:
                continue
            change = await change_made_by(context, user, steps)
            if change is not SignInChange.NONE:
                signed_in, state.sign_in = await ask_app(user.began_with, steps, run.app)
                adds_data = len(data_steps(state.steps)) > 1 or runs_command(state.steps)
                state.ready = not must_sign_in_again(change, signed_in, adds_data=adds_data)

    def _blocker(self, states: Sequence[SetupState], fresh: bool, run: RunContext) -> Blocker | None:
        if exit_error := run.app.target.exit_error():
            return as_blocker(exit_error)
        for state in states:
            # A failed setup is reported itself, and a fresh claim may not need it. A blocked one is not reported.
            if state.user is None and fresh and self._setup_has_failed():
                continue
            if state.user in self._blockers:
                return self._blockers[state.user]
        return None

    def _setup_has_failed(self) -> bool:
        return None in self._blockers and self._blockers[None].cause == _SETUP_FAILED

    async def _ensure(self, state: SetupState, check_steps: Sequence[Step], run: RunContext) -> None:
        """Makes a state ready, or else notes its blocker."""
        if state.ready or state.user in self._blockers:
            return
        if state.user and self._setup_has_failed():
            self._blockers[state.user] = self._blockers[None]
            return
        try:
            state.sign_in = await _load_saved_sign_in(state, check_steps, run)
        except BlockedError as error:
            self._blockers[state.user] = as_blocker(error)
            return
        if state.steps:
            await self._run_steps(state, run)
        state.ready = state.user not in self._blockers
        if state.user is None:  # The users signed in on top of the last setup's data and values.
            run.app.setups.expire_users()

    async def _run_steps(self, state: SetupState, run: RunContext) -> None:
        if run.config.parallel == 1:  # With more at once, a claim may still be using what it started last time.
            await run.app.setups.stop_children(state.user)
        check_id = f"_user-{state.user}" if state.user else "_setup"
        settings = check_settings(run.config.plan, state.steps, trace=run.config.options.trace)
        start = StartState(state.sign_in, captured=_state_of(None, run).captured if state.user else {})
        claim_run = ClaimRun(PreparedClaim(check_id, number_steps(state.steps), settings, start), run)
        sign_in = SignInCollector(claim_run.context)
        frames = FrameCollector(check_id, claim_run.context, run)
        try:
            await claim_run.run([frames, sign_in])
        finally:
            state.sign_in, state.captured = sign_in.sign_in, claim_run.context.captured
            run.app.setups.keep_children(state.user, claim_run.context.children)
            await run_to_end(self._judge(state, claim_run, frames))

    async def _judge(self, state: SetupState, claim_run: ClaimRun, collector: FrameCollector) -> None:
        facts = await claim_run.facts()
        verdict = judge_claim(facts)
        if verdict.blocker:
            self._blockers[state.user] = verdict.blocker
        elif verdict.status == "failed":
            check_id = claim_run.claim.id
            name = f"Signing in as {state.user}" if state.user else "The plan's setup"
            result = claim_result(
                check_id,
                name,
                state.steps[0].source,
                verdict,
                facts,
                await collector.collect(facts, passed=False),
                duration_ms=facts.observations.duration_ms,
                setup="user" if state.user else "plan",
            )
            self.failures.append(result)
            self._emit(ChecksFound(1))
            self._emit(CheckFinished(check_id, result.status, result.duration_ms))
            remedy = f"Fix {check_id} first: these depend on it."
            self._blockers[state.user] = Blocker(cause=_SETUP_FAILED, reason=f"{name} failed.", remedy=remedy)
        claim_run.close()


def _state_of(user: str | None, run: RunContext) -> SetupState:
    plan = run.config.plan
    if user is None:
        return run.app.setups.get(None, plan.setup, plan.state)
    return run.app.setups.get(user, plan.users[user], plan.user_states.get(user))


def _states_needed(steps: Sequence[PlacedStep], fresh: bool, run: RunContext) -> list[SetupState]:
    states = [_state_of(user, run) for user in users_in(steps)]
    return [_state_of(None, run), *states] if needs_setup(run.config.plan, fresh=fresh) else states


def _start_state(steps: Sequence[PlacedStep], fresh: bool, run: RunContext) -> StartState:
    setup = _state_of(None, run)
    users = {user: _state_of(user, run) for user in users_in(steps)}
    captured = dict(setup.captured)
    for state in users.values():
        captured |= state.captured
    sign_ins = {user: state.sign_in for user, state in users.items()}
    return StartState(SignIn() if fresh else setup.sign_in, sign_ins, captured)


async def _load_saved_sign_in(state: SetupState, check_steps: Sequence[Step], run: RunContext) -> SignIn:
    """The saved sign-in that the steps start from. It is tried first, or an expired one would turn every claim red."""
    if state.saved is None:
        return SignIn()
    sign_in = read_saved_sign_in(state.saved, state.user, run.config.plan.root, run.app.config, run.app.redactor)
    signed_in, sign_in = await ask_app(sign_in, [*(placed.step for placed in state.steps), *check_steps], run.app)
    if signed_in is False and not state.steps:
        raise unusable_sign_in(state.saved, state.user, "state_expired", "has expired, or a claim has signed it out")
    return sign_in
