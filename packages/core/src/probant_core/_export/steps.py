"""Which function translates each step, and what goes between steps."""

from collections.abc import Callable, Sequence
from typing import Any

from probant_core._export import actions, checks, errands
from probant_core._export.body import Body
from probant_core._export.syntax import NotCarriedError, comment
from probant_core._steps.base import Action, Check, PlacedStep, Step

TRANSLATIONS: dict[str, Callable[[Any, Body], None]] = {
    "goto": actions.goto,
    "reload": actions.reload,
    "back": actions.back,
    "wait": actions.wait,
    "as": actions.become,
    "close_tab": actions.close_tab,
    "click": actions.click,
    "dblclick": actions.click,
    "right_click": actions.right_click,
    "hover": actions.hover,
    "check": actions.set_checked,
    "uncheck": actions.set_checked,
    "fill": actions.fill,
    "type": actions.type_keys,
    "select": actions.select,
    "press": actions.press,
    "upload": actions.upload,
    "drag": actions.drag,
    "dialog": actions.dialog,
    "expect_text": checks.text,
    "expect_no_text": checks.no_text,
    "expect_title": checks.title,
    "expect_visible": checks.visible,
    "expect_hidden": checks.hidden,
    "expect_count": checks.count,
    "expect_value": checks.value,
    "expect_state": checks.state,
    "expect_url": checks.url,
    "expect_status": checks.status,
    "expect_download": checks.download,
    "expect_request": checks.request,
    "http": errands.http,
    "mock": errands.mock,
    "cmd": errands.cmd,
    "capture": errands.capture,
}


def write_steps(steps: Sequence[PlacedStep], body: Body) -> Body:
    """Adds the steps to the body. One that cannot be carried over leaves a comment, and a gap."""
    for index, placed in enumerate(steps, 1):
        body.ahead = tuple(later.step for later in steps[index:])
        try:
            _write(placed.step, body)
        except NotCarriedError as reason:
            body.gaps.append(f"{placed.step.key} at {placed.source}: {reason}")
            body.lines.append(comment(f"Not carried over, as {reason}: {placed.step.describe()}"))
    return body


def _write(step: Step, body: Body) -> None:
    if isinstance(step, Action):
        # A navigation would cut off a save, and a page that is still starting up may drop what is done to it.
        if step.navigates or body.just_loaded:
            body.settle()
        body.action_at, body.recordings = len(body.lines), {}
    TRANSLATIONS[step.key](step, body)
    if isinstance(step, Action):
        body.unsettled, body.just_loaded = True, step.navigates
    elif isinstance(step, Check) and not step.negative:
        body.seen.append(step.subject)
