"""The tests, and the hooks that they share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from probant_core._claims.needs import needs_of, users_of
from probant_core._export.body import Body
from probant_core._export.config import is_under_path
from probant_core._export.steps import write_steps
from probant_core._export.syntax import block, call, comment, milliseconds, options, record, string
from probant_core._plan import Claim, Plan
from probant_core._schema.viewport import Screen
from probant_core._steps.base import Errand, Placed
from probant_core._steps.capture import Capture
from probant_core._steps.moves import Wait
from probant_core._steps.page_checks import ExpectDownload, ExpectRequest

_NO_STATE = "{ cookies: [], origins: [] }"
_SPARE_SECONDS = 30


@dataclass(frozen=True)
class _Shared:
    """Steps that run ahead of the tests, and what those take from them."""

    lines: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)


class Suite:
    """`code` is the file without its header, imports and helpers. `gaps` says why each `fixme` test is one."""

    def __init__(self, plan: Plan, claims: Sequence[Claim]) -> None:
        self._plan = plan
        self._claims = claims
        self._needs = needs_of(plan, claims)
        self._names = _names_for(self._needs.users)
        self.gaps: dict[str, list[str]] = {}
        self._setup = self._sign_in("setUp", "fromSetUp", plan.setup, {}) if self._needs.setup else _Shared()
        self._users = {
            user: self._sign_in(f"signInAs{name}", f"fromUser{name}", plan.users[user], self._setup.values)
            for user, name in self._names.items()
        }
        self._hook = self._before_each()
        sections = [
            self._settings(),
            *(shared.lines for shared in (self._setup, *self._users.values())),
            self._before_all(),
            self._watching(),
            self._hook.lines if self._hook else [],
            *map(self._test, claims),
        ]
        self.code = "\n\n".join("\n".join(lines) for lines in sections if lines)

    def _body(self, timeout: float, store: str, values: dict[str, str]) -> Body:
        return Body(timeout, self._plan.timeout, is_under_path(self._plan), store, dict(values))

    def _settings(self) -> list[str]:
        plan = self._plan
        longest = max(_seconds(plan.before_each + claim.steps, claim.timeout) for claim in self._claims)
        # Each worker runs the set-up, and one that seeds data would do so under another's feet.
        seeds = any(isinstance(placed.step, Errand) and placed.step.is_check for placed in plan.setup)
        mode = "parallel" if plan.parallel > 1 and not seeds else "default"
        return [
            f"const STEP_TIMEOUT = {milliseconds(plan.timeout)};",
            f"const SETTINGS = {record(_screen(plan.screen))};",
            *([f"const KNOWN_NOISE = [{', '.join(map(string, plan.allow))}];"] if plan.allow else []),
            "const expect = baseExpect.configure({ timeout: STEP_TIMEOUT });",
            "",
            "test.use({ ...SETTINGS, actionTimeout: STEP_TIMEOUT, navigationTimeout: 30_000 });",
            f"test.describe.configure({{ mode: {string(mode)}, timeout: {milliseconds(longest)} }});",
        ]

    def _allowing(self) -> list[str]:
        return ["allow(...KNOWN_NOISE);"] if self._plan.allow else []

    def _sign_in(self, function: str, store: str, steps: Sequence[Placed], values: dict[str, str]) -> _Shared:
        body = write_steps(steps, self._body(self._plan.timeout, store, values))
        lines = [] if body.gaps else [*self._allowing(), *_unique(body), *body.lines]
        stopped = [comment(f"Not carried over: {gap}") for gap in body.gaps]
        declared = block(f"async function {function}(page: Page) {{", stopped or lines, "}")
        return _Shared([*_store(body), *declared], body.values, body.gaps)

    def _before_all(self) -> list[str]:
        plan = self._plan
        runs = ["signedIn = await stateAfter(browser, setUp);"] if self._needs.setup else []
        runs += [f"stateOf{name} = await stateAfter(browser, signInAs{name});" for name in self._names.values()]
        if not runs:
            return []
        steps = [*plan.setup, *(placed for user in self._names for placed in plan.users[user])]
        limit = f"test.setTimeout({milliseconds(_seconds(steps, plan.timeout))});"
        return [
            *(f"let {run.partition(' ')[0]}: State;" for run in runs),
            *block("test.beforeAll(async ({ browser }) => {", [limit, *runs], "});"),
            *(["test.use({ storageState: ({}, use) => use(signedIn) });"] if self._needs.setup else []),
        ]

    def _watching(self) -> list[str]:
        return [
            *block("test.beforeEach(async ({ page }) => {", [*self._allowing(), "await watch(page);"], "});"),
            "test.afterEach(finish);",
        ]

    def _before_each(self) -> _Shared | None:
        """A hook, unless the tests need more from its steps than the page that they leave."""
        plan = self._plan
        if not plan.before_each or self._names:
            return None
        looks_back = (ExpectRequest, ExpectDownload, Capture)
        if any(c.timeout != plan.timeout or isinstance(c.steps[0].step, looks_back) for c in self._claims if c.steps):
            return None
        body = write_steps(plan.before_each, self._body(plan.timeout, "captured", self._setup.values))
        if body.changes_page or body.uses_unique or body.captures or body.recordings or body.response or body.gaps:
            return None
        body.settle()
        return _Shared(block("test.beforeEach(async ({ page }) => {", body.lines, "});"))

    def _test(self, claim: Claim) -> list[str]:
        title = string(f"{claim.id}: {claim.says}")
        if not claim.steps:
            self.gaps[claim.id] = ["it has no steps"]
            return [f"test.fixme({title}, () => {{}});"]
        users = users_of(self._plan, claim)
        rests_on = [self._setup, *(self._users[user] for user in users)]
        body = self._body(claim.timeout, "captured", {k: v for shared in rests_on for k, v in shared.values.items()})
        body.users = {user: f"pageOf{self._names[user]}" for user in users}
        write_steps(claim.steps if self._hook else self._plan.before_each + claim.steps, body)
        if gaps := [*(gap for shared in rests_on for gap in shared.gaps), *body.gaps]:
            self.gaps[claim.id] = gaps
        lines = [*self._opening(claim, body), *body.lines]
        fixtures = ["page"] * any(re.search(r"\bpage\b", line) for line in lines) + ["browser"] * bool(users)
        function = f"async ({{ {', '.join(fixtures)} }}) => {{" if fixtures else "async () => {"
        test = block(f"{'test.fixme' if gaps else 'test'}({title}, {function}", lines, "});")
        own = self._own_settings(claim)
        return block("test.describe(() => {", [f"test.use({own});", *test], "});") if own else test

    def _opening(self, claim: Claim, body: Body) -> list[str]:
        noise = claim.allow[len(self._plan.allow) :]
        lines = [call("allow", *map(string, noise)) + ";"] if noise else []
        for user, page in body.users.items():
            moves = any(line.startswith(f"{page} = ") for line in body.lines)
            lines.append(f"{'let' if moves else 'const'} {page} = await newUser(browser, stateOf{self._names[user]});")
        return [*lines, *_unique(body), *_store(body)]

    def _own_settings(self, claim: Claim) -> str | None:
        shared = _screen(self._plan.screen)
        own = {name: value for name, value in _screen(claim.screen).items() if value != shared.get(name)}
        return options(storageState=_NO_STATE if claim.fresh else None, **own)


def _names_for(users: Sequence[str]) -> dict[str, str]:
    """A different part of an identifier for each user."""
    names: dict[str, str] = {}
    for user in users:
        name = re.sub(r"[^A-Za-z0-9]", "", user.title())
        names[user] = f"{name}_{len(names)}" if name in names.values() else name
    return names


def _screen(screen: Screen) -> dict[str, str]:
    phone = str(screen.phone).lower()
    return {"viewport": f"{{ width: {screen.width}, height: {screen.height} }}", "isMobile": phone, "hasTouch": phone}


def _unique(body: Body) -> list[str]:
    return ['const unique = randomBytes(5).toString("hex");'] if body.uses_unique else []


def _store(body: Body) -> list[str]:
    return [f"const {body.store}: Record<string, string> = {{}};"] if body.captures else []


def _seconds(steps: Sequence[Placed], timeout: float) -> float:
    """Enough for each step to take all its time, so that only the steps' own time-outs decide."""
    own = (p.step.ms / 1000 if isinstance(p.step, Wait) else p.step.timeout or p.step.own_timeout for p in steps)
    return _SPARE_SECONDS + sum(seconds or timeout for seconds in own)
