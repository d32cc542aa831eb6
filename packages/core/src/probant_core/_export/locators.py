"""A plan's locator as one of Playwright's."""

from probant_core._export.body import Body
from probant_core._export.syntax import NotCarriedError, call, options, string
from probant_core._schema.locator import Locator

_VISIBLE = ".filter({ visible: true })"
_GETTERS = {
    "label": "getByLabel",
    "placeholder": "getByPlaceholder",
    "text": "getByText",
    "testid": "getByTestId",
    "css": "locator",
}
_CHOOSERS = {"role": "byRole", "label": "byLabel", "placeholder": "byPlaceholder", "text": "byText"}


def all_visible(locator: Locator, body: Body) -> str:
    """Every visible match, partial names included."""
    return _matches(locator, scope_of(locator, body), body) + _VISIBLE + _nth(locator)


def the_one(locator: Locator, body: Body, *, control: bool = False) -> str:
    """The match that a step means. Playwright's strict mode fails the step if several are equally good."""
    scope, way = scope_of(locator, body), locator.way or ""
    words = locator.name if way == "role" else getattr(locator, way)
    if way not in _CHOOSERS or words is None or locator.exact or locator.nth is not None:
        return call("best", scope, _matches(locator, body.page, body)) + _nth(locator)
    role = [string(locator.role)] if locator.role else []
    chooser = "field" if control and way == "label" else _CHOOSERS[way]
    return call(chooser, scope, *role, body.text(words), body.maybe(locator.has_text))


def part_of(locator: Locator, body: Body) -> str:
    """What a text check reads: the page, a frame, or the locator's matches."""
    return the_one(locator, body) if locator.way else scope_of(locator, body)


def scope_of(locator: Locator, body: Body) -> str:
    """Where the locator looks."""
    if locator.within is not None:
        return the_one(locator.within.model_copy(update={"frame": locator.within.frame or locator.frame}), body)
    return body.page if locator.frame is None else call("inFrame", body.page, body.text(locator.frame))


def _matches(locator: Locator, scope: str, body: Body) -> str:
    way = locator.way or ""
    exact = "true" if locator.exact and way not in ("testid", "css") else None
    if locator.role is not None:
        found = call(f"{scope}.getByRole", string(locator.role), options(name=body.maybe(locator.name), exact=exact))
    else:
        found = call(f"{scope}.{_GETTERS[way]}", body.text(getattr(locator, way)), options(exact=exact))
    return found if locator.has_text is None else f"{found}.filter({{ hasText: {body.text(locator.has_text)} }})"


def _nth(locator: Locator) -> str:
    if locator.nth is None:
        return ""
    if locator.nth < -1:
        raise NotCarriedError("Playwright cannot count back from the last match")
    return {0: ".first()", -1: ".last()"}.get(locator.nth, f".nth({locator.nth})")
