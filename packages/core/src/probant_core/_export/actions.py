"""Translations of the steps that move about and act on a page."""

from probant_core._export.body import Body
from probant_core._export.locators import the_one
from probant_core._export.syntax import array, call, options
from probant_core._steps import actions, navigation
from probant_core._steps.page_checks import ExpectDownload, ExpectUrl
from probant_core._steps.text_checks import ExpectTitle


def goto(step: navigation.Goto, body: Body) -> None:
    downloads = any(isinstance(later, ExpectDownload) for later in body.ahead[:1])
    visit = call(f"{body.page}.goto", body.address(step.path), body.options(step))
    body.wait_for(f"{visit}.catch(unlessDownload)" if downloads else visit)


def reload(step: navigation.Reload, body: Body) -> None:
    body.wait_for(call(f"{body.page}.reload", body.options(step)))


def back(step: navigation.Back, body: Body) -> None:
    body.wait_for(call(f"{body.page}.goBack", body.options(step)))


def wait(step: navigation.Wait, body: Body) -> None:
    body.wait_for(f"{body.page}.waitForTimeout({step.ms:g})")


def become(step: navigation.As, body: Body) -> None:
    body.settle()
    body.page = body.users[step.user]
    body.changes_page = True
    body.action_at, body.recordings = len(body.lines), {}


def close_tab(_: navigation.CloseTab, body: Body) -> None:
    body.settle()
    body.move_to(f"closeTab({body.page})")


def click(step: actions.Click, body: Body) -> None:
    body.wait_for(call(f"{the_one(step, body)}.{step.key}", body.options(step)))
    _follow_tab(step, body)


def right_click(step: actions.RightClick, body: Body) -> None:
    body.wait_for(call(f"{the_one(step, body)}.click", body.options(step, button='"right"')))


def hover(step: actions.Hover, body: Body) -> None:
    body.wait_for(call(f"{the_one(step, body)}.hover", body.options(step)))


def set_checked(step: actions.Tick | actions.Untick, body: Body) -> None:
    checked = body.data(isinstance(step, actions.Tick))
    body.wait_for(call("setChecked", the_one(step, body, control=True), checked, body.options(step)))


def fill(step: actions.Fill, body: Body) -> None:
    body.wait_for(call(f"{the_one(step, body, control=True)}.fill", body.text(step.value), body.options(step)))


def type_keys(step: actions.Type, body: Body) -> None:
    if step.way is None:
        body.wait_for(f"{body.page}.keyboard.type({body.text(step.value)})")
    else:
        body.wait_for(call("typeInto", the_one(step, body, control=True), body.text(step.value), body.options(step)))


def select(step: actions.Select, body: Body) -> None:
    body.wait_for(call(f"{the_one(step, body, control=True)}.selectOption", body.data(step.value), body.options(step)))


def press(step: actions.Press, body: Body) -> None:
    if step.way is None:
        body.wait_for(f"{body.page}.keyboard.press({body.text(step.keys)})")
    else:
        body.wait_for(call(f"{the_one(step, body)}.press", body.text(step.keys), body.options(step)))
    _follow_tab(step, body)


def upload(step: actions.Upload, body: Body) -> None:
    body.wait_for(call("upload", the_one(step, body), array(map(body.text, step.file)), body.options(step)))


def drag(step: actions.Drag, body: Body) -> None:
    body.wait_for(call(f"{the_one(step, body)}.dragTo", the_one(step.to, body), body.options(step, steps="5")))


def dialog(step: actions.Dialog, body: Body) -> None:
    dismiss = "true" if step.action == "dismiss" else None
    plan = options(dismiss=dismiss, answer=body.maybe(step.answer), text=body.maybe(step.text))
    body.lines.append(f"onNextDialog({plan or '{}'});")


def _follow_tab(step: actions.Click | actions.Press, body: Body) -> None:
    """A plan does not say which step opens a tab, so this looks for one only where it is likely."""
    closes = any(isinstance(later, navigation.CloseTab) for later in body.ahead)
    arrives = any(isinstance(later, ExpectUrl | ExpectTitle) for later in body.ahead[:1])
    downloads = any(isinstance(later, ExpectDownload) for later in body.ahead[:1])
    if not downloads and (closes or arrives or step.role == "link"):
        body.move_to(f"newestTab({body.page})")
