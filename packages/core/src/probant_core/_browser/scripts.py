"""The scripts that probant runs inside pages and workers."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

PROBANT = 'globalThis[Symbol.for("probant")]'
_TRACKER_PARTS = ("jobs", "timers", "work", "channels", "page", "question")


@cache
def _source(name: str) -> str:
    return files("probant_core._browser").joinpath("js", f"{name}.js").read_text(encoding="utf-8")


def _tracker() -> str:
    """The parts of js/pending in one scope, which runs once however often it is injected."""
    parts = "\n".join(_source(f"pending/{name}") for name in _TRACKER_PARTS)
    return f"""(() => {{
if ({PROBANT}) return;
const probant = {{}};
Object.defineProperty(globalThis, Symbol.for("probant"), {{ value: probant }});
{parts}}})();"""


def worker_script() -> str:
    """Tracks what is pending in a worker."""
    return f"{_tracker()}\n{_source('console')}"


def page_script() -> str:
    """The same for a frame, and what it takes to look at one."""
    return "\n".join((worker_script(), *map(_source, ("sight", "elements", "obvious"))))


def typing_script() -> str:
    """Remembers what is typed into a page, for an agent check."""
    return f"{page_script()}\n{_source('typing')}"


def hold_still(volatile: Sequence[str]) -> str:
    """An expression that holds a frame still for a picture, until its `release` is called."""
    return f"{PROBANT} && ({_source('still')})({json.dumps(list(volatile))})"


def call(function: str, *arguments: object) -> str:
    """An expression that calls one of their functions. It is undefined where they have not run."""
    return f"{PROBANT}?.{function}({', '.join(json.dumps(argument) for argument in arguments)})"


def on_elements(function: str) -> str:
    """A function for Playwright to call with what a locator matched, and one argument."""
    return f"(found, argument) => {PROBANT}.{function}(found, argument)"
