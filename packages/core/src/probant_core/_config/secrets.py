"""The secrets that are known before a run starts."""

import os
from collections.abc import Iterable, Mapping
from typing import Final

from probant_core._app import Address
from probant_core._browser.chromium.find import browser_endpoint
from probant_core._process.model_keys import KEY_NAMES
from probant_core._redaction import Redactor
from probant_core._schema.options import RunOptions

_TOKENS: Final = (*KEY_NAMES, "GITHUB_TOKEN", "GH_TOKEN")


def redactor_for(
    names: Iterable[str], headers: Mapping[str, str], address: Address | None, options: RunOptions
) -> Redactor:
    """`names` are the plan's variables. An address that this run never uses is still in the command to run it again."""
    redactor = Redactor()
    for name in {*(name for name in names if not name.startswith("PROBANT_")), *_TOKENS}:
        redactor.add(os.environ.get(name, ""))
    for value in headers.values():
        redactor.add(value)
    for name, value in (*headers.items(), *(address.auth_headers.items() if address else ())):
        redactor.add_header(name, value)
    for url in (address and address.url, options.url, *options.allow_origins):
        redactor.add_url(url or "")
    for url in (browser_endpoint(), options.model_url):
        redactor.add_service_url(url or "")
    return redactor
