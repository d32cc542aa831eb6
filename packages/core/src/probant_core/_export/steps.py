"""Writes a list of steps, with the waits between them."""

from collections.abc import Sequence

from probant_core._export.actions import write_action
from probant_core._export.body import Body, NotExportableError
from probant_core._export.calls import write_call
from probant_core._export.checks import write_check
from probant_core._export.syntax import comment
from probant_core._steps.base import Action, Check, PlacedStep, Step

TRANSLATED = (
    *("goto", "reload", "back", "wait", "as", "close_tab", "dialog", "click", "dblclick", "right_click", "hover"),
    *("check", "uncheck", "fill", "type", "select", "press", "upload", "drag", "http", "cmd", "mock", "capture"),
    *("expect_text", "expect_no_text", "expect_title", "expect_visible", "expect_hidden", "expect_count"),
    *("expect_value", "expect_state", "expect_url", "expect_status", "expect_download", "expect_request"),
)
"""The steps that have a translation. They go by key, so that a new subclass of `Click` is not exported as a click."""


def write_steps(steps: Sequence[PlacedStep], body: Body) -> Body:
    """Adds the steps to the body. One that has no translation leaves a comment, and an entry in `body.lost`."""
    keys = [placed.step.key for placed in steps]
    for index, placed in enumerate(steps, 1):
        try:
            _write(placed.step, keys[index:], body)
        except NotExportableError as reason:
            body.lost.append(f"{placed.step.key} at {placed.source}: {reason}")
            body.lines.append(comment(f"Not carried over, as {reason}: {placed.step.describe()}"))
    return body


def _write(step: Step, following: Sequence[str], body: Body) -> None:
    if step.key not in TRANSLATED:
        raise NotExportableError("this step has no translation to Playwright")
    # A negative check would pass before the action's outcome has come, and the others would cut off or miss a save.
    leaves_page = step.key in ("goto", "reload", "back", "close_tab", "as", "http", "cmd", "capture")
    if step.negative or (leaves_page and body.last_action and not body.last_action.navigates):
        body.wait_for_network()
    if isinstance(step, Action):
        body.last_action, body.action_line = step, len(body.lines)
    if isinstance(step, Check):
        write_check(step, body)
        if not step.negative:
            body.seen.append(step.subject)
    elif step.key in ("http", "cmd", "mock", "capture"):
        write_call(step, body)
    else:
        write_action(step, following, body)
