"""The set-up and the users' sign-ins, as functions and the states that they leave."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from probant_core._export.body import Body, body_for
from probant_core._export.settings import time_for
from probant_core._export.steps import write_steps
from probant_core._export.syntax import block, call, comment, string
from probant_core._plan import Claim, Plan
from probant_core._plan.needs import needs_of
from probant_core._plan.state import State
from probant_core._steps.base import BrowserlessStep, PlacedStep

NO_STATE = "{ cookies: [], origins: [] }"


@dataclass(frozen=True)
class SignIn:
    """The set-up, or a user's sign-in."""

    name: str
    """A part of an identifier, which no other has."""
    steps: Sequence[PlacedStep]
    body: Body
    saved: str | None
    """The code for the saved state that the steps start from."""
    function: str
    shared: str | None
    """The variable for the state that the steps leave, unless each test runs them or there are none."""

    @property
    def state(self) -> str | None:
        """The code for the state that a test starts with."""
        return self.shared or self.saved

    def in_test(self, page: str) -> list[str]:
        """What each test must do besides."""
        return [f"await {self.function}({page});"] if self.steps and not self.shared else []


class SharedSetup:
    """All that the claims rest on."""

    def __init__(self, plan: Plan, claims: Sequence[Claim]) -> None:
        self._plan = plan
        needs = needs_of(plan, claims)
        self.seeds = any(isinstance(placed.step, BrowserlessStep) and placed.step.is_check for placed in plan.setup)
        self.setup = self._sign_in(None, "SetUp", plan.setup if needs.setup else (), plan.state, {})
        self.users = {
            user: self._sign_in(user, name, plan.users[user], plan.user_states.get(user), self.setup.body.values)
            for user, name in _names_for(needs.users).items()
        }

    def sections(self) -> list[list[str]]:
        """The functions, and the hook that runs them."""
        every = [sign_in for sign_in in (self.setup, *self.users.values()) if sign_in.steps]
        return [*map(self._declaration, every), self._before_all([each for each in every if each.shared])]

    def _sign_in(
        self, user: str | None, name: str, steps: Sequence[PlacedStep], state: State | None, values: dict[str, str]
    ) -> SignIn:
        body = write_steps(steps, body_for(self._plan, self._plan.timeout, values, store=f"from{name}"))
        if self._plan.setup_each:
            body.settle()
        function, shared = (f"signInAs{name}", f"stateOf{name}") if user else ("setUp", "signedIn")
        once = bool(steps) and not self._plan.setup_each
        return SignIn(name, steps, body, _saved(state, user), function, shared if once else None)

    def _declaration(self, sign_in: SignIn) -> list[str]:
        body = sign_in.body
        lines = [*allowing(self._plan), *body.declare_unique(), *body.lines]
        gaps = [comment(f"Not carried over: {gap}") for gap in body.gaps]
        return [*body.declare_store(), *block(f"async function {sign_in.function}(page: Page) {{", gaps or lines, "}")]

    def _before_all(self, shared: Sequence[SignIn]) -> list[str]:
        runs = [f"{each.shared} = await {call('stateAfter', 'browser', each.function, each.saved)};" for each in shared]
        limit = time_for([placed for each in shared for placed in each.steps], self._plan.timeout)
        hook = block("test.beforeAll(async ({ browser }) => {", [f"test.setTimeout({limit:_});", *runs], "});")
        lines = [*(f"let {each.shared}: State;" for each in shared), *hook] if shared else []
        use = f"test.use({{ storageState: ({{}}, use) => use({self.setup.state}) }});"
        return [*lines, use] if self.setup.state else lines


def allowing(plan: Plan) -> list[str]:
    """The statement that puts the plan's `allow` in force until the next `finish`."""
    return ["allow(...KNOWN_NOISE);"] if plan.allow else []


def login_variable(user: str | None) -> str:
    """The variable that stands in for what `probant login` saved, which only probant can find."""
    return re.sub(r"\W", "_", f"STORAGE_STATE_{user}".upper()) if user else "STORAGE_STATE"


def _saved(state: State | None, user: str | None) -> str | None:
    if state is None:
        return None
    variable = login_variable(user) if state.is_login else state.variable
    return f"stateIn({string(variable)})" if variable else string(state.given)


def _names_for(users: Sequence[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for user in users:
        name = re.sub(r"[^A-Za-z0-9]", "", user.title())
        names[user] = f"{name}_{len(names)}" if name in ("SetUp", *names.values()) else name
    return names
