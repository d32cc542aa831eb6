"""The secrets that are known before a run starts."""

import os
from collections.abc import Iterable

from probant_core._app.config import AppConfig
from probant_core._browser.chromium.find import browser_endpoint
from probant_core._config.environment import steps_and_headers
from probant_core._plan import Plan
from probant_core._process.model_keys import KEY_NAMES
from probant_core._redaction import Redactor
from probant_core._schema.agent import AgentCheck
from probant_core._schema.options import RunOptions
from probant_core._steps.variables import names_in

_TOKENS = (*KEY_NAMES, "GITHUB_TOKEN", "GH_TOKEN")


def secret_names(plan: Plan, more_checks: Iterable[AgentCheck] = ()) -> frozenset[str]:
    """The variables whose values are secrets.

    They come from the whole plan, since the app and the commands get a secret also when the claim that names it is not
    selected.
    """
    names = names_in(steps_and_headers(plan))
    for check in (*plan.checks, *more_checks):
        names += check.secrets
    return frozenset(name for name in (*names, *_TOKENS) if not name.startswith("PROBANT_"))


def add_secrets(redactor: Redactor, names: Iterable[str], app: AppConfig, options: RunOptions) -> None:
    """Teaches the redactor the values of these variables, and the secrets in headers and URLs."""
    for name in names:
        redactor.add(os.environ.get(name, ""))
    for name, value in (*app.headers.items(), *options.headers.items()):
        redactor.add(value)
        redactor.add_header(name, value)
    if app.address:
        redactor.add_url(app.address.url)
        for name, value in app.address.auth_headers.items():
            redactor.add_header(name, value)
    # A URL that this run never opens is still in the command to run it again.
    for url in (options.url, options.against, *options.allow_origins):
        redactor.add_url((url or "").strip())
    for url in (browser_endpoint(), options.model_url):
        redactor.add_service_url(url or "")
