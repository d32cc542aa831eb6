"""The tests of an exported file, and the settings, sign-in functions and hooks that they share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from probant_core._export.body import Body, user_name
from probant_core._export.patterns import glob_pattern
from probant_core._export.steps import write_steps
from probant_core._export.syntax import array, block, call, comment, milliseconds, options, record, regex, string
from probant_core._plan import Claim, Plan
from probant_core._plan.needs import needs_of, users_of
from probant_core._steps.base import Action, PlacedStep
from probant_core._steps.variables import names_used

_NO_STATE = "{ cookies: [], origins: [] }"
_READS_EARLIER_STEP = ("expect_status", "expect_download", "expect_request", "capture")


@dataclass(frozen=True)
class _SignIn:
    """The plan's `setup`, or the steps of one of its users."""

    function: str
    body: Body
    saved: str | None
    """The code for the saved state that the steps start from."""
    shared: str | None
    """The variable for the state that the steps leave, if `beforeAll` runs them."""

    def in_test(self, page: str) -> list[str]:
        """The call that a test makes, if `beforeAll` does not."""
        return [f"await {self.function}({page}, monitor);"] if self.body.lines and not self.shared else []

    def definition(self) -> list[str]:
        """The function, if there are any steps."""
        opening = f"async function {self.function}(page: Page, monitor: Monitor) {{"
        return [*_store(self.body), *block(opening, _statements(self.body), "}")] if self.body.lines else []

    def new_page(self) -> str:
        """The code that opens a page with this user's state."""
        return f"await monitor.newPage({{ storageState: {self.shared or self.saved or _NO_STATE} }})"


class Spec:
    """`code` is the file without its header and fixture. `fixmes` says why each `test.fixme` is one."""

    def __init__(self, plan: Plan, claims: Sequence[Claim]) -> None:
        self._plan, self._claims, needs = plan, claims, needs_of(plan, claims)
        self._seeds = any(placed.step.is_check and not placed.step.uses_page for placed in plan.setup)
        self._setup = self._sign_in(None, plan.setup if needs.setup else (), {})
        self._users = {user: self._sign_in(user, plan.users[user], self._setup.body.captured) for user in needs.users}
        self._hook = self._before_each()
        self.fixmes: list[str] = []
        functions = [each.definition() for each in (self._setup, *self._users.values())]
        sections = [self._settings(), *functions, self._before_all()]
        if hook := [*_allow(plan.allow), *(_statements(self._hook) if self._hook else ())]:
            sections.append(block(f"test.beforeEach({_callback(hook)}", hook))
        self.code = "\n\n".join("\n".join(lines) for lines in [*sections, *map(self._test, claims)] if lines)

    def _settings(self) -> list[str]:
        plan, timeout = self._plan, milliseconds(self._plan.timeout)
        # Each worker runs `setup`, and one that seeds data would change it during another worker's test.
        mode = "parallel" if plan.parallel > 1 and not self._seeds else "default"
        return [
            f"const expect = baseExpect.configure({{ timeout: {timeout} }});",
            f"const contextOptions: BrowserContextOptions = {record(_context_options(plan))};",
            f"test.use({{ ...contextOptions, actionTimeout: {timeout}, navigationTimeout: 30_000 }});",
            f"test.describe.configure({{ mode: {string(mode)}, timeout: {self._test_timeout()} }});",
        ]

    def _test_timeout(self) -> str:
        """A limit in which each step can take all its time, so that only the steps' own timeouts decide."""
        plan, longest = self._plan, 0.0
        shared = [*plan.setup, *(placed for user in self._users for placed in plan.users[user]), *plan.before_each]
        for claim in self._claims:
            steps = [placed.step for placed in (*shared, *claim.steps)]
            limits = sum(step.time_limit(claim.timeout) for step in steps)
            waits = sum((getattr(step, "retry", None) or 0) + getattr(step, "ms", 0) / 1000 for step in steps)
            longest = max(longest, limits + waits)
        return milliseconds(longest + 30)

    def _sign_in(self, user: str | None, steps: Sequence[PlacedStep], captured: dict[str, str]) -> _SignIn:
        plan, name = self._plan, user_name(self._plan, user) if user else ""
        store = f"capturedBy{name}" if user else "fromSetUp"
        body = write_steps(steps, Body(plan, plan.timeout, dict(captured), store))
        body.wait_for_network()
        state, saved = plan.user_states.get(user) if user else plan.state, None
        if state is not None:
            variable = login_variable(user) if state.is_login else state.variable
            saved = f"savedState(process.env.{variable})" if variable else string(state.given)
        function, shared = (f"signInAs{name}", f"stateOf{name}") if user else ("setUp", "signedIn")
        return _SignIn(function, body, saved, shared if steps and not plan.setup_each and not body.lost else None)

    def _before_all(self) -> list[str]:
        lines, hook = [], ["const monitor = new Monitor(browser);", *_allow(self._plan.allow)]
        for each in (self._setup, *self._users.values()):
            if each.shared:
                page = f"{each.shared}Page"
                settings = f"{{ ...contextOptions, storageState: {each.saved or _NO_STATE} }}"
                lines.append(f'let {each.shared}: BrowserContextOptions["storageState"];')
                hook += [
                    f"const {page} = await monitor.newPage({settings});",
                    f"await {each.function}({page}, monitor);",
                    f"{each.shared} = await {page}.context().storageState({{ indexedDB: true }});",
                ]
        if lines:
            hook = [f"test.setTimeout({self._test_timeout()});", *hook, "await monitor.finish();"]
            lines += block("test.beforeAll(async ({ browser }) => {", hook)
        if state := self._setup.shared or self._setup.saved:
            lines.append(f"test.use({{ storageState: ({{}}, use) => use({state}) }});")
        return lines

    def _before_each(self) -> Body | None:
        """The body of a hook for `before_each`, or None if the tests need more from it than the page that it leaves."""
        plan = self._plan
        for claim in self._claims:
            first_steps = takewhile(lambda placed: not isinstance(placed.step, Action), claim.steps)
            if claim.timeout != plan.timeout or any(placed.step.key in _READS_EARLIER_STEP for placed in first_steps):
                return None
        steps = [placed.step for placed in plan.before_each]
        if plan.setup_each or any(s.switches_to or s.captures or "PROBANT_UNIQUE" in names_used(s) for s in steps):
            return None
        body = write_steps(plan.before_each, Body(plan, plan.timeout, dict(self._setup.body.captured)))
        return None if body.lost or body.closing else body

    def _test(self, claim: Claim) -> list[str]:
        plan, setup = self._plan, self._setup
        users = {user: self._users[user] for user in users_of(plan, claim)}
        rests_on = [each.body for each in (setup, *users.values())]
        body = Body(plan, claim.timeout, {name: code for each in rests_on for name, code in each.captured.items()})
        if self._hook:
            body.last_action, body.seen = self._hook.last_action, list(self._hook.seen)
        body.lines += _allow(claim.allow[len(plan.allow) :])
        if not claim.fresh:
            body.lines += setup.in_test("page")
        elif self._seeds or setup.body.captured:
            body.lines += setup.in_test(setup.new_page())
        for user, sign_in in users.items():
            page = f"pageOf{user_name(plan, user)}"
            keyword = "let" if any(placed.step.key == "close_tab" for placed in claim.steps) else "const"
            body.lines += [f"{keyword} {page} = {sign_in.new_page()};", *sign_in.in_test(page)]
        write_steps(claim.steps if self._hook else plan.before_each + claim.steps, body)
        lost = [reason for each in (*rests_on, body) for reason in each.lost] if claim.steps else ["it has no steps"]
        lines = [*_store(body), *_statements(body)] if claim.steps else []
        if lost:
            self.fixmes.append(f"{claim.id} is test.fixme: {'; '.join(lost)}.")
        tags = options(tag=array(string(f"@{tag}") for tag in claim.tags) if claim.tags else None)
        head = call("test.fixme" if lost else "test", string(f"{claim.id}: {claim.says}"), tags).removesuffix(")")
        test = [*map(comment, lost), *block(f"{head}, {_callback(lines)}", lines)]
        own = {name: code for name, code in _context_options(claim).items() if code != _context_options(plan).get(name)}
        settings = options(storageState=_NO_STATE if claim.fresh else None, **own)
        return block("test.describe(() => {", [f"test.use({settings});", *test]) if settings else test


