"""Writes a project's first plan, with notes for its owner on the guesses in it."""

import sys
from pathlib import Path

import yaml

from probant_core._scaffold.frameworks.common import HOST, PORT, App
from probant_core._scaffold.frameworks.guess import find_apps
from probant_core._suites.detect import configs_below, uses_pytest

PLAN = ".probant/plan.yaml"

_HEAD = """\
# yaml-language-server: $schema=plan.schema.json
# Claims about this app. `probant run` runs them, and `probant docs` explains them.
"""
_UNKNOWN_APP = f"""\
# Fill these in. {PORT} is a free port that probant picks for each run.
# base_url: http://{HOST}:{PORT}
# start: your-server --port {PORT}
# start: PORT={PORT} npm start # if the port comes from the environment
# For an app that you start yourself, give only base_url, with its own port.
"""
_HOME_PAGE = r"""
claims:
  - id: home-page-opens
    says: The home page opens, shows some text and raises no error
    steps:
      - goto: / # or the app's first page, if it has none here
      - expect_status: 200
      - expect_visible: { css: ':text-matches("\\S")' } # any text; expect_text with the app's own words is better

  # Add a claim for each thing that the app must do, like this:
  # - id: note-is-kept
  #   says: A new note is listed, also after a reload
  #   steps:
  #     - goto: /
  #     - fill: { label: Note, value: buy milk }
  #     - click: { role: button, name: Add }
  #     - reload: true
  #     - expect_text: buy milk
"""
_API = """
claims:
  - id: api-answers
    says: The API starts and describes its routes
    steps:
      - http: { path: /openapi.json, expect_status: 200, expect_body: '"paths"' }
"""


def find_tests(root: Path) -> tuple[str | None, str]:
    """The value of `suite` that runs the project's own Playwright tests, and a note on them for the owner."""
    configs = [config.relative_to(root).as_posix() for config in configs_below(root)]
    if len(configs) > 1:
        return None, f"Playwright: several configs ({', '.join(configs)}). Name one with `suite: {{ config: FILE }}`."
    if configs:
        return "playwright", f"Playwright: found {configs[0]}."
    if uses_pytest(root):
        return "pytest", "Playwright: found pytest-playwright."
    return None, "Playwright: the project has no tests of its own, and claims need none."


def starter_plan(root: Path, suite: str | None) -> tuple[str, list[str]]:
    """The plan's text, and notes on it."""
    app, apps = find_apps(root)
    text = _HEAD + (_app_keys(app) if app else _UNKNOWN_APP)
    if suite:
        text += f"suite: {suite} # also run the project's own tests\n"
    return text + (_API if app and app.api_only else _HOME_PAGE), _notes(app, apps)


def _app_keys(app: App) -> str:
    text = _yaml(base_url=f"http://{HOST}:{PORT}", start=app.start)
    if app.start_timeout:
        text += _yaml(start_timeout=app.start_timeout)
    if app.prepare:
        text += "# Only for `probant run --against REF`: sets up a fresh checkout.\n" + _yaml(prepare=app.prepare)
    return text


def _yaml(**keys: str | int) -> str:
    return yaml.safe_dump(keys, allow_unicode=True, width=sys.maxsize)


def _notes(chosen: App | None, apps: list[App]) -> list[str]:
    others = [f"  {app.framework}: {app.start}" for app in apps if app is not chosen]
    if chosen is None:
        cause = "there are several" if apps else "could not tell how it starts"
        return [f"App: {cause}. Set `base_url` and `start` in {PLAN} before the first run.", *others]
    guess = f"App: {chosen.framework}, by the look of it. The plan starts it with: {chosen.start}"
    return [guess, "Also found, and not started:", *others] if others else [guess]
