"""What the project's `playwright.config.ts` must say for the exported file."""

import re

from probant_core._export.syntax import block, milliseconds, string, template
from probant_core._plan import Plan
from probant_core._steps.variables import for_shell

_PORT = "4173"
"""Stands for `${PROBANT_PORT}`, as a config must name its port."""


def is_under_path(plan: Plan) -> bool:
    """Whether `base_url` may have a path of its own."""
    return plan.base_url is not None and re.fullmatch(r"(\w+://)?[^/$]+(:\$\{\w+\})?/?", plan.base_url) is None


def snippet(plan: Plan) -> list[str]:
    """The settings that stand for `base_url` and `start`."""
    url = _url(plan.base_url or "http://localhost:3000")
    lines = [f"use: {{ baseURL: {url} }},"]
    if plan.start is not None:
        server = {
            "command": string(for_shell(plan.start).replace("${PROBANT_PORT}", _PORT)),
            "url": url if plan.base_url else None,
            "env": f"{{ PROBANT_PORT: {string(_PORT)} }}" if "PROBANT_PORT" in f"{plan.base_url}{plan.start}" else None,
            "timeout": milliseconds(plan.start_timeout),
            "reuseExistingServer": "true" if plan.reuse_server else None,
        }
        lines += block("webServer: {", (f"{name}: {value}," for name, value in server.items() if value), "},")
    return lines


def _url(base_url: str) -> str:
    """Without its password and query, which may be secrets."""
    bare = re.sub(r"(?<=//)[^/]*@", "", base_url).partition("?")[0].replace("${PROBANT_PORT}", _PORT)
    parts = re.split(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}", bare)
    return template(parts[::2], [f"process.env.{name}" for name in parts[1::2]]) if parts[1:] else string(bare)