def login_variable(user: str | None) -> str:
    """The environment variable that stands in for what `probant login` saved, which only probant can find."""
    return re.sub(r"\W", "_", f"STORAGE_STATE_{user}".upper()) if user else "STORAGE_STATE"


def _context_options(owner: Plan | Claim) -> dict[str, str]:
    """The code for each option of a browser context."""
    screen, browser = owner.screen, owner.browser
    texts = {"locale": browser.locale, "timezoneId": browser.timezone, "colorScheme": browser.color_scheme}
    flags = {"isMobile": screen.phone, "hasTouch": screen.phone, "ignoreHTTPSErrors": browser.ignore_https_errors}
    return {
        "viewport": f"{{ width: {screen.width}, height: {screen.height} }}",
        **{name: str(flag).lower() for name, flag in flags.items() if flag is not None},
        **{name: string(text) for name, text in texts.items() if text is not None},
        **({} if browser.permissions is None else {"permissions": array(map(string, browser.permissions))}),
    }


def _statements(body: Body) -> list[str]:
    return [*dict.fromkeys(body.opening), *body.lines, *body.closing]


def _store(body: Body) -> list[str]:
    """The declaration of the object for captured values, if the function captures one."""
    captures = any(code.startswith(f"{body.store}.") for code in body.captured.values())
    return [f"const {body.store}: Record<string, string> = {{}};"] if captures else []


def _callback(lines: Sequence[str]) -> str:
    """The start of a function that takes the fixtures which these statements use."""
    fixtures = [name for name in ("page", "monitor") if any(re.search(rf"\b{name}[.,)]", line) for line in lines)]
    return f"async ({{ {', '.join(fixtures)} }}) => {{" if fixtures else "async () => {"


def _allow(entries: Sequence[str]) -> list[str]:
    codes = [regex(f"^{glob_pattern(e)}") if e.startswith(("/", "*", "http")) else string(e) for e in entries]
    return [f"{call('monitor.allowed.push', *codes)};"] if codes else []
