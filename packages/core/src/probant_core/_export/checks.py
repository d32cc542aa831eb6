"""Translations of the checks on a page."""

import re
from typing import Any

from probant_core._export.body import Body
from probant_core._export.locators import all_visible, part_of, the_one
from probant_core._export.syntax import call, string
from probant_core._steps import element_checks, page_checks, text_checks
from probant_core._steps.base import Check
from probant_core._steps.variables import names_in
from probant_core._verdict.text import squeeze

_MATCHERS = {
    "enabled": "toBeEnabled",
    "disabled": "toBeDisabled",
    "checked": "toBeChecked",
    "unchecked": "not.toBeChecked",
    "focused": "toBeFocused",
    "editable": "toBeEditable",
}
_OF_CONTROLS = ("checked", "unchecked", "editable", "readonly", "required", "invalid")
_SELECTORS = {
    "readonly": "[readonly], [aria-readonly=true]",
    "expanded": "[aria-expanded=true], details[open], details[open] > summary",
    "collapsed": "[aria-expanded=false], details:not([open]), details:not([open]) > summary",
    "selected": "[aria-selected=true], option:checked",
    "required": ":required, [aria-required=true]",
    "invalid": ":invalid, [aria-invalid=true]",
}


def text(step: text_checks.ExpectText, body: Body) -> None:
    _poll(*_reading(step, body), step, body)


def no_text(step: text_checks.ExpectNoText, body: Body) -> None:
    look, matcher = _reading(step, body)
    _absent(look, f"not.{matcher}", step, body)


def title(step: text_checks.ExpectTitle, body: Body) -> None:
    pattern = f"phrase({_words(step.text, body)})"
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 ,:-]*", step.text) and not may_cut_number(step.text):
        pattern = f"/{squeeze(step.text)}/"
    body.wait_for(call(f"expect({body.page}).toHaveTitle", pattern, body.options(step)))


def visible(step: element_checks.ExpectVisible, body: Body) -> None:
    first = all_visible(step, body) + (".first()" if step.nth is None else "")
    body.wait_for(call(f"expect({first}).toBeVisible", body.options(step)))


def hidden(step: element_checks.ExpectHidden | element_checks.ExpectCount, body: Body) -> None:
    _absent(f"{all_visible(step, body)}.count()", "toBe(0)", step, body)


def count(step: element_checks.ExpectCount, body: Body) -> None:
    if step.count == 0:
        hidden(step, body)
    else:
        body.wait_for(call(f"expect({all_visible(step, body)}).toHaveCount", str(step.count), body.options(step)))


def value(step: element_checks.ExpectValue, body: Body) -> None:
    _poll(f"valuesOf({the_one(step, body, control=True)})", f"toContain({body.text(step.value)})", step, body)


def state(step: element_checks.ExpectState, body: Body) -> None:
    target = the_one(step, body, control=step.state in _OF_CONTROLS)
    if step.state in _MATCHERS:
        body.wait_for(call(f"expect({target}).{_MATCHERS[step.state]}", body.options(step)))
    else:
        _poll(call("fits", target, string(_SELECTORS[step.state])), "toBe(true)", step, body)


def url(step: page_checks.ExpectUrl, body: Body) -> None:
    is_path = step.url.startswith("/") and not step.url.startswith("//")
    fits = "isHome" if step.url == "/" else call("hasPath" if is_path else "hasPart", body.text(step.url))
    body.wait_for(call(f"expect({body.page}).toHaveURL", fits, body.options(step)))


def status(step: page_checks.ExpectStatus, body: Body) -> None:
    body.wait_for(call("expectStatus", body.page, str(step.status), body.options(step)))


def download(step: page_checks.ExpectDownload, body: Body) -> None:
    name = None if step.name == "*" else body.text(step.name)
    wanted = body.options(step, name=name, contains=body.maybe(step.contains))
    body.wait_for(call("expectDownload", body.recording("downloads"), wanted or "{}"))


def request(step: page_checks.ExpectRequest, body: Body) -> None:
    wanted = body.options(
        step,
        method=body.maybe(step.method),
        status=None if step.status is None else str(step.status),
        body=body.maybe(step.body),
        json=None if step.json_ is None else body.data(step.json_),
    )
    body.wait_for(call("expectRequest", body.recording("requests"), body.text(step.path), wanted))


def may_cut_number(words: str) -> bool:
    """Whether the words start or end with a digit, or with a variable that may hold one."""
    return bool(re.search(r"^(\d|\$\{)|[\d}]$", squeeze(words)))


def _reading(step: text_checks.TextCheck, body: Body) -> tuple[str, str]:
    """The look at the page, and the matcher that finds the text in it."""
    part, words = part_of(step, body), _words(step.text, body)
    if step.exact:
        return f"visibleBlocks({part})", f"toContain({words})"
    return f"visibleText({part})", f"toMatch(phrase({words}))" if may_cut_number(step.text) else f"toContain({words})"


def _words(words: str, body: Body) -> str:
    return f"squeeze({body.text(words)})" if names_in(words) else body.text(squeeze(words))


def _poll(look: str, matcher: str, step: Check[Any], body: Body) -> None:
    body.wait_for(f"{call('expect.poll', f'() => {look}', body.options(step))}.{matcher}")


def _absent(look: str, matcher: str, step: Check[Any], body: Body) -> None:
    """It looks once, since a retrying assertion would wait out an error toast, unless something is meant to go."""
    body.settle()
    if step.timeout is not None or step.subject in body.seen:
        _poll(look, matcher, step, body)
    else:
        body.lines.append(f"expect(await {look}).{matcher};")
