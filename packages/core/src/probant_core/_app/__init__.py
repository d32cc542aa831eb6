"""Starts, reaches and identifies the app.

Only what is quick to import is exported here. `http` (`send`) and `target` (`open_target`) load httpx.
"""

from probant_core._app.address import Address, free_port
from probant_core._app.logs import AppLog, tracebacks

__all__ = ["Address", "AppLog", "free_port", "tracebacks"]
