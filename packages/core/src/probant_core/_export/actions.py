"""Translates the steps that navigate and act on a page."""

from collections.abc import Sequence

from probant_core._export.body import Body, user_name
from probant_core._export.syntax import block, call
from probant_core._steps import actions, navigation
from probant_core._steps.base import Step

_METHODS = {"back": "goBack", "right_click": "click"}
"""Playwright's method for a step, where that is not the step's key."""


def write_action(step: Step, following: Sequence[str], body: Body) -> None:
    """Adds the step to the body. `following` has the keys of the later steps."""
    page, method = body.page, _METHODS.get(step.key, step.key)
    match step:
        case navigation.Goto() if following[:1] == ["expect_download"]:
            visit = call(f"{page}.goto", body.url(step.path), body.options(step))
            body.lines.append(f"await {visit}.catch(() => {{}}); // Playwright takes a download for a failed goto.")
        case navigation.Goto():
            body.add_call(f"{page}.goto", body.url(step.path), body.options(step))
        case navigation.Reload() | navigation.Back():
            body.add_call(f"{page}.{method}", body.options(step))
        case navigation.Wait():
            body.add_call(f"{page}.waitForTimeout", str(step.ms))
        case navigation.As():
            body.page, body.action_line = f"pageOf{user_name(body.plan, step.user)}", None
        case navigation.CloseTab():
            body.lines += [f"await {page}.close();", f"{page} = {page}.context().pages().at(-1)!;"]
        case actions.Click() | actions.Hover() | actions.Tick() | actions.Untick():
            button = '"right"' if step.key == "right_click" else None
            body.add_call(f"{body.locator(step)}.{method}", body.options(step, button=button))
        case actions.Fill():
            body.add_call(f"{body.locator(step)}.fill", body.value(step.value), body.options(step))
        case actions.Select():
            body.add_call(f"{body.locator(step)}.selectOption", body.value(step.value), body.options(step))
        case actions.Type():
            if step.way:
                body.add_call(f"{body.locator(step)}.press", '"End"', body.options(step))
            body.add_call(f"{page}.keyboard.type", body.value(step.value))
        case actions.Press() if step.way:
            body.add_call(f"{body.locator(step)}.press", body.value(step.keys), body.options(step))
        case actions.Press():
            body.add_call(f"{page}.keyboard.press", body.value(step.keys))
        case actions.Upload() if step.role or step.text:
            chooser = body.variable("fileChooser")
            body.lines.append(f'const {chooser} = {page}.waitForEvent("filechooser");')
            body.add_call(f"{body.locator(step)}.click", body.options(step))
            body.add_call(f"(await {chooser}).setFiles", body.value(step.file))
        case actions.Upload():
            body.add_call(f"{body.locator(step)}.setInputFiles", body.value(step.file), body.options(step))
        case actions.Drag():
            body.add_call(f"{body.locator(step)}.dragTo", body.locator(step.to), body.options(step, steps="5"))
        case actions.Dialog():
            _dialog(step, body)
    if step.key in ("click", "press") and "close_tab" in following:
        _follow_tab(following[: following.index("close_tab")], body)


def _dialog(step: actions.Dialog, body: Body) -> None:
    answer = call(f"dialog.{step.action}", body.optional(step.answer))
    if step.text is None:
        body.lines.append(f"monitor.dialogs.push((dialog) => {answer});")
        return
    message = body.variable("message")
    handler = block("monitor.dialogs.push((dialog) => {", [f"{message} = dialog.message();", f"return {answer};"])
    body.lines += [f'let {message} = "";', *handler]
    body.closing.append(f'await expect.poll(() => {message}, "the dialog").toContain({body.value(step.text)});')


def _follow_tab(before_close: Sequence[str], body: Body) -> None:
    """Moves to the newest tab. A plan does not say which step opens one, only that it is open by `close_tab`."""
    tabs = f"{body.page}.context().pages()"
    if "click" in before_close or "press" in before_close:
        body.add_call("monitor.networkIdle")
    else:
        body.add_call(f'expect.poll(() => {tabs}.length, "open tabs").toBeGreaterThan', "1")
    body.lines.append(f"{body.page} = {tabs}.at(-1)!;")
