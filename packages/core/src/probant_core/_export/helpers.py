"""Picks the helpers and imports that some code needs."""

import re
from importlib import resources

from probant_core._export.syntax import string

_PLAYWRIGHT_TYPES = (
    *("APIResponse", "Browser", "BrowserContext", "BrowserContextOptions", "Dialog", "Download"),
    *("Locator", "Page", "Request", "Response"),
)
_FROM_NODE = {
    "spawn": ("spawn", "child_process"),
    "randomBytes": ("randomBytes", "crypto"),
    "once": ("once", "events"),
    "readFileSync": ("readFileSync", "fs"),
    "unescape": ("unescape", "querystring"),
    "sleep": ("setTimeout as sleep", "timers/promises"),
    "stripVTControlCharacters": ("stripVTControlCharacters", "util"),
}
_PROSE = re.compile(r'(`(?:[^`\\\n]|\\.)*`)|^ *(?://|/\*\*).*|"(?:[^"\\\n]|\\.)*"', re.MULTILINE)
"""Comments and strings. A template, its one group, may hold code."""


def with_helpers(code: str) -> tuple[list[str], list[str]]:
    """The import lines, and the declarations from `helpers.ts`, without which the code would not run."""
    source = resources.files(__package__).joinpath("helpers.ts").read_text(encoding="utf-8")
    declarations = {_declared(text): text.strip() for text in re.split(r"\n(?=/\*\* )", source)[1:]}
    used = _names(code)
    done: set[str] = set()
    while waiting := (used & declarations.keys()) - done:
        done |= waiting
        used = used.union(*(_names(declarations[name]) for name in waiting))
    imports = [
        'import { expect as baseExpect, test } from "@playwright/test";',
        f'import type {{ {", ".join(name for name in _PLAYWRIGHT_TYPES if name in used)} }} from "@playwright/test";',
        *(f"import {{ {what} }} from {string(f'node:{home}')};" for n, (what, home) in _FROM_NODE.items() if n in used),
    ]
    return imports, [text for name, text in declarations.items() if name in done]


def _declared(text: str) -> str:
    return str(re.findall(r"^(?:async function|function|const|type) (\w+)", text, re.MULTILINE)[0])


def _names(code: str) -> set[str]:
    """The words that stand alone: not a property, nor the key of one."""
    return set(re.findall(r"(?<![\w$])(?<![^.]\.)[A-Za-z]\w*\b(?!\??:)", _PROSE.sub(r"\1", code)))
