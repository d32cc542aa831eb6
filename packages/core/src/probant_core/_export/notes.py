"""What an export leaves behind. Each note is given only to a plan that it concerns."""

from collections.abc import Iterator, Mapping, Sequence

from probant_core._export.checks import may_cut_number
from probant_core._export.groundwork import login_variable
from probant_core._plan import Claim, Plan
from probant_core._plan.needs import needs_of
from probant_core._schema.locator import Locator
from probant_core._steps.actions import Click, Press
from probant_core._steps.base import Action, Check, Step
from probant_core._steps.capture import Capture
from probant_core._steps.shell import Cmd
from probant_core._steps.text_checks import ExpectTitle, TextCheck


def notes_on(plan: Plan, claims: Sequence[Claim], gaps: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """The tests that are `fixme`, then the keys and the rules that were not carried over."""
    fixmes = [f"{claim_id} is test.fixme: {'; '.join(reasons)}." for claim_id, reasons in gaps.items()]
    groups = [plan.setup, plan.before_each, *plan.users.values(), *(claim.steps for claim in claims)]
    steps = [placed.step for group in groups for placed in group]
    return (*fixmes, *_on_keys(plan, claims, steps), *_on_rules(steps))


def _on_keys(plan: Plan, claims: Sequence[Claim], steps: Sequence[Step]) -> Iterator[str]:
    needs = needs_of(plan, claims)
    if plan.headers:
        yield (
            f"headers ({', '.join(plan.headers)}): they are not sent, as Playwright cannot keep them to the app's "
            "origin. If every origin may see them, put them in the config's extraHTTPHeaders."
        )
    if plan.base_url and ("@" in plan.base_url or "?" in plan.base_url):
        yield "base_url: its password and its query are left out. The config's httpCredentials takes a password."
    for user, state in [(None, plan.state), *plan.user_states.items()]:
        if state is not None and state.is_login:
            yield f"state: put the path or the JSON of a saved sign-in in {login_variable(user)}, in place of `login`."
    if plan.state or plan.user_states:
        yield "state: one that has expired fails its tests, where probant would block them."
    if (needs.setup or needs.users) and not plan.setup_each:
        yield (
            "setup and users: they run once in each worker, and again after a failure, but not after a test that "
            "signs out. Session storage is not kept."
        )
    if needs.variables or any(isinstance(step, Capture) and step.secret for step in steps):
        yield "Secrets: Playwright's reports and traces do not hide variables or captured values."
    if any(isinstance(step, Cmd) for step in steps):
        yield "cmd: what a command leaves running is not stopped."
    if plan.checks:
        yield "checks: agent checks are not exported. Promote them to claims first."
    if plan.log:
        yield "log: the app's log is not followed."
    if any(claim.mask for claim in claims):
        yield "mask: no screenshots are compared."


def _on_rules(steps: Sequence[Step]) -> Iterator[str]:
    checks = [step for step in steps if isinstance(step, Check)]
    if any(step.uses_page for step in steps):
        yield "Rule 1: errors in workers, and WebSocket handshakes, are not watched."
    if any(check.negative for check in checks):
        yield (
            "Rule 3: a negative check looks once after settling, and waits only if it has its own timeout or the "
            "claim saw the thing before. Work in sockets, streams and intervals is not waited for."
        )
    if any(isinstance(check, Locator) for check in checks):
        yield (
            "Rule 4: what is parked off the screen or scrolled out of a clipped box counts as visible, and so does a "
            "transparent element. Closed shadow roots are not read, nor aria-hidden elements found by role."
        )
    if any(isinstance(check, TextCheck | ExpectTitle) and may_cut_number(check.text) for check in checks):
        yield (
            "Numbers in text: a dot or comma between digits always joins them, even in a date or a version, and a "
            "colon or apostrophe never does. Digits in neighbouring inline elements are read as one number."
        )
    if any(check.reads_page for check in checks):
        yield "Rule 5: a 4xx page fails a test only if the test ends on it."
    if any(isinstance(step, Action) and not step.navigates for step in steps):
        yield "Rule 10: an action waits for its element, but for the page to settle only after a goto, reload or back."
    if any(isinstance(step, Click | Press) for step in steps):
        yield (
            "Rule 11: a new tab is followed only after a link, before expect_url or expect_title, or ahead of "
            "close_tab. Any other that stays open fails its test."
        )
    if any(isinstance(step, Locator) and step.way for step in steps):
        yield "Locators: an enabled match does not win over a disabled one, and `frame` does not look in other frames."
