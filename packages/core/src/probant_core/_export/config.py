"""A plan's settings, as Playwright's config and `test.use` name them."""

import re

from probant_core._export.syntax import array, milliseconds, record, string, template
from probant_core._plan import Claim, Plan
from probant_core._steps.variables import for_shell

_PORT = "4173"
"""Stands for `${PROBANT_PORT}`, as a config must name its port."""


def is_under_path(plan: Plan) -> bool:
    """Whether `base_url` may have a path of its own, which a leading `/` would leave."""
    return plan.base_url is not None and re.fullmatch(r"(\w+://)?[^/$]+(:\$\{\w+\})?/?", plan.base_url) is None


def config_lines(plan: Plan) -> list[str]:
    """The settings that stand for `base_url` and `start`, without the URL's password and query, which may be secret."""
    bare = re.sub(r"(?<=//)[^/]*@", "", plan.base_url or "http://localhost:3000").partition("?")[0]
    parts = re.split(r"\$\{(\w+)\}", bare.replace("${PROBANT_PORT}", _PORT).rstrip("/") + "/")
    url = template(parts[::2], [f"process.env.{name}" for name in parts[1::2]]) if parts[1:] else string(parts[0])
    if plan.start is None:
        return [f"use: {{ baseURL: {url} }},"]
    server = {
        "command": string(for_shell(plan.start).replace("${PROBANT_PORT}", _PORT)),
        "url": url if plan.base_url else None,
        "env": f"{{ PROBANT_PORT: {string(_PORT)} }}" if "PROBANT_PORT" in f"{plan.base_url}{plan.start}" else None,
        "timeout": milliseconds(plan.start_timeout),
        "reuseExistingServer": "true" if plan.reuse_server else None,
    }
    return [f"use: {{ baseURL: {url} }},", f"webServer: {record(server)},"]


def context_options(owner: Plan | Claim) -> dict[str, str]:
    """The code for each option of a browser context."""
    screen, browser = owner.screen, owner.browser
    texts = {"locale": browser.locale, "timezoneId": browser.timezone, "colorScheme": browser.color_scheme}
    flags = {"isMobile": screen.phone, "hasTouch": screen.phone, "ignoreHTTPSErrors": browser.ignore_https_errors}
    return {
        "viewport": f"{{ width: {screen.width}, height: {screen.height} }}",
        **{name: str(flag).lower() for name, flag in flags.items() if flag is not None},
        **{name: string(text) for name, text in texts.items() if text is not None},
        **({} if browser.permissions is None else {"permissions": array(map(string, browser.permissions))}),
    }
