"""The tests, and the hooks that they share."""

import re
from collections.abc import Sequence

from probant_core._export.body import Body, body_for
from probant_core._export.groundwork import NO_STATE, SharedSetup, allowing
from probant_core._export.settings import context_options, time_for
from probant_core._export.steps import write_steps
from probant_core._export.syntax import array, block, call, milliseconds, options, record, string
from probant_core._plan import Claim, Plan
from probant_core._plan.needs import users_of
from probant_core._steps.capture import Capture
from probant_core._steps.page_checks import ExpectDownload, ExpectRequest

_BEFORE_EACH = "test.beforeEach(async ({ page }) => {"


class Suite:
    """`code` is the file without its header, imports and helpers. `gaps` says why each `fixme` test is one."""

    def __init__(self, plan: Plan, claims: Sequence[Claim]) -> None:
        self._plan = plan
        self._claims = claims
        self._ground = SharedSetup(plan, claims)
        self._hook = self._before_each()
        self.gaps: dict[str, list[str]] = {}
        sections = [
            self._settings(),
            *self._ground.sections(),
            [*block(_BEFORE_EACH, [*allowing(plan), "await watch(page);"], "});"), "test.afterEach(finish);"],
            self._hook,
            *map(self._test, claims),
        ]
        self.code = "\n\n".join("\n".join(lines) for lines in sections if lines)

    def _settings(self) -> list[str]:
        plan = self._plan
        ground = [p for each in (self._ground.setup, *self._ground.users.values()) for p in each.steps]
        before = [*(ground if plan.setup_each else ()), *plan.before_each]
        longest = max(time_for([*before, *claim.steps], claim.timeout) for claim in self._claims)
        # Each worker runs the set-up, and one that seeds data would do so under another's feet.
        mode = "parallel" if plan.parallel > 1 and not self._ground.seeds else "default"
        return [
            f"const STEP_TIMEOUT = {milliseconds(plan.timeout)};",
            f"const SETTINGS: BrowserContextOptions = {record(context_options(plan.screen, plan.browser))};",
            *([f"const KNOWN_NOISE = {array(map(string, plan.allow))};"] if plan.allow else []),
            "const expect = baseExpect.configure({ timeout: STEP_TIMEOUT });",
            "",
            "test.use({ ...SETTINGS, actionTimeout: STEP_TIMEOUT, navigationTimeout: 30_000 });",
            f"test.describe.configure({{ mode: {string(mode)}, timeout: {longest:_} }});",
        ]

    def _before_each(self) -> list[str]:
        """A hook, unless the tests need more from its steps than the page that they leave."""
        plan = self._plan
        if not plan.before_each or self._ground.users or plan.setup_each:
            return []
        looks_back = (ExpectRequest, ExpectDownload, Capture)
        if any(c.timeout != plan.timeout or isinstance(c.steps[0].step, looks_back) for c in self._claims if c.steps):
            return []
        body = write_steps(plan.before_each, body_for(plan, plan.timeout, self._ground.setup.body.values))
        if body.changes_page or body.uses_unique or body.captures or body.gaps:
            return []
        body.settle()
        return block(_BEFORE_EACH, body.lines, "});")

    def _test(self, claim: Claim) -> list[str]:
        tags = options(tag=array(string(f"@{tag}") for tag in claim.tags)) if claim.tags else None
        head = ", ".join(filter(None, [string(f"{claim.id}: {claim.says}"), tags]))
        if not claim.steps:
            self.gaps[claim.id] = ["it has no steps"]
            return [f"test.fixme({head}, () => {{}});"]
        users = {user: self._ground.users[user] for user in users_of(self._plan, claim)}
        rests_on = [sign_in.body for sign_in in (self._ground.setup, *users.values())]
        body = body_for(self._plan, claim.timeout, {k: v for each in rests_on for k, v in each.values.items()})
        body.users = {user: f"pageOf{sign_in.name}" for user, sign_in in users.items()}
        write_steps(claim.steps if self._hook else self._plan.before_each + claim.steps, body)
        if gaps := [gap for each in (*rests_on, body) for gap in each.gaps]:
            self.gaps[claim.id] = gaps
        lines = [*self._opening(claim, body), *body.declare_unique(), *body.declare_store(), *body.lines]
        fixtures = [name for name in ("page", "browser") if any(re.search(rf"\b{name}[.,)]", line) for line in lines)]
        function = f"async ({{ {', '.join(fixtures)} }}) => {{" if fixtures else "async () => {"
        test = block(f"{'test.fixme' if gaps else 'test'}({head}, {function}", lines, "});")
        own = self._own_settings(claim)
        return block("test.describe(() => {", [f"test.use({own});", *test], "});") if own else test

    def _opening(self, claim: Claim, body: Body) -> list[str]:
        setup, noise = self._ground.setup, claim.allow[len(self._plan.allow) :]
        lines = [call("allow", *map(string, noise)) + ";"] if noise else []
        if not claim.fresh:
            lines += setup.in_test("page")
        elif self._ground.seeds or setup.body.captures:
            lines += setup.in_test(f"await newUser(browser, {setup.state or NO_STATE})")
        for user, page in body.users.items():
            sign_in = self._ground.users[user]
            moves = any(line.startswith(f"{page} = ") for line in body.lines)
            lines.append(f"{'let' if moves else 'const'} {page} = await newUser(browser, {sign_in.state or NO_STATE});")
            lines += sign_in.in_test(page)
        return lines

    def _own_settings(self, claim: Claim) -> str | None:
        shared, wanted = (context_options(each.screen, each.browser) for each in (self._plan, claim))
        own = {name: value for name, value in wanted.items() if value != shared.get(name)}
        return options(storageState=NO_STATE if claim.fresh else None, **own)
